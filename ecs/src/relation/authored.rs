//! Shows the links from one source as a component of it, for scene files, inspectors and scripts.
//!
//! An author's value may name a target that cannot be linked: none yet, a dead or missing one, or
//! the same one twice. The store keeps such an item as a *draft*, so the value reads back as it was
//! written, while look-ups see only real links.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use rustc_hash::FxHashSet;

use super::value::{Link, LinkValue};
use super::{Relation, Relations};
use crate::storage::BlobVec;
use crate::world::External;
use crate::{ComponentId, Entity, Reflect, World, WorldError};

/// An item of an authored value that is not a link.
#[derive(Clone, Default, Reflect)]
pub(super) struct Draft<R> {
    /// Its place among the value's items.
    position: u32,
    link: Link<R>,
}

/// Each source that has drafts waiting for the end of [`World::defer_links`], with the function
/// that links them.
pub(crate) type DeferredLinks = Vec<(Entity, fn(&mut World, Entity) -> Result<(), WorldError>)>;

impl World {
    /// Registers a kind of relationship that people author, and gives it an empty store unless it
    /// has one. Its links are then in scene files, inspectors, snapshots and hashes.
    ///
    /// The methods that take an id show a source's links as one component, with the kind's name and
    /// the id that this returns. Its fields are `target` and those of the data, or in a kind with
    /// many targets, `links`, a list of such items.
    ///
    /// Panics if another registered type has the same name.
    pub fn register_relation<R: Relation>(&mut self) -> ComponentId {
        self.register_state_relation::<R>();
        let id = self.register::<LinkValue<R>>();
        let external = const {
            &External { has: has::<R>, read: read::<R>, write: write::<R>, remove: remove::<R> }
        };
        self.hooks.relations.set_authored::<R>(id, external);
        id
    }

    /// Runs `work`, and only then makes the links that it has written by id, in the same order.
    ///
    /// Use it to load or copy entities whose targets are not right until
    /// [`map_entities`](Self::map_entities) has run. Meanwhile the values read back as they were
    /// written. The error names the first link that would have closed a cycle. Such a link stays in
    /// its source's value, but is not made.
    pub fn defer_links<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, WorldError> {
        if self.hooks.deferred_links.is_some() {
            return Ok(work(self));
        }
        self.hooks.deferred_links = Some(Vec::new());
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        let mut sources = self.hooks.deferred_links.take().unwrap_or_default();
        let result = result.unwrap_or_else(|panic| resume_unwind(panic));
        sources.retain(|&(source, _)| self.contains(source));
        let outcomes = sources.into_iter().map(|(source, link)| link(self, source));
        let outcome = outcomes.fold(Ok(()), Result::and);
        self.flush_hooks();
        outcome.map(|()| result)
    }
}

impl<R: Relation> Relations<R> {
    /// The links and drafts of `source`, in the order that they were written.
    fn authored_items(&self, source: Entity) -> Vec<Link<R>> {
        let (mut links, mut items) = (self.copy_links(source).into_iter(), Vec::new());
        for draft in self.drafts(source).into_iter().flatten() {
            items
                .extend(links.by_ref().take((draft.position as usize).saturating_sub(items.len())));
            items.push(draft.link.clone());
        }
        items.extend(links);
        items
    }
}

fn has<R: Relation>(world: &World, source: Entity, _: ComponentId) -> bool {
    R::store(world).is_some_and(|it| it.target(source).is_some() || it.drafts(source).is_some())
}

fn read<R: Relation>(world: &World, source: Entity, id: ComponentId) -> BlobVec {
    let items = R::store(world).map(|store| store.authored_items(source)).unwrap_or_default();
    BlobVec::one(&world.components[id], LinkValue::from_items(items))
}

fn write<R: Relation>(
    world: &mut World,
    source: Entity,
    mut new: BlobVec,
) -> Result<(), WorldError> {
    let items = new.pop::<LinkValue<R>>().expect("it holds one value").into_items();
    let store = R::store(world).ok_or_else(super::edit::unregistered::<R>)?;
    if R::ACYCLIC
        && world.hooks.deferred_links.is_none()
        && let Some(item) = items.iter().find(|item| store.would_cycle(source, item.target))
    {
        return Err(Relations::<R>::cycle_error(source, item.target));
    }
    set_items(world, source, items)
}

fn remove<R: Relation>(world: &mut World, source: Entity, _: ComponentId) {
    world.remove_links_from::<R>(source);
}

/// Turns the links from `source` to any of `targets` into drafts. Links must be deferred.
pub(super) fn suspend<R: Relation>(
    world: &mut World,
    kind: usize,
    source: Entity,
    targets: &FxHashSet<Entity>,
) {
    let Some(store) = R::store(world) else { return };
    let items = store.authored_items(source);
    for target in Vec::from_iter(store.targets(source).filter(|it| targets.contains(it))) {
        world.break_link::<R>(kind, source, target);
    }
    // It only rewrites links that exist, which cannot fail.
    _ = set_items(world, source, items);
}

fn link_drafts<R: Relation>(world: &mut World, source: Entity) -> Result<(), WorldError> {
    let store = R::store(world).filter(|store| store.drafts(source).is_some());
    let items = store.map(|store| store.authored_items(source));
    items.map_or(Ok(()), |items| set_items(world, source, items))
}

/// Makes the links of `source` those of `items`. A link that stays keeps its place among its
/// target's sources. An item that is refused becomes a draft, and gives the error.
fn set_items<R: Relation>(
    world: &mut World,
    source: Entity,
    items: Vec<Link<R>>,
) -> Result<(), WorldError> {
    let (kind, mut outcome) = (world.hooks.relations.number_or_add::<R>(), Ok(()));
    let mut unseen: FxHashSet<_> = items.iter().map(|item| item.target).collect();
    let old = R::store(world).into_iter().flat_map(|store| store.targets(source));
    for target in Vec::from_iter(old.filter(|target| !unseen.contains(target))) {
        world.break_link::<R>(kind, source, target);
    }

    let (is_empty, mut drafts) = (items.is_empty(), Vec::new());
    for (link, position) in items.into_iter().zip(0..) {
        let target = link.target;
        let exists = R::store(world).is_some_and(|store| store.contains(source, target));
        let may_add = world.hooks.deferred_links.is_none() && world.contains(target);
        if unseen.remove(&target) && (exists || may_add) {
            match world.make_link(source, link.data.clone(), target, None) {
                Ok(()) => {
                    R::store_mut(world)
                        .into_iter()
                        .for_each(|it| it.move_target_last(source, target));
                    continue;
                }
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        drafts.push(Draft { position, link });
    }

    if let Some(deferred) = world.hooks.deferred_links.as_mut().filter(|_| !drafts.is_empty()) {
        deferred.push((source, link_drafts::<R>));
    }
    // An empty list of drafts records that the source has the component, though it has no items.
    let drafts = (is_empty || !drafts.is_empty()).then_some(drafts);
    R::store_mut(world).into_iter().zip([drafts]).for_each(|(it, new)| it.set_drafts(source, new));
    world.hooks.relations.mark(kind, source);
    outcome
}
