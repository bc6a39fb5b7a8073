//! `filbert new`: the projects that a game starts from.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use filbert::assets::{Data, PROJECT_FILE, Project};
use filbert::jobs::Pool;
use filbert::{Engine, Error};

use super::{files_under, rust, text_of};

const IGNORE_FILE: &str = ".gitignore";

/// A file's path in the project, and its contents.
pub(super) type File = (String, Cow<'static, [u8]>);

/// What a new project holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Template {
    /// A ball scripted in C#, and crates from a prefab
    #[default]
    #[value(name = "2d")]
    Flat,
    /// A lit floor and a cube turned by a C# script
    #[value(name = "3d")]
    Solid,
    /// A whole game in C#, with a menu, levels, enemies and sound
    Platformer,
    /// A crate with the game's own component and system
    Rust,
}

impl Template {
    fn folder(self) -> &'static str {
        match self {
            Self::Flat => "editor/templates/2d/",
            Self::Solid => "editor/templates/3d/",
            Self::Platformer => "samples/platformer/",
            Self::Rust => "editor/templates/rust/",
        }
    }

    /// Makes a project in `folder`, creating that if need be. If any of its files is there
    /// already, nothing is written.
    pub fn create(self, folder: &Path) -> Result<Project, Error> {
        let mut files = self.files(Project::bare(folder).name());
        // A repository that was made first may have its own.
        if folder.join(IGNORE_FILE).symlink_metadata().is_err() {
            let ignored = if self == Self::Rust { "/export/\n/target/\n" } else { "/export/\n" };
            files.push((IGNORE_FILE.to_owned(), ignored.as_bytes().into()));
        }
        let mut paths = files.iter().map(|(name, _)| folder.join(name));
        if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) {
            let cause = io::Error::new(ErrorKind::AlreadyExists, "it exists already");
            return Err(Error::Write { path, cause });
        }
        for (name, bytes) in &files {
            let path = folder.join(name);
            let made = path.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| fs::write(&path, bytes))
                .map_err(|cause| Error::Write { path, cause })?;
        }

        let (project, mut engine) = (Project::open(folder)?, Engine::new(Pool::serial()));
        engine.set_project(project.clone());
        engine.assets().write_sidecars().iter().for_each(|error| log::warn!("{error}"));
        if let Err(error) = engine.write_csproj() {
            log::warn!("`filbert csproj` will write the project that C# IDEs need: {error}");
        }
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
            true => format!("name: {}\n", Data::String(name.to_owned())),
            false => format!("{line}\n"),
        };
        lines.filter(|line| !line.starts_with("//")).map(renamed).collect()
    }
}
