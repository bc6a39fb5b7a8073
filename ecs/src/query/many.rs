//! Visits the entities of a list, rather than all that a query matches.

use std::borrow::Borrow;

use super::{Query, QueryData, QueryFilter, ReadOnlyItem};
use crate::Entity;

impl<'w, D: QueryData, F: QueryFilter> Query<'w, D, F> {
    /// Several entities' components at once, read-only, if they all match.
    pub fn get_many<const N: usize>(
        &self,
        entities: [Entity; N],
    ) -> Option<[ReadOnlyItem<'_, D>; N]> {
        let items = entities.map(|entity| self.get(entity));
        items.iter().all(Option::is_some).then(|| items.map(|item| item.expect("all were found")))
    }

    /// The components of each listed entity that matches, read-only and in the list's order.
    #[inline]
    pub fn iter_many(
        &self,
        entities: impl IntoIterator<Item: Borrow<Entity>>,
    ) -> impl Iterator<Item = ReadOnlyItem<'_, D>> {
        entities.into_iter().filter_map(|entity| self.get(*entity.borrow()))
    }

    /// The components of each listed entity that matches, in the list's order.
    #[inline]
    pub fn iter_many_mut<List: IntoIterator<Item: Borrow<Entity>>>(
        &mut self,
        entities: List,
    ) -> ManyMut<'_, 'w, D, F, List::IntoIter> {
        ManyMut { query: self, entities: entities.into_iter() }
    }
}

/// The result of [`Query::iter_many_mut`]. A list may name an entity twice, so this lends one item
/// at a time and is not an `Iterator`.
#[must_use = "call `for_each`, or `fetch_next` in a `while let` loop"]
pub struct ManyMut<'q, 'w, D: QueryData, F: QueryFilter, Entities> {
    query: &'q mut Query<'w, D, F>,
    entities: Entities,
}

impl<D: QueryData, F: QueryFilter, Entities> ManyMut<'_, '_, D, F, Entities>
where
    Entities: Iterator<Item: Borrow<Entity>>,
{
    /// The next listed entity that matches.
    #[inline]
    pub fn fetch_next(&mut self) -> Option<D::Item<'_>> {
        let query = &*self.query;
        // SAFETY: this holds the query exclusively, and the result borrows this mutably, so no
        // other item is in use while it is.
        self.entities.find_map(|entity| unsafe { query.get_unchecked(*entity.borrow()) })
    }

    /// Calls `visit` on each listed entity that matches.
    #[inline]
    pub fn for_each(mut self, mut visit: impl FnMut(D::Item<'_>)) {
        while let Some(item) = self.fetch_next() {
            visit(item);
        }
    }
}
