//! The simple shader, a fast path for most sprites, changes neither pictures nor order.

use filbert::scene::{Blend, Region, Sprite, Transform};
use glam::{Quat, Vec2, Vec3};

use crate::studio::*;

fn tiled(bytes: Rgba) -> Sprite {
    Sprite { tiling: Vec2::splat(2.0), ..plain(bytes) }
}

#[test]
fn it_draws_what_the_general_shader_draws() {
    let mut studio = Studio::new(96, 96);
    for (row, side) in [(0, 32), (1, 24)] {
        let smooth = |i: u32| [(i % side * 8) as u8, (i / side * 8) as u8, 90, 200];
        let pixels: Vec<_> = (0..side * side).map(smooth).collect();
        let texture = studio.texture(&side.to_string(), side, &pixels);
        for i in 0..16_u32 {
            let width = if i.is_multiple_of(2) { 0 } else { 16 };
            let sprite = Sprite {
                texture,
                region: Region { x: 4, y: 8, width, height: 12 },
                flip_x: i.is_multiple_of(3),
                blend: if i.is_multiple_of(5) { Blend::Additive } else { Blend::Alpha },
                ..plain([255, 230, 200, 220])
            };
            let place = Transform {
                translation: Vec3::new(
                    (i % 4 * 24 + 12) as f32,
                    (i / 4 * 12 + row * 48) as f32,
                    0.0,
                ),
                rotation: Quat::from_rotation_z(i as f32 * 0.4),
                scale: Vec3::new(3.0 + 2.5 * i as f32, 30.0 - 1.7 * i as f32, 1.0),
            };
            studio.world.spawn((place, sprite));
        }
    }
    let fast = studio.draw();
    // One tiled sprite, out of sight, moves a call as short as this to the general shader.
    studio.world.spawn((rect(200, 0, 1, 1), tiled(RED)));
    check(&studio.draw(), 2, |x, y| fast.pixel(x, 95 - y));
    assert_eq!(studio.stats().draw_calls, 1);
    assert_ne!(fast.pixel(60, 60), BLACK);
}

#[test]
fn a_long_row_of_plain_sprites_has_its_own_call_and_keeps_its_turn() {
    let mut studio = Studio::new(4, 1);
    studio.world.spawn((rect(0, 0, 4, 1), tiled(RED)));
    studio.world.spawn_batch((0..1024).map(|_| (rect(1, 0, 3, 1), plain(GREEN))));
    studio.world.spawn((rect(2, 0, 2, 1), tiled(BLUE)));
    studio.world.spawn((rect(3, 0, 1, 1), plain(WHITE)));
    check(&studio.draw(), 0, |x, _| [RED, GREEN, BLUE, WHITE][x as usize]);
    assert_eq!(studio.stats().draw_calls, 3);
}

#[test]
fn sprites_move_and_sort_again_after_a_long_rest() {
    let mut studio = Studio::new(2, 1);
    let red = studio.world.spawn((rect(0, 0, 1, 1), plain(RED)));
    studio.world.spawn((rect(0, 0, 2, 1), plain(GREEN)));
    for _ in 0..125 {
        check(&studio.draw(), 0, |_, _| GREEN);
    }
    assert_eq!(studio.stats().uploaded_bytes, 0);
    *studio.world.get_mut(red).unwrap() = lifted(rect(1, 0, 1, 1), 1.0);
    check(&studio.draw(), 0, |x, _| [GREEN, RED][x as usize]);
}
