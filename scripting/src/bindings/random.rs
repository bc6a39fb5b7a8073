//! The scripts' random numbers. The generators are resources, so snapshots and hashes include them.

use filbert_ecs::{Reflect, World};
use filbert_scene::PlaySeed;

use crate::ScriptApi;

/// The state of the generator behind `Rng`.
#[derive(Clone, Default, Reflect)]
struct ScriptRandom(u64);

/// The state of the generator behind .NET's `Random` and `Guid`. It is separate, so that using
/// those doesn't shift a sequence that a game started with `Rng.Seed`.
#[derive(Clone, Default, Reflect)]
struct DotnetRandom(u64);

/// Advances a SplitMix64 generator.
fn next(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (*state ^ *state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// Gets a generator. It starts from the play's seed when it is first used.
fn generator<T: Send + Sync + 'static>(world: &mut World, start: fn(u64) -> T) -> &mut T {
    if world.resource::<T>().is_none() {
        world.insert_resource(start(PlaySeed::of(world).0));
    }
    world.resource_mut().expect("it was just inserted")
}

/// The state of the generator behind `Rng`, which C# advances in place.
pub(crate) fn rng_state(world: &mut World) -> &mut u64 {
    &mut generator(world, ScriptRandom).0
}

pub(super) fn install(world: &mut World) {
    world.register_state::<ScriptRandom>();
    world.register_state::<DotnetRandom>();
    ScriptApi::of(world).add_undeclared("Random.Next", |world: &mut World| {
        // Scrambling the seed starts this sequence far from that of `Rng`.
        next(&mut generator(world, |seed| DotnetRandom(next(&mut !seed))).0)
    });
}

/// Runs `work` with generators that start again from the play's seed, and then puts the game's own
/// back.
pub(crate) fn with_temporary_generators<T>(
    world: &mut World,
    work: impl FnOnce(&mut World) -> T,
) -> T {
    fn put_back<G: Send + Sync + 'static>(world: &mut World, generator: Option<G>) {
        match generator {
            Some(generator) => world.insert_resource(generator),
            None => _ = world.remove_resource::<G>(),
        }
    }

    let own = world.remove_resource::<ScriptRandom>();
    let dotnet = world.remove_resource::<DotnetRandom>();
    let result = work(world);
    put_back(world, own);
    put_back(world, dotnet);
    result
}
