//! Finds the project that a folder holds, or that a file lies in.

use std::path::{Path, PathBuf};

use super::{Project, ProjectSettings, format};
use crate::error::{Error, Result};
use crate::files::{FileKind, FolderIndex, PROJECT_FILE, paths};

impl Project {
    /// The nearest project that a file lies in. If there is none, it gives a bare project.
    pub fn around(scene: &Path) -> Result<Self> {
        let foreign = format::of_scene_file(scene);
        let scene = paths::in_real_folder(scene);
        for folder in scene.ancestors().skip(1) {
            let foreign_project = || {
                let files = foreign_files_in(folder).into_iter();
                files.flat_map(Self::open).find(|project| scene.starts_with(&project.asset_folder))
            };
            // A folder may hold both kinds of project while a game is being ported.
            match own_file_in(folder) {
                Some(_) if let Some(project) = foreign.and_then(|_| foreign_project()) => {
                    return Ok(project);
                }
                Some(file) => return Self::open(file),
                None if let Some(project) = foreign_project() => return Ok(project),
                None => {}
            }
        }
        let Some(format) = foreign else { return Ok(Self::bare(paths::folder_of(&scene))) };
        let (root, settings) = format.lone_scene(&scene);
        let bare = Self::bare(root);
        Ok(Self { settings: ProjectSettings { name: bare.name().to_owned(), ..settings }, ..bare })
    }

    /// Whether a file is in this project's folder, and in no project nested there.
    pub(crate) fn contains_file(&self, file: &Path) -> bool {
        let file = paths::join(&paths::real(Path::new(".")), file);
        self.own_folder().is_some_and(|own| {
            let mut between = file.ancestors().skip(1).take_while(|&folder| folder != own);
            file.starts_with(own) && between.all(|folder| own_file_in(folder).is_none())
        })
    }
}

/// Whether a path names a project file, Filbert's or another engine's.
pub(crate) fn is_project_file(path: &Path) -> bool {
    FileKind::of(path) == Some(FileKind::Project) || format::of_project_file(path).is_some()
}

/// A folder's `project.filbert`, in any letter case.
pub(crate) fn own_file_in(folder: &Path) -> Option<PathBuf> {
    FolderIndex::of(folder).named(PROJECT_FILE).filter(|file| file.is_file()).map(Path::to_owned)
}

/// The project file to open for a folder. Filbert's own takes precedence over another engine's.
pub(super) fn project_file_in(folder: &Path) -> Result<PathBuf> {
    if let Some(file) = own_file_in(folder) {
        return Ok(file);
    }
    let cause = match &foreign_files_in(folder)[..] {
        [file] => return Ok(file.clone()),
        [] => {
            let others: String =
                format::all().iter().flat_map(|format| [" or .", format.extension()]).collect();
            format!("this folder is not a project: it has no {PROJECT_FILE}{others}")
        }
        [first, ..] => {
            format!("this folder has several .{} files; open one", paths::extension(first))
        }
    };
    Err(Error::about(folder, cause))
}

fn foreign_files_in(folder: &Path) -> Vec<PathBuf> {
    let (index, formats) = (FolderIndex::of(folder), format::all());
    let files = formats.iter().flat_map(|format| index.with_extension(format.extension()));
    files.filter(|file| file.is_file()).cloned().collect()
}
