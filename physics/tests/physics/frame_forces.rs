//! A force that is pushed once a frame gives F·t/m, whatever the frames are like.

use filbert_ecs::prelude::*;
use filbert_physics::components::*;
use filbert_scene::*;
use glam::Vec2;

use crate::rig::*;

/// Whether the systems push.
#[derive(Clone, Default, Reflect)]
struct IsOn(bool);

/// A box of 4 kg and 8/3 kg m², which a system of `stage` pushes with 8 N and 4 N m.
fn thruster(stage: Stage) -> (Rig, Entity) {
    let mut rig = Rig::weightless();
    let block = rig.block(BodyKind::Dynamic, sized(0.0, 0.0, 2.0, 2.0));
    rig.world.register_state::<IsOn>();
    rig.world.insert_resource(IsOn(false));
    let push = move |is_on: Res<IsOn>, mut forces: ResMut<Forces>| {
        if is_on.0 {
            forces.force(block, Vec2::X * 8.0);
            forces.push(block, Push::Torque(4.0));
        }
    };
    rig.schedule.add(stage, push.named("push"));
    rig.frame(0.0);
    rig.world.insert_resource(IsOn(true));
    (rig, block)
}

fn scaled_frame(rig: &mut Rig, seconds: f64, scale: f64) {
    rig.world.resource_mut::<Time>().unwrap().begin_scaled_frame(seconds, scale);
    rig.schedule.run(&mut rig.world).unwrap();
}

fn a_second_of_force_is_the_same_in_any_frames_and_any_stage() {
    let even = |rate: u32| vec![(1.0 / f64::from(rate), 1.0); rate as usize];
    let uneven = [0.2, 0.001, 0.0, 0.03, 0.009, 0.01].map(|it| (it, 1.0)).repeat(4);
    let slow = vec![(0.02, 0.25); 200];
    let paused = [even(40)[..10].to_vec(), vec![(0.1, 0.0); 50], even(40)[10..].to_vec()].concat();
    for frames in [even(10), even(60), even(144), uneven, slow, paused] {
        for stage in [Stage::PreUpdate, Stage::FixedUpdate, Stage::Update, Stage::PostUpdate] {
            let (mut rig, block) = thruster(stage);
            frames.iter().for_each(|&(seconds, scale)| scaled_frame(&mut rig, seconds, scale));
            rig.world.insert_resource(IsOn(false));
            rig.steps(15);
            let RigidBody { linear_velocity, angular_velocity, .. } = rig.body(block);
            let got = Vec2::new(linear_velocity.x, angular_velocity);
            assert!(
                got.abs_diff_eq(Vec2::new(2.0, 1.5), 1e-3),
                "{stage:?}, {:?}: {got}",
                frames[0]
            );
        }
    }
}

fn every_step_takes_an_equal_share_of_a_steady_force() {
    for rate in [25.0, 50.0, 144.0] {
        let (mut rig, block) = thruster(Stage::Update);
        let steps = |rig: &Rig| rig.world.resource::<Time>().unwrap().fixed_steps() as f32;
        (0..8).for_each(|_| rig.frame(1.0 / rate));
        for _ in 0..30 {
            let (speed, count) = (rig.body(block).linear_velocity.x, steps(&rig));
            rig.frame(1.0 / rate);
            let gain = 2.0 * STEP * (steps(&rig) - count);
            assert_near(rig.body(block).linear_velocity, [speed + gain, 0.0], 1e-4);
        }
    }
}

fn a_force_at_a_point_moves_with_its_body() {
    let mut rig = Rig::weightless();
    let block = rig.block(BodyKind::Dynamic, at(0.0, 0.0));
    rig.edit(block, |it: &mut RigidBody| it.linear_velocity.x = 20.0);
    rig.schedule.add(
        Stage::Update,
        move |places: Query<&Transform>, mut forces: ResMut<Forces>| {
            let point = places.get(block).map(|it| it.translation.truncate());
            forces.push(block, Push::Force { force: Vec2::Y, point });
        },
    );
    (0..11).for_each(|_| rig.frame(0.1));
    assert_near(rig.body(block).linear_velocity, [20.0, 1.0], 1e-3);
    assert!(rig.body(block).angular_velocity.abs() < 1e-3, "{:?}", rig.body(block));
}

fn an_impulse_and_a_force_from_start_ignore_the_frame_rate() {
    for rate in [20, 240] {
        let mut rig = Rig::weightless();
        let block = rig.block(BodyKind::Dynamic, at(0.0, 0.0));
        let start = move |mut forces: ResMut<Forces>| forces.force(block, Vec2::X * 60.0);
        let update = move |time: Res<Time>, mut forces: ResMut<Forces>| {
            forces.impulse(block, Vec2::Y * f32::from(time.frame() == 2));
        };
        rig.schedule.add(Stage::Start, start.named("start"));
        rig.schedule.add(Stage::Update, update.named("update"));
        (0..rate / 4).for_each(|_| rig.frame(1.0 / f64::from(rate)));
        assert_near(rig.body(block).linear_velocity, [1.0, 1.0], 1e-4);
    }
}

fn a_force_that_is_still_to_act_is_in_snapshots() {
    let (mut rig, block) = thruster(Stage::Update);
    rig.frame(0.25);
    rig.world.insert_resource(IsOn(false));
    rig.steps(5);
    let snapshot = rig.world.snapshot().unwrap();
    for _ in 0..2 {
        rig.steps(20);
        assert_near(rig.body(block).linear_velocity, [0.5, 0.0], 1e-4);
        rig.world.restore(&snapshot).unwrap();
    }
}

on_each_solver!(
    a_second_of_force_is_the_same_in_any_frames_and_any_stage,
    every_step_takes_an_equal_share_of_a_steady_force,
    a_force_at_a_point_moves_with_its_body,
    an_impulse_and_a_force_from_start_ignore_the_frame_rate,
    a_force_that_is_still_to_act_is_in_snapshots,
);
