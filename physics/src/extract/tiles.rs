//! Builds a tile layer's shapes. They are only the edges round its solid areas, so nothing catches
//! on a seam between tiles. Each chunk has its own edges, whose ghost vertices come from the edges
//! that they meet in the next chunk.

use filbert_tiles::{CellShape, Cells, Chunk, Tile, TileCollision, TileLayer};
use glam::{I64Vec2, IVec2, Vec2};

use super::colliders::{BodyContext, MIN_THICKNESS, ShapeBuilder};
use super::validate::{self, Checked, Field, require};
use crate::components::CollisionLayers;
use crate::geometry::boundary::Boundary;
use crate::geometry::{self, Aabb, decompose};
use crate::solver::Shape;

/// Corners are snapped to this many steps in a cell, so that neighbouring tiles' corners coincide.
const GRID_STEPS: f32 = 768.0;
const CELLS: Field = ("TileLayer", "cells");
const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A layer as it was when its shapes were last built, so that an edit rebuilds only the chunks that
/// it can affect.
#[derive(Clone)]
pub(crate) struct TileCache {
    layer: TileLayer,
    /// The other inputs to its shapes: the body, the collision layers, `Sensor` and `OneWay`.
    settings: (BodyContext, CollisionLayers, bool, Option<Vec2>),
}

impl TileCache {
    /// Whether a point, in the body's frame, is in solid ground that belongs to this chunk.
    pub fn is_solid_at(&self, chunk: IVec2, point: Vec2) -> bool {
        let (layer, point) = (&self.layer, self.settings.0.space.inverse().transform_point2(point));
        let cell = layer.layout.local_to_cell(point);
        let tile = layer.cells.get(cell);
        Chunk::of(cell) == chunk
            && match layer.collision_of(tile) {
                TileCollision::Polygons { outlines } => {
                    let point = layer.place(cell, tile).inverse().transform_point2(point);
                    outlines.iter().any(|outline| geometry::polygon_contains(outline, point))
                }
                collision => *collision == TileCollision::Solid,
            }
    }

    /// Whether everything but the cells is equal, so that equal cells would give equal shapes.
    fn has_same_settings(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|Self { layer, settings }| {
            (settings, layer.layout, layer.material, &layer.collision, &layer.tilesets)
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

/// Adds to `chunks` the shapes of each chunk that may differ from `earlier`'s.
pub(super) fn build_chunks(
    builder: &ShapeBuilder<'_>,
    layer: &TileLayer,
    earlier: Option<&TileCache>,
    chunks: &mut Vec<(IVec2, Vec<Shape>)>,
) -> Checked<TileCache> {
    let (size, space) = (layer.layout.cell_size, builder.context.space);
    let scaled = Vec2::new(space.x_axis.length(), space.y_axis.length()) * size;
    require(
        scaled.cmpge(Vec2::splat(2.0 * MIN_THICKNESS)).all(),
        ("TileLayer", "layout.cell_size"),
        || format!("comes to {scaled} m when scaled, but the least is {} m", 2.0 * MIN_THICKNESS),
    )?;
    validate::surface("TileLayer", layer.material)?;

    let ShapeBuilder { context, layers, is_sensor, one_way, .. } = *builder;
    let tile_cache =
        TileCache { layer: layer.clone(), settings: (context, layers, is_sensor, one_way) };
    let margin = margin(layer);
    let mut stale = match earlier {
        Some(earlier) if earlier.has_same_settings(&tile_cache) => {
            chunks_near_changes(&layer.cells, &earlier.layer.cells, margin)
        }
        _ => {
            let both = earlier.into_iter().chain([&tile_cache]);
            both.flat_map(|it| it.layer.cells.chunks()).map(|(at, _)| at).collect()
        }
    };
    stale.sort_unstable_by_key(|at| (at.y, at.x));
    stale.dedup();
    for at in stale {
        let mut shapes = Vec::new();
        let mut builder = ShapeBuilder { context, layers, is_sensor, one_way, shapes: &mut shapes };
        match layer.cells.chunk(at) {
            Some(chunk) if is_sensor => add_sensor_polygons(&mut builder, layer, at, chunk)?,
            Some(_) => add_edges(&mut builder, layer, at, margin)?,
            None => {}
        }
        chunks.push((at, shapes));
    }
    Ok(tile_cache)
}

/// The greatest distance in cells between two tiles that can touch. It is doubled because staggered
/// rows are half a cell apart.
fn margin(layer: &TileLayer) -> i32 {
    let reaches = layer.tilesets.iter().flat_map(|tileset| {
        let infos = tileset.tiles.iter().map(Some).chain([None]);
        infos.map(|info| (tileset.offset.abs() + tileset.span_of(info)).max_element())
    });
    (2.0 * reaches.fold(1.0, f32::max)).ceil().min(Chunk::SIDE as f32) as i32
}

/// The chunks within `margin` cells of a cell that has changed. Some may be listed twice.
fn chunks_near_changes(cells: &Cells, earlier: &Cells, margin: i32) -> Vec<IVec2> {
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

/// Adds a polygon for each tile. A sensor needs an area rather than edges, and seams don't matter
/// to it.
fn add_sensor_polygons(
    builder: &mut ShapeBuilder<'_>,
    layer: &TileLayer,
    at: IVec2,
    chunk: &Chunk,
) -> Checked {
    for outline in chunk.filled(at).flat_map(|(cell, tile)| outlines(layer, cell, tile)) {
        let scaled = outline
            .iter()
            .map(|&it| builder.to_body_space(CELLS, it))
            .collect::<Checked<Vec<_>>>()?;
        if scaled.len() >= 3 && decompose::find_self_intersection(&scaled).is_none() {
            builder.add_solid(&scaled, layer.material);
        }
    }
    Ok(())
}

/// Adds a chunk's edges, and one interior shape that covers the chunk.
fn add_edges(builder: &mut ShapeBuilder<'_>, layer: &TileLayer, at: IVec2, margin: i32) -> Checked {
    let (size, space, material) = (layer.layout.cell_size, builder.context.space, layer.material);
    let (first, last) = (at * Chunk::SIDE, (at + 1) * Chunk::SIDE - 1);
    let (mut solid, mut ledges, mut has_inside) = (Boundary::default(), Boundary::default(), false);
    // Look the tiles up once, with a border of one cell for the outermost cells' neighbours.
    let (corner, side) = (first - margin - 1, Chunk::SIDE + 2 * margin + 2);
    let tiles: Vec<_> =
        rectangle(corner, corner + side - 1).map(|it| layer.cells.get(it)).collect();
    let tile_at = |cell: IVec2| tiles[((cell.y - corner.y) * side + cell.x - corner.x) as usize];
    let snap = |point: Vec2| {
        (point.as_dvec2() / size.as_dvec2() * f64::from(GRID_STEPS)).round().as_i64vec2()
    };

    for cell in rectangle(first - margin, last + margin) {
        let (tile, is_own) = (tile_at(cell), Chunk::of(cell) == at);
        let collision = layer.collision_of(tile);
        has_inside |= is_own && !matches!(collision, TileCollision::None | TileCollision::OneWay);
        if layer.layout.shape == CellShape::Orthogonal && *collision == TileCollision::Solid {
            // Most tiles of a large map are surrounded by others, so skip the sides that would
            // cancel out.
            for direction in DIRECTIONS {
                let neighbour = tile_at(cell + IVec2::new(direction.x, -direction.y));
                if *layer.collision_of(neighbour) != TileCollision::Solid {
                    let centre = layer.layout.cell_to_local(cell);
                    builder.to_body_space(CELLS, centre)?;
                    let corner = |direction: IVec2| snap(centre + direction.as_vec2() * size / 2.0);
                    solid.add(
                        corner(direction - direction.perp()),
                        corner(direction + direction.perp()),
                        is_own,
                    );
                }
            }
            continue;
        }
        for mut outline in outlines(layer, cell, tile) {
            outline.iter().try_for_each(|&it| builder.to_body_space(CELLS, it).map(drop))?;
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
        let Aabb { min, max } = Aabb::around(cells.map(|it| layer.layout.cell_to_local(it)));
        let (min, max) = (min - size.abs(), max + size.abs());
        let corners = [min, min.with_x(max.x), max, min.with_y(max.y)];
        builder.add_convex(corners.map(|it| space.transform_point2(it)), material);
        if let Some(shape) = builder.shapes.last_mut() {
            (shape.interior_of, shape.one_way, shape.material.density) = (Some(at), None, 0.0);
        }
    }
    let unsnap = |point: I64Vec2| {
        space.transform_point2(
            (point.as_dvec2() * size.as_dvec2() / f64::from(GRID_STEPS)).as_vec2(),
        )
    };
    solid.edges().into_iter().for_each(|edge| builder.add_edge(edge.map(unsnap), material));
    let up = validate::direction(("Transform", "scale"), Vec2::Y, space.matrix2)?;
    builder.one_way.get_or_insert(up);
    ledges.edges().into_iter().for_each(|edge| builder.add_edge(edge.map(unsnap), material));
    Ok(())
}

/// The collision polygons of one tile, in the layer's space.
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
