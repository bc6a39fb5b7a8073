//! Tile layers.

use filbert::scene::{
    AutoTile, Camera, CellShape, Flips, Projection, RenderLayer, Sprite, Stagger, Tile, TileFrame,
    TileInfo, TileLayer, TileLayout, Tileset, Time, Transform,
};
use filbert_assets::{Filter, Image, Texture, TextureSettings};
use filbert_ecs::prelude::*;
use filbert_render::pick;
use glam::{Affine3A, IVec2, Quat, UVec2, Vec2, Vec3, ivec2, vec2, vec3};

use crate::studio::*;

const MAGENTA: Rgba = [255, 0, 255, 255];

/// Square tiles side by side, each texel from `texel(tile, x, y)`.
fn tileset(
    studio: &Studio,
    name: &str,
    side: u32,
    count: u32,
    texel: impl Fn(u32, u32, u32) -> Rgba,
) -> Tileset {
    let width = side * count;
    let pixels: Vec<_> =
        (0..width * side).map(|at| texel(at % width / side, at % side, at / width)).collect();
    Tileset::new(studio.texture(name, width, &pixels), UVec2::splat(side))
}

fn colors(studio: &Studio, all: &[Rgba]) -> Tileset {
    tileset(studio, &format!("{all:?}"), 1, all.len() as u32, |tile, _, _| all[tile as usize])
}

/// A layer of cells this many pixels a side.
fn layer(tileset: Tileset, side: f32) -> TileLayer {
    let layout = TileLayout { cell_size: Vec2::splat(side), ..TileLayout::default() };
    TileLayer { layout, ..TileLayer::new(tileset) }
}

fn top_left(studio: &Studio) -> Transform {
    Transform::from_xyz(0.0, studio.target.size().1 as f32, 0.0)
}

fn look_at(studio: &mut Studio, center: Vec2, height: f32) {
    let projection = Projection::Orthographic { height, near: -100.0, far: 100.0 };
    studio.look(Affine3A::from_translation(center.extend(0.0)), projection);
}

fn edit(studio: &mut Studio, entity: Entity, change: impl FnOnce(&mut TileLayer)) {
    change(studio.world.get_mut::<TileLayer>(entity).unwrap());
}

/// Makes the layer draw a quad for each tile, by giving it a large one far out of sight.
fn force_quads(layer: &mut TileLayer) {
    layer.tilesets.push(Tileset { span: Vec2::splat(2.0), ..Tileset::default() });
    let large = Tile::new(0).in_tileset(layer.tilesets.len() as u8 - 1);
    layer.cells.set(ivec2(-5000, 0), large).unwrap();
}

#[test]
fn tiles_of_two_tilesets_show_in_all_eight_flips() {
    for as_quads in [false, true] {
        let mut studio = Studio::new(32, 8);
        let texel = |set: u32, tile: u32, x: u32, y: u32| {
            [x * 80, y * 80, set * 120 + tile * 60, 255].map(|it| it as u8)
        };
        let mut map = layer(tileset(&studio, "a", 4, 2, |tile, x, y| texel(0, tile, x, y)), 4.0);
        map.tilesets.push(tileset(&studio, "b", 4, 2, |tile, x, y| texel(1, tile, x, y)));
        for (x, y) in (0..16).map(|at| (at % 8, at / 8)) {
            let all = [Flips::HORIZONTAL, Flips::VERTICAL, Flips::DIAGONAL];
            let flips =
                (0..3).filter(|bit| x >> bit & 1 == 1).fold(Flips::NONE, |it, bit| it | all[bit]);
            map.cells
                .set(ivec2(x, y), Tile::new(1 - y as u32).in_tileset(y as u8).with_flips(flips))
                .unwrap();
        }
        if as_quads {
            force_quads(&mut map);
        }
        studio.world.spawn((top_left(&studio), map));
        check(&studio.draw(), 0, |x, y| {
            let (flips, row, mut u, mut v) = (x / 4, (7 - y) / 4, x % 4, (7 - y) % 4);
            u = if flips & 1 == 1 { 3 - u } else { u };
            v = if flips & 2 == 2 { 3 - v } else { v };
            if flips & 4 == 4 { texel(row, 1 - row, v, u) } else { texel(row, 1 - row, u, v) }
        });
    }
}

#[test]
fn neither_neighbours_in_the_image_nor_the_background_show_at_any_zoom() {
    let diamond = |x: u32, y: u32| (2 * x).abs_diff(15) + (2 * y).abs_diff(15) <= 16;
    let staggered = CellShape::Staggered { stagger: Stagger::EvenColumns };
    let shapes = [CellShape::Orthogonal, CellShape::Orthogonal, CellShape::Isometric, staggered];
    for (case, shape) in shapes.into_iter().enumerate() {
        for (filter, margin) in [(Filter::Nearest, 16), (Filter::Linear, 16), (Filter::Linear, 3)] {
            let mut studio = Studio::new(24, 24);
            let side = 2 * margin + 16;
            let texel = |at: u32| match [at % side, at / side].map(|it| it.wrapping_sub(margin)) {
                [x @ ..16, y @ ..16] if shape == CellShape::Orthogonal || diamond(x, y) => GREEN,
                [..16, ..16] => [0; 4],
                _ => MAGENTA,
            };
            let image = Image {
                width: side,
                height: side,
                pixels: (0..side * side).flat_map(texel).collect(),
            };
            let mut settings = TextureSettings::default();
            settings.filter = filter;
            let texture = studio.assets.add("ringed", Texture::new(image, settings));
            let mut map = layer(
                Tileset { margin, crisp: false, ..Tileset::new(texture, UVec2::splat(16)) },
                1.0,
            );
            map.layout.shape = shape;
            map.cells.fill(IVec2::splat(-70), IVec2::splat(70), Tile::new(0)).unwrap();
            if case == 1 {
                force_quads(&mut map);
            }
            studio.world.spawn((Transform::IDENTITY, map));
            for (step, height) in (0_u8..).zip([0.3, 1.5, 1.51, 3.0, 3.0, 4.7, 12.0, 24.0, 41.3]) {
                look_at(&mut studio, vec2(0.031_25, 0.017) * f32::from(step), height);
                check(&studio.draw(), 1, |_, _| GREEN);
            }
        }
    }
}

#[test]
fn automatic_tiles_fit_all_256_neighbourhoods() {
    const AROUND: [(i32, i32); 8] =
        [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
    // The cells form blocks of 4 by 4, shifted so that some straddle chunks.
    let is_filled = |cell: IVec2| {
        let (block, step) =
            (cell.div_euclid(IVec2::splat(4)), cell.rem_euclid(IVec2::splat(4)) - 1);
        let bit = AROUND.iter().position(|&it| it == step.into());
        step == IVec2::ZERO || bit.is_some_and(|bit| (block.y * 16 + block.x) >> bit & 1 == 1)
    };
    let turned = AutoTile::Turned { interior: 0, edge: 1, outer_corner: 2, inner_corner: 3 };
    let cut = AutoTile::Cut {
        interior: 0,
        horizontal: 1,
        vertical: 2,
        outer_corners: 3,
        inner_corners: 4,
    };
    for auto in [turned, cut] {
        let mut studio = Studio::new(256, 256);
        // The art has a red rim one texel wide wherever it is open.
        let art = |is_rim| if is_rim { RED } else { GREEN };
        let mut set = match auto == turned {
            true => tileset(&studio, "art", 2, 4, |tile, x, y| {
                art([false, y == 0, x == 0 || y == 0, x == 0 && y == 0][tile as usize])
            }),
            false => tileset(&studio, "art", 4, 5, |tile, x, y| {
                let (x, y) = (x % 3 == 0, y % 3 == 0);
                art([false, y, x, x || y, x && y][tile as usize])
            }),
        };
        set.tiles.push(TileInfo { auto, ..TileInfo::default() });
        let mut map = layer(set, 4.0);
        for cell in (0..64 * 64).map(|at| ivec2(at % 64, at / 64)).filter(|&cell| is_filled(cell)) {
            map.cells.set(cell - 1, Tile::new(0)).unwrap();
        }
        studio.world.spawn((Transform::from_xyz(4.0, 252.0, 0.0), map));
        check(&studio.draw(), 0, |x, y| {
            let filled = |step: (i32, i32)| {
                is_filled((ivec2(x as i32, 255 - y as i32) + IVec2::from(step)) >> 2)
            };
            if filled((0, 0)) { art(!AROUND.into_iter().all(filled)) } else { BLACK }
        });
    }
}

#[test]
fn an_edit_builds_only_the_chunks_that_it_touches_and_a_view_draws_only_those_it_sees() {
    let mut studio = Studio::new(8, 8);
    let mut set = colors(&studio, &[RED, GREEN, BLUE]);
    let auto = AutoTile::Turned { interior: 0, edge: 2, outer_corner: 2, inner_corner: 2 };
    set.tiles.push(TileInfo { index: 2, auto, ..TileInfo::default() });
    let mut map = layer(set, 1.0);
    map.cells.fill(IVec2::splat(-128), IVec2::splat(127), Tile::new(0)).unwrap();
    map.cells.fill(IVec2::splat(60), IVec2::splat(70), Tile::new(2)).unwrap();
    let entity = studio.world.spawn((Transform::from_xyz(-2.0, 10.0, 0.0), map));
    check(&studio.draw(), 0, |_, _| RED);
    assert_eq!((studio.stats().tile_chunks_built, studio.stats().tile_chunks), (64, 1));
    studio.draw();
    assert_eq!((studio.stats().tile_chunks_built, studio.stats().uploaded_bytes), (0, 0));

    // Automatic tiles look across a chunk's border, and plain ones don't.
    for (cell, built) in [((3, 4), 1), ((31, 31), 1), ((66, 66), 1), ((64, 68), 2), ((63, 63), 4)] {
        edit(&mut studio, entity, |map| map.cells.set(cell.into(), Tile::new(1)).unwrap());
        check(&studio.draw(), 0, |x, y| if (x, y) == (1, 5) { GREEN } else { RED });
        assert_eq!(studio.stats().tile_chunks_built, built, "{cell:?}");
        assert!(studio.stats().uploaded_bytes < u64::from(built) * 4096 + 4096);
    }
    // One chunk is removed, and enough are added to outgrow the buffer.
    edit(&mut studio, entity, |map| {
        map.cells.fill(IVec2::ZERO, IVec2::splat(31), Tile::EMPTY).unwrap()
    });
    check(&studio.draw(), 0, |_, _| BLACK);
    edit(&mut studio, entity, |map| {
        map.cells.fill(ivec2(6, 0), ivec2(300, 31), Tile::new(1)).unwrap()
    });
    check(&studio.draw(), 0, |x, _| if x < 4 { BLACK } else { GREEN });
    look_at(&mut studio, vec2(-2.0, 14.0), 8.0);
    check(&studio.draw(), 0, |_, _| RED);
    studio.world.despawn(entity).unwrap();
    check(&studio.draw(), 0, |_, _| BLACK);
}

#[test]
fn animated_tiles_follow_the_clock_and_touch_no_cell() {
    let mut studio = Studio::new(2, 1);
    let mut set = colors(&studio, &[RED, GREEN, BLUE]);
    let animation =
        [(1, 0.1), (2, 0.2)].map(|(index, seconds)| TileFrame { index, seconds }).into();
    set.tiles.push(TileInfo { index: 1, animation, ..TileInfo::default() });
    let mut map = layer(set, 1.0);
    map.cells.set_row(IVec2::ZERO, &[Tile::new(0), Tile::new(1)]).unwrap();
    studio.world.spawn((top_left(&studio), map));
    studio.draw();
    for expected in [GREEN, BLUE, BLUE, BLUE, BLUE, GREEN, GREEN, BLUE] {
        studio.world.resource_mut::<Time>().unwrap().begin_frame(0.05);
        check(&studio.draw(), 0, |x, _| [RED, expected][x as usize]);
        assert_eq!(studio.stats().tile_chunks_built, 0);
    }
}

#[test]
fn a_backdrop_repeats_and_lags_behind_the_camera() {
    let mut studio = Studio::new(16, 4);
    let stripes = [RED, GREEN, BLUE];
    let mut map = layer(colors(&studio, &stripes), 2.0);
    map.cells.set_row(IVec2::ZERO, &[0, 1, 2].map(Tile::new)).unwrap();
    let (parallax, parallax_origin) = (vec2(0.25, 1.0), vec2(8.0, 0.0));
    studio
        .world
        .spawn((top_left(&studio), TileLayer { repeat_x: true, parallax, parallax_origin, ..map }));
    for moved in [0, 4, -40, 4000] {
        look_at(&mut studio, vec2(8.0 + moved as f32, 2.0), 4.0);
        check(&studio.draw(), 0, |x, y| {
            if y < 2 { BLACK } else { stripes[(x as i32 + moved / 4).rem_euclid(6) as usize / 2] }
        });
    }
}

#[test]
fn large_tiles_overlap_row_by_row_across_chunks() {
    for (left_in_front, top_in_front) in
        [(false, false), (true, false), (false, true), (true, true)]
    {
        let mut studio = Studio::new(8, 8);
        let shade = |cell: IVec2| [(cell.x + 8) as u8 * 15, (cell.y + 8) as u8 * 15, 0, 255];
        let cells: Vec<_> = (0..256)
            .map(|at| ivec2(at % 16, at / 16) - 8)
            .filter(|it| (it.x + it.y) % 2 == 0)
            .collect();
        let set = tileset(&studio, "shades", 1, 128, |tile, _, _| shade(cells[tile as usize]));
        let mut map = TileLayer {
            left_in_front,
            top_in_front,
            ..layer(Tileset { span: Vec2::splat(3.0), ..set }, 1.0)
        };
        (0..).zip(&cells).for_each(|(index, &cell)| map.cells.set(cell, Tile::new(index)).unwrap());
        studio.world.spawn((Transform::from_xyz(4.0, 4.0, 0.0), map));
        check(&studio.draw(), 0, |x, y| {
            let under = ivec2(x as i32 - 4, 3 - y as i32);
            let covering = cells.iter().filter(|it| {
                (0..3).contains(&(under.x - it.x)) && (0..3).contains(&(it.y - under.y))
            });
            let turn = |it: &&IVec2| {
                (if top_in_front { -it.y } else { it.y }, if left_in_front { -it.x } else { it.x })
            };
            shade(*covering.max_by_key(turn).unwrap())
        });
    }
}

#[test]
fn cells_are_drawn_where_their_layout_says() {
    use Stagger::*;
    let mut shapes = vec![CellShape::Orthogonal, CellShape::Isometric];
    for stagger in [OddRows, EvenRows, OddColumns, EvenColumns] {
        shapes.extend([
            CellShape::Staggered { stagger },
            CellShape::Hexagonal { stagger, side: 0.5 },
        ]);
    }
    for shape in shapes {
        let mut studio = Studio::new(64, 64);
        let layout = TileLayout { shape, cell_size: Vec2::splat(16.0) };
        let index = |cell: IVec2| (cell.x.rem_euclid(4) * 4 + cell.y.rem_euclid(4)) as u32;
        let shade = |tile: u32| [tile as u8 * 16, 255 - tile as u8 * 16, 90, 255];
        let corner = layout.cell_to_local(IVec2::ZERO) + vec2(-8.0, 8.0);
        let set = tileset(&studio, "cells", 16, 16, |tile, x, y| {
            let point = corner + vec2(x as f32 + 0.4, -0.45 - y as f32);
            if layout.local_to_cell(point) == IVec2::ZERO { shade(tile) } else { [0; 4] }
        });
        let mut map = TileLayer { layout, ..TileLayer::new(set) };
        for cell in (0..400).map(|at| ivec2(at % 20, at / 20) - 10) {
            map.cells.set(cell, Tile::new(index(cell))).unwrap();
        }
        studio.world.spawn((Transform::from_xyz(32.0, 32.0, 0.0), map));
        check(&studio.draw(), 0, |x, y| {
            shade(index(layout.local_to_cell(vec2(x as f32 - 31.6, y as f32 - 31.45))))
        });
    }
}

#[test]
fn a_layer_may_use_more_images_than_one_call_binds() {
    let mut studio = Studio::new(40, 1);
    let shade = |index: u32| [index as u8 * 6, 40, 200, 255];
    let own = |index| TileInfo {
        index,
        texture: colors(&studio, &[shade(index)]).texture,
        ..TileInfo::default()
    };
    let mut map = layer(Tileset { tiles: (0..40).map(own).collect(), ..Tileset::default() }, 1.0);
    map.cells.set_row(IVec2::ZERO, &Vec::from_iter((0..40).map(Tile::new))).unwrap();
    studio.world.spawn((top_left(&studio), map));
    check(&studio.draw(), 0, |x, _| shade(x));
}

#[test]
fn a_layer_takes_its_turn_among_sprites_and_can_be_picked_hidden_and_masked() {
    let mut studio = Studio::new(4, 1);
    let glass = [0, 255, 0, 128];
    let set = Tileset { transparent: Some(color(MAGENTA)), ..colors(&studio, &[WHITE, MAGENTA]) };
    let mut map = TileLayer { color: color(glass), ..layer(set, 1.0) };
    map.cells.set_row(IVec2::ZERO, &[0, 0, 0, 1].map(Tile::new)).unwrap();
    let map = studio.world.spawn((top_left(&studio), map, RenderLayer { index: 3 }));
    let behind = studio.world.spawn((lifted(rect(0, 0, 4, 1), -1.0), plain(RED)));
    let before = studio.world.spawn((lifted(rect(1, 0, 1, 1), 1.0), plain(BLUE)));
    studio
        .world
        .spawn((lifted(rect(2, 0, 1, 1), -2.0), Sprite { sorting_layer: 1, ..plain(WHITE) }));
    check(&studio.draw(), 1, |x, _| [over(glass, RED), BLUE, WHITE, RED][x as usize]);
    let picked = [0, 1, 3].map(|x| pick(&studio.world, x, 0).unwrap());
    assert_eq!(picked, [map, before, behind].map(Some));

    let without = |x: u32, _| [RED, BLUE, WHITE, RED][x as usize];
    edit(&mut studio, map, |map| map.visible = false);
    check(&studio.draw(), 0, without);
    edit(&mut studio, map, |map| (map.visible, map.sorting_layer) = (true, 2));
    check(&studio.draw(), 1, |x, y| if x < 3 { over(glass, without(x, y)) } else { RED });
    studio.output().camera = None;
    let projection = Projection::Orthographic { height: 1.0, near: -9.0, far: 9.0 };
    studio.world.spawn((
        at(vec3(2.0, 0.5, 0.0)),
        Camera { projection, layer_mask: !8, ..Camera::default() },
    ));
    check(&studio.draw(), 0, without);
}

#[test]
fn a_layer_laid_as_a_floor_is_seen_in_perspective() {
    let mut studio = Studio::new(48, 48);
    let mut map = layer(colors(&studio, &[RED, GREEN]), 1.0);
    for cell in (0..200 * 200).map(|at| ivec2(at % 200, at / 200) - 100) {
        map.cells.set(cell, Tile::new(((cell.x >> 3) + (cell.y >> 3)) as u32 & 1)).unwrap();
    }
    let floor =
        Transform::IDENTITY.with_rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    studio.world.spawn((floor, map));
    let (eye, target) = (vec3(3.0, 12.0, 5.0), vec3(-4.0, 0.0, -3.0));
    studio.look_from(eye, target);
    check(&studio.draw(), 0, |x, y| {
        let ray = ray(eye, target, 48, x, y);
        let point = (eye - ray * eye.y / ray.y) / 8.0;
        let is_clear = [point.x, point.z].iter().all(|it| (it - it.round()).abs() > 0.03);
        (ray.y < -0.2 && is_clear)
            .then(|| [RED, GREEN][(point.x.floor() + point.z.floor()).rem_euclid(2.0) as usize])
    });
    assert!(studio.stats().tile_chunks < 64);
}

#[test]
fn senseless_layers_draw_nothing() {
    let mut studio = Studio::new(4, 4);
    let mut good = layer(colors(&studio, &[RED]), 1.0);
    good.cells.fill(IVec2::ZERO, IVec2::splat(3), Tile::new(0)).unwrap();
    let changes: [fn(&mut TileLayer, &mut Transform); 9] = [
        |_, place| place.scale = Vec3::ZERO,
        |_, place| place.translation.x = f32::NAN,
        |map, _| map.layout.cell_size = Vec2::ZERO,
        |map, _| (map.layout.cell_size, map.repeat_x) = (Vec2::NAN, true),
        |map, _| map.parallax = Vec2::INFINITY,
        |map, _| map.tilesets.clear(),
        |map, _| map.tilesets[0].tile_size = UVec2::ZERO,
        |map, _| map.tilesets[0].margin = u32::MAX,
        |map, _| map.cells.fill(IVec2::ZERO, IVec2::splat(3), Tile::new(1)).unwrap(),
    ];
    for change in changes {
        let (mut map, mut place) = (good.clone(), top_left(&studio));
        change(&mut map, &mut place);
        studio.world.spawn((place, map));
    }
    check(&studio.draw(), 0, |_, _| BLACK);
}
