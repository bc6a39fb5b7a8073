//! Finds the dirty entities that have no dirty ancestor, at a cost that does not grow with depth.

use filbert_ecs::Entity;

use super::Trees;
use super::dirty::DirtySet;
use super::walk::Start;

/// How many levels to search upwards for a dirty ancestor. For an entity that lies deeper, the
/// search goes down from the dirty entities instead.
const SEARCH_LEVELS: usize = 24;

/// What the upward search found.
#[derive(Clone, Copy)]
enum Ancestry {
    /// An ancestor is dirty, so the walk down from there will reach the entity.
    Dirty,
    /// No ancestor is dirty.
    Clean { anchor: Option<Entity> },
    /// The search gave up.
    Unknown,
}

/// The lists of the downward search.
#[derive(Default)]
pub(super) struct DownwardSearch {
    /// The dirty entities that lie below another.
    covered: DirtySet,
    stack: Vec<Entity>,
}

impl Trees<'_, '_> {
    /// Adds to `topmost` those of `dirty` that have no dirty ancestor, and to `deep` those that lie
    /// too deep to tell.
    pub(super) fn search_up(
        &self,
        dirty: &[Entity],
        topmost: &mut Vec<Start>,
        deep: &mut Vec<Entity>,
    ) {
        // Siblings often come together, and they share the answer.
        let (mut last_parent, mut ancestry) = (None, Ancestry::Clean { anchor: None });
        for &entity in dirty {
            let parent = self.links.target(entity);
            if parent != last_parent {
                (last_parent, ancestry) = (parent, self.ancestry_from(parent));
            }
            match ancestry {
                Ancestry::Dirty => {}
                Ancestry::Clean { anchor } => topmost.push(Start { entity, anchor }),
                Ancestry::Unknown => deep.push(entity),
            }
        }
    }

    #[inline]
    fn ancestry_from(&self, mut next: Option<Entity>) -> Ancestry {
        let mut anchor = None;
        for _ in 0..SEARCH_LEVELS {
            let Some(ancestor) = next else { return Ancestry::Clean { anchor } };
            if self.dirty.contains(ancestor) {
                return Ancestry::Dirty;
            }
            anchor = anchor.or_else(|| self.transforms.contains(ancestor).then_some(ancestor));
            next = self.links.target(ancestor);
        }
        Ancestry::Unknown
    }

    /// Adds to `topmost` those of `deep` that no walk from another dirty entity reaches.
    pub(super) fn search_down(
        &self,
        deep: impl Iterator<Item = Entity>,
        DownwardSearch { covered, stack }: &mut DownwardSearch,
        topmost: &mut Vec<Start>,
    ) {
        // Each search stops at the next dirty entities, so together they visit no entity twice.
        stack.extend_from_slice(self.dirty.entities());
        while let Some(entity) = stack.pop() {
            for child in self.links.sources(entity) {
                if self.dirty.contains(child) {
                    covered.insert(child);
                } else if self.leads_to_transform(child) {
                    stack.push(child);
                }
            }
        }
        let above = |&it: &Entity| self.bridges.anchor_of(it, self.links, &self.with_transform);
        topmost.extend(deep.filter(|&entity| !covered.contains(entity)).map(|entity| {
            // The first of these is the anchor, unless someone has removed its world transform.
            let mut above = std::iter::successors(above(&entity), above);
            Start { entity, anchor: above.find(|&it| self.transforms.contains(it)) }
        }));
        covered.clear();
    }
}
