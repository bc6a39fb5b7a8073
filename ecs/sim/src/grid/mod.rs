//! Finding the agents near a point.
//!
//! The space is cut into cells no smaller than the radius. Rows of cells, along x, are grouped into
//! bands. Each band holds its agents sorted by cell, with one array for each coordinate. So bands
//! can be built in parallel, and a search reads three cells of a row as one contiguous range.

mod cells;
mod rebuild;
mod search;

use filbert_ecs::Entity;

use crate::{Error, Space};
use cells::Cells;
use rebuild::BandSorter;

/// How many agents a sum processes at a time. This fixes the order of additions, so it must be the
/// same on every CPU.
const LANES: usize = 8;

/// Agents sorted by place, in `D` dimensions (2 or 3), each with `N` numbers of your choice.
///
/// It holds copies, made by [`rebuild`](Self::rebuild), so a system can read its neighbours' old
/// positions and numbers while it writes the new ones. Keep it in a transient resource.
pub struct Grid<const D: usize, const N: usize = 0> {
    cells: Cells<D>,
    radius: f32,
    bands: Vec<Band<D, N>>,
    /// How many agents come before each band, and then how many there are.
    band_starts: Vec<usize>,
    sorter: BandSorter<D, N>,
    use_avx2: bool,
    /// Whether its agents came from one pass over a query.
    has_distinct_entities: bool,
}

/// What a grid holds of one agent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent<const D: usize, const N: usize> {
    /// The agent's entity.
    pub entity: Entity,
    /// Its position at the last rebuild. If the space wraps, this is inside the box.
    pub position: [f32; D],
    /// The `N` values that were stored with it.
    pub values: [f32; N],
}

/// An agent that a search found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour<const D: usize, const N: usize> {
    /// The agent's entity.
    pub entity: Entity,
    /// The shortest vector from the centre of the search to the agent.
    pub offset: [f32; D],
    /// The squared length of `offset`.
    pub distance_squared: f32,
    /// The `N` values that were stored with it.
    pub values: [f32; N],
}

/// Agents from cells that lie side by side, among which a search looks for neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidates<'a, const D: usize> {
    /// Their entities.
    pub entities: &'a [Entity],
    /// Their positions, with one list for each axis.
    pub positions: [&'a [f32]; D],
    /// The centre of the search, shifted to their side of the space if it wraps.
    pub centre: [f32; D],
}

/// The agents of some consecutive rows of cells. Each array has [`LANES`] spare items at its end.
struct Band<const D: usize, const N: usize> {
    /// The first agent of each cell, and then the number of agents.
    starts: Vec<u32>,
    entities: Vec<Entity>,
    positions: [Vec<f32>; D],
    values: [Vec<f32>; N],
}

impl<const D: usize, const N: usize> Band<D, N> {
    fn new(cells: usize) -> Self {
        Self {
            starts: vec![0; cells + 1],
            entities: vec![Entity::DANGLING; LANES],
            positions: [(); D].map(|()| vec![0.0; LANES]),
            values: [(); N].map(|()| vec![0.0; LANES]),
        }
    }

    fn len(&self) -> usize {
        self.entities.len() - LANES
    }

    #[inline]
    fn agent(&self, index: usize) -> Agent<D, N> {
        Agent {
            entity: self.entities[index],
            position: std::array::from_fn(|axis| self.positions[axis][index]),
            values: std::array::from_fn(|value| self.values[value][index]),
        }
    }
}

impl<const D: usize, const N: usize> Grid<D, N> {
    /// An empty grid whose searches find agents nearer than `radius`.
    ///
    /// A wrapping space must be more than twice as wide as the radius, or a search could find one
    /// agent from both sides.
    pub fn new(space: Space<D>, radius: f32) -> Result<Self, Error> {
        const { assert!(D == 2 || D == 3, "a grid has 2 or 3 dimensions") };
        let cells = Cells::new(space, radius)?;
        let bands = (0..cells.bands()).map(|_| Band::new(cells.per_band())).collect();
        let (band_starts, sorter) = (vec![0; cells.bands() + 1], BandSorter::default());
        let (use_avx2, has_distinct_entities) = (search::cpu_has_avx2(), true);
        Ok(Self { cells, radius, bands, band_starts, sorter, use_avx2, has_distinct_entities })
    }

    /// The space that it covers.
    #[inline]
    pub fn space(&self) -> &Space<D> {
        &self.cells.space
    }

    /// How far its searches reach.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// How many agents it holds.
    pub fn len(&self) -> usize {
        self.band_starts[self.bands.len()]
    }

    /// Whether it holds no agents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Allows or forbids [`sum_near`](Self::sum_near) to use AVX2. By default it does wherever the
    /// CPU has it.
    ///
    /// The results are the same either way. Forbid it to measure a model as it would run on an
    /// older CPU, or to compare the two paths.
    pub fn set_vector_dispatch(&mut self, allowed: bool) {
        self.use_avx2 = allowed && search::cpu_has_avx2();
    }
}

impl<const D: usize, const N: usize> std::fmt::Debug for Grid<D, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Grid").field("agents", &self.len()).finish_non_exhaustive()
    }
}
