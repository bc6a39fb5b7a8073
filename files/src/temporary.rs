//! Temporary files and folders that are cleaned up even after their process is killed.
//!
//! Each is locked while it is in use. The system frees a dead process's locks, so an unlocked file
//! or folder has been abandoned, and the next run removes it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::paths;

const DRAFT: &str = ".saving-";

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
        let name = xxh3_64(paths::name_of(target).as_bytes());
        let path = target.with_file_name(format!("{DRAFT}{name:016x}"));
        loop {
            match File::create_new(&path) {
                Ok(file) if claim(&file, &path) => return Ok(Self { file, path }),
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::AlreadyExists => remove_draft(&path)?,
                Err(error) => return Err(error),
            }
        }
    }

    pub fn rename(self, target: &Path) -> io::Result<()> {
        fs::rename(&self.path, target)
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
    remove().or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Whether this is the temporary file of [`replace_file`](crate::replace_file).
pub fn is_draft(path: &Path) -> bool {
    paths::name_of(path).starts_with(DRAFT)
}

/// A temporary folder, which is removed on drop. If its process is killed, it is removed when the
/// next one is made with the same parent and prefix.
#[derive(Debug)]
pub struct WorkFolder {
    // Fields drop in order, so the folder is locked until it has gone.
    folder: TempDir,
    _lock: File,
}

impl WorkFolder {
    /// The name of the lock file, which is the only file in a new folder.
    pub const LOCK: &str = ".lock";

    /// Creates a folder in `parent`, and removes abandoned ones. No unrelated folder there may have
    /// a name that begins with `prefix`.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        let open_lock =
            |folder: &Path| File::options().append(true).create(true).open(folder.join(Self::LOCK));
        for entry in fs::read_dir(parent)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(prefix)
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
                && let Ok(lock) = open_lock(&entry.path())
                && lock.try_lock().is_ok()
            {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        // Another process may remove the new folder as abandoned before it is locked, so retry.
        loop {
            let folder = TempDir::with_prefix_in(prefix, parent)?;
            match open_lock(folder.path()) {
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

/// Locks a file, and tells whether it is still the one at `path`.
fn claim(file: &File, path: &Path) -> bool {
    // Some network file systems have no locks.
    _ = file.lock();
    is_at(file, path)
}

fn is_at(file: &File, path: &Path) -> bool {
    #[cfg(unix)]
    let identity = |facts: fs::Metadata| std::os::unix::fs::MetadataExt::ino(&facts);
    #[cfg(not(unix))]
    let identity = |facts: fs::Metadata| (facts.created().ok(), facts.len());
    let there = path.symlink_metadata().map(identity);
    there.is_ok_and(|there| file.metadata().map(identity).is_ok_and(|own| own == there))
}
