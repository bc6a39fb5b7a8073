//! Packing lights that all move.

use criterion::Criterion;
use filbert_bench_frames::cubes::{Options, prepare};

use crate::{time_systems, tiny_rig};

pub fn bench(criterion: &mut Criterion) {
    for lights in [64, 1024, 16_384] {
        let mut rig = tiny_rig();
        prepare(&mut rig, &Options { count: 1, lights, compare: false });
        time_systems(criterion, &format!("lights_{lights}"), &mut rig, lights, &["pack lights"]);
    }
}
