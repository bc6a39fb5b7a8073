//! What can be dragged from one panel to another.

use std::marker::PhantomData;

use filbert::scene::{AssetId, StableId};
use imgui::DragDropFlags;

use super::file_type::FileType;
use crate::Gui;
use crate::gui::theme;

/// A kind of thing that is dragged, and the type that stands for one.
pub(super) struct Cargo<T>(&'static str, PhantomData<T>);

pub(super) const ENTITY: Cargo<StableId> = Cargo("entity", PhantomData);
/// A file or a folder of the project.
pub(super) const FILE: Cargo<(AssetId, FileType)> = Cargo("file", PhantomData);
pub(super) const SCRIPT: Files = Files::Of(FileType::Script);

/// The files that a place takes.
#[derive(Clone, Copy)]
pub(super) enum Files {
    Of(FileType),
    Fitting(&'static str),
}

/// Assets of the kind that a field's shape names.
pub(super) const fn asset(kind: &'static str) -> Files {
    Files::Fitting(kind)
}

impl Files {
    /// What was dropped on the last widget in this frame.
    pub fn receive(self, ui: &Gui) -> Option<AssetId> {
        let is_taken = |dragged: FileType| match self {
            Self::Of(wanted) => dragged == wanted,
            Self::Fitting(kind) => dragged.fits(kind),
        };
        receive_file(ui, is_taken).map(|(id, _)| id)
    }
}

/// Outlines the last widget while a file that it takes is held over it, and gives that once dropped.
pub(super) fn receive_file(
    ui: &Gui,
    is_taken: impl FnOnce(FileType) -> bool,
) -> Option<(AssetId, FileType)> {
    let area = ui.item_rect();
    let (file, is_dropped) = FILE.preview(ui).filter(|((_, kind), _)| is_taken(*kind))?;
    let list = ui.get_window_draw_list();
    let outline =
        list.add_rect((area.min + 1.0).to_array(), (area.max - 1.0).to_array(), theme::ACCENT);
    outline.rounding(theme::ROUNDING).thickness(2.0).build();
    is_dropped.then_some(file)
}

impl<T: Copy + 'static> Cargo<T> {
    /// Lets the last widget be dragged. `item` is called only while it is.
    pub fn offer(&self, ui: &Gui, label: &str, item: impl FnOnce() -> T) {
        if ui.is_item_active()
            && ui.is_mouse_dragging(imgui::MouseButton::Left)
            && let Some(_tooltip) = ui.drag_drop_source_config(self.0).begin_payload(item())
        {
            ui.text(ui.fit(label, 300.0));
        }
    }

    /// What is held over the last widget, and whether it is being dropped. The caller shows where.
    pub fn preview(&self, ui: &Gui) -> Option<(T, bool)> {
        self.accept(ui, DragDropFlags::ACCEPT_PEEK_ONLY)
    }

    /// What was dropped on the last widget in this frame.
    pub fn receive(&self, ui: &Gui) -> Option<T> {
        self.accept(ui, DragDropFlags::empty()).map(|(item, _)| item)
    }

    fn accept(&self, ui: &Gui, flags: DragDropFlags) -> Option<(T, bool)> {
        // If a target around the one that took a drop asks too, imgui forgets that it was
        // delivered, and delivers it again in the next frame.
        if ui.dropped_in.get() == Some(ui.frame_count()) {
            return None;
        }
        let target = ui.drag_drop_target()?;
        let payload = target.accept_payload(self.0, flags)?.ok()?;
        ui.dropped_in.set(payload.delivery.then(|| ui.frame_count()));
        Some((payload.data, payload.delivery))
    }
}
