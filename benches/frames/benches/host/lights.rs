//! Times the packing of lights, all of which move.

use criterion::Criterion;
use filbert_bench_frames::cubes::{Options, prepare};

use crate::{time_systems, tiny_harness};

pub fn bench(criterion: &mut Criterion) {
    for lights in [64, 1024, 16_384] {
        let mut harness = tiny_harness();
        prepare(&mut harness, &Options { count: 1, lights, compare: false });
        time_systems(
            criterion,
            &format!("lights_{lights}"),
            &mut harness,
            lights,
            &["pack lights"],
        );
    }
}
