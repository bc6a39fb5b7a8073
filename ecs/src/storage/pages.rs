//! Tells the operating system how a large column will be used.
//!
//! Filling fresh memory costs a page fault every 4 KiB, which takes longer than the writes do. Both
//! functions here avoid some of those faults. They are only advice, and change no byte.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
const PAGE: usize = 4096;

/// Asks for huge pages where they fit.
#[cfg(target_os = "linux")]
pub(super) fn prefer_huge_pages(start: *mut u8, len: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if len >= HUGE_PAGE {
        // Advising only part of a mapping would split it, and then it could not grow in place.
        let offset = start.addr() % PAGE;
        // SAFETY: `MADV_HUGEPAGE` changes neither the contents of memory nor what is mapped, so it
        // is harmless for any range.
        unsafe {
            libc::madvise(start.wrapping_sub(offset).cast(), offset + len, libc::MADV_HUGEPAGE)
        };
    }
}

/// Maps the pages of new capacity in one call, unless the allocator has reused pages that are mapped.
#[cfg(target_os = "linux")]
pub(super) fn prefault(start: *mut u8, len: usize) {
    /// Below this, the faults cost little more than asking about them.
    const LEAST: usize = 64 << 10;
    /// The capacity may never be filled, so this bounds the memory that is taken early.
    const MOST: usize = 8 << 20;
    if len < LEAST {
        return;
    }
    let (first, len) = (start.wrapping_sub(start.addr() % PAGE), len.min(MOST) / PAGE * PAGE);
    let mut is_mapped = 0;
    // SAFETY: `mincore` writes one byte for the one page that it is asked about. `MADV_POPULATE_WRITE`
    // changes no byte of memory, so it is harmless for any range. An old kernel refuses it.
    unsafe {
        libc::mincore(first.wrapping_add(len - PAGE).cast(), 1, &raw mut is_mapped);
        if is_mapped & 1 == 0 {
            libc::madvise(first.cast(), len, libc::MADV_POPULATE_WRITE);
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn prefer_huge_pages(_start: *mut u8, _len: usize) {}

#[cfg(not(target_os = "linux"))]
pub(super) fn prefault(_start: *mut u8, _len: usize) {}

/// Like `Vec::reserve_exact`, for a vector that is about to be filled.
pub(crate) fn reserve_exact<T>(items: &mut Vec<T>, more: usize) {
    if more > items.capacity() - items.len() {
        items.reserve_exact(more);
        prefer_huge_pages(items.as_mut_ptr().cast(), items.capacity() * size_of::<T>());
        let spare = items.spare_capacity_mut();
        prefault(spare.as_mut_ptr().cast(), size_of_val(spare));
    }
}

/// Like `to_vec`.
pub(crate) fn copy_of<T: Clone>(items: &[T]) -> Vec<T> {
    let mut copy = Vec::new();
    reserve_exact(&mut copy, items.len());
    copy.extend_from_slice(items);
    copy
}
