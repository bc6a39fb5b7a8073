//! Sweeps the epidemic over R0: `cargo run --release -p filbert-sim --example sweep -- --out sweep`.

#[path = "sir/model.rs"]
mod sir;

use std::process::ExitCode;

use clap::Parser;
use filbert_sim::prelude::*;

/// The final size of an epidemic, for R0 from 0.5 to 4
#[derive(Parser)]
#[command(name = "sweep")]
struct Arguments {
    /// How many people
    #[arg(long, default_value_t = 10_000, value_parser = 1..=100_000_000)]
    agents: i64,
    /// How many runs for each R0
    #[arg(long, default_value_t = 10)]
    replicates: usize,
    /// The seed that each run's own is derived from
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    sweep: SweepOptions,
}

#[derive(Clone, Default, Reflect)]
struct Outcome {
    steps: u64,
    attack_rate: f64,
    predicted: f64,
}

fn epidemic(parameters: &sir::Parameters, seed: u64) -> Result<Outcome, Error> {
    let mut sim = sir::build(parameters, seed)?;
    while sir::observe(&sim.world).infected > 0 {
        sim.step()?;
    }
    let attack_rate = sir::observe(&sim.world).recovered as f64 / parameters.agents as f64;
    let predicted = sir::predicted_attack_rate(parameters);
    Ok(Outcome { steps: sim.steps(), attack_rate, predicted })
}

fn main() -> Result<ExitCode, Error> {
    let Arguments { agents, replicates, seed, sweep } = Arguments::parse();
    let points = (2..=16).map(|quarters| sir::Parameters { agents, r0: f64::from(quarters) / 4.0 });
    let summary = Sweep::new(points).replicates(replicates).seed(seed).run(&sweep, epidemic)?;
    println!("{summary}");
    Ok(if summary.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
