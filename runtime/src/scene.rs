//! Everything that a scene can hold, whichever crate defines it.

use filbert_ecs::{Schedule, World};
pub use filbert_scene::*;

/// Lists each feature's public names here, and calls its `install`. With `+ kind`, its kinds of
/// asset join those in [`kind`].
macro_rules! features {
    ($($feature:ident $(::$module:ident)? $(+ $kind:ident)?,)*) => {
        $(pub use $feature $(::$module)?::*;)*

        /// The kinds of asset that a component can refer to.
        pub mod kind {
            pub use filbert_scene::kind::*;
            $($(pub use $feature::$kind::*;)?)*
        }

        /// Installs `filbert-scene` and every feature. Call it once on a new world; an
        /// [`App`](crate::App) does.
        pub fn install(world: &mut World, schedule: &mut Schedule) {
            filbert_scene::install(world, schedule);
            $($feature $(::$module)?::install(world, schedule);)*
        }
    };
}

// Within a stage, the features' systems run in this order.
features! {
    filbert_input,
    filbert_audio + kind,
    filbert_tiles + kind,
    filbert_physics::components,
    filbert_particles,
    filbert_ui,
    filbert_animation + kind,
}
