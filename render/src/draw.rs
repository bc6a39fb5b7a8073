//! The system that records and submits the frame, and the statistics that it reports.

use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{Circle, Sprite};

use crate::cameras::Views;
use crate::gpu::AttachmentPool;
use crate::instances::Instances;
use crate::lights::{Lighting, Lights};
use crate::meshes::Meshes;
use crate::post::PostPasses;
use crate::quads::{Overlay, QuadDrawLists, SourceQuads};
use crate::render_context::RenderContext;
use crate::render_scene::RenderScene;
use crate::shadows::Shadows;
use crate::textures::{TextureCache, TextureRef};
use crate::tiles::TileLayers;
use crate::{Gpu, Output};

/// The resource that holds the statistics of the last frame drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderStats {
    /// Draw calls for the scene and its shadows.
    pub draw_calls: u32,
    /// Sprites drawn, on screen or not.
    pub sprites: u32,
    /// Circles drawn, on screen or not.
    pub circles: u32,
    /// Quads drawn for rectangles, lines and other [`QuadSource`](crate::QuadSource)s.
    pub other_quads: u32,
    /// Chunks of tile layers that were in view, counted once for each camera.
    pub tile_chunks: u32,
    /// Chunks of tile layers that changed, and were sent to the GPU.
    pub tile_chunks_built: u32,
    /// Meshes, on screen or not.
    pub meshes: u32,
    /// Meshes that passed culling, counted once for each camera.
    pub meshes_in_view: u32,
    /// Point, spot and directional lights that give light.
    pub lights: u32,
    /// Shadow maps that had to be redrawn.
    pub shadow_maps: u32,
    /// Bytes sent to the GPU: instances, draw order, lights, cameras and textures.
    pub uploaded_bytes: u64,
    /// False if there was no camera to draw from, so that the target was only cleared.
    pub has_camera: bool,
}

/// Records every pass of the frame, submits them, and fills in [`RenderStats`].
pub(crate) fn draw(
    (gpu, output, views): (Res<Gpu>, Res<Output>, Res<Views>),
    (sprites, circles, tiles): (Res<Instances<Sprite>>, Res<Instances<Circle>>, Res<TileLayers>),
    (source_quads, draw_lists, textures): (Res<SourceQuads>, Res<QuadDrawLists>, Res<TextureCache>),
    (meshes, overlay): (Res<Meshes>, Res<Overlay>),
    (lights, lighting, shadows): (Res<Lights>, Res<Lighting>, Res<Shadows>),
    (mut attachments, mut passes, mut stats): (
        Scratch<AttachmentPool>,
        ResMut<PostPasses>,
        ResMut<RenderStats>,
    ),
    scopes: &Scopes,
) {
    let passes = std::mem::take(&mut *passes);
    let Some(screen) = &output.target else { return };
    *stats = RenderStats {
        has_camera: views.on_screen().next().is_some(),
        uploaded_bytes: views.uploaded_bytes
            + (sprites.uploaded_bytes + circles.uploaded_bytes + draw_lists.uploaded_bytes)
            + (meshes.uploaded_bytes + overlay.uploaded_bytes)
            + (lights.uploaded_bytes + lighting.uploaded_bytes)
            + (source_quads.uploaded_bytes + textures.uploaded_bytes + tiles.uploaded_bytes),
        tile_chunks: tiles.chunks_drawn,
        tile_chunks_built: tiles.chunks_built,
        ..Default::default()
    };
    if views.all.iter().any(|view| view.viewport.can_see()) {
        (stats.sprites, stats.circles) = (draw_lists.sprites, draw_lists.circles);
        stats.other_quads = draw_lists.other_quads;
        (stats.meshes, stats.lights) = (meshes.count(), lights.count());
        stats.meshes_in_view = meshes.count_in_view();
    }

    let scene = RenderScene {
        gpu: &gpu,
        sprites: &sprites,
        circles: &circles,
        source_quads: &source_quads,
        meshes: &meshes,
        tiles: &tiles,
        draw_lists: &draw_lists,
        lighting: &lighting,
    };
    let mut context = RenderContext::new(&gpu, Some(scopes), &mut attachments);
    lighting.assign_clusters(&mut context);
    stats.shadow_maps = shadows.redraw_count();
    stats.draw_calls += shadows.draw(&mut context, &meshes);
    let mut targets: Vec<_> = views.all.iter().map(|view| view.camera.target).collect();
    targets.push(TextureRef::NONE);
    targets.dedup();
    for texture in targets {
        let target = views.render_textures.target(texture).unwrap_or(screen);
        let target_views = views.all.iter().enumerate().filter(|(_, v)| v.camera.target == texture);
        stats.draw_calls += scene.draw_target(&mut context, (target, &passes), target_views);
        views.render_textures.copy_to_sampled(&mut context.encoder, texture);
    }
    stats.draw_calls += overlay.draw(&mut context, screen);
    context.submit();
}
