//! Read access to a declared part of a world, for functions that run both inside systems and out.

use std::any::{TypeId, type_name};

use super::DynamicQuery;
use crate::access::{Access, AccessTarget, Mode};
use crate::component::{Component, ComponentId, Components};
use crate::{Entity, World};

/// A list of the resources and components that some code reads.
#[derive(Clone, Debug, Default)]
pub struct Reads(Vec<Read>);

#[derive(Clone, Copy, Debug)]
struct Read {
    kind: Kind,
    type_id: TypeId,
    id_in: fn(&mut Components) -> ComponentId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Resource,
    NonSend,
    Component,
}

impl Reads {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a resource, which the world need not have.
    pub fn resource<R: Component>(self) -> Self {
        self.with::<R>(Kind::Resource)
    }

    /// Adds a resource that is tied to its thread. A system that reads one runs on the schedule's
    /// calling thread.
    pub fn non_send<R: 'static>(self) -> Self {
        self.with::<R>(Kind::NonSend)
    }

    /// Adds a component, of any entity.
    pub fn component<T: Component>(self) -> Self {
        self.with::<T>(Kind::Component)
    }

    /// Adds everything in another list.
    pub fn and(mut self, other: &Self) -> Self {
        self.0.extend(&other.0);
        self
    }

    /// Whether it has a resource that is tied to its thread.
    pub fn has_non_send(&self) -> bool {
        self.0.iter().any(|read| read.kind == Kind::NonSend)
    }

    /// The types of its components.
    pub fn components(&self) -> impl Iterator<Item = TypeId> {
        self.0.iter().filter(|read| read.kind == Kind::Component).map(|read| read.type_id)
    }

    pub(super) fn has_resource<R: 'static>(&self) -> bool {
        self.has::<R>(Kind::Resource)
    }

    #[inline]
    fn has<T: 'static>(&self, kind: Kind) -> bool {
        self.0.iter().any(|read| read.kind == kind && read.type_id == TypeId::of::<T>())
    }

    fn with<T: 'static>(mut self, kind: Kind) -> Self {
        self.0.push(Read { kind, type_id: TypeId::of::<T>(), id_in: Components::id_or_add::<T> });
        self
    }

    pub(super) fn access(&self, components: &mut Components) -> Access {
        let mut access = Access { main_thread: self.has_non_send(), ..Access::default() };
        for read in &self.0 {
            let id = (read.id_in)(components);
            if read.kind == Kind::Component {
                let query = DynamicQuery::new().read(id).include_disabled();
                access.queries.push(query.access(components));
            } else {
                access.shared.push((AccessTarget::Resource(id), Mode::Read));
            }
        }
        access
    }
}

/// A world of which only some [`Reads`] may be read. One that is made from a `&World` allows all.
///
/// Each method panics if it is asked for something that was not declared.
#[derive(Clone, Copy, Debug)]
pub struct WorldView<'w> {
    /// Other systems may be writing whatever `reads` doesn't list.
    world: &'w World,
    reads: Option<&'w Reads>,
}

impl<'w> From<&'w World> for WorldView<'w> {
    #[inline]
    fn from(world: &'w World) -> Self {
        Self { world, reads: None }
    }
}

impl<'w> From<&'w mut World> for WorldView<'w> {
    #[inline]
    fn from(world: &'w mut World) -> Self {
        Self { world, reads: None }
    }
}

impl<'w> WorldView<'w> {
    pub(super) fn new(world: &'w World, reads: &'w Reads) -> Self {
        Self { world, reads: Some(reads) }
    }

    /// The world itself, if all of it may be read.
    #[inline]
    pub fn whole(self) -> Option<&'w World> {
        self.reads.is_none().then_some(self.world)
    }

    /// Whether an entity is alive.
    #[inline]
    pub fn contains(self, entity: Entity) -> bool {
        self.world.contains(entity)
    }

    /// A resource.
    #[inline]
    pub fn resource<R: Component>(self) -> Option<&'w R> {
        self.check::<R>(Kind::Resource).resource()
    }

    /// A resource that is tied to a thread; `None` on any other.
    #[inline]
    pub fn non_send<R: 'static>(self) -> Option<&'w R> {
        self.check::<R>(Kind::NonSend).non_send()
    }

    /// An entity's `T`.
    #[inline]
    pub fn get<T: Component>(self, entity: Entity) -> Option<&'w T> {
        self.check::<T>(Kind::Component).get(entity)
    }

    #[inline]
    fn check<T: 'static>(self, kind: Kind) -> &'w World {
        let is_declared = self.reads.is_none_or(|reads| reads.has::<T>(kind));
        assert!(is_declared, "`{}` is not among the declared `Reads`", type_name::<T>());
        self.world
    }
}
