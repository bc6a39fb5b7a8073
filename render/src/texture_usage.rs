//! The system that finds the textures in use, and has the [`TextureCache`] upload them.

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::Sprite;

use crate::instances::Instances;
use crate::quads::{Overlay, SourceQuads};
use crate::textures::TextureCache;
use crate::tiles::TileLayers;
use crate::{Gpu, Output};

/// Everything that draws with the [`TextureCache`]. Materials have a cache of their own.
#[derive(SystemParam)]
pub(crate) struct TextureUsers<'w> {
    sprites: Res<'w, Instances<Sprite>>,
    source_quads: Res<'w, SourceQuads>,
    overlay: Res<'w, Overlay>,
    tiles: Res<'w, TileLayers>,
}

pub(crate) fn upload_textures(
    gpu: Res<Gpu>,
    output: Res<Output>,
    assets: Option<Res<Assets>>,
    scopes: &Scopes,
    TextureUsers { sprites, source_quads, overlay, tiles }: TextureUsers,
    mut textures: ResMut<TextureCache>,
) {
    if output.target.is_none() {
        return;
    }
    if sprites.changes.union(source_quads.changes).groups_changed() || overlay.textures_changed() {
        let sprite_textures = sprites.groups_in_use().map(|group| group.texture);
        textures
            .set_in_use(sprite_textures.chain(source_quads.textures()).chain(overlay.textures()));
    }
    textures.update(&gpu, scopes, assets.as_deref(), tiles.textures());
}
