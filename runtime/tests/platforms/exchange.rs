//! Passes files between runs of these tests on different platforms.
//!
//! Runs that have the same folder in `FILBERT_EXCHANGE` read each other's checkpoints and
//! recordings. Without it, a run reads only its own.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Has `write` make this platform's file, and returns the files of that name from every platform.
pub fn exchange(name: &str, write: impl FnOnce(&Path)) -> Vec<PathBuf> {
    let shared = env::var_os("FILBERT_EXCHANGE").map(PathBuf::from);
    let folder = shared.unwrap_or_else(|| scratch("exchange")).join(name);
    fs::create_dir_all(&folder).unwrap();
    let own = folder.join(format!("{ARCH}-{OS}"));
    write(&own);
    let files = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert!(files.contains(&own));
    files
}

/// The path of a folder for this platform's temporary files.
pub fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("platforms-{ARCH}-{OS}-{name}"))
}
