//! Tells the operating system how a large column will be used.
#![allow(unsafe_code)]

/// Asks for huge pages where they fit: filling fresh memory otherwise costs a page fault every
/// 4 KiB, which takes longer than the writes do. It is only advice, and changes no byte.
#[cfg(target_os = "linux")]
pub(super) fn prefer_huge_pages(start: *mut u8, len: usize) {
    const PAGE: usize = 4096;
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

#[cfg(not(target_os = "linux"))]
pub(super) fn prefer_huge_pages(_start: *mut u8, _len: usize) {}
