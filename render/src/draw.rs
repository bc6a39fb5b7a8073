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

/// The resources that the earlier systems prepared for this frame.
#[derive(SystemParam)]
pub(crate) struct PreparedFrame<'w> {
    gpu: Res<'w, Gpu>,
    views: Res<'w, Views>,
    sprites: Res<'w, Instances<Sprite>>,
    circles: Res<'w, Instances<Circle>>,
    source_quads: Res<'w, SourceQuads>,
    draw_lists: Res<'w, QuadDrawLists>,
    overlay: Res<'w, Overlay>,
    tiles: Res<'w, TileLayers>,
    textures: Res<'w, TextureCache>,
    meshes: Res<'w, Meshes>,
    lights: Res<'w, Lights>,
    lighting: Res<'w, Lighting>,
    shadows: Res<'w, Shadows>,
}

impl PreparedFrame<'_> {
    fn scene(&self) -> RenderScene<'_> {
        RenderScene {
            gpu: &self.gpu,
            sprites: &self.sprites,
            circles: &self.circles,
            source_quads: &self.source_quads,
            tiles: &self.tiles,
            draw_lists: &self.draw_lists,
            meshes: &self.meshes,
            lighting: &self.lighting,
        }
    }

    /// The frame's statistics, except for its draw calls.
    fn stats(&self) -> RenderStats {
        let mut stats = RenderStats {
            has_camera: self.views.on_screen().next().is_some(),
            uploaded_bytes: self.uploaded_bytes(),
            tile_chunks: self.tiles.chunks_drawn,
            tile_chunks_built: self.tiles.chunks_built,
            shadow_maps: self.shadows.redraw_count(),
            ..Default::default()
        };
        if self.views.all.iter().any(|view| view.viewport.can_see()) {
            stats.sprites = self.draw_lists.sprites;
            stats.circles = self.draw_lists.circles;
            stats.other_quads = self.draw_lists.other_quads;
            stats.meshes = self.meshes.count();
            stats.meshes_in_view = self.meshes.count_in_view();
            stats.lights = self.lights.count();
        }
        stats
    }

    fn uploaded_bytes(&self) -> u64 {
        self.views.uploaded_bytes
            + self.sprites.uploaded_bytes
            + self.circles.uploaded_bytes
            + self.source_quads.uploaded_bytes
            + self.draw_lists.uploaded_bytes
            + self.overlay.uploaded_bytes
            + self.tiles.uploaded_bytes
            + self.textures.uploaded_bytes
            + self.meshes.uploaded_bytes
            + self.lights.uploaded_bytes
            + self.lighting.uploaded_bytes
    }
}

/// Records every pass of the frame, submits them, and fills in [`RenderStats`].
pub(crate) fn draw(
    output: Res<Output>,
    frame: PreparedFrame,
    scopes: &Scopes,
    mut attachments: Scratch<AttachmentPool>,
    mut passes: ResMut<PostPasses>,
    mut stats: ResMut<RenderStats>,
) {
    let passes = std::mem::take(&mut *passes);
    let Some(screen) = &output.target else { return };
    *stats = frame.stats();

    let (scene, views) = (frame.scene(), &frame.views);
    let mut context = RenderContext::new(&frame.gpu, Some(scopes), &mut attachments);
    frame.lighting.assign_clusters(&mut context);
    stats.draw_calls += frame.shadows.draw(&mut context, &frame.meshes);

    // The screen is always a target, so that it is cleared even if no camera draws to it.
    let mut targets: Vec<_> = views.all.iter().map(|view| view.camera.target).collect();
    targets.push(TextureRef::NONE);
    targets.dedup();
    for texture in targets {
        let target = views.render_textures.target(texture).unwrap_or(screen);
        let target_views = views.all.iter().enumerate().filter(|(_, v)| v.camera.target == texture);
        stats.draw_calls += scene.draw_target(&mut context, (target, &passes), target_views);
        views.render_textures.copy_to_sampled(&mut context.encoder, texture);
    }
    stats.draw_calls += frame.overlay.draw(&mut context, screen);
    context.submit();
}
