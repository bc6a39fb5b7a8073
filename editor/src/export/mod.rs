//! Exports a project by running a player with `--export`: the stock player, or the project's own
//! crate. It also sets up what exporting for another platform needs.

mod add_target;
mod fetch_dotnet;
mod players;
mod tools;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use filbert::Error;
use filbert::assets::Project;
use filbert::export::Platform;

pub(crate) use self::add_target::AddTarget;
pub(crate) use self::players::missing_for;

/// The resource that names the program to export in place of the stock player, if there is one.
#[derive(Default)]
pub(crate) struct CustomPlayer(pub Option<PathBuf>);

/// One export, ready to run.
pub(crate) struct Export {
    command: Command,
    /// The platform to export for, if it is not this one.
    target: Option<Platform>,
}

impl Export {
    /// `player` replaces the stock player. `is_debug` builds a crate without optimisation.
    pub fn new(project: &Project, player: Option<&Path>, is_debug: bool) -> Self {
        let mut command;
        if has_crate(project) {
            command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
            // Cargo and rustup read their settings from the working directory.
            command.current_dir(project.root()).arg("run");
            command.args((!is_debug).then_some("--release")).arg("--");
        } else {
            command = Command::new(player.map_or_else(players::stock, Path::to_owned));
        }
        command.arg(project.file().unwrap_or(project.root())).stdin(Stdio::null());
        Self { command, target: None }
    }

    /// Exports for `target`. A crate builds its own player for it, and the stock player is looked up.
    pub fn for_target(mut self, target: Platform) -> Result<Self, Error> {
        if target.is_current() {
            return Ok(self);
        }
        self.command.args(["--target", &target.to_string()]);
        if self.command.get_program() == players::stock() {
            let player =
                players::find(target).ok_or_else(|| target.lacks("player of this Filbert"))?;
            self.command.arg("--player").arg(player);
        }
        Ok(Self { target: Some(target), ..self })
    }

    /// Makes the export print each file that it packs or leaves out.
    pub fn listing(mut self) -> Self {
        self.command.arg("--list");
        self
    }

    fn write_into(&mut self, out: &Path) {
        self.command
            .arg("--export")
            .arg(std::path::absolute(out).unwrap_or_else(|_| out.to_owned()));
    }

    /// Runs the export with this process's output, and returns the game's executable. With no `out`
    /// folder, it is a dry run.
    pub fn run(mut self, out: Option<&Path>) -> Result<Option<PathBuf>, Error> {
        out.inspect(|out| self.write_into(out));
        match self.command.status().map_err(|cause| self.not_started(&cause))?.success() {
            true => out.map(|out| self.game_in(out)).transpose(),
            false => Err(Error::Export("see the messages above".into())),
        }
    }

    /// Like [`run`](Self::run), but logs what is printed, and returns the errors.
    pub fn run_quietly(mut self, out: &Path) -> Result<PathBuf, Error> {
        self.write_into(out);
        let output = self.command.output().map_err(|cause| self.not_started(&cause))?;
        String::from_utf8_lossy(&output.stdout).lines().for_each(|line| log::info!("{line}"));
        let printed = String::from_utf8_lossy(&output.stderr);
        let warnings = printed.lines().filter_map(|line| line.strip_prefix("warning: "));
        warnings.for_each(|warning| log::warn!("{warning}"));
        let errors = printed.lines().skip_while(|line| !line.starts_with("error"));
        let errors = errors.collect::<Vec<_>>().join("\n");
        let cause = if errors.is_empty() { output.status.to_string() } else { errors };
        match output.status.success() {
            true => self.game_in(out),
            false => Err(Error::Export(cause.trim_start_matches("error: ").to_owned())),
        }
    }

    fn not_started(&self, cause: &io::Error) -> Error {
        let program = Path::new(self.command.get_program()).display();
        let advice = match (cause.kind(), self.command.get_current_dir()) {
            (ErrorKind::NotFound, Some(_)) => ". A project with a Cargo.toml needs Rust",
            (ErrorKind::NotFound, None) => ". It is built and installed with `filbert`, beside it",
            _ => "",
        };
        Error::Export(format!("{program} cannot be started: {cause}{advice}"))
    }

    fn game_in(&self, out: &Path) -> Result<PathBuf, Error> {
        let game = out.join(Platform::program_name(self.target, "game"));
        let cause = "the crate's `main` must call `filbert::run::main`";
        if game.is_file() { Ok(game) } else { Err(Error::Export(cause.into())) }
    }
}

/// Whether the project is a game in Rust.
pub(crate) fn has_crate(project: &Project) -> bool {
    fs::read_to_string(project.root().join("Cargo.toml")).is_ok_and(|it| it.contains("filbert"))
}
