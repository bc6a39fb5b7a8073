//! Code that runs at once when a component is added or removed.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::World;
use super::flush::HookQueue;
use super::replaced::ReplacedHook;
use super::snapshot::SnapshotHook;
use crate::component::{Component, ComponentId};
use crate::misuse::{LookedUp, checked, refuse_lookup};
use crate::names::short_type_name;
use crate::observer::Observers;
use crate::relation::{DeferredLinks, Kinds};
use crate::storage::TableId;
use crate::system::BoxError;
use crate::{CommandBuffer, Entity};

type HookFn = Arc<dyn Fn(&mut Hook<'_>, Entity) + Send + Sync>;

#[derive(Clone, Copy)]
enum HookKind {
    Add,
    Replace,
    Remove,
}

/// The hooks of one component, and whether its removals are logged.
#[derive(Clone, Default)]
pub(super) struct ComponentHooks {
    /// Indexed by [`HookKind`].
    hooks: [Vec<HookFn>; 3],
    pub on_replaced: Vec<ReplacedHook>,
    logs_removals: bool,
}

#[derive(Default)]
pub(crate) struct Hooks {
    /// Indexed by component id.
    by_component: Vec<Option<ComponentHooks>>,
    on_despawn: Vec<HookFn>,
    /// The types that have an `on_replaced` hook.
    pub(super) on_replaced_ids: FxHashMap<TypeId, ComponentId>,
    pub(super) on_snapshot: Vec<SnapshotHook>,
    /// Each is given a world and its new fork.
    pub(super) on_fork: Vec<fn(&World, &mut World)>,
    pub(crate) relations: Kinds,
    /// Present during [`World::defer_links`].
    pub(crate) deferred_links: Option<DeferredLinks>,
    any: bool,
    pub(crate) observers: Observers,
    pub(crate) queue: HookQueue,
    /// The errors that hooks' commands returned, for the next schedule to report.
    pub(crate) errors: Vec<BoxError>,
}

impl Hooks {
    pub(super) fn duplicate(&self) -> Self {
        let (by_component, on_despawn) = (self.by_component.clone(), self.on_despawn.clone());
        Self {
            by_component,
            on_despawn,
            on_replaced_ids: self.on_replaced_ids.clone(),
            on_snapshot: self.on_snapshot.clone(),
            on_fork: self.on_fork.clone(),
            relations: self.relations.clone(),
            any: self.any,
            observers: self.observers.duplicate(),
            queue: self.queue.duplicate(),
            ..Self::default()
        }
    }

    /// Drops the commands and observers' caches of a state that is gone.
    pub(super) fn discard_queued(&mut self) {
        self.queue.clear();
        self.observers.forget_state();
    }

    #[inline]
    pub(super) fn any(&self) -> bool {
        self.any
    }

    #[inline]
    pub(super) fn hooks_of(&self, id: ComponentId) -> Option<&ComponentHooks> {
        self.by_component.get(id.index())?.as_ref()
    }

    pub(super) fn hooks_of_mut(&mut self, id: ComponentId) -> &mut ComponentHooks {
        self.any = true;
        self.by_component.resize(self.by_component.len().max(id.index() + 1), None);
        self.by_component[id.index()].get_or_insert_default()
    }

    #[inline]
    pub(super) fn observes(&self, id: ComponentId) -> bool {
        self.hooks_of(id).is_some()
    }

    /// Whether despawning an entity with these components would run a hook or log a removal.
    #[inline]
    pub(super) fn sees_despawn(&self, ids: &[ComponentId]) -> bool {
        !self.on_despawn.is_empty() || self.observes_any(ids)
    }

    #[inline]
    pub(super) fn observes_any(&self, ids: &[ComponentId]) -> bool {
        ids.iter().any(|&id| self.observes(id))
    }

    /// Logs the removals of just these components. A needless log would show, since it makes bulk
    /// operations go entity by entity.
    pub(super) fn log_only(&mut self, ids: impl Iterator<Item = ComponentId>) {
        for slot in &mut self.by_component {
            slot.take_if(|own| {
                own.logs_removals = false;
                own.on_replaced.is_empty() && own.hooks.iter().all(Vec::is_empty)
            });
        }
        ids.for_each(|id| self.log_removals(id));
    }

    pub(crate) fn log_removals(&mut self, id: ComponentId) {
        self.hooks_of_mut(id).logs_removals = true;
    }
}

/// What a hook may do: read the world, change values in place, and queue the rest.
pub struct Hook<'w> {
    world: &'w mut World,
    /// A component that the hook has been given a reference to, and so may not write.
    pub(super) lent: Option<(Entity, TypeId)>,
}

impl<'w> Hook<'w> {
    #[inline]
    pub(super) fn new(world: &'w mut World) -> Self {
        Self { world, lent: None }
    }

    /// A resource.
    #[inline]
    pub fn resource_mut<R: Component>(&mut self) -> Option<&mut R> {
        self.world.resource_mut()
    }

    /// A resource that is tied to this thread.
    pub fn non_send_mut<R: 'static>(&mut self) -> Option<&mut R> {
        self.world.non_send_mut()
    }

    /// An entity's `T`, counted as changed.
    ///
    /// # Panics
    /// In an [`on_replaced`](World::on_replaced) hook, if this is the new value that it was given.
    #[inline]
    pub fn get_mut<T: Component>(
        &mut self,
        entity: checked!(Entity, LookedUp<T>),
    ) -> Option<&mut T> {
        assert!(
            self.lent != Some((entity, TypeId::of::<T>())),
            "the hook already has this entity's new `{}`; queue a command to change it",
            short_type_name::<T>()
        );
        self.world.get_mut(entity)
    }

    /// Sends an event.
    pub fn send<E: Component>(&mut self, event: E) {
        self.world.send(event);
    }

    /// Changes that are applied before the operation that ran the hook returns.
    #[inline]
    pub fn commands(&mut self) -> &mut CommandBuffer {
        &mut self.world.hooks.queue.commands
    }
}

impl Deref for Hook<'_> {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        self.world
    }
}

impl World {
    fn add_hook<T: Component>(&mut self, kind: HookKind, hook: HookFn) {
        refuse_lookup::<T>();
        let id = self.components.id_or_add::<T>();
        self.hooks.hooks_of_mut(id).hooks[kind as usize].push(hook);
    }

    /// Runs `hook` just after an entity gains a `T`.
    pub fn on_add<T: Component>(
        self: checked!(&mut Self, LookedUp<T>),
        hook: impl Fn(&mut Hook<'_>, Entity) + Send + Sync + 'static,
    ) {
        self.add_hook::<T>(HookKind::Add, Arc::new(hook));
    }

    /// Runs `hook` just before an insertion replaces an entity's `T`. To see the new value too,
    /// use [`on_replaced`](Self::on_replaced).
    pub fn on_replace<T: Component>(
        self: checked!(&mut Self, LookedUp<T>),
        hook: impl Fn(&mut Hook<'_>, Entity) + Send + Sync + 'static,
    ) {
        self.add_hook::<T>(HookKind::Replace, Arc::new(hook));
    }

    /// Runs `hook` just before an entity loses its `T`, or is despawned with one.
    /// Dropping or restoring the world runs no hooks.
    pub fn on_remove<T: Component>(
        self: checked!(&mut Self, LookedUp<T>),
        hook: impl Fn(&mut Hook<'_>, Entity) + Send + Sync + 'static,
    ) {
        self.add_hook::<T>(HookKind::Remove, Arc::new(hook));
    }

    /// Runs `hook` just before any entity is despawned.
    pub fn on_despawn(&mut self, hook: impl Fn(&mut Hook<'_>, Entity) + Send + Sync + 'static) {
        self.hooks.any = true;
        self.hooks.on_despawn.push(Arc::new(hook));
    }

    /// Whether despawning the entities of this table would run a hook, or break a link.
    pub(super) fn observes_despawn(&self, table: TableId) -> bool {
        let table = &self.state.tables[table];
        self.hooks.sees_despawn(table.components()) || self.any_has_links(table.entities())
    }

    /// Calls each hook of the list that `select` picks.
    #[inline]
    pub(crate) fn run_hooks<F: ?Sized>(
        &mut self,
        select: impl FnOnce(&Hooks) -> &Vec<Arc<F>>,
        call: impl Fn(&F, &mut Hook<'_>),
    ) {
        let list: *const [Arc<F>] = select(&self.hooks).as_slice();
        // SAFETY: the list's items are on the heap, apart from the world itself. While they are
        // borrowed, the world is reached only through a `Hook`, which has no way to add or remove a
        // hook, or to replace the world.
        for function in unsafe { &*list } {
            call(function, &mut Hook::new(self));
        }
    }

    #[inline(always)]
    fn run_column_hooks(&mut self, kind: HookKind, entity: Entity, table: TableId, column: usize) {
        let id = self.state.tables[table].components()[column];
        let Some(own) = self.hooks.hooks_of(id) else { return };
        if own.logs_removals && matches!(kind, HookKind::Remove) {
            self.state.channels.log_removal(id, entity, self.state.tick);
        }
        self.run_hooks(
            |hooks| &hooks.hooks_of(id).expect("they were just found").hooks[kind as usize],
            |run, hook| run(hook, entity),
        );
    }

    #[inline]
    pub(super) fn trigger_on_add(&mut self, entity: Entity, plan: usize) {
        for index in 0..self.caches.plans[plan].added.len() {
            let plan = &self.caches.plans[plan];
            self.run_column_hooks(HookKind::Add, entity, plan.target, plan.added[index]);
        }
    }

    /// Runs the `on_add` hooks of all of a new entity's components.
    #[inline]
    pub(super) fn trigger_on_spawn(&mut self, entity: Entity) {
        let Some(at) = self.state.slots.locate(entity) else { return };
        for column in 0..self.state.tables[at.table].components().len() {
            self.run_column_hooks(HookKind::Add, entity, at.table, column);
        }
    }

    #[inline]
    pub(super) fn trigger_on_replace(&mut self, entity: Entity, plan: usize) {
        for index in 0..self.caches.plans[plan].writes.len() {
            let plan = &self.caches.plans[plan];
            let write = plan.writes[index];
            if write.replaces {
                self.run_column_hooks(HookKind::Replace, entity, plan.target, write.column);
            }
        }
    }

    #[inline]
    pub(super) fn trigger_on_remove(&mut self, entity: Entity, from: TableId, plan: usize) {
        for index in 0..self.caches.plans[plan].removed.len() {
            self.run_column_hooks(
                HookKind::Remove,
                entity,
                from,
                self.caches.plans[plan].removed[index],
            );
        }
    }

    pub(super) fn trigger_on_despawn(&mut self, entity: Entity, table: TableId) {
        self.run_hooks(|hooks| &hooks.on_despawn, |run, hook| run(hook, entity));
        for column in 0..self.state.tables[table].components().len() {
            self.run_column_hooks(HookKind::Remove, entity, table, column);
        }
        if self.hooks.relations.is_marked(entity) {
            self.release_links(entity);
        }
    }
}
