//! Finds the entity under a pixel, by drawing that one pixel again with ids instead of colours.

use filbert_ecs::prelude::*;
use glam::{UVec2, Vec2};

use crate::RenderError;
use crate::cameras::Views;
use crate::gpu::{AttachmentPool, PassKey, color_attachment, create_attachment, read_texels};
use crate::meshes::Meshes;
use crate::quads::QuadOrigin;
use crate::render_context::RenderContext;
use crate::render_scene::RenderScene;

/// The top byte of a mesh's pick id, as in `mesh.wgsl`. A quad's top byte is its texture slot,
/// which never has this value.
const MESH_PICK_TAG: u32 = 253;

/// The entity that the last frame showed `x` pixels from the left and `y` from the top. Anything
/// under 10% opaque at that pixel is ignored. This waits for the GPU, so call it for a click rather
/// than in every frame.
pub fn pick(world: &World, x: u32, y: u32) -> Result<Option<Entity>, RenderError> {
    let (Some(scene), Some(views)) = (RenderScene::from_world(world), world.resource::<Views>())
    else {
        return Ok(None);
    };
    let (gpu, pixel) = (scene.gpu, Vec2::new(x as f32, y as f32));
    let (id_texture, mut attachments) =
        (create_attachment(gpu, UVec2::ONE, PassKey::PICK), AttachmentPool::default());
    let mut context = RenderContext::new(gpu, None, &mut attachments);
    for (index, view) in views.on_screen().filter(|(_, view)| view.viewport.contains(pixel)) {
        let clear = view.camera.clear.then_some([0.0; 4]);
        let mut pass = context.begin_scene_pass(color_attachment(&id_texture, clear));
        let (corner, size) = (view.viewport.corner.as_vec2() - pixel, view.viewport.size.as_vec2());
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        scene.draw(&mut pass, PassKey::PICK, index, view);
    }
    context.submit();

    let id: u32 = bytemuck::pod_read_unaligned(&read_texels(gpu, id_texture.texture())?);
    let entity = id.checked_sub(1).and_then(|id| match QuadOrigin::from_word(id) {
        _ if id >> 24 == MESH_PICK_TAG => Meshes::entity(world, id & 0xff_ffff),
        _ if let Some(layer) = scene.tiles.picked_entity(id) => Some(layer),
        QuadOrigin::Sprite(slot) => scene.sprites.entity(slot),
        QuadOrigin::Circle(slot) => scene.circles.entity(slot),
        QuadOrigin::Source(slot) => scene.source_quads.entity(slot),
    });
    Ok(entity.filter(|&entity| world.contains(entity)))
}
