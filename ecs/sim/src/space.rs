//! The box that agents live in.

use std::array;

use crate::Error;

/// A box in `D` dimensions, either bounded or with opposite faces joined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space<const D: usize> {
    pub(crate) min: [f32; D],
    max: [f32; D],
    pub(crate) size: [f32; D],
    pub(crate) wraps: bool,
}

impl<const D: usize> Space<D> {
    /// A box with walls. A grid still finds agents that stray outside, though more slowly.
    pub fn bounded(min: impl Into<[f32; D]>, max: impl Into<[f32; D]>) -> Result<Self, Error> {
        Self::new(min.into(), max.into(), false)
    }

    /// A box where what leaves by one face enters by the opposite one.
    pub fn wrapping(min: impl Into<[f32; D]>, max: impl Into<[f32; D]>) -> Result<Self, Error> {
        Self::new(min.into(), max.into(), true)
    }

    fn new(min: [f32; D], max: [f32; D], wraps: bool) -> Result<Self, Error> {
        let size = array::from_fn(|axis| max[axis] - min[axis]);
        if !size.iter().all(|&side| side.is_finite() && side > 0.0) {
            let problem = format!("a space from {min:?} to {max:?} has no finite, positive size");
            return Err(Error::Invalid(problem));
        }
        Ok(Self { min, max, size, wraps })
    }

    /// Brings a point into the box. If the space wraps, the point re-enters on the other side.
    /// Otherwise it is clamped to the wall.
    #[inline]
    pub fn confine<P: Into<[f32; D]> + From<[f32; D]>>(&self, point: P) -> P {
        let mut point = point.into();
        for (axis, x) in point.iter_mut().enumerate() {
            if *x < self.min[axis] || *x >= self.max[axis] {
                *x = self.bring_back(axis, *x);
            }
        }
        point.into()
    }

    #[cold]
    fn bring_back(&self, axis: usize, x: f32) -> f32 {
        let (min, max) = (self.min[axis], self.max[axis]);
        if !self.wraps {
            return x.clamp(min, max);
        }
        let wrapped = min + (x - min).rem_euclid(self.size[axis]);
        // Rounding can give `max`, which in a wrapping space is the same place as `min`.
        if wrapped >= max { min } else { wrapped }
    }

    /// The shortest vector from one point to another.
    #[inline]
    pub fn offset<P: Into<[f32; D]> + From<[f32; D]>>(&self, from: P, to: P) -> P {
        let (from, to) = (from.into(), to.into());
        P::from(array::from_fn(|axis| {
            let (direct, size) = (to[axis] - from[axis], self.size[axis]);
            if self.wraps { direct - size * (direct / size).round() } else { direct }
        }))
    }
}
