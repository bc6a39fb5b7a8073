//! Reads other programs' files: models, tile maps, sprite sheets, sounds, fonts, and Hazel's
//! projects and scenes.
//!
//! [`import`] reads one file, and those that it refers to, into an [`Imported`] value that can be
//! serialised. It writes nothing, and needs no project, world or GPU.
//!
//! The parsing is done by gltf-json, ufbx, quick-xml, serde_json, Symphonia and ttf-parser, with
//! earcut and MikkTSpace for meshes, and flate2 and ruzstd for tile layers. OBJ and Tiled are
//! interpreted here rather than by `tobj` and `tiled`, so that errors have line numbers and
//! Tiled's JSON is read too.
//!
//! A truncated OBJ gets a warning if it stops among an object's vertices or within a face. A cut
//! between two lines of an OBJ's faces, of an MTL's last material or of a grid can't be detected.
//!
//! For a longer run of the mutation tests, use
//! `FILBERT_MUTATIONS=5000 cargo test -p filbert-import mutations`.
//!
//! ```
//! use filbert_import::{ImportSettings, Imported, import};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("quad.obj");
//! std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4")?;
//!
//! let Imported::Model(model) = import(&path, &ImportSettings::default())?.asset else { panic!() };
//! assert_eq!(model.triangles(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Linking this crate also registers its formats with `filbert_assets`, so that assets, scenes and
//! projects load from them with nothing to install. `filbert` always links it. A program that
//! depends on the lower crates instead, and names nothing here, needs `use filbert_import as _;`.

mod font;
mod format;
mod grid;
mod hazel;
mod imported;
mod importer;
mod inspect;
pub mod limits;
mod model;
mod scenes;
mod sheet;
#[cfg(feature = "audio")]
mod sound;
mod sources;
mod text;
mod tiled;

pub use filbert_animation::sheet::{Frame, Sequence, SpriteSheet, Tag};
pub use filbert_assets::model::{
    Alpha, Lens, Light, LightKind, Material, Mesh, MeshPart, Model, ModelSettings, Node, Shading,
    TextureSlot, Topology,
};
pub use filbert_assets::{
    ClipSettings, Dependency, Direction, FileRef, Font, FontSettings, GridSettings, ImageSource,
    ShaderMaterial,
};
pub use filbert_audio::sound::{Sound, SoundSettings};
pub use filbert_tiles::map::{
    Align, Cell, Chunk, Flips, Layer, LayerContent, Object, ObjectShape, ObjectText, Orientation,
    Properties, Property, Stagger, Tile, TileFrame, TileGrid, TileImage, TileInfo, TileMap,
    Tileset,
};

pub use self::format::Format;
pub use self::imported::{Import, ImportSettings, Imported, import};
pub use self::inspect::{Facts, inspect};
