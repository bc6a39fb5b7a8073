//! Input through its public interface.

mod actions;
mod bindings;
#[path = "../../../scene/tests/support/mod.rs"]
mod rig;
mod steps;

use filbert_input::install;
