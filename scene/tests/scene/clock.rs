//! Fixed steps, and the presses that they see.

use filbert_ecs::prelude::*;
use filbert_scene::{Input, InputEvent, Key, Time};

use crate::Scene;

pub fn pass(scene: &mut Scene, seconds: f64) -> u64 {
    scene.world.resource_mut::<Time>().unwrap().begin_frame(seconds);
    scene.frame();
    scene.world.resource::<Time>().unwrap().fixed_steps()
}

#[test]
fn each_tap_causes_one_jump_however_steps_fall() {
    fn count<const STAGE: usize>(input: Res<Input>, mut jumps: ResMut<[u32; 2]>) {
        jumps[STAGE] += u32::from(input.was_pressed(Key::Space));
    }
    let mut scene = Scene::on(2);
    scene.world.insert_resource([0u32; 2]);
    scene.schedule.add(Stage::FixedUpdate, count::<0>).add(Stage::Update, count::<1>);
    // Whether the key is tapped, the frame's steps, and then the jumps of each stage so far.
    for (tapped, steps, jumps) in [
        (true, 0, [0, 1]),
        (true, 3, [2, 2]),
        (false, 3, [2, 2]),
        (true, 0, [2, 3]),
        (false, 0, [2, 3]),
        (false, 1, [3, 3]),
        (true, 3, [4, 4]),
    ] {
        let input = scene.world.resource_mut::<Input>().unwrap();
        if tapped {
            input.apply(InputEvent::KeyDown(Key::Space));
            input.apply(InputEvent::KeyDown(Key::Space));
            input.apply(InputEvent::KeyUp(Key::Space));
        }
        pass(&mut scene, f64::from(steps) / 60.0);
        assert_eq!(scene.world.resource::<[u32; 2]>(), Some(&jumps));
    }
}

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
