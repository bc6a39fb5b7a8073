//! Finding the entity under a pixel, by drawing that one pixel again with ids for colours.

use filbert_ecs::prelude::*;
use glam::{UVec2, Vec2};

use crate::RenderError;
use crate::cameras::Views;
use crate::draw::Scenery;
use crate::gpu::{Attachments, PassKey, color_attachment, new_attachment, read_texels};
use crate::meshes::Meshes;
use crate::quads::Origin;
use crate::recorder::Recorder;

/// The top byte of a mesh's id, as in `mesh.wgsl`. No quad has it for a paint.
const MESH: u32 = 253;

/// The entity that the last frame showed `x` from the left and `y` from the top. It looks through
/// whatever is under 10% opaque there. It waits for the GPU, so it suits a click.
pub fn pick(world: &World, x: u32, y: u32) -> Result<Option<Entity>, RenderError> {
    let (Some(scenery), Some(views)) = (Scenery::of(world), world.resource::<Views>()) else {
        return Ok(None);
    };
    let (gpu, pixel) = (scenery.gpu, Vec2::new(x as f32, y as f32));
    let (ids, mut attachments) =
        (new_attachment(gpu, UVec2::ONE, PassKey::PICK), Attachments::default());
    let mut recorder = Recorder::new(gpu, None, &mut attachments);
    for (index, view) in views.on_screen().filter(|(_, view)| view.frame.contains(pixel)) {
        let clear = view.camera.clear.then_some([0.0; 4]);
        let mut pass = recorder.scene_pass(color_attachment(&ids, clear));
        let (corner, size) = (view.frame.corner.as_vec2() - pixel, view.frame.size.as_vec2());
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        scenery.draw(&mut pass, PassKey::PICK, index, view);
    }
    recorder.submit();

    let id: u32 = bytemuck::pod_read_unaligned(&read_texels(gpu, ids.texture())?);
    let entity = id.checked_sub(1).and_then(|id| match Origin::of(id) {
        _ if id >> 24 == MESH => Meshes::entity(world, id & 0xff_ffff),
        _ if let Some(layer) = scenery.tiles.picked(id) => Some(layer),
        Origin::Sprite(slot) => scenery.sprites.entity(slot),
        Origin::Circle(slot) => scenery.circles.entity(slot),
        Origin::Run(place) => scenery.runs.entity(place),
    });
    Ok(entity.filter(|&entity| world.contains(entity)))
}
