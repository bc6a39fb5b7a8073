//! The particles of one emitter, and when more are due.

use filbert_ecs::prelude::*;
use glam::{Affine3A, Vec3};

use super::birth::{self, Random};
use super::motion::Forces;
use super::{Burst, Particle, ParticleEmitter, ParticleSpace};

/// The most particles in a block. Each block drops its own dead, so threads never share one, and
/// the order of birth, in which they are drawn, is kept.
const BLOCK: usize = 2048;
const MAX_PARTICLES: u32 = 4_000_000;
/// The most times that one burst repeats in one update.
const MAX_REPEATS: usize = 256;

#[derive(Clone, Debug, Default, Reflect)]
pub(super) struct Cloud {
    pub entity: Entity,
    pub blocks: Vec<Vec<Particle>>,
    /// Tells its random numbers from those of other emitters with the same seed.
    identity: u64,
    born: u64,
    /// Seconds since emitting began, while it lasts.
    clock: Option<f64>,
    /// The part of a particle that the rate has run up.
    owed: f64,
    /// Where the entity was at the last update.
    origin: Vec3,
    space: ParticleSpace,
}

/// Particles that are born at even intervals within one update.
struct Litter {
    count: usize,
    /// Seconds from the first birth to the update's end.
    age: f64,
    interval: f64,
}

impl Cloud {
    pub fn new(entity: Entity, identity: u64, transform: &Affine3A) -> Self {
        Self { entity, identity, origin: transform.translation.into(), ..Self::default() }
    }

    pub fn is_emitting(&self) -> bool {
        self.clock.is_some()
    }

    pub fn update(&mut self, pool: &Pool, emitter: &ParticleEmitter, at: &Affine3A, seconds: f32) {
        if std::mem::replace(&mut self.space, emitter.space) != emitter.space {
            self.blocks.clear();
        }
        let forces = Forces::new(emitter, at);
        let step = forces.step(seconds);
        pool.for_each_chunk_mut(&mut self.blocks, 1, |_, block| {
            block[0].retain_mut(|particle| {
                forces.advance(particle, step);
                particle.is_alive()
            });
        });
        self.merge_sparse_blocks();

        // Each is born where the entity was at its moment, so a fast trail has no clumps.
        let moved = Vec3::from(at.translation) - self.origin;
        let leaves_trail = emitter.space == ParticleSpace::World && moved.is_finite();
        let velocity = if leaves_trail { moved / seconds } else { Vec3::ZERO };
        let (identity, seed) = (self.identity, emitter.seed.into());
        let make = |number, age: f32| {
            let mut particle = birth::particle(emitter, at, Random::new([identity, seed, number]));
            particle.position -= velocity * age;
            forces.advance(&mut particle, forces.step(age));
            particle
        };
        let most = emitter.max_particles.min(MAX_PARTICLES) as usize;
        for litter in self.take_due(emitter, seconds.into()) {
            self.add(pool, litter, most, make);
        }
        self.origin = at.translation.into();
    }

    /// Runs the clock on, and gives the births that it passed.
    fn take_due<'a>(
        &mut self,
        emitter: &'a ParticleEmitter,
        seconds: f64,
    ) -> impl Iterator<Item = Litter> + use<'a> {
        let start = self.clock.unwrap_or(0.0);
        let now = start + seconds;
        let last = if emitter.duration > 0.0 { emitter.duration.into() } else { f64::INFINITY };
        let end = if emitter.emitting { now.min(last).max(start) } else { start };
        self.clock = (emitter.emitting && now < last).then_some(now);

        let rate = if emitter.rate > 0.0 { f64::from(emitter.rate).min(1e12) } else { 0.0 };
        let owed = self.owed + rate * (end - start);
        let age = seconds - (1.0 - self.owed) / rate;
        let steady = Litter { count: owed as usize, age, interval: rate.recip() };
        self.owed = if self.is_emitting() { owed.fract() } else { 0.0 };

        let at_once = |count: u32, age| Litter { count: count as usize, age, interval: 0.0 };
        let bursts = emitter.bursts.iter().flat_map(move |burst| {
            times_within(burst, start, end).map(move |time| at_once(burst.count, now - time))
        });
        bursts.chain([steady, at_once(emitter.burst_now, 0.0)]).filter(|litter| litter.count > 0)
    }

    fn add(
        &mut self,
        pool: &Pool,
        litter: Litter,
        most: usize,
        make: impl Fn(u64, f32) -> Particle + Sync,
    ) {
        let count = litter.count.min(most.saturating_sub(self.blocks.iter().map(Vec::len).sum()));
        if count == 0 {
            return;
        }
        // Places are counted from the start of the last block.
        let (first, taken) =
            (self.blocks.len().saturating_sub(1), self.blocks.last().map_or(0, Vec::len));
        let (end, born) = (taken + count, self.born);
        self.blocks.resize_with(first + end.div_ceil(BLOCK), Vec::new);
        pool.for_each_chunk_mut(&mut self.blocks[first..], 1, |index, block| {
            let places = (index * BLOCK).max(taken)..((index + 1) * BLOCK).min(end);
            let new = places.map(|place| place - taken).map(|nth| {
                let age = (litter.age - litter.interval * nth as f64).max(0.0);
                make(born + nth as u64, age as f32)
            });
            block[0].extend(new.filter(Particle::is_alive));
        });
        self.born += count as u64;
    }

    fn merge_sparse_blocks(&mut self) {
        self.blocks.dedup_by(|next, kept| {
            let fits = kept.len() + next.len() <= BLOCK / 2 || next.is_empty();
            if fits {
                kept.append(next);
            }
            fits
        });
    }
}

/// When a burst happens from `start` until just before `end`.
fn times_within(burst: &Burst, start: f64, end: f64) -> impl Iterator<Item = f64> + use<> {
    let (first, interval) = (f64::from(burst.time.max(0.0)), f64::from(burst.interval));
    let interval = if interval.is_finite() { interval.max(0.0) } else { 0.0 };
    let count_before = |time: f64| match interval > 0.0 {
        true => ((time - first) / interval).ceil() as u64,
        false => u64::from(first < time),
    };
    let repeats = count_before(start)..count_before(end);
    repeats.take(MAX_REPEATS).map(move |nth| first + interval * nth as f64)
}
