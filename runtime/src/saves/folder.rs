//! Finds the folder of a project's saved games. It is `NAME-ID`, or `NAME` for one with no id.

use std::path::{Path, PathBuf};
use std::{fs, io};

use filbert_files::{WorkFolder, is_draft, rename};

/// Finds the folder in `all` that has this id, whatever name the project had when it first saved.
/// If there is none yet, it is created as a copy of `former`, if that exists. `former` is kept,
/// since other projects of the same name may use it.
pub(super) fn find(all: &Path, name: &str, id: &str, former: Option<&Path>) -> io::Result<PathBuf> {
    let ending = format!("-{id}");
    let folder = all.join(format!("{name}{ending}"));
    if folder.is_dir() {
        return Ok(folder);
    }
    let entries = fs::read_dir(all).into_iter().flatten().flatten().map(|entry| entry.path());
    if let Some(renamed) = entries.filter(|it| it.to_string_lossy().ends_with(&ending)).min() {
        return Ok(renamed);
    }
    if let Some(former) = former.filter(|former| former.is_dir()) {
        let copy = WorkFolder::new(all, ".copying-")?;
        let draft = copy.path().join("saves");
        copy_folder(former, &draft)?;
        // Another process may have created the folder meanwhile.
        rename(&draft, &folder).or_else(|error| folder.is_dir().then_some(()).ok_or(error))?;
    }
    Ok(folder)
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (path, copy) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            copy_folder(&path, &copy)?;
        } else if path.is_file() && !is_draft(&path) {
            fs::copy(path, copy)?;
        }
    }
    Ok(())
}
