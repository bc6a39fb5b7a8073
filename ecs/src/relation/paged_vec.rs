//! The vector that a store's tables are made of.

use std::ops::{Deref, DerefMut};

use crate::Entity;
use crate::storage::pages;

/// A vector that asks for huge pages. Links are reached at random, so in a large store much of the
/// time would otherwise go to translating addresses.
pub(super) struct PagedVec<T>(Vec<T>);

impl<T> PagedVec<T> {
    /// Grows it to `len` items, unless it has as many.
    #[inline]
    pub fn grow_with(&mut self, len: usize, item: impl FnMut() -> T) {
        let old_len = self.0.len();
        if len > old_len {
            if len > self.0.capacity() {
                pages::reserve_exact(&mut self.0, len.max(old_len * 2) - old_len);
            }
            self.0.resize_with(len, item);
        }
    }

    /// The item for `entity` in a table that is indexed by entity, and grows as needed.
    #[inline]
    pub fn slot(&mut self, entity: Entity) -> &mut T
    where
        T: Default,
    {
        let index = entity.index() as usize;
        self.grow_with(index + 1, T::default);
        &mut self.0[index]
    }
}

impl<T> Default for PagedVec<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Clone for PagedVec<T> {
    fn clone(&self) -> Self {
        Self(pages::copy_of(&self.0))
    }
}

impl<T> Deref for PagedVec<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for PagedVec<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
