//! Headless simulations on Filbert's ECS, with no GPU, window, .NET or C compiler.
//!
#![doc = include_str!("../../../docs/simulations.md")]

mod checkpoint;
mod error;
mod files;
mod grid;
mod previous;
mod random;
mod record;
mod run;
mod simulation;
mod space;
mod sweep;

pub use error::Error;
pub use grid::{Agent, Candidates, Grid, Neighbour};
pub use previous::Previous;
pub use random::{Random, Stream};
pub use record::{Plot, Recorder};
pub use run::RunOptions;
pub use simulation::{Simulation, Step};
pub use space::Space;
pub use sweep::{Shard, Sweep, SweepOptions, SweepSummary};
pub use {clap, filbert_ecs as ecs, glam, libm, rand};

/// What most simulations need, the ECS's prelude included.
pub mod prelude {
    pub use filbert_ecs::prelude::*;
    pub use rand::RngExt;

    pub use crate::{
        Agent, Error, Grid, Neighbour, Plot, Previous, Random, Recorder, RunOptions, Simulation,
        Space, Step, Sweep, SweepOptions,
    };
}
