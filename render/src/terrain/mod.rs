//! Terrain, which is a grid of heights drawn as instances of a few quarter-tile meshes.

mod pieces;

use filbert_scene::{Color, Mesh, MeshRenderer};
use filbert_tiles::{Terrain, TilePiece, TileQuarter};
use glam::{Affine3A, IVec2, Mat3, Vec3};

use crate::{MeshSource, MeshWriter};
use pieces::BuiltInPieces;

/// The most meshes in one terrain, which is about 700 by 700 cells of rough ground.
const MAX_PIECES: usize = 1 << 21;
/// The fraction of a level's height that a wall fills when it has a rim on top.
const CAPPED_WALL_HEIGHT: f32 = 0.8;
/// The tops of alternate cells are darkened by this factor, so that the grid is visible.
const CHECKER_SHADE: f32 = 0.965;

impl MeshSource for Terrain {
    const NAME: &'static str = "terrain";

    fn write(&self, out: &mut MeshWriter<'_>) {
        if !self.visible {
            return;
        }
        let grid = self.grid.id().map(|_| out.assets().get(self.grid));
        let in_grid = |cell: IVec2| {
            let (grid, at) = (grid.as_ref()?, glam::UVec2::try_from(cell).ok()?);
            (at.x < grid.width && at.y < grid.height)
                .then(|| grid.cells[(at.y * grid.width + at.x) as usize])
        };
        let height = |cell| {
            self.cells
                .get(cell)
                .index()
                .or_else(|| in_grid(cell))
                .unwrap_or(0)
                .min(Self::MAX_HEIGHT)
        };
        let (columns, rows) =
            grid.as_ref().map_or((0, 0), |it| (it.width as i32, it.height as i32));
        let grid_cells = (0..rows).flat_map(|y| (0..columns).map(move |x| IVec2::new(x, y)));
        let own_cells =
            self.cells.iter().map(|(cell, _)| cell).filter(|&cell| in_grid(cell).is_none());

        let built_in = BuiltInPieces::of(out.assets());
        for cell in grid_cells.chain(own_cells).filter(|&cell| height(cell) > 0) {
            if out.meshes.len() >= MAX_PIECES {
                log::warn!("a terrain draws at most {MAX_PIECES} pieces; the rest are left out");
                break;
            }
            let neighbours: [u32; 9] = std::array::from_fn(|at| {
                height(cell + IVec2::new(at as i32 % 3, at as i32 / 3) - 1)
            });
            write_cell(self, &built_in, cell, neighbours, out);
        }
    }
}

/// Writes the pieces of one cell. Each level is auto-tiled separately, against the neighbours that
/// are at least as high. `neighbours` holds the heights of the 3 by 3 cells around this one.
fn write_cell(
    terrain: &Terrain,
    built_in: &BuiltInPieces,
    cell: IVec2,
    neighbours: [u32; 9],
    out: &mut MeshWriter<'_>,
) {
    let shade = if (cell.x + cell.y) & 1 == 0 { 1.0 } else { CHECKER_SHADE };
    let Color { r, g, b, a } = terrain.top_color;
    let top_color = Color::rgba(r * shade, g * shade, b * shade, a);
    let lowest = neighbours.into_iter().min().unwrap_or(0).max(1);
    let mut above = [None; 4];
    for level in (lowest..=neighbours[4]).rev() {
        let quarters =
            TileQuarter::of_cell(|step| neighbours[(step.y * 3 + step.x + 4) as usize] >= level);
        for ((quarter, corner), above) in
            quarters.into_iter().zip(TileQuarter::CORNERS).zip(&mut above)
        {
            let is_covered = above.replace(quarter) == Some(quarter);
            let mut push = |mesh, color, height: f32| {
                let renderer =
                    MeshRenderer { material: terrain.material, color, ..MeshRenderer::new(mesh) };
                out.mesh(
                    &renderer,
                    piece_transform(terrain, cell, corner, level, quarter.turns, height),
                );
            };
            match (&terrain.pieces, quarter.piece) {
                (_, TilePiece::Interior) if is_covered => {}
                (Some(own), piece) => push(own.mesh(piece), Color::WHITE, 1.0),
                (None, piece) => {
                    let mesh = |model| Mesh::Model { model, index: 0 };
                    if !is_covered {
                        push(mesh(built_in.top(piece)), top_color, 1.0);
                    }
                    if let Some(wall) = built_in.wall(piece) {
                        push(
                            mesh(wall),
                            terrain.side_color,
                            if is_covered { 1.0 } else { CAPPED_WALL_HEIGHT },
                        );
                    }
                }
            }
        }
    }
}

fn piece_transform(
    terrain: &Terrain,
    cell: IVec2,
    corner: IVec2,
    level: u32,
    turns: u8,
    height: f32,
) -> Affine3A {
    let center = (cell.as_vec2() + 0.5 + corner.as_vec2() / 4.0) * terrain.cell_size;
    let x_axis =
        [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z][usize::from(turns)] * terrain.cell_size / 2.0;
    let axes =
        Mat3::from_cols(x_axis, Vec3::Y * terrain.level_height * height, x_axis.cross(Vec3::Y));
    let floor = (level - 1) as f32 * terrain.level_height;
    Affine3A::from_mat3_translation(axes, Vec3::new(center.x, floor, center.y))
}
