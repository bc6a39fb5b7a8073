//! Decides, in mid-step, which of a solver's contacts hold.

pub(crate) mod one_way;
pub(crate) mod seams;

use crate::mirror::Mirror;
use crate::slots::PartId;
use crate::solver::{ContactFilter, Spot};

/// The mirror, as it is when a step begins. It is moved here for the length of the step.
#[derive(Default)]
pub(crate) struct StepFilter {
    pub mirror: Mirror,
    pub seconds: f32,
}

impl ContactFilter for StepFilter {
    fn holds(&self, [a, b]: [PartId; 2], spot: Spot) -> bool {
        let (mirror, reversed) = (&self.mirror, Spot { normal: -spot.normal, ..spot });
        [([a, b], spot), ([b, a], reversed)].into_iter().all(|(parts, spot)| {
            one_way::holds(mirror, parts, spot.normal, self.seconds)
                && !seams::is_ghost(mirror, parts, spot)
                && !mirror.is_joined_through_annex(parts)
        })
    }
}
