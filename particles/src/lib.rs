//! Particle effects, simulated on the CPU.
//!
//! A [`ParticleEmitter`] describes an effect. Its particles are not entities: they live in the
//! [`Particles`] resource, which is in snapshots and is the same at any thread count.
//!
//! ```
//! use filbert_ecs::prelude::*;
//! use filbert_particles::{ParticleEmitter, Particles};
//! use filbert_scene::{Time, Transform};
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! filbert_scene::install(&mut world, &mut schedule);
//! filbert_particles::install(&mut world, &mut schedule);
//!
//! let emitter = ParticleEmitter { rate: 0.0, burst_now: 50, ..Default::default() };
//! let sparks = world.spawn((Transform::IDENTITY, emitter));
//!
//! world.resource_mut::<Time>().unwrap().begin_frame(1.0 / 60.0);
//! schedule.run(&mut world).unwrap();
//! assert_eq!(world.resource::<Particles>().unwrap().count(sparks), 50);
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `emitter` | The [`ParticleEmitter`] component |
//! | `motion` | A [`Particle`], and the forces that move it |
//! | `spawn` | A new particle's random position, velocity and size |
//! | `state` | One emitter's particles, and the timing of its emission |
//! | `simulation` | The [`Particles`] resource and its system |
//! | `bindings` | The functions that scripts call |

mod bindings;
mod emitter;
mod motion;
mod simulation;
mod spawn;
mod state;

use filbert_ecs::prelude::*;
use filbert_scene::needs_transform;
use filbert_scene::script_api::ScriptApi;

pub use emitter::{Burst, EmitterShape, ParticleEmitter, ParticleSpace, Span};
pub use motion::Particle;
pub use simulation::Particles;

/// Adds [`ParticleEmitter`], the system that simulates its particles, and its script bindings.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<ParticleEmitter>();
    needs_transform::<ParticleEmitter>(world);
    world.register_state::<Particles>();
    world.insert_resource(Particles::default());
    schedule.add(Stage::PostUpdate, simulation::update_particles.named("update particles"));
    bindings::add(ScriptApi::of(world));
}
