//! The pre-solve filter: decides during a step which of the solver's contacts are enabled.

pub(crate) mod one_way;
pub(crate) mod seams;

use crate::ids::ShapeId;
use crate::registry::Registry;
use crate::solver::{ContactFilter, ContactPoint};

/// Holds the registry for the length of a step, as it was when the step began.
#[derive(Default)]
pub(crate) struct StepFilter {
    pub registry: Registry,
    pub seconds: f32,
}

impl ContactFilter for StepFilter {
    fn allows(&self, [a, b]: [ShapeId; 2], touch: ContactPoint) -> bool {
        let (registry, reversed) =
            (&self.registry, ContactPoint { normal: -touch.normal, ..touch });
        [([a, b], touch), ([b, a], reversed)].into_iter().all(|(shapes, touch)| {
            one_way::allows(registry, shapes, touch.normal, self.seconds)
                && !seams::is_ghost_collision(registry, shapes, touch)
                && !registry.is_joined_through_overflow(shapes)
        })
    }
}
