//! Runs the model: `cargo run --release -p filbert-sim --example schelling -- --help`.

mod model;

use clap::Parser;
use filbert_sim::{Error, RunOptions};

/// Segregation in a town of two groups
#[derive(Parser)]
#[command(name = "schelling")]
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
    println!("hash={hash:016x}");
    Ok(())
}
