//! Works with files that another program has open, which only Windows objects to.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use crate::draft_name::draft_path;
use crate::{names, paths};

/// The pauses between attempts, which add up to half a second.
const PAUSES_MS: [u64; 9] = [1, 2, 4, 8, 16, 32, 64, 128, 256];

/// Runs a file operation, and repeats it for up to half a second while Windows says that the file
/// is in use. Virus scanners and indexers open each file briefly after it is written.
pub fn retry_while_busy<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for pause in PAUSES_MS {
        match operation() {
            Err(error) if is_busy(&error) => thread::sleep(Duration::from_millis(pause)),
            result => return result,
        }
    }
    operation()
}

fn is_busy(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows)
        && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
}

/// Like [`fs::rename`], but Windows too can replace a file that is mapped or running.
///
/// Such a file is first moved to a hidden name, so for a moment nothing is at `to`. If it can't be
/// deleted yet, a later rename to the same path deletes it.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    if !cfg!(windows) {
        return fs::rename(from, to);
    }
    let rename = |from: &Path, to: &Path| retry_while_busy(|| fs::rename(from, to));
    let aside = free_place_beside(to);
    // Some file systems ignore a rename that changes only the letter case, so that takes two steps.
    let [old, new] = [from, to].map(|path| names::fold_case(&paths::name_of(path)));
    if old == new && from.parent() == to.parent() {
        rename(from, &aside)?;
        return rename(&aside, to).inspect_err(|_| _ = rename(&aside, from));
    }
    let is_writable_file =
        || to.metadata().is_ok_and(|it| it.is_file() && !it.permissions().readonly());
    match rename(from, to) {
        Err(error) if is_busy(&error) && is_writable_file() => {
            fs::rename(to, &aside)?;
            fs::rename(from, to).inspect_err(|_| _ = rename(&aside, to))?;
            _ = fs::remove_file(aside);
            Ok(())
        }
        result => result,
    }
}

/// A hidden name to move a file to. The files that were moved there before are deleted, unless they
/// are still in use or are all that an interrupted rename left.
fn free_place_beside(path: &Path) -> PathBuf {
    let places = || (0..).map(|number| draft_path(path).with_extension(format!("old{number}")));
    let is_taken = |place: &PathBuf| place.symlink_metadata().is_ok();
    places().take_while(is_taken).filter(|_| path.exists()).for_each(|it| _ = fs::remove_file(it));
    places().find(|place| !is_taken(place)).expect("the numbers have no end")
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    fn names_in(folder: &Path) -> Vec<String> {
        fs::read_dir(folder).unwrap().map(|it| paths::name_of(&it.unwrap().path())).collect()
    }

    #[test]
    fn an_open_file_is_replaced_and_its_reader_keeps_the_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
        fs::write(&old, "old").unwrap();
        fs::write(&new, "new").unwrap();
        let reader = File::open(&old).unwrap();
        rename(&new, &old).unwrap();
        assert_eq!(fs::read_to_string(&old).unwrap(), "new");
        assert_eq!(io::read_to_string(reader).unwrap(), "old");
        assert_eq!(names_in(folder.path()), ["old"]);
    }

    #[test]
    fn a_rename_may_change_only_the_letter_case() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("hero"), "").unwrap();
        rename(&folder.path().join("hero"), &folder.path().join("Hero")).unwrap();
        assert_eq!(names_in(folder.path()), ["Hero"]);
    }

    #[cfg(windows)]
    #[test]
    fn a_scanner_is_waited_for_but_not_for_ever() {
        use std::os::windows::fs::OpenOptionsExt;
        let folder = tempfile::tempdir().unwrap();
        let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
        fs::write(&old, "old").unwrap();
        fs::write(&new, "new").unwrap();
        let scanner = File::options().read(true).share_mode(0).open(&old).unwrap();
        assert!(is_busy(&rename(&new, &old).unwrap_err()));
        assert_eq!(names_in(folder.path()).len(), 2);
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(20));
            drop(scanner);
        });
        rename(&new, &old).unwrap();
        assert_eq!(fs::read_to_string(&old).unwrap(), "new");
    }
}
