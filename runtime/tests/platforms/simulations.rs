//! The simulation kit's examples, run whole and resumed from each platform's checkpoint.
#![allow(dead_code, reason = "the models also measure themselves, which isn't needed here")]

#[path = "../../../ecs/sim/examples/boids/model.rs"]
mod boids;
#[path = "../../../ecs/sim/examples/schelling/model.rs"]
mod schelling;
#[path = "../../../ecs/sim/examples/sir/model.rs"]
mod sir;

use filbert_sim::Error;
use filbert_sim::prelude::*;

use crate::assert_pinned;
use crate::exchange::exchange;

fn check(name: &str, build: fn() -> Result<Simulation, Error>, pinned: u64) {
    let finish = |mut sim: Simulation| sim.run_to(12).and_then(|()| sim.hash()).unwrap();
    let mut sim = build().unwrap();
    sim.world.set_pool(Pool::new(2));
    sim.run_to(8).unwrap();
    let checkpoints = exchange(&format!("{name}.state"), |path| sim.save(path).unwrap());
    assert_pinned(name, finish(sim), pinned);
    for path in checkpoints {
        let mut sim = build().unwrap();
        sim.load(&path).unwrap();
        assert_eq!(sim.steps(), 8);
        assert_pinned(&path.to_string_lossy(), finish(sim), pinned);
    }
}

#[test]
fn boids() {
    check("boids", || boids::build(&boids::Parameters { agents: 600 }, 7), 0x215d6274314268ea);
}

#[test]
fn schelling() {
    let build = || schelling::build(&schelling::Parameters { agents: 2000, wish: 50 }, 7);
    check("schelling", build, 0xdeeb6e2098279917);
}

#[test]
fn sir() {
    check("sir", || sir::build(&sir::Parameters { agents: 2000, r0: 3.0 }, 7), 0x85e8a57cff50fce4);
}
