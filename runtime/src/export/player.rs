//! Copies this program, to be a game's player.

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Shorter paths are not blanked, since their bytes might occur in a program by chance.
const MIN_PATH_BYTES: usize = 8;

/// Copies this program to `to`, with this machine's folders blanked out. Rust builds the paths of
/// source files into a program, for panic messages. `crate_folder` holds the sources of a game in
/// Rust.
pub(super) fn copy(to: &Path, crate_folder: Option<&Path>) -> io::Result<()> {
    let own = env::current_exe()?;
    let mut program = fs::read(&own)?;
    // macOS refuses to run a program that has changed since it was signed.
    if !cfg!(target_os = "macos") {
        for folder in build_folders(crate_folder) {
            blank(&mut program, folder.as_os_str().as_encoded_bytes());
        }
    }
    fs::write(to, program)?;
    fs::set_permissions(to, own.metadata()?.permissions())
}

fn build_folders(crate_folder: Option<&Path>) -> Vec<PathBuf> {
    let tool = |variable, default| {
        env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(default)))
    };
    let engine = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
    let sources = [engine, crate_folder].map(|folder| folder.map(Path::to_owned));
    let tools = [tool("CARGO_HOME", ".cargo"), tool("RUSTUP_HOME", ".rustup")];
    let mut folders: Vec<_> = sources.into_iter().chain(tools).flatten().collect();
    folders.retain(|it| it.is_absolute() && it.as_os_str().len() >= MIN_PATH_BYTES);
    folders
}

/// Overwrites each occurrence of `text` with as many underscores, so that no offset changes.
fn blank(bytes: &mut [u8], text: &[u8]) {
    let mut at = 0;
    while let Ok(skipped @ 1..) = (&bytes[at..]).skip_until(text[0]) {
        at += skipped;
        if bytes[at - 1..].starts_with(text) {
            bytes[at - 1..][..text.len()].fill(b'_');
        }
    }
}
