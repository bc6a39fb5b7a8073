//! The system that records and submits the frame, with its input and its counts.

use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{Camera, Circle, Color, Sprite};

use crate::cameras::{View, Views};
use crate::gpu::{Attachments, PassKey, Phase, color_attachment};
use crate::instances::Instances;
use crate::lights::{Lighting, Lights};
use crate::meshes::{MeshPass, Meshes};
use crate::post::{Chain, PostPasses};
use crate::quads::{GuestKind, Overlay, QuadLists, QuadRuns};
use crate::recorder::Recorder;
use crate::shadows::Shadows;
use crate::textures::{TextureRef, Textures};
use crate::tiles::TileLayers;
use crate::{Gpu, RenderTarget, Viewpoint, color};

/// The resource that says where the world is drawn, and from where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// With none, the renderer does nothing, and starts afresh when it next has one.
    pub target: Option<RenderTarget>,
    /// A camera to use in place of those of the scene that draw to the screen.
    pub camera: Option<Viewpoint>,
}

/// The resource that holds the counts of the last frame drawn.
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
    /// Chunks of tile layers that cameras saw.
    pub tile_chunks: u32,
    /// Chunks of tile layers that changed, and were sent to the GPU.
    pub tile_chunks_built: u32,
    /// Meshes, on screen or not.
    pub meshes: u32,
    /// Those that culling left, counted once for each camera.
    pub meshes_in_view: u32,
    /// Point, spot and directional lights that shine.
    pub lights: u32,
    /// Shadow maps that had to be redrawn.
    pub shadow_maps: u32,
    /// Instances, draw order, lights, camera and textures sent to the GPU.
    pub uploaded_bytes: u64,
    /// False if there was no camera to draw from, so that the target was only cleared.
    pub has_camera: bool,
}

/// Labels the system that draws the frame. Systems that draw over it go after this.
#[derive(Clone, Copy, Debug)]
pub struct Draw;

/// Everything that a camera can be shown.
pub(crate) struct Scenery<'a> {
    pub gpu: &'a Gpu,
    pub sprites: &'a Instances<Sprite>,
    pub circles: &'a Instances<Circle>,
    pub runs: &'a QuadRuns,
    pub tiles: &'a TileLayers,
    quads: &'a QuadLists,
    meshes: &'a Meshes,
    lighting: &'a Lighting,
}

impl<'a> Scenery<'a> {
    /// `None` if the renderer is not installed.
    pub fn of(world: &'a World) -> Option<Self> {
        Some(Self {
            gpu: world.resource()?,
            sprites: world.resource()?,
            circles: world.resource()?,
            runs: world.resource()?,
            meshes: world.resource()?,
            tiles: world.resource()?,
            quads: world.resource()?,
            lighting: world.resource()?,
        })
    }

    /// Records what the view with this index sees, and returns the number of draw calls.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        key: PassKey,
        index: usize,
        view: &View,
    ) -> u32 {
        if !view.frame.can_see() {
            return 0;
        }
        let buffers =
            [&view.uniform, self.sprites.buffer(), self.circles.buffer(), self.runs.buffer()];
        let lit = self.lighting.of_view(index);
        let of_meshes = MeshPass { gpu: self.gpu, key, index, view, lit };
        // Solid meshes go first, and everything else blends over them.
        self.meshes.draw_solid(pass, of_meshes)
            + self.quads.draw(
                self.gpu,
                pass,
                (key, index, lit),
                buffers,
                |pass, phase, kind, ids| match (kind, phase) {
                    (
                        GuestKind::BlendedMesh,
                        Phase::Blend | Phase::BlendNearer | Phase::Pick { .. },
                    ) => self.meshes.draw_blended(pass, of_meshes, ids),
                    (GuestKind::TileLayer, _) => {
                        self.tiles.draw(self.gpu, pass, (key, phase), (index, view), ids)
                    }
                    _ => 0,
                },
                |pass| {
                    view.fill(self.gpu, pass, key, Phase::EraseDepth);
                    1 + self.meshes.draw_depth(pass, of_meshes)
                },
            )
    }

    /// Records the passes of the views that share a target, and returns the number of draw calls.
    fn draw_target<'v>(
        &self,
        recorder: &mut Recorder<'_>,
        (target, passes): (&RenderTarget, &PostPasses),
        views: impl Iterator<Item = (usize, &'v View)>,
    ) -> u32 {
        let (mut calls, key) = (0, PassKey { format: target.scene_format(), samples: 1 });
        let onto = |clear: Option<Color>| {
            color_attachment(target.scene_view(), clear.map(color::premultiplied))
        };
        let mut unclaimed = Some(Color::BLACK);
        for (index, view) in views {
            let clear = view.covers_target.then_some(view.camera.clear_color).or(unclaimed.take());
            if let Some(chain) = Chain::of(view, passes, target) {
                chain.record(recorder, (target, clear), |recorder, picture| {
                    calls += self.draw(&mut recorder.scene_pass(picture), chain.key, index, view);
                });
                continue;
            }
            let mut pass = recorder.scene_pass(onto(clear));
            view.confine(&mut pass);
            if view.camera.clear && !view.covers_target {
                view.fill(self.gpu, &mut pass, key, Phase::Background);
                calls += 1;
            }
            calls += self.draw(&mut pass, key, index, view);
        }
        if unclaimed.is_some() {
            recorder.pass("scene", Some(onto(Some(Camera::default().clear_color))), None);
        }
        calls
    }
}

pub(crate) fn draw(
    (gpu, output, views): (Res<Gpu>, Res<Output>, Res<Views>),
    (sprites, circles, tiles): (Res<Instances<Sprite>>, Res<Instances<Circle>>, Res<TileLayers>),
    (runs, quads, textures): (Res<QuadRuns>, Res<QuadLists>, Res<Textures>),
    (meshes, overlay): (Res<Meshes>, Res<Overlay>),
    (lights, lighting, shadows): (Res<Lights>, Res<Lighting>, Res<Shadows>),
    (mut attachments, mut passes, mut stats): (
        Scratch<Attachments>,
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
            + (sprites.uploaded_bytes + circles.uploaded_bytes + quads.uploaded_bytes)
            + (meshes.uploaded_bytes + overlay.uploaded_bytes)
            + (lights.uploaded_bytes + lighting.uploaded_bytes)
            + (runs.uploaded_bytes + textures.uploaded_bytes + tiles.uploaded_bytes),
        tile_chunks: tiles.chunks_drawn,
        tile_chunks_built: tiles.chunks_built,
        ..Default::default()
    };
    if views.all.iter().any(|view| view.frame.can_see()) {
        (stats.sprites, stats.circles) = (quads.sprites, quads.circles);
        stats.other_quads = quads.other_quads;
        (stats.meshes, stats.lights) = (meshes.count(), lights.count());
        stats.meshes_in_view = meshes.count_in_view();
    }

    let scenery = Scenery {
        gpu: &gpu,
        sprites: &sprites,
        circles: &circles,
        runs: &runs,
        meshes: &meshes,
        tiles: &tiles,
        quads: &quads,
        lighting: &lighting,
    };
    let mut recorder = Recorder::new(&gpu, Some(scopes), &mut attachments);
    lighting.assign_clusters(&mut recorder);
    stats.shadow_maps = shadows.stale_count();
    stats.draw_calls += shadows.draw(&mut recorder, &meshes);
    let mut targets: Vec<_> = views.all.iter().map(|view| view.camera.target).collect();
    targets.push(TextureRef::NONE);
    targets.dedup();
    for texture in targets {
        let target = views.canvases.drawn(texture).unwrap_or(screen);
        let its_views = views.all.iter().enumerate().filter(|(_, v)| v.camera.target == texture);
        stats.draw_calls += scenery.draw_target(&mut recorder, (target, &passes), its_views);
        views.canvases.publish(&mut recorder.encoder, texture);
    }
    stats.draw_calls += overlay.draw(&mut recorder, screen);
    recorder.submit();
}
