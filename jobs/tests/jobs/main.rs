//! The job system on real threads, up to many more than the machine has cores.

#![cfg(not(loom))]

mod allocation;
mod background;
mod graphs;
mod loops;
mod nesting;
mod panics;
mod support;
