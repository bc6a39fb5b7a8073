//! Which types are misused where, and the advice that the compiler shows for each.
#![allow(non_camel_case_types)]

use std::marker::PhantomData;

use super::Check;
use crate::query::{QueryData, QueryFilter};
use crate::system::{ParamSet, SinceLastCheck, Single, SystemParam};
use crate::{Added, And, Changed, Has, Mut, Or, Query, Removed, With, Without};
use crate::{FlagMut, Flagged, HasFlag, Unflagged};
use crate::{NonSend, NonSendMut, Res, ResMut};

/// Holds for a type with a mistake somewhere inside it. `Path` leads to the mistake, and only keeps
/// the implementations from overlapping.
pub trait Misuse<Advice, Path> {}

/// A bundle that is not `()`: a tuple, an [`And`], or a struct that derives `Bundle`.
pub trait Composite {}

impl<First, Second> Composite for And<First, Second> {}

/// A borrow of something that could itself be a component. `&str` is not one.
pub trait Reference {}

impl<T> Reference for &T {}
impl<T> Reference for &mut T {}
impl<T> Reference for Mut<'_, T> {}

/// An `Option`.
pub trait Optional {}

impl<T> Optional for Option<T> {}

/// `T` is stored as one component.
pub struct Stored<T>(PhantomData<T>);
/// `T` names the one component to get, watch or remove.
pub struct LookedUp<T>(PhantomData<T>);
/// `T` names the one component that a filter tests.
pub struct Filtered<T>(PhantomData<T>);
/// `T` names a resource.
pub struct Resource<T>(PhantomData<T>);
/// The bundle `B` is spawned or inserted.
pub struct Inserted<B>(PhantomData<B>);
/// The bundle `B` is removed.
pub struct Taken<B>(PhantomData<B>);

/// Declares each piece of advice, and the places and kinds of type that it is given for.
macro_rules! rules {
    ($($Advice:ident: $($Place:ty where T: $Kind:ident),+;)*) => {$(
        pub struct $Advice<Path>(PhantomData<Path>);

        impl<T: Misuse<$Advice<()>, Path>, Path> Check<$Advice<Path>> for T {}

        $(impl<T: $Kind> Misuse<$Advice<()>, ()> for $Place {})+
    )*};
}

rules! {
    a_bundle_is_not_a_component___join_bundles_with_and:
        Stored<T> where T: Composite;
    a_bundle_is_not_a_component___name_each_component_by_itself:
        LookedUp<T> where T: Composite, &T where T: Composite, &mut T where T: Composite,
        Mut<'_, T> where T: Composite;
    a_filter_tests_one_component___write_a_tuple_of_filters:
        Filtered<T> where T: Composite;
    name_the_type_itself___leave_out_the_reference:
        LookedUp<T> where T: Reference, Filtered<T> where T: Reference,
        Resource<T> where T: Reference;
    name_the_component_itself___leave_out_the_option:
        Filtered<T> where T: Optional;
}

/// Says that each type on the left has the mistakes of the type on the right.
macro_rules! look_inside {
    ($([$($parameters:tt)*] $Outer:ty => $Inner:ty;)*) => {$(
        impl<Advice, Path, $($parameters)*> Misuse<Advice, [Path; 0]> for $Outer
        where
            $Inner: Misuse<Advice, Path>,
        {
        }
    )*};
}

look_inside! {
    [T] With<T> => Filtered<T>;
    [T] Without<T> => Filtered<T>;
    [T] Changed<T> => Filtered<T>;
    [T] Added<T> => Filtered<T>;
    [T] Has<T> => Filtered<T>;
    [T] Flagged<T> => Filtered<T>;
    [T] Unflagged<T> => Filtered<T>;
    [T] HasFlag<T> => Filtered<T>;
    [T] FlagMut<'_, T> => Filtered<T>;
    [T] Removed<'_, T> => Filtered<T>;
    [T] Res<'_, T> => Resource<T>;
    [T] ResMut<'_, T> => Resource<T>;
    [T] NonSend<'_, T> => Resource<T>;
    [T] NonSendMut<'_, T> => Resource<T>;
    [T] SinceLastCheck<T> => T;
    [T] Or<T> => T;
    [T] Option<T> => T;
    [T: SystemParam] ParamSet<'_, T> => T;
    [D: QueryData, F: QueryFilter] Query<'_, D, F> => (D, F);
    [D: QueryData, F: QueryFilter] Single<'_, D, F> => (D, F);
    [A, B] Inserted<And<A, B>> => (Inserted<A>, Inserted<B>);
    [A, B] Taken<And<A, B>> => (Taken<A>, Taken<B>);
}

macro_rules! look_inside_tuple {
    () => {};
    ($First:ident $first:tt $(, $T:ident $index:tt)*) => {
        impl<$First, $($T),*> Composite for ($First, $($T,)*) {}

        impl<Advice, Path, $First, $($T),*> Misuse<Advice, [Path; 1]> for ($First, $($T,)*)
        where
            $First: Misuse<Advice, Path>,
        {
        }

        look_inside! {
            [$First, $($T),*] ($First, $($T,)*) => ($($T,)*);
            [$First, $($T),*] Inserted<($First, $($T,)*)> => (Stored<$First>, $(Stored<$T>,)*);
            [$First, $($T),*] Taken<($First, $($T,)*)> => (LookedUp<$First>, $(LookedUp<$T>,)*);
        }
    };
}

for_each_tuple!(look_inside_tuple);
