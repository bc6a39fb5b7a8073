//! The types of file that the editor tells apart: their icons, and where they can be dropped.

use std::path::Path;

use filbert::assets::import::Format;
use filbert::assets::{FileKind, PREFAB_EXTENSION};
use filbert::scene::{AssetKind, kind};
use lucide_icons::Icon;

use crate::gui::theme::{self, Rgba};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileType {
    Folder,
    Project,
    Scene,
    Prefab,
    Texture,
    Material,
    Shader,
    Script,
    Model,
    TileMap,
    Tileset,
    TileGrid,
    SpriteSheet,
    Sound,
    Font,
    Other,
}

/// For each of the engine's kinds of asset, the files that load as one.
const SLOTS: [(&str, &[FileType]); 11] = {
    use FileType::*;
    [
        (kind::Texture::NAME, &[Texture]),
        (kind::Prefab::NAME, &[Prefab, Scene, Model, TileMap]),
        (kind::Model::NAME, &[Model]),
        (kind::Material::NAME, &[Material]),
        (kind::Shader::NAME, &[Shader]),
        (kind::SpriteSheet::NAME, &[SpriteSheet, Texture]),
        (kind::TileMap::NAME, &[TileMap]),
        (kind::Tileset::NAME, &[Tileset]),
        (kind::TileGrid::NAME, &[TileGrid]),
        (kind::Sound::NAME, &[Sound]),
        (kind::Font::NAME, &[Font]),
    ]
};

impl FileType {
    /// Finds a file's type. For a `.json` or an `.xml` this reads the file, so cache the result.
    pub fn of(path: &Path) -> Self {
        let is_prefab =
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case(PREFAB_EXTENSION));
        match FileKind::of(path) {
            _ if path.is_dir() => Self::Folder,
            _ if is_prefab => Self::Prefab,
            Some(FileKind::Project | FileKind::HazelProject) => Self::Project,
            Some(FileKind::Scene | FileKind::HazelScene) => Self::Scene,
            Some(FileKind::Texture) => Self::Texture,
            Some(FileKind::Material) => Self::Material,
            Some(FileKind::Shader) => Self::Shader,
            Some(FileKind::Script) => Self::Script,
            _ => match Format::of(path) {
                Some(format) if format.is_model() => Self::Model,
                Some(Format::Material) => Self::Material,
                Some(Format::TiledMap) => Self::TileMap,
                Some(Format::TiledTileset) => Self::Tileset,
                Some(Format::TileGrid) => Self::TileGrid,
                Some(Format::SpriteSheet) => Self::SpriteSheet,
                Some(Format::Sound) => Self::Sound,
                Some(Format::Font) => Self::Font,
                _ => Self::Other,
            },
        }
    }

    /// Whether such a file may go in a slot for this kind of asset. A slot for one of a game's own
    /// kinds accepts any file.
    pub fn fits(self, kind: &str) -> bool {
        let known = SLOTS.iter().find(|(name, _)| *name == kind);
        known.map_or(self != Self::Folder, |(_, types)| types.contains(&self))
    }

    pub fn has_thumbnail(self) -> bool {
        matches!(self, Self::Texture | Self::Material | Self::Model | Self::Prefab | Self::TileMap)
    }

    pub fn goes_in_scene(self) -> bool {
        self.fits(kind::Prefab::NAME) || matches!(self, Self::Texture | Self::Script)
    }

    pub fn icon(self) -> (Icon, Rgba) {
        let [red, green, blue, _] = theme::AXES;
        match self {
            Self::Folder => (Icon::Folder, theme::ACCENT),
            Self::Project => (Icon::Package, theme::MUTED),
            Self::Scene => (Icon::Clapperboard, blue),
            Self::Prefab => (Icon::Boxes, blue),
            Self::Texture => (Icon::Image, theme::MUTED),
            Self::Material => (Icon::Palette, red),
            Self::Shader => (Icon::Braces, red),
            Self::Script => (Icon::FileCode, theme::PLAYING),
            Self::Model => (Icon::Box, blue),
            Self::TileMap => (Icon::Map, green),
            Self::Tileset | Self::TileGrid => (Icon::Grid3x3, green),
            Self::SpriteSheet => (Icon::Film, green),
            Self::Sound => (Icon::Music, theme::WARNING),
            Self::Font => (Icon::Type, theme::TEXT),
            Self::Other => (Icon::File, theme::MUTED),
        }
    }
}
