//! What each benchmark does and what its result must be, for every library alike.
//!
//! A library adds a case to the [`Suite`] for each [`Workload`]: how to set up, take a step, and
//! read its state back. The suite checks the first steps against plain arrays, and then times more.

pub mod boids;
pub mod data;
mod expected;
pub mod links;
mod suite;
pub mod tiny;
pub mod tree;
mod workload;

pub use suite::Suite;
pub use workload::{Workload, threads};
