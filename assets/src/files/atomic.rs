//! Atomic saves, with errors that name the file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use filbert_files::{Durability, replace_file};

use crate::error::{Error, Result};

/// Replaces a file in one step, creating its folder if need be. A failure or a crash leaves the
/// old file as it was. The file keeps its permissions, and a link to it stays a link.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    stream_atomically(path.as_ref(), |file| file.write_all(bytes))
}

/// Like [`write_atomically`], for contents that are made piece by piece.
pub(crate) fn stream_atomically(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    replace_file(path, Durability::NewFile, fill).map_err(|error| unsaved(path, &error))
}

/// Like [`stream_atomically`], but quicker, for writing many small files. See
/// [`Durability::EitherFile`].
pub(crate) fn stream_without_folder_sync(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    replace_file(path, Durability::EitherFile, fill).map_err(|error| unsaved(path, &error))
}

fn unsaved(path: &Path, error: &io::Error) -> Error {
    Error::about(path, format!("cannot be saved: {error}"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_full_disk_leaves_the_old_file_and_no_temporary_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.scene");
        write_atomically(&path, b"old").unwrap();
        for written in 0..4 {
            let result = replace_file(&path, Durability::NewFile, |file| {
                file.write_all(&b"newer"[..written])?;
                // This is also what a process killed here would leave.
                assert_eq!(fs::read(&path)?, b"old");
                Err(io::ErrorKind::StorageFull.into())
            });
            assert_eq!(result.unwrap_err().kind(), io::ErrorKind::StorageFull);
            assert_eq!(fs::read(&path).unwrap(), b"old");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);

        fs::set_permissions(&file, fs::Permissions::from_mode(0o440)).unwrap();
        let error = write_atomically(&file, b"newer").unwrap_err();
        assert_eq!(error.cause(), "cannot be saved: it is read-only");
    }
}
