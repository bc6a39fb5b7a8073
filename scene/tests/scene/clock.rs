//! Fixed steps.

use std::time::Duration;

use filbert_ecs::prelude::*;
use filbert_scene::{Time, on_timer};

use crate::rig::{Scene, pass};

#[test]
fn steps_do_not_drift_at_any_display_rate() {
    for rate in [24, 60, 75, 144, 240] {
        let mut scene = Scene::on(1);
        let steps = (0..rate * 10).map(|_| pass(&mut scene, 1.0 / f64::from(rate))).last();
        assert_eq!(steps, Some(600), "at {rate} Hz");
    }
}

#[test]
fn odd_frame_lengths_are_bounded() {
    let mut scene = Scene::on(1);
    let steps = [f64::NAN, -1.0, 1e9, f64::INFINITY].map(|seconds| pass(&mut scene, seconds));
    assert_eq!(steps, [0, 0, 16, 32]);
}

#[test]
fn a_clock_that_was_never_advanced_gives_one_fixed_step_a_frame() {
    let mut scene = Scene::on(1);
    scene.world.insert_transient(Vec::<(f32, f64)>::new());
    scene.schedule.add(Stage::FixedUpdate, |time: Res<Time>, mut seen: ResMut<Vec<(f32, f64)>>| {
        seen.push((time.delta(), time.elapsed()));
    });
    (0..3).for_each(|_| scene.frame());
    let expected = [1.0, 2.0, 3.0].map(|steps| (1.0 / 60.0, steps / 60.0));
    assert_eq!(scene.world.resource::<Vec<(f32, f64)>>().unwrap(), &expected);

    // Once it has been advanced, only time that passes makes steps.
    assert_eq!([0.0, 2.0 / 60.0].map(|seconds| pass(&mut scene, seconds)), [3, 5]);
    scene.frame();
    assert_eq!(pass(&mut scene, 0.0), 5);
}

#[test]
fn a_timer_fires_once_a_period_in_any_stage() {
    for stage in [Stage::Update, Stage::FixedUpdate] {
        let mut scene = Scene::on(1);
        scene.world.insert_resource(Vec::<u64>::new());
        let note = |time: Res<Time>, mut frames: ResMut<Vec<u64>>| frames.push(time.frame());
        scene.schedule.add(stage, note.run_if(on_timer(Duration::from_millis(250))));
        (0..10).for_each(|_| _ = pass(&mut scene, 0.1));
        assert_eq!(scene.world.resource::<Vec<u64>>().unwrap(), &[3, 5, 8, 10]);
    }
}
