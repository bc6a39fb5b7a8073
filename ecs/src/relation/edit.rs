//! Making and breaking links, in a world or through commands.

use std::sync::Arc;

use super::store::LAST;
use super::{Relation, Relations, kinds};
use crate::system::Target;
use crate::{CommandBuffer, Entity, Hook, World, WorldError};

#[cold]
pub(super) fn unregistered<R: Relation>() -> WorldError {
    WorldError::UnregisteredRelation(R::name().into())
}

impl World {
    /// Registers a kind of relationship that is made at run time, and gives it an empty store
    /// unless it has one. Its links are in snapshots and hashes, but not in scene files.
    ///
    /// Panics if the world has used `R` as a component.
    pub fn register_state_relation<R: Relation>(&mut self) {
        self.components.use_as_relation::<R>();
        let kind = self.hooks.relations.number_or_add::<R>();
        if R::store(self).is_none() {
            self.register_state::<Relations<R>>();
            self.insert_resource(Relations::<R>::default());
        }
        kinds::mark_all::<R>(self, kind);
    }

    /// The links of the kind `R`, if it is registered.
    #[inline]
    pub fn relations<R: Relation>(&self) -> Option<&Relations<R>> {
        R::store(self)
    }

    /// The links of the kind `R`, for changing their data.
    #[inline]
    pub fn relations_mut<R: Relation>(&mut self) -> Option<&mut Relations<R>> {
        R::store_mut(self)
    }

    /// Links `source` to `target`, as the target's last source. In a kind with one target, this
    /// breaks the source's old link.
    ///
    /// If the two are linked already, it only replaces the data, and runs no hooks. It fails if
    /// either is dead, the kind is not registered, or an acyclic kind would get a cycle.
    #[inline]
    pub fn relate<R: Relation>(
        &mut self,
        source: Entity,
        data: R,
        target: Entity,
    ) -> Result<(), WorldError> {
        self.make_link(source, data, target, None)?;
        self.flush_hooks();
        Ok(())
    }

    /// Like [`relate`](Self::relate), but `source` gets this position among the target's sources,
    /// or the last if it is past the end.
    ///
    /// If the two are linked already, the source is moved. Hooks see that as an unlink and a link.
    pub fn relate_at<R: Relation>(
        &mut self,
        source: Entity,
        data: R,
        target: Entity,
        position: usize,
    ) -> Result<(), WorldError> {
        self.make_link(source, data, target, Some(position))?;
        self.flush_hooks();
        Ok(())
    }

    /// Breaks the link from `source` to `target`, and returns its data if there was one.
    #[inline]
    pub fn unrelate<R: Relation>(&mut self, source: Entity, target: Entity) -> Option<R> {
        R::store(self)?.get(source, target)?;
        let data = self.break_link(self.hooks.relations.number::<R>()?, source, target);
        self.flush_hooks();
        data
    }

    /// Breaks every link of the kind `R` from `source`.
    pub fn unrelate_all<R: Relation>(&mut self, source: Entity) {
        self.remove_links_from::<R>(source);
        self.flush_hooks();
    }

    /// Runs `hook` with the source and the target, just after a link of the kind `R` is made.
    pub fn on_relate<R: Relation>(
        &mut self,
        hook: impl Fn(&mut Hook<'_>, Entity, Entity) + Send + Sync + 'static,
    ) {
        let kind = self.hooks.relations.number_or_add::<R>();
        self.hooks.relations.all[kind].on_relate.push(Arc::new(hook));
    }

    /// Runs `hook` with the source and the target, just before a link of the kind `R` is broken:
    /// by an unlink, by a link that replaces it, or by the despawning of either end.
    pub fn on_unrelate<R: Relation>(
        &mut self,
        hook: impl Fn(&mut Hook<'_>, Entity, Entity) + Send + Sync + 'static,
    ) {
        let kind = self.hooks.relations.number_or_add::<R>();
        self.hooks.relations.all[kind].on_unrelate.push(Arc::new(hook));
    }

    /// Does the work of `relate`, but leaves the hooks' commands queued.
    #[inline]
    pub(super) fn make_link<R: Relation>(
        &mut self,
        source: Entity,
        data: R,
        target: Entity,
        position: Option<usize>,
    ) -> Result<(), WorldError> {
        if let Some(dead) = [source, target].into_iter().find(|&entity| !self.contains(entity)) {
            return Err(WorldError::NoSuchEntity(dead));
        }
        let kind = self.hooks.relations.number::<R>().ok_or_else(unregistered::<R>)?;
        let has_hooks = !self.hooks.relations.all[kind].on_unrelate.is_empty();
        let mut store = R::store_mut(self).ok_or_else(unregistered::<R>)?;
        if has_hooks && [source, target].iter().any(|&it| store.predecessor(it).is_some()) {
            self.break_predecessors_links::<R>(kind, [source, target]);
            store = R::store_mut(self).ok_or_else(unregistered::<R>)?;
        }
        let old = store.displaced_by(source, target);
        if R::ACYCLIC && old != Some(target) && store.would_cycle(source, target) {
            return Err(Relations::<R>::cycle_error(source, target));
        }
        if let Some(old) = old.filter(|&old| has_hooks && (old != target || position.is_some())) {
            self.run_on_unrelate(kind, source, old);
            store = R::store_mut(self).ok_or_else(unregistered::<R>)?;
        }
        // The old data is dropped last, since dropping it may panic.
        let _replaced = if let Some(held) = store.get_mut(source, target) {
            let replaced = std::mem::replace(held, data);
            let Some(position) = position else { return Ok(()) };
            store.move_source(source, target, position);
            Some(replaced)
        } else {
            store.link(source, data, target, position.unwrap_or(LAST))
        };
        // An entity that had a link is marked already, and marking it again could miss the cache.
        let is_first_source = store.sources(target).len() == 1;
        if old.is_none() {
            self.hooks.relations.mark(kind, source);
        }
        if is_first_source {
            self.hooks.relations.mark(kind, target);
        }
        self.run_hooks(
            |hooks| &hooks.relations.all[kind].on_relate,
            |run, hook| run(hook, source, target),
        );
        Ok(())
    }

    /// Lets hooks see the links go that dead entities have left at these entities' indices.
    #[cold]
    fn break_predecessors_links<R: Relation>(&mut self, kind: usize, entities: [Entity; 2]) {
        for entity in entities {
            let Some(dead) = R::store(self).and_then(|it| it.predecessor(entity)) else { continue };
            let sources: Vec<_> = R::store(self).iter().flat_map(|it| it.sources(dead)).collect();
            sources.into_iter().for_each(|source| _ = self.break_link::<R>(kind, source, dead));
            self.break_links_from::<R>(kind, dead);
        }
    }

    #[inline]
    fn run_on_unrelate(&mut self, kind: usize, source: Entity, target: Entity) {
        self.run_hooks(
            |hooks| &hooks.relations.all[kind].on_unrelate,
            |run, hook| run(hook, source, target),
        );
    }

    /// Breaks a link that exists, and leaves the hooks' commands queued.
    #[inline]
    pub(super) fn break_link<R: Relation>(
        &mut self,
        kind: usize,
        source: Entity,
        target: Entity,
    ) -> Option<R> {
        self.run_on_unrelate(kind, source, target);
        R::store_mut(self)?.unlink(source, target)
    }

    pub(super) fn remove_links_from<R: Relation>(&mut self, source: Entity) {
        if let Some(kind) = self.hooks.relations.number::<R>() {
            self.break_links_from::<R>(kind, source);
        }
    }

    /// Breaks the links of `source` and drops its drafts. The hooks' commands stay queued.
    pub(super) fn break_links_from<R: Relation>(&mut self, kind: usize, source: Entity) {
        let Some(store) = R::store_mut(self) else { return };
        store.set_drafts(source, None);
        for _ in 0..store.targets(source).len() {
            let Some(target) = R::store(self).and_then(|store| store.target(source)) else { break };
            self.break_link::<R>(kind, source, target);
        }
    }
}

impl CommandBuffer {
    /// Queues [`World::relate`]. Either entity may be pending.
    #[inline]
    pub fn relate<R: Relation>(
        &mut self,
        source: impl Into<Target>,
        data: R,
        target: impl Into<Target>,
    ) {
        self.queue_on([source.into(), target.into()], |world, [source, target]| {
            world.relate(source, data, target)
        });
    }

    /// Queues [`World::relate_at`].
    pub fn relate_at<R: Relation>(
        &mut self,
        source: impl Into<Target>,
        data: R,
        target: impl Into<Target>,
        position: usize,
    ) {
        self.queue_on([source.into(), target.into()], move |world, [source, target]| {
            world.relate_at(source, data, target, position)
        });
    }

    /// Queues [`World::unrelate`].
    #[inline]
    pub fn unrelate<R: Relation>(&mut self, source: impl Into<Target>, target: impl Into<Target>) {
        self.queue_on([source.into(), target.into()], |world, [source, target]| {
            world.unrelate::<R>(source, target);
        });
    }

    /// Queues [`World::unrelate_all`].
    pub fn unrelate_all<R: Relation>(&mut self, source: impl Into<Target>) {
        self.queue_on([source.into()], |world, [source]| world.unrelate_all::<R>(source));
    }
}
