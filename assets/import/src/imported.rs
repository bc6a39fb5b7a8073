//! Imports one file of any format.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use filbert_animation::sheet::SpriteSheet;
use filbert_assets::model::{Model, ModelSettings};
use filbert_assets::{Dependency, Error, Font, FontSettings, Result, ShaderMaterial, files};
use filbert_audio::sound::{Sound, SoundSettings};
use filbert_ecs::Reflect;
use filbert_tiles::map::{TileGrid, TileMap, Tileset};
use serde::{Deserialize, Serialize};

use crate::format::Format;
use crate::sources::Sources;
use crate::{font, grid, model, sheet, tiled};

/// Settings for every format; an import uses only those for its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ImportSettings {
    /// For glTF, OBJ, FBX and `.mesh`.
    pub model: ModelSettings,
    /// For WAV and Ogg.
    pub sound: SoundSettings,
    /// For fonts.
    pub font: FontSettings,
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Imported {
    /// From glTF, OBJ, FBX or `.mesh`.
    Model(Model),
    /// From a `.mat`.
    Material(ShaderMaterial),
    /// From a Tiled map.
    TileMap(TileMap),
    /// From a Tiled tileset.
    Tileset(Tileset),
    /// From a text file of numbers.
    TileGrid(TileGrid),
    /// From Aseprite's or TexturePacker's JSON.
    SpriteSheet(SpriteSheet),
    /// From WAV or Ogg Vorbis.
    Sound(Sound),
    /// From TrueType or OpenType.
    Font(Font),
}

/// The outcome of importing a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// What the file holds.
    pub asset: Imported,
    /// Every other file that it refers to, directly or not, once each.
    pub dependencies: Vec<Dependency>,
    /// What was missing, doubtful or left unused. None of these has been logged.
    pub warnings: Vec<Error>,
}

/// Reads a file of any [`Format`].
pub fn import(path: impl AsRef<Path>, settings: &ImportSettings) -> Result<Import> {
    let path = path.as_ref();
    files::metadata(path)?;
    let mut sources = Sources::new(path);
    // Panics are caught, since other crates' parsers may panic on damaged files.
    let asset = catch_unwind(AssertUnwindSafe(|| read(&mut sources, settings)))
        .unwrap_or_else(|_| Err(Error::new("the file is damaged in a way that stopped its parser")))
        .map_err(|error| sources.with_encoding_advice(error.in_file(path)))?;
    let (dependencies, warnings) = sources.finish();
    Ok(Import { asset, dependencies, warnings })
}

fn read(sources: &mut Sources, settings: &ImportSettings) -> Result<Imported> {
    let model = |model: Model| model.finish(&settings.model).map(Imported::Model);
    match Format::identify(sources.file())? {
        Format::Gltf => model(model::gltf::read(sources)?),
        Format::Obj => model(model::obj::read(sources)?),
        #[cfg(feature = "fbx")]
        Format::Fbx => model(model::fbx::read(sources)?),
        #[cfg(not(feature = "fbx"))]
        Format::Fbx => Err(Error::new("this build of Filbert lacks the `fbx` feature")),
        Format::Mesh => model(model::mesh::read(sources)?),
        Format::Material => model::mat::read(sources).map(Imported::Material),
        Format::TiledMap => tiled::read_map(sources).map(Imported::TileMap),
        Format::TiledTileset => tiled::read_tileset(sources).map(Imported::Tileset),
        Format::TileGrid => grid::read(sources).map(Imported::TileGrid),
        Format::SpriteSheet => sheet::read(sources).map(Imported::SpriteSheet),
        #[cfg(feature = "audio")]
        Format::Sound => crate::sound::read(sources, settings.sound).map(Imported::Sound),
        #[cfg(not(feature = "audio"))]
        Format::Sound => Err(Error::new("this build of Filbert lacks the `audio` feature")),
        Format::Font => font::read(sources, settings.font).map(Imported::Font),
    }
}
