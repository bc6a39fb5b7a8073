//! Exported games: writing one, and opening it again.
//!
//! The program that exports is the one that is shipped. So the pack and the scripts always suit
//! the player, and a game in Rust needs nothing more than the stock player does.

mod destination;

use std::path::{Path, PathBuf};
use std::{env, fs};

use filbert_assets::{Opened, Pack, Project};

use self::destination::Destination;
use crate::{Engine, Error};

/// The licences of what the player is made of. A release has them beside its programs.
const NOTICES: &str = "THIRD-PARTY-NOTICES.md";

/// The folder of an exported game.
pub(crate) struct Folder(PathBuf);

impl Folder {
    /// Where this program really is, whatever link it was started through.
    pub fn of_this_program() -> Self {
        let program = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
        Self(program.parent().map(Path::to_owned).unwrap_or_default())
    }

    pub fn is_game(&self) -> bool {
        self.pack().exists() || self.0.join(destination::LIST).exists()
    }

    fn player(&self) -> PathBuf {
        self.0.join("game").with_extension(env::consts::EXE_EXTENSION)
    }

    fn pack(&self) -> PathBuf {
        self.0.join("game.pack")
    }

    /// Neither the engine nor an IDE looks for libraries in a `bin`, so a game can be exported
    /// into its own project.
    #[cfg(feature = "scripting")]
    fn scripts(&self) -> PathBuf {
        self.0.join("bin")
    }

    /// Gives an engine the game's assets and scripts, and reads a scene.
    pub fn open(&self, engine: &mut Engine, scene: Option<&Path>) -> Result<Opened, Error> {
        let (assets, opened) = Pack::open(self.pack())?.open_game(scene)?;
        engine.set_packed_assets(assets);
        #[cfg(feature = "scripting")]
        if destination::listed(&self.0).iter().flatten().any(|file| file.starts_with("bin"))
            || self.scripts().join("scripts.bin").exists()
        {
            let scripts = filbert_scripting::ScriptAssembly::load(&self.scripts())?;
            scripts.start_runtime()?;
            engine.set_scripts(Some(scripts));
        }
        Ok(opened)
    }
}

/// Writes `project` into `out` as a game whose player is this program. After a fault in the
/// project, `out` is as it was.
pub(crate) fn export(mut engine: Engine, project: &Path, out: &Path) -> Result<(), Error> {
    engine.set_project(Project::open(project)?);
    let destination = Destination::prepare(out)?;
    let staged = Folder(destination.staging().to_owned());

    Pack::cook_game(engine.assets(), staged.pack())?;
    #[cfg(feature = "scripting")]
    {
        engine.compile_scripts()?;
        if let Some(scripts) = engine.scripts() {
            scripts.save(&staged.scripts())?;
            filbert_scripting::Dotnet::find()?.copy_runtime(&staged.scripts().join("dotnet"))?;
        }
    }
    // What is left to find doesn't stop the project from playing, so it doesn't stop this.
    crate::check(engine, project)?.faults.iter().for_each(|fault| log::warn!("{fault}"));

    let (player, notices) = (staged.player(), Folder::of_this_program().0.join(NOTICES));
    env::current_exe().and_then(|own| fs::copy(own, &player)).map_err(Error::writing(&player))?;
    if notices.is_file() {
        let copy = staged.0.join(NOTICES);
        fs::copy(notices, &copy).map_err(Error::writing(&copy))?;
    }
    destination.commit()
}
