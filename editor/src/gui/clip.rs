//! A guard that clips drawing to a rectangle. imgui's safe wrapper offers only a closure for this.

use std::marker::PhantomData;

use imgui::{Ui, sys};

use super::Rect;

/// Clips what the current window draws until it is dropped. Drop it before the window ends.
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
        // SAFETY: `self` borrows the `Ui`, so the frame is still open. This pops the one rectangle
        // that `Clip::to` pushed.
        unsafe { sys::igPopClipRect() };
    }
}
