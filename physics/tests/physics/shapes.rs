//! Each kind of collider, and what a platformer is made of.

use filbert_ecs::prelude::*;
use filbert_physics::components::*;
use filbert_physics::{cast, mass};
use filbert_scene::*;
use filbert_tiles::*;
use glam::{IVec2, Quat, Vec2};

use crate::rig::*;

fn a_concave_polygon_has_its_true_mass_and_hollow() {
    let (mut rig, _) = Rig::with_floor();
    let arch = rig.world.spawn((at(0.0, 1.5), dynamic(), arch()));
    let pebble = rig.block(BodyKind::Dynamic, sized(0.0, 0.2, 0.4, 0.4));
    rig.steps(120);
    assert_near(rig.position(arch), [0.0, 0.5], SLOP);
    assert_near(rig.position(pebble), [0.0, 0.2], SLOP);
    assert!((mass(&rig.world, arch).unwrap() - 1.5).abs() < 1e-4);
}

fn random_stars_are_split_without_losing_area() {
    let mut dice = Dice(7);
    for corners in (3..60).step_by(2) {
        let turn = std::f32::consts::TAU / corners as f32 * [1.0, -1.0][dice.roll(2)];
        let radii: Vec<f32> =
            (0..corners).map(|_| [1.0, 2.0, 2.0, 2.0, 3.5][dice.roll(5)]).collect();
        let points =
            (0..corners).map(|it| Vec2::from_angle(turn * it as f32) * radii[it]).collect();
        let area: f32 = (0..corners).map(|it| radii[it] * radii[(it + 1) % corners]).sum();
        let mut rig = Rig::new();
        let star = rig.world.spawn((
            at(0.0, 0.0),
            dynamic(),
            PolygonCollider { points, ..Default::default() },
        ));
        rig.steps(1);
        let share = mass(&rig.world, star).unwrap() / (area * turn.abs().sin() / 2.0);
        assert!((share - 1.0).abs() < 1e-3, "{corners} corners: {share}");
    }
}

fn a_chain_holds_from_above_even_when_mirrored() {
    for x_scale in [1.0, -1.0] {
        let mut rig = Rig::new();
        let points = [-8.0, -1.0, 0.0, 0.0, 1.0, 8.0].map(|x| Vec2::new(x, 0.0)).to_vec();
        let chain = ChainCollider { points, ..ChainCollider::default() };
        rig.world.spawn((sized(0.0, 0.0, x_scale, 1.0), RigidBody::default(), chain));
        let block = rig.block(BodyKind::Dynamic, at(0.0, -2.0));
        rig.edit(block, |it: &mut RigidBody| it.linear_velocity.y = 10.0);
        rig.steps(180);
        assert!((rig.position(block).y - 0.5).abs() < SLOP, "{}", rig.position(block));
    }
}

fn a_chain_on_a_dynamic_body_passes_through_other_edges() {
    let mut rig = Rig::new();
    rig.world.spawn((at(0.0, 0.0), solid_tiles([-2, 0], [2, 0])));
    let wire = rig.world.spawn((at(0.0, 1.0), dynamic(), ChainCollider::default()));
    rig.steps(60);
    assert_near(rig.position(wire), [0.0, 1.0 - fall(60)], SLOP);
}

fn colliders_on_children_are_part_of_the_nearest_body() {
    let (mut rig, floor) = Rig::with_floor();
    let table = rig.world.spawn((sized(0.0, 4.0, 2.0, 2.0), dynamic(), BoxCollider::default()));
    let legs = [-1.0, 1.0].map(|x| {
        let rotation = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        let leg = rig
            .world
            .spawn((sized(x, -1.0, 1.0, 0.5).with_rotation(rotation), BoxCollider::default()));
        rig.world.set_parent(leg, Some(table), Keep::Local).unwrap();
        leg
    });
    rig.steps(120);
    assert_near(rig.position(table), [0.0, 3.0], SLOP);
    assert!((mass(&rig.world, table).unwrap() - 8.0).abs() < 1e-4);
    let mut touched: Vec<_> =
        rig.contacts().iter().map(|it| (it.a.entity, it.b.entity, it.b.body)).collect();
    touched.sort();
    touched.dedup();
    assert_eq!((touched, rig.stats().moved), (legs.map(|leg| (floor, leg, table)).to_vec(), 0));

    legs.into_iter().for_each(|leg| rig.edit(leg, |it: &mut Transform| it.translation.y = -0.5));
    rig.steps(90);
    assert_near(rig.position(table), [0.0, 2.0], SLOP);
    rig.world.set_enabled(legs[0], false).unwrap();
    rig.world.set_parent(legs[1], None, Keep::World).unwrap();
    rig.steps(90);
    assert_near(rig.position(table), [0.0, 1.0], SLOP);
    assert_eq!(mass(&rig.world, table), Some(4.0));
}

/// A layer whose tile 0 is solid, 1 one-way, 2 a slope up to the right, and 3 a slab half as high.
fn level(rig: &mut Rig, runs: &[([i32; 2], [i32; 2], u32)]) -> Entity {
    let outline = |points: &[[f32; 2]]| TileCollision::Polygons {
        outlines: vec![points.iter().map(|&it| it.into()).collect()],
    };
    let slope = outline(&[[0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
    let slab = outline(&[[0.0, 0.5], [1.0, 0.5], [1.0, 1.0], [0.0, 1.0]]);
    let info =
        |(collision, index)| TileInfo { index, collision: Some(collision), ..TileInfo::default() };
    let tiles = [TileCollision::OneWay, slope, slab].into_iter().zip(1..).map(info).collect();
    let mut layer = TileLayer::new(Tileset { tiles, ..Tileset::default() });
    layer.collision = TileCollision::Solid;
    for &(from, to, tile) in runs {
        layer.cells.fill(from.into(), to.into(), Tile::new(tile)).unwrap();
    }
    rig.world.spawn((at(0.0, 0.0), layer))
}

/// An upright player, 1 m tall: a capsule where the solver has them.
fn player(rig: &mut Rig, x: f32, y: f32) -> Entity {
    let player = rig.world.spawn((at(x, y), RigidBody { fixed_rotation: true, ..dynamic() }));
    let slim = BoxCollider { half_extents: Vec2::new(0.25, 0.5), ..BoxCollider::default() };
    match solver() {
        Solver::Box2dV3 => rig.world.insert_one(player, CapsuleCollider::default()).unwrap(),
        _ => rig.world.insert_one(player, slim).unwrap(),
    }
    player
}

fn is_grounded(rig: &Rig, player: Entity) -> bool {
    let probe = Probe::capsule(rig.position(player), 0.24, 1.0);
    cast(&rig.world, probe, Vec2::new(0.0, -0.05), ColliderFilter::ignoring(player))
        .unwrap()
        .is_some()
}

fn a_box_slides_over_tiles_without_catching() {
    let mut rig = Rig::new();
    level(&mut rig, &[([0, 0], [99, 3], 0)]);
    let block = rig.block(BodyKind::Dynamic, at(1.0, 0.5));
    rig.edit(block, |it: &mut BoxCollider| it.material.friction = 0.0);
    rig.edit(block, |it: &mut RigidBody| (it.linear_velocity.x, it.gravity_scale) = (20.0, 10.0));
    rig.steps(240);
    assert_near(rig.position(block), [81.0, 0.5], SLOP);
}

fn tiles_are_merged_into_their_outer_edges_and_follow_edits() {
    let mut rig = Rig::new();
    let map = level(
        &mut rig,
        &[([0, 0], [9, 0], 0), ([2, -1], [2, -1], 2), ([3, -1], [4, -1], 0), ([5, -1], [6, -1], 3)],
    );
    // Ten edges, each with its tick: the floor's five, the slope, two tops and two steps down.
    let mut lines = 0;
    filbert_physics::outline(&rig.world, map, &mut |_, _, _| lines += 1);
    assert_eq!(lines, 2 * 10);
    let hero = player(&mut rig, 8.5, 1.0);
    rig.steps(90);
    for (x, height) in [(1.5, 0.0), (2.25, 0.25), (4.0, 1.0), (6.0, 0.5)] {
        let hit = cast(
            &rig.world,
            Probe::point(Vec2::new(x, 5.0)),
            Vec2::Y * -9.0,
            ColliderFilter::default(),
        );
        assert_near(hit.unwrap().unwrap().point, [x, height], 1e-4);
    }
    assert!(is_grounded(&rig, hero) && rig.stats().moved == 0);
    rig.edit(map, |it: &mut TileLayer| it.cells.set(IVec2::new(8, 0), Tile::EMPTY).unwrap());
    rig.steps(60);
    assert!(rig.position(hero).y < -3.0 && !is_grounded(&rig, hero));
}

fn tiles_have_their_layers_friction() {
    let mut rig = Rig::new();
    let map = level(&mut rig, &[([0, 0], [99, 0], 0)]);
    rig.edit(map, |it: &mut TileLayer| it.material.friction = 0.02);
    let block = rig.block(BodyKind::Dynamic, at(1.0, 0.5));
    rig.steps(20);
    rig.edit(block, |it: &mut RigidBody| it.linear_velocity.x = 4.0);
    rig.steps(120);
    // The mean of 0.02 and the block's 0.5 is 0.1.
    assert_near(rig.body(block).linear_velocity, [4.0 - 0.1 * 9.8 * 2.0, 0.0], 0.02);
}

fn edits_at_the_borders_of_chunks_move_the_ground() {
    let (mut rig, mut dice) = (Rig::new(), Dice(3));
    let map = level(&mut rig, &[([28, 28], [35, 35], 0)]);
    for _ in 0..150 {
        let cell = IVec2::new(dice.roll(4) as i32, dice.roll(4) as i32) + 30;
        let tile = [Tile::EMPTY, Tile::new(0)][dice.roll(2)];
        rig.edit(map, |it: &mut TileLayer| it.cells.set(cell, tile).unwrap());
        rig.steps(1);
        // From each empty cell, a ray meets a neighbour just if that is filled.
        let layer = rig.world.get::<TileLayer>(map).unwrap();
        let cells = (0..16).map(|index| IVec2::new(index % 4, index / 4) + 30);
        for cell in cells.filter(|&cell| layer.cells.get(cell).is_empty()) {
            for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| cell + way) {
                let [from, to] = [cell, next].map(|it| layer.layout.cell_to_local(it));
                let hit =
                    cast(&rig.world, Probe::point(from), to - from, ColliderFilter::default());
                assert_eq!(hit.unwrap().is_none(), layer.cells.get(next).is_empty(), "{next}");
            }
        }
    }
}

fn a_one_way_platform_holds_only_those_who_clear_it() {
    // Each platform's top is at y = 2.
    type Build = fn(&mut Rig);
    let platforms: [Build; 2] = [
        |rig| _ = level(rig, &[([-2, -2], [2, -2], 1)]),
        |rig| {
            let platform = rig.block(BodyKind::Static, sized(0.0, 1.75, 4.0, 0.5));
            rig.world.insert_one(platform, OneWay::default()).unwrap();
        },
    ];
    for (build, jump) in
        platforms.into_iter().flat_map(|it| [1.2, 1.8, 2.2, 9.0].map(|jump| (it, jump)))
    {
        let (mut rig, floor) = Rig::with_floor();
        build(&mut rig);
        let hero = player(&mut rig, 0.0, 0.51);
        rig.edit(hero, |it: &mut RigidBody| it.linear_velocity.y = (2.0 * G * jump).sqrt());
        for _ in 0..200 {
            rig.steps(1);
            let feet = rig.position(hero).y - 0.5;
            assert!(!(0.1..1.9).contains(&feet) || !is_grounded(&rig, hero), "{jump}: {feet}");
        }
        assert_near(rig.position(hero), [0.0, if jump > 2.0 { 2.5 } else { 0.5 }], SLOP);
        let landings = rig.contacts().into_iter().filter(|it| it.a.entity != floor).count();
        assert!(
            landings == usize::from(jump > 2.0) && is_grounded(&rig, hero),
            "{jump}: {landings}"
        );
    }
}

fn a_player_walks_from_solid_tiles_over_one_way_ones() {
    let mut rig = Rig::new();
    level(&mut rig, &[([0, 0], [2, 0], 0), ([3, 0], [5, 0], 1), ([6, 0], [12, 0], 0)]);
    let hero = player(&mut rig, 0.5, 0.5);
    for _ in 0..180 {
        rig.edit(hero, |it: &mut RigidBody| it.linear_velocity.x = 3.0);
        rig.steps(1);
        assert!(is_grounded(&rig, hero), "at {}", rig.position(hero));
    }
    assert!(rig.position(hero).x > 9.0, "{}", rig.position(hero));
}

fn a_moving_one_way_platform_carries_its_rider_however_slowly() {
    for velocity in [Vec2::new(1.0, 2.0), Vec2::new(-1.0, -1.0), Vec2::new(0.03, 0.0)] {
        let mut rig = Rig::new();
        let lift = rig.block(BodyKind::Kinematic, sized(0.0, -0.1, 4.0, 0.2));
        rig.world.insert_one(lift, OneWay::default()).unwrap();
        rig.edit(lift, |it: &mut RigidBody| it.linear_velocity = velocity);
        let hero = player(&mut rig, 0.0, 2.0);
        rig.steps(240);
        assert_near(rig.body(hero).linear_velocity, velocity.into(), 0.005);
        assert!(
            (rig.position(hero).y - 4.0 * velocity.y - 0.5).abs() < SLOP && is_grounded(&rig, hero)
        );
    }
}

fn what_a_solver_lacks_is_refused_by_naming_the_other() {
    let mut rig = Rig::with_threads(2);
    player(&mut rig, 0.0, 0.0);
    rig.world.spawn((at(5.0, 0.0), dynamic(), CapsuleCollider::default()));
    let winch = DistanceJoint {
        length: Some(1.0),
        motor: Some(JointMotor::default()),
        ..Default::default()
    };
    rig.world.spawn((at(9.0, 0.0), dynamic(), winch));
    rig.steps(2);
    rig.world.restore(&rig.world.snapshot().unwrap()).unwrap();
    let mut told = messages();
    told.sort();
    told.dedup();
    assert_eq!(told.len(), if solver() == Solver::Box2dV2 { 4 } else { 0 }, "{told:#?}");
    assert!(told.iter().all(|message| message.contains("Box2dV3")), "{told:#?}");
}

on_each_solver!(
    a_concave_polygon_has_its_true_mass_and_hollow,
    random_stars_are_split_without_losing_area,
    a_chain_holds_from_above_even_when_mirrored,
    a_chain_on_a_dynamic_body_passes_through_other_edges,
    colliders_on_children_are_part_of_the_nearest_body,
    a_box_slides_over_tiles_without_catching,
    tiles_are_merged_into_their_outer_edges_and_follow_edits,
    tiles_have_their_layers_friction,
    edits_at_the_borders_of_chunks_move_the_ground,
    a_one_way_platform_holds_only_those_who_clear_it,
    a_player_walks_from_solid_tiles_over_one_way_ones,
    a_moving_one_way_platform_carries_its_rider_however_slowly,
    what_a_solver_lacks_is_refused_by_naming_the_other,
);
