//! The project's settings. A change is written to its file at once, and can be undone.

mod actions;

use filbert::assets::{ProjectKind, ProjectSettings};
use filbert::ecs::prelude::*;
use filbert::scene::LightSettings;

use super::fields::{FieldState, Fields, PendingEdit};
use super::file_type::FileType;
use super::{PerDocument, Thumbnails};
use crate::edit::FileEdit;
use crate::gui::input::EventQueue;
use crate::gui::theme;
use crate::{Edit, Edits, Gui, Panel, Place, Session};

const PANEL: Panel = Panel::new("Project settings", Place::Centre).closed();
/// Wider rows would put labels too far from their values.
const MAX_WIDTH: f32 = 620.0;

#[derive(Default)]
struct State {
    pending: PendingEdit<ProjectSettings>,
    memory: FieldState,
}

pub(super) fn install(world: &mut World, schedule: &mut Schedule) {
    super::add_panel(world, schedule, PANEL, project_settings);
    schedule.add(Stage::PostUpdate, follow_lights.named("follow light settings"));
}

/// Applies changed light settings to the edited scene. A game reads the settings when it starts,
/// but the edited world is never restarted.
fn follow_lights(mut session: NonSendMut<Session>) {
    let Some(document) = session.document_mut().filter(|it| !it.is_playing()) else { return };
    let lights = document.assets().project_settings().lights;
    if document.world().resource::<LightSettings>().is_some_and(|old| *old != lights) {
        document.shown_mut().app.world.insert_transient(lights);
    }
}

fn project_settings(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    queue: Res<EventQueue>,
    mut thumbnails: ResMut<Thumbnails>,
    mut edits: ResMut<Edits>,
    mut state: Scratch<PerDocument<State>>,
) {
    let Some(document) = session.document() else { return };
    let (ui, project, State { pending, memory }) = (&*ui, document.project(), state.get(document));
    let Some(_window) = ui.panel(PANEL.title()) else { return };
    let file = project.file().filter(|_| project.kind() == ProjectKind::Filbert);
    if file.is_none() {
        ui.label(
            theme::WARNING,
            "This is not a Filbert project, so its settings cannot be changed.",
        );
    } else if document.is_playing() {
        ui.label(theme::MUTED, "Changes reach the game when it next starts.");
    }
    let width = ui.content_region_avail()[0].clamp(1.0, MAX_WIDTH);
    let Some(_page) = ui.child_window("page").size([width, 0.0]).begin() else { return };
    let _enabled = ui.begin_enabled(file.is_some());
    let mut fields = Fields { ui, document, thumbnails: &mut thumbnails, memory };
    let saved = document.assets().project_settings();
    let changed = pending.edit(ui, &saved, |settings| pages(&mut fields, &queue, settings));
    if let Some((settings, file)) = changed.zip(file) {
        match project.text_with(&settings) {
            Ok(text) => {
                edits.push(Edit::File(FileEdit::Write { path: file.into(), bytes: text.into() }));
                edits.describe("change project settings");
            }
            Err(error) => log::error!("the settings were not changed: {error}"),
        }
    }
}

fn pages(fields: &mut Fields, queue: &EventQueue, settings: &mut ProjectSettings) -> bool {
    let (ui, mut changed) = (fields.ui, false);
    let Some(_tabs) = ui.tab_bar("pages") else { return false };
    if let Some(_tab) = ui.tab("General") {
        changed |= fields.edit("Project", settings, |name| name == "name" || name == "version");
        fields.label("Start scene", "The scene that the game opens with.");
        let current = settings.start_scene.as_deref().unwrap_or("None");
        if let Some((id, _)) = fields.file("Project.start_scene", current, &[FileType::Scene]) {
            (settings.start_scene, changed) = (fields.document.assets().name_of(id), true);
        }
        fields.label("Icon", "The picture for the game's window and its program.");
        let current = settings.icon.as_deref().unwrap_or("None");
        if let Some((id, _)) = fields.file("Project.icon", current, &[FileType::TEXTURE]) {
            (settings.icon, changed) = (fields.document.assets().name_of(id), true);
        }
        let has_own_row = |name: &str| {
            ["name", "version", "icon", "id", "saves_from", "start_scene", "actions", "export"]
                .contains(&name)
        };
        changed |= fields.edit("Project", settings, |name| !has_own_row(name));
    }
    if let Some(_tab) = ui.tab("Input") {
        changed |= actions::edit(fields, queue, &mut settings.actions);
    }
    if let Some(_tab) = ui.tab("Export") {
        ui.label(
            theme::MUTED,
            "Art, sound and scenes are packed, and other files if the game uses them.",
        );
        changed |= fields.edit("Export", &mut settings.export, |_| true);
    }
    changed
}
