//! The examples' models do what their theory says, at any thread count, and survive being killed.

#[path = "../../examples/boids/model.rs"]
pub mod boids;
#[path = "../../examples/schelling/model.rs"]
mod schelling;
#[path = "../../examples/sir/model.rs"]
mod sir;

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use filbert_sim::prelude::*;

#[test]
fn threads_do_not_change_any_example() {
    let models: [fn(u64) -> _; 3] = [
        |seed| boids::build(&boids::Parameters { agents: 5000 }, seed),
        |seed| sir::build(&sir::Parameters { agents: 5000, r0: 3.0 }, seed),
        |seed| schelling::build(&schelling::Parameters { agents: 5000, wish: 50 }, seed),
    ];
    for build in models {
        let [one, many] = [1, 5].map(|threads| {
            let mut sim = build(1).unwrap();
            sim.world.set_pool(Pool::new(threads));
            sim.run_to(3).and_then(|()| sim.hash()).unwrap()
        });
        assert_eq!(one, many);
    }
}

#[test]
fn the_epidemic_ends_at_the_analytic_final_size() {
    // The roots of `1 - z = 0.995 exp(-r0 z)`, found by bisection apart from this code.
    for (r0, root) in [(1.5, 0.58830), (2.0, 0.79852), (3.0, 0.94084)] {
        let parameters = sir::Parameters { agents: 10_000, r0 };
        assert!((sir::predicted_attack_rate(&parameters) - root).abs() < 1e-5);
        let mut sim = sir::build(&parameters, 0).unwrap();
        while sir::observe(&sim.world).infected > 0 {
            sim.run_to(sim.steps() + 10).unwrap();
        }
        // Three standard deviations of the final size, for illnesses of geometric length.
        let (s, variation) = (1.0 - root, 0.8);
        let variance = root * s * (1.0 + variation * r0 * r0 * s) / (1.0 - r0 * s).powi(2) / 1e4;
        let found = sir::observe(&sim.world).recovered as f64 / 1e4;
        assert!((found - root).abs() < 3.0 * variance.sqrt(), "R0 {r0}: {found}, not {root}");
    }
}

#[test]
fn birds_line_up_and_towns_segregate() {
    let mut flock = boids::build(&boids::Parameters { agents: 80 }, 0).unwrap();
    assert!(boids::observe(&flock.world).order < 0.3);
    flock.run_to(150).unwrap();
    assert!(boids::observe(&flock.world).order > 0.8);

    let mut town = schelling::build(&schelling::Parameters { agents: 1000, wish: 50 }, 0).unwrap();
    town.step().unwrap();
    assert!(schelling::observe(&town.world).alike.unwrap() < 0.55);
    town.run_to(40).unwrap();
    let end = schelling::observe(&town.world);
    assert!(end.alike.unwrap() > 0.8 && end.moved < 0.05);
}

const FOLDER_VARIABLE: &str = "FILBERT_TEST_RUN_FOLDER";

fn run_in(folder: &Path) -> u64 {
    let mut options = RunOptions::default();
    (options.csv, options.checkpoint) = (Some(folder.join("a.csv")), Some(folder.join("a.state")));
    (options.steps, options.checkpoint_every) = (90, 7.try_into().unwrap());
    let mut sim = boids::build(&boids::Parameters { agents: 100 }, 4).unwrap();
    let is_victim = env::var_os(FOLDER_VARIABLE).is_some();
    let observe = |world: &World| {
        // However slow the killer is, the victim never finishes.
        if is_victim && world.resource() == Some(&Step(85)) {
            _ = std::io::stdin().read_line(&mut String::new());
        }
        boids::observe(world)
    };
    sim.run(&options, observe).unwrap()
}

/// The test starts itself again as the run, and kills that with no warning.
#[test]
fn a_run_that_is_killed_and_resumed_ends_with_the_same_bytes() {
    if let Some(folder) = env::var_os(FOLDER_VARIABLE) {
        run_in(folder.as_ref());
        return;
    }
    let [whole, killed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let csv = |folder: &Path| fs::read_to_string(folder.join("a.csv")).unwrap_or_default();
    for rows in [3, 16, 40, 66] {
        let mut victim = Command::new(env::current_exe().unwrap());
        victim.arg("a_run_that_is_killed_and_resumed").env(FOLDER_VARIABLE, killed.path());
        let mut victim = victim.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        while csv(killed.path()).lines().count() < rows {
            assert!(victim.try_wait().unwrap().is_none(), "the run ended by itself");
            thread::sleep(std::time::Duration::from_millis(1));
        }
        victim.kill().unwrap();
        assert!(!victim.wait().unwrap().success());
    }
    let mut saved = boids::build(&boids::Parameters { agents: 100 }, 4).unwrap();
    saved.load(killed.path().join("a.state")).unwrap();
    assert!((63..85).contains(&saved.steps()));

    assert_eq!(run_in(killed.path()), run_in(whole.path()));
    assert_eq!(csv(killed.path()), csv(whole.path()));
    assert_eq!(csv(whole.path()).lines().count(), 92);
}
