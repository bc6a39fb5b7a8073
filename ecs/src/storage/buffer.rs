//! Memory for values whose type is known only at run time.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::hash::BuildHasher;
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};

use rustc_hash::FxBuildHasher;

use super::pages::{prefault, prefer_huge_pages};

/// Items start on a cache line, so that no SIMD load straddles two. The buffer over-allocates to
/// get this, because asking the allocator for the alignment would stop `realloc` from growing in
/// place.
const CACHE_LINE: usize = 64;

/// The allocator starts each large block at the same place in a page. Equal rows of such columns
/// would compete for one set of the cache, and a load from one would wait for a store to another.
/// So the items of a block of this many bytes or more start at some line of its first page.
const STAGGERED_FROM: usize = 64 << 10;
const LINES_IN_PAGE: usize = 64;

/// The number of cache lines on which items of this total size may start.
fn starting_lines(size: usize) -> usize {
    if size >= STAGGERED_FROM { LINES_IN_PAGE } else { 1 }
}

/// An aligned allocation of `capacity` items. It neither counts nor drops them.
pub(super) struct Buffer {
    data: NonNull<u8>,
    /// Bytes of the allocation before `data`.
    offset: usize,
    item: Layout,
    capacity: usize,
}

// SAFETY: the buffer owns its allocation, and never reads or drops the items. Its owners store
// `Send` values, or check the thread before touching any others.
unsafe impl Send for Buffer {}
// SAFETY: `&Buffer` gives out only raw pointers. Its owners store `Sync` values, or check the
// thread before touching any others.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub fn new(item: Layout) -> Self {
        let align = NonZeroUsize::new(item.align()).expect("alignments are not zero");
        Self {
            data: NonNull::without_provenance(align),
            offset: 0,
            item: item.pad_to_align(),
            capacity: 0,
        }
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub fn item_size(&self) -> usize {
        self.item.size()
    }

    #[inline]
    pub fn base(&self) -> NonNull<u8> {
        self.data
    }

    /// The address of an item; it may be used if `index` is below the capacity.
    #[inline]
    pub fn item(&self, index: usize) -> *mut u8 {
        self.data.as_ptr().wrapping_add(index.wrapping_mul(self.item.size()))
    }

    /// Makes room for `capacity` items in all, keeping the present ones.
    pub fn grow_to(&mut self, capacity: usize) {
        if capacity <= self.capacity {
            return;
        }
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        if new.size() != 0 {
            // SAFETY: the new size is not zero, and `old` is the layout of the present allocation.
            // Each offset is within its size's starting lines, which `layout` adds as spare bytes.
            unsafe {
                let block = match old.size() {
                    0 => alloc::alloc(new),
                    _ => alloc::realloc(self.data.as_ptr().sub(self.offset), old, new.size()),
                };
                let block = NonNull::new(block).unwrap_or_else(|| alloc::handle_alloc_error(new));
                prefer_huge_pages(block.as_ptr(), new.size());
                prefault(block.add(old.size()).as_ptr(), new.size() - old.size());
                let offset = self.offset_in(block, capacity);
                if offset != self.offset {
                    block
                        .add(self.offset)
                        .copy_to(block.add(offset), self.capacity * self.item.size());
                }
                (self.data, self.offset) = (block.add(offset), offset);
            }
        }
        self.capacity = capacity;
    }

    /// Where `capacity` items start in `block`. A staggered buffer keeps its line as it grows, so that
    /// its items seldom have to move.
    fn offset_in(&self, block: NonNull<u8>, capacity: usize) -> usize {
        let line = match self.offset / CACHE_LINE {
            0 => {
                FxBuildHasher.hash_one(block) as usize % starting_lines(capacity * self.item.size())
            }
            line => line,
        };
        // An over-aligned block is not staggered, since most lines would misalign its items.
        let stagger = if self.item.align() <= CACHE_LINE { line * CACHE_LINE } else { 0 };
        stagger + block.addr().get().wrapping_neg() % CACHE_LINE
    }

    fn layout(&self, capacity: usize) -> Layout {
        let spare = |size: usize| match size {
            0 => Some(0),
            _ => size.checked_add(starting_lines(size) * CACHE_LINE),
        };
        let size = self.item.size().checked_mul(capacity).and_then(spare);
        size.and_then(|size| Layout::from_size_align(size, self.item.align()).ok())
            .expect("a column outgrew the address space")
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let layout = self.layout(self.capacity);
        if layout.size() != 0 {
            // SAFETY: the size is not zero, so `grow_to` allocated the block with this layout. The
            // block starts `offset` bytes before `data`.
            unsafe { alloc::dealloc(self.data.as_ptr().sub(self.offset), layout) }
        }
    }
}

/// Copies one value for each pair of a source and a target, in order. Most values are small, where a
/// few moves beat a call to `memcpy`. The pairs share one test of the size.
///
/// # Safety
/// Every address is valid for `size` bytes, and no source overlaps its own target.
#[inline(always)]
pub(crate) unsafe fn copy_values<const PAIRS: usize>(
    pairs: [(*const u8, *mut u8); PAIRS],
    size: usize,
) {
    /// Copies the first `HEAD` and the last `TAIL` bytes, which may overlap.
    #[inline(always)]
    unsafe fn ends<const HEAD: usize, const TAIL: usize>(
        pairs: &[(*const u8, *mut u8)],
        size: usize,
    ) {
        for &(from, to) in pairs {
            // SAFETY: both addresses are valid for `size` bytes and don't overlap, and the caller
            // checked that `size` is at least `HEAD` and at least `TAIL`.
            unsafe {
                ptr::copy_nonoverlapping(from, to, HEAD);
                ptr::copy_nonoverlapping(from.add(size - TAIL), to.add(size - TAIL), TAIL);
            }
        }
    }
    // SAFETY: the caller guarantees valid addresses that don't overlap, and each branch copies ends
    // of at most `size` bytes.
    unsafe {
        // Overlapping stores stall a load that follows soon, so the size of three floats has a
        // case of its own.
        if size == 12 {
            ends::<8, 4>(&pairs, 12);
        } else if size > 16 {
            match size {
                ..=32 => ends::<16, 16>(&pairs, size),
                33..=64 => ends::<32, 32>(&pairs, size),
                _ => pairs
                    .into_iter()
                    .for_each(|(from, to)| ptr::copy_nonoverlapping(from, to, size)),
            }
        } else if size >= 8 {
            ends::<8, 8>(&pairs, size);
        } else if size >= 4 {
            ends::<4, 4>(&pairs, size);
        } else if size >= 2 {
            ends::<2, 2>(&pairs, size);
        } else if size == 1 {
            ends::<1, 0>(&pairs, size);
        }
    }
}
