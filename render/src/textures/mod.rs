//! The cache of the textures that sprites, text, tiles and the UI use on the GPU.

mod upload;

use std::sync::Arc;

use filbert_assets::{Assets, Texture};
use filbert_ecs::profile::Scopes;
use filbert_scene::{AssetRef, kind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Gpu;
pub(crate) use upload::{Encoding, GpuTexture, Mipmapper};

pub(crate) type TextureRef = AssetRef<kind::Texture>;

/// How long an unused texture stays cached, so that swapping between a few costs no uploads.
const GRACE_FRAMES: u64 = 600;

struct CachedTexture {
    source: Arc<Texture>,
    /// The uploaded texture, or `None` if the GPU cannot hold it.
    texture: Option<GpuTexture>,
    last_used: u64,
}

/// The textures on the GPU, by asset.
#[derive(Default)]
pub(crate) struct TextureCache {
    cached: FxHashMap<TextureRef, CachedTexture>,
    /// Textures that the renderer makes itself, such as glyph pages. They are not assets.
    generated: FxHashMap<TextureRef, GpuTexture>,
    /// Whether `generated` has changed since the last update.
    generated_changed: bool,
    /// The textures that quads use, without repeats.
    in_use: Vec<TextureRef>,
    frame: u64,
    /// Whether any texture was added or replaced in this frame.
    pub has_changed: bool,
    pub uploaded_bytes: u64,
}

impl TextureCache {
    /// The asset that a cached texture was made from.
    pub fn source(&self, texture: TextureRef) -> Option<&Texture> {
        self.cached.get(&texture).map(|cached| &*cached.source)
    }

    pub fn get(&self, texture: TextureRef) -> Option<&GpuTexture> {
        self.generated.get(&texture).or_else(|| self.cached.get(&texture)?.texture.as_ref())
    }

    pub fn insert_generated(&mut self, id: TextureRef, texture: GpuTexture) {
        self.generated.insert(id, texture);
        self.generated_changed = true;
    }

    pub fn remove_generated(&mut self, id: TextureRef) {
        self.generated.remove(&id);
        self.generated_changed = true;
    }

    /// Replaces the list of textures that quads use. It may have repeats.
    pub fn set_in_use(&mut self, textures: impl Iterator<Item = TextureRef>) {
        let mut seen = FxHashSet::default();
        self.in_use.clear();
        self.in_use
            .extend(textures.filter(|&texture| texture.id().is_some() && seen.insert(texture)));
    }

    /// Uploads the textures that are new or have changed, and evicts those that have long been
    /// unused. Call it once a frame. The textures of `also_used` count as in use for this frame.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        scopes: &Scopes,
        assets: Option<&Assets>,
        also_used: impl Iterator<Item = TextureRef>,
    ) {
        let Self {
            cached,
            generated,
            generated_changed,
            in_use,
            frame,
            has_changed,
            uploaded_bytes,
        } = self;
        (*has_changed, *uploaded_bytes) = (std::mem::take(generated_changed), 0);
        *frame += 1;
        let Some(assets) = assets else { return };

        // Getting each asset in every frame detects both a reloaded file and a replaced `Assets`.
        for id in in_use.iter().copied().filter(|id| !generated.contains_key(id)).chain(also_used) {
            let Some(source) = assets.present(id) else { continue };
            match cached.get_mut(&id) {
                Some(entry) if Arc::ptr_eq(&entry.source, &source) => entry.last_used = *frame,
                _ => {
                    let texture =
                        Mipmapper::of(gpu, Encoding::Premultiplied).upload(gpu, &source, scopes);
                    match texture {
                        Some(_) => *uploaded_bytes += source.pixels().len() as u64,
                        None => log::warn!(
                            "{}: this GPU cannot hold a texture of {}x{}, so sprites show only their tint",
                            id.id().and_then(|id| assets.name_of(id)).unwrap_or_default(),
                            source.image.width,
                            source.image.height,
                        ),
                    }
                    cached.insert(id, CachedTexture { source, texture, last_used: *frame });
                    *has_changed = true;
                }
            }
        }
        cached.retain(|_, entry| *frame - entry.last_used < GRACE_FRAMES);
    }
}
