//! One component's values in one table.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use super::buffer::{Buffer, copy_values};
use super::{Tick, Ticks};
use crate::component::{ComponentInfo, DropFn};

/// What a column's change ticks record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tracking {
    Changed,
    Added,
}

/// A contiguous array of one component. A zero-sized component's takes no memory. The column's
/// table knows how many rows are filled.
pub(crate) struct Column {
    buffer: Buffer,
    drop: Option<DropFn>,
    /// Indexed by [`Tracking`], and boxed so that queries can keep pointers to them.
    ticks: [Option<Box<Ticks>>; 2],
}

impl Column {
    pub fn new(info: &ComponentInfo) -> Self {
        let ticks = [Tracking::Changed, Tracking::Added].map(|t| info.tracks(t).then(Box::default));
        Self { buffer: Buffer::new(info.layout()), drop: info.drop_fn(), ticks }
    }

    /// A column with room for `len` rows and a copy of their change ticks, but no values yet.
    pub fn blank_copy(&self, info: &ComponentInfo, len: usize) -> Self {
        let mut buffer = Buffer::new(info.layout());
        buffer.grow_to(len);
        let ticks = self.ticks.each_ref().map(|t| t.as_ref().map(|t| Box::new(t.clone_rows(len))));
        Self { buffer, drop: self.drop, ticks }
    }

    #[inline]
    pub fn base(&self) -> NonNull<u8> {
        self.buffer.base()
    }

    #[inline]
    pub fn item(&self, row: usize) -> *mut u8 {
        self.buffer.item(row)
    }

    pub fn capacity(&self) -> usize {
        self.buffer.capacity()
    }

    #[inline]
    pub fn item_size(&self) -> usize {
        self.buffer.item_size()
    }

    #[inline]
    pub fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }

    #[inline]
    pub fn ticks(&self, tracking: Tracking) -> Option<&Ticks> {
        self.ticks[tracking as usize].as_deref()
    }

    #[inline]
    pub fn all_ticks(&self) -> impl Iterator<Item = &Ticks> {
        self.ticks.iter().flatten().map(|ticks| &**ticks)
    }

    /// Starts keeping change ticks, unless it does already. The `len` present rows count as written
    /// `now`.
    pub fn track(&mut self, tracking: Tracking, len: usize, now: Tick) {
        self.ticks[tracking as usize].get_or_insert_with(|| {
            let mut ticks = Box::<Ticks>::default();
            ticks.grow_to(self.buffer.capacity());
            ticks.stamp_rows(0, len, len, now);
            ticks
        });
    }

    /// Grows, if need be, to hold `rows` in all.
    pub fn make_room(&mut self, rows: usize) {
        if rows > self.capacity() {
            let capacity = rows.max(self.capacity() * 2).max(4);
            self.ticks.iter_mut().flatten().for_each(|ticks| ticks.grow_to(capacity));
            self.buffer.grow_to(capacity);
        }
    }

    #[inline]
    pub fn stamp_changed(&self, row: usize, now: Tick) {
        if let Some(ticks) = self.ticks(Tracking::Changed) {
            ticks.stamp_row(row, now);
        }
    }

    /// Gives `to`, the new last row of `target`, the change ticks of row `from`. Both columns hold
    /// the same component.
    #[inline]
    pub fn push_ticks(&self, from: usize, target: &Self, to: usize) {
        for (source, target) in self.ticks.iter().zip(&target.ticks) {
            if let (Some(source), Some(target)) = (source, target) {
                target.push(to, source.of_row(from));
            }
        }
    }

    /// Copies the bytes of the value in row `from` to row `to` of `target`.
    ///
    /// # Safety
    /// Both columns hold the same component, have room for the rows, and are not borrowed. If they
    /// are the same column, the rows differ.
    #[inline(always)]
    pub unsafe fn copy_value(&self, from: usize, target: &Self, to: usize) {
        let size = self.buffer.item_size();
        // SAFETY: the caller guarantees two distinct rows that are within capacity and not borrowed.
        unsafe { copy_values([(self.item(from), target.base().as_ptr().add(to * size))], size) }
    }

    /// Like [`copy_value`](Self::copy_value), and then copies row `last` over row `from`.
    ///
    /// # Safety
    /// The columns differ, hold the same component, have room for the rows, and are not borrowed.
    /// `last` differs from `from`.
    #[inline(always)]
    pub unsafe fn copy_and_refill(&self, from: usize, target: &Self, to: usize, last: usize) {
        let (size, gap) = (self.buffer.item_size(), self.item(from));
        // SAFETY: the caller guarantees three distinct rows that are within capacity and not borrowed.
        unsafe {
            copy_values(
                [(gap, target.base().as_ptr().add(to * size)), (self.item(last), gap)],
                size,
            )
        }
    }

    /// Exchanges two rows' values.
    ///
    /// # Safety
    /// The rows differ, are within the capacity, and are not borrowed.
    #[inline]
    pub unsafe fn swap_values(&self, a: usize, b: usize) {
        let (a, b, size) = (self.item(a), self.item(b), self.buffer.item_size());
        let mut spare = MaybeUninit::<[u8; 64]>::uninit();
        let spare = spare.as_mut_ptr().cast::<u8>();
        // SAFETY: the caller guarantees distinct rows that are within capacity and not borrowed, and
        // `spare` is used only for a value that fits in it.
        unsafe {
            // These sizes are copied in overlapping parts, so reading `spare` back would stall.
            if matches!(size, 24 | 40 | 56) {
                let (a, b) = (a.cast::<MaybeUninit<[u8; 8]>>(), b.cast::<MaybeUninit<[u8; 8]>>());
                (0..size / 8).for_each(|word| ptr::swap(a.add(word), b.add(word)));
            } else if size <= 64 {
                copy_values([(a, spare), (b, a), (spare, b)], size);
            } else {
                ptr::swap_nonoverlapping(a.cast::<MaybeUninit<u8>>(), b.cast(), size);
            }
        }
    }

    /// Drops `count` values from `row` on.
    ///
    /// # Safety
    /// They are initialised, and will be neither read nor dropped again, even if this panics.
    #[inline]
    pub unsafe fn drop_values(&self, row: usize, count: usize) {
        if let Some(drop) = self.drop {
            // SAFETY: `drop` is this component's drop function, and the caller guarantees that the
            // values are initialised and never used again.
            unsafe { drop(self.item(row), count) }
        }
    }
}
