//! A vector whose item type is known only at run time, for resources, events and locals.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::ptr::{self, NonNull};

use super::buffer::Buffer;
use crate::component::{ComponentId, ComponentInfo, DropFn};

pub(crate) struct BlobVec {
    id: ComponentId,
    type_id: Option<TypeId>,
    buffer: Buffer,
    len: usize,
    drop: Option<DropFn>,
}

impl BlobVec {
    pub fn new(info: &ComponentInfo) -> Self {
        let buffer = Buffer::new(info.layout());
        Self { id: info.id(), type_id: info.type_id(), buffer, len: 0, drop: info.drop_fn() }
    }

    pub fn one<T: 'static>(info: &ComponentInfo, value: T) -> Self {
        let mut values = Self::new(info);
        values.buffer.grow_to(1);
        values.push(value);
        values
    }

    pub fn id(&self) -> ComponentId {
        self.id
    }

    /// The values' Rust type, if they have one.
    pub fn value_type(&self) -> Option<TypeId> {
        self.type_id
    }

    /// Whether the values are of the type that `info` describes. For plain components, any of the
    /// same size will do.
    pub fn is_of(&self, info: &ComponentInfo) -> bool {
        self.type_id == info.type_id() && self.buffer.item_size() == info.layout().size()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn item(&self, index: usize) -> *mut u8 {
        self.buffer.item(index)
    }

    /// The first value's address. Panics if the values are of another type.
    #[inline]
    pub fn base<T: 'static>(&self) -> NonNull<T> {
        assert!(self.type_id == Some(TypeId::of::<T>()), "values read as another type");
        self.buffer.base().cast()
    }

    #[inline]
    pub fn as_slice<T: 'static>(&self) -> &[T] {
        // SAFETY: `base` checks the type, and the first `len` values are initialised.
        unsafe { std::slice::from_raw_parts(self.base::<T>().as_ptr(), self.len) }
    }

    #[inline]
    pub fn as_mut_slice<T: 'static>(&mut self) -> &mut [T] {
        // SAFETY: `base` checks the type, the first `len` values are initialised, and `&mut self`
        // rules out other borrows.
        unsafe { std::slice::from_raw_parts_mut(self.base::<T>().as_ptr(), self.len) }
    }

    #[inline]
    pub fn push<T: 'static>(&mut self, value: T) {
        if self.len == self.buffer.capacity() {
            self.buffer.grow_to((self.len * 2).max(8));
        }
        // SAFETY: `base` checks the type, and the capacity is above `len`.
        unsafe { self.base::<T>().add(self.len).write(value) };
        self.len += 1;
    }

    pub fn pop<T: 'static>(&mut self) -> Option<T> {
        let base = self.base::<T>();
        self.len = self.len.checked_sub(1)?;
        // SAFETY: `base` checks the type, and the last value is initialised. `len` no longer
        // includes it, so it won't be read or dropped again.
        Some(unsafe { base.add(self.len).read() })
    }

    /// Appends `count` values that `fill` writes.
    ///
    /// # Safety
    /// If `fill` returns `Ok`, it has initialised `count` values at the address it was given.
    pub unsafe fn extend_with<E>(
        &mut self,
        count: usize,
        fill: impl FnOnce(*mut u8) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.len + count > self.buffer.capacity() {
            self.buffer.grow_to((self.len + count).max(self.len * 2));
        }
        fill(self.item(self.len))?;
        self.len += count;
        Ok(())
    }

    /// Makes room for `count` more values.
    pub fn reserve(&mut self, count: usize) {
        self.buffer.grow_to(self.len + count);
    }

    /// Drops the first `count` values. The rest move up even if a drop panics.
    pub fn drop_front(&mut self, count: usize) {
        struct CloseGap<'v>(&'v mut BlobVec, usize);

        impl Drop for CloseGap<'_> {
            fn drop(&mut self) {
                let Self(values, count) = self;
                let bytes = values.len * values.buffer.item_size();
                // SAFETY: the `len` kept values follow the `count` dropped ones, so both ranges are
                // within the buffer. `ptr::copy` allows them to overlap.
                unsafe { ptr::copy(values.item(*count), values.item(0), bytes) }
            }
        }

        self.len = self.len.checked_sub(count).expect("more values dropped than held");
        let gap = CloseGap(self, count);
        if let Some(drop) = gap.0.drop {
            // SAFETY: the first `count` values are initialised. `CloseGap` overwrites or forgets
            // them even if a drop panics, so none is used again.
            unsafe { drop(gap.0.item(0), count) }
        }
    }

    /// Forgets the values without dropping them.
    pub fn leak(&mut self) {
        self.len = 0;
    }
}

impl Drop for BlobVec {
    fn drop(&mut self) {
        self.drop_front(self.len);
    }
}
