//! The `main` of the player, and of a game that is written in Rust.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use super::RunArgs;
use crate::export::{Export, Folder, Platform};
use crate::{Engine, Error, StderrLogger, game_log};

/// Plays the game.
#[derive(Parser)]
struct Exported {
    /// A scene to play in place of the start scene, by its path in the project
    scene: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
}

/// Plays a Filbert project, or exports it with this program as its player.
#[derive(Parser)]
struct InProject {
    /// A project or a scene
    path: Option<PathBuf>,
    /// Write a game that runs by itself, as DIR/game, and play nothing
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    /// The platform to export for [default: this one]
    #[arg(long, value_name = "PLATFORM")]
    target: Option<Platform>,
    /// This same program, built for that platform [default: a crate is built by Cargo]
    #[arg(long, value_name = "FILE", requires = "target")]
    player: Option<PathBuf>,
    /// Print what an export packs and leaves out, and play nothing
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    run: RunArgs,
}

/// A game's `main`. It plays `project` with the flags of `filbert run`, taken from the command
/// line, or with `--export DIR` exports it. The exported copy plays the pack beside it instead.
///
/// `extend` adds the game's plugins.
pub fn main(project: impl AsRef<Path>, extend: impl FnOnce(Engine) -> Engine) -> ExitCode {
    start(Some(project.as_ref()), extend)
}

/// Like [`main`], for a player with no project or plugins of its own, as `filbert-player` is. It
/// plays the pack beside it, or the project that its command line names.
pub fn player_main() -> ExitCode {
    start(None, |engine| engine)
}

fn start(project: Option<&Path>, extend: impl FnOnce(Engine) -> Engine) -> ExitCode {
    let home = Folder::of_this_program();
    let args = (!home.is_game()).then(InProject::parse);
    let ended = if let Some(args) = &args
        && let Some(path) = args.path.as_deref().or(project)
    {
        StderrLogger::install();
        use_project(path, project, args, extend).inspect_err(|error| log::error!("{error}"))
    } else {
        // This may also be a game that was copied without its pack. Opening it gives an error that
        // names the pack.
        game_log::watch(|| {
            let Exported { scene, run } = Exported::parse();
            super::play(&run, extend, |engine| home.open(engine, scene.as_deref()))
        })
    };
    ended.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Plays or exports the project at `path`. A game in Rust has an `own_project`.
fn use_project(
    path: &Path,
    own_project: Option<&Path>,
    args: &InProject,
    extend: impl FnOnce(Engine) -> Engine,
) -> Result<(), Error> {
    if args.export.is_none() && !args.list {
        return super::run(path, &args.run, extend);
    }
    // Cargo gives the crate's folder, which need not be the project's.
    let cargo = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let export = Export {
        project: path,
        out: args.export.as_deref(),
        print_list: args.list,
        crate_folder: own_project.map(|project| cargo.as_deref().unwrap_or(project)),
        target: args.target.filter(|target| !target.is_current()),
        player: args.player.as_deref(),
    };
    export.run(extend(Engine::new(filbert_jobs::Pool::serial())))
}
