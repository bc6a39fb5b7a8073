//! Edits of a project's files. They share the undo history with edits of the scene.

use std::fs;
use std::path::{Path, PathBuf};

use filbert::assets::{Assets, Material, Scene, Sidecars, check_new_path, write_atomically};
use filbert::ecs::World;
use filbert::ecs::reflect::Value;
use filbert::scene::DataAsset;

use super::Edit;
use super::apply::EditError;
use crate::trash::Trash;

/// A change to a file of the project, queued as an [`Edit::File`].
///
/// It is written to disk at once, and does not mark the scene as unsaved. Paths are absolute.
/// Undoing the creation of a file moves it to the project's trash.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FileEdit {
    /// Creates a file, or replaces its contents.
    Write {
        /// The file.
        path: PathBuf,
        /// Its new contents.
        bytes: Vec<u8>,
    },
    /// Undoes a write. If the file has changed since, that version is first copied to the trash.
    Restore {
        /// The file.
        path: PathBuf,
        /// The contents to bring back.
        bytes: Vec<u8>,
        /// The contents that the write left.
        written: Vec<u8>,
    },
    /// Records a file or a folder that an import has already created, so that undo removes it.
    Imported(PathBuf),
    /// Saves a scene or a prefab.
    Scene {
        /// The file.
        path: PathBuf,
        /// The entities to save.
        scene: Scene,
    },
    /// Saves a material.
    Material {
        /// The file.
        path: PathBuf,
        /// The material to save.
        material: Box<Material>,
    },
    /// Saves a data asset.
    DataAsset {
        /// The file.
        path: PathBuf,
        /// The class and the values to save.
        asset: DataAsset,
    },
    /// Changes import settings in an asset's sidecar.
    Settings {
        /// The asset, not its sidecar.
        path: PathBuf,
        /// A struct with the settings to change.
        settings: Value,
    },
    /// Creates a folder.
    Folder(PathBuf),
    /// Moves or renames a file or a folder.
    Move {
        /// Its current path.
        from: PathBuf,
        /// Its new path.
        to: PathBuf,
    },
    /// Moves a file or a folder to the trash.
    Trash(PathBuf),
}

/// A resource of a scene's world: the old and new path of each edited file, until the content
/// browser takes them.
#[derive(Default)]
pub(crate) struct ChangedFiles(pub Vec<[PathBuf; 2]>);

impl FileEdit {
    fn path(&self) -> &Path {
        match self {
            Self::Write { path, .. }
            | Self::Restore { path, .. }
            | Self::Imported(path)
            | Self::Scene { path, .. }
            | Self::Material { path, .. }
            | Self::DataAsset { path, .. }
            | Self::Settings { path, .. }
            | Self::Folder(path)
            | Self::Move { from: path, .. }
            | Self::Trash(path) => path,
        }
    }

    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Write { .. } | Self::Restore { .. } | Self::Scene { .. } => "write file",
            Self::Imported(_) => "import",
            Self::Material { .. } => "change material",
            Self::DataAsset { .. } => "change data asset",
            Self::Settings { .. } => "change import settings",
            Self::Folder(_) => "create folder",
            Self::Move { .. } => "move file",
            Self::Trash(_) => "delete file",
        }
    }

    /// Applies the edit, and returns the edit that undoes it.
    pub(super) fn apply(&self, world: &mut World) -> Result<Edit, EditError> {
        let assets = world.resource::<Assets>().cloned().unwrap_or_default();
        let (path, trash) = (self.path(), Trash::of(assets.project()));
        assets.check_writable(path)?;
        let move_to = |to: PathBuf| -> Result<Self, EditError> {
            assets.move_file(path, &to)?;
            trash.tidy_after(path);
            Ok(Self::Move { from: to, to: path.to_owned() })
        };
        let inverse = match self {
            Self::Write { bytes, .. } => rewrite(&assets, path, || write_atomically(path, bytes))?,
            Self::Restore { bytes, written, .. } => {
                if let Some(newer) = fs::read(path).ok().filter(|now| now != written) {
                    let place = trash.place_for(path).map_err(failed(path))?;
                    fs::create_dir_all(place.parent().unwrap_or(&place)).map_err(failed(path))?;
                    write_atomically(place, &newer)?;
                    log::warn!(
                        "{} had changed since; that version is in the trash",
                        path.display()
                    );
                }
                rewrite(&assets, path, || write_atomically(path, bytes))?
            }
            Self::Imported(_) => Self::Trash(path.to_owned()),
            Self::Scene { scene, .. } => {
                rewrite(&assets, path, || assets.project().save_scene(scene, path))?
            }
            Self::Material { material, .. } => {
                rewrite(&assets, path, || material.save(&assets, path))?
            }
            Self::DataAsset { asset, .. } => {
                rewrite(&assets, path, || assets.save_data_asset(asset, path))?
            }
            Self::Settings { settings, .. } => {
                assets.refresh_files(&[path.to_owned()], Sidecars::Maintain);
                let sidecar = path.with_added_extension("meta");
                rewrite(&assets, &sidecar, || assets.save_settings(path, settings))?
            }
            Self::Folder(_) => {
                check_new_path(path)?;
                fs::create_dir(path).map_err(failed(path))?;
                Self::Trash(path.to_owned())
            }
            Self::Move { to, .. } => move_to(to.clone())?,
            Self::Trash(_) => move_to(trash.place_for(path).map_err(failed(path))?)?,
        };
        let now = if let Self::Move { from, .. } = &inverse { from } else { path };
        let mut changed =
            world.resource_mut().map(std::mem::take::<ChangedFiles>).unwrap_or_default();
        changed.0.push([path.to_owned(), now.to_owned()]);
        world.insert_transient(changed);
        Ok(Edit::File(inverse))
    }
}

fn failed(path: &Path) -> impl Fn(std::io::Error) -> EditError {
    move |cause| EditError::Disk(path.to_owned(), cause)
}

/// Calls `write`, and returns the edit that restores the file's previous contents.
fn rewrite(
    assets: &Assets,
    path: &Path,
    write: impl FnOnce() -> filbert::assets::Result<()>,
) -> Result<FileEdit, EditError> {
    check_new_path(path)?;
    let old = path.exists().then(|| fs::read(path)).transpose().map_err(failed(path))?;
    write()?;
    let path = path.to_owned();
    assets.refresh_files(std::slice::from_ref(&path), Sidecars::Maintain);
    Ok(match old {
        Some(bytes) => {
            FileEdit::Restore { written: fs::read(&path).unwrap_or_default(), path, bytes }
        }
        None => FileEdit::Trash(path),
    })
}
