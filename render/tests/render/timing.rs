//! GPU time in the profile.

use std::time::{Duration, Instant};

use filbert::scene::Sprite;
use filbert_ecs::profile::Device;

use crate::studio::*;

#[test]
#[ignore = "needs a GPU with timestamps"]
fn each_pass_is_timed_and_the_picture_stays_the_same() {
    let mut studio = Studio::new(256, 256);
    studio.schedule.start_profiling();
    let texture = studio.texture("red", 4, &[RED; 16]);
    studio.world.spawn((rect(0, 0, 256, 256), Sprite { texture, ..plain(WHITE) }));
    let start = Instant::now();
    (0..5).for_each(|_| check(&studio.draw(), 0, |_, _| RED));

    // Another test's thread may be the one that delivers the times.
    let passes = |system| {
        let profile = studio.schedule.profile().unwrap();
        profile.system(system).unwrap().scopes.clone()
    };
    let counts = || {
        let all = [passes("draw"), passes("upload textures")].concat().into_iter();
        all.map(|pass| format!("{} x{}", pass.name, pass.timing.calls)).collect::<Vec<_>>()
    };
    assert!(GPU.has_timestamps());
    while counts() != ["scene x5", "mip level x3"] {
        assert!(start.elapsed() < Duration::from_secs(60), "{:?}", counts());
        GPU.wait();
    }
    let scene = &passes("draw")[0];
    assert_eq!(scene.device, Device::Gpu);
    assert!(!scene.timing.total.is_zero() && scene.timing.total < start.elapsed(), "{scene:?}");
}
