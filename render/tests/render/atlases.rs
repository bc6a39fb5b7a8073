//! Regions, flips, pivots and nine-slice borders.

use filbert::scene::{AssetRef, NineSlice, Region, Sprite, Transform};
use filbert_assets::{Assets, Image, Project};
use glam::{Vec2, Vec3};

use crate::studio::*;

const MAGENTA: Rgba = [255, 0, 255, 255];

fn texel(column: u32, row: u32) -> Rgba {
    [column as u8 * 30, row as u8 * 30, 100, 255]
}

/// Shows a texture of 8 by 8 that has no two texels alike.
fn chart(studio: &Studio) -> Sprite {
    let texels: Vec<_> = (0..64).map(|i| texel(i % 8, i / 8)).collect();
    Sprite { texture: studio.texture("chart", 8, &texels), ..Default::default() }
}

#[test]
fn a_region_counts_from_the_top_left_and_flips_and_tiles_by_itself() {
    for (flip_x, flip_y) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut studio = Studio::new(6, 4);
        let region = Region { x: 1, y: 5, width: 3, height: 2 };
        let sprite = Sprite { region, flip_x, flip_y, tiling: Vec2::splat(2.0), ..chart(&studio) };
        studio.world.spawn((rect(0, 0, 6, 4), sprite));
        check(&studio.draw(), 1, |x, y| {
            let (x, y) = (if flip_x { 5 - x } else { x }, if flip_y { y } else { 3 - y });
            texel(1 + x % 3, 5 + y % 2)
        });
    }
}

#[test]
fn a_region_past_the_edge_shows_what_there_is_of_it() {
    let mut studio = Studio::new(3, 1);
    let with = |x, y| Sprite { region: Region { x, y, width: 9, height: 9 }, ..chart(&studio) };
    let sprites = [(rect(0, 0, 2, 1), with(6, 7)), (rect(2, 0, 1, 1), with(500, u16::MAX))];
    studio.world.spawn_batch(sprites);
    check(&studio.draw(), 1, |x, _| texel((6 + x).min(7), 7));
}

#[test]
fn atlas_cells_neither_bleed_nor_part_at_any_zoom() {
    let folder = tempfile::tempdir().unwrap();
    for (filter, side, corner) in [("Nearest", 50, 17), ("Linear", 64, 21), ("Linear", 111, 35)] {
        let cell = corner..corner + 32;
        let is_inside = |i: u32| cell.contains(&(i % side)) && cell.contains(&(i / side));
        let pixels = (0..side * side).flat_map(|i| if is_inside(i) { GREEN } else { MAGENTA });
        let path = folder.path().join(format!("{side}.png"));
        Image { width: side, height: side, pixels: pixels.collect() }.save_png(&path).unwrap();
        let sidecar = format!("filbert asset 1\nfilter: {filter}\n");
        std::fs::write(path.with_extension("png.meta"), sidecar).unwrap();

        let mut studio = Studio::new(24, 24);
        let assets = Assets::new(Project::bare(folder.path()));
        let texture = AssetRef::new(assets.id_of(&path));
        studio.world.insert_transient(assets);
        let region = Region { x: corner as u16, y: corner as u16, width: 32, height: 32 };
        studio.world.spawn_batch((0..30 * 30).map(|i| {
            let tiling = Vec2::splat(if i % 7 == 0 { 2.5 } else { 1.0 });
            (rect(i % 30, i / 30, 1, 1), Sprite { texture, region, tiling, ..Default::default() })
        }));
        for step in 0..40 {
            let camera = studio.output().camera.as_mut().unwrap();
            let offset = Vec3::new(0.137, 0.291, 0.0) * step as f32 % 1.0;
            camera.transform.translation = (Vec3::new(15.0, 15.0, 0.0) + offset).into();
            let height = 26.0 * 0.87_f32.powi(step);
            camera.projection =
                filbert::scene::Projection::Orthographic { height, near: -1.0, far: 1.0 };
            check(&studio.draw(), 0, |_, _| GREEN);
        }
    }
}

#[test]
fn a_shrunken_region_shows_its_own_mean() {
    let mut studio = Studio::new(3, 3);
    let paint = |i: usize| [[WHITE, BLACK, BLACK, BLACK][i % 4], MAGENTA][i % 64 / 32];
    let texture = studio.texture("stripes", 64, &(0..64 * 32).map(paint).collect::<Vec<_>>());
    let region = Region { x: 0, y: 0, width: 32, height: 32 };
    studio.world.spawn((rect(0, 0, 3, 3), Sprite { texture, region, ..Default::default() }));
    check(&studio.draw(), 2, |_, _| encode([0.25; 3]));
}

#[test]
fn a_sprite_hangs_turns_and_flips_on_its_pivot() {
    let quarter = glam::Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let cases = [
        (glam::Quat::IDENTITY, false, 5..9, 3..5),
        (glam::Quat::IDENTITY, true, 3..7, 3..5),
        (quarter, false, 6..8, 4..8),
    ];
    for (rotation, flip_x, across, up) in cases {
        let mut studio = Studio::new(12, 10);
        let scale = Vec3::new(4.0, 2.0, 1.0);
        let place = Transform { rotation, scale, ..at(Vec3::new(6.0, 5.0, 0.0)) };
        studio.world.spawn((place, Sprite { pivot: Vec2::new(0.25, 1.0), flip_x, ..plain(RED) }));
        let is_inside = |x, y| across.contains(&x) && up.contains(&y);
        check(&studio.draw(), 0, |x, y| if is_inside(x, y) { RED } else { BLACK });
    }
}

#[test]
fn nine_slice_borders_keep_their_size_and_stay_out_of_the_middle() {
    for (width, height) in [(20, 13), (4, 6)] {
        let mut studio = Studio::new(width, height);
        let nine_slice = NineSlice { left: 1, right: 2, top: 3, bottom: 2, texels_per_unit: 1.0 };
        let region = Region { x: 2, y: 1, width: 4, height: 6 };
        let sprite = Sprite { nine_slice, region, ..chart(&studio) };
        studio.world.spawn((rect(0, 0, width, height), sprite));
        let slice = |at: u32, side: u32, before, after| match side - at {
            left if left <= after => before + 1 + after - left,
            _ => at.min(before),
        };
        check(&studio.draw(), 1, |x, y| {
            texel(2 + slice(x, width, 1, 2), 1 + slice(height - 1 - y, height, 3, 2))
        });
    }
}

#[test]
fn borders_shrink_to_fit_a_small_sprite() {
    let mut studio = Studio::new(4, 2);
    let texture = studio.texture("ends", 3, &[RED, GREEN, BLUE]);
    let nine_slice = NineSlice { left: 1, right: 1, texels_per_unit: 0.1, ..Default::default() };
    studio.world.spawn((rect(0, 0, 4, 2), Sprite { texture, nine_slice, ..Default::default() }));
    check(&studio.draw(), 0, |x, _| [RED, BLUE][x as usize / 2]);
}
