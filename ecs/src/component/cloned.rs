//! Types that have no reflection, such as boxed trait objects, but which snapshots must clone.
#![allow(unsafe_code)]

use std::sync::Arc;

use super::info::Copier;
use super::reflector::clone_values;
use super::{Component, ComponentId, Role};
use crate::World;
use crate::names::short_type_name;
use crate::reflect::{Encoder, Reflect, SavedAs};

/// The operations of one type that is only cloned.
///
/// # Safety
/// In both methods, `source` points to `count` initialised values of this type that nothing is
/// writing. `target` points to separate, aligned room for as many.
pub(super) trait Cloner: Send + Sync {
    unsafe fn clone_values(&self, source: *const u8, target: *mut u8, count: usize);
    /// Hashes the values if it can, and otherwise makes `out` refuse them.
    unsafe fn encode_values(&self, source: *const u8, count: usize, out: &mut Encoder);
}

struct TypedCloner<T> {
    hash: Option<fn(&T, &mut Encoder)>,
}

impl<T: Clone> Cloner for TypedCloner<T> {
    unsafe fn clone_values(&self, source: *const u8, target: *mut u8, count: usize) {
        // SAFETY: the caller has `count` initialised `T`s at `source`, and separate room for as
        // many at `target`.
        unsafe { clone_values::<T>(source, target, count) }
    }

    unsafe fn encode_values(&self, source: *const u8, count: usize, out: &mut Encoder) {
        // SAFETY: the caller passes `count` initialised `T`s that nothing is writing.
        for value in unsafe { std::slice::from_raw_parts(source.cast::<T>(), count) } {
            out.clone_only(|| short_type_name::<T>().into(), value, self.hash);
        }
    }
}

impl World {
    /// Registers a component, resource or event that has no reflection, such as a boxed trait
    /// object. Snapshots and forks clone it.
    ///
    /// While the world holds one, [`state_hash`](Self::state_hash) and [`image`](Self::image) fail
    /// and name it, since they could not be true to it. If you need them, see
    /// [`register_cloned_with_hash`](Self::register_cloned_with_hash) and
    /// [`register_cloned_as`](Self::register_cloned_as).
    pub fn register_cloned<T: Component + Clone>(&mut self) -> ComponentId {
        self.register_cloner(TypedCloner::<T> { hash: None })
    }

    /// Like [`register_cloned`](Self::register_cloned), but hashes cover what `hash` encodes. That
    /// should be all that decides how the value will act.
    pub fn register_cloned_with_hash<T: Component + Clone>(
        &mut self,
        hash: fn(&T, &mut Encoder),
    ) -> ComponentId {
        self.register_cloner(TypedCloner { hash: Some(hash) })
    }

    /// Like [`register_cloned`](Self::register_cloned), but hashes and checkpoints hold the value
    /// converted to the reflected type `R`, and under `R`'s name.
    pub fn register_cloned_as<T, R>(&mut self) -> ComponentId
    where
        T: Component + Clone + From<R>,
        R: Reflect + for<'a> From<&'a T>,
    {
        self.components.register_through::<T, SavedAs<R>, R>(Role::State)
    }

    fn register_cloner<T: Component + Clone>(&mut self, cloner: TypedCloner<T>) -> ComponentId {
        let id = self.components.id_or_add_undecided::<T>();
        let info = self.components.info_mut(id);
        (info.role, info.copier) = (Role::Cloned, Copier::Cloned(Arc::new(cloner)));
        info.is_bitwise = false;
        id
    }
}
