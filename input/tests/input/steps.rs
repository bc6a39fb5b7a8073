//! The presses that fixed steps see.

use filbert_ecs::prelude::*;
use filbert_input::{Input, InputEvent, Key};

use crate::rig::{Scene, pass};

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
