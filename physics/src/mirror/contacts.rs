//! Which shapes touch each other, and which pairs of colliders those contacts belong to.

use std::collections::BTreeSet;

use filbert_ecs::Reflect;
use rustc_hash::FxHashMap;

use super::Mirror;
use crate::components::{BodyKind, Collider};
use crate::slots::{Id, PartId};

/// Two entities' colliders: a sensor and its visitor, or else the lesser first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
pub(crate) struct Pair {
    pub a: Collider,
    pub b: Collider,
    pub is_sensor: bool,
}

impl Pair {
    /// Gives `None` for parts whose meeting is no news.
    pub fn of(mirror: &Mirror, parts: [PartId; 2]) -> Option<Self> {
        let mut parts = parts.map(|id| &mirror.parts[id]);
        parts.sort_unstable_by_key(|it| (!it.part.is_sensor, it.collider));
        let [a, b] = parts;
        let moves = parts.iter().any(|it| mirror.bodies[it.body].body.kind != BodyKind::Static);
        let pair = Self { a: a.collider, b: b.collider, is_sensor: a.part.is_sensor };
        (moves && a.body != b.body && !b.part.is_sensor).then_some(pair)
    }
}

/// The parts that touch in the solver.
#[derive(Clone, Default)]
pub(crate) struct Contacts {
    pairs: FxHashMap<[PartId; 2], Pair>,
    pub counts: FxHashMap<Pair, u32>,
    /// The keys of `pairs` both ways round, to find what one part touches.
    partners: BTreeSet<[PartId; 2]>,
    /// A pair for each contact of the parts that were removed since the last step.
    pub forgotten: Vec<Pair>,
    /// Whether [`Touching`] has been compared with this solver's contacts.
    pub is_reconciled: bool,
}

impl Contacts {
    pub fn forget(&mut self, part: PartId) {
        for other in self.partners(part).collect::<Vec<_>>() {
            let pair = self.remove([part, other]);
            self.forgotten.extend(pair);
        }
    }

    /// The parts that touch this one.
    pub fn partners(&self, part: PartId) -> impl Iterator<Item = PartId> {
        let all = [part, PartId::new(0)]..[PartId::new(part.index() + 1), PartId::new(0)];
        self.partners.range(all).map(|&[_, other]| other)
    }

    pub fn are_touching(&self, [a, b]: [PartId; 2]) -> bool {
        self.pairs.contains_key(&[a.min(b), a.max(b)])
    }

    /// Whether any of its parts touched in the last step.
    pub fn has_pair(&self, pair: Pair) -> bool {
        self.counts.contains_key(&pair)
    }

    /// Returns whether the contact is new.
    pub fn insert(&mut self, [a, b]: [PartId; 2], pair: Pair) -> bool {
        self.partners.extend([[a, b], [b, a]]);
        self.pairs.insert([a.min(b), a.max(b)], pair).is_none()
    }

    pub fn remove(&mut self, [a, b]: [PartId; 2]) -> Option<Pair> {
        self.partners.remove(&[a, b]);
        self.partners.remove(&[b, a]);
        self.pairs.remove(&[a.min(b), a.max(b)])
    }
}
