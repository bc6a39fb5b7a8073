//! The same refusals as panics, for generic code that hides a type from the compile-time check.
//! An optimised build decides each while it compiles, so they cost nothing.

use std::iter::FusedIterator;
use std::marker::PhantomData;

use super::rules::{Composite, Optional, Reference};
use crate::names::short_type_name;

/// An iterator that ends, and then gives an item after all.
struct Probe<T, Kind: ?Sized>(bool, PhantomData<T>, PhantomData<Kind>);

impl<T, Kind: ?Sized> Iterator for Probe<T, Kind> {
    type Item = ();

    #[inline]
    fn next(&mut self) -> Option<()> {
        std::mem::replace(&mut self.0, true).then_some(())
    }
}

impl<T: Composite> FusedIterator for Probe<T, dyn Composite> {}
impl<T: Reference> FusedIterator for Probe<T, dyn Reference> {}
impl<T: Optional> FusedIterator for Probe<T, dyn Optional> {}

/// Whether `T` implements the trait `Kind`.
///
/// Stable Rust has no specialisation, but the standard library does: `fuse` is documented to do
/// nothing to a `FusedIterator`. So the probe's late item gets through only if `T` makes it one.
#[inline]
fn is<T, Kind: ?Sized>() -> bool {
    let mut probe = Probe::<T, Kind>(false, PhantomData, PhantomData).fuse();
    probe.next().is_none() && probe.next().is_some()
}

#[cold]
fn refuse<T>(advice: &str) -> ! {
    panic!("`{}` is used as one component, but {advice}", short_type_name::<T>())
}

/// Panics if `T` is a bundle, which is never stored as one component.
#[inline]
pub(crate) fn refuse_bundle<T>() {
    if is::<T, dyn Composite>() {
        refuse::<T>("it is a bundle; name each component, or join bundles with `Bundle::and`");
    }
}

/// Panics if `T` cannot name a component to look up.
#[inline]
pub(crate) fn refuse_lookup<T>() {
    refuse_bundle::<T>();
    if is::<T, dyn Reference>() {
        refuse::<T>("it is a reference; name the component itself");
    }
}

/// Panics if `T` cannot name a component to filter by.
#[inline]
pub(crate) fn refuse_filter<T>() {
    refuse_lookup::<T>();
    if is::<T, dyn Optional>() {
        refuse::<T>("it is an `Option`; name the component itself");
    }
}
