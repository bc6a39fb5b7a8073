//! Audio through its public interface. Run with `--features playback` to test the mixer too.

mod bindings;
#[cfg(feature = "playback")]
mod mixing;
#[path = "../../../scene/tests/support/mod.rs"]
mod rig;

use filbert_audio::install;
