//! Between the screen's pixels and the world.

use filbert_ecs::prelude::*;
use filbert_scene::{Camera, CameraView, Input, SceneWorld, Screen};
use filbert_scripting::ScriptApi;
use glam::{UVec2, Vec2, Vec3};

/// A half line through the world.
#[derive(Clone, Default, Reflect)]
struct Ray {
    /// Where it starts.
    origin: Vec3,
    /// Where it heads, at length 1.
    direction: Vec3,
}

pub(super) fn add(api: &mut ScriptApi) {
    api.add_getter("Screen.Size", "The width and height in pixels.", |world: &mut World| {
        size(world).as_vec2()
    })
    .add_getter(
        "Screen.MainCamera",
        "The entity of the active camera that draws to the screen first, or null.",
        |world: &mut World| main_camera(world),
    )
    .add_getter(
        "Screen.MouseInWorld",
        "The point at Z = 0 that the mouse points at through the main camera, or null.",
        |world: &mut World| {
            let pixel = world.resource::<Input>()?.cursor();
            view(world, main_camera(world)?).ok()?.screen_to_world(pixel, 0.0).map(Vec3::truncate)
        },
    )
    .add(
        "Camera.ScreenToWorld(this, pixel, z = 0)",
        "The point at this Z that shows at a pixel, or null if the camera can't see one there.",
        |world: &mut World, camera: Entity, pixel: Vec2, z: f32| {
            view(world, camera).map(|view| view.screen_to_world(pixel, z))
        },
    )
    .add(
        "Camera.ScreenToRay(this, pixel)",
        "The ray through a pixel, from the near plane.",
        |world: &mut World, camera: Entity, pixel: Vec2| {
            let ray = view(world, camera).map(|view| view.screen_to_ray(pixel));
            ray.map(|(origin, direction)| Ray { origin, direction })
        },
    )
    .add(
        "Camera.WorldToScreen(this, point)",
        "The pixel that a point falls on, on the screen or not; null if it is behind the camera.",
        |world: &mut World, camera: Entity, point: Vec3| {
            view(world, camera).map(|view| view.world_to_screen(point))
        },
    );
}

fn size(world: &World) -> UVec2 {
    world.resource::<Screen>().copied().unwrap_or_default().size
}

fn main_camera(world: &World) -> Option<Entity> {
    let cameras = world.iter::<(Entity, &Camera)>();
    let shown = cameras.filter(|(_, camera)| camera.active && camera.target.id().is_none());
    shown.min_by_key(|(_, camera)| camera.order).map(|(entity, _)| entity)
}

fn view(world: &World, entity: Entity) -> Result<CameraView, &'static str> {
    let camera = world.get::<Camera>(entity).ok_or("The entity has no Camera.")?;
    Ok(camera.view(world.world_transform(entity).unwrap_or_default(), size(world)))
}
