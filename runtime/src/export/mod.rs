//! Exported games: writing one, and opening it again.
//!
//! The program that exports a game is copied to be its player. So the pack and the scripts always
//! match the player, and a game in Rust is exported in the same way as any other.

mod destination;
mod player;

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use filbert_assets::{EXPORT_LIST, Listing, Opened, Pack, PackedFile, Project};
use filbert_files::WorkFolder;

use self::destination::Destination;
use crate::{App, Engine, Error, Report};

/// The file of the licences of the player's dependencies. A release has it beside its programs.
const NOTICES: &str = "THIRD-PARTY-NOTICES.md";

/// The folder of an exported game.
pub(crate) struct Folder(PathBuf);

impl Folder {
    /// The folder that holds this program, even if it was started through a link.
    pub fn of_this_program() -> Self {
        let program = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
        Self(program.parent().map(Path::to_owned).unwrap_or_default())
    }

    pub fn is_game(&self) -> bool {
        self.pack().exists() || self.0.join(EXPORT_LIST).exists()
    }

    fn player(&self) -> PathBuf {
        self.0.join("game").with_extension(env::consts::EXE_EXTENSION)
    }

    fn pack(&self) -> PathBuf {
        self.0.join("game.pack")
    }

    /// The folder of the compiled scripts. It is called `bin` because neither the engine nor an IDE
    /// looks for libraries there, so a game can be exported into its own project.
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

/// What to export, and where.
pub(crate) struct Export<'a> {
    pub project: &'a Path,
    /// The folder to export to. With `None`, the export is a dry run that keeps nothing.
    pub out: Option<&'a Path>,
    /// Whether to print every file that is packed or left out.
    pub print_list: bool,
    /// For a game in Rust, the folder of its crate.
    pub crate_folder: Option<&'a Path>,
}

impl Export<'_> {
    /// Writes a game whose player is this program. If the project has a fault, `out` is left
    /// unchanged.
    pub fn run(&self, mut engine: Engine) -> Result<(), Error> {
        engine.set_project(Project::open(self.project)?);
        engine.assets().assume_unchanged();
        #[cfg(feature = "scripting")]
        engine.compile_scripts()?;
        let listing = if let Some(out) = self.out {
            let destination = Destination::prepare(out)?;
            let staged = Folder(destination.staging().to_owned());
            self.add_programs(&engine, &staged)?;
            let listing = self.pack(&engine, &staged)?;
            destination.commit()?;
            listing
        } else {
            let parent = env::temp_dir();
            let trial =
                WorkFolder::new(&parent, "filbert-export-").map_err(Error::writing(&parent))?;
            self.pack(&engine, &Folder(trial.path().to_owned()))?
        };
        // Ignore errors, since the reader may have closed the pipe, as `head` does.
        _ = std::io::stdout().write_all(self.describe(&listing).as_bytes());
        Ok(())
    }

    /// Writes the pack, and makes sure that every scene in it loads as it was written.
    fn pack(&self, engine: &Engine, staged: &Folder) -> Result<Listing, Error> {
        let game = App::preview(engine);
        let listing = Pack::cook_and_list_game(
            engine.assets(),
            staged.pack(),
            self.crate_folder,
            Some(&game.world),
        )?;
        let Report { faults, fatal_faults, .. } = Report::of_export(engine, &listing.packed);
        let errors: HashSet<_> = fatal_faults.iter().collect();
        for fault in &faults {
            log::log!(
                if errors.contains(fault) { log::Level::Error } else { log::Level::Warn },
                "{fault}"
            );
        }
        match errors.len() {
            0 => Ok(listing),
            faults => Err(Error::CheckFailed { path: self.project.to_owned(), faults }),
        }
    }

    #[cfg_attr(not(feature = "scripting"), allow(unused_variables))]
    fn add_programs(&self, engine: &Engine, staged: &Folder) -> Result<(), Error> {
        #[cfg(feature = "scripting")]
        if let Some(scripts) = engine.scripts() {
            scripts.save(&staged.scripts())?;
            filbert_scripting::Dotnet::find()?.copy_runtime(&staged.scripts().join("dotnet"))?;
        }
        let (player, notices) = (staged.player(), Folder::of_this_program().0.join(NOTICES));
        player::copy(&player, self.crate_folder).map_err(Error::writing(&player))?;
        if notices.is_file() {
            let copy = staged.0.join(NOTICES);
            fs::copy(notices, &copy).map_err(Error::writing(&copy))?;
        }
        Ok(())
    }

    fn describe(&self, Listing { packed, left_out, .. }: &Listing) -> String {
        let mut text = String::new();
        if self.print_list {
            text.extend(packed.iter().map(|it| format!("Packed: {} ({})\n", it.name, it.reason)));
            text.extend(left_out.iter().map(|(name, fault)| match fault {
                Some(fault) => format!("Left out: {name} ({fault})\n"),
                None => format!("Left out: {name}\n"),
            }));
        }
        for PackedFile { real_path, reason, .. } in packed.iter().filter(|file| file.is_outside) {
            text += &format!("From outside the project: {} ({reason})\n", real_path.display());
        }
        text
    }
}
