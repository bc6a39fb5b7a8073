//! The checkpoints and journals of simulations.

use std::fs;

use filbert_sim::prelude::*;

use super::fixture::{Format, Header};
use crate::run::Desk;

#[derive(Clone, Default, Reflect)]
#[reflect(name = "Walker")]
struct Walker {
    pace: i64,
    place: i64,
}

/// Two walkers, whose strides grow with the system's own count of its runs.
fn walk(desk: &Desk, steps: u64) -> Result<u64, Error> {
    let stride = |mut walkers: Query<&mut Walker>, mut runs: Local<i64>| {
        *runs += 1;
        walkers.iter_mut().for_each(|walker| walker.place += walker.pace * *runs);
    };
    let mut sim = Simulation::new(7);
    sim.world.register_state::<Walker>();
    // A resumed run must take its walkers from the checkpoint.
    if !desk.path("run.checkpoint").exists() {
        sim.world.spawn_batch([1, 10].map(|pace| (Walker { pace, place: 0 },)));
    }
    sim.add_system(stride.named("stride"));
    let mut options = RunOptions::default();
    options.steps = steps;
    options.csv = Some(desk.path("run.csv"));
    options.checkpoint = Some(desk.path("run.checkpoint"));
    sim.run(&options, |world| world.iter::<&Walker>().map(|walker| walker.place).sum::<i64>())
}

/// The fixture is of a run that ended at step 2.
#[test]
fn checkpoints() {
    let check = |desk: &Desk| {
        walk(desk, 4).unwrap();
        let table = fs::read_to_string(desk.path("run.csv")).unwrap();
        assert_eq!(table, "step,value\n0,0\n1,11\n2,33\n3,66\n4,110\n");
    };
    Format { name: "checkpoint", file: "run.checkpoint", header: Header::Binary(16) }
        .check(check, |desk| matches!(walk(desk, 4), Err(Error::Version { .. })));
}

/// Each run's result is its pace times `factor`.
fn sweep(desk: &Desk, paces: &[i64], factor: i64) -> Result<usize, Error> {
    let points = paces.iter().map(|&pace| Walker { pace, place: 0 });
    let model = |walker: &Walker, _| Ok::<_, Error>(walker.pace * factor);
    Ok(Sweep::new(points).run(&SweepOptions::new(desk.path("")), model)?.ran)
}

/// The fixture holds the paces 1 and 2, with a factor of 100.
#[test]
fn sweep_journals() {
    let check = |desk: &Desk| {
        assert_eq!(sweep(desk, &[1, 2, 3], -1).unwrap(), 1);
        let table = fs::read_to_string(desk.path("results.csv")).unwrap();
        let results: Vec<_> = table.lines().filter_map(|row| row.split(',').nth(4)).collect();
        assert_eq!(results, ["value", "100", "200", "-3"]);
    };
    Format { name: "journal", file: "shard-1-of-1.journal", header: Header::Binary(16) }
        .check(check, |desk| matches!(sweep(desk, &[1], 1), Err(Error::Version { .. })));
}
