//! An edit to a tile layer costs what it changes, and leaves the ground that a fresh start would.

use filbert_ecs::prelude::*;
use filbert_physics::cast;
use filbert_physics::components::*;
use filbert_scene::*;
use filbert_tiles::*;
use glam::{IVec2, Vec2};

use crate::meter::Meter;
use crate::rig::*;

/// Every other cell of every other row is solid, so it has an edge for each cell.
fn pillars(width: i32) -> TileLayer {
    let mut layer = solid_tiles([0, 0], [0, 0]);
    let row = [Tile::new(0), Tile::EMPTY].repeat(width as usize / 2);
    (0..4).for_each(|y| layer.cells.set_row(IVec2::new(0, 2 * y), &row).unwrap());
    layer
}

fn an_edit_allocates_no_more_in_a_wide_layer() {
    let [narrow, wide] = [64, 640].map(|width| {
        let mut rig = Rig::new();
        let map = rig.world.spawn((at(0.0, 0.0), pillars(width)));
        let meter = Box::leak(Box::new(Meter::new()));
        let edit = |rig: &mut Rig| {
            for tile in [Tile::EMPTY, Tile::new(0)] {
                rig.edit(map, |it: &mut TileLayer| it.cells.set(IVec2::new(4, 4), tile).unwrap());
                rig.steps(1);
            }
        };
        edit(&mut rig);
        edit(&mut rig);
        meter.watch(rig.world.pool());
        edit(&mut rig);
        meter.allocations()
    });
    assert!(narrow > 0 && wide <= narrow + narrow / 10, "{narrow}, and {wide}");
}

fn random_edits_leave_the_ground_of_a_fresh_layer() {
    let hexagonal = CellShape::Hexagonal { stagger: Stagger::OddRows, side: 0.5 };
    let staggered = CellShape::Staggered { stagger: Stagger::EvenColumns };
    for shape in [CellShape::Orthogonal, CellShape::Isometric, hexagonal, staggered] {
        let (mut rig, mut dice) = (Rig::new(), Dice(5));
        let mut layer = solid_tiles([-3, -3], [2, 2]);
        layer.layout.shape = shape;
        let (layout, map) = (layer.layout, rig.world.spawn((at(0.0, 0.0), layer)));
        let cells = || (0..36).map(|index| IVec2::new(index % 6, index / 6) - 3);
        for _ in 0..40 {
            let (cell, tile) = (cells().nth(dice.roll(36)).unwrap(), dice.roll(3) == 0);
            let tile = if tile { Tile::new(0) } else { Tile::EMPTY };
            rig.edit(map, |it: &mut TileLayer| it.cells.set(cell, tile).unwrap());
            rig.steps(1);
        }
        let hits = |world: &World| -> Vec<_> {
            let rays = cells().flat_map(|cell| (0..7).map(move |turn| (cell, turn as f32 + 0.1)));
            let hit = |(cell, angle)| {
                let from = Probe::point(layout.cell_to_local(cell));
                cast(world, from, Vec2::from_angle(angle) * 3.0, ColliderFilter::default()).unwrap()
            };
            rays.map(hit).collect()
        };
        let mut fresh = rig.world.fork().unwrap();
        filbert_physics::sync(&mut fresh).unwrap();
        assert_eq!(hits(&rig.world), hits(&fresh), "{shape:?}");
        assert!(hits(&fresh).iter().flatten().count() > 50);
    }
}

fn a_layer_of_thousands_of_edges_moves_and_is_joined_as_one_body() {
    let mut rig = Rig::new();
    let map = rig.world.spawn((at(0.0, 0.0), pillars(320)));
    let [resting, hinged] =
        [316.5, 318.5].map(|x| rig.block(BodyKind::Dynamic, sized(x, 0.3, 0.5, 0.5)));
    let attach = Attachment { to: Some(map), ..Attachment::default() };
    let slide = PrismaticJoint { attach, axis: Vec2::Y, ..Default::default() };
    rig.world.insert_one(hinged, slide).unwrap();
    rig.steps(45);
    assert_near(rig.position(resting), [316.5, 0.25], SLOP);
    assert!(rig.position(hinged).y < -2.0, "{}", rig.position(hinged));
    rig.edit(map, |it: &mut Transform| it.translation.y = -0.5);
    rig.steps(45);
    assert_near(rig.position(resting), [316.5, -0.25], SLOP);
    rig.world.despawn(map).unwrap();
    rig.steps(45);
    assert!(rig.position(resting).y < -2.0 && rig.stats().bodies == 2);
}

on_each_solver!(
    an_edit_allocates_no_more_in_a_wide_layer,
    random_edits_leave_the_ground_of_a_fresh_layer,
    a_layer_of_thousands_of_edges_moves_and_is_joined_as_one_body,
);
