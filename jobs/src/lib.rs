//! Workers, task graphs, parallel ranges and a background lane.
//!
//! A [`Pool`] runs a frame's work: loops, reductions and [`TaskGraph`]s. Its calls borrow from the
//! caller's stack, nest freely, and don't allocate. [`Background`] runs work that outlasts a frame.
//!
//! ```
//! use filbert_jobs::Pool;
//!
//! let pool = Pool::new(4);
//! let mut heights = vec![0.0_f32; 10_000];
//! pool.for_each_chunk_mut(&mut heights, 1024, |offset, chunk| {
//!     for (i, height) in chunk.iter_mut().enumerate() {
//!         *height = ((offset + i) as f32).sqrt();
//!     }
//! });
//!
//! // The grain alone decides the grouping, so the sum has the same bits on any pool.
//! let sum = |pool: &Pool| {
//!     pool.reduce(heights.len(), 1024, |rows| heights[rows].iter().sum::<f32>(), |a, b| a + b)
//! };
//! assert_eq!(sum(&pool), sum(&Pool::serial()));
//! ```

mod background;
mod board;
mod graph;
mod loops;
mod panics;
mod pool;
mod ready;
mod signal;
mod sync;

pub use background::{Background, Task};
pub use graph::{Affinity, TaskGraph, TaskId};
pub use pool::{Pool, worker_index};

#[cfg(doctest)]
#[doc = include_str!("../../docs/jobs.md")]
struct ManualPage;
