//! The systems that draw nothing. They apply what the panels have queued, and keep the open
//! document's scripts and autosave up to date.

mod actions;
mod opening;
mod shortcuts;

use filbert::ecs::prelude::*;

pub(crate) use self::actions::{HasQuit, perform_actions};
pub(crate) use self::opening::Opener;
pub(crate) use self::shortcuts::read_shortcuts;
use crate::autosave::Autosave;
use crate::dialogs::{Dialog, Dialogs};
use crate::gui::input::EventQueue;
use crate::gui::painter::Display;
use crate::{Document, Edits, Event, Gui, Selection, Session};

pub(crate) fn apply_edits(
    gui: NonSendMut<Gui>,
    mut edits: ResMut<Edits>,
    mut session: NonSendMut<Session>,
    mut last_widget: Scratch<Option<u32>>,
) {
    let edits = std::mem::take(&mut *edits);
    let Some(document) = session.document_mut() else { return };
    let widget = gui.active_widget();
    edits.apply(document.shown_mut(), widget, std::mem::replace(&mut *last_widget, widget));
}

/// Picks up what other programs have saved, when the window regains the focus.
pub(crate) fn refresh_files(queue: Res<EventQueue>, mut session: NonSendMut<Session>) {
    if let Some(document) = session.document_mut()
        && queue.events.contains(&Event::FocusGained)
    {
        document.assets().refresh();
        document.compile_scripts();
    }
}

pub(crate) fn collect_scripts(mut session: NonSendMut<Session>, mut dialogs: ResMut<Dialogs>) {
    if let Some(Err(error)) = session.document_mut().map(Document::collect_scripts) {
        dialogs.show(Dialog::failure("The scene cannot play", &error));
    }
}

pub(crate) fn read_script_values(mut session: NonSendMut<Session>, selection: Res<Selection>) {
    if let Some(play) = session.document_mut().and_then(Document::play_mut) {
        play.read_script_values(&selection);
    }
}

/// Offers to recover a crashed editor's work, and autosaves the open document.
pub(crate) fn autosave(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    mut autosave: ResMut<Autosave>,
    mut dialogs: ResMut<Dialogs>,
    display: Res<Display>,
) {
    if !dialogs.is_open()
        && let Some(recoverable) = autosave.find_recoverable(session.document())
    {
        dialogs.show(Dialog::Recover(recoverable));
    }
    if let Some(document) = session.document() {
        autosave.update(document, display.delta, ui.is_any_mouse_down());
    }
}
