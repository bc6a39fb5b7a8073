//! Atomic saves: a crash leaves either the old file or the new one, and never a part of one.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::temporary::Draft;
use crate::{names, paths};

/// What is certain if the power fails just after [`replace_file`] returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// The new file is there. This waits for the disk twice.
    NewFile,
    /// The old file or the new one is there, whole. This waits once, which suits many small files.
    EitherFile,
}

/// Replaces a file in one step with what `fill` writes, creating its folder if need be. A failure or
/// a crash leaves the old file as it was. The file keeps its permissions, and a link stays a link.
pub fn replace_file(
    path: &Path,
    durability: Durability,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    if cfg!(windows) {
        // Windows would write to a device, or to a file of another name.
        names::check_new(path).map_err(io::Error::other)?;
    }
    let path = paths::real(path);
    let folder = paths::folder_of(&path);
    let old = fs::metadata(&path).ok();
    // A rename would silently replace a read-only file or a device, so refuse those.
    match &old {
        Some(old) if !old.is_file() => return Err(io::Error::other("it is not a file")),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::other("it is read-only"));
        }
        _ => {}
    }
    fs::create_dir_all(folder)?;
    let mut draft = Draft::of(&path)?;
    if let Some(old) = old {
        // Some file systems have no permissions to set.
        _ = draft.file.set_permissions(old.permissions());
    }
    fill(&mut draft.file)?;
    draft.file.sync_all()?;
    draft.rename(&path)?;
    if durability == Durability::NewFile {
        // Syncing the folder saves the rename. Some systems don't let a folder be opened.
        _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
    Ok(())
}
