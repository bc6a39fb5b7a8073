//! Records what a view sees: its meshes, quads and tile layers, in order.

use filbert_ecs::World;
use filbert_scene::{Camera, Circle, Color, Sprite};

use crate::cameras::View;
use crate::gpu::{PassKey, Phase, color_attachment};
use crate::instances::Instances;
use crate::lights::Lighting;
use crate::meshes::{MeshPass, Meshes};
use crate::post::{PostChain, PostPasses};
use crate::quads::{ExternalKind, QuadDrawLists, SourceQuads};
use crate::render_context::RenderContext;
use crate::tiles::TileLayers;
use crate::{Gpu, RenderTarget, color};

/// Borrows everything that a view draws. Drawing and picking both use it.
pub(crate) struct RenderScene<'a> {
    pub gpu: &'a Gpu,
    pub sprites: &'a Instances<Sprite>,
    pub circles: &'a Instances<Circle>,
    pub source_quads: &'a SourceQuads,
    pub tiles: &'a TileLayers,
    pub draw_lists: &'a QuadDrawLists,
    pub meshes: &'a Meshes,
    pub lighting: &'a Lighting,
}

impl<'a> RenderScene<'a> {
    /// Borrows the renderer's resources. Returns `None` if the renderer is not installed.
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

    /// Records the draws of the view at `index` in [`Views::all`](crate::cameras::Views::all), and
    /// returns the number of draw calls.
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
    pub fn draw_target<'v>(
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
