//! The ECS and tree workloads: Filbert's cases, and the other libraries' with the `peers` feature.

mod engine;
mod tree;
mod tree_edits;
mod world;

use std::sync::LazyLock;

use criterion::Criterion;
use filbert_bench_workloads::{Suite, threads};
use filbert_ecs::prelude::World;
use filbert_jobs::Pool;

/// One pool is shared by the whole process, as in the other libraries.
static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(threads()));

fn threaded_world() -> World {
    let mut world = World::new();
    world.set_pool(POOL.clone());
    world
}

fn main() {
    let mut suite = Suite::default();
    world::add_cases(&mut suite);
    tree::add_cases(&mut suite);
    tree_edits::add_cases(&mut suite);
    engine::add_cases(&mut suite);
    filbert_bench_peers::add_cases(&mut suite);

    let mut criterion = Criterion::default().configure_from_args();
    suite.run(&mut criterion);
    criterion.final_summary();
}
