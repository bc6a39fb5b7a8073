//! Which shapes touch each other, and which pairs of colliders those contacts belong to.

use std::collections::BTreeSet;

use filbert_ecs::Reflect;
use rustc_hash::FxHashMap;

use super::Registry;
use crate::components::{BodyKind, Collider};
use crate::ids::{Id, ShapeId};

/// The colliders of two entities: a sensor and then its visitor, or two solid colliders with the
/// lesser first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[reflect(name = "Pair")]
pub(crate) struct ColliderPair {
    pub a: Collider,
    pub b: Collider,
    pub is_sensor: bool,
}

impl ColliderPair {
    /// The pair that two shapes' contact belongs to. Returns `None` if the contact sends no event:
    /// both shapes are static, both are sensors, or they are on one body.
    pub fn of(registry: &Registry, shapes: [ShapeId; 2]) -> Option<Self> {
        let mut shapes = shapes.map(|id| &registry.shapes[id]);
        shapes.sort_unstable_by_key(|it| (!it.shape.is_sensor, it.collider));
        let [a, b] = shapes;
        let moves = shapes.iter().any(|it| registry.bodies[it.body].body.kind != BodyKind::Static);
        let pair = Self { a: a.collider, b: b.collider, is_sensor: a.shape.is_sensor };
        (moves && a.body != b.body && !b.shape.is_sensor).then_some(pair)
    }
}

/// The shapes that touch in the solver.
#[derive(Clone, Default)]
pub(crate) struct ContactGraph {
    pairs: FxHashMap<[ShapeId; 2], ColliderPair>,
    /// How many contacts between shapes each pair of colliders has.
    pub counts: FxHashMap<ColliderPair, u32>,
    /// The keys of `pairs` in both orders, for finding what one shape touches.
    partners: BTreeSet<[ShapeId; 2]>,
    /// One entry for each contact of the shapes that were removed since the last step.
    pub removed_pairs: Vec<ColliderPair>,
    /// Whether the world's `Touching` list has been compared with these contacts since the solver
    /// was made.
    pub is_reconciled: bool,
}

impl ContactGraph {
    pub fn remove_shape(&mut self, shape: ShapeId) {
        for other in self.partners(shape).collect::<Vec<_>>() {
            let pair = self.remove([shape, other]);
            self.removed_pairs.extend(pair);
        }
    }

    /// The shapes that touch this one.
    pub fn partners(&self, shape: ShapeId) -> impl Iterator<Item = ShapeId> {
        let all = [shape, ShapeId::new(0)]..[ShapeId::new(shape.index() + 1), ShapeId::new(0)];
        self.partners.range(all).map(|&[_, other]| other)
    }

    pub fn are_touching(&self, [a, b]: [ShapeId; 2]) -> bool {
        self.pairs.contains_key(&[a.min(b), a.max(b)])
    }

    /// Whether any shapes of the pair touched in the last step.
    pub fn has_pair(&self, pair: ColliderPair) -> bool {
        self.counts.contains_key(&pair)
    }

    /// Records a contact, and returns whether it is new.
    pub fn insert(&mut self, [a, b]: [ShapeId; 2], pair: ColliderPair) -> bool {
        self.partners.extend([[a, b], [b, a]]);
        self.pairs.insert([a.min(b), a.max(b)], pair).is_none()
    }

    pub fn remove(&mut self, [a, b]: [ShapeId; 2]) -> Option<ColliderPair> {
        self.partners.remove(&[a, b]);
        self.partners.remove(&[b, a]);
        self.pairs.remove(&[a.min(b), a.max(b)])
    }
}
