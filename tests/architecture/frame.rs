//! The frame is made of separate systems, which overlap where they can.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use filbert::prelude::*;
use filbert::render::Gpu;

use crate::support::wait_until;

#[test]
fn each_job_of_a_frame_is_a_system_of_its_own() {
    let app = App::new(&Engine::new(Pool::serial()).with_gpu(Gpu::new().unwrap()));
    let systems: Vec<_> =
        app.schedule.systems().map(|(stage, name)| (stage, name.to_string())).collect();
    for (stage, name) in [
        (Stage::FixedUpdate, "sync bodies"),
        (Stage::FixedUpdate, "step physics"),
        (Stage::FixedUpdate, "write back bodies"),
        (Stage::Update, "move orbits"),
        (Stage::Update, "run scripts"),
        (Stage::PostUpdate, "propagate_transforms"),
        (Stage::Render, "batch sprites"),
        (Stage::Render, "pack lights"),
        (Stage::Render, "draw"),
    ] {
        assert!(systems.contains(&(stage, name.to_owned())), "no {name} in {systems:#?}");
    }
}

#[test]
fn a_games_systems_overlap_unless_they_conflict() {
    let mut app = App::new(&Engine::new(Pool::new(4)));

    // Each of these waits for the other, so they can finish only by running at once.
    let arrived = Arc::new(AtomicUsize::new(0));
    let meet = move || {
        arrived.fetch_add(1, SeqCst);
        wait_until("both systems run", || (arrived.load(SeqCst) >= 2).then_some(()));
    };
    let meet_too = meet.clone();
    app.schedule.add(Stage::Update, move |_: Query<&mut Sprite>| meet());
    app.schedule.add(Stage::Update, move |_: Query<&mut Circle>| meet_too());

    let busy = Arc::new(AtomicBool::new(false));
    for _ in 0..3 {
        let busy = busy.clone();
        app.schedule.add(Stage::Update, move |_: Query<&mut PointLight>| {
            assert!(!busy.swap(true, SeqCst), "two writers of one component overlapped");
            std::thread::sleep(Duration::from_millis(2));
            busy.store(false, SeqCst);
        });
    }
    for _ in 0..10 {
        app.frame(1.0 / 60.0).unwrap();
    }
}
