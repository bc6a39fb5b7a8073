//! `filbert new`: the projects that a game starts from.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use filbert::assets::{Data, PROJECT_FILE, Project, ProjectSettings, write_atomically};
use filbert::jobs::Pool;
use filbert::scripting::ScriptError;
use filbert::{Engine, Error};

use super::{files_under, rust, text_of};

const IGNORE_FILE: &str = ".gitignore";
/// A marker file that names the template while a project is being created, so that a second attempt
/// can finish the job.
const UNFINISHED: &str = ".filbert-unfinished";

/// A file's path in the project, and its contents.
pub(crate) type File = (String, Cow<'static, [u8]>);

/// What a new project holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Template {
    /// A ball scripted in C#, and crates from a prefab
    #[default]
    #[value(name = "2d")]
    TwoD,
    /// A lit floor and a cube turned by a C# script
    #[value(name = "3d")]
    ThreeD,
    /// A whole game in C#, with a menu, levels, enemies and sound
    Platformer,
    /// A crate with the game's own component and system
    Rust,
}

impl Template {
    fn folder(self) -> &'static str {
        match self {
            Self::TwoD => "editor/templates/2d/",
            Self::ThreeD => "editor/templates/3d/",
            Self::Platformer => "samples/platformer/",
            Self::Rust => "editor/templates/rust/",
        }
    }

    /// Creates a project in `folder`, creating the folder if need be. If any of its files exists
    /// already, nothing is written, unless an earlier attempt was interrupted.
    pub fn create(self, folder: &Path) -> Result<Project, Error> {
        filbert::assets::check_new_path(folder)?;
        let mut files = self.files(Project::bare(folder).name());
        // The folder may be a repository that already has an ignore file.
        if folder.join(IGNORE_FILE).symlink_metadata().is_err() {
            let ignored = if self == Self::Rust { "/export/\n/target/\n" } else { "/export/\n" };
            files.push((IGNORE_FILE.to_owned(), ignored.as_bytes().into()));
        }
        let mark = folder.join(UNFINISHED);
        let is_resumed = fs::read(&mark).is_ok_and(|template| template == self.folder().as_bytes());
        let is_there = |path: &Path| path.symlink_metadata().is_ok();
        let mut paths = files.iter().map(|(name, _)| folder.join(name));
        if let Some(path) = paths.find(|path| !is_resumed && is_there(path)) {
            let cause = io::Error::new(ErrorKind::AlreadyExists, "it exists already");
            return Err(Error::Write { path, cause });
        }
        write_atomically(&mark, self.folder().as_bytes())?;
        for (name, bytes) in files.iter().filter(|(name, _)| !is_there(&folder.join(name))) {
            write_atomically(folder.join(name), bytes)?;
        }

        let (project, mut engine) = (Project::open(folder)?, Engine::new(Pool::serial()));
        engine.set_project(project.clone());
        let mut errors = engine.assets().write_sidecars().into_iter();
        errors.next().map_or(Ok(()), Err)?;
        match engine.write_csproj() {
            Err(error @ Error::Scripts(ScriptError::Io { .. })) => return Err(error),
            Err(error) => {
                log::warn!("`filbert csproj` will write the project that C# IDEs need: {error}")
            }
            Ok(_) => {}
        }
        fs::remove_file(&mark).map_err(|cause| Error::Write { path: mark, cause })?;
        Ok(project)
    }

    fn files(self, name: &str) -> Vec<File> {
        let mut files = vec![(PROJECT_FILE.to_owned(), self.settings(name).into_bytes().into())];
        let others = files_under(self.folder()).filter(|&(path, _)| path != PROJECT_FILE);
        files.extend(others.map(|(path, bytes)| (path.to_owned(), bytes.into())));
        if self == Self::Rust {
            files.extend(rust::files(name));
        }
        files
    }

    /// Its project file, with the new name and without a sample's description.
    fn settings(self, name: &str) -> String {
        let lines = text_of(&format!("{}{PROJECT_FILE}", self.folder())).lines();
        let renamed = |line: &str| match line.starts_with("name:") {
            true => format!(
                "name: {}\n{}",
                Data::String(name.to_owned()),
                ProjectSettings::new_identity_text()
            ),
            false => format!("{line}\n"),
        };
        lines.filter(|line| !line.starts_with("//")).map(renamed).collect()
    }
}
