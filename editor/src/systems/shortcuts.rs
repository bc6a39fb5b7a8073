//! Turns keyboard shortcuts into actions.

use filbert::ecs::prelude::*;

use crate::dialogs::Dialogs;
use crate::gui::input::EventQueue;
use crate::shortcuts::Command;
use crate::{Action, Actions, Event, Gui, SceneView, Session};

pub(crate) fn read_shortcuts(
    ui: NonSendMut<Gui>,
    queue: Res<EventQueue>,
    session: NonSend<Session>,
    dialogs: Res<Dialogs>,
    viewport: Res<SceneView>,
    mut actions: ResMut<Actions>,
) {
    if queue.events.contains(&Event::Close) {
        actions.push(Action::Quit);
    }
    for command in Command::pressed(&queue.chords) {
        let is_blocked = match command {
            _ if dialogs.is_open() => true,
            Command::PlayOrStop | Command::Pause | Command::Step | Command::StepBack => false,
            Command::KeepChanges => false,
            // In a game, Ctrl+S may mean crouching and walking backwards.
            _ if viewport.game_has_input() => true,
            // A text field has its own undo.
            Command::Undo | Command::Redo => ui.is_any_item_active(),
            _ => false,
        };
        if !is_blocked {
            actions.push(command.action(session.document()));
        }
    }
}
