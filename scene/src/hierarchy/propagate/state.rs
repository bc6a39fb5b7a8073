//! What propagation remembers from one run to the next.

use filbert_ecs::{Entity, Relations, Tick};

use super::WithTransform;
use crate::hierarchy::ChildOf;

/// The changes that propagation has yet to see. It is all derived: the default computes everything
/// afresh, which gives the same matrices.
#[derive(Clone, Debug, Default)]
pub(in crate::hierarchy) struct PropagationState {
    /// Transform changes up to this tick have been propagated.
    propagated: Tick,
    pub(super) edits: Vec<Edit>,
    /// One more than the highest entity index that has been in `edits`.
    index_limit: usize,
    pub(super) bridges: Bridges,
}

/// An entity that has got another parent or lost its transform. It may have died since.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edit {
    pub entity: Entity,
    pub lost_transform: bool,
}

impl PropagationState {
    /// Notes that an entity is joining or leaving a parent.
    #[inline]
    pub fn record_move(&mut self, entity: Entity) {
        self.record(Edit { entity, lost_transform: false });
    }

    /// Notes that an entity is about to lose its transform.
    #[inline]
    pub fn record_removal(&mut self, entity: Entity, links: &Relations<ChildOf>) {
        if links.sources(entity).len() != 0 || self.bridges.contains(entity) {
            self.record(Edit { entity, lost_transform: true });
        }
    }

    #[inline]
    fn record(&mut self, edit: Edit) {
        if self.propagated == Tick::NEVER || self.edits.last() == Some(&edit) {
            return;
        }
        self.edits.push(edit);
        // If propagation never ran again, the list would grow without limit. Once the edits far
        // outnumber the entities, computing everything costs no more than they did.
        self.index_limit = self.index_limit.max(edit.entity.index() as usize + 1);
        if self.edits.len() > 4 * self.index_limit + 1024 {
            self.propagated = Tick::NEVER;
            self.edits.clear();
            self.bridges.0.clear();
        }
    }

    /// Starts a run at the tick `now`, and returns the tick of the last run.
    pub(super) fn begin(&mut self, now: Tick) -> Tick {
        std::mem::replace(&mut self.propagated, now)
    }
}

/// An entity that has no transform, but has or had a descendant with one.
#[derive(Clone, Copy, Debug, Default)]
struct Bridge {
    entity: Entity,
    /// Its nearest ancestor with a transform, as of the last run.
    anchor: Option<Entity>,
}

/// The bridges, by entity index.
///
/// Every ancestor of an entity with a transform either has one or is a bridge. So a walk down can
/// skip all other subtrees, and a walk up can jump over any number of bridges.
#[derive(Clone, Debug, Default)]
pub(super) struct Bridges(Vec<Bridge>);

impl Bridges {
    #[inline]
    fn get(&self, entity: Entity) -> Option<&Bridge> {
        self.0.get(entity.index() as usize).filter(|bridge| bridge.entity == entity)
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_some()
    }

    #[inline]
    pub fn remove(&mut self, entity: Entity) {
        if self.contains(entity) {
            self.0[entity.index() as usize] = Bridge::default();
        }
    }

    pub fn set(&mut self, entity: Entity, anchor: Option<Entity>) {
        let index = entity.index() as usize;
        self.0.resize(self.0.len().max(index + 1), Bridge::default());
        self.0[index] = Bridge { entity, anchor };
    }

    /// Whether an entity's subtree may hold a transform.
    #[inline]
    pub fn leads_to_transform(&self, entity: Entity, with_transform: &WithTransform<'_>) -> bool {
        with_transform.contains(entity) || self.contains(entity)
    }

    /// The nearest ancestor with a transform. It may be out of date if any ancestor is dirty.
    pub fn anchor_of(
        &self,
        entity: Entity,
        links: &Relations<ChildOf>,
        with_transform: &WithTransform<'_>,
    ) -> Option<Entity> {
        let above =
            links.ancestors(entity).find(|&it| self.leads_to_transform(it, with_transform))?;
        if with_transform.contains(above) { Some(above) } else { self.get(above)?.anchor }
    }

    /// Makes bridges of the ancestors that lie between an entity and the nearest bridge or
    /// transform above it.
    pub fn add_above(
        &mut self,
        entity: Entity,
        links: &Relations<ChildOf>,
        with_transform: &WithTransform<'_>,
    ) {
        let anchor = self.anchor_of(entity, links, with_transform);
        for ancestor in links.ancestors(entity) {
            if self.leads_to_transform(ancestor, with_transform) {
                break;
            }
            self.set(ancestor, anchor);
        }
    }
}
