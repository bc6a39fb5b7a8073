//! Visiting the agents near a point, and all agents in the order of their cells.
#![allow(unsafe_code)]

use std::array;
use std::hint::black_box;
use std::ops::Range;

use filbert_ecs::query::{QueryData, QueryFilter};
use filbert_ecs::{Pool, Query};

use super::{Agent, Band, Candidates, Grid, LANES, Neighbour};

/// The number of agents in one task of [`Grid::par_update`], and in one block of a task.
const GRAIN: usize = 512;
const BLOCK: usize = 64;

/// Item `n` has all the bits of its first `n` lanes set. The masks are loaded from memory because
/// the optimiser turns a comparison with the lane's number into a branch.
static FIRST_LANES: [[u32; LANES]; LANES + 1] = {
    let (mut masks, mut lane) = ([[0; LANES]; LANES + 1], 0);
    while lane < LANES {
        masks[lane + 1] = masks[lane];
        masks[lane + 1][lane] = u32::MAX;
        lane += 1;
    }
    masks
};

pub(super) fn cpu_has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Cells that lie side by side in a row.
#[derive(Clone, Copy)]
struct Run {
    first: usize,
    count: usize,
    /// The x of the search's centre, shifted by the width of the space if the run has wrapped
    /// round.
    centre: f32,
}

/// The cells that a search reads: the same runs, in each of the rows around `cell`.
struct Search<const D: usize> {
    centre: [f32; D],
    cell: [usize; D],
    runs: [Run; 2],
    run_count: usize,
}

impl<const D: usize, const N: usize> Grid<D, N> {
    const ROWS: usize = 3_usize.pow(D as u32 - 1);

    #[inline(always)]
    fn search(&self, centre: [f32; D]) -> Search<D> {
        let (centre, cell) = self.cells.locate(centre);
        let (x, last, width) = (cell[0], self.cells.counts[0] - 1, self.space().size[0]);
        let first = x.saturating_sub(1);
        let near = Run { first, count: last.min(x + 1) + 1 - first, centre: centre[0] };
        let across = match x {
            0 => Run { first: last, count: 1, centre: centre[0] + width },
            _ => Run { first: 0, count: 1, centre: centre[0] - width },
        };
        let is_at_seam = self.space().wraps && (x == 0 || x == last);
        Search { centre, cell, runs: [near, across], run_count: 1 + usize::from(is_at_seam) }
    }

    /// The agents of a run in one of the rows, and the search's centre, shifted if that row has
    /// wrapped round.
    #[inline(always)]
    fn candidates(
        &self,
        search: &Search<D>,
        run: Run,
        mut row: usize,
    ) -> Option<(&Band<D, N>, Range<usize>, [f32; D])> {
        let (mut cell, mut centre) = (search.cell, search.centre);
        (cell[0], centre[0]) = (run.first, run.centre);
        for axis in 1..D {
            let (count, size) = (self.cells.counts[axis], self.space().size[axis]);
            cell[axis] = (cell[axis] + row % 3).wrapping_sub(1);
            if cell[axis] >= count {
                if !self.space().wraps {
                    return None;
                }
                (cell[axis], centre[axis]) = match row % 3 {
                    0 => (count - 1, centre[axis] + size),
                    _ => (0, centre[axis] - size),
                };
            }
            row /= 3;
        }
        let (band, first) = self.cells.place(cell);
        let band = &self.bands[band];
        Some((band, band.starts[first] as usize..band.starts[first + run.count] as usize, centre))
    }

    /// Calls `visit` with each agent nearer than the radius, one at the centre itself included.
    ///
    /// They come cell by cell, and within a cell in the order of the query that built the grid, so
    /// the order is the same at any thread count. An agent whose position is NaN is near nothing.
    #[inline]
    pub fn for_each_near(
        &self,
        centre: impl Into<[f32; D]>,
        mut visit: impl FnMut(Neighbour<D, N>),
    ) {
        let search = self.search(centre.into());
        for &run in &search.runs[..search.run_count] {
            for (band, agents, centre) in
                (0..Self::ROWS).filter_map(|row| self.candidates(&search, run, row))
            {
                let all = agents.map(|index| band.agent(index).seen_from(centre));
                all.filter(|one| one.distance_squared < self.radius * self.radius)
                    .for_each(&mut visit);
            }
        }
    }

    /// Calls `visit` with the agents that [`for_each_near`](Self::for_each_near) would test, in its
    /// order, for code in another language to go through. In a space with walls, there are at most
    /// 3 lists in two dimensions, and 9 in three.
    #[inline]
    pub fn for_each_candidates<'a>(
        &'a self,
        centre: impl Into<[f32; D]>,
        mut visit: impl FnMut(Candidates<'a, D>),
    ) {
        let search = self.search(centre.into());
        for &run in &search.runs[..search.run_count] {
            for (band, agents, centre) in
                (0..Self::ROWS).filter_map(|row| self.candidates(&search, run, row))
            {
                let positions = array::from_fn(|axis| &band.positions[axis][agents.clone()]);
                visit(Candidates { entities: &band.entities[agents], positions, centre });
            }
        }
    }

    /// Adds up `terms` of the agents that [`for_each_near`](Self::for_each_near) would visit.
    ///
    /// It takes eight at a time with no branches, on AVX2 where the CPU has it, so keep `terms` to
    /// plain arithmetic. `terms` is also called with other agents and with filler, whose results are
    /// thrown away. The sums have the same bits on every CPU and at any thread count.
    #[inline]
    pub fn sum_near<const K: usize>(
        &self,
        centre: impl Into<[f32; D]>,
        terms: impl Fn(Neighbour<D, N>) -> [f32; K],
    ) -> [f32; K] {
        match self.use_avx2 {
            // SAFETY: `use_avx2` is set only if the CPU has AVX2.
            true => unsafe { self.sum_avx2(centre.into(), terms) },
            false => self.sum(centre.into(), terms),
        }
    }

    /// [`sum`](Self::sum), compiled for AVX2.
    ///
    /// # Safety
    /// The CPU has AVX2.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    unsafe fn sum_avx2<const K: usize>(
        &self,
        centre: [f32; D],
        terms: impl Fn(Neighbour<D, N>) -> [f32; K],
    ) -> [f32; K] {
        self.sum(centre, terms)
    }

    /// This uses plain loops, since a closure that is not inlined would be compiled without AVX2.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn sum<const K: usize>(
        &self,
        centre: [f32; D],
        terms: impl Fn(Neighbour<D, N>) -> [f32; K],
    ) -> [f32; K] {
        let (search, reach) = (self.search(centre), self.radius * self.radius);
        let mut sums = [[0.0_f32; LANES]; K];
        for &run in &search.runs[..search.run_count] {
            for row in 0..Self::ROWS {
                let Some((band, agents, centre)) = self.candidates(&search, run, row) else {
                    continue;
                };
                let mut first = agents.start;
                while first < agents.end {
                    let in_run = &FIRST_LANES[(agents.end - first).min(LANES)];
                    // SAFETY: `first` is the index of an agent of the band, and each of the band's
                    // arrays has `LANES` items of padding after its last agent.
                    let (entities, positions, values): (_, [_; D], [_; N]) = unsafe {
                        (
                            lanes(&band.entities, first),
                            array::from_fn(|axis| lanes(&band.positions[axis], first)),
                            array::from_fn(|value| lanes(&band.values[value], first)),
                        )
                    };
                    for lane in 0..LANES {
                        let agent = Agent {
                            entity: entities[lane],
                            position: array::from_fn(|axis| positions[axis][lane]),
                            values: array::from_fn(|value| values[value][lane]),
                        };
                        let neighbour = agent.seen_from(centre);
                        let is_near = u32::from(neighbour.distance_squared < reach).wrapping_neg();
                        let (mask, terms) = (is_near & in_run[lane], terms(neighbour));
                        for term in 0..K {
                            sums[term][lane] += f32::from_bits(terms[term].to_bits() & mask);
                        }
                    }
                    first += LANES;
                }
            }
        }
        // Storing the lanes side by side is what makes the optimiser keep them in vectors. Without
        // it the loop above is scalar, and five times slower.
        let (sums, mut totals) = (black_box(sums), [0.0; K]);
        for term in 0..K {
            let [a, b, c, d, e, f, g, h] = sums[term];
            totals[term] = ((a + e) + (c + g)) + ((b + f) + (d + h));
        }
        totals
    }

    /// On the pool's threads, calls `gather` for each of the grid's agents that the query matches, and
    /// then `update` with what it returned and the agent's components.
    ///
    /// It goes cell by cell, so that each search finds its neighbours still in the cache, which
    /// matters for large crowds. Keep the searches in `gather`, and all else in `update`.
    ///
    /// # Panics
    /// If the grid was last built by [`rebuild_from`](Self::rebuild_from).
    pub fn par_update<Q: QueryData, F: QueryFilter, R>(
        &self,
        pool: &Pool,
        query: &mut Query<'_, Q, F>,
        gather: impl Fn(Agent<D, N>) -> R + Sync,
        update: impl Fn(Agent<D, N>, R, Q::Item<'_>) + Sync,
    ) {
        assert!(self.has_distinct_entities, "`par_update` needs a grid that a query has built");
        let query = &*query;
        // In cell order, the components are scattered in memory. Separate short loops let the CPU
        // overlap many cache misses, which it cannot do across the branches of a search.
        let run_block = |band: &Band<D, N>, block: Range<usize>| {
            let mut items = [const { None }; BLOCK];
            for (item, &entity) in items.iter_mut().zip(&band.entities[block.clone()]) {
                // SAFETY: no other item of this entity is in use. The grid has each entity once,
                // since its entities came from one pass over a query, the blocks do not overlap,
                // and `query` is borrowed mutably.
                *item = unsafe { query.get_unchecked(entity) };
            }
            let mut results = [const { None }; BLOCK];
            for ((result, item), index) in results.iter_mut().zip(&items).zip(block.clone()) {
                *result = item.is_some().then(|| gather(band.agent(index)));
            }
            for ((result, item), index) in results.iter_mut().zip(&mut items).zip(block) {
                if let (Some(result), Some(item)) = (result.take(), item.take()) {
                    update(band.agent(index), result, item);
                }
            }
        };
        pool.for_each_range(self.len(), GRAIN, |range| {
            let from = self.band_starts.partition_point(|&first| first <= range.start) - 1;
            let bands = self.bands.iter().zip(&self.band_starts).skip(from);
            for (band, &first) in bands.take_while(|&(_, &first)| first < range.end) {
                let end = band.len().min(range.end - first);
                for start in (range.start.saturating_sub(first)..end).step_by(BLOCK) {
                    run_block(band, start..end.min(start + BLOCK));
                }
            }
        });
    }
}

/// Borrows `LANES` items, with no bounds check.
///
/// # Safety
/// The column has `LANES` items from `first` on.
#[inline(always)]
unsafe fn lanes<T>(column: &[T], first: usize) -> &[T; LANES] {
    debug_assert!(first + LANES <= column.len());
    // SAFETY: the caller guarantees that the column has `LANES` items from `first` on.
    unsafe { &*column.as_ptr().add(first).cast() }
}

impl<const D: usize, const N: usize> Agent<D, N> {
    #[inline(always)]
    fn seen_from(self, centre: [f32; D]) -> Neighbour<D, N> {
        let offset: [f32; D] = array::from_fn(|axis| self.position[axis] - centre[axis]);
        let distance_squared = offset[1..].iter().fold(offset[0] * offset[0], |sum, x| sum + x * x);
        Neighbour { entity: self.entity, offset, distance_squared, values: self.values }
    }
}
