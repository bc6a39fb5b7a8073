//! The scripts' random numbers. The generator is a resource, so snapshots and hashes include it.

use filbert_ecs::{Reflect, World};

use super::resource_or_default;
use crate::ScriptApi;

/// A SplitMix64 generator.
#[derive(Clone, Default, Reflect)]
pub(crate) struct ScriptRandom(u64);

impl ScriptRandom {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ bits >> 31
    }
}

pub(super) fn add(api: &mut ScriptApi) {
    api.add_undeclared("Rng.Next", |world: &mut World| {
        resource_or_default::<ScriptRandom>(world).next()
    })
    .add_undeclared("Rng.Seed", |world: &mut World, seed: u64| {
        *resource_or_default(world) = ScriptRandom(seed)
    });
}
