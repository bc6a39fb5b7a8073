//! The commands that work on a project's files: `new`, `import`, `check`, `export` and `csproj`,
//! and the other commands that only print lines.

use std::io::Write;
use std::path::PathBuf;

use clap::Subcommand;
use filbert::export::Platform;
use filbert::jobs::Pool;
use filbert::{Engine, Error};

use super::logger::OnceLogger;
use crate::Template;
use crate::export::{AddTarget, Export};

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// Create a project that runs as it is
    New {
        /// Its folder, which is created if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// What it starts with
        #[arg(long, value_enum, default_value_t)]
        template: Template,
    },
    /// Convert a file into a project, with the files that it refers to
    Import {
        /// An asset, a scene or a project, Filbert's or Hazel's
        file: PathBuf,
        /// The project's folder; it is made a project if it isn't one
        #[arg(long, value_name = "PROJECT")]
        into: PathBuf,
    },
    /// Report broken references, bad values and script errors, running nothing
    Check {
        /// A project (its folder or its file), a scene or an asset
        path: PathBuf,
    },
    /// Write a game that runs by itself, as DIR/game or DIR/game.exe
    Export {
        /// The project: its folder or its file
        project: PathBuf,
        /// A folder that is new, empty or an earlier export
        #[arg(long, value_name = "DIR", required_unless_present = "list")]
        out: Option<PathBuf>,
        /// The platform to export for [default: this one]
        #[arg(long, value_name = "PLATFORM")]
        target: Option<Platform>,
        /// Print each file that is packed, with the reason, and each that is left out
        #[arg(long)]
        list: bool,
        /// Build a game in Rust without optimisation, which is quicker
        #[arg(long)]
        debug: bool,
    },
    /// Set up exporting for another platform
    #[command(subcommand)]
    Target(TargetCommand),
    /// Write the C# project that gives an IDE the engine's API
    Csproj {
        /// The project: its folder or its file
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Write a reference of the C# API, as Markdown pages
    ApiDocs {
        /// The folder for the pages, which is created if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Say which GPU, .NET, audio device and export targets there are, and how to get what is missing
    Doctor,
}

#[derive(Subcommand)]
pub enum TargetCommand {
    /// Build or fetch a platform's player and .NET runtime, saying what first
    Add(AddTarget),
}

impl ProjectCommand {
    pub fn run(self) -> Result<(), Error> {
        OnceLogger::install();
        let lines = match self {
            Self::New { folder, template } => {
                template.create(&folder)?;
                let (play, edit) = match template {
                    Template::Rust => ("cargo run", "cargo editor"),
                    _ => ("filbert run .", "filbert ."),
                };
                let folder = folder.display();
                vec![format!("Created {folder}. In it, `{play}` plays and `{edit}` edits.")]
            }
            Self::Import { file, into } => {
                let gathered = filbert::assets::import_into(file, into)?;
                if gathered.written.is_empty() {
                    log::info!("the project has all of it already");
                }
                gathered.written.iter().map(|path| path.display().to_string()).collect()
            }
            Self::Check { path } => {
                let report = filbert::check(Engine::new(Pool::new(1)), &path)?;
                report.faults.iter().for_each(|fault| log::error!("{fault}"));
                if !report.faults.is_empty() {
                    return Err(Error::CheckFailed { path, faults: report.faults.len() });
                }
                vec![format!("No faults. Files checked: {}.", report.files)]
            }
            Self::Export { project, out, target, list, debug } => {
                let project = filbert::assets::Project::open(project)?;
                let mut export = Export::new(&project, None, debug);
                if let Some(target) = target.filter(|_| out.is_some()) {
                    export = export.for_target(target)?;
                }
                let game = if list { export.listing() } else { export }.run(out.as_deref())?;
                game.iter().map(|game| format!("Exported {}", game.display())).collect()
            }
            Self::Target(TargetCommand::Add(add)) => vec![add.run()?],
            Self::Csproj { path } => {
                let mut engine = Engine::new(Pool::new(1));
                engine.set_project(filbert::assets::Project::open(path)?);
                vec![engine.write_csproj()?.display().to_string()]
            }
            Self::ApiDocs { folder } => {
                Engine::new(Pool::new(1)).write_api_docs(&folder)?;
                vec![folder.join("README.md").display().to_string()]
            }
            Self::Doctor => super::doctor::report(),
        };
        // A reader such as `head` may close the pipe early, which is not an error.
        _ = lines.iter().try_for_each(|line| writeln!(std::io::stdout(), "{line}"));
        Ok(())
    }
}
