//! A tile layer's colliders: only the edges round its solid areas, so no seam catches anything.

use std::collections::hash_map::Entry;

use filbert_scene::{CellShape, Chunk, Tile, TileCollision, TileLayer};
use glam::{Affine2, I64Vec2, IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::colliders::{Maker, THINNEST};
use super::validate::{self, Checked, Field, require};
use crate::geometry::boundary::Boundary;
use crate::geometry::{self, split};

/// Corners are rounded to this many steps a cell, so that those of neighbours fall together.
const STEPS: f32 = 768.0;
const CELLS: Field = ("TileLayer", "cells");
const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A layer as it was last traced, so that an edit retraces only the chunks that it can affect.
pub(crate) struct Traced {
    layer: TileLayer,
    space: Affine2,
    /// Their order decides nothing, since a boundary sorts what it is given.
    chunks: FxHashMap<IVec2, Sides>,
}

#[derive(Default)]
struct Sides {
    solid: Boundary,
    ledges: Boundary,
}

/// Whether any of its tiles could stop a body.
pub(crate) fn has_collision(layer: &TileLayer) -> bool {
    let tiles = layer.tilesets.iter().flat_map(|tileset| &tileset.tiles);
    let mut all = tiles.filter_map(|tile| tile.collision.as_ref()).chain([&layer.collision]);
    all.any(|collision| *collision != TileCollision::None)
}

pub(super) fn add(
    maker: &mut Maker<'_>,
    layer: &TileLayer,
    traced: &mut Option<Traced>,
) -> Checked {
    let earlier = traced.take();
    if !has_collision(layer) {
        return Ok(());
    }
    let (size, space) = (layer.layout.cell_size, maker.mount.space);
    let scaled = Vec2::new(space.x_axis.length(), space.y_axis.length()) * size;
    require(
        scaled.cmpge(Vec2::splat(2.0 * THINNEST)).all(),
        ("TileLayer", "layout.cell_size"),
        || format!("comes to {scaled} m when scaled, but the least is {} m", 2.0 * THINNEST),
    )?;
    validate::surface("TileLayer", layer.material)?;
    if maker.is_sensor {
        return fill(maker, layer);
    }

    let mut all = Sides::default();
    for sides in traced.insert(retrace(maker, layer, earlier)?).chunks.values() {
        all.solid.join(&sides.solid);
        all.ledges.join(&sides.ledges);
    }
    let (Sides { solid, ledges }, material) = (all, layer.material);
    let unsnap = |point: I64Vec2| {
        space.transform_point2((point.as_dvec2() * size.as_dvec2() / f64::from(STEPS)).as_vec2())
    };
    solid.edges().into_iter().for_each(|edge| maker.add_edge(edge.map(unsnap), material));
    let up = validate::direction(("Transform", "scale"), Vec2::Y, space.matrix2)?;
    maker.one_way.get_or_insert(up);
    ledges.edges().into_iter().for_each(|edge| maker.add_edge(edge.map(unsnap), material));
    Ok(())
}

/// A sensor needs an inside, and has nothing to catch on.
fn fill(maker: &mut Maker<'_>, layer: &TileLayer) -> Checked {
    for outline in layer.cells.iter().flat_map(|(cell, tile)| outlines(layer, cell, tile)) {
        let scaled =
            outline.iter().map(|&it| maker.reach(CELLS, it)).collect::<Checked<Vec<_>>>()?;
        if scaled.len() >= 3 && split::crossing(&scaled).is_none() {
            maker.add_solid(&scaled, layer.material);
        }
    }
    Ok(())
}

fn retrace(maker: &Maker<'_>, layer: &TileLayer, earlier: Option<Traced>) -> Checked<Traced> {
    let space = maker.mount.space;
    let is_alike = |Traced { layer: old, space: old_space, .. }: &Traced| {
        (&old.layout, &old.collision, &old.tilesets, *old_space)
            == (&layer.layout, &layer.collision, &layer.tilesets, space)
    };
    let (old_cells, mut chunks) =
        earlier.filter(is_alike).map(|it| (it.layer.cells, it.chunks)).unwrap_or_default();
    // A cell's sides depend on its neighbours, which may lie in the next chunk.
    for changed in layer.cells.changed_chunks(&old_cells) {
        for way in WAYS.into_iter().chain([IVec2::ZERO]) {
            chunks.remove(&(changed + way));
        }
    }
    for (at, chunk) in layer.cells.chunks() {
        if let Entry::Vacant(entry) = chunks.entry(at) {
            entry.insert(trace(maker, layer, at, chunk)?);
        }
    }
    Ok(Traced { layer: layer.clone(), space, chunks })
}

fn trace(maker: &Maker<'_>, layer: &TileLayer, at: IVec2, chunk: &Chunk) -> Checked<Sides> {
    let (size, is_square) = (layer.layout.cell_size, layer.layout.shape == CellShape::Orthogonal);
    let snap =
        |point: Vec2| (point.as_dvec2() / size.as_dvec2() * f64::from(STEPS)).round().as_i64vec2();
    let Sides { mut solid, mut ledges } = Sides::default();
    for (cell, tile) in chunk.filled(at) {
        let collision = layer.collision_of(tile);
        if is_square && *collision == TileCollision::Solid {
            // Most of a large map is inside, so it pays not to collect sides that would cancel.
            let centre = layer.layout.cell_to_local(cell);
            for way in WAYS {
                let neighbour = layer.cells.get(cell + IVec2::new(way.x, -way.y));
                if *layer.collision_of(neighbour) != TileCollision::Solid {
                    maker.reach(CELLS, centre)?;
                    let corner = |way: IVec2| snap(centre + way.as_vec2() * size / 2.0);
                    solid.add(corner(way - way.perp()), corner(way + way.perp()));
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
                    TileCollision::OneWay if to.x < from.x => ledges.add(from, to),
                    TileCollision::OneWay => {}
                    _ => solid.add(from, to),
                }
            }
        }
    }
    solid.compact();
    ledges.compact();
    Ok(Sides { solid, ledges })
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
