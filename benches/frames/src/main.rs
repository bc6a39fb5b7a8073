//! Times whole frames at 1920×1080, from the first system to the GPU's last pixel.

use clap::{Parser, Subcommand};
use filbert_bench_frames::{Result, Settings, cubes, particles, sprites, tiles};

/// Times whole frames.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    settings: Settings,
    #[command(subcommand)]
    workload: Workload,
}

#[derive(Subcommand)]
enum Workload {
    /// Moving cubes under many point lights.
    Cubes(cubes::Options),
    /// Small, translucent sprites.
    Sprites(sprites::Options),
    /// Fountains of particles.
    Particles(particles::Options),
    /// A large tile map, loaded, drawn and edited.
    Tiles(tiles::Options),
}

fn main() -> Result<()> {
    let Options { settings, workload } = Options::parse();
    match workload {
        Workload::Cubes(options) => cubes::measure(&settings, &options),
        Workload::Tiles(options) => tiles::measure(&settings, &options),
        Workload::Sprites(options) => sprites::measure(&settings, &options),
        Workload::Particles(options) => particles::measure(&settings, &options),
    }
}
