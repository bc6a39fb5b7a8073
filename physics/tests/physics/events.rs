//! Contacts, sensors, layers and pushes.

use filbert_ecs::prelude::*;
use filbert_physics::components::TouchPhase::{Began, Ended};
use filbert_physics::components::*;
use filbert_physics::{Physics, mass};
use filbert_scene::*;
use glam::Vec2;

use crate::rig::*;

fn a_landing_begins_once_with_its_place_and_a_jump_ends_it() {
    let (mut rig, floor) = Rig::with_floor();
    let block = rig.world.spawn((at(3.0, 1.0), dynamic(), arch()));
    rig.steps(120);
    let [landed] = rig.contacts()[..] else { panic!("not one event") };
    assert_eq!((landed.phase, landed.a.entity, landed.b.entity), (Began, floor, block));
    assert_near(landed.normal, [0.0, 1.0], 1e-3);
    assert!(landed.point.y.abs() < 0.05 && (0.5..1.05).contains(&(landed.point.x - 3.0).abs()));

    // New parts are still the same pair.
    rig.edit(floor, |it: &mut BoxCollider| it.material.friction = 0.9);
    rig.steps(30);
    assert_eq!(rig.phases(), []);
    rig.edit(block, |it: &mut RigidBody| it.linear_velocity.y = 5.0);
    rig.steps(10);
    assert_eq!(rig.phases(), [Ended]);
}

fn a_coin_taken_as_it_is_entered_gives_one_enter_and_one_exit() {
    for disable in [false, true] {
        let mut rig = Rig::new();
        let player = rig.block(BodyKind::Dynamic, at(0.0, 0.0));
        let coin = rig.world.spawn((
            at(0.0, -3.0),
            RigidBody::default(),
            CircleCollider::default(),
            Sensor,
        ));
        let take = move |events: EventReader<SensorEvent>, mut commands: Commands| {
            for event in events.iter().filter(|event| event.phase == Began) {
                match disable {
                    true => commands.insert_one(event.sensor.entity, Inactive),
                    false => commands.despawn(event.sensor.entity),
                }
            }
        };
        rig.schedule.add(Stage::FixedUpdate, take.after(Physics));
        rig.steps(120);
        let seen: Vec<_> =
            rig.sensed().iter().map(|it| (it.phase, it.sensor.entity, it.visitor.body)).collect();
        assert_eq!(seen, [(Began, coin, player), (Ended, coin, player)]);
        assert_eq!((rig.stats().bodies, rig.phases()), (1, vec![]));
        assert_near(rig.body(player).linear_velocity, [0.0, -2.0 * G], 1e-3);
    }
}

fn events_are_sorted_and_pair_up_through_churn_restores_and_forks() {
    let (mut rig, _) = Rig::with_floor();
    rig.world.spawn((
        sized(0.0, 1.0, 3.0, 1.0),
        RigidBody::default(),
        BoxCollider::default(),
        Sensor,
    ));
    let (mut open, mut begins, mut blocks) = (std::collections::HashSet::new(), 0, Vec::new());
    for step in 0..300 {
        match step % 10 {
            _ if step == 298 => blocks.drain(..).for_each(|it| rig.world.despawn(it).unwrap()),
            0 | 4 => blocks.push(rig.block(BodyKind::Dynamic, at((step % 7) as f32 * 0.4, 1.5))),
            5 if step > 60 => rig.world.despawn(blocks.remove(step % 5)).unwrap(),
            6 => rig.world.set_enabled(blocks[step % blocks.len()], step % 20 == 6).unwrap(),
            7 if step % 50 == 7 => rig.world = rig.world.fork().unwrap(),
            7 => rig.world.restore(&rig.world.snapshot().unwrap()).unwrap(),
            _ => {}
        }
        rig.steps(1);
        let contacts: Vec<_> = rig.contacts().iter().map(|it| (it.a, it.b, it.phase)).collect();
        let sensed: Vec<_> =
            rig.sensed().iter().map(|it| (it.sensor, it.visitor, it.phase)).collect();
        assert!(
            contacts.is_sorted_by_key(|it| (it.0, it.1)) && contacts.iter().all(|it| it.0 < it.1)
        );
        assert!(sensed.is_sorted_by_key(|it| (it.0, it.1)));
        for (a, b, phase) in contacts.into_iter().chain(sensed) {
            assert!(if phase == Began { open.insert((a, b)) } else { open.remove(&(a, b)) });
            begins += usize::from(phase == Began);
        }
    }
    assert!(open.is_empty() && begins > 100, "{open:?} of {begins}");
}

fn colliders_meet_only_if_each_is_in_the_others_mask() {
    let (mut rig, floor) = Rig::with_floor();
    rig.world.insert_one(floor, CollisionLayers { layers: 1 << 31, mask: 0b11 }).unwrap();
    let cases = [(0b10, 1 << 31), (0b100, u32::MAX), (0b1, 0b1)];
    let blocks = cases.map(|(layers, mask)| {
        let block = rig.block(BodyKind::Dynamic, at(layers as f32 * 2.0, 1.0));
        rig.world.insert_one(block, CollisionLayers { layers, mask }).unwrap();
        block
    });
    rig.steps(90);
    assert_eq!(blocks.map(|block| rig.position(block).y > 0.0), [true, false, false]);
    rig.edit(blocks[0], |it: &mut CollisionLayers| it.mask = 0);
    rig.steps(60);
    assert!(rig.position(blocks[0]).y < -3.0);
}

fn pushes_follow_newton_even_on_a_body_just_spawned() {
    let mut rig = Rig::weightless();
    // 2 m square, so 4 kg and 8/3 kg m².
    let [a, b, c, d] =
        [0.0, 10.0, 20.0, 30.0].map(|y| rig.block(BodyKind::Dynamic, sized(0.0, y, 2.0, 2.0)));
    rig.forces().impulse(a, Vec2::new(8.0, 0.0));
    rig.forces()
        .push(b, Push::Impulse { impulse: Vec2::X * 8.0, point: Some(Vec2::new(0.0, 11.0)) });
    rig.forces().push(d, Push::AngularImpulse(8.0));
    rig.frame(0.0);
    for _ in 0..60 {
        rig.forces().force(c, Vec2::new(0.0, -2.0));
        rig.forces().push(c, Push::Torque(4.0));
        rig.steps(1);
    }
    rig.steps(5);
    for (body, linear, angular) in
        [(a, [2.0, 0.0], 0.0), (b, [2.0, 0.0], -3.0), (c, [0.0, -0.5], 1.5), (d, [0.0; 2], 3.0)]
    {
        assert_near(rig.body(body).linear_velocity, linear, 1e-3);
        assert!((rig.body(body).angular_velocity - angular).abs() < 1e-3, "{:?}", rig.body(body));
    }
    assert_eq!(mass(&rig.world, a), Some(4.0));

    for _ in 0..3 {
        rig.forces().force(a, Vec2::NAN);
        rig.steps(1);
    }
    assert!(matches!(&messages()[..], [one] if one.contains("Push.force")));
    assert_near(rig.body(a).linear_velocity, [2.0, 0.0], 1e-3);
}

on_each_solver!(
    a_landing_begins_once_with_its_place_and_a_jump_ends_it,
    a_coin_taken_as_it_is_entered_gives_one_enter_and_one_exit,
    events_are_sorted_and_pair_up_through_churn_restores_and_forks,
    colliders_meet_only_if_each_is_in_the_others_mask,
    pushes_follow_newton_even_on_a_body_just_spawned,
);
