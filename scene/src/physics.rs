//! The physics types that other crates hold: a project's settings, and a tile layer's surface.

use filbert_ecs::prelude::*;
use glam::Vec2;

/// How a project's bodies are simulated.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct PhysicsSettings {
    /// The physics library that simulates the bodies.
    pub solver: Solver,
    /// The acceleration of gravity, in metres a second squared.
    pub gravity: Vec2,
    /// How many threads share a step. They belong to the solver, and don't change the result.
    #[reflect(range = 1.0..=32.0)]
    pub threads: u32,
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self { solver: Solver::default(), gravity: Vec2::new(0.0, -9.8), threads: 1 }
    }
}

/// A physics library. The two give different trajectories, so a game keeps the one it was tuned on.
///
/// |  | `Box2dV3` | `Box2dV2` |
/// |---|---|---|
/// | Crate | `boxdd-sys` | `box2d-rs` |
/// | A step | 4 sub-steps | 6 velocity and 2 position iterations, as in Hazel |
/// | A contact begins at | 2 cm apart | 2 cm apart for polygons, 0 for circles |
/// | Resting polygons | Touch | Stay 15 mm apart |
/// | Top spin | An eighth of a turn a step | A quarter turn a step |
/// | Sleeping bodies | Cost nothing | Are each visited in every step |
/// | Bodies wedged against static ones | Cost the same each | Each impact visits all contacts |
/// | Worlds in a process | 128; later ones get `Box2dV2`, with an error | Any number |
///
/// Asking `Box2dV2` for a capsule, a distance joint's motor, threads or a restore gives a warning
/// that names `Box2dV3`. A build that lacks the chosen solver warns, and uses the one that it has.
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

/// What a collider is made of.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Surface {
    /// The density, in kilograms a square metre.
    #[reflect(range = 0.0..=1000.0)]
    pub density: f32,
    /// 0 slides freely; 1 holds on a slope of 45 degrees.
    #[reflect(range = 0.0..=10.0)]
    pub friction: f32,
    /// The fraction of its speed that it keeps in a bounce.
    #[reflect(range = 0.0..=1.0)]
    pub restitution: f32,
    /// A hit slower than this, in metres a second, doesn't bounce.
    #[reflect(range = 0.0..=100.0)]
    pub restitution_threshold: f32,
}

impl Default for Surface {
    fn default() -> Self {
        Self { density: 1.0, friction: 0.5, restitution: 0.0, restitution_threshold: 0.5 }
    }
}
