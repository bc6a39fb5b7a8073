//! A project's choices for physics.

use filbert_ecs::prelude::*;
use glam::Vec2;

/// How a project's bodies are simulated.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct PhysicsSettings {
    /// The library that steps them.
    pub solver: Solver,
    /// Metres a second squared.
    pub gravity: Vec2,
    /// How many threads share a step. They are the solver's own, and change no result.
    #[reflect(range = 1.0..=32.0)]
    pub threads: u32,
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self { solver: Solver::default(), gravity: Vec2::new(0.0, -9.8), threads: 1 }
    }
}

/// A physics library. The two give different trajectories, so a game keeps the one it was tuned on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Solver {
    /// Box2D 2.4, which Hazel uses.
    #[reflect(label = "Box2D 2.4")]
    Box2dV2,
    /// Box2D 3, which is faster and does more.
    #[default]
    #[reflect(label = "Box2D 3")]
    Box2dV3,
}
