//! Terrain.

use std::f32::consts::FRAC_PI_2;

use filbert::scene::{
    AmbientLight, Color, Mesh, Projection, Terrain, TerrainPieces, Tile, Transform,
};
use filbert_assets::model::{MeshPart, Model};
use filbert_render::pick;
use glam::{Affine3A, IVec2, Quat, Vec3, ivec2, vec3};

use crate::studio::*;

const AROUND: [(i32, i32); 8] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// Blocks of 4 by 4 cells, one for each neighbourhood.
fn is_filled(cell: IVec2) -> bool {
    let (block, step) = (cell >> 2_i32, (cell & 3) - 1);
    let bit = AROUND.iter().position(|&it| it == step.into());
    step == IVec2::ZERO || bit.is_some_and(|bit| (block.y * 16 + block.x) >> bit & 1 == 1)
}

/// Looks down on all neighbourhoods, at four pixels a cell.
fn show_all(studio: &mut Studio, mut terrain: Terrain) {
    for cell in (0..64 * 64).map(|at| ivec2(at % 64, at / 64)).filter(|&cell| is_filled(cell)) {
        terrain.cells.set(cell, Tile::new(1)).unwrap();
    }
    studio.world.spawn((
        Transform::IDENTITY,
        terrain,
        AmbientLight { intensity: 1.0, ..Default::default() },
    ));
    let above = Affine3A::from_rotation_translation(
        Quat::from_rotation_x(-FRAC_PI_2),
        vec3(32.0, 9.0, 32.0),
    );
    studio.look(above, Projection::Orthographic { height: 64.0, near: 0.0, far: 20.0 });
}

#[test]
fn a_users_pieces_fit_all_256_neighbourhoods() {
    let mut studio = Studio::new(256, 256);
    // Each piece is made of 2 by 2 squares, less the ones that touch an open side or corner.
    let piece = |name: &str, squares: &[(f32, f32)]| {
        let mut part = MeshPart::default();
        for &(x, z) in squares {
            let first = part.positions.len() as u32;
            part.positions.extend([
                [x, 1.0, z],
                [x, 1.0, z + 0.5],
                [x + 0.5, 1.0, z + 0.5],
                [x + 0.5, 1.0, z],
            ]);
            part.indices.extend([0, 1, 2, 0, 2, 3].map(|index| first + index));
        }
        Mesh::Model {
            model: studio.assets.add(name, Model::from_parts(vec![part]).unwrap()),
            index: 0,
        }
    };
    let squares = [(0.0, 0.0), (-0.5, 0.0), (0.0, -0.5), (-0.5, -0.5)];
    let pieces = TerrainPieces {
        interior: piece("interior", &squares),
        edge: piece("edge", &squares[..2]),
        outer_corner: piece("outer", &squares[..1]),
        inner_corner: piece("inner", &squares[..3]),
    };
    show_all(&mut studio, Terrain { pieces: Some(pieces), ..Terrain::default() });
    let picture = studio.draw();
    for pixel in (0..256 * 256).map(|at| ivec2(at % 256, at / 256)) {
        let is_inside = AROUND
            .into_iter()
            .chain([(0, 0)])
            .all(|step| is_filled((pixel + IVec2::from(step)) >> 2_i32));
        assert_eq!(picture.pixel(pixel.x as u32, pixel.y as u32) != BLACK, is_inside, "{pixel}");
    }
    assert!(studio.stats().draw_calls <= 4);
}

#[test]
fn the_built_in_pieces_cover_their_cells_with_no_gap() {
    let mut studio = Studio::new(512, 512);
    show_all(
        &mut studio,
        Terrain { top_color: color(GREEN), side_color: color(RED), ..Terrain::default() },
    );
    let picture = studio.draw();
    for pixel in (0..512 * 512).map(|at| ivec2(at % 512, at / 512)) {
        let filled = |step: (i32, i32)| is_filled((pixel + IVec2::from(step)) >> 3_i32);
        let [red, green, ..] = picture.pixel(pixel.x as u32, pixel.y as u32);
        if AROUND.into_iter().all(filled) {
            assert!(green > 100 && red < 50, "{pixel}");
        } else if !filled((0, 0)) {
            assert_eq!([red, green], [0; 2], "{pixel}");
        }
    }
}

#[test]
fn heights_stack_and_own_cells_overrule_the_grid_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("hills.grid");
    std::fs::write(&file, "1 3 0 2\n").unwrap();
    let mut studio = Studio::new(32, 32);
    let grid = studio.assets.id_of(&file).into();
    let terrain = Terrain {
        grid,
        cell_size: 8.0,
        level_height: 8.0,
        side_color: Color::WHITE,
        ..Terrain::default()
    };
    let entity = studio.world.spawn((
        at(Vec3::NEG_Z * 20.0),
        terrain,
        AmbientLight { intensity: 1.0, ..Default::default() },
    ));
    let heights = |studio: &mut Studio| {
        let picture = studio.draw();
        [4, 12, 20, 28].map(|x| (0..32).filter(|&y| picture.pixel(x, y) != BLACK).count())
    };
    assert_eq!(heights(&mut studio), [8, 24, 0, 16]);
    assert_eq!([12, 20].map(|x| pick(&studio.world, x, 20).unwrap()), [Some(entity), None]);
    let cells = &mut studio.world.get_mut::<Terrain>(entity).unwrap().cells;
    cells.set_row(ivec2(1, 0), &[Tile::new(0), Tile::new(4)]).unwrap();
    assert_eq!(heights(&mut studio), [8, 0, 32, 16]);
}
