//! Batching and sorting sprites.

use criterion::Criterion;
use filbert_bench_frames::sprites::{Motion, Options, prepare, spawn};

use crate::{time_systems, tiny_harness};

const COUNT: u32 = 100_000;

pub fn bench(criterion: &mut Criterion) {
    for (name, motion, system) in [
        ("sprites_resting", Motion::Resting, "batch sprites"),
        ("sprites_moving", Motion::Moving, "batch sprites"),
        ("sprites_sorting", Motion::Sorting, "sort quads"),
    ] {
        let mut harness = tiny_harness();
        let options = Options { count: COUNT, textures: 32, motion, regions: false };
        let sprites = prepare(&mut harness, &options);
        spawn(&mut harness.world, &sprites, COUNT);
        time_systems(criterion, name, &mut harness, COUNT, &[system]);
    }
}
