//! Builds a tile layer with automatic tiling, and edits it while the game runs.
//!
//! The left mouse button paints ground, and the right one erases it.
//!
//! `cargo run --example tiles`

use std::process::ExitCode;

use filbert::assets::Assets;
use filbert::prelude::*;
use filbert::scene::{AutoTile, CellsFull, Screen, Tile, TileInfo, Tileset};

const ATLAS: &str = "../../samples/platformer/textures/tiles.png";

// Tiles are numbered in reading order, from the atlas's top left.
const GROUND: Tile = Tile::new(0);
const FLOWERS: Tile = Tile::new(11);

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(_: &mut World, schedule: &mut Schedule) {
    schedule.add(Stage::Start, set_up).add(Stage::Update, paint);
}

fn set_up(assets: Res<Assets>, mut commands: Commands) -> Result<(), CellsFull> {
    let sky = Color::rgb(0.55, 0.78, 0.95);
    commands.spawn((Transform::default(), Camera { clear_color: sky, ..Camera::default() }));

    // The ground tile is pieced together from tiles 0 to 4, so that it joins its neighbours.
    let auto = AutoTile::Cut {
        outer_corners: 0,
        interior: 1,
        horizontal: 2,
        vertical: 3,
        inner_corners: 4,
    };
    let mut tileset = Tileset::new(assets.id_of(ATLAS).into(), UVec2::splat(96));
    tileset.tiles.push(TileInfo { index: 0, auto, ..TileInfo::default() });

    // A cell is one unit wide. Columns count to the right, and rows count down.
    let mut layer = TileLayer::new(tileset);
    layer.cells.fill(IVec2::new(-7, 2), IVec2::new(6, 3), GROUND)?;
    layer.cells.fill(IVec2::new(2, -1), IVec2::new(4, 1), GROUND)?;
    layer.cells.set(IVec2::new(-3, 1), FLOWERS)?;
    commands.spawn((Name::new("Ground"), Transform::default(), layer));
    Ok(())
}

fn paint(
    input: Res<Input>,
    screen: Res<Screen>,
    cameras: Query<(&Camera, &WorldTransform)>,
    mut layers: Query<&mut TileLayer>,
) -> Result<(), CellsFull> {
    let tile = match (input.is_down(MouseButton::Left), input.is_down(MouseButton::Right)) {
        (true, _) => GROUND,
        (_, true) => Tile::EMPTY,
        _ => return Ok(()),
    };
    let pointer = cameras.single().and_then(|(camera, transform)| {
        camera.view(transform.0, screen.size).screen_to_world(input.cursor(), 0.0)
    });
    let Some(pointer) = pointer else { return Ok(()) };
    for layer in layers.iter_mut() {
        // The layer is at the origin, so its local space is the same as world space.
        let cell = layer.layout.local_to_cell(pointer.truncate());
        layer.cells.set(cell, tile)?;
    }
    Ok(())
}
