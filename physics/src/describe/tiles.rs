//! A tile layer's colliders: only the edges round its solid areas, so no seam catches anything.
//! Each chunk has its own edges, which know of those that they meet in the next.

use filbert_tiles::{CellShape, Cells, Chunk, Tile, TileCollision, TileLayer};
use glam::{I64Vec2, IVec2, Vec2};

use super::colliders::{Maker, Mount, THINNEST};
use super::validate::{self, Checked, Field, require};
use crate::components::CollisionLayers;
use crate::geometry::boundary::Boundary;
use crate::geometry::{self, Bounds, split};
use crate::solver::Part;

/// Corners are rounded to this many steps a cell, so that those of neighbours fall together.
const STEPS: f32 = 768.0;
const CELLS: Field = ("TileLayer", "cells");
const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A layer as it was last described, so that an edit redoes only the chunks that it can affect.
#[derive(Clone)]
pub(crate) struct Traced {
    layer: TileLayer,
    /// What else decided its parts: the mount, the layers, `Sensor` and `OneWay`.
    setting: (Mount, CollisionLayers, bool, Option<Vec2>),
}

impl Traced {
    /// Whether a point, in the body's frame, is in solid ground that belongs to this chunk.
    pub fn is_solid_at(&self, chunk: IVec2, point: Vec2) -> bool {
        let (layer, point) = (&self.layer, self.setting.0.space.inverse().transform_point2(point));
        let cell = layer.layout.local_to_cell(point);
        let tile = layer.cells.get(cell);
        Chunk::of(cell) == chunk
            && match layer.collision_of(tile) {
                TileCollision::Polygons { outlines } => {
                    let point = layer.place(cell, tile).inverse().transform_point2(point);
                    outlines.iter().any(|outline| geometry::encloses(outline, point))
                }
                collision => *collision == TileCollision::Solid,
            }
    }

    /// Whether the same cells would give the same parts.
    fn is_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|Self { layer, setting }| {
            (setting, layer.layout, layer.material, &layer.collision, &layer.tilesets)
        });
        ours == theirs
    }
}

/// Whether any of its tiles could stop a body.
pub(crate) fn has_collision(layer: &TileLayer) -> bool {
    let tiles = layer.tilesets.iter().flat_map(|tileset| &tileset.tiles);
    let mut all = tiles.filter_map(|tile| tile.collision.as_ref()).chain([&layer.collision]);
    all.any(|collision| *collision != TileCollision::None)
}

/// Adds to `chunks` the parts of each chunk that may differ from `earlier`'s.
pub(super) fn describe(
    maker: &Maker<'_>,
    layer: &TileLayer,
    earlier: Option<&Traced>,
    chunks: &mut Vec<(IVec2, Vec<Part>)>,
) -> Checked<Traced> {
    let (size, space) = (layer.layout.cell_size, maker.mount.space);
    let scaled = Vec2::new(space.x_axis.length(), space.y_axis.length()) * size;
    require(
        scaled.cmpge(Vec2::splat(2.0 * THINNEST)).all(),
        ("TileLayer", "layout.cell_size"),
        || format!("comes to {scaled} m when scaled, but the least is {} m", 2.0 * THINNEST),
    )?;
    validate::surface("TileLayer", layer.material)?;

    let Maker { mount, layers, is_sensor, one_way, .. } = *maker;
    let traced = Traced { layer: layer.clone(), setting: (mount, layers, is_sensor, one_way) };
    let margin = margin(layer);
    let mut stale = match earlier {
        Some(earlier) if earlier.is_like(&traced) => {
            near_changes(&layer.cells, &earlier.layer.cells, margin)
        }
        _ => {
            let both = earlier.into_iter().chain([&traced]);
            both.flat_map(|it| it.layer.cells.chunks()).map(|(at, _)| at).collect()
        }
    };
    stale.sort_unstable_by_key(|at| (at.y, at.x));
    stale.dedup();
    for at in stale {
        let mut parts = Vec::new();
        let mut maker = Maker { mount, layers, is_sensor, one_way, parts: &mut parts };
        match layer.cells.chunk(at) {
            Some(chunk) if is_sensor => fill(&mut maker, layer, at, chunk)?,
            Some(_) => trace(&mut maker, layer, at, margin)?,
            None => {}
        }
        chunks.push((at, parts));
    }
    Ok(traced)
}

/// How many cells away a tile may be from one that it touches. Staggered rows are half a cell apart.
fn margin(layer: &TileLayer) -> i32 {
    let reaches = layer.tilesets.iter().flat_map(|tileset| {
        let infos = tileset.tiles.iter().map(Some).chain([None]);
        infos.map(|info| (tileset.offset.abs() + tileset.span_of(info)).max_element())
    });
    (2.0 * reaches.fold(1.0, f32::max)).ceil().min(Chunk::SIDE as f32) as i32
}

/// The chunks within `margin` cells of one that differs. Some may repeat.
fn near_changes(cells: &Cells, earlier: &Cells, margin: i32) -> Vec<IVec2> {
    let mut near = Vec::new();
    for at in cells.changed_chunks(earlier) {
        let [new, old] = [cells, earlier].map(|it| it.chunk(at).map(Chunk::tiles));
        let (mut low, mut high) = (IVec2::splat(Chunk::SIDE), IVec2::ZERO);
        for index in 0..Chunk::SIDE * Chunk::SIDE {
            let [new, old] = [new, old].map(|it| it.map_or(Tile::EMPTY, |it| it[index as usize]));
            if new != old {
                let cell = IVec2::new(index % Chunk::SIDE, index / Chunk::SIDE);
                (low, high) = (low.min(cell), high.max(cell));
            }
        }
        near.extend(rectangle(at + Chunk::of(low - margin), at + Chunk::of(high + margin)));
    }
    near
}

fn rectangle(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}

/// A sensor needs an inside, and has nothing to catch on.
fn fill(maker: &mut Maker<'_>, layer: &TileLayer, at: IVec2, chunk: &Chunk) -> Checked {
    for outline in chunk.filled(at).flat_map(|(cell, tile)| outlines(layer, cell, tile)) {
        let scaled =
            outline.iter().map(|&it| maker.reach(CELLS, it)).collect::<Checked<Vec<_>>>()?;
        if scaled.len() >= 3 && split::crossing(&scaled).is_none() {
            maker.add_solid(&scaled, layer.material);
        }
    }
    Ok(())
}

/// Adds a chunk's edges, and the part that marks where its inside is.
fn trace(maker: &mut Maker<'_>, layer: &TileLayer, at: IVec2, margin: i32) -> Checked {
    let (size, space, material) = (layer.layout.cell_size, maker.mount.space, layer.material);
    let (first, last) = (at * Chunk::SIDE, (at + 1) * Chunk::SIDE - 1);
    let (mut solid, mut ledges, mut has_inside) = (Boundary::default(), Boundary::default(), false);
    // Looked up once, with one more cell all round for the outermost cells' neighbours.
    let (corner, side) = (first - margin - 1, Chunk::SIDE + 2 * margin + 2);
    let tiles: Vec<_> =
        rectangle(corner, corner + side - 1).map(|it| layer.cells.get(it)).collect();
    let tile_at = |cell: IVec2| tiles[((cell.y - corner.y) * side + cell.x - corner.x) as usize];
    let snap =
        |point: Vec2| (point.as_dvec2() / size.as_dvec2() * f64::from(STEPS)).round().as_i64vec2();

    for cell in rectangle(first - margin, last + margin) {
        let (tile, is_own) = (tile_at(cell), Chunk::of(cell) == at);
        let collision = layer.collision_of(tile);
        has_inside |= is_own && !matches!(collision, TileCollision::None | TileCollision::OneWay);
        if layer.layout.shape == CellShape::Orthogonal && *collision == TileCollision::Solid {
            // Most of a large map is inside, so it pays not to collect sides that would cancel.
            for way in WAYS {
                let neighbour = tile_at(cell + IVec2::new(way.x, -way.y));
                if *layer.collision_of(neighbour) != TileCollision::Solid {
                    let centre = layer.layout.cell_to_local(cell);
                    maker.reach(CELLS, centre)?;
                    let corner = |way: IVec2| snap(centre + way.as_vec2() * size / 2.0);
                    solid.add(corner(way - way.perp()), corner(way + way.perp()), is_own);
                }
            }
            continue;
        }
        for mut outline in outlines(layer, cell, tile) {
            outline.iter().try_for_each(|&it| maker.reach(CELLS, it).map(drop))?;
            if geometry::area(&outline) < 0.0 {
                outline.reverse();
            }
            for [from, to] in geometry::sides(&outline).map(|side| side.map(snap)) {
                match collision {
                    TileCollision::OneWay if to.x < from.x => ledges.add(from, to, is_own),
                    TileCollision::OneWay => {}
                    _ => solid.add(from, to, is_own),
                }
            }
        }
    }

    if has_inside {
        let cells = [first, first.with_x(last.x), last, first.with_y(last.y)];
        let Bounds { min, max } = Bounds::around(cells.map(|it| layer.layout.cell_to_local(it)));
        let (min, max) = (min - size.abs(), max + size.abs());
        let corners = [min, min.with_x(max.x), max, min.with_y(max.y)];
        maker.add_convex(corners.map(|it| space.transform_point2(it)), material);
        if let Some(part) = maker.parts.last_mut() {
            (part.interior_of, part.one_way, part.material.density) = (Some(at), None, 0.0);
        }
    }
    let unsnap = |point: I64Vec2| {
        space.transform_point2((point.as_dvec2() * size.as_dvec2() / f64::from(STEPS)).as_vec2())
    };
    solid.edges().into_iter().for_each(|edge| maker.add_edge(edge.map(unsnap), material));
    let up = validate::direction(("Transform", "scale"), Vec2::Y, space.matrix2)?;
    maker.one_way.get_or_insert(up);
    ledges.edges().into_iter().for_each(|edge| maker.add_edge(edge.map(unsnap), material));
    Ok(())
}

/// What bodies meet of one tile, in the layer's space.
fn outlines(layer: &TileLayer, cell: IVec2, tile: Tile) -> Vec<Vec<Vec2>> {
    match layer.collision_of(tile) {
        TileCollision::Solid | TileCollision::OneWay => vec![layer.layout.outline(cell)],
        TileCollision::Polygons { outlines } => {
            let place = layer.place(cell, tile);
            let placed =
                |points: &Vec<Vec2>| points.iter().map(|&it| place.transform_point2(it)).collect();
            outlines.iter().map(placed).collect()
        }
        _ => Vec::new(),
    }
}
