//! The boids workload: the model's constants, its start, and a check by brute force.
//!
//! Flocks grow denser as they fly, so every iteration times the same steps from the same start.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};

/// The fraction of its own velocity that a bird replaces with its neighbours' mean.
pub const ALIGNMENT: f32 = 0.2;
/// How far a bird sees.
pub const SIGHT: f32 = 1.0;
/// How far a bird flies in a step.
pub const SPEED: f32 = 0.1;

/// Birds in a unit square, which gives each about 25 neighbours.
const DENSITY: f32 = 8.0;
const TIMED_STEPS: usize = 4;
const CHECKED_BIRDS: usize = 50;

/// One bird.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Bird {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
}

/// The side of the square sky, which wraps round.
pub fn side(count: usize) -> f32 {
    (count as f32 / DENSITY).sqrt()
}

/// What a neighbour adds to a bird's sums: a count, and a steering vector.
#[inline(always)]
pub fn terms(offset: [f32; 2], distance_squared: f32, velocity: [f32; 2]) -> [f32; 3] {
    let attraction = 0.02 - 0.008 / (distance_squared + 0.01);
    let urge = |axis: usize| offset[axis] * attraction + velocity[axis] * ALIGNMENT;
    [1.0, urge(0), urge(1)]
}

/// A bird after a step, given the sums of [`terms`] over its neighbours and itself.
#[inline(always)]
pub fn advance(bird: Bird, [count, x, y]: [f32; 3], side: f32) -> Bird {
    let wish = |axis: usize, urge: f32| bird.velocity[axis] * (1.0 - ALIGNMENT) + urge / count;
    let (x, y) = (wish(0, x), wish(1, y));
    let scale = SPEED / (x * x + y * y + f32::MIN_POSITIVE).sqrt();
    let velocity = [x * scale, y * scale];
    let moved = |axis: usize| match bird.position[axis] + velocity[axis] {
        x if x < 0.0 => x + side,
        x if x >= side => x - side,
        x => x,
    };
    Bird { position: [moved(0), moved(1)], velocity }
}

/// One library's flock.
pub trait Flock {
    /// Overwrites the birds, in the order that they were spawned.
    fn set(&mut self, birds: &[Bird]);
    /// Reads them in that order.
    fn get(&mut self) -> Vec<Bird>;
    /// Runs one step of the schedule.
    fn step(&mut self);
}

/// A case's name, and how to make its flock of so many birds.
pub type Case = (&'static str, fn(usize) -> Box<dyn Flock>);

/// Checks and times each case that passes criterion's filter.
pub fn measure(criterion: &mut Criterion, workload: &str, count: usize, cases: &[Case]) {
    let mut group = criterion.benchmark_group(workload);
    group.throughput(Throughput::Elements((count * TIMED_STEPS) as u64));
    group.sampling_mode(SamplingMode::Flat);
    for &(name, make) in cases {
        let mut ready = None;
        group.bench_function(name, |bencher| {
            let (flock, start) = ready.get_or_insert_with(|| {
                let (mut flock, start) = (make(count), scattered(count));
                flock.set(&start);
                (0..2).for_each(|_| check_step(name, &mut *flock));
                (flock, start)
            });
            let mut time_once = || {
                flock.set(start);
                let began = Instant::now();
                (0..TIMED_STEPS).for_each(|_| flock.step());
                began.elapsed()
            };
            bencher
                .iter_custom(|iterations| (0..iterations).map(|_| time_once()).sum::<Duration>());
        });
    }
}

/// Birds spread evenly over the sky, in random order and with random headings.
fn scattered(count: usize) -> Vec<Bird> {
    let (mut state, side) = (1_u64, side(count));
    let mut share = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32
    };
    let birds = (0..count).map(|_| {
        let (sin, cos) = (share() * std::f32::consts::TAU).sin_cos();
        Bird { position: [share() * side, share() * side], velocity: [cos * SPEED, sin * SPEED] }
    });
    birds.collect()
}

/// Steps once, and compares a sample of birds with a brute-force search of all the others. The
/// sample includes the birds nearest to the edges, where the sky wraps.
fn check_step(name: &str, flock: &mut dyn Flock) {
    let before = flock.get();
    flock.step();
    let (after, count) = (flock.get(), before.len());
    let side = side(count);
    let shortest = |x: f32| match x {
        x if x > side / 2.0 => x - side,
        x if x < -side / 2.0 => x + side,
        x => x,
    };
    let nearest = |axis: usize, edge: f32| {
        let gap = move |bird: &Bird| (bird.position[axis] - edge).abs();
        (0..count).min_by(|&a, &b| gap(&before[a]).total_cmp(&gap(&before[b])))
    };
    let at_seams = [nearest(0, 0.0), nearest(0, side), nearest(1, 0.0), nearest(1, side)];
    for index in (0..count).step_by(count / CHECKED_BIRDS).chain(at_seams.into_iter().flatten()) {
        let (bird, mut sums) = (before[index], [0.0; 3]);
        for other in &before {
            let offset = [0, 1].map(|axis| shortest(other.position[axis] - bird.position[axis]));
            let distance_squared = offset[0] * offset[0] + offset[1] * offset[1];
            if distance_squared < SIGHT * SIGHT {
                let terms = terms(offset, distance_squared, other.velocity);
                sums = [0, 1, 2].map(|term| sums[term] + terms[term]);
            }
        }
        let (expected, found) = (advance(bird, sums, side), after[index]);
        let agrees = |axis: usize| {
            (expected.velocity[axis] - found.velocity[axis]).abs() < 2e-5
                && shortest(expected.position[axis] - found.position[axis]).abs() < 1e-3
        };
        assert!(agrees(0) && agrees(1), "{name}: bird {index} is {found:?}, not {expected:?}");
    }
}
