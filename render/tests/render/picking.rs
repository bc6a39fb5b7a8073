//! The entity under a pixel.

use filbert::scene::{
    Camera, Circle, Line, MeshRenderer, Rectangle, RenderLayer, Sprite, Viewport,
};
use filbert_ecs::prelude::*;
use filbert_render::pick;
use glam::Vec3;

use crate::studio::*;

fn picked(studio: &Studio, x: u32, y: u32) -> Option<Entity> {
    pick(&studio.world, x, y).unwrap()
}

#[test]
fn each_kind_is_picked_where_it_shows() {
    let mut studio = Studio::new(50, 20);
    assert_eq!(picked(&studio, 0, 0), None, "nothing is drawn yet");
    let texture = studio.texture("half", 2, &[RED, [0; 4]]);
    let world = &mut studio.world;
    let ground = world.spawn((lifted(rect(0, 10, 50, 10), -5.0), plain(BLUE)));
    let sprite = world.spawn((rect(0, 10, 10, 10), Sprite { texture, ..Default::default() }));
    let circle = world.spawn((rect(10, 10, 10, 10), Circle::default()));
    let frame =
        world.spawn((rect(20, 10, 10, 10), Rectangle { outline: 2.0, ..Default::default() }));
    let line = world.spawn((rect(25, 10, 10, 10), Line { width: 3.0, ..Default::default() }));
    let cube = world.spawn((rect(44, 10, 6, 10), MeshRenderer::default()));
    studio.draw();
    let expected = [
        ((1, 5), sprite),
        ((8, 5), ground),
        ((15, 5), circle),
        ((10, 0), ground),
        ((21, 5), frame),
        ((25, 5), ground),
        ((35, 5), line),
        ((35, 1), ground),
        ((46, 5), cube),
    ];
    for ((x, y), entity) in expected {
        assert_eq!(picked(&studio, x, y), Some(entity), "at ({x}, {y})");
    }
    assert_eq!([picked(&studio, 5, 10), picked(&studio, 50, 0)], [None; 2]);
    studio.world.despawn(circle).unwrap();
    assert_eq!(picked(&studio, 15, 5), None, "it is gone");
}

#[test]
fn picking_goes_through_the_camera_that_drew_the_pixel() {
    let mut studio = Studio::new(20, 10);
    studio.output().camera = None;
    let world = &mut studio.world;
    let viewport = Viewport { x: 0.5, width: 0.5, ..Default::default() };
    world.spawn((at(Vec3::ZERO), Camera { layer_mask: 1, ..Default::default() }));
    let inset = Camera { layer_mask: 2, order: 1, viewport, ..Default::default() };
    let inset = world.spawn((at(Vec3::ZERO), inset));
    let wall = world.spawn((at(Vec3::ZERO).with_scale(Vec3::splat(99.0)), plain(RED)));
    let dot = world.spawn((rect(2, 3, 1, 1), plain(GREEN), RenderLayer { index: 1 }));
    studio.draw();
    let pixels = [(9, 1), (17, 1), (16, 1)];
    assert_eq!(pixels.map(|(x, y)| picked(&studio, x, y)), [Some(wall), Some(dot), None]);
    studio.world.get_mut::<Camera>(inset).unwrap().clear = false;
    studio.draw();
    assert_eq!(picked(&studio, 16, 1), Some(wall));
}
