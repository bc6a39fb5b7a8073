//! The macro behind the list of features.

/// Takes a list of feature crates. It re-exports each one's public names, and defines an `install`
/// that calls theirs in order. With `+ kind`, a crate's kinds of asset join one `kind` module.
macro_rules! features {
    ($($feature:ident $(::$module:ident)? $(+ $kind:ident)?,)*) => {
        $(pub use $feature $(::$module)?::*;)*

        /// The kinds of asset that a component can refer to.
        pub mod kind {
            pub use filbert_scene::kind::*;
            $($(pub use $feature::$kind::*;)?)*
        }

        /// Installs `filbert-scene` and every feature. Call it once on a new world. An
        /// [`App`](crate::App) calls it for its own world.
        pub fn install(world: &mut filbert_ecs::World, schedule: &mut filbert_ecs::Schedule) {
            filbert_scene::install(world, schedule);
            $($feature $(::$module)?::install(world, schedule);)*
        }
    };
}
