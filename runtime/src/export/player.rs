//! Copies a program, to be a game's player.

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use filbert_assets::Assets;

use super::{Platform, strip, windows_program};
use crate::icon::Icon;

/// Shorter paths are not blanked, since their bytes might occur in a program by chance.
const MIN_PATH_BYTES: usize = 8;

/// Writes `program` to `to`, with this machine's folders blanked out. Rust builds the paths of
/// source files into a program, for panic messages. `crate_folder` holds the sources of a game in
/// Rust.
pub(super) fn write(
    mut program: Vec<u8>,
    to: &Path,
    assets: &Assets,
    crate_folder: Option<&Path>,
) -> io::Result<()> {
    // The makers of a game in Rust need its functions' names, to read its crash reports.
    if crate_folder.is_none() {
        strip::strip(&mut program);
    }
    // macOS refuses to run a program that has changed since it was signed.
    if Platform::ALL.iter().any(|it| it.can_run(&program)) || !cfg!(target_os = "macos") {
        for folder in build_folders(crate_folder) {
            blank(&mut program, folder.as_os_str().as_encoded_bytes());
        }
    }
    if Platform::WindowsX64.can_run(&program) {
        let (settings, icon) = (assets.project().settings(), Icon::of(assets));
        program =
            windows_program::brand(&program, settings, icon.as_ref()).map_err(io::Error::other)?;
    }
    fs::write(to, program)?;
    fs::set_permissions(to, env::current_exe()?.metadata()?.permissions())
}

fn build_folders(crate_folder: Option<&Path>) -> Vec<PathBuf> {
    let tool = |variable, default| {
        env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(default)))
    };
    let engine = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
    // `filbert target add` builds players in the cache.
    let cache = filbert_files::user::cache();
    let sources = [engine, crate_folder, cache.as_deref()].map(|it| it.map(Path::to_owned));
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
