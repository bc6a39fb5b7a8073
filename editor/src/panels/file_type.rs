//! The types of file that the editor tells apart: their icons, and where they can be dropped.

use std::path::Path;

use filbert::assets::{AssetType, FileKind, PREFAB_EXTENSION, TextAsset};
use filbert::scene::{AssetKind, kind};
use lucide_icons::Icon;

use crate::gui::theme::{self, Rgba};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileType {
    Folder,
    Project,
    Scene,
    Prefab,
    Script,
    /// Any other asset, with the [name](AssetType::name) of its kind.
    Asset(&'static str),
    Other,
}

/// The icon of a kind of asset that has none of its own.
const GENERIC_ICON: Icon = Icon::FileBox;

impl FileType {
    // The kinds of asset that have an icon, a thumbnail or a tool of their own. Other kinds need no
    // entry.
    pub const TEXTURE: Self = Self::Asset(kind::Texture::NAME);
    pub const MATERIAL: Self = Self::Asset(kind::Material::NAME);
    pub const SHADER: Self = Self::Asset(kind::Shader::NAME);
    pub const MODEL: Self = Self::Asset(kind::Model::NAME);
    pub const TILE_MAP: Self = Self::Asset(kind::TileMap::NAME);
    pub const TILESET: Self = Self::Asset(kind::Tileset::NAME);
    pub const TILE_GRID: Self = Self::Asset(kind::TileGrid::NAME);
    pub const SPRITE_SHEET: Self = Self::Asset(kind::SpriteSheet::NAME);
    pub const SOUND: Self = Self::Asset(kind::Sound::NAME);
    pub const FONT: Self = Self::Asset(kind::Font::NAME);
    pub const TEXT: Self = Self::Asset(kind::TextAsset::NAME);
    pub const DATA: Self = Self::Asset(kind::DataAsset::NAME);

    /// Finds a file's type. For a `.json` or an `.xml` this reads the file, so cache the result.
    pub fn of(path: &Path) -> Self {
        let is_prefab =
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case(PREFAB_EXTENSION));
        match FileKind::of(path) {
            _ if path.is_dir() => Self::Folder,
            _ if is_prefab => Self::Prefab,
            Some(kind) if kind.is_project() => Self::Project,
            Some(kind) if kind.is_scene() => Self::Scene,
            Some(FileKind::Script) => Self::Script,
            _ => match AssetType::of_file(path) {
                Some(kind) => Self::Asset(kind.name()),
                None if TextAsset::has_extension(path) => Self::TEXT,
                None => Self::Other,
            },
        }
    }

    /// Whether such a file may go in a slot for this kind of asset. A slot for a kind that is not
    /// registered accepts any file.
    pub fn fits(self, slot: &str) -> bool {
        match AssetType::named(slot) {
            None => self != Self::Folder,
            Some(_) if slot == kind::Prefab::NAME => self.has_instances(),
            Some(kind) => {
                self == Self::Asset(kind.name())
                    || (self == Self::TEXTURE && kind.reads_image_grids())
            }
        }
    }

    /// Whether a scene can hold instances of such a file.
    fn has_instances(self) -> bool {
        matches!(self, Self::Prefab | Self::Scene | Self::MODEL | Self::TILE_MAP)
    }

    /// The name of an asset's kind, if its icon doesn't tell.
    pub fn caption(self) -> Option<&'static str> {
        let Self::Asset(name) = self else { return None };
        (self.icon().0.unicode() == GENERIC_ICON.unicode()).then_some(name)
    }

    pub fn has_thumbnail(self) -> bool {
        matches!(self, Self::TEXTURE | Self::MATERIAL | Self::MODEL | Self::Prefab | Self::TILE_MAP)
    }

    pub fn goes_in_scene(self) -> bool {
        self.has_instances() || matches!(self, Self::TEXTURE | Self::Script)
    }

    pub fn icon(self) -> (Icon, Rgba) {
        let [red, green, blue, _] = theme::AXES;
        match self {
            Self::Folder => (Icon::Folder, theme::ACCENT),
            Self::Project => (Icon::Package, theme::MUTED),
            Self::Scene => (Icon::Clapperboard, blue),
            Self::Prefab => (Icon::Boxes, blue),
            Self::TEXTURE => (Icon::Image, theme::MUTED),
            Self::MATERIAL => (Icon::Palette, red),
            Self::SHADER => (Icon::Braces, red),
            Self::Script => (Icon::FileCode, theme::PLAYING),
            Self::MODEL => (Icon::Box, blue),
            Self::TILE_MAP => (Icon::Map, green),
            Self::TILESET | Self::TILE_GRID => (Icon::Grid3x3, green),
            Self::SPRITE_SHEET => (Icon::Film, green),
            Self::SOUND => (Icon::Music, theme::WARNING),
            Self::FONT => (Icon::Type, theme::TEXT),
            Self::TEXT => (Icon::FileText, theme::MUTED),
            Self::DATA => (Icon::Database, theme::PLAYING),
            Self::Asset(_) => (GENERIC_ICON, theme::TEXT),
            Self::Other => (Icon::File, theme::MUTED),
        }
    }
}
