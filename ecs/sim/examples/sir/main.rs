//! Runs the model: `cargo run --release -p filbert-sim --example sir -- --help`.

mod model;

use clap::Parser;
use filbert_sim::{Error, RunOptions};

/// An epidemic in a well-mixed population
#[derive(Parser)]
#[command(name = "sir")]
struct Arguments {
    #[command(flatten)]
    parameters: model::Parameters,
    /// The seed of every random number
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    run: RunOptions,
}

fn main() -> Result<(), Error> {
    let Arguments { parameters, seed, run } = Arguments::parse();
    let mut sim = model::build(&parameters, seed)?;
    let hash = sim.run(&run.or_all_cores(), model::observe)?;

    let end = model::observe(&sim.world);
    let attack_rate = 1.0 - end.susceptible as f64 / parameters.agents as f64;
    println!("attack_rate={attack_rate:.4} still_infected={}", end.infected);
    println!("predicted_attack_rate={:.4}", model::predicted_attack_rate(&parameters));
    println!("hash={hash:016x}");
    Ok(())
}
