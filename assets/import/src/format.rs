//! Which importer reads a file.

use std::path::Path;

use filbert_animation::kind::SpriteSheet;
use filbert_assets::files::Text;
use filbert_assets::files::paths::extension;
use filbert_assets::{Error, Result};
use filbert_audio::kind::Sound;
use filbert_scene::AssetKind;
use filbert_scene::kind::{Font, Material, Model};
use filbert_tiles::kind::{TileGrid, TileMap, Tileset};

use crate::text::{self, Element, Json, Lines};

/// The formats that [`import`](crate::import) reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `.gltf` and `.glb`.
    Gltf,
    /// `.obj`, with its `.mtl`.
    Obj,
    /// `.fbx`, text or binary.
    Fbx,
    /// `.mesh`.
    Mesh,
    /// `.mat`.
    Material,
    /// `.tmx` and `.tmj`, or the same named `.xml` or `.json`.
    TiledMap,
    /// `.tsx` and `.tsj`, or the same named `.xml` or `.json`.
    TiledTileset,
    /// `.grid`, `.csv`, `.tsv` and `.txt`.
    TileGrid,
    /// Aseprite's or TexturePacker's `.json`.
    SpriteSheet,
    /// `.wav`, `.ogg` and `.oga`.
    Sound,
    /// `.ttf`, `.otf`, `.ttc` and `.otc`.
    Font,
}

impl Format {
    /// A file's format, judged by its extension in any letter case. A `.json` or `.xml` file is
    /// read to find its format.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        Self::identify(path.as_ref()).ok()
    }

    /// Whether it holds a [`Model`](crate::Model).
    pub fn is_model(self) -> bool {
        matches!(self, Self::Gltf | Self::Obj | Self::Fbx | Self::Mesh)
    }

    /// Whether a file is a model, a Tiled map or a text grid, which all load as scenes. Any text may
    /// have the extension `.txt`, so that alone is not taken for a grid.
    pub fn makes_scene(path: impl AsRef<Path>) -> bool {
        Self::of(&path).is_some_and(|format| match format {
            Self::TileGrid => extension(path.as_ref()) != "txt",
            _ => format == Self::TiledMap || format.is_model(),
        })
    }

    /// The name of the kind of asset that it imports as.
    pub(super) fn kind_name(self) -> &'static str {
        match self {
            Self::Gltf | Self::Obj | Self::Fbx | Self::Mesh => Model::NAME,
            Self::Material => Material::NAME,
            Self::TiledMap => TileMap::NAME,
            Self::TiledTileset => Tileset::NAME,
            Self::TileGrid => TileGrid::NAME,
            Self::SpriteSheet => SpriteSheet::NAME,
            Self::Sound => Sound::NAME,
            Self::Font => Font::NAME,
        }
    }

    pub(super) fn identify(path: &Path) -> Result<Self> {
        Ok(match extension(path).as_str() {
            "gltf" | "glb" => Self::Gltf,
            "obj" => Self::Obj,
            "fbx" => Self::Fbx,
            "mesh" => Self::Mesh,
            "mat" => Self::Material,
            "tmx" | "tmj" => Self::TiledMap,
            "tsx" | "tsj" => Self::TiledTileset,
            "grid" | "csv" | "tsv" | "txt" => Self::TileGrid,
            "wav" | "ogg" | "oga" => Self::Sound,
            "ttf" | "otf" | "ttc" | "otc" => Self::Font,
            "json" => return Self::of_json(&text::read(path)?),
            "xml" => return Self::of_xml(&text::read(path)?),
            "mtl" => return Err(Error::new("an MTL file is read along with its OBJ file")),
            "tx" | "tj" => return Err(Error::new("a template is read along with its Tiled map")),
            "mp3" | "flac" | "m4a" | "aac" | "opus" => {
                return Err(Error::new("Filbert reads sounds as WAV or Ogg Vorbis; convert it"));
            }
            "" => return Err(Error::new("with no extension, the file's format is unknown")),
            other => return Err(Error::new(format!("Filbert has no importer for .{other} files"))),
        })
    }

    fn of_json(text: &str) -> Result<Self> {
        let lines = Lines::new(text);
        let entries = Json::root(&lines)?.entries()?;
        let has = |wanted| entries.iter().any(|(key, _)| key == wanted);
        if has("layers") && has("tilewidth") {
            Ok(Self::TiledMap)
        } else if has("tilewidth") {
            Ok(Self::TiledTileset)
        } else if has("asset") && has("accessors") {
            Ok(Self::Gltf)
        } else if has("frames") || has("textures") {
            Ok(Self::SpriteSheet)
        } else {
            Err(Error::new("this JSON is not a Tiled map, a Tiled tileset or a sprite sheet"))
        }
    }

    fn of_xml(text: &Text) -> Result<Self> {
        let root = Element::from_xml(text)?;
        match root.name.as_str() {
            "map" => Ok(Self::TiledMap),
            "tileset" => Ok(Self::TiledTileset),
            _ => Err(root.error("this XML is not a Tiled map or tileset")),
        }
    }
}
