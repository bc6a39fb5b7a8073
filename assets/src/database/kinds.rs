//! What each kind of asset loads as.

use std::path::Path;

use filbert_scene::{AssetKind, kind};

use super::Source;
use crate::data::Data;
use crate::error::Result;
use crate::files::{FileKind, paths};
use crate::import::{FontSettings, Format, ModelSettings, SoundSettings};
use crate::pack::Cooked;
use crate::scene::{Prefab, Scene};
use crate::syntax::Entry;
use crate::texture::{Embedded, Image, Texture, TextureSettings};

/// A kind of asset that [`Assets`](crate::Assets) can load. A game may add its own.
pub trait Asset: AssetKind {
    /// What it loads as.
    type Data: Send + Sync + 'static;

    /// Reads it from its file. This may run on any thread.
    fn import(source: &mut Source<'_>) -> Result<Self::Data>;

    /// What stands in for a missing or broken one.
    fn placeholder() -> Self::Data;

    /// What a reference to none gives.
    fn none() -> Self::Data {
        Self::placeholder()
    }

    /// Reads it from a pack; `None` if packs don't hold this kind.
    #[doc(hidden)]
    fn unpack(_cooked: &Cooked) -> Option<Result<Self::Data>> {
        None
    }
}

impl Asset for kind::Texture {
    type Data = Texture;

    fn import(source: &mut Source<'_>) -> Result<Texture> {
        if let Some(image) = Embedded::at(source.path()) {
            return image.import(source);
        }
        Ok(Texture::new(Image::load(source.path())?, source.settings()))
    }

    fn placeholder() -> Texture {
        Texture::placeholder()
    }

    fn none() -> Texture {
        Texture::white()
    }

    fn unpack(cooked: &Cooked) -> Option<Result<Texture>> {
        Some(cooked.texture())
    }
}

impl Asset for kind::Prefab {
    type Data = Prefab;

    fn import(source: &mut Source<'_>) -> Result<Prefab> {
        Ok(Prefab { scene: source.project().load_scene(source.path())?, is_placeholder: false })
    }

    fn placeholder() -> Prefab {
        Prefab { scene: Scene::default(), is_placeholder: true }
    }

    fn unpack(cooked: &Cooked) -> Option<Result<Prefab>> {
        Some(cooked.prefab().map(|scene| Prefab { scene, is_placeholder: false }))
    }
}

/// Whether a file is taken for an asset before anything refers to it.
pub fn is_asset(path: &Path) -> bool {
    match FileKind::of(path) {
        Some(kind) => kind.is_asset(),
        // Text and tables may be anything.
        None => Format::of(path).is_some_and(|format| {
            format != Format::TileGrid
                || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("grid"))
        }),
    }
}

/// Whether a file's extension is as likely another program's: `.tsx` is TypeScript's too.
pub fn has_shared_extension(path: &Path) -> bool {
    ["json", "xml", "tsx"].contains(&&*paths::extension(path))
}

/// The lines of a new sidecar, which show what can be set.
pub fn default_settings(path: &Path) -> Vec<Entry> {
    let settings = match (FileKind::of(path), Format::of(path)) {
        (Some(FileKind::Texture), _) => Data::of(&TextureSettings::default()),
        (_, Some(Format::Gltf | Format::Obj | Format::Fbx | Format::Mesh)) => {
            Data::of(&ModelSettings::default())
        }
        (_, Some(Format::Sound)) => Data::of(&SoundSettings::default()),
        (_, Some(Format::Font)) => Data::of(&FontSettings::default()),
        _ => return Vec::new(),
    };
    let Data::Struct(fields) = settings else { return Vec::new() };
    let line = |(name, data)| Entry { name: String::from(name), data, line: 0, comments: vec![] };
    fields.into_iter().map(line).collect()
}
