//! The job system by itself: heat spreads along a rod, to the same bits on any number of threads.
//!
//! `cargo run --release -p filbert-jobs --example heat`

use std::time::Instant;

use filbert_jobs::Pool;

const CELLS: usize = 1 << 20;
const STEPS: usize = 200;
const GRAIN: usize = 8_192;

/// Returns the sum of the squared temperatures at the end.
fn simulate(pool: &Pool) -> f32 {
    let mut rod: Vec<f32> = (0..CELLS).map(|cell| (cell % 1_000) as f32).collect();
    let mut next = rod.clone();
    for _ in 0..STEPS {
        pool.for_each_chunk_mut(&mut next[1..CELLS - 1], GRAIN, |offset, cells| {
            for (cell, near) in cells.iter_mut().zip(rod[offset..].windows(3)) {
                *cell = 0.25 * near[0] + 0.5 * near[1] + 0.25 * near[2];
            }
        });
        std::mem::swap(&mut rod, &mut next);
    }
    let squares = |cells: &[f32]| cells.iter().map(|heat| heat * heat).sum::<f32>();
    pool.reduce(CELLS, GRAIN, |cells| squares(&rod[cells]), |a, b| a + b).unwrap_or(0.0)
}

fn main() {
    for threads in [1, 2, 4, 8] {
        let start = Instant::now();
        let bits = simulate(&Pool::new(threads)).to_bits();
        println!("threads: {threads}  result: {bits:08x}  time: {:.0?}", start.elapsed());
    }
}
