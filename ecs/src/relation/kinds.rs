//! The kinds of relationship that a world knows, and what a despawn does to their links.

use std::any::TypeId;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::paged_vec::PagedVec;
use super::{OnTargetDespawn, Related, Relation, authored};
use crate::reflect::Name;
use crate::type_map::TypeMap;
use crate::world::External;
use crate::{ComponentId, Entity, Hook, World};

pub(super) type LinkHook = Arc<dyn Fn(&mut Hook<'_>, Entity, Entity) + Send + Sync>;

/// One kind of relationship, with its type erased. Its functions take its number.
#[derive(Clone)]
pub(super) struct Kind {
    name: Name,
    pub on_relate: Vec<LinkHook>,
    pub on_unrelate: Vec<LinkHook>,
    /// The component that shows a source's links, if the kind is authored.
    pub component: Option<ComponentId>,
    pub on_target_despawn: OnTargetDespawn,
    pub sources: fn(&World, Entity) -> Option<Related<'_>>,
    pub count_targets: fn(&World, Entity) -> usize,
    pub suspend: fn(&mut World, usize, Entity, &FxHashSet<Entity>),
    is_linked: fn(&World, Entity) -> bool,
    release: fn(&mut World, usize, Entity),
    mark_all: fn(&mut World, usize),
}

/// A world's kinds of relationship, numbered in the order that they were registered.
#[derive(Clone, Default)]
pub(crate) struct Kinds {
    pub(super) all: Vec<Kind>,
    by_type: TypeMap,
    /// A despawn breaks links in this order, so that the order of registration cannot show.
    by_name: Vec<usize>,
    /// How to reach the authored kinds' components, by id.
    externals: Vec<Option<&'static External>>,
    /// By entity index, a bit for each kind in which the entity may have links. A despawn skips the
    /// other kinds. Kinds share bits if there are many, and a bit stays set until the despawn, so
    /// no result may depend on one being set.
    marks: PagedVec<u32>,
}

fn bit(kind: usize) -> u32 {
    1 << (kind % u32::BITS as usize)
}

impl Kinds {
    #[inline]
    pub(super) fn number<R: Relation>(&self) -> Option<usize> {
        self.by_type.get(TypeId::of::<R>())
    }

    pub(super) fn number_or_add<R: Relation>(&mut self) -> usize {
        self.number::<R>().unwrap_or_else(|| {
            let name = R::name();
            self.by_type.insert(TypeId::of::<R>(), self.all.len());
            let place = self.by_name.partition_point(|&kind| *self.all[kind].name <= *name);
            self.by_name.insert(place, self.all.len());
            self.all.push(Kind {
                name,
                on_relate: Vec::new(),
                on_unrelate: Vec::new(),
                component: None,
                on_target_despawn: R::ON_TARGET_DESPAWN,
                sources: |world, target| Some(R::store(world)?.sources(target)),
                count_targets: |world, it| R::store(world).map_or(0, |all| all.targets(it).len()),
                suspend: authored::suspend::<R>,
                is_linked: is_linked::<R>,
                release: release::<R>,
                mark_all: mark_all::<R>,
            });
            self.all.len() - 1
        })
    }

    pub(super) fn set_authored<R: Relation>(
        &mut self,
        id: ComponentId,
        external: &'static External,
    ) {
        let kind = self.number_or_add::<R>();
        self.all[kind].component = Some(id);
        self.externals.resize(self.externals.len().max(id.index() + 1), None);
        self.externals[id.index()] = Some(external);
    }

    #[inline]
    pub fn external(&self, id: ComponentId) -> Option<&'static External> {
        *self.externals.get(id.index())?
    }

    /// The components of the authored kinds in which the entity may have links.
    pub fn authored_of(&self, entity: Entity) -> impl Iterator<Item = ComponentId> {
        self.marked(entity).filter_map(|kind| self.all[kind].component)
    }

    #[inline]
    pub(super) fn mark(&mut self, kind: usize, entity: Entity) {
        *self.marks.slot(entity) |= bit(kind);
    }

    #[inline]
    fn marks_of(&self, entity: Entity) -> u32 {
        self.marks.get(entity.index() as usize).copied().unwrap_or(0)
    }

    /// False only if the entity has no links.
    #[inline]
    pub fn is_marked(&self, entity: Entity) -> bool {
        self.marks_of(entity) != 0
    }

    /// The number and the description of each kind in which the entity may have links.
    pub(super) fn marked_kinds(&self, entity: Entity) -> impl Iterator<Item = (usize, &Kind)> {
        self.marked(entity).map(|number| (number, &self.all[number]))
    }

    /// The kinds in which the entity may have links.
    #[inline]
    fn marked(&self, entity: Entity) -> impl Iterator<Item = usize> + use<> {
        let (mut marks, count) = (self.marks_of(entity), self.all.len());
        let bits = std::iter::from_fn(move || {
            let lowest = (marks != 0).then(|| marks.trailing_zeros() as usize)?;
            marks &= marks - 1;
            Some(lowest)
        });
        bits.flat_map(move |first| (first..count).step_by(u32::BITS as usize))
    }
}

impl World {
    /// Whether any of these entities is a source or a target.
    pub(crate) fn any_has_links(&self, entities: &[Entity]) -> bool {
        let kinds = &self.hooks.relations;
        let has_links = |&it| kinds.marked(it).any(|kind| (kinds.all[kind].is_linked)(self, it));
        !kinds.marks.is_empty() && entities.iter().any(has_links)
    }

    /// Breaks the links of an entity that is being despawned, and queues the despawns that follow.
    pub(crate) fn release_links(&mut self, entity: Entity) {
        let marks = self.hooks.relations.marks_of(entity);
        for place in 0..self.hooks.relations.by_name.len() {
            let kind = self.hooks.relations.by_name[place];
            if marks & bit(kind) != 0 {
                (self.hooks.relations.all[kind].release)(self, kind, entity);
            }
        }
        *self.hooks.relations.marks.slot(entity) = 0;
    }

    /// Rebuilds the marks after the state has been replaced.
    pub(crate) fn mark_linked_entities(&mut self) {
        self.hooks.relations.marks.fill(0);
        for kind in 0..self.hooks.relations.all.len() {
            (self.hooks.relations.all[kind].mark_all)(self, kind);
        }
    }
}

fn is_linked<R: Relation>(world: &World, entity: Entity) -> bool {
    R::store(world).is_some_and(|store| store.knows(entity))
}

fn release<R: Relation>(world: &mut World, kind: usize, entity: Entity) {
    // A mark may be stale, and borrowing the store mutably would count as changing it.
    let Some(store) = R::store(world).filter(|store| store.knows(entity)) else { return };
    for _ in 0..store.sources(entity).len() {
        let Some(source) = R::store(world).and_then(|it| it.sources(entity).next()) else { break };
        let despawns = match R::ON_TARGET_DESPAWN {
            OnTargetDespawn::Unlink => false,
            OnTargetDespawn::DespawnSource => true,
            OnTargetDespawn::DespawnSourceIfLast => {
                R::store(world).is_some_and(|store| store.targets(source).len() == 1)
            }
        };
        // The despawn is queued before the hooks' commands, so that they do no work on a source
        // that is about to go.
        if despawns {
            world.hooks.queue.despawn(source);
        }
        world.break_link::<R>(kind, source, entity);
    }
    world.break_links_from::<R>(kind, entity);
}

/// It also drops the links of entities that don't exist, which a damaged checkpoint may hold.
pub(super) fn mark_all<R: Relation>(world: &mut World, kind: usize) {
    let (mut marks, mut dead) = (std::mem::take(&mut world.hooks.relations.marks), Vec::new());
    if let Some(store) = R::store(world) {
        for entity in (0..store.extent()).filter_map(|index| store.entity_at(index)) {
            match world.contains(entity) {
                true => *marks.slot(entity) |= bit(kind),
                false => dead.push(entity),
            }
        }
    }
    world.hooks.relations.marks = marks;
    for entity in dead {
        R::store_mut(world).into_iter().for_each(|store| store.unlink_all(entity));
    }
}
