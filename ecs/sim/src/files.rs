//! Writing a file so that a crash leaves either the old one or the new.
//!
//! The engine does this with `filbert-files`. A simulation doesn't, since that crate brings a file
//! watcher with it, and a run that resumes must find and remove `PATH.partial` by that name.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::Error;

const PARTIAL: &str = "partial";

/// Writes `PATH.partial`, and renames it once it is on disk. The name is fixed so that killed runs
/// do not pile such files up.
pub(crate) fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let target = target_of(path);
    if fs::metadata(&target).is_ok_and(|existing| !existing.is_file()) {
        return Err(Error::io(path)(io::Error::other("it is not an ordinary file")));
    }
    let partial = target.with_added_extension(PARTIAL);
    let file = File::create(&partial).map_err(Error::io(path))?;
    let mut out = BufWriter::new(&file);
    let written = write(&mut out)
        .and_then(|()| out.flush())
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&partial, &target));
    if written.is_err() {
        // The first error is the one to report.
        let _ = fs::remove_file(&partial);
    }
    written.map_err(Error::io(path))
}

/// Removes what a write to `path` left when it was killed.
pub(crate) fn remove_partial(path: &Path) {
    // Usually there is none. Any other fault shows when the file is next written.
    let _ = fs::remove_file(target_of(path).with_added_extension(PARTIAL));
}

/// A link stays a link.
fn target_of(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state");
        write_atomically(&path, |out| out.write_all(b"old")).unwrap();
        let error = write_atomically(&path, |out| {
            out.write_all(&[0; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(matches!(error, Err(Error::Io { .. })));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
