//! Tests of the simulation kit, through its public API.

mod checkpoints;
mod damage;
mod examples;
mod grid;
mod interruptions;
mod memory;
mod random;
mod recording;
mod runner;
mod support;
mod sweeps;
