//! Reading and writing components in place.
#![allow(unsafe_code)]

use std::any::TypeId;

use super::World;
use crate::Entity;
use crate::component::{Component, ComponentId};
use crate::misuse::{LookedUp, checked, refuse_lookup};
use crate::query::{
    Iter, Query, QueryCache, QueryData, QueryFilter, ReadOnlyData, iter_shared, new_cache,
};
use crate::storage::{Column, Slot};
use crate::system::Context;

impl World {
    /// How many entities are alive.
    pub fn len(&self) -> usize {
        self.state.slots.alive()
    }

    /// Whether no entity is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether this entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.state.slots.locate(entity).is_some()
    }

    /// Every entity, disabled ones too, by index.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.state.slots.iter()
    }

    #[inline]
    pub(super) fn cell(&self, entity: Entity, id: ComponentId) -> Option<(&Column, usize)> {
        let (table, row) = Slot::find(self.state.slots.as_slice(), entity)?;
        Some((self.state.tables.as_slice().get(table)?.column(id)?, row))
    }

    /// Whether the entity is alive and has a `T`.
    #[inline]
    pub fn has<T: Component>(&self, entity: checked!(Entity, LookedUp<T>)) -> bool {
        self.get::<T>(entity).is_some()
    }

    /// An entity's `T`. For many lookups, [`Query::get`] is faster.
    #[inline]
    pub fn get<T: Component>(&self, entity: checked!(Entity, LookedUp<T>)) -> Option<&T> {
        refuse_lookup::<T>();
        let (column, row) = self.cell(entity, self.components.id_to_look_up::<T>()?)?;
        // SAFETY: the column holds `T`s, the row exists, and `&self` rules out writers.
        Some(unsafe { column.base().cast::<T>().add(row).as_ref() })
    }

    /// An entity's `T`, counted as changed.
    #[inline]
    pub fn get_mut<T: Component>(
        &mut self,
        entity: checked!(Entity, LookedUp<T>),
    ) -> Option<&mut T> {
        refuse_lookup::<T>();
        let (column, row) = self.cell(entity, self.components.id_to_look_up::<T>()?)?;
        column.stamp_changed(row, self.state.tick);
        // SAFETY: the column holds `T`s, the row exists, and `&mut self` rules out other borrows.
        Some(unsafe { column.base().cast::<T>().add(row).as_mut() })
    }

    /// The entities that have the components `D`. The world keeps the query's cache.
    ///
    /// Panics if `D` borrows a component twice, at least once mutably.
    #[inline]
    pub fn query<D: QueryData + 'static>(self: checked!(&mut Self, D)) -> Query<'_, D> {
        self.query_filtered()
    }

    /// Like [`query`](Self::query), with a filter.
    ///
    /// In an exclusive system, `Changed` and `Added` look back to that system's previous run.
    /// Elsewhere they pass everything, unless given a tick with [`Query::since`].
    #[inline]
    pub fn query_filtered<D, F>(self: checked!(&mut Self, (D, F))) -> Query<'_, D, F>
    where
        D: QueryData + 'static,
        F: QueryFilter + 'static,
    {
        self.note_watches::<F>();
        let key = TypeId::of::<(D, F)>();
        let cache = match self.caches.queries.get_mut(&key) {
            Some(cache) => &raw mut **cache,
            None => &raw mut **self.add_query::<D, F>(key),
        };
        let cx = Context { world: self, since: self.since, now: self.state.tick };
        // SAFETY: the key is the `TypeId` of `(D, F)`, so the cache has this type. It is boxed, and
        // a query never reads the world's caches, so the reference is unique. It was made for this
        // world and checked for aliasing, and `&mut self` grants any access.
        unsafe { Query::new(&mut *cache.cast::<QueryCache<D, F>>(), &cx) }
    }

    #[cold]
    fn add_query<D, F>(&mut self, key: TypeId) -> &mut Box<dyn std::any::Any + Send + Sync>
    where
        D: QueryData + 'static,
        F: QueryFilter + 'static,
    {
        let (cache, access) = new_cache::<D, F>(self);
        if let Some(id) = access.columns.aliased() {
            panic!("a query borrows `{}` twice, at least once mutably", self.components[id].name());
        }
        self.caches.queries.entry(key).or_insert(Box::new(cache))
    }

    /// Reads the entities that have the components `D`. It needs no `&mut`, and is as fast as a
    /// [`query`](Self::query), from any number of threads.
    #[inline]
    pub fn iter<D: ReadOnlyData>(self: checked!(&Self, D)) -> Iter<'_, D> {
        iter_shared(self)
    }

    /// Like [`iter`](Self::iter), with a filter.
    #[inline]
    pub fn iter_filtered<D: ReadOnlyData, F: QueryFilter>(
        self: checked!(&Self, (D, F)),
    ) -> Iter<'_, D, F> {
        self.note_watches::<F>();
        iter_shared(self)
    }
}
