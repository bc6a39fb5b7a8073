//! Times the placing and culling of meshes, all of which move.

use criterion::Criterion;
use filbert::scene::{Camera, Projection};
use filbert_bench_frames::cubes::{Options, prepare};
use filbert_ecs::prelude::*;

use crate::{time_systems, tiny_harness};

const COUNT: u32 = 100_000;

pub fn bench(criterion: &mut Criterion) {
    for (name, zoom) in [("meshes_all_in_view", 1.0), ("meshes_few_in_view", 8.0)] {
        let mut harness = tiny_harness();
        prepare(&mut harness, &Options { count: COUNT, lights: 0, compare: false });
        let camera = harness.world.iter_filtered::<Entity, With<Camera>>().next().unwrap();
        if let Projection::Perspective { fov_y, .. } =
            &mut harness.world.get_mut::<Camera>(camera).unwrap().projection
        {
            *fov_y /= zoom;
        }
        time_systems(criterion, name, &mut harness, COUNT, &["place meshes", "cull meshes"]);
    }
}
