//! Keeping drawing within a box, for longer than the safe wrapper's closure allows.

use std::marker::PhantomData;

use imgui::{Ui, sys};

use super::Rect;

/// Confines what the current window draws, until it is dropped. That must be before the window ends.
pub(crate) struct Clip<'a>(PhantomData<&'a Ui>);

impl<'a> Clip<'a> {
    pub fn to(_: &'a Ui, area: Rect) -> Self {
        // SAFETY: the `Ui` shows that a frame is open; the call takes plain values.
        unsafe {
            sys::igPushClipRect(area.min.to_array().into(), area.max.to_array().into(), true)
        };
        Self(PhantomData)
    }
}

impl Drop for Clip<'_> {
    fn drop(&mut self) {
        // SAFETY: the frame is still open, and this pops what `to` pushed.
        unsafe { sys::igPopClipRect() };
    }
}
