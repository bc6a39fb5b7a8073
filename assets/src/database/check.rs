//! Checks assets by importing them without storing them, to report those that would become
//! placeholders.

use std::path::Path;

use filbert_scene::{AssetId, AssetKind, kind};

use super::{AssetType, Assets, has_shared_extension, read_dependencies};
use crate::error::Error;
use crate::files;
use crate::ids::sidecar_settings;
use crate::texture::TextureSettings;

impl Assets {
    /// Assumes that the project's files won't change from now on, as a single command may. Its
    /// folder is then searched once, and each asset is [checked](Self::check) once, however many
    /// scenes use it.
    pub fn assume_unchanged(&self) {
        self.0.faults.enable();
    }

    /// Imports a file afresh, and returns its faults and its sidecar's. For a file that is not an
    /// asset, it checks only that the file exists.
    pub fn check(&self, path: impl AsRef<Path>) -> Vec<Error> {
        let kind = AssetType::of_file(&self.project().root().join(&path));
        self.check_type(self.id_of(path), kind)
    }

    /// Like [`check`](Self::check), for a file that nothing is known to use. A `.json`, `.xml` or
    /// `.tsx` that can't be imported may be another program's, so it only gets a warning.
    pub fn check_unused(&self, path: &Path) -> Vec<Error> {
        let faults = self.check(path);
        let is_unrelated =
            !faults.is_empty() && has_shared_extension(path) && read_dependencies(path).is_err();
        if !is_unrelated {
            return faults;
        }
        faults.iter().for_each(|fault| log::warn!("{fault}"));
        Vec::new()
    }

    /// Checks an asset as the kind that a field's shape names.
    pub fn check_as(&self, id: AssetId, kind: &str) -> Vec<Error> {
        self.check_type(id, AssetType::named(kind))
    }

    fn check_type(&self, id: AssetId, kind: Option<AssetType>) -> Vec<Error> {
        let Some(kind) = kind else {
            return match self.catalog().locate(id) {
                Some(location) => Vec::from_iter(files::metadata(&location.path).err()),
                None => vec![Error::new(format!("no asset in the project has the id {id}"))],
            };
        };
        let faults = self.faults(id, kind);
        if faults.is_empty() && kind.name == kind::Texture::NAME && self.has_grid(id) {
            return AssetType::of_grids().flat_map(|kind| self.faults(id, kind)).collect();
        }
        faults
    }

    fn has_grid(&self, texture: AssetId) -> bool {
        let Some(location) = self.catalog().locate(texture) else { return false };
        sidecar_settings::<TextureSettings>(&location.owner).is_ok_and(|it| it.grid.is_some())
    }

    fn faults(&self, id: AssetId, kind: AssetType) -> Vec<Error> {
        self.0.faults.get(kind.type_id, id).unwrap_or_else(|| kind.try_import(self, id).faults)
    }
}
