//! Cells, their text, layouts and automatic tiling.

use std::collections::HashMap;

use filbert_ecs::reflect::{Decoder, Encoder, Reflect, Value};
use filbert_tiles::{
    CellShape, Cells, CellsFull, Flips, Stagger, Tile, TileLayout, TilePiece, TileQuarter,
};
use glam::{IVec2, Vec2, ivec2, vec2};

fn rows(rows: &[&str]) -> Value {
    Value::List(rows.iter().map(|&row| Value::String(row.into())).collect())
}

#[test]
fn cells_agree_with_a_plain_map_and_survive_text_and_bytes() {
    let (mut cells, mut plain, mut state) = (Cells::default(), HashMap::new(), 1_u64);
    let mut random = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as u32
    };
    for step in 0..3000 {
        let from = ivec2((random() % 150) as i32, (random() % 150) as i32) - 75;
        let to = from + if step % 20 == 0 { ivec2(40, 9) } else { IVec2::ZERO };
        let tile = Tile::from_bits(random() & if step % 2 == 0 { 1 } else { 0xf030_0003 });
        let tile = if step % 60 == 0 { Tile::EMPTY } else { tile };
        cells.fill(to, from, tile).unwrap();
        for y in from.y..=to.y {
            plain.extend((from.x..=to.x).map(|x| (ivec2(x, y), tile)));
        }
    }
    assert!(plain.iter().all(|(&cell, &tile)| cells.get(cell) == tile));
    plain.retain(|_, tile| !tile.is_empty());
    assert_eq!(cells.iter().collect::<HashMap<_, _>>(), plain);
    let extreme = |pick: fn(IVec2, IVec2) -> IVec2| plain.keys().copied().reduce(pick).unwrap();
    assert_eq!(cells.bounds(), Some([extreme(IVec2::min), extreme(IVec2::max)]));

    assert!(Cells::from_value(&cells.to_value()).unwrap() == cells);
    let mut bytes = Encoder::new();
    cells.encode(&mut bytes);
    assert!(Cells::decode(&mut Decoder::new(bytes.as_bytes())).unwrap() == cells);
    cells.fill(IVec2::MIN, IVec2::MAX, Tile::EMPTY).unwrap();
    assert!(cells.is_empty());
}

#[test]
fn only_chunks_that_differ_count_as_changed() {
    let mut cells = Cells::default();
    cells.fill(ivec2(-32, 0), ivec2(63, 31), Tile::new(0)).unwrap();
    cells.set(ivec2(0, -1), Tile::new(1)).unwrap();
    let earlier = cells.clone();
    cells.set(ivec2(5, 5), Tile::new(0)).unwrap();
    assert_eq!(cells.changed_chunks(&earlier), []);
    cells.set(ivec2(-1, 31), Tile::new(2)).unwrap();
    cells.set(ivec2(0, -1), Tile::EMPTY).unwrap();
    cells.set(ivec2(64, 32), Tile::new(2)).unwrap();
    let expected = [ivec2(0, -1), ivec2(-1, 0), ivec2(2, 1)];
    assert_eq!(cells.changed_chunks(&earlier), expected);
    assert_eq!(Cells::from_value(&cells.to_value()).unwrap().changed_chunks(&earlier), expected);
    assert_eq!(earlier.get(ivec2(-1, 31)), Tile::new(0));
}

#[test]
fn rows_are_short_and_may_be_typed() {
    let cells = Cells::from_value(&rows(&["-1, 4: 0 0,0 . .*40 2/7vh", "", ". 3"])).unwrap();
    let flipped = Tile::new(7).in_tileset(2).with_flips(Flips::HORIZONTAL | Flips::VERTICAL);
    assert_eq!(cells.get(ivec2(43, 4)), flipped);
    assert_eq!(cells.to_value(), rows(&["-1,4: 0*3 .*41 2/7hv", "0,6: 3"]));

    for (row, cause) in [
        ("1 x", "found `x`"),
        ("1048575", "found `1048575`"),
        ("4: 1", "column and row"),
        ("1*4000000000", "limit"),
        ("2147483647,0: .*9 1", "limit"),
    ] {
        let error = Cells::from_value(&rows(&["1", row])).unwrap_err().to_string();
        assert!(error.starts_with("[1]") && error.contains(cause), "{error}");
    }
    let far = IVec2::splat(Cells::REACH - 1);
    assert_eq!(Cells::default().fill(-far, far, flipped), Err(CellsFull::TooMany));
}

#[test]
fn a_point_lies_within_the_outline_of_its_cell() {
    use Stagger::*;
    let mut shapes = vec![CellShape::Orthogonal, CellShape::Isometric];
    for stagger in [OddRows, EvenRows, OddColumns, EvenColumns] {
        shapes.extend([
            CellShape::Staggered { stagger },
            CellShape::Hexagonal { stagger, side: 0.4 },
        ]);
    }
    for shape in shapes {
        let layout = TileLayout { shape, cell_size: vec2(2.0, 1.25) };
        for step in 0..2500 {
            let point = vec2((step % 50) as f32, (step / 50) as f32) * 0.173 - 4.0;
            let cell = layout.local_to_cell(point);
            let outline = layout.outline(cell);
            let mut sides = outline.iter().zip(outline.iter().cycle().skip(1));
            assert!(sides.all(|(&a, &b)| (b - a).perp_dot(point - a) > -1e-4), "{shape:?} {point}");
            assert_eq!(layout.local_to_cell(layout.cell_to_local(cell)), cell);
        }
    }
    let center =
        |shape| TileLayout { shape, cell_size: Vec2::splat(4.0) }.cell_to_local(ivec2(2, 1));
    assert_eq!(center(CellShape::Orthogonal), vec2(10.0, -6.0));
    assert_eq!(center(CellShape::Isometric), vec2(2.0, -8.0));
    assert_eq!(center(CellShape::Hexagonal { stagger: OddRows, side: 0.5 }), vec2(12.0, -5.0));
}

#[test]
fn quarters_are_open_towards_just_the_missing_neighbours() {
    let around = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
    let mut different = std::collections::HashSet::new();
    for mask in 0..256 {
        let joins =
            |step: IVec2| (0..8).any(|bit| around[bit] == step.into() && mask >> bit & 1 == 1);
        let quarters = TileQuarter::of_cell(joins);
        for (quarter, corner) in quarters.into_iter().zip(TileQuarter::CORNERS) {
            let unturned: &[IVec2] = match quarter.piece {
                TilePiece::Interior => &[],
                TilePiece::Edge => &[IVec2::NEG_Y],
                TilePiece::OuterCorner => &[IVec2::NEG_Y, IVec2::NEG_X],
                TilePiece::InnerCorner => &[IVec2::NEG_ONE],
            };
            let turn = |&step: &IVec2| (0..quarter.turns).fold(step, |it, _| ivec2(-it.y, it.x));
            let open: Vec<_> = unturned.iter().map(turn).collect();
            let mut missing = vec![corner.with_x(0), corner.with_y(0)];
            missing.retain(|&side| !joins(side));
            if missing.is_empty() && !joins(corner) {
                missing.push(corner);
            }
            assert!(open.len() == missing.len() && open.iter().all(|it| missing.contains(it)));
        }
        different.insert(quarters);
    }
    assert_eq!(different.len(), 47);
}
