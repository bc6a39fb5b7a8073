//! Tests of the ECS through its public interface.

mod bundles;
mod change_ticks;
mod cloned;
mod command_batches;
mod derived_params;
mod determinism;
#[path = "../support/everything.rs"]
mod everything;
mod flags;
mod hashing;
mod identities;
mod interplay;
#[cfg(feature = "legion")]
mod legion;
mod loops;
mod memory;
mod model;
mod observers;
mod one_shot;
mod profiling;
mod queries;
mod query_extras;
mod reflection;
mod relation_model;
mod relation_tools;
mod relation_values;
mod relations;
mod reports;
mod resource_changes;
mod sets;
mod shortcuts;
mod snapshots;
mod soundness;
mod states;
mod std_types;
#[path = "../support/mod.rs"]
mod support;
mod systems;

use filbert_ecs::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
struct A(u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
struct B(u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
struct C(u64);

/// A world that knows `A`, `B` and `C`.
fn world_on(threads: usize) -> World {
    let mut world = World::new();
    world.set_pool(Pool::new(threads));
    world.register::<A>();
    world.register::<B>();
    world.register::<C>();
    world
}

fn schedule_of<M>(system: impl IntoSystem<M>) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.set_always_parallel(true).add(Stage::Update, system);
    schedule
}

/// What systems have noted, in order.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Log(Vec<u64>);

impl Log {
    fn install(world: &mut World) {
        world.register_state::<Self>();
        world.insert_resource(Self::default());
    }

    fn take(world: &mut World) -> Vec<u64> {
        std::mem::take(&mut world.resource_mut::<Self>().unwrap().0)
    }
}
