//! Bodies follow the ECS, and write back only when they move.

use filbert_ecs::prelude::*;
use filbert_physics::Gravity;
use filbert_physics::components::{BodyKind, BoxCollider, RigidBody};
use filbert_scene::{Keep, SceneWorld, Transform};
use glam::{Vec2, Vec3};

use crate::rig::*;

/// A floor, and a box that has fallen asleep on it.
fn resting() -> (Rig, Entity, Entity) {
    let (mut rig, floor) = Rig::with_floor();
    let block = rig.block(BodyKind::Dynamic, at(0.0, 1.0));
    rig.steps(90);
    assert_near(rig.position(block), [0.0, 0.5], SLOP);
    assert_eq!(rig.stats().moved, 0);
    (rig, floor, block)
}

fn a_sleeping_box_falls_however_its_floor_goes() {
    type Removal = fn(&mut Rig, Entity);
    let removals: [(&str, Removal); 7] = [
        ("despawn", |rig, floor| rig.world.despawn(floor).unwrap()),
        ("disable", |rig, floor| rig.world.set_enabled(floor, false).unwrap()),
        ("no collider", |rig, floor| _ = rig.world.remove_one::<BoxCollider>(floor).unwrap()),
        ("move", |rig, floor| rig.edit(floor, |it: &mut Transform| it.translation.x = 500.0)),
        ("lower", |rig, floor| rig.edit(floor, |it: &mut Transform| it.translation.y = -50.0)),
        ("offset", |rig, floor| rig.edit(floor, |it: &mut BoxCollider| it.offset.x = 3.0)),
        ("kind", |rig, floor| rig.edit(floor, |it: &mut RigidBody| it.kind = BodyKind::Dynamic)),
    ];
    for (name, remove) in removals {
        let (mut rig, floor, block) = resting();
        remove(&mut rig, floor);
        // Frames with no step must not lose the change.
        for _ in 0..5 {
            rig.frame(0.0);
        }
        rig.steps(60);
        assert!(rig.position(block).y < -4.0, "{name}: {}", rig.position(block));
    }
}

fn a_collider_with_no_body_is_static_until_it_gets_one() {
    let (mut rig, floor, block) = resting();
    rig.world.remove_one::<RigidBody>(floor).unwrap();
    let group = rig.world.spawn((at(0.0, 0.0),));
    rig.world.set_parent(floor, Some(group), Keep::Local).unwrap();
    rig.edit(group, |it: &mut Transform| it.translation.y = -1.0);
    rig.steps(60);
    assert_near(rig.position(block), [0.0, -0.5], SLOP);
    assert!(!rig.world.has::<RigidBody>(floor) && rig.stats().bodies == 2);

    // It becomes part of a body above it, and stands alone again when that goes.
    let lift = RigidBody { linear_velocity: Vec2::Y, ..RigidBody::new(BodyKind::Kinematic) };
    rig.world.insert_one(group, lift).unwrap();
    rig.steps(60);
    assert_eq!((rig.stats().bodies, rig.contacts().last().unwrap().b.body), (2, block));
    assert_near(rig.body(block).linear_velocity, [0.0, 1.0], 0.01);
    rig.world.remove_one::<RigidBody>(group).unwrap();
    rig.steps(60);
    assert_near(rig.position(block), [0.0, 0.5], SLOP);

    rig.world.insert_one(floor, dynamic()).unwrap();
    rig.steps(60);
    assert!(rig.position(block).y < -4.0 && messages().is_empty());
}

fn a_disabled_body_waits_and_then_carries_on() {
    let mut rig = Rig::new();
    let block = rig.block(BodyKind::Dynamic, at(0.0, 0.0));
    rig.steps(30);
    rig.world.set_enabled(block, false).unwrap();
    let paused = rig.position(block);
    rig.steps(30);
    assert_eq!((rig.position(block), rig.stats().bodies), (paused, 0));
    rig.world.set_enabled(block, true).unwrap();
    rig.steps(30);
    assert_near(rig.body(block).linear_velocity, [0.0, -G], 1e-4);
}

fn setting_the_transform_teleports_however_little() {
    let (mut rig, _, block) = resting();
    rig.edit(block, |it: &mut Transform| it.translation = Vec3::new(7.0, 3.0, 2.0));
    rig.steps(1);
    assert_near(rig.position(block), [7.0, 3.0 - fall(1)], 1e-5);
    assert_eq!(rig.world.get::<Transform>(block).unwrap().translation.z, 2.0);
    for _ in 0..10 {
        rig.edit(block, |it: &mut Transform| it.translation.x += 1e-5);
        rig.steps(1);
    }
    assert!((rig.position(block).x - 7.0001).abs() < 1e-5);
}

fn edits_wake_a_body_and_take_effect() {
    let (mut rig, _, block) = resting();
    rig.edit(block, |it: &mut RigidBody| it.linear_velocity.y = 5.0);
    rig.steps(1);
    assert_near(rig.body(block).linear_velocity, [0.0, 5.0 - G * STEP], 1e-3);

    let (mut rig, _, block) = resting();
    rig.edit(block, |it: &mut BoxCollider| it.half_extents.y = 0.25);
    rig.steps(60);
    assert_near(rig.position(block), [0.0, 0.25], SLOP);
    rig.edit(block, |it: &mut Transform| it.scale.y = 0.5);
    rig.steps(60);
    assert_near(rig.position(block), [0.0, 0.125], SLOP);

    let (mut rig, _, block) = resting();
    rig.world.insert_resource(Gravity(Vec2::Y));
    rig.steps(60);
    assert_near(rig.body(block).linear_velocity, [0.0, 1.0], 0.01);
}

fn a_kinematic_body_keeps_its_velocity_and_pushes() {
    let (mut rig, _, block) = resting();
    let pusher = rig.block(BodyKind::Kinematic, at(-2.0, 0.6));
    rig.edit(pusher, |it: &mut RigidBody| it.linear_velocity.x = 1.0);
    rig.steps(180);
    assert_near(rig.position(pusher), [1.0, 0.6], 1e-4);
    assert_near(rig.position(block), [2.0, 0.5], SLOP);
}

fn only_bodies_that_move_are_written_to() {
    #[derive(Default)]
    struct Seen(Vec<Entity>);
    type Written = Or<(Changed<Transform>, Changed<RigidBody>)>;

    let (mut rig, ..) = resting();
    let falling = rig.block(BodyKind::Dynamic, at(200.0, 0.0));
    rig.world.insert_transient(Seen::default());
    rig.schedule.add(Stage::Update, |written: Query<Entity, Written>, mut seen: ResMut<Seen>| {
        seen.0 = written.iter().collect();
    });
    rig.steps(3);
    assert_eq!(rig.world.resource::<Seen>().unwrap().0, [falling]);
}

fn a_bulk_write_of_the_same_values_wakes_nothing() {
    let (mut rig, _) = Rig::with_floor();
    rig.block(BodyKind::Dynamic, at(0.0, 1.0));
    rig.schedule.add(Stage::Update, |mut all: Query<(&mut Transform, &mut RigidBody)>| {
        all.iter_mut().for_each(|_| ());
    });
    let mut plain = Rig::with_floor().0;
    plain.block(BodyKind::Dynamic, at(0.0, 1.0));
    for _ in 0..90 {
        rig.steps(1);
        plain.steps(1);
        assert_eq!(rig.stats(), plain.stats());
    }
    assert_eq!(rig.stats().moved, 0);
}

on_each_solver!(
    a_sleeping_box_falls_however_its_floor_goes,
    a_collider_with_no_body_is_static_until_it_gets_one,
    a_disabled_body_waits_and_then_carries_on,
    setting_the_transform_teleports_however_little,
    edits_wake_a_body_and_take_effect,
    a_kinematic_body_keeps_its_velocity_and_pushes,
    only_bodies_that_move_are_written_to,
    a_bulk_write_of_the_same_values_wakes_nothing,
);
