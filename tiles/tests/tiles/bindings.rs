//! The script functions of tile layers and terrains.

use filbert_ecs::prelude::*;
use filbert_scene::Transform;
use filbert_tiles::{Cells, Flips, Terrain, Tile, TileCollision, TileLayer};
use glam::{IVec2, Vec2, Vec3, ivec2, vec2};

use crate::rig::Scene;
use crate::rig::scripts::{Call, call};

/// A tile as C# sends it. The flips are horizontal, vertical, diagonal and hexagonal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
struct ScriptTile {
    index: u32,
    tileset: u8,
    flips: [bool; 4],
}

fn set_tile(world: &mut World, layer: Entity, cell: IVec2, tile: Option<ScriptTile>) -> Call<'_> {
    call(world, "TileLayer.SetTile/2").with(layer).with(cell).with(tile)
}

#[test]
fn a_tile_keeps_its_tileset_and_flips_on_the_way_in_and_out() {
    let world = &mut Scene::on(1).world;
    let (layer, cell) = (world.spawn((TileLayer::default(),)), ivec2(-3, 40));
    let tile = ScriptTile { index: 7, tileset: 2, flips: [true, false, true, false] };
    let stored = Tile::new(7).in_tileset(2).with_flips(Flips::HORIZONTAL | Flips::DIAGONAL);
    for (tile, stored) in [(Some(tile), stored), (None, Tile::EMPTY)] {
        set_tile(world, layer, cell, tile).run();
        assert_eq!(world.get::<TileLayer>(layer).unwrap().cells.get(cell), stored);
        let read = call(world, "TileLayer.GetTile/1").with(layer).with(cell);
        assert_eq!(read.get::<Option<ScriptTile>>(), tile);
    }
}

#[test]
fn filled_cells_are_listed_and_collide() {
    let world = &mut Scene::on(1).world;
    let layer = world.spawn((TileLayer { collision: TileCollision::Solid, ..Default::default() },));
    let fill = call(world, "TileLayer.Fill/3").with(layer).with(ivec2(2, 1)).with(ivec2(1, 1));
    fill.with(Some(ScriptTile::default())).run();
    let filled: Vec<IVec2> = call(world, "TileLayer.GetFilledCells/1").with(layer).get();
    assert_eq!(filled, [ivec2(1, 1), ivec2(2, 1)]);
    let collides = |x| call(world, "TileLayer.Collides/1").with(layer).with(ivec2(x, 1)).get();
    assert_eq!([2, 3].map::<_, bool>(collides), [true, false]);
}

#[test]
fn cells_and_points_convert_through_the_entitys_transform() {
    let world = &mut Scene::on(1).world;
    let transform = Transform::from_xyz(10.0, 0.0, 0.0).with_scale(Vec3::splat(2.0));
    let layer = world.spawn((transform, TileLayer::default()));
    let center: Vec2 = call(world, "TileLayer.CenterOf/1").with(layer).with(ivec2(1, 2)).get();
    assert_eq!(center, vec2(13.0, -5.0));
    let cell: IVec2 = call(world, "TileLayer.CellAt/1").with(layer).with(vec2(9.5, -4.5)).get();
    assert_eq!(cell, ivec2(-1, 2));
}

#[test]
fn a_tile_beyond_the_limits_is_refused_and_changes_nothing() {
    let world = &mut Scene::on(1).world;
    let layer = world.spawn((TileLayer::default(),));
    let too_high = ScriptTile { index: Tile::MAX_INDEX + 1, ..Default::default() };
    let refusal = set_tile(world, layer, IVec2::ZERO, Some(too_high)).refusal();
    assert_eq!(refusal, "A tile's index may be 1048574 at most.");
    let too_far = IVec2::splat(Cells::REACH);
    let refusal = set_tile(world, layer, too_far, Some(ScriptTile::default())).refusal();
    assert!(refusal.contains("cells from the origin"), "{refusal}");
    assert!(world.get::<TileLayer>(layer).unwrap().cells.is_empty());
}

#[test]
fn a_terrains_heights_are_read_and_written_as_rows_of_text() {
    let world = &mut Scene::on(1).world;
    let (terrain, rows) =
        (world.spawn((Terrain::default(),)), ["0,0: 1 2", "0,1: 3 4"].map(String::from));
    call(world, "Terrain.Cells=").with(terrain).with(rows.to_vec()).run();
    assert_eq!(world.get::<Terrain>(terrain).unwrap().cells.get(ivec2(0, 1)), Tile::new(3));
    assert_eq!(call(world, "Terrain.Cells/0").with(terrain).get::<Vec<String>>(), rows);
}
