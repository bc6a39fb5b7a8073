//! Triangles with a colour at each corner, which only imgui's C interface can draw.

use imgui::{ImColor32, sys};

use super::Gui;
use super::theme::Rgba;

/// The vertices in one batch: a whole number of triangles, and well within imgui's 16-bit indices.
const BATCH_SIZE: usize = 3 * 4096;

impl Gui {
    /// Paints triangles in the current window. Each three corners make one.
    pub(crate) fn paint_triangles(&self, corners: &[([f32; 2], Rgba)]) {
        let _list = self.get_window_draw_list();
        for batch in corners[..corners.len() / 3 * 3].chunks(BATCH_SIZE) {
            // SAFETY: a frame is open, and `_list` is the one borrow of the window's draw list.
            // Exactly as many vertices and indices are written as were reserved.
            unsafe {
                let (list, mut white) = (sys::igGetWindowDrawList(), sys::ImVec2::zero());
                sys::igGetFontTexUvWhitePixel(&mut white);
                sys::ImDrawList_PrimReserve(list, batch.len() as i32, batch.len() as i32);
                for &(at, color) in batch {
                    sys::ImDrawList_PrimVtx(list, at.into(), white, ImColor32::from(color).into());
                }
            }
        }
    }
}
