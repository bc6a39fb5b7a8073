//! Two bundles as one, and what `#[derive(Bundle)]` builds from them.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{Bundle, Component, ComponentId, Components};
use crate::misuse::Composite;
use crate::storage::{Table, Write};

/// The components of two bundles together. [`Bundle::and`] makes one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct And<First, Second>(pub First, pub Second);

// SAFETY: the ids are the first bundle's `LEN`, and then the second's. Each bundle is given the
// writes for its own ids.
unsafe impl<First: Bundle, Second: Bundle> Bundle for And<First, Second> {
    const LEN: usize = First::LEN + Second::LEN;
    type Replaced = (First::Replaced, Second::Replaced);
    type Columns = (First::Columns, Second::Columns);

    fn ids(components: &mut Components) -> Vec<ComponentId> {
        [First::ids(components), Second::ids(components)].concat()
    }

    #[inline]
    fn columns(table: &Table, writes: &[Write]) -> Self::Columns {
        let (first, second) = writes.split_at(First::LEN);
        (First::columns(table, first), Second::columns(table, second))
    }

    #[inline]
    unsafe fn write_new(self, columns: Self::Columns, row: usize) {
        // SAFETY: each bundle gets the columns that it found in its own part of the plan, and the
        // caller guarantees that they have room for `row`.
        unsafe {
            self.0.write_new(columns.0, row);
            self.1.write_new(columns.1, row);
        }
    }

    #[inline]
    unsafe fn write(self, table: &Table, writes: &[Write], row: usize) -> Self::Replaced {
        // SAFETY: the caller planned one write for each id, so there are at least `First::LEN`.
        // Each bundle gets its own, for a table that has room for `row`.
        unsafe {
            let (first, second) = writes.split_at_unchecked(First::LEN);
            (self.0.write(table, first, row), self.1.write(table, second, row))
        }
    }
}

/// Tells the derive whether a field's type is a bundle, through `Field::<T>::IS_BUNDLE`. The
/// compiler prefers the inherent constant where it applies, and otherwise takes the trait's.
pub struct Field<T>(PhantomData<T>);

impl<T: Composite> Field<T> {
    /// The field's components join the struct's.
    pub const IS_BUNDLE: bool = true;
}

/// The fallback of [`Field`].
pub trait ComponentField {
    /// The field is one component.
    const IS_BUNDLE: bool = false;
}

impl<T> ComponentField for Field<T> {}

/// Turns a derived bundle's field into a bundle.
pub trait IntoBundle<const IS_BUNDLE: bool> {
    /// The field itself, or a tuple of it alone.
    type Bundle: Bundle;

    /// Converts it. This never panics.
    fn into_bundle(self) -> Self::Bundle;
}

impl<B: Bundle> IntoBundle<true> for B {
    type Bundle = B;

    #[inline]
    fn into_bundle(self) -> B {
        self
    }
}

impl<T: Component> IntoBundle<false> for T {
    type Bundle = (T,);

    #[inline]
    fn into_bundle(self) -> (T,) {
        (self,)
    }
}
