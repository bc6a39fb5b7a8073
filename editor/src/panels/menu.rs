//! The menu bar, with the play controls in its middle.

use filbert::ecs::prelude::*;
use filbert::glam::vec2;
use imgui::StyleVar;

use super::{Layout, SceneView, create, play_controls};
use crate::gui::theme;
use crate::play::{PlayMode, RewindBudget};
use crate::selection_commands::SelectionCommands;
use crate::shortcuts::Command;
use crate::{Actions, Document, Edits, Gui, Rect, Selection, Session};

/// The resources that menu items change.
#[derive(SystemParam)]
pub(super) struct MenuParams<'w> {
    actions: ResMut<'w, Actions>,
    edits: ResMut<'w, Edits>,
    selection: ResMut<'w, Selection>,
    layout: ResMut<'w, Layout>,
    view: ResMut<'w, SceneView>,
    commands: ResMut<'w, SelectionCommands>,
}

pub(super) fn menu_bar(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    params: MenuParams,
    rewind_budget: Res<RewindBudget>,
) {
    let MenuParams { mut actions, mut edits, mut selection, mut layout, mut view, mut commands } =
        params;
    let ui = &*ui;
    let tall = ui.push_style_var(StyleVar::FramePadding([7.0, 8.0]));
    let bar = ui.begin_main_menu_bar();
    layout.top = ui.frame_height();
    drop(tall);
    let Some(_bar) = bar else { return };
    let _spacing = ui.push_style_var(StyleVar::ItemSpacing([10.0, 7.0]));
    let document = session.document();
    let is_open = document.is_some();
    let mut command = |label: &str, command: Command, enabled: bool| {
        if ui.command(label, &command.shortcut(), false, enabled) {
            actions.push(command.action(document));
        }
    };

    menu(ui, "File", || {
        command("New scene", Command::NewScene, true);
        command("New project…", Command::NewProject, true);
        command("Open…", Command::Open, true);
        ui.separator();
        command("Save", Command::Save, is_open);
        command("Save as…", Command::SaveAs, is_open);
        command("Export…", Command::Export, is_open);
        ui.separator();
        command("Quit", Command::Quit, true);
    });
    let Some(document) = document else { return };
    menu(ui, "Edit", || {
        let history = document.history();
        let steps = [
            ("Undo", Command::Undo, history.undo_label()),
            ("Redo", Command::Redo, history.redo_label()),
        ];
        for (verb, which, step) in steps {
            // A component may have any name, and imgui gives `##` a meaning.
            let label = format!("{verb} {}", step.unwrap_or_default().replace('#', ""));
            command(label.trim_end(), which, step.is_some());
        }
        ui.separator();
        commands.menu(ui, selection.entities(document.world()).next().is_some());
    });
    menu(ui, "Create", || create::menu(ui, document, None, &mut edits, &mut selection));
    menu(ui, "Game", || play_controls::menu(ui, document, *rewind_budget, &mut actions));
    menu(ui, "View", || {
        view.menu(ui);
        ui.separator();
        layout.menu(ui);
    });

    play_controls::toolbar(ui, document, layout.top, &mut actions);
    status(ui, document, layout.top);
}

fn menu(ui: &Gui, title: &str, items: impl FnOnce()) {
    ui.menu(title, || {
        items();
        ui.close_on_escape();
    });
    ui.mark(format_args!("menu/{title}"));
}

/// Draws the scene's name and state at the right of the menu bar.
fn status(ui: &Gui, document: &Document, bar_height: f32) {
    let (note, color) = if document.is_compiling() {
        ("compiling scripts…", theme::MUTED)
    } else if let Some(play) = document.play() {
        (
            if play.mode() == PlayMode::Play { "playing a copy" } else { "simulating a copy" },
            theme::PLAYING,
        )
    } else if !document.is_saved() {
        ("unsaved", theme::ACCENT)
    } else if document.is_read_only() {
        ("read-only", theme::MUTED)
    } else {
        ("", theme::MUTED)
    };
    let mut right = ui.window_size()[0] - 12.0;
    let least = ui.item_rect().max.x + 20.0;
    for (text, color) in [(note, color), (&document.name(), theme::TEXT)] {
        let width = ui.calc_text_size(ui.fit(text, right - least))[0];
        if !text.is_empty() && right - width >= least {
            let area = Rect { min: vec2(right - width, 0.0), max: vec2(right + 1.0, bar_height) };
            ui.paint_line(area, None, color, text);
            right -= width + 10.0;
        }
    }
}
