//! One emitter's live particles, and the timing of its emission.

use filbert_ecs::prelude::*;
use glam::{Affine3A, Vec3};

use crate::motion::Forces;
use crate::spawn::{self, Rng};
use crate::{Burst, Particle, ParticleEmitter, ParticleSpace};

/// The most particles in a block. Each block removes its own dead particles, so threads never share
/// a block. That also keeps particles in spawn order, which is the order they are drawn in.
const BLOCK_SIZE: usize = 2048;
const MAX_PARTICLES: u32 = 4_000_000;
/// The most times that one burst repeats in one update.
const MAX_REPEATS: usize = 256;

/// The run-time state of one [`ParticleEmitter`]. Checkpoints store its fields by name.
#[derive(Clone, Debug, Default, Reflect)]
pub(super) struct EmitterState {
    pub entity: Entity,
    pub blocks: Vec<Vec<Particle>>,
    /// Mixed into the seed, so that two emitters with the same seed get different random numbers.
    identity: u64,
    /// How many particles it has spawned. Each particle's number seeds its random values.
    born: u64,
    /// Seconds since emitting began, or `None` while it is not emitting.
    clock: Option<f64>,
    /// The fraction of a particle that the rate has accumulated but not yet spawned.
    owed: f64,
    /// Where the entity was at the last update.
    origin: Vec3,
    space: ParticleSpace,
}

/// Particles that spawn at even intervals within one update.
struct SpawnBatch {
    count: usize,
    /// The first particle's age at the end of the update, in seconds.
    age: f64,
    /// Seconds between one particle and the next. It is 0 for a burst.
    interval: f64,
}

impl EmitterState {
    pub fn new(entity: Entity, identity: u64, transform: &Affine3A) -> Self {
        Self { entity, identity, origin: transform.translation.into(), ..Self::default() }
    }

    pub fn is_emitting(&self) -> bool {
        self.clock.is_some()
    }

    /// Moves the live particles on by `seconds`, removes the dead, and spawns those that are due.
    pub fn update(
        &mut self,
        pool: &Pool,
        emitter: &ParticleEmitter,
        transform: &Affine3A,
        seconds: f32,
    ) {
        if std::mem::replace(&mut self.space, emitter.space) != emitter.space {
            self.blocks.clear();
        }
        let forces = Forces::new(emitter, transform);
        let step = forces.step(seconds);
        pool.for_each_chunk_mut(&mut self.blocks, 1, |_, block| {
            block[0].retain_mut(|particle| {
                forces.advance(particle, step);
                particle.is_alive()
            });
        });
        self.merge_sparse_blocks();

        // Each particle starts where the entity was at its own spawn time, so that a fast-moving
        // emitter leaves an even trail.
        let moved = Vec3::from(transform.translation) - self.origin;
        let leaves_trail = emitter.space == ParticleSpace::World && moved.is_finite();
        let velocity = if leaves_trail { moved / seconds } else { Vec3::ZERO };
        let (identity, seed) = (self.identity, emitter.seed.into());
        let new_particle = |number, age: f32| {
            let mut particle =
                spawn::new_particle(emitter, transform, Rng::new([identity, seed, number]));
            particle.position -= velocity * age;
            forces.advance(&mut particle, forces.step(age));
            particle
        };
        let max_particles = emitter.max_particles.min(MAX_PARTICLES) as usize;
        for batch in self.advance_clock(emitter, seconds.into()) {
            self.spawn_batch(pool, batch, max_particles, new_particle);
        }
        self.origin = transform.translation.into();
    }

    /// Advances the emission clock, and returns the batches that fell due in that time.
    fn advance_clock<'a>(
        &mut self,
        emitter: &'a ParticleEmitter,
        seconds: f64,
    ) -> impl Iterator<Item = SpawnBatch> + use<'a> {
        let start = self.clock.unwrap_or(0.0);
        let now = start + seconds;
        let last = if emitter.duration > 0.0 { emitter.duration.into() } else { f64::INFINITY };
        let end = if emitter.emitting { now.min(last).max(start) } else { start };
        self.clock = (emitter.emitting && now < last).then_some(now);

        let rate = if emitter.rate > 0.0 { f64::from(emitter.rate).min(1e12) } else { 0.0 };
        let owed = self.owed + rate * (end - start);
        let age = seconds - (1.0 - self.owed) / rate;
        let steady = SpawnBatch { count: owed as usize, age, interval: rate.recip() };
        self.owed = if self.is_emitting() { owed.fract() } else { 0.0 };

        let at_once = |count: u32, age| SpawnBatch { count: count as usize, age, interval: 0.0 };
        let bursts = emitter.bursts.iter().flat_map(move |burst| {
            burst_times(burst, start, end).map(move |time| at_once(burst.count, now - time))
        });
        bursts.chain([steady, at_once(emitter.burst_now, 0.0)]).filter(|batch| batch.count > 0)
    }

    /// Appends as much of a batch as `max_particles` allows, filling blocks in parallel.
    /// `new_particle` takes a particle's number and its age.
    fn spawn_batch(
        &mut self,
        pool: &Pool,
        batch: SpawnBatch,
        max_particles: usize,
        new_particle: impl Fn(u64, f32) -> Particle + Sync,
    ) {
        let count =
            batch.count.min(max_particles.saturating_sub(self.blocks.iter().map(Vec::len).sum()));
        if count == 0 {
            return;
        }
        // Slots are counted from the start of the last block.
        let (first, occupied) =
            (self.blocks.len().saturating_sub(1), self.blocks.last().map_or(0, Vec::len));
        let (end, born) = (occupied + count, self.born);
        self.blocks.resize_with(first + end.div_ceil(BLOCK_SIZE), Vec::new);
        pool.for_each_chunk_mut(&mut self.blocks[first..], 1, |index, block| {
            let slots = (index * BLOCK_SIZE).max(occupied)..((index + 1) * BLOCK_SIZE).min(end);
            let new = slots.map(|slot| slot - occupied).map(|nth| {
                let age = (batch.age - batch.interval * nth as f64).max(0.0);
                new_particle(born + nth as u64, age as f32)
            });
            block[0].extend(new.filter(Particle::is_alive));
        });
        self.born += count as u64;
    }

    /// Drops empty blocks, and joins neighbours that together fill at most half a block.
    fn merge_sparse_blocks(&mut self) {
        self.blocks.dedup_by(|next, kept| {
            let fits = kept.len() + next.len() <= BLOCK_SIZE / 2 || next.is_empty();
            if fits {
                kept.append(next);
            }
            fits
        });
    }
}

/// The times in `start..end` at which a burst fires.
fn burst_times(burst: &Burst, start: f64, end: f64) -> impl Iterator<Item = f64> + use<> {
    let (first, interval) = (f64::from(burst.time.max(0.0)), f64::from(burst.interval));
    let interval = if interval.is_finite() { interval.max(0.0) } else { 0.0 };
    let count_before = |time: f64| match interval > 0.0 {
        true => ((time - first) / interval).ceil() as u64,
        false => u64::from(first < time),
    };
    let repeats = count_before(start)..count_before(end);
    repeats.take(MAX_REPEATS).map(move |nth| first + interval * nth as f64)
}
