//! Tuples of components that are added or removed together.
#![allow(unsafe_code)]

use super::{Component, ComponentId, Components};
use crate::storage::{Table, Write};

/// A tuple of up to 16 components. One alone is written `(a,)`.
///
/// Using a bundle that holds a type twice panics.
///
/// # Safety
/// Only this crate implements it: `write` fills one column for each id, in order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a bundle",
    note = "a bundle is a tuple of components; one alone is written `(component,)`"
)]
pub unsafe trait Bundle: Send + Sync + 'static {
    /// The values that a write replaced.
    #[doc(hidden)]
    type Replaced: crate::world::OldValues;

    #[doc(hidden)]
    fn ids(components: &mut Components) -> Vec<ComponentId>;

    /// The start of each component's column.
    #[doc(hidden)]
    type Columns: Copy;

    #[doc(hidden)]
    fn columns(table: &Table, writes: &[Write]) -> Self::Columns;

    /// Writes into a row that is new, so that nothing is replaced.
    ///
    /// # Safety
    /// `columns` came from [`columns`](Self::columns) with a plan for this bundle. They have not
    /// been reallocated since, and have room for `row`.
    #[doc(hidden)]
    unsafe fn write_new(self, columns: Self::Columns, row: usize);

    /// Writes into any row. It returns the replaced values, so that the caller can drop them once
    /// the world is consistent.
    ///
    /// # Safety
    /// `writes` was planned for this bundle and `table`, whose columns have room for `row`. The row
    /// holds a value wherever a write says that it replaces one.
    #[doc(hidden)]
    unsafe fn write(self, table: &Table, writes: &[Write], row: usize) -> Self::Replaced;
}

macro_rules! impl_bundle {
    ($($T:ident $index:tt),*) => {
        // SAFETY: `ids`, `columns`, `write_new` and `write` all take the components in tuple order.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($T: Component),*> Bundle for ($($T,)*) {
            type Replaced = ($(Option<$T>,)*);
            type Columns = ($(*mut $T,)*);

            fn ids(components: &mut Components) -> Vec<ComponentId> {
                vec![$(components.id_or_add::<$T>()),*]
            }

            #[inline]
            fn columns(table: &Table, writes: &[Write]) -> Self::Columns {
                ($(table.column_at(writes[$index].column).base().cast::<$T>().as_ptr(),)*)
            }

            #[inline]
            unsafe fn write_new(self, columns: Self::Columns, row: usize) {
                // SAFETY: each pointer is the start of a column of that component's type, and the
                // caller guarantees that the column has room for `row`.
                unsafe { $(columns.$index.add(row).write(self.$index);)* }
            }

            #[inline]
            unsafe fn write(self, table: &Table, writes: &[Write], row: usize) -> Self::Replaced {
                // SAFETY: the caller planned `writes` for this bundle, so each entry names a column
                // of that component's type with room for `row`. An old value is read only where the
                // plan says that there is one.
                unsafe {
                    ($({
                        let write = writes.get_unchecked($index);
                        let target = table.column_at(write.column).base().cast::<$T>().add(row);
                        let old = write.replaces.then(|| target.read());
                        target.write(self.$index);
                        old
                    },)*)
                }
            }
        }
    };
}

for_each_tuple!(impl_bundle);
