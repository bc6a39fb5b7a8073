//! The page that shows while nothing is open.

use filbert::ecs::prelude::*;
use filbert::glam::vec2;
use imgui::{Condition, WindowFlags};
use lucide_icons::Icon;

use crate::gui::{Face, theme};
use crate::recent::RecentProjects;
use crate::{Action, Actions, Gui, Rect, Sample, Session};

const WIDTH: f32 = 1060.0;

pub(super) fn start_page(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    recent: Res<RecentProjects>,
    mut actions: ResMut<Actions>,
) {
    if session.document().is_some() {
        return;
    }
    let [width, height] = ui.io().display_size;
    let flags = WindowFlags::NO_DECORATION | WindowFlags::NO_BACKGROUND | WindowFlags::NO_DOCKING;
    let window = (ui.window("Start").flags(flags))
        .position([width / 2.0, height * 0.46], Condition::Always)
        .position_pivot([0.5; 2])
        .size([WIDTH.min(width), 0.0], Condition::Always);
    let Some(_window) = window.begin() else { return };

    let large = ui.push_face(Face::Large);
    ui.text_colored(theme::ACCENT, ui.glyph(Icon::Nut));
    ui.same_line_with_spacing(0.0, 12.0);
    ui.text("Filbert");
    drop(large);
    ui.label(theme::MUTED, concat!("Version ", env!("CARGO_PKG_VERSION")));
    ui.dummy([0.0, 14.0]);

    ui.columns(2, "halves", false);
    ui.set_column_width(0, 0.42 * ui.window_size()[0]);
    ui.label(theme::MUTED, "Start");
    if card(&ui, Icon::Plus, "New project…", "From a template that plays as it is") {
        actions.push(Action::NewProject);
    }
    if card(&ui, Icon::FolderOpen, "Open…", "A Filbert project or scene, or one of Hazel's") {
        actions.push(Action::ChooseFile);
    }
    if card(&ui, Icon::File, "New scene", "An empty scene, with the current folder's files") {
        actions.push(Action::NewScene);
    }
    ui.next_column();
    ui.label(theme::MUTED, "Samples");
    for sample in Sample::all() {
        if card(&ui, Icon::Orbit, &format!("Sample: {}", sample.name()), sample.description()) {
            actions.push(Action::OpenSample(sample));
        }
    }
    ui.columns(1, "whole", false);
    if !recent.projects().is_empty() {
        ui.spacing();
        ui.label(theme::MUTED, "Recent projects");
    }
    for (index, file) in recent.projects().iter().enumerate() {
        let folder = file.parent().unwrap_or(file).display().to_string();
        if ui.row(index, Some(Icon::Package), &folder, false) {
            actions.push(Action::Open(file.clone()));
        }
    }
}

fn card(ui: &Gui, icon: Icon, title: &str, about: &str) -> bool {
    let clicked = ui.invisible_button(title, [ui.content_region_avail()[0].max(1.0), 68.0]);
    ui.mark(title);
    ui.hint(about);
    let area = ui.item_rect();
    ui.paint_box(area, if ui.is_item_hovered() { theme::RAISED } else { theme::PANEL });
    let large = ui.push_face(Face::Large);
    let badge = Rect { max: vec2(area.min.x + 68.0, area.max.y), ..area };
    ui.paint_centred(badge, theme::MUTED, &ui.glyph(icon));
    drop(large);
    let line = |top: f32| Rect {
        min: vec2(badge.max.x, area.min.y + top),
        max: vec2(area.max.x - 10.0, area.min.y + top + 20.0),
    };
    ui.paint_line(line(34.0), None, theme::MUTED, about);
    let _bold = ui.push_face(Face::Bold);
    ui.paint_line(line(13.0), None, theme::TEXT, title);
    ui.spacing();
    clicked
}
