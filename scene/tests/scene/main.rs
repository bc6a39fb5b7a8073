//! Tests of the scene through its public interface.

mod bindings;
mod clock;
mod effects;
mod hierarchy;
mod propagation;
#[path = "../support/mod.rs"]
mod rig;
mod roguelike;
mod script_api;
#[path = "../../../ecs/tests/support/mod.rs"]
mod support;
mod together;

use filbert_ecs::prelude::*;

use rig::Scene;

fn install(_: &mut World, _: &mut Schedule) {}
