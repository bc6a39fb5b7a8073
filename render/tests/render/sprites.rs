//! Colours, textures, tiling and texture slots.

use filbert::scene::{AssetRef, Sprite, Transform};
use filbert_assets::{Assets, Image, Project};
use glam::{Quat, Vec2, Vec3};

use crate::studio::*;

fn numbered(n: u32) -> Rgba {
    [(n * 7 % 256) as u8, (n * 29 % 256) as u8, (n / 2 + 40) as u8, 255]
}

fn numbered_sprites(studio: &Studio, count: u32) -> Vec<Sprite> {
    let texture = |n| studio.texture(&format!("number {n}"), 1, &[numbered(n)]);
    (0..count).map(|n| Sprite { texture: texture(n), ..Default::default() }).collect()
}

#[test]
fn every_opaque_level_reaches_the_screen_unchanged() {
    let level = |x: u32| [x as u8, 255 - x as u8, (x * 3) as u8, 255];
    let mut studio = Studio::new(256, 2);
    for x in 0..256 {
        studio.world.spawn((rect(x, 0, 1, 1), plain(level(x))));
    }
    let texture = studio.texture("levels", 256, &(0..256).map(level).collect::<Vec<_>>());
    studio.world.spawn((rect(0, 1, 256, 1), Sprite { texture, ..Default::default() }));
    check(&studio.draw(), 0, |x, _| level(x));
}

#[test]
fn textures_are_upright_and_tile_from_the_bottom_left() {
    let texels = [RED, GREEN, BLUE, WHITE];
    for (across, up) in [(1.0_f32, 1.0_f32), (3.0, 2.0), (1.5, 4.0), (-2.0, 1.0), (1.0, -1.5)] {
        let (width, height) = ((across.abs() * 2.0) as u32, (up.abs() * 2.0) as u32);
        let mut studio = Studio::new(width, height);
        let texture = studio.texture("corners", 2, &texels);
        let sprite = Sprite { texture, tiling: Vec2::new(across, up), ..Default::default() };
        studio.world.spawn((rect(0, 0, width, height), sprite));
        check(&studio.draw(), 1, |x, y| {
            let (column, row) = ((x + u32::from(across < 0.0)) % 2, (y + u32::from(up > 0.0)) % 2);
            texels[(row * 2 + column) as usize]
        });
    }
}

#[test]
fn tint_multiplies_and_alpha_blends_in_linear_light() {
    let (texel, tint, ground) = ([200, 100, 250, 153], [128, 255, 64, 170], [20, 90, 160, 255]);
    let mut studio = Studio::new(4, 4);
    let texture = studio.texture("glass", 1, &[texel]);
    studio.world.spawn((rect(0, 0, 4, 4), plain(ground)));
    studio.world.spawn((rect(0, 0, 4, 4), Sprite { texture, ..plain(tint) }));
    let mixed = |i| decode(texel[i]) * decode(tint[i]) * 0.4 + decode(ground[i]) * 0.6;
    check(&studio.draw(), 1, |_, _| encode([0, 1, 2].map(mixed)));
}

#[test]
fn filtering_takes_no_colour_from_clear_texels_or_the_far_edge() {
    let mut studio = Studio::new(16, 2);
    let texture = studio.texture("half", 2, &[GREEN, [255, 0, 255, 0]]);
    studio.world.spawn((rect(0, 0, 16, 2), Sprite { texture, ..Default::default() }));
    let green = |x: u32| (1.0 - (f64::from(x) + 0.5 - 4.0) / 8.0).clamp(0.0, 1.0);
    check(&studio.draw(), 1, |x, _| encode([0.0, green(x), 0.0]));
}

#[test]
fn a_shrunken_texture_shows_its_mean() {
    let mut studio = Studio::new(5, 5);
    let stripes: Vec<_> = (0..64 * 64).map(|i| if i % 4 == 0 { WHITE } else { BLACK }).collect();
    let texture = studio.texture("stripes", 64, &stripes);
    studio.world.spawn((rect(0, 0, 5, 5), Sprite { texture, ..Default::default() }));
    check(&studio.draw(), 2, |_, _| encode([0.25; 3]));
}

#[test]
fn shrinking_an_odd_size_loses_no_texel() {
    let mut studio = Studio::new(1, 1);
    let corner: Vec<_> = (0..21).map(|i| if i == 20 { WHITE } else { BLACK }).collect();
    let texture = studio.texture("corner", 7, &corner);
    studio.world.spawn((rect(0, 0, 1, 1), Sprite { texture, ..Default::default() }));
    check(&studio.draw(), 2, |_, _| encode([1.0 / 21.0; 3]));
}

#[test]
fn a_texture_file_chooses_its_filter_and_wrap() {
    let folder = tempfile::tempdir().unwrap();
    let texels = [RED, GREEN, BLUE];
    let wraps = [
        ("Repeat", [0, 1, 2, 0, 1, 2]),
        ("Clamp", [0, 1, 2, 2, 2, 2]),
        ("Mirror", [0, 1, 2, 2, 1, 0]),
    ];
    for (wrap, columns) in wraps {
        let path = folder.path().join(format!("{wrap}.png"));
        Image { width: 3, height: 1, pixels: texels.concat() }.save_png(&path).unwrap();
        let sidecar = format!("filbert asset 1\nfilter: Nearest\nwrap: {wrap}\n");
        std::fs::write(path.with_extension("png.meta"), sidecar).unwrap();

        let mut studio = Studio::new(30, 2);
        let assets = Assets::new(Project::bare(folder.path()));
        let texture = AssetRef::new(assets.id_of(&path));
        studio.world.insert_transient(assets);
        let sprite = Sprite { texture, tiling: Vec2::new(2.0, 1.0), ..Default::default() };
        studio.world.spawn((rect(0, 0, 30, 2), sprite));
        check(&studio.draw(), 0, |x, _| texels[columns[x as usize / 5]]);
    }
}

#[test]
fn any_number_of_textures_draws_right() {
    let slots = GPU.texture_slots();
    for count in [1, 3, slots - 1, slots, slots + 1, 100, 300] {
        let mut studio = Studio::new(count, 1);
        for (x, sprite) in (0..).zip(numbered_sprites(&studio, count)) {
            studio.world.spawn((rect(x, 0, 1, 1), sprite));
        }
        check(&studio.draw(), 0, |x, _| numbered(x));
        assert_eq!(studio.stats().draw_calls, count.div_ceil(slots));
    }
}

#[test]
fn a_full_batch_takes_its_own_textures_again_and_order_outlasts_a_split() {
    let slots = GPU.texture_slots();
    let mut studio = Studio::new(2, 1);
    let sprites = numbered_sprites(&studio, slots + 1);
    for &sprite in sprites[..slots as usize].iter().chain([&plain(RED), &sprites[5]]) {
        studio.world.spawn((rect(0, 0, 2, 1), sprite));
    }
    check(&studio.draw(), 0, |_, _| numbered(5));
    assert_eq!(studio.stats().draw_calls, 1);

    studio.world.spawn((rect(0, 0, 2, 1), sprites[slots as usize]));
    studio.world.spawn((rect(1, 0, 1, 1), sprites[2]));
    check(&studio.draw(), 0, |x, _| numbered([slots, 2][x as usize]));
    assert_eq!(studio.stats().draw_calls, 2);
}

#[test]
fn a_hundred_thousand_sprites_of_32_textures_take_one_draw_call() {
    let mut studio = Studio::new(400, 250);
    let sprites = numbered_sprites(&studio, 32);
    let choice = |x, y| (x * 5 + y * 3) % 32;
    studio.world.spawn_batch((0..100_000).map(|i| {
        let (x, y) = (i % 400, i / 400);
        (lifted(rect(x, y, 1, 1), (i % 7) as f32), sprites[choice(x, y) as usize])
    }));
    check(&studio.draw(), 0, |x, y| numbered(choice(x, y)));
    let stats = studio.stats();
    assert_eq!((stats.sprites, stats.draw_calls), (100_000, 1));
}

#[test]
fn a_replaced_texture_shows_at_once() {
    let mut studio = Studio::new(2, 2);
    let texture = studio.texture("paint", 1, &[RED]);
    studio.world.spawn((rect(0, 0, 2, 2), Sprite { texture, ..Default::default() }));
    check(&studio.draw(), 0, |_, _| RED);
    studio.texture("paint", 2, &[BLUE; 4]);
    check(&studio.draw(), 0, |_, _| BLUE);
}

#[test]
fn broken_numbers_hide_only_their_own_sprite() {
    let mut studio = Studio::new(8, 8);
    let texture = studio.texture("red", 1, &[RED]);
    let whole = rect(0, 0, 8, 8);
    studio.world.spawn((whole, plain(GREEN)));
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        studio.world.spawn((lifted(whole, bad), plain(RED)));
        studio.world.spawn((Transform { scale: Vec3::splat(bad), ..whole }, plain(RED)));
        let rotation = Quat::from_xyzw(bad, 0.0, 0.0, 1.0);
        studio.world.spawn((Transform { rotation, ..whole }, plain(RED)));
        studio.world.spawn((whole, Sprite { texture, tiling: Vec2::splat(bad), ..plain(RED) }));
    }
    for scale in [Vec3::ZERO, Vec3::X * 8.0, Vec3::Y * 8.0] {
        studio.world.spawn((Transform { scale, ..whole }, plain(RED)));
    }
    check(&studio.draw(), 0, |_, _| GREEN);
}
