//! The `filbert` command.

mod doctor;
mod edit;
mod inspect;
mod logger;
mod projects;
mod run;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};
use filbert::{Error, StderrLogger};

use self::edit::EditArgs;
pub use self::edit::main;

/// The Filbert game engine. With no command, it opens the editor.
#[derive(Parser)]
#[command(name = "filbert", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    edit: EditArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Open the editor
    Edit(EditArgs),
    /// Play a project or a scene
    Run(Box<run::RunCommand>),
    /// Load an asset with its importer and print its facts
    Inspect(inspect::InspectArgs),
    #[command(flatten)]
    Project(projects::ProjectCommand),
}

/// The `main` of the `filbert` command: it parses the process's arguments, and runs the editor or a
/// subcommand with the stock engine. A game's own editor uses [`main`] instead.
pub fn command_main() -> ExitCode {
    filbert::quiet_drivers();
    let cli = Cli::try_parse().unwrap_or_else(|error| mistyped_command().unwrap_or(error).exit());
    finish(match cli.command.unwrap_or(Command::Edit(cli.edit)) {
        Command::Edit(args) => edit::edit(args, |engine| engine, |_| ()),
        Command::Project(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Inspect(args) => {
            StderrLogger::install();
            inspect::run(&args)
        }
    })
}

fn finish(result: Result<(), Error>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    // Unlike `eprintln!`, this does not panic when standard error is closed.
    let _ = writeln!(std::io::stderr(), "error: {error}");
    ExitCode::FAILURE
}

/// clap's error for a mistyped subcommand. Without this, `filbert rnu game` would take `rnu` for a
/// path and complain about `game`.
fn mistyped_command() -> Option<clap::Error> {
    let word = std::env::args_os().nth(1)?.into_string().ok()?;
    if !word.chars().all(char::is_alphabetic) || Path::new(&word).exists() {
        return None;
    }
    let commands = Command::augment_subcommands(clap::Command::new("filbert"));
    let error = commands.try_get_matches_from(["filbert", &word]).err()?;
    (error.kind() == ErrorKind::InvalidSubcommand).then_some(error)
}
