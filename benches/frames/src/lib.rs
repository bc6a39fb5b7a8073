//! Scenes that load the renderer, and a harness that times their frames.

pub mod cubes;
mod harness;
pub mod particles;
pub mod sprites;
pub mod tiles;

pub use harness::{Harness, Settings};

/// A result whose error is only ever printed.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The size of a frame, in pixels.
pub const SCREEN: glam::Vec2 = glam::Vec2::new(1920.0, 1080.0);

/// Pseudo-random numbers from -0.5 to 0.5. The other engines' benchmarks use the same formula.
pub fn scatter(seed: u32) -> impl FnMut() -> f32 {
    let mut state = u64::from(seed);
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32 - 0.5
    }
}
