//! Tests of the simulation kit, through its public API.
#![allow(clippy::disallowed_methods, reason = "expected values need not be exact")]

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
