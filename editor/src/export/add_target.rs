//! `filbert target add`: builds or fetches the player and the .NET runtime for another platform.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use filbert::Error;
use filbert::assets::write_atomically;
use filbert::export::{CrossBuild, NOTICES, Platform};
use filbert::scripting::DotnetRuntime;
use filbert_files::{WorkFolder, user};

use super::fetch_dotnet::Download;
use super::{players, tools};
use crate::builtin::player_crate;

const MINGW_COMPILER: &str = "x86_64-w64-mingw32-gcc";
const MINGW_PACKAGE: &str = "gcc-mingw-w64-x86-64-posix";

#[derive(clap::Args)]
pub(crate) struct AddTarget {
    /// The platform to export for
    #[arg(value_name = "PLATFORM")]
    target: Platform,
    /// Take this filbert-player, as from that platform's release archive, and build none
    #[arg(long, value_name = "FILE")]
    player: Option<PathBuf>,
    /// Take that platform's .NET runtime from this folder, and download none
    #[arg(long, value_name = "DIR")]
    dotnet: Option<PathBuf>,
}

/// One thing to do. Its text tells the user about it beforehand.
enum Step {
    AddRustTarget(&'static str),
    InstallMingw,
    BuildPlayer,
    CopyPlayer(PathBuf),
    FetchDotnet(Vec<Download>),
    CopyDotnet(PathBuf),
}

impl AddTarget {
    /// Says what is missing, asks on a terminal, and then gets it. Returns a line for the user.
    pub fn run(self) -> Result<String, Error> {
        let (target, steps) = (self.target, self.steps()?);
        if !steps.is_empty() {
            log::info!("To export for {target}, Filbert will:");
            steps.iter().for_each(|step| log::info!("  - {step}"));
            log::info!("What it keeps goes into {}", target.folder()?.display());
            confirm()?;
        }
        steps.iter().try_for_each(|step| step.run(target))?;
        Ok(format!("Ready for: filbert export PROJECT --out DIR --target {target}"))
    }

    fn steps(&self) -> Result<Vec<Step>, Error> {
        let (target, mut steps) = (self.target, Vec::new());
        if target.is_current() {
            return Ok(steps);
        }
        // The runtime comes first, since it is quick to get and so quick to fail.
        match &self.dotnet {
            Some(folder) => steps.push(Step::CopyDotnet(folder.clone())),
            None if players::has_dotnet(target) => {}
            None => steps.push(Step::FetchDotnet(Download::available(target))),
        }
        match &self.player {
            Some(player) => steps.push(Step::CopyPlayer(player.clone())),
            None if players::find(target).is_some() => {}
            None => steps.extend(steps_to_build(target)?),
        }
        Ok(steps)
    }
}

fn steps_to_build(target: Platform) -> Result<Vec<Step>, Error> {
    let cannot = |reason: &str| {
        Err(Error::Target(format!(
            "its player can't be built here, since {reason}. Or take filbert-player from the \
             release archive for {target}, and run: filbert target add {target} --player FILE"
        )))
    };
    let mut steps = Vec::new();
    if !tools::has("cargo") {
        return cannot("that needs Rust. Install it with rustup");
    }
    if !tools::rust_has_target(target.triple()) {
        if target != Platform::WindowsX64 {
            return cannot("that needs a toolchain for Linux. Build it on Linux or in WSL");
        }
        steps.push(Step::AddRustTarget(target.triple()));
    }
    if target == Platform::WindowsX64 && !tools::has(MINGW_COMPILER) {
        if !tools::has("apt-get") {
            return cannot(&format!("that needs {MINGW_COMPILER}. Install MinGW"));
        }
        steps.push(Step::InstallMingw);
    }
    steps.push(Step::BuildPlayer);
    Ok(steps)
}

fn confirm() -> Result<(), Error> {
    if !io::stdin().is_terminal() {
        return Ok(());
    }
    eprint!("Go ahead? [Y/n] ");
    let answer = io::stdin().lines().next().and_then(Result::ok).map(|it| it.to_lowercase());
    match answer.as_deref().map(str::trim) {
        Some("" | "y" | "yes") => Ok(()),
        _ => Err(Error::Target("you chose not to".into())),
    }
}

impl Step {
    fn run(&self, target: Platform) -> Result<(), Error> {
        match self {
            Self::AddRustTarget(triple) => {
                tools::run(Command::new("rustup").args(["target", "add", triple]))
            }
            Self::InstallMingw => {
                let apt = |words: &[&str]| {
                    // `env` runs the command as it is, for a root user who has no `sudo`.
                    let mut command = Command::new(if tools::has("sudo") { "sudo" } else { "env" });
                    tools::run(command.arg("apt-get").args(words))
                };
                // One broken source shouldn't stop an install from the others.
                _ = apt(&["update", "-qq"]);
                apt(&["install", "-y", "--no-install-recommends", MINGW_PACKAGE])
            }
            Self::BuildPlayer => build_player(target),
            Self::CopyPlayer(player) => copy_player(target, player),
            Self::FetchDotnet(downloads) => {
                let fetch = |download: &Download| {
                    copy_dotnet(target, &download.fetch(target, work_folder()?.path())?)
                };
                let mut fetched = downloads.iter().map(fetch);
                let found = fetched.any(|it| it.inspect_err(|error| log::warn!("{error}")).is_ok());
                let advice =
                    "the .NET runtime can't be downloaded. Unpack it, and use --dotnet DIR";
                found.then_some(()).ok_or_else(|| Error::Target(advice.into()))
            }
            Self::CopyDotnet(folder) => copy_dotnet(target, folder),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AddRustTarget(triple) => write!(f, "run `rustup target add {triple}`"),
            Self::InstallMingw => write!(f, "install the package {MINGW_PACKAGE}, as root"),
            Self::BuildPlayer => f.write_str("build the player with Cargo, which takes minutes"),
            Self::CopyPlayer(player) => write!(f, "copy the player {}", player.display()),
            Self::FetchDotnet(downloads) => {
                let places = Vec::from_iter(downloads.iter().map(ToString::to_string));
                write!(f, "download the .NET runtime from {}", places.join(", or else from "))
            }
            Self::CopyDotnet(folder) => write!(f, "copy the .NET runtime in {}", folder.display()),
        }
    }
}

/// A folder in the cache, which is deleted when it is dropped.
fn work_folder() -> Result<WorkFolder, Error> {
    let path = user::cache().unwrap_or_else(env::temp_dir);
    let folder = fs::create_dir_all(&path).and_then(|()| WorkFolder::new(&path, "filbert-target-"));
    folder.map_err(|cause| Error::Write { path, cause })
}

/// Builds the player from the engine's source, which this program holds.
fn build_player(target: Platform) -> Result<(), Error> {
    let work = work_folder()?;
    for (name, bytes) in player_crate() {
        let path = work.path().join(name);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(&path, bytes))
            .map_err(|cause| Error::Write { path, cause })?;
    }
    let mut build = CrossBuild::new(target, work.path(), "game-player");
    build.cargo.arg("--release").env("FILBERT_SOURCE_HASH", players::SOURCE_HASH);
    copy_player(target, &build.run()?)?;

    let mut notices = Command::new("bash");
    notices.args([".engine/scripts/notices", "--target", target.triple()]).current_dir(work.path());
    match notices.output().ok().filter(|output| output.status.success()) {
        Some(output) => write_atomically(target.folder()?.join(NOTICES), &output.stdout)?,
        None => log::warn!("the player's licence notices could not be written"),
    }
    Ok(())
}

/// Copies a player, and any notices that lie beside it.
fn copy_player(target: Platform, player: &Path) -> Result<(), Error> {
    let program = players::check(target, player)
        .map_err(|cause| Error::Target(format!("{}: {cause}", player.display())))?;
    write_atomically(players::added(target)?, &program)?;
    let copy = target.folder()?.join(NOTICES);
    match fs::read(player.with_file_name(NOTICES)) {
        Ok(notices) => write_atomically(copy, &notices)?,
        // Those of an earlier player no longer apply.
        Err(_) => _ = fs::remove_file(copy),
    }
    Ok(())
}

fn copy_dotnet(target: Platform, from: &Path) -> Result<(), Error> {
    let runtime = target.dotnet_in(from).ok_or_else(|| {
        let (from, version) = (from.display(), DotnetRuntime::VERSION);
        Error::Target(format!("{from} holds no .NET {version} runtime for {target}"))
    })?;
    // Copy it beside its place first, so that half a runtime is never found there.
    let (folder, path) = (target.folder()?, target.dotnet_folder()?);
    let failed = |cause| Error::Write { path: path.clone(), cause };
    let work = fs::create_dir_all(&folder).and_then(|()| WorkFolder::new(&folder, ".copying-"));
    let work = work.map_err(failed)?;
    let [new, old] = ["new", "old"].map(|name| work.path().join(name));
    runtime.copy_all(&new)?;
    _ = fs::rename(&path, old);
    filbert_files::rename(&new, &path).map_err(failed)
}
