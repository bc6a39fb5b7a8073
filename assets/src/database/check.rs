//! Tries assets' files, to report what would become a placeholder.

use std::path::Path;

use filbert_scene::{AssetId, AssetKind, kind};

use super::{Asset, Assets, lock};
use crate::error::Error;
use crate::files::{self, FileKind};
use crate::import::Format;

impl Assets {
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
        match self.try_import::<kind::Texture>(id) {
            (Some(texture), _) if texture.settings.grid.is_some() => {
                self.faults::<kind::SpriteSheet>(id)
            }
            (_, faults) => faults,
        }
    }

    fn faults<K: Asset>(&self, id: AssetId) -> Vec<Error> {
        self.try_import::<K>(id).1
    }
}
