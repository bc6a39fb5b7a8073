//! How a space is cut into cells, rows and bands.

use std::array;

use crate::{Error, Space};

/// If more cells would be needed, they are made wider than the radius instead. That is slower, but
/// finds the same agents.
const MAX_CELLS: usize = 1 << 22;

/// The most bands: enough to balance many threads, and few enough that sorting into them stays in
/// the cache.
pub(super) const MAX_BANDS: usize = 128;

/// A band with fewer cells than this is not worth a task of its own.
const MIN_BAND_CELLS: usize = 256;

pub(super) struct Cells<const D: usize> {
    pub space: Space<D>,
    pub counts: [usize; D],
    /// Cells per unit. In `f64`, so that rounding never puts a neighbour two cells away.
    scale: [f64; D],
    /// A band has `1 << band_shift` rows.
    band_shift: u32,
}

impl<const D: usize> Cells<D> {
    pub fn new(space: Space<D>, radius: f32) -> Result<Self, Error> {
        if !(radius > 0.0 && (radius * radius).is_normal()) {
            return Err(Error::Invalid(format!("a grid cannot have a radius of {radius:?}")));
        }
        let fits = |side: f32| f64::from(side) / f64::from(radius);
        if space.wraps && space.size.iter().any(|&side| fits(side) <= 2.0) {
            return Err(Error::Invalid(format!(
                "a wrapping space of size {:?} must be over twice as wide as the radius, {radius}",
                space.size
            )));
        }
        let mut counts = space.size.map(|side| (fits(side) as usize).clamp(1, MAX_CELLS));
        while counts.iter().fold(1, |all, &count| count.saturating_mul(all)) > MAX_CELLS {
            let most = counts.iter_mut().max().expect("a space has axes");
            *most -= most.div_ceil(8);
        }
        let scale = array::from_fn(|axis| counts[axis] as f64 / f64::from(space.size[axis]));
        let mut cells = Self { space, counts, scale, band_shift: 0 };
        while cells.bands() > MAX_BANDS || cells.per_band() < MIN_BAND_CELLS && cells.bands() > 1 {
            cells.band_shift += 1;
        }
        Ok(cells)
    }

    pub fn bands(&self) -> usize {
        self.counts[1..].iter().product::<usize>().div_ceil(1 << self.band_shift)
    }

    pub fn per_band(&self) -> usize {
        self.counts[0] << self.band_shift
    }

    /// Returns the point, wrapped if the space wraps, and its cell. A point outside the walls gets
    /// the nearest cell.
    #[inline(always)]
    pub fn locate(&self, point: [f32; D]) -> ([f32; D], [usize; D]) {
        let point = if self.space.wraps { self.space.confine(point) } else { point };
        let cell = array::from_fn(|axis| {
            let from_min = f64::from(point[axis]) - f64::from(self.space.min[axis]);
            ((from_min * self.scale[axis]) as u32 as usize).min(self.counts[axis] - 1)
        });
        (point, cell)
    }

    /// A cell's band, and its place among that band's cells.
    #[inline(always)]
    pub fn place(&self, cell: [usize; D]) -> (usize, usize) {
        let row = (1..D).rev().fold(0, |row, axis| row * self.counts[axis] + cell[axis]);
        let band = row >> self.band_shift;
        (band, (row - (band << self.band_shift)) * self.counts[0] + cell[0])
    }
}
