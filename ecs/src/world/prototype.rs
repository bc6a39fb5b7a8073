//! A group of entities that is described once, and then spawned by copying.
#![allow(unsafe_code)]

use std::convert::Infallible;

use super::{Hook, World};
use crate::component::{Component, ComponentId, ComponentInfo, Components};
use crate::reflect::Value;
use crate::storage::{BlobVec, Edge, TableId};
use crate::{Entity, WorldError};

/// The index of a prototype's first placeholder. No world has this many entities.
const FIRST_PLACEHOLDER: u32 = 1 << 31;

/// The components of a group of entities, ready for [`World::spawn_prototype`] to copy straight
/// into their tables.
///
/// It is outside the world, and making one changes nothing there. It [fits](Self::fits) only for as
/// long as the world's types stay the same.
///
/// ```
/// use filbert_ecs::{Prototype, prelude::*};
///
/// #[derive(Clone, Default, Reflect)]
/// struct Follows(Entity);
///
/// let mut world = World::new();
/// let follows = world.register::<Follows>();
/// let mut pair = Prototype::new(&world, 2);
/// let leader = Follows(Prototype::placeholder(0));
/// pair.insert_value(&world, 1, follows, &leader.to_value()).unwrap();
///
/// let mut spawned = Vec::new();
/// world.spawn_prototype(&pair, &mut spawned, |_, _| {}).unwrap();
/// assert_eq!(world.get::<Follows>(spawned[1]).unwrap().0, spawned[0]);
/// ```
pub struct Prototype {
    components: Components,
    members: Vec<Member>,
}

/// One entity of a prototype. Each `BlobVec` holds one value of a reflected type.
struct Member {
    columns: Vec<BlobVec>,
    /// The insertion of all of `columns`, in their order.
    edge: Edge,
    /// The positions in `columns` of the values that hold entity handles.
    referrers: Vec<usize>,
    /// Its flags and authored relationships.
    externals: Vec<BlobVec>,
}

impl Prototype {
    /// A prototype of `count` entities that have no components yet, for this world.
    pub fn new(world: &World, count: usize) -> Self {
        let member = |_| {
            let (columns, referrers, externals) = Default::default();
            Member { columns, edge: Edge::insert_ids([]), referrers, externals }
        };
        Self { components: world.components.clone(), members: (0..count).map(member).collect() }
    }

    /// The handle by which a value refers to the prototype's entity with this index. Each copy gets
    /// the handle of its own entity instead.
    pub fn placeholder(index: usize) -> Entity {
        Entity::new(FIRST_PLACEHOLDER + index as u32, 0)
    }

    /// Whether it can be spawned in this world. That ends when the world meets a new type, or
    /// changes how it treats one.
    #[inline]
    pub fn fits(&self, world: &World) -> bool {
        self.components.is(&world.components)
    }

    /// Gives the entity with this index a component, a flag or a relationship, as
    /// [`World::insert_value`] would.
    ///
    /// # Panics
    /// If the prototype doesn't [fit](Self::fits) the world, or the index is out of range.
    pub fn insert_value(
        &mut self,
        world: &World,
        index: usize,
        id: ComponentId,
        value: &Value,
    ) -> Result<(), WorldError> {
        self.add(world, index, world.new_value(id, value)?);
        Ok(())
    }

    /// Like [`insert_value`](Self::insert_value), for a Rust value of a reflected type.
    pub fn insert<T: Component>(
        &mut self,
        world: &World,
        index: usize,
        component: T,
    ) -> Result<(), WorldError> {
        let unknown = || WorldError::UnknownComponent(crate::names::short_type_name::<T>());
        let info = world.reflected(world.component_id::<T>().ok_or_else(unknown)?)?;
        self.add(world, index, BlobVec::one(info, component));
        Ok(())
    }

    fn add(&mut self, world: &World, index: usize, value: BlobVec) {
        assert!(self.fits(world), "the prototype was made for other types");
        let (member, id) = (&mut self.members[index], value.id());
        let is_external = world.external(id).is_some();
        let values = if is_external { &mut member.externals } else { &mut member.columns };
        values.retain(|old| old.id() != id);
        values.push(value);
        member.edge = Edge::insert_ids(member.columns.iter().map(BlobVec::id));
        let refers = |&position: &usize| {
            let (value, mut refers) = (&member.columns[position], false);
            let mut noting = |entity| {
                refers = true;
                entity
            };
            // SAFETY: `value` holds one value of the type that its id names in this world, which
            // the prototype fits. `&mut self` rules out other borrows.
            unsafe { map_entities(&world.components[value.id()], value.item(0), &mut noting) };
            refers
        };
        member.referrers = (0..member.columns.len()).filter(refers).collect();
    }
}

impl std::fmt::Debug for Prototype {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prototype").field("entities", &self.members.len()).finish_non_exhaustive()
    }
}

impl World {
    /// Spawns a copy of each of a prototype's entities, and replaces the contents of `spawned` with
    /// them. Each goes straight into its table.
    ///
    /// `prepare` is given the copies before any hook sees them, so it can set what must differ
    /// between them, such as an id. Links are made last, as in [`defer_links`](Self::defer_links),
    /// and an error is that of a link. The copies exist even then.
    ///
    /// # Panics
    /// If the prototype doesn't [fit](Prototype::fits) this world.
    pub fn spawn_prototype(
        &mut self,
        prototype: &Prototype,
        spawned: &mut Vec<Entity>,
        prepare: impl FnOnce(&mut Hook<'_>, &[Entity]),
    ) -> Result<(), WorldError> {
        assert!(prototype.fits(self), "the prototype was made for other types");
        spawned.clear();
        for member in &prototype.members {
            let ids = || member.columns.iter().map(BlobVec::id);
            let plan = self.plan(member.edge, TableId::EMPTY, |_| ids().collect());
            let (target, writes) =
                (self.caches.plans[plan].target, &self.caches.plans[plan].writes);
            let held = self.state.tables[target].components();
            assert!(writes.iter().map(|write| held[write.column]).eq(ids()), "hashes collide");
            // SAFETY: the plan starts from the empty table, and the assertion checked that each of
            // its writes is to the column of the value at that position. The prototype fits, so
            // that value has the column's type. It is reflected, and `&Prototype` rules out
            // writers.
            spawned.push(unsafe { self.spawn_copy(plan, |_, at, _| member.columns[at].item(0)) });
        }
        let spawned = &spawned[..];
        let mut resolve = |entity: Entity| {
            let index = entity.to_bits().wrapping_sub(FIRST_PLACEHOLDER.into());
            usize::try_from(index)
                .ok()
                .and_then(|index| spawned.get(index))
                .map_or(entity, |it| *it)
        };
        let mut externals = Vec::new();
        for (member, &entity) in prototype.members.iter().zip(spawned) {
            for id in member.referrers.iter().map(|&position| member.columns[position].id()) {
                let (column, row) = self.cell(entity, id).expect("it was just written");
                // SAFETY: `cell` found an existing row in the column of this id, and `&mut self`
                // rules out other borrows.
                unsafe { map_entities(&self.components[id], column.item(row), &mut resolve) };
            }
            for value in &member.externals {
                let info = &self.components[value.id()];
                let mut copy = BlobVec::new(info);
                // SAFETY: the prototype fits, so `value` holds one value of `info`'s type, as
                // `copy` will. `copy_values` initialises it, and nothing else sees it yet.
                let Ok(()) = unsafe {
                    copy.extend_with::<Infallible>(1, |room| {
                        info.copy_values(value.item(0), room, 1);
                        map_entities(info, room, &mut resolve);
                        Ok(())
                    })
                };
                externals.push((entity, copy));
            }
        }
        self.finish_copies(spawned, externals, prepare)
    }
}

/// Replaces each entity handle in a value, if its type is reflected.
///
/// # Safety
/// `value` points to an initialised value of `info`'s type, which nothing else borrows.
pub(super) unsafe fn map_entities(
    info: &ComponentInfo,
    value: *mut u8,
    map: &mut dyn FnMut(Entity) -> Entity,
) {
    if let Some(reflector) = info.reflector() {
        // SAFETY: the reflector is that of `info`, and the caller passes an unborrowed value of
        // that type.
        unsafe { reflector.map_entities(value, map) }
    }
}
