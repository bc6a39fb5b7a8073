//! Tries assets' files, to report what would become a placeholder.

use std::any::TypeId;
use std::path::Path;
use std::sync::Mutex;

use filbert_scene::{AssetId, AssetKind, kind};
use rustc_hash::FxHashMap;

use super::{Asset, Assets, has_shared_extension, lock};
use crate::error::Error;
use crate::files::{self, FileKind};
use crate::import::{self, Format};
use crate::texture::TextureSettings;

/// Those of each asset that has been imported, by its kind and id.
pub(super) type Faults = FxHashMap<(TypeId, AssetId), Vec<Error>>;

impl Assets {
    /// Takes the project's files to stay as they are from now on, as one command may. Its folder is
    /// then searched once, and each asset is [checked](Self::check) once, however many scenes use it.
    pub fn assume_unchanged(&self) {
        self.0.faults.get_or_init(Mutex::default);
    }

    /// Imports a file afresh, and gives its faults and those of its sidecar. Of a file that is no
    /// asset, it checks only that it exists.
    pub fn check(&self, path: impl AsRef<Path>) -> Vec<Error> {
        let (path, id) = (path.as_ref(), self.id_of(&path));
        let kind = match (FileKind::of(path), Format::of(self.project().root().join(path))) {
            (Some(FileKind::Texture), _) => kind::Texture::NAME,
            (Some(FileKind::Scene | FileKind::HazelScene), _) => kind::Prefab::NAME,
            (Some(FileKind::Shader), _) => kind::Shader::NAME,
            (Some(FileKind::Material), _) | (_, Some(Format::Material)) => kind::Material::NAME,
            (_, Some(Format::TiledMap)) => kind::TileMap::NAME,
            (_, Some(Format::TiledTileset)) => kind::Tileset::NAME,
            (_, Some(Format::TileGrid)) => kind::TileGrid::NAME,
            (_, Some(Format::SpriteSheet)) => kind::SpriteSheet::NAME,
            (_, Some(Format::Sound)) => kind::Sound::NAME,
            (_, Some(Format::Font)) => kind::Font::NAME,
            (_, Some(Format::Gltf | Format::Obj | Format::Fbx | Format::Mesh)) => kind::Model::NAME,
            (_, None) => "",
        };
        self.check_as(id, kind)
    }

    /// Like [`check`](Self::check), for a file that nothing is known to use. A `.json`, `.xml` or
    /// `.tsx` that can't be imported may be another program's, so it is only warned of.
    pub fn check_unused(&self, path: &Path) -> Vec<Error> {
        let faults = self.check(path);
        let is_stray = !faults.is_empty()
            && has_shared_extension(path)
            && import::import(path, &Default::default()).is_err();
        if !is_stray {
            return faults;
        }
        faults.iter().for_each(|fault| log::warn!("{fault}"));
        Vec::new()
    }

    /// `kind` is as a component's shape names it.
    pub(crate) fn check_as(&self, id: AssetId, kind: &str) -> Vec<Error> {
        match kind {
            kind::Texture::NAME => self.check_texture(id),
            kind::Prefab::NAME => self.faults::<kind::Prefab>(id),
            kind::Model::NAME => self.faults::<kind::Model>(id),
            kind::Material::NAME => self.faults::<kind::Material>(id),
            kind::Shader::NAME => self.faults::<kind::Shader>(id),
            kind::TileMap::NAME => self.faults::<kind::TileMap>(id),
            kind::Tileset::NAME => self.faults::<kind::Tileset>(id),
            kind::TileGrid::NAME => self.faults::<kind::TileGrid>(id),
            kind::SpriteSheet::NAME => self.faults::<kind::SpriteSheet>(id),
            kind::Sound::NAME => self.faults::<kind::Sound>(id),
            kind::Font::NAME => self.faults::<kind::Font>(id),
            _ => match lock(&self.0.catalog).locate(id) {
                Some([path, _]) => Vec::from_iter(files::metadata(&path).err()),
                None => vec![Error::new(format!("no asset in the project has the id {id}"))],
            },
        }
    }

    fn check_texture(&self, id: AssetId) -> Vec<Error> {
        let faults = self.faults::<kind::Texture>(id);
        let place = lock(&self.0.catalog).locate(id);
        let settings =
            place.and_then(|[_, owner]| self.settings_of::<TextureSettings>(&owner).ok());
        let is_sheet = faults.is_empty() && settings.is_some_and(|it| it.grid.is_some());
        if is_sheet { self.faults::<kind::SpriteSheet>(id) } else { faults }
    }

    fn faults<K: Asset>(&self, id: AssetId) -> Vec<Error> {
        let known =
            self.0.faults.get().and_then(|all| lock(all).get(&(TypeId::of::<K>(), id)).cloned());
        known.unwrap_or_else(|| self.try_import::<K>(id).1)
    }
}
