//! The same bits on every run, through snapshots too, and drawing between steps.

use filbert_ecs::prelude::*;
use filbert_physics::components::*;
use filbert_scene::*;
use glam::Vec2;

use crate::rig::*;

/// Boxes that fall on a hinged plank, a one-way ledge and a sensor, while some come and go.
fn yard(threads: u32) -> Rig {
    let mut rig = Rig::with_threads(threads);
    rig.block(BodyKind::Static, sized(0.0, -0.5, 100.0, 1.0));
    rig.world.spawn((
        sized(0.0, 2.0, 4.0, 0.2),
        dynamic(),
        BoxCollider::default(),
        RevoluteJoint::default(),
    ));
    rig.world.spawn((
        sized(3.0, 1.0, 2.0, 0.2),
        RigidBody::default(),
        BoxCollider::default(),
        OneWay::default(),
    ));
    rig.world.spawn((
        sized(0.0, 4.0, 3.0, 1.0),
        RigidBody::default(),
        BoxCollider::default(),
        Sensor,
    ));
    for index in 0..16 {
        let block =
            rig.block(BodyKind::Dynamic, at((index % 3) as f32 * 0.7, 3.0 + index as f32 * 1.1));
        rig.edit(block, |collider: &mut BoxCollider| collider.material.restitution = 0.3);
    }
    let churn = |time: Res<Time>,
                 mut forces: ResMut<Forces>,
                 bodies: Query<Entity, With<RigidBody>>,
                 mut commands: Commands| {
        let step = time.fixed_steps() as usize;
        let chosen = bodies.iter().filter(|it| it.index() > 3).nth(step % 13).unwrap();
        match step % 20 {
            0 => commands.despawn(chosen),
            5 => _ = commands.spawn((at(0.3, 8.0), dynamic(), CircleCollider::default())),
            10 => forces.impulse(chosen, Vec2::new(0.5, 3.0)),
            _ => {}
        }
    };
    rig.schedule.add(Stage::FixedUpdate, churn.named("churn"));
    rig
}

fn outcome(rig: &mut Rig) -> impl PartialEq + std::fmt::Debug + use<> {
    let bodies: Vec<_> = rig
        .world
        .iter::<(Entity, &Transform, &RigidBody)>()
        .map(|it| (it.0, *it.1, *it.2))
        .collect();
    (bodies, rig.contacts(), rig.sensed())
}

fn threads_and_the_display_rate_change_no_bit_in_600_steps() {
    let run = |threads: u32, rate: u32| {
        let mut rig = yard(threads);
        rig.world.set_pool(Pool::new(threads as usize));
        filbert_physics::install_interpolation(&mut rig.schedule);
        (0..rate * 10).for_each(|_| rig.frame(1.0 / f64::from(rate)));
        (rig.world.state_hash().unwrap(), outcome(&mut rig))
    };
    let reference = run(1, 60);
    assert_eq!(run(2, 60), reference);
    // The hash counts frames, so these compare all that physics gives.
    assert_eq!(run(1, 144).1, reference.1);
    assert_eq!(run(3, 24).1, reference.1);
}

fn a_restore_continues_exactly_on_v3_and_always_alike() {
    let mut rig = yard(1);
    let mut moments = Vec::new();
    for _ in 0..8 {
        let snapshot = rig.world.snapshot().unwrap();
        rig.steps(20);
        moments.push((snapshot, rig.world.state_hash().unwrap(), outcome(&mut rig)));
    }
    for index in [6, 2, 7, 0, 3] {
        let (snapshot, hash, original) = &moments[index];
        let [first, second] = [(); 2].map(|()| {
            rig.world.restore(snapshot).unwrap();
            rig.steps(20);
            (rig.world.state_hash().unwrap(), outcome(&mut rig))
        });
        assert_eq!(first, second);
        if solver() == Solver::Box2dV3 {
            assert_eq!((&first.1, &first.0), (original, hash), "from snapshot {index}");
        }
    }
}

fn a_snapshot_just_after_a_landing_still_ends_the_contact() {
    let (mut rig, _) = Rig::with_floor();
    let faller = rig.block(BodyKind::Dynamic, at(0.0, 1.5));
    rig.edit(faller, |it: &mut RigidBody| it.linear_velocity.y = -20.0);
    while rig.contacts().is_empty() {
        rig.steps(1);
    }
    let snapshot = rig.world.snapshot().unwrap();
    for _ in 0..2 {
        rig.edit(faller, |it: &mut Transform| it.translation.y = 9.0);
        rig.steps(2);
        assert_eq!(rig.phases(), [TouchPhase::Ended]);
        rig.world.restore(&snapshot).unwrap();
    }
}

fn a_restore_just_after_a_landing_ends_no_contact() {
    for wait in [1, 2] {
        let (mut rig, _) = Rig::with_floor();
        let faller = rig.block(BodyKind::Dynamic, at(0.0, 0.51));
        rig.steps(4);
        let snapshot = rig.world.snapshot().unwrap();
        rig.edit(faller, |it: &mut Transform| it.translation.y = 1.5);
        rig.steps(wait);
        rig.edit(faller, |it: &mut RigidBody| it.linear_velocity.y = -20.0);
        while !rig.phases().ends_with(&[TouchPhase::Began]) {
            rig.steps(1);
        }
        rig.world.restore(&snapshot).unwrap();
        rig.steps(3);
        assert_eq!(rig.phases(), []);
    }
}

fn a_snapshot_between_a_sync_and_its_step_loses_nothing() {
    let (mut rig, _) = Rig::with_floor();
    let resting = rig.block(BodyKind::Dynamic, at(0.0, 0.5));
    rig.steps(5);
    rig.world.despawn(resting).unwrap();
    rig.block(BodyKind::Dynamic, at(5.0, 0.5));
    filbert_physics::sync(&mut rig.world).unwrap();
    let snapshot = rig.world.snapshot().unwrap();
    rig.contacts();
    for _ in 0..2 {
        rig.steps(3);
        let mut phases = rig.phases();
        phases.sort_by_key(|&phase| phase == TouchPhase::Ended);
        assert_eq!(phases, [TouchPhase::Began, TouchPhase::Ended], "{:?}", messages());
        rig.world.restore(&snapshot).unwrap();
    }
}

fn forks_rebuild_their_bodies_and_continue_alike() {
    let mut rig = yard(1);
    let thrown = rig.block(BodyKind::Dynamic, at(30.0, 100.0));
    rig.edit(thrown, |it: &mut RigidBody| it.linear_velocity.x = 3.0);
    rig.steps(4);
    let forks = [(); 2].map(|()| rig.world.fork().unwrap());
    rig.steps(10);
    let expected = rig.position(thrown);
    let [first, second] = forks.map(|fork| {
        rig.world = fork;
        rig.steps(10);
        assert_near(rig.position(thrown), expected.into(), 1e-4);
        rig.steps(60);
        rig.world.state_hash().unwrap()
    });
    assert_eq!(first, second);
}

fn bodies_and_their_children_are_drawn_between_steps() {
    #[derive(Default)]
    struct Drawn(Vec<f32>);
    let mut rig = Rig::new();
    let mover = rig.block(BodyKind::Kinematic, at(0.0, 0.0));
    rig.edit(mover, |it: &mut RigidBody| it.linear_velocity.x = 60.0);
    let flag = rig.world.spawn((at(100.0, 0.0),));
    rig.world.set_parent(flag, Some(mover), Keep::Local).unwrap();
    rig.world.insert_transient(Drawn::default());
    rig.schedule.add(
        Stage::Render,
        move |places: Query<&WorldTransform>, mut drawn: ResMut<Drawn>| {
            drawn.0.push(places.get(flag).unwrap().0.translation.x - 100.0);
        },
    );
    filbert_physics::install_interpolation(&mut rig.schedule);
    (0..10).for_each(|_| rig.frame(1.0 / 240.0));
    assert!((rig.world.get::<WorldTransform>(mover).unwrap().0.translation.x - 2.0).abs() < 1e-4);
    // A teleport is drawn at once.
    rig.edit(mover, |it: &mut Transform| it.translation.x = 50.0);
    rig.frame(1.0 / 240.0);
    let expected = [0.0, 0.0, 0.0, 0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 50.0];
    let drawn = &rig.world.resource::<Drawn>().unwrap().0;
    assert!(
        drawn.len() == 11 && drawn.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
        "{drawn:?}"
    );
}

on_each_solver!(
    threads_and_the_display_rate_change_no_bit_in_600_steps,
    a_restore_continues_exactly_on_v3_and_always_alike,
    a_snapshot_just_after_a_landing_still_ends_the_contact,
    a_restore_just_after_a_landing_ends_no_contact,
    a_snapshot_between_a_sync_and_its_step_loses_nothing,
    forks_rebuild_their_bodies_and_continue_alike,
    bodies_and_their_children_are_drawn_between_steps,
);
