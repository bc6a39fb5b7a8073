//! [`Reflect`] for values whose type is known only at run time.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use super::ComponentInfo;
use crate::Entity;
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};
use crate::storage::Values;

/// The operations of one reflected type.
///
/// Every unsafe method has the same contract: each `source` or `value` points to values of that
/// type, borrowed as the pointer's mutability says, and each `target` to room for them.
pub(crate) trait Reflector: Send + Sync {
    fn shape(&self) -> &Shape;
    fn is_plain_data(&self) -> bool;
    unsafe fn write_default(&self, target: *mut u8);
    unsafe fn clone_values(&self, source: *const u8, target: *mut u8, count: usize);
    unsafe fn to_value(&self, source: *const u8) -> Value;
    unsafe fn apply(&self, value: *mut u8, new: &Value) -> Result<(), ReflectError>;
    unsafe fn encode(&self, source: *const u8, out: &mut Encoder);
    unsafe fn encode_field(&self, _source: *const u8, _index: usize, _out: &mut Encoder) -> bool {
        false
    }
    unsafe fn decode(&self, target: *mut u8, input: &mut Decoder<'_>) -> Result<(), DecodeError>;
    unsafe fn map_entities(&self, value: *mut u8, map: &mut dyn FnMut(Entity) -> Entity);
}

impl dyn Reflector + '_ {
    /// One default value. `info` is the description that holds this reflector.
    pub(crate) fn new_default(&self, info: &ComponentInfo) -> Values {
        assert!(info.reflector().is_some_and(|own| std::ptr::addr_eq(own, self)));
        let mut values = Values::new(info);
        // SAFETY: `values` has this type's layout, and the closure writes one value.
        let Ok(()) = unsafe {
            values.extend_with::<Infallible>(1, |target| {
                self.write_default(target);
                Ok(())
            })
        };
        values
    }
}

/// The reflector of a Rust type.
pub(super) struct Typed<T>(Shape, PhantomData<T>);

impl<T: Reflect> Typed<T> {
    pub fn new() -> Self {
        Self(T::shape(), PhantomData)
    }
}

impl<T: Reflect> Reflector for Typed<T> {
    fn shape(&self) -> &Shape {
        &self.0
    }

    fn is_plain_data(&self) -> bool {
        T::plain_data().is_some()
    }

    unsafe fn write_default(&self, target: *mut u8) {
        // SAFETY: by the trait's contract.
        unsafe { target.cast::<T>().write(T::default()) }
    }

    unsafe fn clone_values(&self, source: *const u8, target: *mut u8, count: usize) {
        // SAFETY: by the trait's contract.
        unsafe {
            slice::from_raw_parts_mut(target.cast::<MaybeUninit<T>>(), count)
                .write_clone_of_slice(slice::from_raw_parts(source.cast::<T>(), count));
        }
    }

    unsafe fn to_value(&self, source: *const u8) -> Value {
        // SAFETY: by the trait's contract.
        unsafe { &*source.cast::<T>() }.to_value()
    }

    unsafe fn apply(&self, value: *mut u8, new: &Value) -> Result<(), ReflectError> {
        // SAFETY: by the trait's contract.
        let value = unsafe { &mut *value.cast::<T>() };
        // Through a copy, so that an error changes nothing.
        let mut changed = value.clone();
        changed.apply(new)?;
        *value = changed;
        Ok(())
    }

    unsafe fn encode(&self, source: *const u8, out: &mut Encoder) {
        // SAFETY: by the trait's contract.
        unsafe { &*source.cast::<T>() }.encode(out);
    }

    unsafe fn encode_field(&self, source: *const u8, index: usize, out: &mut Encoder) -> bool {
        // SAFETY: by the trait's contract.
        unsafe { &*source.cast::<T>() }.encode_field(index, out)
    }

    unsafe fn decode(&self, target: *mut u8, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        // SAFETY: by the trait's contract.
        T::decode(input).map(|value| unsafe { target.cast::<T>().write(value) })
    }

    unsafe fn map_entities(&self, value: *mut u8, map: &mut dyn FnMut(Entity) -> Entity) {
        // SAFETY: by the trait's contract.
        unsafe { &mut *value.cast::<T>() }.map_entities(map);
    }
}
