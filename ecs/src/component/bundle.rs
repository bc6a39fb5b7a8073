//! Sets of components that are added or removed together.
#![allow(unsafe_code)]

use super::{And, Component, ComponentId, Components};
use crate::misuse::refuse_bundle;
use crate::storage::{Table, Write};

/// Components that are added or removed together: a tuple of up to 16, a struct that derives
/// `Bundle`, or two bundles joined by [`and`](Self::and). One component alone is written `(a,)`.
///
/// Each item of a tuple is one component, so a bundle inside a tuple
/// [does not compile](crate::misuse). Using a bundle that holds a type twice panics.
///
/// # Deriving it
///
/// ```
/// use filbert_ecs::prelude::*;
///
/// struct Position(f32);
/// struct Health(u32);
/// struct Player;
///
/// #[derive(Bundle)]
/// struct Creature {
///     position: Position,
///     health: Health,
/// }
///
/// #[derive(Bundle)]
/// struct Hero {
///     creature: Creature,
///     player: Player,
/// }
///
/// let mut world = World::new();
/// let creature = Creature { position: Position(0.0), health: Health(3) };
/// let hero = world.spawn(Hero { creature, player: Player });
/// world.remove::<Creature>(hero).unwrap();
/// assert!(world.has::<Player>(hero) && !world.has::<Health>(hero));
/// ```
///
/// - A field that is itself a bundle adds its components. Any other field is one component.
/// - If a field's type uses a generic parameter and is not a tuple, the derive needs to be told
///   that it is a bundle: by a `Bundle` bound on that type, or by `#[bundle(flatten)]`.
/// - `#[bundle(ignore)]` leaves out a field that needs no dropping, such as a `PhantomData`.
/// - `#[bundle(crate = path)]` says where this crate is, if the derive cannot tell.
///
/// # Safety
/// Only this crate and the derive implement it: there are `LEN` ids, and `write` fills one column
/// for each, in order, without panicking.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a bundle",
    label = "expected a tuple of components, or a struct that derives `Bundle`",
    note = "write one component as `(component,)`, with the comma, or use `insert_one` or `remove_one`",
    note = "a tuple holds up to 16 components; join more with `first.and(second)`"
)]
pub unsafe trait Bundle: Send + Sync + 'static {
    /// A bundle of this one's components and `other`'s, as in `hero.and((Name("Ann"),))`.
    #[inline]
    fn and<Other: Bundle>(self, other: Other) -> And<Self, Other>
    where
        Self: Sized,
    {
        And(self, other)
    }

    /// How many components it has.
    const LEN: usize;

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
            const LEN: usize = <[usize]>::len(&[$($index),*]);
            type Replaced = ($(Option<$T>,)*);
            type Columns = ($(*mut $T,)*);

            fn ids(components: &mut Components) -> Vec<ComponentId> {
                $(refuse_bundle::<$T>();)*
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
