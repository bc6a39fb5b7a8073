//! The dock space and its default layout, which only imgui's C interface can build.

use std::ffi::CString;
use std::ptr;

use filbert::glam::{Vec2, vec2};
use imgui::{Condition, StyleVar, Ui, WindowFlags, sys};

/// In a window smaller than this, the panels shrink with it, or they would leave no room for the
/// viewport.
const FULL_SIZE: Vec2 = vec2(1280.0, 680.0);

/// Where a panel is docked by default. Panels in the same place become tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// On the left, with the hierarchy.
    Left,
    /// In the centre, with the viewport.
    Centre,
    /// On the right, with the inspector.
    Right,
    /// At the bottom left, with the content browser.
    BottomLeft,
    /// At the bottom right, with the console.
    BottomRight,
}

/// Fills the display below `top` with the dock space. `layout` moves the named windows to places.
pub(crate) fn dock_space(ui: &Ui, top: f32, layout: Option<&[(&str, Place)]>) {
    let [width, height] = ui.io().display_size;
    // The builder asserts on an empty node.
    let size = [width.max(64.0), (height - top).max(64.0)];
    let padding = ui.push_style_var(StyleVar::WindowPadding([0.0; 2]));
    let border = ui.push_style_var(StyleVar::WindowBorderSize(0.0));
    let host = ui
        .window("Dock space")
        .position([0.0, top], Condition::Always)
        .size(size, Condition::Always)
        .flags(
            WindowFlags::NO_DECORATION
                | WindowFlags::NO_MOVE
                | WindowFlags::NO_DOCKING
                | WindowFlags::NO_BACKGROUND
                | WindowFlags::NO_BRING_TO_FRONT_ON_FOCUS
                | WindowFlags::NO_NAV_FOCUS,
        )
        .begin();
    drop((padding, border));
    if host.is_none() {
        return;
    }
    // SAFETY: `ui` shows that a frame is open, and `host` that a window is current. The strings
    // end in NUL, and the nodes that are split and docked to were made just before. imgui
    // gives null for a node that does not exist.
    unsafe {
        let root = sys::igGetID_Str(c"panels".as_ptr());
        if let Some(node) = sys::igDockBuilderGetNode(root).as_ref() {
            let clamped = |size: Vec2| size.clamp(Vec2::ONE, FULL_SIZE);
            let ratio = clamped(size.into()) / clamped(vec2(node.Size.x, node.Size.y));
            scale_panels(node.ChildNodes, ratio);
        }
        if let Some(layout) = layout {
            sys::igDockBuilderRemoveNode(root);
            sys::igDockBuilderAddNode(root, sys::ImGuiDockNodeFlags_DockSpace);
            sys::igDockBuilderSetNodeSize(root, size.into());
            let split = |node, side, share: f32| {
                let (mut taken, mut rest) = (0, 0);
                sys::igDockBuilderSplitNode(node, side, share, &mut taken, &mut rest);
                (taken, rest)
            };
            let (right, rest) =
                split(root, sys::ImGuiDir_Right, (340.0 / size[0]).clamp(0.2, 0.35));
            let (bottom, rest) = split(rest, sys::ImGuiDir_Down, 0.27);
            let (left, centre) = split(rest, sys::ImGuiDir_Left, 0.23);
            let (bottom_right, bottom_left) = split(bottom, sys::ImGuiDir_Right, 0.42);
            for &(window, place) in layout {
                let node = match place {
                    Place::Left => left,
                    Place::Centre => centre,
                    Place::Right => right,
                    Place::BottomLeft => bottom_left,
                    Place::BottomRight => bottom_right,
                };
                let Ok(window) = CString::new(window) else { continue };
                sys::igDockBuilderDockWindow(window.as_ptr(), node);
            }
            sys::igDockBuilderFinish(root);
        }
        let flags =
            sys::ImGuiDockNodeFlags_NoWindowMenuButton | sys::ImGuiDockNodeFlags_NoCloseButton;
        sys::igDockSpace(root, sys::ImVec2::zero(), flags, ptr::null());
    }
}

/// # Safety
/// Each node is null or alive, and not borrowed.
unsafe fn scale_panels(nodes: [*mut sys::ImGuiDockNode; 2], ratio: Vec2) {
    for node in nodes.into_iter().filter(|node| !node.is_null() && ratio != Vec2::ONE) {
        // SAFETY: `node` is not null, so the caller guarantees that it is alive and not borrowed.
        // imgui keeps a live node's children null or alive, and nothing else borrows them.
        unsafe {
            (*node).SizeRef.x *= ratio.x;
            (*node).SizeRef.y *= ratio.y;
            scale_panels((*node).ChildNodes, ratio);
        }
    }
}

/// Brings a window's tab to the front, and gives it the keyboard focus.
pub(crate) fn focus(_: &Ui, title: &str) {
    let Ok(title) = CString::new(title) else { return };
    // SAFETY: the `Ui` shows that a frame is open, and the string ends in NUL. imgui ignores a name
    // that it doesn't know.
    unsafe { sys::igSetWindowFocus_Str(title.as_ptr()) }
}

impl super::Gui {
    /// Whether any menu or dialog is open.
    pub(crate) fn has_open_popup(&self) -> bool {
        let _frame: &Ui = self;
        // SAFETY: `_frame` shows that a frame is open, and the string ends in NUL.
        unsafe { sys::igIsPopupOpen_Str(c"".as_ptr(), sys::ImGuiPopupFlags_AnyPopup as i32) }
    }
}

/// Centres the next window, with a fixed width and an automatic height. imgui's safe wrapper cannot
/// position a modal.
pub(crate) fn centre_next_window(ui: &Ui, width: f32) {
    let [display_width, display_height] = ui.io().display_size;
    let centre = [display_width / 2.0, display_height / 2.0];
    let always = Condition::Always as i32;
    // SAFETY: `ui` shows that a frame is open; the calls take plain values.
    unsafe {
        sys::igSetNextWindowPos(centre.into(), always, [0.5; 2].into());
        sys::igSetNextWindowSize([width.min(display_width), 0.0].into(), always);
    }
}
