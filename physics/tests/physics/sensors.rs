//! A sensor notices all that it crosses and all that crosses it, at any speed.

use filbert_ecs::prelude::*;
use filbert_physics::components::BodyKind::{Dynamic, Kinematic, Static};
use filbert_physics::components::TouchPhase::{Began, Ended};
use filbert_physics::components::*;
use filbert_physics::overlap;
use filbert_scene::*;
use filbert_tiles::*;
use glam::{IVec2, Vec2};

use crate::rig::*;

fn moving(kind: BodyKind, x: f32, y: f32) -> RigidBody {
    RigidBody { linear_velocity: Vec2::new(x, y), ..RigidBody::new(kind) }
}

fn sensed_phases(rig: &Rig) -> Vec<TouchPhase> {
    rig.sensed().iter().map(|event| event.phase).collect()
}

/// Sensors elsewhere, so that there are more of them than bodies that move.
fn add_coins(rig: &mut Rig, count: usize) {
    for index in 0..count {
        rig.world.spawn((at(index as f32 * 2.0, 500.0), CircleCollider::default(), Sensor));
    }
}

fn a_fast_sensor_enters_and_leaves_each_kind_of_target_once() {
    // Each begins at about x = 4, and reaches from y = -1 to 1.
    type Build = fn(&mut Rig) -> Entity;
    let targets: [(&str, Build); 7] = [
        ("static", |rig| rig.block(Static, sized(4.0, 0.0, 0.02, 2.0))),
        ("kinematic", |rig| rig.block(Kinematic, sized(4.0, 0.0, 0.02, 2.0))),
        ("dynamic", |rig| rig.block(Dynamic, sized(4.0, 0.0, 0.02, 2.0))),
        ("circle", |rig| rig.world.spawn((sized(4.0, 0.0, 0.1, 0.1), CircleCollider::default()))),
        ("arch", |rig| rig.world.spawn((at(5.0, 0.0), arch()))),
        ("chain", |rig| {
            let points = vec![Vec2::NEG_Y, Vec2::Y];
            rig.world.spawn((at(4.0, 0.0), ChainCollider { points, ..Default::default() }))
        }),
        ("tiles", |rig| rig.world.spawn((at(4.0, 1.5), solid_tiles([-2, 0], [3, 2])))),
    ];
    for (name, build) in targets {
        for (kind, speed, coins) in [(Dynamic, 110.0, 0), (Kinematic, 47.0, 9), (Dynamic, 11.0, 9)]
        {
            let mut rig = Rig::weightless();
            let target = build(&mut rig);
            add_coins(&mut rig, coins);
            let place = sized(0.03, 0.0, 0.05, 0.05);
            let bullet = rig.world.spawn((place, moving(kind, speed, 0.0), Sensor));
            match kind {
                Dynamic => rig.world.insert_one(bullet, CircleCollider::default()).unwrap(),
                _ => rig.world.insert_one(bullet, BoxCollider::default()).unwrap(),
            }
            rig.steps((600.0 / speed) as usize + 1);
            let seen: Vec<_> =
                rig.sensed().iter().map(|it| (it.phase, it.sensor.body, it.visitor.body)).collect();
            assert_eq!(seen, [(Began, bullet, target), (Ended, bullet, target)], "{name}, {speed}");
            assert_eq!(rig.body(bullet).linear_velocity.x, speed);
        }
    }
}

fn a_fast_body_is_noticed_by_each_thin_sensor_in_its_way() {
    for (kind, gate_kind) in [(Dynamic, Static), (Kinematic, Static), (Dynamic, Kinematic)] {
        for gates in [1, 12] {
            let mut rig = Rig::weightless();
            for index in 0..gates {
                let gate = rig.block(gate_kind, sized(2.1 + index as f32 * 0.05, 0.0, 0.01, 2.0));
                rig.world.insert_one(gate, Sensor).unwrap();
            }
            let place = sized(0.0, 0.0, 0.1, 0.1);
            rig.world.spawn((place, moving(kind, 100.0, 0.0), BoxCollider::default()));
            rig.steps(4);
            assert_eq!(sensed_phases(&rig), [Began, Ended].repeat(gates));
        }
    }
}

fn two_fast_things_meet_only_if_they_are_there_at_the_same_time() {
    for (start, meets) in [(-2.5, true), (-2.0, false), (-3.0, false)] {
        for coins in [0, 9] {
            let mut rig = Rig::weightless();
            add_coins(&mut rig, coins);
            let (round, small) = (CircleCollider::default(), |x, y| sized(x, y, 0.1, 0.1));
            rig.world.spawn((small(-2.5, 0.0), moving(Dynamic, 100.0, 0.0), round, Sensor));
            rig.world.spawn((small(0.0, start), moving(Dynamic, 0.0, 100.0), round));
            rig.steps(4);
            assert_eq!(sensed_phases(&rig), [Began, Ended].repeat(meets.into()), "{start}");
        }
    }
}

fn a_swung_blade_notices_what_is_within_its_length() {
    for (distance, meets) in [(2.9, true), (3.2, false)] {
        let mut rig = Rig::weightless();
        let body = RigidBody { angular_velocity: 30.0, ..RigidBody::new(Kinematic) };
        let (offset, half_extents) = (Vec2::X * 1.5, Vec2::new(1.5, 0.02));
        let blade = BoxCollider { offset, half_extents, ..Default::default() };
        rig.world.spawn((at(0.0, 0.0), body, blade, Sensor));
        let Vec2 { x, y } = Vec2::from_angle(0.75) * distance;
        rig.block(Static, sized(x, y, 0.1, 0.1));
        rig.steps(4);
        assert_eq!(sensed_phases(&rig), [Began, Ended].repeat(meets.into()));
    }
}

fn a_sensor_ignores_other_sensors_other_layers_and_what_a_teleport_skips() {
    let mut rig = Rig::weightless();
    let (small, round) = (sized(0.0, 0.0, 0.1, 0.1), CircleCollider::default());
    let bullet = rig.world.spawn((small, moving(Dynamic, 60.0, 0.0), round, Sensor));
    let unseen = CollisionLayers { layers: 1, mask: 2 };
    rig.world.spawn((sized(1.5, 0.0, 0.1, 1.0), BoxCollider::default(), Sensor));
    rig.world.spawn((sized(2.5, 0.0, 0.1, 1.0), BoxCollider::default(), unseen));
    rig.block(Static, at(20.0, 0.0));
    rig.steps(4);
    rig.edit(bullet, |it: &mut Transform| it.translation.x = 30.0);
    rig.steps(2);
    assert_eq!(sensed_phases(&rig), []);
}

fn a_ricochet_is_followed_to_the_wall_and_back() {
    for coins in [0, 9] {
        for start in [0.0, 0.3, 0.6, 0.9, 1.2] {
            let mut rig = Rig::weightless();
            add_coins(&mut rig, coins);
            rig.block(Static, sized(7.8, 0.0, 0.2, 40.0));
            // The ball's centre turns at x = 7.65. The second sensor is in the corner that it misses.
            let turn = 7.65 - start;
            let sensor = |rig: &mut Rig, x| {
                rig.world.spawn((sized(x, turn, 0.1, 0.1), BoxCollider::default(), Sensor))
            };
            let (crossed, _) = (sensor(&mut rig, 7.6), sensor(&mut rig, 7.25));
            let material = Surface { restitution: 1.0, friction: 0.0, ..Surface::default() };
            let ball = CircleCollider { material, ..Default::default() };
            rig.world.spawn((sized(start, 0.0, 0.1, 0.1), moving(Dynamic, 70.0, 70.0), ball));
            rig.steps(12);
            let seen: Vec<_> = rig.sensed().iter().map(|it| (it.phase, it.sensor.entity)).collect();
            assert_eq!(seen, [(Began, crossed), (Ended, crossed)], "{start}");
        }
    }
}

fn a_sensor_that_a_parent_carries_notices_what_it_crosses() {
    let spinning = RigidBody { angular_velocity: 30.0, ..RigidBody::new(Kinematic) };
    let on_arc = Vec2::from_angle(0.75) * 4.0;
    for (body, target, meets) in [
        (moving(Kinematic, 110.0, 0.0), Vec2::new(6.4, 0.0), true),
        (moving(Dynamic, 110.0, 0.0), Vec2::new(6.4, 0.0), true),
        (moving(Dynamic, 110.0, 0.0), Vec2::new(6.4, 0.2), false),
        (spinning, on_arc, true),
        (spinning, on_arc * 0.94, false),
    ] {
        for (kind, coins) in [(Kinematic, 0), (Static, 0), (Kinematic, 9)] {
            let mut rig = Rig::weightless();
            add_coins(&mut rig, coins);
            let parent = rig.world.spawn((at(0.0, 0.0), body));
            let child = rig.block(kind, sized(4.0, 0.0, 0.1, 0.1));
            rig.world.insert_one(child, Sensor).unwrap();
            rig.world.set_parent(child, Some(parent), Keep::Local).unwrap();
            rig.block(Dynamic, sized(target.x, target.y, 0.1, 0.1));
            rig.steps(2);
            assert_eq!(sensed_phases(&rig), [Began, Ended].repeat(meets.into()), "{target}");
            rig.steps(3);
            assert_eq!(sensed_phases(&rig), []);
        }
    }
}

fn a_sensor_over_a_whole_map_notices_who_comes_and_goes() {
    let mut rig = Rig::weightless();
    (0..100).for_each(|x| _ = rig.block(Static, at(x as f32, 0.0)));
    rig.world.spawn((sized(50.0, 0.0, 110.0, 10.0), BoxCollider::default(), Sensor));
    rig.world.spawn((at(0.0, 8.0), moving(Dynamic, -6.0, -6.0), BoxCollider::default()));
    for phases in [&[][..], &[Began], &[Ended]] {
        rig.steps(20);
        assert_eq!(sensed_phases(&rig), phases);
    }
}

fn solid_tiles_have_an_inside() {
    let mut rig = Rig::weightless();
    let map = rig.world.spawn((at(0.0, 0.0), solid_tiles([28, 0], [36, 8])));
    let place = sized(32.5, -4.5, 0.2, 0.2);
    let probe = rig.world.spawn((place, dynamic(), CircleCollider::default(), Sensor));
    add_coins(&mut rig, 9);
    let is_buried = |rig: &Rig| {
        let (mut found, point) = (false, Probe::point(rig.position(probe)));
        overlap(&rig.world, point, ColliderFilter::default(), &mut |it| found |= it.entity == map)
            .unwrap();
        found
    };
    rig.steps(40);
    assert_eq!((sensed_phases(&rig), is_buried(&rig)), (vec![Began], true));
    for (tile, phase) in [(Tile::EMPTY, Ended), (Tile::new(0), Began)] {
        rig.edit(map, |it: &mut TileLayer| it.cells.set(IVec2::new(32, 4), tile).unwrap());
        rig.steps(2);
        assert_eq!((sensed_phases(&rig), is_buried(&rig)), (vec![phase], phase == Began));
    }
    rig.edit(probe, |it: &mut Transform| it.translation.y = 50.0);
    rig.steps(1);
    assert_eq!((sensed_phases(&rig), is_buried(&rig)), (vec![Ended], false));
}

on_each_solver!(
    a_fast_sensor_enters_and_leaves_each_kind_of_target_once,
    a_fast_body_is_noticed_by_each_thin_sensor_in_its_way,
    two_fast_things_meet_only_if_they_are_there_at_the_same_time,
    a_swung_blade_notices_what_is_within_its_length,
    a_sensor_ignores_other_sensors_other_layers_and_what_a_teleport_skips,
    a_ricochet_is_followed_to_the_wall_and_back,
    a_sensor_that_a_parent_carries_notices_what_it_crosses,
    a_sensor_over_a_whole_map_notices_who_comes_and_goes,
    solid_tiles_have_an_inside,
);
