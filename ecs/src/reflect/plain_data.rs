//! The proof that a type may be lent to other languages as raw bytes.
#![allow(unsafe_code)]

use std::marker::PhantomData;

/// Proof that a `T` holds only numbers: it has no padding, and any bytes make a valid value.
///
/// `#[derive(Reflect)]` makes one for a struct whose fields all have one, and fill it. Safe code
/// can neither make one nor pass off another type's, so it can be trusted where a
/// [`Shape`](super::Shape) can't.
///
/// ```compile_fail,E0308
/// use filbert_ecs::reflect::{PlainData, Reflect};
///
/// let forged: Option<PlainData<Box<u64>>> = u64::plain_data();
/// ```
pub struct PlainData<T>(PhantomData<fn(T) -> T>);

impl<T> PlainData<T> {
    /// Asserts that `T` is plain data.
    ///
    /// # Safety
    /// `T` has no padding and no interior mutability, and any bytes make a valid `T`.
    pub const unsafe fn new() -> Self {
        Self(PhantomData)
    }

    /// Asserts that `T` is plain data if its plain parts, which take `bytes` in all, fill it
    /// completely.
    ///
    /// # Safety
    /// `bytes` is the total size of some parts of `T` that don't overlap and are each plain data.
    /// Any values of those parts make a valid `T`.
    pub const unsafe fn if_filled_by(bytes: usize) -> Option<Self> {
        if bytes == size_of::<T>() { Some(Self(PhantomData)) } else { None }
    }

    /// The size of a `T` in bytes.
    pub const fn size(self) -> usize {
        size_of::<T>()
    }
}

impl<T> std::fmt::Debug for PlainData<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "PlainData<{}>", std::any::type_name::<T>())
    }
}

/// For the primitive numbers, whose `Reflect` is written in a module with no unsafe code.
pub(super) fn of_number<T: Number>() -> Option<PlainData<T>> {
    // SAFETY: only primitive integers and floats are `Number`s. They have no padding, and any bytes
    // make a valid one.
    Some(unsafe { PlainData::new() })
}

pub(super) fn of_array<T, const N: usize>(_item: PlainData<T>) -> PlainData<[T; N]> {
    // SAFETY: an array has no padding between its items, and `_item` proves that each item is plain
    // data.
    unsafe { PlainData::new() }
}

pub(super) trait Number {}

macro_rules! numbers {
    ($($type:ty),*) => {$(impl Number for $type {})*};
}

numbers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64);
