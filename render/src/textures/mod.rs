//! Keeping the textures that sprites use on the GPU.

mod upload;

use std::sync::Arc;

use filbert_assets::{Assets, Texture};
use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{AssetRef, Sprite, kind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::instances::Instances;
use crate::quads::{Overlay, QuadRuns};
use crate::tiles::TileLayers;
use crate::{Gpu, Output};
pub(crate) use upload::{Encoding, GpuTexture, Mipmapper};

pub(crate) type TextureRef = AssetRef<kind::Texture>;

/// How long an unused texture stays, so that swapping between a few costs no uploads.
const GRACE_FRAMES: u64 = 600;

struct Resident {
    source: Arc<Texture>,
    /// `None` if the GPU cannot hold it.
    texture: Option<GpuTexture>,
    last_used: u64,
}

/// The textures on the GPU.
#[derive(Default)]
pub(crate) struct Textures {
    resident: FxHashMap<TextureRef, Resident>,
    /// Those that the renderer makes itself, which are no assets.
    provided: FxHashMap<TextureRef, GpuTexture>,
    /// Whether those have changed since the last upload.
    has_new_provided: bool,
    in_use: Vec<TextureRef>,
    frame: u64,
    /// Whether any was uploaded in this frame.
    pub has_changed: bool,
    pub uploaded_bytes: u64,
}

impl Textures {
    /// The asset that a texture on the GPU was made from.
    pub fn source(&self, texture: TextureRef) -> Option<&Texture> {
        self.resident.get(&texture).map(|resident| &*resident.source)
    }

    pub fn get(&self, texture: TextureRef) -> Option<&GpuTexture> {
        self.provided.get(&texture).or_else(|| self.resident.get(&texture)?.texture.as_ref())
    }

    pub fn provide(&mut self, id: TextureRef, texture: GpuTexture) {
        self.provided.insert(id, texture);
        self.has_new_provided = true;
    }

    pub fn withdraw(&mut self, id: TextureRef) {
        self.provided.remove(&id);
        self.has_new_provided = true;
    }
}

pub(crate) fn upload_textures(
    gpu: Res<Gpu>,
    output: Res<Output>,
    assets: Option<Res<Assets>>,
    (sprites, runs): (Res<Instances<Sprite>>, Res<QuadRuns>),
    (tiles, overlay): (Res<TileLayers>, Res<Overlay>),
    mut textures: ResMut<Textures>,
    scopes: &Scopes,
) {
    if output.target.is_none() {
        return;
    }
    let Textures {
        resident,
        provided,
        has_new_provided,
        in_use,
        frame,
        has_changed,
        uploaded_bytes,
    } = &mut *textures;
    (*has_changed, *uploaded_bytes) = (std::mem::take(has_new_provided), 0);
    *frame += 1;
    if sprites.changes.union(runs.changes).regrouped() || overlay.is_regrouped() {
        let mut seen = FxHashSet::default();
        let used = sprites.groups_in_use().map(|group| group.texture).chain(runs.textures());
        let used = used.chain(overlay.textures());
        in_use.clear();
        in_use.extend(used.filter(|&texture| texture.id().is_some() && seen.insert(texture)));
    }
    let Some(assets) = assets else { return };

    // Asking again catches a reloaded file and a replaced `Assets` alike.
    for id in in_use.iter().copied().filter(|id| !provided.contains_key(id)).chain(tiles.textures())
    {
        let Some(source) = assets.present(id) else { continue };
        match resident.get_mut(&id) {
            Some(known) if Arc::ptr_eq(&known.source, &source) => known.last_used = *frame,
            _ => {
                let texture =
                    Mipmapper::of(&gpu, Encoding::Premultiplied).upload(&gpu, &source, scopes);
                match texture {
                    Some(_) => *uploaded_bytes += source.pixels().len() as u64,
                    None => log::warn!(
                        "{}: this GPU cannot hold a texture of {}x{}, so sprites show only their tint",
                        id.id().and_then(|id| assets.name_of(id)).unwrap_or_default(),
                        source.image.width,
                        source.image.height,
                    ),
                }
                resident.insert(id, Resident { source, texture, last_used: *frame });
                *has_changed = true;
            }
        }
    }
    resident.retain(|_, known| *frame - known.last_used < GRACE_FRAMES);
}
