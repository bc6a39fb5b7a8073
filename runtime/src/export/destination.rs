//! Moves an export into its folder. It replaces only the files that an earlier export wrote.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use filbert_assets::EXPORT_LIST;
use filbert_files::{WorkFolder, is_draft};

use crate::Error;

/// The first line of the [`EXPORT_LIST`]. Each of the others names a file.
const HEADER: &str = "filbert export 1";
const STAGING: &str = ".exporting-";

type Files = BTreeSet<PathBuf>;

/// A folder that may be exported to. Dropping it leaves the folder as it was.
pub(super) struct Destination {
    /// The folder that the export is first written to. It lies inside the destination, so that its
    /// files can be renamed into place.
    staging: WorkFolder,
    folder: CreatedFolder,
}

/// A folder that is removed again on drop, if it was created here and is still empty.
struct CreatedFolder {
    path: PathBuf,
    /// How many folders had to be created: this one and its missing ancestors.
    new_folders: usize,
}

impl Drop for CreatedFolder {
    fn drop(&mut self) {
        // `remove_dir` fails on a folder that isn't empty, so a finished export stays.
        _ = self.path.ancestors().take(self.new_folders).try_for_each(fs::remove_dir);
    }
}

impl Destination {
    /// Accepts a folder that is missing, empty, or an earlier export.
    pub fn prepare(path: &Path) -> Result<Self, Error> {
        let new_folders = path.ancestors().take_while(|it| it.symlink_metadata().is_err()).count();
        let folder = CreatedFolder { path: path.to_owned(), new_folders };
        let stage = || {
            filbert_files::names::check_new(path).map_err(io::Error::other)?;
            if path.exists() && !path.is_dir() {
                return Err(io::Error::new(ErrorKind::NotADirectory, "it is not a folder"));
            }
            fs::create_dir_all(path)?;
            let names = fs::read_dir(path)?.flatten().map(|entry| entry.file_name());
            // An export that was killed leaves its staging folder, or the draft of its list.
            let mut names = names.filter(|name| {
                !name.to_string_lossy().starts_with(STAGING) && !is_draft(name.as_ref())
            });
            if names.next().is_some() && listed(path).is_none() {
                let cause = "it holds files, and is not an earlier export; name a new folder";
                return Err(io::Error::new(ErrorKind::DirectoryNotEmpty, cause));
            }
            if is_running(&path.join("game.exe")) {
                let cause = "the game in it is running; close it first";
                return Err(io::Error::new(ErrorKind::ResourceBusy, cause));
            }
            WorkFolder::new(path, STAGING)
        };
        Ok(Self { staging: stage().map_err(Error::writing(path))?, folder })
    }

    /// Where to write the game's files.
    pub fn staging(&self) -> &Path {
        self.staging.path()
    }

    /// Replaces the earlier export's files with the staged ones. Any other files in the folder
    /// stay.
    pub fn commit(self) -> Result<(), Error> {
        let (folder, staging) = (&self.folder.path, self.staging());
        let (old, mut new) = (listed(folder).unwrap_or_default(), Files::new());
        collect(staging, Path::new(""), &mut new).map_err(Error::writing(staging))?;
        new.remove(Path::new(WorkFolder::LOCK));
        let mut added = new.difference(&old).map(|file| folder.join(file));
        if let Some(taken) = added.find(|path| path.symlink_metadata().is_ok()) {
            let cause = "it exists already, and no export wrote it";
            return Err(Error::writing(&taken)(io::Error::new(ErrorKind::AlreadyExists, cause)));
        }

        // List both the old and the new files first, so that if this is interrupted, the next
        // export still knows which files it may replace.
        write_list(folder, &(&old | &new))?;
        for file in old.difference(&new) {
            remove(folder, file).map_err(Error::writing(&folder.join(file)))?;
        }
        for file in &new {
            let path = folder.join(file);
            let made = path.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| filbert_files::rename(&staging.join(file), &path))
                .map_err(Error::writing(&path))?;
        }
        write_list(folder, &new)
    }
}

/// Whether Windows is running a program, and so would refuse to replace its libraries.
fn is_running(program: &Path) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    let open = || filbert_files::retry_while_busy(|| fs::File::options().write(true).open(program));
    cfg!(windows) && open().is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
}

/// The files of the export in a folder, if there is one.
fn listed(folder: &Path) -> Option<Files> {
    let text = filbert_assets::read_text(folder.join(EXPORT_LIST)).ok()?;
    let mut lines = text.lines();
    // The listed files get deleted, so an edited list must not lead out of the folder.
    let is_inside = |file: &PathBuf| {
        file.file_name().is_some() && file.components().all(|it| matches!(it, Component::Normal(_)))
    };
    (lines.next()? == HEADER).then(|| lines.map(PathBuf::from).filter(is_inside).collect())
}

fn write_list(folder: &Path, files: &Files) -> Result<(), Error> {
    let lines = files.iter().map(|file| file.to_string_lossy().replace('\\', "/") + "\n");
    let text = format!("{HEADER}\n{}", lines.collect::<String>());
    Ok(filbert_assets::write_atomically(folder.join(EXPORT_LIST), text.as_bytes())?)
}

fn collect(root: &Path, folder: &Path, files: &mut Files) -> io::Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            collect(root, &path, files)?;
        } else {
            files.insert(path);
        }
    }
    Ok(())
}

/// Removes a file, and the folders that this leaves empty.
fn remove(root: &Path, file: &Path) -> io::Result<()> {
    match fs::remove_file(root.join(file)) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
        _ => {}
    }
    let mut folders = file.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
    _ = folders.try_for_each(|folder| fs::remove_dir(root.join(folder)));
    Ok(())
}
