//! [`Reflect`](crate::Reflect) for values whose type is known only at run time.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use super::ComponentInfo;
use super::plain::packed_floats;
use crate::reflect::{
    DecodeError, Decoder, Encoder, Floats, InPlace, Placement, ReflectError, ReflectField, Shape,
    Value,
};
use crate::storage::BlobVec;
use crate::{Component, Entity};

/// The operations of one reflected type.
///
/// # Safety
/// In every unsafe method, `source` points to initialised values of this type that nothing is
/// writing. `value` points to one initialised value that nothing else borrows. `target` points to
/// aligned room for the values that are written.
pub(crate) trait Reflector: Send + Sync {
    fn shape(&self) -> &Shape;
    fn is_plain_data(&self) -> bool;
    fn placement(&self) -> Option<Placement> {
        None
    }
    /// For plain data that lies in memory just as it is encoded, the floats that it holds.
    fn packed_floats(&self) -> Option<Floats>;
    unsafe fn write_default(&self, target: *mut u8);
    unsafe fn clone_values(&self, source: *const u8, target: *mut u8, count: usize);
    unsafe fn to_value(&self, source: *const u8) -> Value;
    unsafe fn apply(&self, value: *mut u8, new: &Value) -> Result<(), ReflectError>;
    unsafe fn encode(&self, source: *const u8, out: &mut Encoder);
    unsafe fn encode_values(&self, source: *const u8, count: usize, out: &mut Encoder);
    unsafe fn encode_field(&self, _source: *const u8, _index: usize, _out: &mut Encoder) -> bool {
        false
    }
    unsafe fn decode(&self, target: *mut u8, input: &mut Decoder<'_>) -> Result<(), DecodeError>;
    unsafe fn map_entities(&self, value: *mut u8, map: &mut dyn FnMut(Entity) -> Entity);
}

impl dyn Reflector + '_ {
    /// One default value. `info` is the description that holds this reflector.
    pub(crate) fn new_default(&self, info: &ComponentInfo) -> BlobVec {
        assert!(info.reflector().is_some_and(|own| std::ptr::addr_eq(own, self)));
        let mut values = BlobVec::new(info);
        // SAFETY: the assertion shows that `values` was made for this reflector's type, so `target`
        // is aligned room for one value, and the closure initialises it.
        let Ok(()) = unsafe {
            values.extend_with::<Infallible>(1, |target| {
                self.write_default(target);
                Ok(())
            })
        };
        values
    }
}

/// Clones values into uninitialised memory.
///
/// # Safety
/// `source` points to `count` initialised `T`s that nothing is writing, and `target` to separate,
/// aligned room for as many.
pub(super) unsafe fn clone_values<T: Clone>(source: *const u8, target: *mut u8, count: usize) {
    // SAFETY: the caller has `count` initialised `T`s at `source`, and separate room for as many at
    // `target`.
    unsafe {
        slice::from_raw_parts_mut(target.cast::<MaybeUninit<T>>(), count)
            .write_clone_of_slice(slice::from_raw_parts(source.cast::<T>(), count));
    }
}

/// The reflector of a Rust type, which `Via` describes. That is usually the type itself.
pub(super) struct Typed<T, Via> {
    shape: Shape,
    packed_floats: Option<Floats>,
    marker: PhantomData<(T, Via)>,
}

impl<T, Via: ReflectField<T>> Typed<T, Via> {
    pub fn new() -> Self {
        let shape = Via::field_shape();
        let packed_floats = Via::field_plain_data().and_then(|it| packed_floats(&shape, it.size()));
        Self { shape, packed_floats, marker: PhantomData }
    }
}

impl<T: Component + Clone, Via: ReflectField<T>> Reflector for Typed<T, Via> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn is_plain_data(&self) -> bool {
        Via::field_plain_data().is_some()
    }

    fn placement(&self) -> Option<Placement> {
        Via::field_in_place().map(InPlace::into_placement)
    }

    fn packed_floats(&self) -> Option<Floats> {
        self.packed_floats
    }

    unsafe fn write_default(&self, target: *mut u8) {
        // SAFETY: the caller has aligned room for one `T` at `target`.
        unsafe { target.cast::<T>().write(Via::field_default()) }
    }

    unsafe fn clone_values(&self, source: *const u8, target: *mut u8, count: usize) {
        // SAFETY: the caller has `count` initialised `T`s at `source`, and separate room for as
        // many at `target`.
        unsafe { clone_values::<T>(source, target, count) }
    }

    unsafe fn to_value(&self, source: *const u8) -> Value {
        // SAFETY: the caller passes an initialised `T` that nothing is writing.
        Via::field_to_value(unsafe { &*source.cast::<T>() })
    }

    unsafe fn apply(&self, value: *mut u8, new: &Value) -> Result<(), ReflectError> {
        // SAFETY: the caller passes an initialised `T` that nothing else borrows.
        let value = unsafe { &mut *value.cast::<T>() };
        // Apply to a copy, so that an error changes nothing.
        let mut changed = value.clone();
        Via::field_apply(&mut changed, new)?;
        *value = changed;
        Ok(())
    }

    unsafe fn encode(&self, source: *const u8, out: &mut Encoder) {
        // SAFETY: the caller passes an initialised `T` that nothing is writing.
        Via::field_encode(unsafe { &*source.cast::<T>() }, out);
    }

    unsafe fn encode_values(&self, source: *const u8, count: usize, out: &mut Encoder) {
        // SAFETY: the caller passes `count` initialised `T`s that nothing is writing.
        Via::field_encode_slice(unsafe { slice::from_raw_parts(source.cast::<T>(), count) }, out);
    }

    unsafe fn encode_field(&self, source: *const u8, index: usize, out: &mut Encoder) -> bool {
        // SAFETY: the caller passes an initialised `T` that nothing is writing.
        Via::field_encode_field(unsafe { &*source.cast::<T>() }, index, out)
    }

    unsafe fn decode(&self, target: *mut u8, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        // SAFETY: the caller has aligned room for one `T` at `target`.
        Via::field_decode(input).map(|value| unsafe { target.cast::<T>().write(value) })
    }

    unsafe fn map_entities(&self, value: *mut u8, map: &mut dyn FnMut(Entity) -> Entity) {
        // SAFETY: the caller passes an initialised `T` that nothing else borrows.
        Via::field_map_entities(unsafe { &mut *value.cast::<T>() }, map);
    }
}
