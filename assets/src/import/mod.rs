//! Other programs' files as plain data: models, tile maps, sprite sheets, sounds and fonts.
//!
//! [`import`] reads one file, and those that it refers to, into an [`Imported`] value that can be
//! serialised. It writes nothing, and needs no project, world or GPU.
//!
//! ```
//! use filbert_assets::import::{ImportSettings, Imported, import};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("quad.obj");
//! std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4")?;
//!
//! let Imported::Model(model) = import(&path, &ImportSettings::default())?.asset else { panic!() };
//! assert_eq!(model.triangles(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod font;
mod format;
mod inspect;
pub mod limits;
mod model;
mod references;
mod settings;
mod sheet;
mod sound;
mod sources;
mod text;
mod tiles;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use font::Font;
pub use format::Format;
pub use inspect::{Facts, inspect};
pub use model::{
    Alpha, Lens, Light, LightKind, Material, Mesh, MeshPart, Model, Node, ShaderMaterial, Shading,
    TextureSlot, Topology,
};
pub(crate) use references::Role;
pub use settings::{
    ClipSettings, FontSettings, GridSettings, ImportSettings, ModelSettings, SoundSettings,
};
pub use sheet::{Direction, Frame, Sequence, SpriteSheet, Tag};
pub use sound::Sound;
pub use sources::{Dependency, FileRef, ImageSource};
pub use tiles::{
    Align, Cell, Chunk, Flips, Layer, LayerContent, Object, ObjectShape, ObjectText, Orientation,
    Properties, Property, Stagger, Tile, TileFrame, TileGrid, TileImage, TileInfo, TileMap,
    Tileset,
};

use crate::error::{Error, Result};
use crate::files;
use sources::Sources;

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
    // A last defence: parsers from other crates make no promise about damaged files.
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
        Format::TiledMap => tiles::tiled::read_map(sources).map(Imported::TileMap),
        Format::TiledTileset => tiles::tiled::read_tileset(sources).map(Imported::Tileset),
        Format::TileGrid => tiles::grid::read(sources).map(Imported::TileGrid),
        Format::SpriteSheet => sheet::read(sources).map(Imported::SpriteSheet),
        #[cfg(feature = "audio")]
        Format::Sound => sound::decode::read(sources, settings.sound).map(Imported::Sound),
        #[cfg(not(feature = "audio"))]
        Format::Sound => Err(Error::new("this build of Filbert lacks the `audio` feature")),
        Format::Font => font::read(sources, settings.font).map(Imported::Font),
    }
}
