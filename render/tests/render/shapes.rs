//! Rectangles, lines, debug lines, and components of many quads.

use filbert::scene::{DebugDraw, Line, MeshRenderer, Rectangle, Sprite, Transform};
use filbert_ecs::prelude::*;
use filbert_render::{QuadSource, QuadWriter, add_quad_source};
use glam::{Affine3A, Vec2, Vec3};

use crate::studio::*;

fn grey(coverage: f32) -> Rgba {
    encode([f64::from(coverage); 3])
}

#[test]
fn a_rectangle_covers_each_pixel_by_area() {
    for outline in [0.0, 0.4, 1.5, 50.0] {
        let mut studio = Studio::new(12, 9);
        let (center, size) = (Vec2::new(6.2, 4.4), Vec2::new(9.0, 5.5));
        let place = Transform { scale: size.extend(1.0), ..at(center.extend(0.0)) };
        studio.world.spawn((place, Rectangle { outline, ..Default::default() }));
        check(&studio.draw(), 3, |x, y| {
            let pixel = Vec2::new(x as f32, y as f32);
            let area = |half: Vec2| {
                let overlap = (center + half).min(pixel + 1.0) - (center - half).max(pixel);
                overlap.max(Vec2::ZERO).element_product()
            };
            grey(area(size / 2.0) - if outline > 0.0 { area(size / 2.0 - outline) } else { 0.0 })
        });
    }
}

#[test]
fn a_line_is_all_that_lies_near_its_points() {
    let corners = [Vec2::new(4.0, 4.0), Vec2::new(27.0, 9.5), Vec2::new(12.3, 26.0)];
    for closed in [false, true] {
        let mut studio = Studio::new(32, 32);
        let points = corners.map(|corner| (corner / 2.0).extend(0.0)).to_vec();
        let line = Line { points, closed, width: 4.0, ..Default::default() };
        studio.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(2.0)), line));
        check(&studio.draw(), 1, |x, y| {
            let pixel = Vec2::new(x as f32, y as f32) + 0.5;
            let dots = (0..if closed { 3 } else { 2 }).flat_map(|side| {
                (0..=200)
                    .map(move |t| corners[side].lerp(corners[(side + 1) % 3], t as f32 / 200.0))
            });
            match dots.map(|dot| dot.distance(pixel)).fold(f32::MAX, f32::min) {
                ..1.4 => Some(WHITE),
                2.6.. => Some(BLACK),
                _ => None,
            }
        });
    }
}

#[test]
fn a_line_shares_itself_between_rows_however_thin() {
    for (width, rows) in [(1.5, [0.0, 0.5, 1.0, 0.0]), (0.25, [0.0, 0.0, 0.25, 0.0])] {
        let mut studio = Studio::new(4, 4);
        let line = Line { width, points: vec![Vec3::X * -9.0, Vec3::X * 9.0], ..Line::default() };
        studio.world.spawn((at(Vec3::Y * 2.25), line));
        check(&studio.draw(), 2, |_, y| grey(rows[y as usize]));
    }
}

#[test]
fn a_line_narrows_with_distance_and_may_pass_the_camera() {
    let mut studio = Studio::new(64, 64);
    studio.look_from(Vec3::Y, Vec3::Y - Vec3::Z);
    let points = vec![Vec3::Z * 5.0, Vec3::Z * -50.0];
    studio.world.spawn((Transform::IDENTITY, Line { width: 0.5, points, ..Line::default() }));
    check(&studio.draw(), 0, |x, y| {
        // The ground is one unit down, so a unit on it spans as many pixels as it lies below centre.
        let inside = (31.5 - y as f32) * 0.25 - (x as f32 - 31.5).abs();
        (inside.abs() > 0.7).then_some(if inside > 0.0 { WHITE } else { BLACK })
    });
}

#[test]
fn debug_lines_cover_everything_for_one_frame() {
    let mut studio = Studio::new(8, 8);
    let cube = MeshRenderer { color: color(BLACK), ..Default::default() };
    studio.world.spawn((lifted(rect(0, 0, 4, 8), 5.0), cube));
    studio
        .world
        .spawn((lifted(rect(0, 0, 8, 8), 9.0), Sprite { sorting_layer: 99, ..plain(BLUE) }));
    let middle = Affine3A::from_translation(Vec3::new(4.0, 4.0, 0.0));
    let debug = studio.world.resource_mut::<DebugDraw>().unwrap();
    debug.rectangle(middle, Vec2::splat(5.0), color(RED));
    debug.line(Vec3::NAN, Vec3::ONE, color(GREEN));
    let ring = |x: u32, y: u32| (2 * x).abs_diff(7).max((2 * y).abs_diff(7));
    check(&studio.draw(), 2, |x, y| if ring(x, y) == 5 { RED } else { BLUE });
    check(&studio.draw(), 0, |_, _| BLUE);
}

/// A row of one-pixel sprites.
struct Row(Vec<Sprite>);

impl QuadSource for Row {
    const NAME: &'static str = "rows";

    fn write(&self, quads: &mut QuadWriter<'_>) {
        for (x, sprite) in self.0.iter().enumerate() {
            quads.sprite(sprite, Affine3A::from_translation(Vec3::X * x as f32));
        }
    }
}

#[test]
fn an_entity_of_many_quads_stays_right_through_edits_and_costs_nothing_at_rest() {
    let mut studio = Studio::new(80, 6);
    add_quad_source::<Row>(&mut studio.schedule);
    let paints = [RED, GREEN, BLUE];
    let sprites = paints.map(|paint| Sprite {
        texture: studio.texture(&format!("{paint:?}"), 1, &[paint]),
        ..Default::default()
    });
    let mut rows: [Option<(Entity, usize, usize)>; 6] = [None; 6];
    for frame in 0..120_usize {
        let (y, length) = (frame * 5 % 6, frame * frame * 7 % 81);
        let row = Row((0..length).map(|x| sprites[(x / 2 + frame) % 3]).collect());
        let world = &mut studio.world;
        rows[y] = match (rows[y], frame % 7) {
            (Some((entity, ..)), 0) => world.despawn(entity).map(|_| None).unwrap(),
            (Some((entity, ..)), 1) => world.insert_one(entity, Disabled).map(|_| None).unwrap(),
            (Some((entity, ..)), _) => {
                world.insert_one(entity, row).unwrap();
                Some((entity, length, frame))
            }
            (None, _) => Some((world.spawn((rect(0, y as u32, 1, 1), row)), length, frame)),
        };
        check(&studio.draw(), 0, |x, y| match rows[y as usize] {
            Some((_, length, born)) if (x as usize) < length => paints[(x as usize / 2 + born) % 3],
            _ => BLACK,
        });
    }
    studio.draw();
    let stats = studio.stats();
    let quads: usize = rows.iter().flatten().map(|row| row.1).sum();
    assert_eq!((stats.other_quads as usize, stats.draw_calls, stats.uploaded_bytes), (quads, 1, 0));
}

#[test]
fn broken_shapes_draw_nothing() {
    let mut studio = Studio::new(4, 4);
    let whole = rect(0, 0, 4, 4);
    studio.world.spawn((whole, Rectangle { outline: f32::NAN, ..Default::default() }));
    studio.world.spawn((whole.with_scale(Vec3::ZERO), Rectangle::default()));
    studio.world.spawn((lifted(whole, f32::NAN), Rectangle::default(), Line::default()));
    for (width, points) in [(f32::NAN, 2), (f32::INFINITY, 2), (-1.0, 2), (1.0, 1), (1.0, 0)] {
        let points = vec![Vec3::ZERO; points];
        studio.world.spawn((whole, Line { width, points, closed: true, ..Line::default() }));
    }
    check(&studio.draw(), 0, |_, _| BLACK);
}
