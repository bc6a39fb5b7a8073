//! Everything that a scene can hold, whichever crate defines it.

#[macro_use]
mod features;

pub use filbert_scene::*;

// The engine's features. Within a stage, their systems run in this order.
features! {
    filbert_input,
    filbert_audio + kind,
    filbert_tiles + kind,
    filbert_physics::feature,
    filbert_particles,
    filbert_ui,
    filbert_animation + kind,
}
