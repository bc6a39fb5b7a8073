//! A common interface for painting on a tile layer or a terrain.

use std::sync::Arc;

use filbert::assets::import::TileGrid;
use filbert::ecs::prelude::*;
use filbert::glam::{Affine3A, IVec2, UVec2, Vec3};
use filbert::scene::{Cells, CellsFull, SceneWorld, StableId, Terrain, Tile, TileLayer};

use super::brush::{Brush, Stamp};
use crate::{Canvas, CellHolder, Document, Edit, Selection};

pub(super) enum Content<'a> {
    Layer(&'a TileLayer),
    Terrain(&'a Terrain, Arc<TileGrid>),
}

pub(super) struct PaintTarget<'a> {
    pub id: StableId,
    pub entity: Entity,
    pub content: Content<'a>,
    pub pose: Affine3A,
}

/// A cell, and the level at which the pointer meets it.
#[derive(Clone, Copy)]
pub(super) struct CellHit {
    pub cell: IVec2,
    pub level: u32,
}

impl<'a> PaintTarget<'a> {
    pub fn selected(document: &'a Document, selection: &Selection) -> Option<Self> {
        let world = document.world();
        let (id, entity) = (selection.id()?, selection.entity(world)?);
        let terrain = |it: &'a Terrain| Content::Terrain(it, document.assets().get(it.grid));
        let content =
            world.get(entity).map(Content::Layer).or_else(|| world.get(entity).map(terrain))?;
        Some(Self { id, entity, content, pose: world.world_transform(entity).unwrap_or_default() })
    }

    pub fn cells(&self) -> &'a Cells {
        match self.content {
            Content::Layer(layer) => &layer.cells,
            Content::Terrain(terrain, _) => &terrain.cells,
        }
    }

    pub fn edit(&self, cells: Cells) -> Edit {
        let holder = match self.content {
            Content::Layer(_) => CellHolder::TileLayer,
            Content::Terrain(..) => CellHolder::Terrain,
        };
        Edit::Cells { entity: self.id, holder, cells }
    }

    /// The most cells that one rectangle or fill may set. Without a limit, dragging to the horizon
    /// would set millions.
    pub fn max_cells(&self) -> usize {
        if matches!(self.content, Content::Layer(_)) { 1 << 20 } else { 1 << 16 }
    }

    /// A cell's height in the terrain's grid file, which shows wherever the component's own cell is
    /// empty.
    fn base_tile(&self, cell: IVec2) -> Tile {
        let Content::Terrain(_, grid) = &self.content else { return Tile::EMPTY };
        let at = UVec2::try_from(cell).ok().filter(|at| at.x < grid.width && at.y < grid.height);
        let height = at.map(|at| grid.cells[(at.y * grid.width + at.x) as usize]);
        height.filter(|&height| height > 0).map_or(Tile::EMPTY, Tile::new)
    }

    /// The tile that is visible in a cell. Terrain of height 0 counts as empty.
    pub fn get(&self, cell: IVec2) -> Tile {
        match (self.cells().get(cell), &self.content) {
            (Tile::EMPTY, _) => self.base_tile(cell),
            (tile, Content::Terrain(..)) if tile.index() == Some(0) => Tile::EMPTY,
            (tile, _) => tile,
        }
    }

    /// Sets a cell. Erasing over a terrain's grid file stores height 0, because an empty cell would
    /// let the file's height show through.
    pub fn set(&self, cells: &mut Cells, cell: IVec2, tile: Tile) -> Result<(), CellsFull> {
        let must_cover = tile.is_empty() && !self.base_tile(cell).is_empty();
        cells.set(cell, if must_cover { Tile::new(0) } else { tile })
    }

    /// The lowest and highest column and row that are not empty.
    pub fn bounds(&self) -> Option<[IVec2; 2]> {
        let of_grid = match &self.content {
            Content::Terrain(_, grid) if grid.width > 0 => {
                Some([IVec2::ZERO, UVec2::new(grid.width, grid.height).as_ivec2() - 1])
            }
            _ => None,
        };
        let both = self.cells().bounds().into_iter().chain(of_grid);
        both.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The cells that share a side with one.
    pub fn neighbours(&self, cell: IVec2) -> Vec<IVec2> {
        match self.content {
            Content::Layer(TileLayer { layout, .. }) if layout.shape.stagger().is_some() => {
                let (corners, centre) = (layout.outline(cell), layout.cell_to_local(cell));
                let sides = corners.iter().zip(corners.iter().cycle().skip(1));
                sides.map(|(&a, &b)| layout.local_to_cell(a + b - centre)).collect()
            }
            _ => [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step).into(),
        }
    }

    pub fn stamp(&self, brush: &Brush) -> Stamp {
        match self.content {
            Content::Layer(_) => brush.stamp.clone(),
            Content::Terrain(..) => {
                Stamp::new(IVec2::splat(brush.width as i32), |_| Tile::new(brush.height))
            }
        }
    }

    /// The cell under the pointer. A stroke on terrain stays at its first `level`, or it would
    /// climb the ground that it raises.
    pub fn hit(&self, canvas: &Canvas, level: Option<u32>) -> Option<CellHit> {
        let hit = match self.content {
            Content::Layer(layer) => CellHit {
                cell: layer.layout.local_to_cell(canvas.pointer_on(self.pose)?),
                level: 0,
            },
            Content::Terrain(terrain, _) => {
                let on = |level: u32| {
                    let lift = Vec3::Y * level as f32 * terrain.level_height;
                    let ground = Affine3A::from_cols_array_2d(
                        &[Vec3::X, Vec3::Z, Vec3::Y, lift].map(Vec3::into),
                    );
                    let at = canvas.pointer_on(self.pose * ground)?;
                    Some(CellHit { cell: terrain.local_to_cell(Vec3::new(at.x, 0.0, at.y)), level })
                };
                let is_solid = |it: &CellHit| self.get(it.cell).index().unwrap_or(0) >= it.level;
                let highest = || (0..=Terrain::MAX_HEIGHT).rev().filter_map(on).find(is_solid);
                level.map_or_else(highest, on)?
            }
        };
        hit.cell
            .to_array()
            .iter()
            .all(|at| (-Cells::REACH..Cells::REACH).contains(at))
            .then_some(hit)
    }

    /// The outline of the cells between two corners, in the world.
    pub fn outline(&self, from: IVec2, to: IVec2, level: u32) -> Vec<Vec3> {
        let (low, high) = (from.min(to), from.max(to));
        let corners = [high, high.with_y(low.y), low, low.with_y(high.y)];
        let local: Vec<_> = match self.content {
            Content::Layer(TileLayer { layout, .. }) => {
                let points = match layout.shape.stagger() {
                    _ if low == high => layout.outline(low),
                    Some(_) => corners.map(|cell| layout.cell_to_local(cell)).into(),
                    None => {
                        // Use the outermost point of each corner cell.
                        let [x, y] = [IVec2::X, IVec2::Y].map(|step| {
                            (layout.cell_to_local(step) - layout.cell_to_local(IVec2::ZERO)) / 2.0
                        });
                        let out = corners.into_iter().zip([x + y, x - y, -x - y, y - x]);
                        out.map(|(cell, way)| layout.cell_to_local(cell) + way).collect()
                    }
                };
                points.into_iter().map(|at| at.extend(0.0)).collect()
            }
            Content::Terrain(terrain, _) => {
                let [x, z] = [Vec3::X, Vec3::Z].map(|axis| axis * terrain.cell_size / 2.0);
                let out = corners.into_iter().zip([x + z, x - z, -x - z, z - x]);
                out.map(|(cell, way)| terrain.cell_to_local(cell, level) + way).collect()
            }
        };
        local.into_iter().map(|at| self.pose.transform_point3(at)).collect()
    }
}
