//! Temporary files and folders that are cleaned up even after their process is killed.
//!
//! Each is locked while it is in use. The system frees a dead process's locks, so an unlocked file
//! or folder has been abandoned, and the next run removes it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempDir;

use crate::busy;
use crate::draft_name::draft_path;

/// A temporary file that holds a file's next version, until it is renamed over that file. Dropping
/// it removes it.
pub(super) struct Draft {
    pub file: File,
    path: PathBuf,
}

impl Draft {
    /// Creates the draft of `target`. Its name depends only on the target's, so this waits for any
    /// other writer of the same file.
    pub fn of(target: &Path) -> io::Result<Self> {
        let path = draft_path(target);
        loop {
            match busy::retry_while_busy(|| File::create_new(&path)) {
                Ok(file) if claim(&file, &path) => return Ok(Self { file, path }),
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::AlreadyExists => remove_draft(&path)?,
                Err(error) => return Err(error),
            }
        }
    }

    pub fn rename(self, target: &Path) -> io::Result<()> {
        busy::rename(&self.path, target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if is_at(&self.file, &self.path) {
            _ = fs::remove_file(&self.path);
        }
    }
}

/// Waits until a draft's writer has finished or died, and removes what it left.
fn remove_draft(path: &Path) -> io::Result<()> {
    let remove = || {
        if !path.symlink_metadata()?.is_file() {
            return fs::remove_file(path);
        }
        let old = File::open(path)?;
        if claim(&old, path) { fs::remove_file(path) } else { Ok(()) }
    };
    busy::retry_while_busy(remove)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// A temporary folder, which is removed on drop. If its process is killed, it is removed when the
/// next one is made with the same parent and prefix.
#[derive(Debug)]
pub struct WorkFolder {
    // Fields drop in order, so the lock is closed before `folder` removes what is left.
    _lock: File,
    folder: TempDir,
}

impl Drop for WorkFolder {
    fn drop(&mut self) {
        // This runs under the lock. On Windows, the open lock file may keep the folder for now.
        _ = fs::remove_dir_all(self.path());
    }
}

impl WorkFolder {
    /// The name of the lock file, which is the only file in a new folder.
    pub const LOCK: &str = ".lock";

    /// Creates a folder in `parent`, and removes abandoned ones. No unrelated folder there may have
    /// a name that begins with `prefix`.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        let open_lock = |folder: &Path| open_lock(&folder.join(Self::LOCK));
        for entry in fs::read_dir(parent)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(prefix)
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
                && let Ok(lock) = open_lock(&entry.path())
                && lock.try_lock().is_ok()
            {
                _ = fs::remove_dir_all(entry.path());
                // Windows may keep the folder until its lock file is closed.
                drop(lock);
                _ = fs::remove_dir(entry.path());
            }
        }
        // Another process may remove the new folder as abandoned before it is locked, so retry.
        loop {
            let folder = TempDir::with_prefix_in(prefix, parent)?;
            match busy::retry_while_busy(|| open_lock(folder.path())) {
                Ok(lock) if claim(&lock, &folder.path().join(Self::LOCK)) => {
                    return Ok(Self { folder, _lock: lock });
                }
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }

    /// Where to put files.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Opens a file that is only there to be locked, and creates it if need be.
pub fn open_lock(path: &Path) -> io::Result<File> {
    // Windows can't lock a file that is open only for appending.
    File::options().write(true).create(true).truncate(false).open(path)
}

/// Locks a file, and tells whether it is still the one at `path`.
fn claim(file: &File, path: &Path) -> bool {
    // Some network file systems have no locks.
    _ = file.lock();
    is_at(file, path)
}

fn is_at(file: &File, path: &Path) -> bool {
    let is_same =
        || Ok::<_, io::Error>(Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?);
    path.symlink_metadata().is_ok_and(|there| there.is_file()) && is_same().unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_folders_go_when_dropped_or_abandoned_and_not_before() {
        let parent = tempfile::tempdir().unwrap();
        let count = || fs::read_dir(parent.path()).unwrap().count();
        fs::create_dir_all(parent.path().join("work-abandoned/inner")).unwrap();
        let folders = [(); 2].map(|()| WorkFolder::new(parent.path(), "work-").unwrap());
        assert!(folders.iter().all(|folder| folder.path().is_dir()));
        assert_eq!(count(), 2);
        drop(folders);
        assert_eq!(count(), 0);
    }

    #[test]
    fn writers_of_one_file_take_turns() {
        use std::io::Write;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let write = |byte| {
            let fill = |file: &mut File| file.write_all(&[byte; 1000]);
            crate::replace_file(&path, crate::Durability::EitherFile, fill).unwrap();
        };
        std::thread::scope(|scope| {
            for byte in 0..3 {
                scope.spawn(move || (0..20).for_each(|_| write(byte)));
            }
        });
        let bytes = fs::read(&path).unwrap();
        assert_eq!(bytes, [bytes[0]; 1000]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
