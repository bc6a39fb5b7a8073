//! Exported games: writing one, and opening it again.
//!
//! The program that exports a game is copied to be its player. So the pack and the scripts always
//! match the player, and a game in Rust is exported in the same way as any other. For another
//! [`Platform`], a build of the same program for that platform is copied instead.

mod cross_build;
mod destination;
mod platform;
mod player;
mod strip;
mod windows_program;

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use filbert_assets::{EXPORT_LIST, Listing, Opened, Pack, PackedFile, Project};
use filbert_files::{WorkFolder, paths};

pub use self::cross_build::CrossBuild;
use self::destination::Destination;
pub use self::platform::Platform;
use crate::{App, Engine, Error, Report, game_log};

/// The file of the licences of the player's dependencies. A release has it beside its programs.
pub const NOTICES: &str = "THIRD-PARTY-NOTICES.md";

/// The folder of an exported game.
pub(crate) struct Folder(PathBuf);

impl Folder {
    /// The folder that holds this program, even if it was started through a link.
    pub fn of_this_program() -> Self {
        let program = env::current_exe().map(|it| paths::real(&it)).unwrap_or_default();
        Self(program.parent().map(Path::to_owned).unwrap_or_default())
    }

    pub fn is_game(&self) -> bool {
        self.pack().exists() || self.0.join(EXPORT_LIST).exists()
    }

    fn player(&self, target: Option<Platform>) -> PathBuf {
        self.0.join(Platform::program_name(target, "game"))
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

    /// Gives an engine the game's assets and scripts, starts its log, and reads a scene.
    pub fn open(&self, engine: &mut Engine, scene: Option<&Path>) -> Result<Opened, Error> {
        let pack = Pack::open(require(self.pack())?)?;
        let (assets, opened) = pack.clone().open_game(scene)?;
        game_log::open(opened.project.settings());
        engine.set_packed_assets(assets);
        #[cfg(feature = "scripting")]
        if pack.needs_scripts() || self.scripts().join("scripts.bin").exists() {
            require(self.scripts().join("scripts.bin"))?;
            let scripts = filbert_scripting::ScriptAssembly::load(&self.scripts())?;
            scripts.start_runtime()?;
            engine.set_scripts(Some(scripts));
        }
        Ok(opened)
    }
}

/// Fails if one of a game's files is missing, as when it is started from inside an archive.
fn require(file: PathBuf) -> Result<PathBuf, Error> {
    if file.exists() { Ok(file) } else { Err(Error::IncompleteGame(file)) }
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
    /// The platform to export for, if it is not this one.
    pub target: Option<Platform>,
    /// This program as it was built for that platform, if Cargo is not to build it.
    pub player: Option<&'a Path>,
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
            #[cfg(feature = "scripting")]
            self.add_scripts(&engine, &staged)?;
            let listing = self.pack(&engine, &staged)?;
            self.add_player(&engine, &staged)?;
            destination.commit()?;
            if cfg!(windows) && self.target == Some(Platform::LinuxX64) {
                log::warn!(
                    "Windows can't mark a file as a program, so on Linux run: chmod +x game"
                );
            }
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

    /// Adds the compiled scripts, if there are any, and the .NET runtime that plays them.
    #[cfg(feature = "scripting")]
    fn add_scripts(&self, engine: &Engine, staged: &Folder) -> Result<(), Error> {
        let Some(scripts) = engine.scripts() else { return Ok(()) };
        let runtime = match self.target {
            Some(target) => target
                .dotnet_in(&target.dotnet_folder()?)
                .ok_or_else(|| target.lacks(".NET runtime"))?,
            None => filbert_scripting::Dotnet::find()?.runtime().clone(),
        };
        scripts.save(&staged.scripts())?;
        let to = staged.scripts().join("dotnet");
        match engine.assets().project().settings().export.whole_runtime {
            true => runtime.copy_all(&to)?,
            false => runtime.copy_for(scripts, &to)?,
        }
        Ok(())
    }

    /// Adds the player, and the notices that lie beside it.
    fn add_player(&self, engine: &Engine, staged: &Folder) -> Result<(), Error> {
        let (from, to) = (self.find_player()?, staged.player(self.target));
        let unusable = |cause: String| Error::Export(format!("{}: {cause}", from.display()));
        let program = fs::read(&from).map_err(|cause| unusable(cause.to_string()))?;
        if let Some(target) = self.target.filter(|target| !target.can_run(&program)) {
            return Err(unusable(format!("this is not a program for {target}")));
        }
        player::write(program, &to, engine.assets(), self.crate_folder)
            .map_err(Error::writing(&to))?;
        let notices = from.with_file_name(NOTICES);
        if notices.is_file() {
            let copy = staged.0.join(NOTICES);
            fs::copy(notices, &copy).map_err(Error::writing(&copy))?;
        }
        Ok(())
    }

    /// This program, or its build for the target. Cargo builds a game in Rust if need be.
    fn find_player(&self) -> Result<PathBuf, Error> {
        let own = env::current_exe().map_err(|cause| Error::Export(cause.to_string()))?;
        let own = paths::real(&own);
        match (self.target, self.player, self.crate_folder) {
            (None, ..) => Ok(own),
            (Some(_), Some(player), _) => Ok(player.to_owned()),
            (Some(target), None, Some(folder)) => {
                let name = own.file_stem().unwrap_or_default().to_string_lossy();
                let mut build = CrossBuild::new(target, folder, &name);
                build.cargo.args((!cfg!(debug_assertions)).then_some("--release"));
                build.run()
            }
            (Some(target), None, None) => {
                Err(Error::Export(format!("give this program's build for {target} with --player")))
            }
        }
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
