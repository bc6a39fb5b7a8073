//! The slots as bytes, for hashing.
#![allow(unsafe_code)]

use std::borrow::Cow;

use super::Slot;

const _: () = assert!(size_of::<Slot>() == size_of::<u64>());

impl Slot {
    /// The slots as little-endian words.
    pub fn bytes_of(slots: &[Self]) -> Cow<'_, [u8]> {
        if cfg!(target_endian = "big") {
            return slots.iter().flat_map(|slot| slot.0.to_le_bytes()).collect();
        }
        // SAFETY: a slot is one `u64` and is no larger, so all of its bytes are initialised. They
        // stay borrowed for as long as the result.
        Cow::Borrowed(unsafe {
            std::slice::from_raw_parts(slots.as_ptr().cast(), size_of_val(slots))
        })
    }
}
