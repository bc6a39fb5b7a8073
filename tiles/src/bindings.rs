//! Lets scripts read and change the cells of tile layers.

use filbert_ecs::prelude::*;
use filbert_ecs::query::{Reads, WorldView};
use filbert_scene::script_api::{ScriptApi, component, component_in, component_mut, placement_in};
use filbert_scene::{WorldTransform, portable};
use glam::{IVec2, Vec2};

use crate::{Flips, Terrain, Tile, TileCollision, TileLayer};

/// What a cell of a tile layer holds.
#[derive(Clone, Copy, Default, Reflect)]
#[reflect(name = "Tile")]
struct ScriptTile {
    /// Its index in its tileset, in reading order from 0.
    index: u32,
    /// Which of the layer's tilesets it is from.
    tileset: u8,
    /// Left and right swap.
    flip_x: bool,
    /// Top and bottom swap.
    flip_y: bool,
    /// The top right and bottom left swap, before the other flips.
    flip_diagonal: bool,
    /// Among hexagons, a turn of 120° clockwise.
    turn_hexagon: bool,
}

const SYSTEM_TILES: &str = "SystemTiles";
const FLIPS: [Flips; 4] = [Flips::HORIZONTAL, Flips::VERTICAL, Flips::DIAGONAL, Flips::HEXAGONAL];

pub(super) fn add(api: &mut ScriptApi) {
    // Cells have a compact encoding that C# can't read, so the functions below reach them instead.
    api.hide_field::<TileLayer>("cells").hide_field::<Terrain>("cells");
    api.add_system_parameter(
        SYSTEM_TILES,
        "Reads tile layers, as a parameter of a system. Each layer is where the last frame left it.",
        Reads::new().component::<TileLayer>().component::<WorldTransform>(),
    );
    api.add_property(
        "Terrain.Cells(this)",
        "The heights as rows of text, as in a scene file. A cell that isn't empty overrules the grid's.",
        |world: &mut World, entity: Entity| {
            let rows = component::<Terrain>(world, entity)?.cells.to_value();
            Vec::<String>::from_value(&rows).map_err(|error| error.to_string())
        },
        |world: &mut World, entity: Entity, rows: Vec<String>| {
            let cells = &mut component_mut::<Terrain>(world, entity)?.cells;
            cells.apply(&rows.to_value()).map_err(|error| error.in_field("cells").to_string())
        },
    );
    api.add_for_systems(
        SYSTEM_TILES,
        "TileLayer.GetTile(this, cell)",
        "The tile in a cell, or null. Columns count to the right, and rows downwards.",
        |world: WorldView<'_>, entity: Entity, cell: IVec2| {
            component_in(world, entity).map(|layer: &TileLayer| to_script(layer.cells.get(cell)))
        },
    )
    .add(
        "TileLayer.SetTile(this, cell, tile)",
        "Puts a tile in a cell. Null empties the cell.",
        |world: &mut World, entity: Entity, cell: IVec2, tile: Option<ScriptTile>| {
            let cells = &mut component_mut::<TileLayer>(world, entity)?.cells;
            cells.set(cell, from_script(tile)?).map_err(|full| full.to_string())
        },
    )
    .add(
        "TileLayer.Fill(this, from, to, tile)",
        "Sets every cell of the rectangle with these two corners.",
        |world: &mut World, entity: Entity, from: IVec2, to: IVec2, tile: Option<ScriptTile>| {
            let cells = &mut component_mut::<TileLayer>(world, entity)?.cells;
            cells.fill(from, to, from_script(tile)?).map_err(|full| full.to_string())
        },
    )
    .add_for_systems(
        SYSTEM_TILES,
        "TileLayer.Collides(this, cell)",
        "Whether bodies collide with the tile in a cell.",
        |world: WorldView<'_>, entity: Entity, cell: IVec2| {
            let collides = |layer: &TileLayer| {
                *layer.collision_of(layer.cells.get(cell)) != TileCollision::None
            };
            component_in(world, entity).map(collides)
        },
    )
    .add_for_systems(
        SYSTEM_TILES,
        "TileLayer.CellAt(this, point)",
        "Returns the cell that contains a point in the world.",
        |world: WorldView<'_>, entity: Entity, point: Vec2| {
            let matrix = placement_in(world, entity);
            let local =
                portable::inverse(matrix).transform_point3(point.extend(matrix.translation.z));
            component_in(world, entity)
                .map(|layer: &TileLayer| layer.layout.local_to_cell(local.truncate()))
        },
    )
    .add_for_systems(
        SYSTEM_TILES,
        "TileLayer.CenterOf(this, cell)",
        "Returns the world position of a cell's centre.",
        |world: WorldView<'_>, entity: Entity, cell: IVec2| {
            let local = component_in(world, entity)
                .map(|layer: &TileLayer| layer.layout.cell_to_local(cell));
            local.map(|local| {
                placement_in(world, entity).transform_point3(local.extend(0.0)).truncate()
            })
        },
    )
    .add_for_systems(
        SYSTEM_TILES,
        "TileLayer.GetFilledCells(this, out cells)",
        "Refills a list with every cell that holds a tile.",
        |world: WorldView<'_>, entity: Entity, cells: &mut Vec<IVec2>| {
            let filled = component_in(world, entity).map(|layer: &TileLayer| layer.cells.iter());
            filled.map(|filled| cells.extend(filled.map(|(cell, _)| cell)))
        },
    );
}

fn to_script(tile: Tile) -> Option<ScriptTile> {
    let [flip_x, flip_y, flip_diagonal, turn_hexagon] = FLIPS.map(|it| tile.flips().contains(it));
    let (index, tileset) = (tile.index()?, tile.tileset());
    Some(ScriptTile { index, tileset, flip_x, flip_y, flip_diagonal, turn_hexagon })
}

fn from_script(parts: Option<ScriptTile>) -> Result<Tile, String> {
    let Some(parts) = parts else { return Ok(Tile::EMPTY) };
    if parts.index > Tile::MAX_INDEX {
        return Err(format!("A tile's index may be {} at most.", Tile::MAX_INDEX));
    }
    let wanted = [parts.flip_x, parts.flip_y, parts.flip_diagonal, parts.turn_hexagon];
    let flips = FLIPS.into_iter().zip(wanted).filter(|&(_, is_wanted)| is_wanted);
    let flips = flips.fold(Flips::NONE, |all, (flip, _)| all | flip);
    Ok(Tile::new(parts.index).in_tileset(parts.tileset).with_flips(flips))
}
