//! The system that records and submits the frame, and the statistics that it reports.

use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{Camera, Circle, Color, Sprite};

use crate::cameras::{View, Views};
use crate::gpu::{AttachmentPool, PassKey, Phase, color_attachment};
use crate::instances::Instances;
use crate::lights::{Lighting, Lights};
use crate::meshes::{MeshPass, Meshes};
use crate::post::{PostChain, PostPasses};
use crate::quads::{ExternalKind, Overlay, QuadDrawLists, SourceQuads};
use crate::render_context::RenderContext;
use crate::shadows::Shadows;
use crate::textures::{TextureCache, TextureRef};
use crate::tiles::TileLayers;
use crate::{Gpu, RenderTarget, Viewpoint, color};

/// The resource that says where the world is drawn, and from where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// Where to draw. While this is `None` the renderer does nothing, and it rebuilds its state
    /// when it next has a target.
    pub target: Option<RenderTarget>,
    /// A camera that replaces the scene's own cameras on the screen.
    pub camera: Option<Viewpoint>,
}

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

/// Labels the system that draws the frame. Systems that draw over it go after this.
#[derive(Clone, Copy, Debug)]
pub struct Draw;

/// Borrows everything that a view draws. Drawing and picking both use it.
pub(crate) struct RenderScene<'a> {
    pub gpu: &'a Gpu,
    pub sprites: &'a Instances<Sprite>,
    pub circles: &'a Instances<Circle>,
    pub source_quads: &'a SourceQuads,
    pub tiles: &'a TileLayers,
    draw_lists: &'a QuadDrawLists,
    meshes: &'a Meshes,
    lighting: &'a Lighting,
}

impl<'a> RenderScene<'a> {
    /// `None` if the renderer is not installed.
    pub fn from_world(world: &'a World) -> Option<Self> {
        Some(Self {
            gpu: world.resource()?,
            sprites: world.resource()?,
            circles: world.resource()?,
            source_quads: world.resource()?,
            meshes: world.resource()?,
            tiles: world.resource()?,
            draw_lists: world.resource()?,
            lighting: world.resource()?,
        })
    }

    /// Records the draws of the view at `index` in [`Views::all`], and returns the number of draw
    /// calls.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        key: PassKey,
        index: usize,
        view: &View,
    ) -> u32 {
        if !view.viewport.can_see() {
            return 0;
        }
        let buffers = [
            &view.uniform,
            self.sprites.buffer(),
            self.circles.buffer(),
            self.source_quads.buffer(),
        ];
        let lighting = self.lighting.for_view(index);
        let mesh_pass = MeshPass { gpu: self.gpu, key, index, view, lighting };
        // Opaque meshes go first, and everything else blends over them.
        self.meshes.draw_opaque(pass, mesh_pass)
            + self.draw_lists.draw(
                self.gpu,
                pass,
                (key, index, lighting),
                buffers,
                |pass, phase, kind, ids| match (kind, phase) {
                    (
                        ExternalKind::BlendedMesh,
                        Phase::Blend | Phase::BlendNearer | Phase::Pick { .. },
                    ) => self.meshes.draw_blended(pass, mesh_pass, ids),
                    (ExternalKind::TileLayer, _) => {
                        self.tiles.draw(self.gpu, pass, (key, phase), (index, view), ids)
                    }
                    _ => 0,
                },
                |pass| {
                    view.clear_viewport(self.gpu, pass, key, Phase::ClearDepth);
                    1 + self.meshes.draw_depth(pass, mesh_pass)
                },
            )
    }

    /// Records the passes of the views that share a target, and returns the number of draw calls.
    fn draw_target<'v>(
        &self,
        context: &mut RenderContext<'_>,
        (target, passes): (&RenderTarget, &PostPasses),
        views: impl Iterator<Item = (usize, &'v View)>,
    ) -> u32 {
        let (mut draw_calls, key) = (0, PassKey { format: target.scene_format(), samples: 1 });
        let attachment = |clear: Option<Color>| {
            color_attachment(target.scene_view(), clear.map(color::premultiplied))
        };
        // The first pass on a target must clear it, even if its camera doesn't.
        let mut pending_clear = Some(Color::BLACK);
        for (index, view) in views {
            let clear =
                view.covers_target.then_some(view.camera.clear_color).or(pending_clear.take());
            if let Some(chain) = PostChain::new(view, passes, target) {
                chain.record(context, (target, clear), |context, color| {
                    draw_calls +=
                        self.draw(&mut context.begin_scene_pass(color), chain.key, index, view);
                });
                continue;
            }
            let mut pass = context.begin_scene_pass(attachment(clear));
            view.set_viewport(&mut pass);
            if view.camera.clear && !view.covers_target {
                view.clear_viewport(self.gpu, &mut pass, key, Phase::ClearColor);
                draw_calls += 1;
            }
            draw_calls += self.draw(&mut pass, key, index, view);
        }
        if pending_clear.is_some() {
            context.begin_pass(
                "scene",
                Some(attachment(Some(Camera::default().clear_color))),
                None,
            );
        }
        draw_calls
    }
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
