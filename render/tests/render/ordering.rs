//! What covers what.

use filbert::scene::{Blend, Camera, Circle, Line, MeshRenderer, Rectangle, Sprite, Transform};
use filbert_ecs::prelude::*;
use filbert_render::pick;
use glam::{Quat, Vec3};

use crate::studio::*;

const GLASS: [Rgba; 3] = [[255, 0, 0, 128], [0, 255, 0, 100], [0, 0, 255, 160]];

#[test]
fn sprites_and_circles_blend_back_to_front_in_one_call() {
    for depths in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let mut studio = Studio::new(4, 4);
        let big = Transform { scale: Vec3::splat(50.0), ..rect(0, 0, 4, 4) };
        let place = |layer: usize| lifted(big, depths[layer] as f32 - 1.0);
        studio.world.spawn((place(0), plain(GLASS[0])));
        studio.world.spawn((place(1), Circle { color: color(GLASS[1]), ..Default::default() }));
        studio.world.spawn((place(2), plain(GLASS[2])));
        let mut layers = [0, 1, 2];
        layers.sort_by_key(|&layer| depths[layer]);
        let expected = layers.iter().fold(BLACK, |below, &layer| over(GLASS[layer], below));
        check(&studio.draw(), 2, |_, _| expected);
        assert_eq!(studio.stats().draw_calls, 1);
    }
}

#[test]
fn ties_outlast_changes_to_other_entities_and_to_tables() {
    struct Marker;
    let mut studio = Studio::new(2, 2);
    let [first, second, third] =
        [RED, GREEN, BLUE].map(|paint| studio.world.spawn((rect(0, 0, 2, 2), plain(paint))));
    check(&studio.draw(), 0, |_, _| BLUE);
    studio.world.despawn(first).unwrap();
    check(&studio.draw(), 0, |_, _| BLUE);
    studio.world.insert_one(second, Marker).unwrap();
    check(&studio.draw(), 0, |_, _| BLUE);
    studio.world.get_mut::<Transform>(third).unwrap().translation.z = -0.001;
    check(&studio.draw(), 0, |_, _| GREEN);
}

/// Checks a perspective picture against one traced ray a pixel. Later quads win ties.
fn check_traced(studio: &mut Studio, quads: &[(Transform, Rgba)], eye: Vec3) {
    studio.look_from(eye, Vec3::ZERO);
    let picture = studio.draw();
    check(&picture, 2, |x, y| {
        let ray = ray(eye, Vec3::ZERO, picture.width(), x, y);
        let mut hits: Vec<_> = quads.iter().map(|(q, paint)| (hit(q, eye, ray), *paint)).collect();
        if hits.iter().any(|((_, inside), _)| inside.abs() < 0.01) {
            return None;
        }
        hits.retain(|((_, inside), _)| *inside > 0.0);
        hits.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
        let is_crossing = hits.windows(2).any(|h| (1e-9..0.01).contains(&(h[0].0.0 - h[1].0.0)));
        (!is_crossing).then(|| hits.iter().fold(BLACK, |below, hit| over(hit.1, below)))
    });
}

fn studio_of(quads: &[(Transform, Rgba)]) -> Studio {
    let mut studio = Studio::new(64, 64);
    studio.world.spawn_batch(quads.iter().map(|&(transform, paint)| (transform, plain(paint))));
    studio
}

#[test]
fn opaque_quads_cut_through_each_other() {
    let quad = |rotation| Transform { rotation, scale: Vec3::splat(3.0), ..Default::default() };
    let quads = [
        (quad(Quat::from_rotation_y(0.8)), RED),
        (quad(Quat::from_rotation_y(-0.8)), GREEN),
        (quad(Quat::from_rotation_x(1.4)), BLUE),
    ];
    let mut studio = studio_of(&quads);
    for eye in [Vec3::new(0.0, 1.0, 3.0), Vec3::new(2.5, -1.5, -2.0)] {
        check_traced(&mut studio, &quads, eye);
    }
}

#[test]
fn layers_keep_their_order_from_any_angle() {
    let quad = |x, z, size| Transform { scale: Vec3::splat(size), ..at(Vec3::new(x, 0.0, z)) };
    let quads = [
        (quad(-1.0, 0.1, 2.0), GLASS[0]),
        (quad(1.0, -0.1, 6.0), GLASS[1]),
        (quad(0.5, 0.0, 2.0), WHITE),
        (quad(-0.2, 0.0, 1.5), GLASS[2]),
    ];
    let mut studio = studio_of(&quads);
    for eye in [[0.0, 0.0, 3.0], [3.0, 1.0, 2.0], [-3.0, -1.0, 2.0], [2.0, 0.5, -3.0]] {
        check_traced(&mut studio, &quads, eye.into());
    }
}

#[test]
fn tilted_glass_is_sorted_again_when_the_camera_goes_round() {
    let rotation = Quat::from_rotation_y(1.4);
    let pane = |x| Transform { rotation, scale: Vec3::splat(3.0), ..at(Vec3::X * x) };
    let quads = [(pane(0.5), GLASS[0]), (pane(-0.5), GLASS[1])];
    let mut studio = studio_of(&quads);
    for x in [3.0, -3.0] {
        check_traced(&mut studio, &quads, Vec3::new(x, 0.5, 0.0));
    }
}

#[test]
fn a_mesh_hides_the_sprites_behind_it_only() {
    let mut studio = Studio::new(6, 2);
    let black_cube = MeshRenderer { color: color(BLACK), ..Default::default() };
    studio.world.spawn((rect(2, 0, 4, 2), black_cube));
    studio.world.spawn((lifted(rect(0, 0, 6, 2), -2.0), plain(RED)));
    studio.world.spawn((lifted(rect(4, 0, 2, 2), 2.0), plain(GREEN)));
    check(&studio.draw(), 0, |x, _| [RED, BLACK, GREEN][x as usize / 2]);
}

#[test]
fn glass_that_crosses_an_opaque_quad_shows_only_in_front_and_hides_nothing() {
    let quad = |turn, z| {
        at(Vec3::Z * z).with_rotation(Quat::from_rotation_y(turn)).with_scale(Vec3::splat(3.0))
    };
    for z in [-0.1, 0.1] {
        let quads = [(quad(0.8, z), GLASS[0]), (quad(-0.5, 0.0), GREEN)];
        check_traced(&mut studio_of(&quads), &quads, Vec3::new(0.0, 0.5, 3.0));
    }
}

#[test]
fn a_tilted_quad_elsewhere_leaves_ties_as_they_were() {
    let mut studio = Studio::new(2, 2);
    for paint in [GLASS[0], GREEN, GLASS[2]] {
        studio.world.spawn((rect(0, 0, 2, 2), plain(paint)));
    }
    studio.world.spawn((rect(9, 9, 1, 1).with_rotation(Quat::from_rotation_x(1.0)), plain(RED)));
    check(&studio.draw(), 1, |_, _| over(GLASS[2], GREEN));
}

#[test]
fn sorting_layers_outrank_depth_across_kinds() {
    let mut studio = Studio::new(2, 2);
    let place = |z| lifted(rect(0, 0, 2, 2).with_scale(Vec3::splat(50.0)), z);
    let [a, b, c] = GLASS.map(color);
    let world = &mut studio.world;
    world.spawn((place(-3.0), Circle { color: a, sorting_layer: 3000, ..Default::default() }));
    world.spawn((place(1.0), Rectangle { color: b, ..Default::default() }));
    world.spawn((place(0.0), Sprite { color: c, ..Default::default() }));
    let back = world.spawn((place(9.0), Sprite { sorting_layer: -1, ..plain(WHITE) }));
    check(&studio.draw(), 2, |_, _| over(GLASS[0], over(GLASS[1], over(GLASS[2], WHITE))));
    studio.world.get_mut::<Sprite>(back).unwrap().sorting_layer = i16::MAX;
    check(&studio.draw(), 0, |_, _| WHITE);
}

#[test]
fn sorting_layers_still_outrank_depth_when_quads_are_tilted() {
    for (tilted, msaa) in (0..8).flat_map(|layers| [(layers, false), (layers, true)]) {
        let mut studio = Studio::new(4, 1);
        let world = &mut studio.world;
        world.spawn((Transform::IDENTITY, Camera { msaa, ..Default::default() }));
        // Each layer is shorter than the one below, and farther away.
        let sprites = [(0, RED), (1, GREEN), (2, BLUE)].map(|(layer, paint)| {
            let sprite = Sprite { sorting_layer: layer as i16, ..plain(paint) };
            if tilted >> layer & 1 == 1 {
                world.spawn((rect(9, 9, 1, 1).with_rotation(Quat::from_rotation_x(1.0)), sprite));
            }
            world.spawn((lifted(rect(0, 0, 4 - layer, 1), -(layer as f32)), sprite))
        });
        let black_cube = MeshRenderer { color: color(BLACK), ..Default::default() };
        let cube = world.spawn((lifted(rect(0, 0, 1, 1), 2.0), black_cube));
        check(&studio.draw(), 0, |x, _| [BLACK, BLUE, GREEN, RED][x as usize]);
        let picked = [0, 1, 2, 3].map(|x| pick(&studio.world, x, 0).unwrap());
        assert_eq!(picked, [cube, sprites[2], sprites[1], sprites[0]].map(Some), "{tilted:03b}");
    }
}

#[test]
fn a_flat_layer_keeps_its_exact_order_beside_a_tilted_one() {
    let quad = |x, z| at(Vec3::new(x, 0.0, z)).with_scale(Vec3::splat(4.0));
    // From the right, the front one's centre is the farther.
    let quads = [(quad(-1.0, 0.1), GLASS[0]), (quad(1.0, -0.1), GLASS[1])];
    let mut studio = studio_of(&quads);
    let away = at(Vec3::Y * 90.0).with_rotation(Quat::from_rotation_x(1.0));
    studio.world.spawn((away, Sprite { sorting_layer: -1, ..plain(WHITE) }));
    check_traced(&mut studio, &quads, Vec3::new(3.0, 1.0, 2.0));
}

#[test]
fn additive_sprites_add_light_in_the_same_draw_call() {
    let (ground, glow) = ([20, 90, 160, 255], [200, 100, 50, 153]);
    let mut studio = Studio::new(2, 2);
    studio.world.spawn((rect(0, 0, 2, 2), plain(ground)));
    studio.world.spawn((rect(0, 0, 2, 2), Sprite { blend: Blend::Additive, ..plain(glow) }));
    let sum = |i| decode(ground[i]) + decode(glow[i]) * 0.6;
    check(&studio.draw(), 1, |_, _| encode([0, 1, 2].map(sum)));
    assert_eq!(studio.stats().draw_calls, 1);
}

#[test]
fn each_thing_on_an_entity_is_switched_off_by_itself() {
    let mut studio = Studio::new(2, 2);
    let entity = studio.world.spawn((
        rect(0, 0, 2, 2).with_scale(Vec3::new(50.0, 50.0, 1.0)),
        MeshRenderer { color: color(BLACK), ..Default::default() },
        Line { width: 9.0, ..Default::default() },
        Rectangle { color: color(BLUE), ..Default::default() },
        plain(GREEN),
        Circle { color: color(RED), ..Default::default() },
    ));
    studio.output().camera.as_mut().unwrap().clear_color = color(WHITE);
    let switches: [(Rgba, fn(&mut World, Entity)); 5] = [
        (BLACK, |world, e| world.get_mut::<MeshRenderer>(e).unwrap().visible = false),
        (WHITE, |world, e| world.get_mut::<Line>(e).unwrap().visible = false),
        (BLUE, |world, e| world.get_mut::<Rectangle>(e).unwrap().visible = false),
        (GREEN, |world, e| world.get_mut::<Sprite>(e).unwrap().visible = false),
        (RED, |world, e| world.get_mut::<Circle>(e).unwrap().visible = false),
    ];
    for (on_top, switch_off) in switches {
        check(&studio.draw(), 0, |_, _| on_top);
        switch_off(&mut studio.world, entity);
    }
    check(&studio.draw(), 0, |_, _| WHITE);
}
