//! The `main` of the player, and of a game that is written in Rust.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use super::RunArgs;
use crate::{Engine, Error, StderrLogger, export};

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
    finish(start(Some(project.as_ref()), extend))
}

/// Like [`main`], for a player with no project or plugins of its own, as `filbert-player` is. It
/// plays the pack beside it, or the project that its command line names.
pub fn player_main() -> ExitCode {
    finish(start(None, |engine| engine))
}

fn start(project: Option<&Path>, extend: impl FnOnce(Engine) -> Engine) -> Result<(), Error> {
    StderrLogger::install();
    let home = export::Folder::of_this_program();
    let play_exported = |home: &export::Folder, extend| {
        let Exported { scene, run } = Exported::parse();
        super::play(&run, extend, |engine| home.open(engine, scene.as_deref()))
    };
    if home.is_game() {
        return play_exported(&home, extend);
    }
    let args = InProject::parse();
    match args.path.as_deref().or(project) {
        Some(path) if args.export.is_none() && !args.list => super::run(path, &args.run, extend),
        Some(path) => {
            // Cargo gives the crate's folder, which need not be the project's.
            let cargo = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
            let crate_folder = project.map(|project| cargo.as_deref().unwrap_or(project));
            let export = export::Export {
                project: path,
                out: args.export.as_deref(),
                print_list: args.list,
                crate_folder,
            };
            export.run(extend(Engine::new(filbert_jobs::Pool::serial())))
        }
        // This may be a game that was copied without its pack. Opening it gives an error that names
        // the pack.
        None => play_exported(&home, extend),
    }
}

fn finish(result: Result<(), Error>) -> ExitCode {
    result
        .inspect_err(|error| log::error!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
