//! Boids on Bevy with its threads on, by the algorithm of Filbert's grid.
//!
//! It is the same two-pass sort into bands and the same branch-free sum, specialised to a wrapping
//! square. Change ticks are bypassed. The cases differ in the sum's width and the order of birds.
#![allow(unsafe_code)]

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use filbert_bench_workloads::boids::{self, Bird, Case, Flock, SIGHT};

pub(crate) const CASES: &[Case] = &[
    ("bevy", |count| Birds::boxed(count, fly_by_cell::<8>)),
    ("bevy_4_lanes", |count| Birds::boxed(count, fly_by_cell::<4>)),
    ("bevy_table_order", |count| Birds::boxed(count, fly_by_row::<4>)),
];

const BATCH: usize = 4096;
const BLOCK: usize = 64;
const MAX_BANDS: usize = 128;
const PADDING: usize = 8;
/// Spawning a task allocates, so a thread gets only enough of them to balance the load.
const TASKS_PER_THREAD: usize = 8;

/// Item `n` has all the bits of its first `n` lanes set.
static FIRST_LANES: [[u32; PADDING]; PADDING + 1] = {
    let (mut masks, mut lane) = ([[0; PADDING]; PADDING + 1], 0);
    while lane < PADDING {
        masks[lane + 1] = masks[lane];
        masks[lane + 1][lane] = u32::MAX;
        lane += 1;
    }
    masks
};

#[derive(Component, Default)]
struct Boid(Bird);

struct Birds(World, Schedule);

impl Birds {
    fn boxed(count: usize, fly: fn(Query<&mut Boid>, Res<Sky>)) -> Box<dyn Flock> {
        ComputeTaskPool::get_or_init(TaskPool::default);
        let mut world = World::new();
        world.spawn_batch((0..count).map(|_| Boid::default()));
        world.insert_resource(Sky::new(boids::side(count)));
        // The systems form a chain and start their own tasks, so a multi-threaded executor would
        // only add overhead.
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new());
        let fly = move |boids: Query<&mut Boid>, sky: Res<Sky>| fly(boids, sky);
        schedule.add_systems((look, fly).chain());
        Box::new(Self(world, schedule))
    }
}

impl Flock for Birds {
    fn set(&mut self, birds: &[Bird]) {
        let mut query = self.0.query::<&mut Boid>();
        query.iter_mut(&mut self.0).zip(birds).for_each(|(mut boid, bird)| boid.0 = *bird);
    }

    fn get(&mut self) -> Vec<Bird> {
        self.0.query::<&Boid>().iter(&self.0).map(|boid| boid.0).collect()
    }

    fn step(&mut self) {
        self.1.run(&mut self.0);
    }
}

#[derive(Clone, Copy)]
struct Entry {
    entity: Entity,
    bird: Bird,
    band: u32,
    cell: u32,
}

#[derive(Default)]
struct Batch {
    entries: Vec<Entry>,
    starts: Vec<u32>,
}

#[derive(Default)]
struct Band {
    starts: Vec<u32>,
    entities: Vec<Entity>,
    /// Position and velocity, x and y.
    columns: [Vec<f32>; 4],
}

#[derive(Clone, Copy)]
struct Cells {
    side: f32,
    across: usize,
    scale: f64,
    band_shift: u32,
}

impl Cells {
    #[inline(always)]
    fn of(&self, position: [f32; 2]) -> [usize; 2] {
        position.map(|x| ((f64::from(x) * self.scale) as u32 as usize).min(self.across - 1))
    }

    #[inline(always)]
    fn place(&self, [x, y]: [usize; 2]) -> (usize, usize) {
        (y >> self.band_shift, (y & ((1 << self.band_shift) - 1)) * self.across + x)
    }
}

#[derive(Resource)]
struct Sky {
    cells: Cells,
    batches: Vec<Batch>,
    bands: Vec<Band>,
}

/// Calls `work` with groups of items and each group's first index, on Bevy's threads.
fn par_chunks_mut<T: Send>(items: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
    let (pool, work) = (ComputeTaskPool::get(), &work);
    let size = items.len().div_ceil(pool.thread_num() * TASKS_PER_THREAD).max(1);
    pool.scope(|scope| {
        for (index, group) in items.chunks_mut(size).enumerate() {
            scope.spawn(async move { work(index * size, group) });
        }
    });
}

fn counts_to_starts(counts: &mut [u32]) -> usize {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start)) as usize
}

fn look(boids: Query<(Entity, &Boid)>, sky: ResMut<Sky>) {
    let Sky { cells, batches, bands } = sky.into_inner();
    let (entities, birds) = boids.contiguous_iter().unwrap().next().unwrap();
    batches.resize_with(entities.len().div_ceil(BATCH), Batch::default);
    par_chunks_mut(batches, |first, group| {
        let mut unsorted = Vec::with_capacity(BATCH);
        let rows = entities.chunks(BATCH).zip(birds.chunks(BATCH)).skip(first);
        for (batch, (entities, birds)) in group.iter_mut().zip(rows) {
            unsorted.clear();
            unsorted.extend(entities.iter().zip(birds).map(|(&entity, &Boid(bird))| {
                let (band, cell) = cells.place(cells.of(bird.position));
                Entry { entity, bird, band: band as u32, cell: cell as u32 }
            }));
            batch.fill(&unsorted);
        }
    });
    par_chunks_mut(bands, |first, group| {
        group.iter_mut().zip(first..).for_each(|(band, index)| band.fill(index, batches));
    });
}

impl Batch {
    fn fill(&mut self, unsorted: &[Entry]) {
        let mut next = [0; MAX_BANDS + 1];
        unsorted.iter().for_each(|entry| next[entry.band as usize] += 1);
        counts_to_starts(&mut next);
        self.starts.clear();
        self.starts.extend(next);
        self.entries.resize(unsorted.len(), unsorted[0]);
        for entry in unsorted {
            let place = &mut next[entry.band as usize];
            self.entries[*place as usize] = *entry;
            *place += 1;
        }
    }
}

impl Band {
    fn fill(&mut self, index: usize, batches: &[Batch]) {
        let arrivals = || {
            let range = |b: &Batch| b.starts[index] as usize..b.starts[index + 1] as usize;
            batches.iter().map(move |batch| &batch.entries[range(batch)])
        };
        let next = &mut self.starts[1..];
        next.fill(0);
        arrivals().flatten().for_each(|entry| next[entry.cell as usize] += 1);
        let len = counts_to_starts(next);
        self.entities.resize(len, Entity::PLACEHOLDER);
        let entities = &mut self.entities[..len];
        let [x, y, vx, vy] = self.columns.each_mut().map(|column| {
            column.resize(len + PADDING, 0.0);
            &mut column[..len]
        });
        for entries in arrivals() {
            for &Entry { entity, bird, cell, .. } in entries {
                let place = next[cell as usize] as usize;
                next[cell as usize] += 1;
                entities[place] = entity;
                [x[place], y[place]] = bird.position;
                [vx[place], vy[place]] = bird.velocity;
            }
        }
    }
}

impl Sky {
    fn new(side: f32) -> Self {
        let across = (side / SIGHT) as usize;
        let band_shift = across.div_ceil(MAX_BANDS).next_power_of_two().ilog2();
        let cells = Cells { side, across, scale: across as f64 / f64::from(side), band_shift };
        let band = |_| Band { starts: vec![0; (across << band_shift) + 1], ..Band::default() };
        let bands = (0..across.div_ceil(1 << band_shift)).map(band).collect();
        Self { cells, batches: Vec::new(), bands }
    }

    #[inline]
    fn sum_near<const LANES: usize>(&self, [x, y]: [f32; 2]) -> [f32; 3] {
        let Cells { side, across, .. } = self.cells;
        let ([column, row], last) = (self.cells.of([x, y]), across - 1);
        let near = (column.saturating_sub(1), last.min(column + 1) + 1, x);
        let over_seam = if column == 0 { (last, across, x + side) } else { (0, 1, x - side) };
        let below = if row == 0 { (last, y + side) } else { (row - 1, y) };
        let above = if row == last { (0, y - side) } else { (row + 1, y) };

        let mut sums = [[0.0; LANES]; 3];
        for &(from, to, x) in &[near, over_seam][..1 + usize::from(column == 0 || column == last)] {
            for (row, y) in [below, (row, y), above] {
                let (band, cell) = self.cells.place([0, row]);
                let band = &self.bands[band];
                let (mut first, end) = (band.starts[cell + from], band.starts[cell + to]);
                while first < end {
                    band.add_terms(first as usize, (end - first) as usize, [x, y], &mut sums);
                    first += LANES as u32;
                }
            }
        }
        // As in Filbert, this makes the optimiser keep the lanes in vectors.
        let (mut sums, mut width) = (std::hint::black_box(sums), LANES);
        while width > 1 {
            width /= 2;
            for sum in &mut sums {
                (0..width).for_each(|lane| sum[lane] += sum[lane + width]);
            }
        }
        [sums[0][0], sums[1][0], sums[2][0]]
    }
}

impl Band {
    #[inline(always)]
    fn add_terms<const LANES: usize>(
        &self,
        first: usize,
        left: usize,
        centre: [f32; 2],
        sums: &mut [[f32; LANES]; 3],
    ) {
        let in_run = &FIRST_LANES[left.min(LANES)];
        let [x, y, vx, vy]: [&[f32]; 4] = std::array::from_fn(|column| {
            // SAFETY: `first` is the index of a bird in this band, and each column has at least
            // `LANES` items of padding after its last bird.
            unsafe { self.columns[column].get_unchecked(first..first + LANES) }
        });
        for lane in 0..LANES {
            let offset = [x[lane] - centre[0], y[lane] - centre[1]];
            let distance_squared = offset[0] * offset[0] + offset[1] * offset[1];
            let mask = u32::from(distance_squared < SIGHT * SIGHT).wrapping_neg() & in_run[lane];
            let terms = boids::terms(offset, distance_squared, [vx[lane], vy[lane]]);
            for term in 0..3 {
                sums[term][lane] += f32::from_bits(terms[term].to_bits() & mask);
            }
        }
    }
}

fn fly_by_cell<const LANES: usize>(boids: Query<&mut Boid>, sky: Res<Sky>) {
    let (sky, mut bands) = (&*sky, Vec::from_iter(&sky.bands));
    par_chunks_mut(&mut bands, |_, group| {
        for Band { entities, columns: [x, y, vx, vy], .. } in group {
            for (block, entities) in entities.chunks(BLOCK).enumerate() {
                let rows = block * BLOCK..block * BLOCK + entities.len();
                let (mut targets, mut sums) = ([const { None }; BLOCK], [[0.0; 3]; BLOCK]);
                for (target, &entity) in targets.iter_mut().zip(entities) {
                    // SAFETY: each entity is in one band once, and this system alone has the query.
                    *target = unsafe { boids.get_unchecked(entity) }.ok();
                }
                for (sum, i) in sums.iter_mut().zip(rows.clone()) {
                    *sum = sky.sum_near::<LANES>([x[i], y[i]]);
                }
                for ((boid, sum), i) in targets.iter_mut().flatten().zip(sums).zip(rows) {
                    let bird = Bird { position: [x[i], y[i]], velocity: [vx[i], vy[i]] };
                    boid.bypass_change_detection().0 = boids::advance(bird, sum, sky.cells.side);
                }
            }
        }
    });
}

fn fly_by_row<const LANES: usize>(mut boids: Query<&mut Boid>, sky: Res<Sky>) {
    for mut table in boids.contiguous_iter_mut().unwrap() {
        par_chunks_mut(table.bypass_change_detection(), |_, group| {
            for Boid(bird) in group {
                *bird = boids::advance(*bird, sky.sum_near::<LANES>(bird.position), sky.cells.side);
            }
        });
    }
}
