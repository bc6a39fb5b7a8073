//! Drag and drop between panels.

use std::marker::PhantomData;

use filbert::scene::{AssetId, StableId};
use imgui::DragDropFlags;

use super::file_type::FileType;
use crate::Gui;
use crate::gui::theme;

/// A kind of drag-and-drop payload: its imgui name, and the type of its data.
pub(super) struct Payload<T>(&'static str, PhantomData<T>);

pub(super) const ENTITY: Payload<StableId> = Payload("entity", PhantomData);
/// A file or a folder of the project.
pub(super) const FILE: Payload<(AssetId, FileType)> = Payload("file", PhantomData);
pub(super) const SCRIPT: FileFilter = FileFilter(FileType::Script);

/// A drop target that accepts one type of file.
#[derive(Clone, Copy)]
pub(super) struct FileFilter(FileType);

impl FileFilter {
    /// What was dropped on the last widget in this frame.
    pub fn receive(self, ui: &Gui) -> Option<AssetId> {
        receive_file(ui, |dragged| dragged == self.0).map(|(id, _)| id)
    }
}

/// Outlines the last widget while an accepted file is dragged over it. Returns the file when it is
/// dropped.
pub(super) fn receive_file(
    ui: &Gui,
    accepts: impl FnOnce(FileType) -> bool,
) -> Option<(AssetId, FileType)> {
    receive_asset(ui, |_, kind| accepts(kind))
}

/// Like [`receive_file`], for a target that needs to know which file it is.
pub(super) fn receive_asset(
    ui: &Gui,
    accepts: impl FnOnce(AssetId, FileType) -> bool,
) -> Option<(AssetId, FileType)> {
    let area = ui.item_rect();
    let (file, is_dropped) = FILE.preview(ui).filter(|((id, kind), _)| accepts(*id, *kind))?;
    let list = ui.get_window_draw_list();
    let outline =
        list.add_rect((area.min + 1.0).to_array(), (area.max - 1.0).to_array(), theme::ACCENT);
    outline.rounding(theme::ROUNDING).thickness(2.0).build();
    is_dropped.then_some(file)
}

impl<T: Copy + 'static> Payload<T> {
    /// Makes the last widget a drag source. `item` is called only during a drag.
    pub fn drag_source(&self, ui: &Gui, label: &str, item: impl FnOnce() -> T) {
        if ui.is_item_active()
            && ui.is_mouse_dragging(imgui::MouseButton::Left)
            && let Some(_tooltip) = ui.drag_drop_source_config(self.0).begin_payload(item())
        {
            ui.text(ui.fit(label, 300.0));
        }
    }

    /// The payload that is over the last widget, and whether it is being dropped. The caller draws
    /// the highlight.
    pub fn preview(&self, ui: &Gui) -> Option<(T, bool)> {
        self.accept(ui, DragDropFlags::ACCEPT_PEEK_ONLY)
    }

    /// What was dropped on the last widget in this frame.
    pub fn receive(&self, ui: &Gui) -> Option<T> {
        self.accept(ui, DragDropFlags::empty()).map(|(item, _)| item)
    }

    fn accept(&self, ui: &Gui, flags: DragDropFlags) -> Option<(T, bool)> {
        // If an enclosing target also asks after a drop was accepted, imgui forgets that it was
        // delivered, and delivers it again in the next frame.
        if ui.last_drop_frame.get() == Some(ui.frame_count()) {
            return None;
        }
        let target = ui.drag_drop_target()?;
        let payload = target.accept_payload(self.0, flags)?.ok()?;
        ui.last_drop_frame.set(payload.delivery.then(|| ui.frame_count()));
        Some((payload.data, payload.delivery))
    }
}
