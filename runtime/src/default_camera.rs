//! Adds a camera that frames everything, and a light, to a scene that has none.

use std::f32::consts::PI;

use filbert_assets::Assets;
use filbert_ecs::QueryFilter;
use filbert_ecs::prelude::*;
use filbert_scene::{
    AmbientLight, Camera, Circle, Color, DirectionalLight, Mesh, MeshRenderer, Name, PointLight,
    Projection, SceneWorld, SpotLight, Sprite, StableIds, Transform, portable,
};
use glam::{Affine3A, EulerRot, Mat3, Quat, Vec2, Vec3};

use crate::scene::{MapProperties, Terrain, TileLayer};

const FOV_Y: f32 = std::f32::consts::FRAC_PI_4;
/// The narrowest aspect ratio at which the camera still shows everything.
const ASPECT: f32 = 4.0 / 3.0;
const MARGIN: f32 = 1.15;

pub(crate) fn ensure_camera(world: &mut World) -> Option<Entity> {
    if world.iter::<&Camera>().any(|camera| camera.active && camera.target.id().is_none()) {
        return None;
    }
    let has_model = world.iter::<&MeshRenderer>().any(|it| matches!(it.mesh, Mesh::Model { .. }));
    // A model is viewed from an angle, so that its depth shows.
    let rotation = match has_model {
        _ if any_has::<With<Terrain>>(world) => Quat::from_euler(EulerRot::YXZ, 0.4, -0.75, 0.0),
        true if faces_away(world) => Quat::from_euler(EulerRot::YXZ, 0.4 + PI, -0.3, 0.0),
        true => Quat::from_euler(EulerRot::YXZ, 0.4, -0.3, 0.0),
        false => Quat::IDENTITY,
    };
    // A model's own lights are ignored, since their intensities seldom suit an exposure of 1.
    let has_local_lights = !has_model && any_has::<Or<(With<PointLight>, With<SpotLight>)>>(world);
    let has_global_lights = any_has::<Or<(With<DirectionalLight>, With<AmbientLight>)>>(world);
    if any_has::<Or<(With<MeshRenderer>, With<Terrain>)>>(world)
        && !has_local_lights
        && !has_global_lights
    {
        add_daylight(world, rotation);
    }
    let (min, max) = drawn_bounds(world, rotation).unwrap_or((Vec3::splat(-1.0), Vec3::splat(1.0)));
    let size = max - min;
    let half_height = (size.y.max(size.x / ASPECT) * 0.5 * MARGIN).max(1e-4);
    let edge = Vec2::from_angle(FOV_Y * 0.5);
    let distance = half_height * edge.x / edge.y;
    let translation = portable::rotate(rotation, min.midpoint(max).with_z(max.z + distance));
    let projection = Projection::Perspective {
        fov_y: FOV_Y,
        near: distance * 0.01,
        far: (distance + size.z) * 10.0,
    };
    let background =
        world.iter::<&MapProperties>().find_map(|it| it.get(MapProperties::BACKGROUND));
    let background = background.and_then(|value| Color::from_value(value).ok());
    let clear_color = background.unwrap_or(Camera::default().clear_color);

    let id = world.resource_mut::<StableIds>()?.next_id();
    Some(world.spawn((
        id,
        Name("Camera".to_owned()),
        Transform { translation, rotation, ..Transform::default() },
        Camera { projection, clear_color, active: true, ..Camera::default() },
    )))
}

fn any_has<F: QueryFilter>(world: &World) -> bool {
    world.iter_filtered::<Entity, F>().next().is_some()
}

/// Whether the models are mostly flat and face -Z, so that the camera should look from behind. A
/// closed mesh faces all ways equally. If some parts have a texture, only those are counted.
fn faces_away(world: &World) -> bool {
    const SAMPLES: usize = 4096;
    let assets = world.resource::<Assets>().cloned().unwrap_or_default();
    // In each sum, X is the area that faces +Z minus the area that faces -Z, and Y is the total
    // area.
    let (mut untextured, mut textured) = (Vec2::ZERO, Vec2::ZERO);
    for (entity, renderer) in world.iter::<(Entity, &MeshRenderer)>().take(SAMPLES) {
        let Mesh::Model { model, index } = renderer.mesh else { continue };
        let (model, matrix) =
            (assets.get(model), world.world_transform(entity).unwrap_or_default());
        let parts = model.meshes.get(index as usize).into_iter().flat_map(|mesh| &mesh.parts);
        for part in parts.filter(|part| part.triangles() > 0) {
            let sum = if part.uvs.is_empty() { &mut untextured } else { &mut textured };
            let step = part.triangles().div_ceil(SAMPLES);
            for triangle in part.indices.as_chunks::<3>().0.iter().step_by(step) {
                let [a, b, c] =
                    triangle.map(|it| matrix.transform_point3(part.positions[it as usize].into()));
                let normal = (b - a).cross(c - a)
                    * Mat3::from(matrix.matrix3).determinant().signum()
                    * step as f32;
                *sum += Vec2::new(normal.z, normal.length());
            }
        }
    }
    let sum = if textured.y > 0.0 { textured } else { untextured };
    sum.x < -0.5 * sum.y
}

/// Adds a sun that shines from over the camera's left shoulder.
fn add_daylight(world: &mut World, view: Quat) -> Option<Entity> {
    let rotation = view * Quat::from_euler(EulerRot::YXZ, -0.35, -0.45, 0.0);
    let id = world.resource_mut::<StableIds>()?.next_id();
    Some(world.spawn((
        id,
        Name("Daylight".to_owned()),
        Transform::IDENTITY.with_rotation(rotation),
        DirectionalLight { intensity: 2.4, shadows: false, ..Default::default() },
        AmbientLight { intensity: 0.25, ground: Color::rgb(0.6, 0.6, 0.6), ..Default::default() },
    )))
}

/// The box around all that is drawn, along the axes of a camera that is turned by `view`.
fn drawn_bounds(world: &World, view: Quat) -> Option<(Vec3, Vec3)> {
    let assets = world.resource::<Assets>().cloned().unwrap_or_default();
    type Drawn = Or<(With<Sprite>, With<Circle>, With<MeshRenderer>)>;
    let boxes = world.iter_filtered::<(Entity, Option<&MeshRenderer>), Drawn>();
    let boxes = boxes.filter_map(|(entity, renderer)| {
        let local = match renderer {
            Some(renderer) => assets.mesh_bounds(renderer.mesh).filter(|_| renderer.visible)?,
            None => [-0.5, 0.5].map(|side| Vec3::new(side, side, 0.0)),
        };
        Some((entity, local))
    });
    // A layer with parallax moves with the camera, so it has no fixed bounds.
    let layers = world
        .iter::<(Entity, &TileLayer)>()
        .filter(|(_, it)| it.visible && it.parallax == Vec2::ONE);
    let layers =
        layers.filter_map(|(entity, it)| Some((entity, it.bounds()?.map(|at| at.extend(0.0)))));
    let terrains = world.iter::<(Entity, &Terrain)>().filter(|(_, it)| it.visible);
    let terrains = terrains.filter_map(|(entity, it)| Some((entity, it.bounds(&assets)?)));
    let corners = boxes.chain(layers).chain(terrains).filter_map(|(entity, [min, max])| {
        let matrix = world.world_transform(entity).filter(|matrix| matrix.is_finite())?;
        let matrix = Affine3A::from_quat(view.inverse()) * matrix;
        let (centre, half) =
            (matrix.transform_point3(min.midpoint(max)), matrix.matrix3.abs() * (max - min) / 2.0);
        Some((centre - half, centre + half))
    });
    corners.reduce(|(min, max), (low, high)| (min.min(low), max.max(high)))
}
