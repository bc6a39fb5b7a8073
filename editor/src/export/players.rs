//! Finds the stock player, for this platform or for another.

use std::path::{Path, PathBuf};
use std::{env, fs};

use filbert::Error;
use filbert::export::Platform;
use filbert_files::paths;

const NAME: &str = "filbert-player";
/// A hash of the engine's source, from `build.rs`.
pub(super) const SOURCE_HASH: &str = env!("FILBERT_SOURCE_HASH");

/// The stock player: the one beside this program, or else the one on `PATH`.
pub(super) fn stock() -> PathBuf {
    let name = Platform::program_name(None, NAME);
    beside_this_program(&name).filter(|player| player.is_file()).unwrap_or(name)
}

/// The stock player for another platform: a release archive's, or the one that was added.
pub(super) fn find(target: Platform) -> Option<PathBuf> {
    let name = Platform::program_name(Some(target), NAME);
    let shipped = beside_this_program(&Path::new("targets").join(target.to_string()).join(name));
    shipped.into_iter().chain(added(target).ok()).find(|player| check(target, player).is_ok())
}

/// Where `filbert target add` puts the player.
pub(super) fn added(target: Platform) -> Result<PathBuf, Error> {
    Ok(target.folder()?.join(Platform::program_name(Some(target), NAME)))
}

/// Reads a stock player, or says why a file is not the one for this Filbert on that platform. A
/// player from other sources might not read the pack, or might play the game differently.
pub(super) fn check(target: Platform, player: &Path) -> Result<Vec<u8>, String> {
    let program = fs::read(player).map_err(|cause| cause.to_string())?;
    // `src/player.rs` has this text.
    let mark = [NAME, "of", SOURCE_HASH].join(" ");
    if !target.can_run(&program) {
        Err(format!("this is not a program for {target}"))
    } else if memchr::memmem::find(&program, mark.as_bytes()).is_none() {
        Err(format!("this is not the {NAME} of this version of Filbert"))
    } else {
        Ok(program)
    }
}

pub(super) fn has_dotnet(target: Platform) -> bool {
    target.dotnet_folder().is_ok_and(|folder| target.dotnet_in(&folder).is_some())
}

/// What this machine lacks for exporting to another platform.
pub(crate) fn missing_for(target: Platform) -> Vec<&'static str> {
    let parts = [("player", find(target).is_some()), (".NET runtime", has_dotnet(target))];
    parts.into_iter().filter(|(_, is_there)| !is_there).map(|(name, _)| name).collect()
}

fn beside_this_program(path: &Path) -> Option<PathBuf> {
    Some(paths::real(&env::current_exe().ok()?).parent()?.join(path))
}
