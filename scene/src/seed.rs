//! The number from which a play's random numbers start.

use std::hash::{BuildHasher, RandomState};

use filbert_ecs::prelude::*;

/// The resource from which all of a play's random numbers follow. It is 0 unless it is set before
/// the first frame. A recording stores it, so that a replay draws the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct PlaySeed(pub u64);

impl PlaySeed {
    /// A world's seed, or 0 if it has none.
    pub fn of(world: &World) -> Self {
        world.resource().copied().unwrap_or_default()
    }

    /// A seed that differs on every call, and in every process.
    pub fn fresh() -> Self {
        // The standard library gives each hasher new keys, starting from the system's entropy.
        Self(RandomState::new().hash_one(0))
    }
}

pub(crate) fn install(world: &mut World) {
    world.register_state::<PlaySeed>();
    world.insert_resource(PlaySeed::default());
}
