//! What a solver asks, in mid-step, about a contact with a one-way platform.

use std::hash::Hash;

use glam::Vec2;
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether a surface's normal is within 60° of a platform's up.
pub(crate) fn faces(normal: Vec2, up: Vec2) -> bool {
    normal.dot(up) > 0.5
}

/// The answers, worked out before the step. `P` names a part.
pub(crate) struct Gates<P> {
    /// The way that each platform faces in the world.
    pub ups: FxHashMap<P, Vec2>,
    /// A platform, and a part that is on its way through it.
    pub passing: FxHashSet<[P; 2]>,
}

impl<P> Default for Gates<P> {
    fn default() -> Self {
        Self { ups: FxHashMap::default(), passing: FxHashSet::default() }
    }
}

impl<P: Copy + Eq + Hash> Gates<P> {
    pub fn clear(&mut self) {
        self.ups.clear();
        self.passing.clear();
    }

    /// Becomes `other`, with the solver's own names for parts.
    pub fn copy_from<Q: Copy>(&mut self, other: &Gates<Q>, rename: impl Fn(Q) -> P) {
        self.clear();
        self.ups.extend(other.ups.iter().map(|(&part, &up)| (rename(part), up)));
        self.passing.extend(other.passing.iter().map(|pair| pair.map(&rename)));
    }

    /// Whether a contact holds. Its normal points from `a` to `b`.
    pub fn holds(&self, [a, b]: [P; 2], normal: Vec2) -> bool {
        [([a, b], normal), ([b, a], -normal)].iter().all(|(pair, normal)| {
            self.ups
                .get(&pair[0])
                .is_none_or(|&up| faces(*normal, up) && !self.passing.contains(pair))
        })
    }
}
