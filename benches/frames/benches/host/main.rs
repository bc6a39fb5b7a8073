//! The CPU time of the renderer's systems, each measured within real frames of a tiny picture.

mod lights;
mod meshes;
mod sprites;

use criterion::{Criterion, Throughput};
use filbert_bench_frames::Harness;
use glam::Vec2;

fn tiny_harness() -> Harness {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    Harness::new(threads, Vec2::new(16.0, 9.0)).unwrap()
}

/// Times each of the systems, per item.
fn time_systems(
    criterion: &mut Criterion,
    name: &str,
    harness: &mut Harness,
    items: u32,
    of: &[&str],
) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(items.into())).sample_size(10);
    for system in of {
        group.bench_function(*system, |bencher| {
            harness.warm_up().unwrap();
            bencher.iter_custom(|frames| harness.time_system(system, frames).unwrap());
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    lights::bench(&mut criterion);
    meshes::bench(&mut criterion);
    sprites::bench(&mut criterion);
    criterion.final_summary();
}
