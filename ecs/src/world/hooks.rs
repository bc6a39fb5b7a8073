//! Code that runs at once when a component is added or removed.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::World;
use super::snapshot::SnapshotHook;
use crate::component::{Component, ComponentId};
use crate::storage::TableId;
use crate::system::BoxError;
use crate::{CommandBuffer, Entity};

type HookFn = Arc<dyn Fn(&mut Hook<'_>, Entity) + Send + Sync>;

#[derive(Clone, Copy)]
enum Moment {
    Add,
    Replace,
    Remove,
}

#[derive(Clone, Default)]
struct Watch {
    /// By [`Moment`].
    hooks: [Vec<HookFn>; 3],
    logs_removals: bool,
}

#[derive(Default)]
pub(crate) struct Hooks {
    /// By component id.
    watches: Vec<Option<Watch>>,
    on_despawn: Vec<HookFn>,
    pub(super) on_snapshot: Vec<SnapshotHook>,
    /// Each is given a world and its new fork.
    pub(super) on_fork: Vec<fn(&World, &mut World)>,
    any: bool,
    queue: CommandBuffer,
    /// Takes turns with `queue`, so that neither is allocated again. Absent while it is applied.
    spare: Option<CommandBuffer>,
    /// Has a second owner while the queue is applied. Unlike a flag, it is right again afterwards
    /// even if a command has moved the world away.
    flushing: Arc<()>,
    /// What hooks' commands returned, for the next schedule to report.
    pub(crate) errors: Vec<BoxError>,
}

impl Hooks {
    pub(super) fn duplicate(&self) -> Self {
        let (watches, on_despawn) = (self.watches.clone(), self.on_despawn.clone());
        Self {
            watches,
            on_despawn,
            on_snapshot: self.on_snapshot.clone(),
            on_fork: self.on_fork.clone(),
            any: self.any,
            ..Self::default()
        }
    }

    /// Drops commands that were queued for a state that is gone.
    pub(super) fn discard_queued(&mut self) {
        self.queue.clear();
    }

    #[inline]
    pub(super) fn any(&self) -> bool {
        self.any
    }

    #[inline]
    fn watch(&self, id: ComponentId) -> Option<&Watch> {
        self.watches.get(id.index())?.as_ref()
    }

    fn watch_mut(&mut self, id: ComponentId) -> &mut Watch {
        self.any = true;
        self.watches.resize(self.watches.len().max(id.index() + 1), None);
        self.watches[id.index()].get_or_insert_default()
    }

    pub(super) fn watches(&self, id: ComponentId) -> bool {
        self.watch(id).is_some()
    }

    pub(super) fn watches_any(&self, ids: &[ComponentId]) -> bool {
        ids.iter().any(|&id| self.watches(id))
    }

    pub(super) fn watches_despawn(&self, ids: &[ComponentId]) -> bool {
        !self.on_despawn.is_empty() || self.watches_any(ids)
    }

    pub(crate) fn log_removals(&mut self, id: ComponentId) {
        self.watch_mut(id).logs_removals = true;
    }
}

/// What a hook may do: read the world, change values in place, and queue the rest.
pub struct Hook<'w>(&'w mut World);

impl Hook<'_> {
    /// A resource.
    pub fn resource_mut<R: Component>(&mut self) -> Option<&mut R> {
        self.0.resource_mut()
    }

    /// A resource that is tied to this thread.
    pub fn non_send_mut<R: 'static>(&mut self) -> Option<&mut R> {
        self.0.non_send_mut()
    }

    /// An entity's `T`, counted as changed.
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        self.0.get_mut(entity)
    }

    /// Sends an event.
    pub fn send<E: Component>(&mut self, event: E) {
        self.0.send(event);
    }

    /// Changes that are applied before the operation that ran the hook returns.
    pub fn commands(&mut self) -> &mut CommandBuffer {
        &mut self.0.hooks.queue
    }
}

impl Deref for Hook<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.0
    }
}

impl World {
    fn add_hook<T: Component>(&mut self, moment: Moment, hook: HookFn) {
        let id = self.components.id_or_add::<T>();
        self.hooks.watch_mut(id).hooks[moment as usize].push(hook);
    }

    /// Runs `hook` just after an entity gains a `T`.
    pub fn on_add<T: Component>(
        &mut self,
        hook: impl Fn(&mut Hook<'_>, Entity) + Send + Sync + 'static,
    ) {
        self.add_hook::<T>(Moment::Add, Arc::new(hook));
    }

    /// Runs `hook` just before an insertion replaces an entity's `T`.
    pub fn on_replace<T: Component>(
        &mut self,
        hook: impl Fn(&mut Hook<'_>, Entity) + Send + Sync + 'static,
    ) {
        self.add_hook::<T>(Moment::Replace, Arc::new(hook));
    }

    /// Runs `hook` just before an entity loses its `T`, or is despawned with one.
    /// Dropping or restoring the world runs no hooks.
    pub fn on_remove<T: Component>(
        &mut self,
        hook: impl Fn(&mut Hook<'_>, Entity) + Send + Sync + 'static,
    ) {
        self.add_hook::<T>(Moment::Remove, Arc::new(hook));
    }

    /// Runs `hook` just before any entity is despawned.
    pub fn on_despawn(&mut self, hook: impl Fn(&mut Hook<'_>, Entity) + Send + Sync + 'static) {
        self.hooks.any = true;
        self.hooks.on_despawn.push(Arc::new(hook));
    }

    #[inline]
    fn announce(&mut self, moment: Moment, entity: Entity, table: TableId, column: usize) {
        let id = self.state.tables[table].components()[column];
        let Some(watch) = self.hooks.watch(id) else { return };
        if watch.logs_removals && matches!(moment, Moment::Remove) {
            self.state.channels.log_removal(id, entity, self.state.tick);
        }
        for index in 0.. {
            let hook =
                self.hooks.watch(id).and_then(|watch| watch.hooks[moment as usize].get(index));
            let Some(hook) = hook.cloned() else { break };
            hook(&mut Hook(self), entity);
        }
    }

    pub(super) fn announce_added(&mut self, entity: Entity, plan: usize) {
        for index in 0..self.caches.plans[plan].added.len() {
            let plan = &self.caches.plans[plan];
            self.announce(Moment::Add, entity, plan.target, plan.added[index]);
        }
    }

    /// Takes hold of the hooks once. That is atomic, and so waits for every write before it.
    pub(super) fn announce_all_added(&mut self, entities: &[Entity], plan: usize) {
        let plan = &self.caches.plans[plan];
        let held = self.state.tables[plan.target].components();
        let watches = plan.added.iter().filter_map(|&column| self.hooks.watch(held[column]));
        let hooks: Vec<_> =
            watches.flat_map(|it| &it.hooks[Moment::Add as usize]).cloned().collect();
        for &entity in entities {
            hooks.iter().for_each(|hook| hook(&mut Hook(self), entity));
        }
    }

    pub(super) fn announce_replaced(&mut self, entity: Entity, plan: usize) {
        for index in 0..self.caches.plans[plan].writes.len() {
            let plan = &self.caches.plans[plan];
            if plan.writes[index].replaces {
                self.announce(Moment::Replace, entity, plan.target, plan.writes[index].column);
            }
        }
    }

    pub(super) fn announce_removed(&mut self, entity: Entity, from: TableId, plan: usize) {
        for index in 0..self.caches.plans[plan].removed.len() {
            self.announce(Moment::Remove, entity, from, self.caches.plans[plan].removed[index]);
        }
    }

    pub(super) fn announce_despawn(&mut self, entity: Entity, table: TableId) {
        for index in 0..self.hooks.on_despawn.len() {
            self.hooks.on_despawn[index].clone()(&mut Hook(self), entity);
        }
        for column in 0..self.state.tables[table].components().len() {
            self.announce(Moment::Remove, entity, table, column);
        }
    }

    /// Applies what hooks queued. Commands queued meanwhile wait for the next round rather than
    /// nesting, so a chain of any length needs no stack.
    #[inline]
    pub(super) fn flush_hooks(&mut self) {
        if self.hooks.queue.is_empty() || Arc::strong_count(&self.hooks.flushing) > 1 {
            return;
        }
        let _flushing = self.hooks.flushing.clone();
        let (mut round, mut errors) = (self.hooks.spare.take().unwrap_or_default(), Vec::new());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            while !round.is_empty() || !self.hooks.queue.is_empty() {
                if round.is_empty() {
                    std::mem::swap(&mut round, &mut self.hooks.queue);
                }
                round.apply_reporting(self, &mut |error| errors.push(error));
            }
        }));
        self.hooks.spare = Some(round);
        self.hooks.errors.append(&mut errors);
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }
}
