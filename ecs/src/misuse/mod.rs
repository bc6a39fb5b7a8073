//! Refuses types that look like several components, or like a borrow of one, where one is meant.
//!
//! Any `Send + Sync + 'static` type is a component, so no ordinary bound can rule out `(A, B)` or
//! `&A`. Instead, a misused type implements [`Check`] twice, and the compiler cannot choose. Its
//! error, "type annotations needed", lists both implementations, and the name in one of them says
//! what to do:
//!
//! ```text
//! multiple `impl`s satisfying `Inserted<((A, B), C)>: Check<_>` found in the `filbert_ecs` crate:
//! - impl<T, Path> Check<a_bundle_is_not_a_component___join_bundles_with_and<Path>> for T
//! ```
//!
//! Generic code may hide the type from that check. The same mistake then panics at first use.
//! Programs have no reason to name anything in this module.

mod at_run_time;
mod rules;

use std::marker::PhantomData;

pub(crate) use at_run_time::{refuse_bundle, refuse_filter, refuse_lookup};
pub use rules::{Composite, Filtered, Inserted, LookedUp, Misuse, Resource, Stored, Taken};

/// What a query term such as `With<T>` holds. It is not `Send`, so that a term cannot be mistaken for
/// a component, as in `&With<T>`. No value of a term is ever made.
pub(crate) type Term<T> = PhantomData<*const T>;

/// Implemented once for a type that is used properly, and more often for one that is not.
pub trait Check<Verdict> {}

/// The verdict that every type has.
pub struct Fine;

impl<T> Check<Fine> for T {}

/// Fails to compile if `T` is misused.
#[inline]
pub fn check<T: Check<Verdict>, Verdict>() {}

/// This is just `Argument`. Taking it makes a function fail to compile if `T` is misused.
///
/// `V` is always `impl Verdict<T>`. Unlike a named type parameter, the compiler infers that even
/// when the caller spells out the others, as in `get::<A>`.
pub type Checked<Argument, T, V> = <PhantomData<T> as Guard<Argument, V>>::Argument;

/// Writes a [`Checked`] argument's type.
macro_rules! checked {
    ($Argument:ty, $T:ty) => {
        $crate::misuse::Checked<$Argument, $T, impl $crate::misuse::Verdict<$T>>
    };
}

pub(crate) use checked;

/// Makes the compiler look for `T`'s verdict when it works out an argument's type.
pub trait Guard<Argument, V> {
    /// The same as the parameter.
    type Argument;
}

impl<Argument, T: Check<V>, V> Guard<Argument, V> for PhantomData<T> {
    type Argument = Argument;
}

/// [`Check`] with its two types swapped, since `impl Trait` can bound only the anonymous type.
pub trait Verdict<T>: Sized + Subject<T, Type = T> + Subject<T, Type: Check<Self>> {}

impl<T: Check<V>, V> Verdict<T> for V {}

/// Lets [`Verdict`] imply a bound on `T`, as a `where` clause would not.
pub trait Subject<T> {
    /// The same as `T`.
    type Type;
}

impl<V, T> Subject<T> for V {
    type Type = T;
}
