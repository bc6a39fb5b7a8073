//! The inspector. It shows the selected entities' components, or the selected file, by reflection.

mod components;
mod containers;
mod curves;
mod file;
pub(super) mod form;
mod numbers;
mod patch;
mod prefab;
mod references;
mod sample;
mod scripts;
mod shapes;
mod sources;

use std::path::{Path, PathBuf};

use filbert::assets::Unrecognized;
use filbert::ecs::prelude::*;
use filbert::scene::{Inactive, Name, StableId};

pub(super) use self::scripts::attach_script;
use super::content::{self, Browser};
use super::{Thumbnails, create, drag_drop};
use crate::gui::theme;
use crate::{Actions, Document, Edit, Edits, Gui, Layout, Panel, Place, Selection, Session};

pub(super) const PANEL: Panel = Panel::new("Inspector", Place::Right);

/// What the inspector keeps from one frame to the next.
#[derive(Default)]
pub(super) struct State {
    memory: form::FormState,
    /// The entity or the file that was shown in the last frame.
    subject: (Option<StableId>, Option<PathBuf>),
    search: String,
    overrides: prefab::OverrideCache,
    sample: sample::SelectionSample,
    inspected: Option<file::InspectedFile>,
}

/// Everything that the inspector borrows while it is drawn.
struct Inspector<'a> {
    ui: &'a Gui,
    document: &'a Document,
    selection: &'a Selection,
    edits: &'a mut Edits,
    actions: &'a mut Actions,
    thumbnails: &'a mut Thumbnails,
    state: &'a mut State,
}

/// The resources that the inspector changes.
#[derive(SystemParam)]
pub(super) struct InspectorParams<'w> {
    thumbnails: ResMut<'w, Thumbnails>,
    edits: ResMut<'w, Edits>,
    actions: ResMut<'w, Actions>,
    browser: ResMut<'w, Browser>,
    layout: ResMut<'w, Layout>,
}

pub(super) fn inspector(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    selection: Res<Selection>,
    params: InspectorParams,
    mut state: Scratch<State>,
) {
    let InspectorParams { mut thumbnails, mut edits, mut actions, mut browser, mut layout } =
        params;
    let Some(document) = session.document() else { return };
    if let Some(_window) = ui.panel(PANEL.title()) {
        // Give each world its own widget ids. Otherwise an active text field would write its text
        // into the next document, or into the playing copy.
        let _world =
            ui.push_id_usize(document.id().index() * 2 + usize::from(document.is_playing()));
        let mut inspector = Inspector {
            ui: &ui,
            document,
            selection: &selection,
            edits: &mut edits,
            actions: &mut actions,
            thumbnails: &mut thumbnails,
            state: &mut state,
        };
        let file = browser.selected().filter(|path| path.is_file());
        let subject =
            (selection.id(), file.filter(|_| selection.id().is_none()).map(Path::to_owned));
        if inspector.state.subject != subject {
            inspector.state.subject = subject;
            ui.set_scroll_y(0.0);
        }
        match (selection.id().zip(selection.entity(document.world())), file) {
            (Some((id, entity)), _) => inspector.entities(id, entity),
            (None, Some(path)) => inspector.file(path, browser.changes()),
            (None, None) => ui.placeholder("Select an entity or a file"),
        }
    }
    let saved =
        state.inspected.as_mut().and_then(|it| it.take_edit(ui.active_widget(), document.assets()));
    edits.extend(saved.map(Edit::File));
    if let Some(path) = state.memory.revealed.take() {
        browser.reveal(&path);
        layout.show(content::PANEL);
    }
}

impl Inspector<'_> {
    fn entities(&mut self, id: StableId, primary: Entity) {
        let (ui, world) = (self.ui, self.document.world());
        let _id = ui.push_id_usize(id.0 as usize);
        let is_dragging = ui.active_widget().is_some();
        let shown = self.state.sample.of(self.document, self.selection, is_dragging);
        let (start, [width, height]) = (ui.cursor_pos(), ui.content_region_avail());
        self.heading(id, &shown);
        let overrides = (shown.len() == 1 && !self.document.is_playing())
            .then(|| self.state.overrides.of(self.document, primary))
            .flatten();
        if let Some(overrides) = &overrides {
            self.prefab_bar(primary, overrides);
        }
        let (mut absent, mut unshared) = (Vec::new(), Vec::new());
        for info in components::listed_components(world) {
            let owners = shown.iter().filter(|&&it| world.has_by_id(it, info.id()));
            match owners.count() {
                count if count == shown.len() => self.component(info, &shown, overrides.as_deref()),
                count => {
                    absent.push(info);
                    unshared.extend((count > 0).then(|| components::describe(info).0));
                }
            }
        }
        if let Some(overrides) = &overrides {
            self.removed_components(primary, overrides);
        }
        if !unshared.is_empty() {
            ui.label(theme::MUTED, &format!("Only some have: {}", unshared.join(", ")));
        }
        let unknown = world.get::<Unrecognized>(primary);
        for name in unknown.iter().flat_map(|kept| kept.component_names()) {
            self.unrecognized_note(primary, name, &format!("{name}: not a known component"));
        }
        if shown.len() == 1 {
            self.sources(primary);
        }
        self.add_button(&absent);

        // The whole panel is a drop target for scripts.
        let used = ui.cursor_pos()[1] - start[1];
        ui.set_cursor_pos(start);
        ui.dummy([width, used.max(height - 1.0)]);
        if let Some(script) = drag_drop::SCRIPT.receive(ui) {
            attach_script(self.document, script, self.selection.entities(world), self.edits);
        }
    }

    /// Draws the entity's icon, its name and its enabled checkbox.
    fn heading(&mut self, id: StableId, shown: &[Entity]) {
        let (ui, world, entity) = (self.ui, self.document.world(), shown[0]);
        ui.dummy([ui.frame_height(); 2]);
        ui.paint_centred(ui.item_rect(), theme::ACCENT, &ui.glyph(create::icon_of(world, entity)));
        ui.hint(&format!("Entity {}", id.0));
        ui.same_line();
        let width = (ui.content_region_avail()[0] - ui.frame_height() - 6.0).max(1.0);
        if shown.len() > 1 {
            // For a large selection, show the number of ids. Checking which still exist would be
            // slow.
            let count = if shown.len() < sample::ALWAYS_COMPARED {
                shown.len()
            } else {
                self.selection.ids().len()
            };
            ui.dummy([width, ui.frame_height()]);
            ui.paint_line(ui.item_rect(), None, theme::TEXT, &format!("{count} entities"));
        } else {
            let old = world.get::<Name>(entity);
            let mut name = old.map(|name| name.0.clone()).unwrap_or_default();
            ui.set_next_item_width(width);
            if ui.text_field("Name", &mut name) {
                self.edits.insert(world, id, &Name(name));
            }
            ui.mark("name");
        }
        ui.same_line();
        let mut is_active = shown.iter().all(|&entity| !world.has::<Inactive>(entity));
        if ui.checkbox("##active", &mut is_active) {
            self.edits.set_enabled(world, self.selection.entities(world), is_active);
        }
        ui.mark("active");
        ui.hint("Switches the entity and its children on or off.");
        ui.spacing();
    }
}

/// Draws the search field at the top of a popup. It takes the focus when the popup opens.
fn search_field(ui: &Gui, text: &mut String, width: f32) -> bool {
    if ui.is_window_appearing() {
        ui.set_keyboard_focus_here();
    }
    ui.set_next_item_width(width);
    ui.text_field("Search", text)
}
