//! The script functions for cameras and debug lines.

use filbert_ecs::prelude::*;
use filbert_scene::{Camera, Color, DebugDraw, Transform};
use glam::{Vec2, Vec3, vec2, vec3};

use crate::rig::Scene;
use crate::rig::scripts::call;

#[test]
fn a_camera_converts_between_pixels_and_the_world() {
    let world = &mut Scene::on(1).world;
    world.spawn((Camera { order: 1, ..Camera::default() },));
    let camera = world.spawn((Transform::from_xyz(3.0, 0.0, 0.0), Camera::default()));
    assert_eq!(call(world, "Screen.MainCamera/0").get::<Option<Entity>>(), Some(camera));

    // The default view is 10 units high on 720 pixels, so a unit is 72 pixels.
    let (point, pixel) = (vec3(4.0, 2.0, 0.0), vec2(640.0 + 72.0, 360.0 - 144.0));
    let found: Option<Vec2> = call(world, "Camera.WorldToScreen/1").with(camera).with(point).get();
    assert!(found.unwrap().abs_diff_eq(pixel, 1e-2), "{found:?}");
    let found: Option<Vec3> =
        call(world, "Camera.ScreenToWorld/2").with(camera).with(pixel).with(0.0_f32).get();
    assert!(found.unwrap().abs_diff_eq(point, 1e-4), "{found:?}");

    let other = world.spawn(());
    let refusal = call(world, "Camera.WorldToScreen/1").with(other).with(point).refusal();
    assert_eq!(refusal, "The entity has no Camera.");
}

#[test]
fn a_debug_rectangle_is_four_lines_that_last_one_frame() {
    let mut scene = Scene::on(1);
    let rectangle = call(&mut scene.world, "DebugDraw.Rectangle/3");
    rectangle.with(Vec3::X).with(vec2(2.0, 4.0)).with(Color::BLACK).run();
    let corners = |scene: &Scene| {
        let lines = scene.world.resource::<DebugDraw>().unwrap().lines();
        Vec::from_iter(lines.iter().map(|line| [line.from.x, line.from.y]))
    };
    assert_eq!(corners(&scene), [[0.0, -2.0], [2.0, -2.0], [2.0, 2.0], [0.0, 2.0]]);
    scene.frame();
    assert!(corners(&scene).is_empty());
}
