//! The commands that have a key, defined once for the keyboard and for the menus.

use filbert::ecs::prelude::*;
use filbert::scene::Key;

use super::{Action, Actions, Session};
use crate::dialogs::Dialogs;
use crate::gui::input::{Chord, EventQueue};
use crate::panels::SceneView;
use crate::{Event, Gui};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Command {
    NewScene,
    NewProject,
    Open,
    Save,
    SaveAs,
    Export,
    Quit,
    Undo,
    Redo,
    PlayOrStop,
    SimulateOrStop,
    Pause,
    Step,
    StepBack,
    KeepChanges,
}

/// A command's first chord is the one that its menu shows.
const KEYS: &[(Command, Chord)] = &[
    (Command::NewScene, Chord::ctrl(Key::N)),
    (Command::NewProject, Chord::ctrl(Key::N).shifted()),
    (Command::Open, Chord::ctrl(Key::O)),
    (Command::Save, Chord::ctrl(Key::S)),
    (Command::SaveAs, Chord::ctrl(Key::S).shifted()),
    (Command::Quit, Chord::ctrl(Key::Q)),
    (Command::Undo, Chord::ctrl(Key::Z)),
    (Command::Redo, Chord::ctrl(Key::Z).shifted()),
    (Command::Redo, Chord::ctrl(Key::Y)),
    (Command::PlayOrStop, Chord::ctrl(Key::P)),
    (Command::SimulateOrStop, Chord::ctrl(Key::M)),
    (Command::Pause, Chord::ctrl(Key::P).shifted()),
    (Command::Step, Chord::ctrl(Key::Period)),
    (Command::StepBack, Chord::ctrl(Key::Comma)),
    (Command::KeepChanges, Chord::ctrl(Key::K)),
];

impl Command {
    pub fn shortcut(self) -> String {
        let chord = KEYS.iter().find(|(command, _)| *command == self);
        chord.map_or(String::new(), |(_, chord)| chord.to_string())
    }

    pub fn action(self, session: &Session) -> Action {
        let is_busy = session.document().is_some_and(|it| it.is_playing() || it.is_about_to_play());
        match self {
            Self::NewScene => Action::NewScene,
            Self::NewProject => Action::NewProject,
            Self::Open => Action::ChooseFile,
            Self::Save => Action::Save,
            Self::SaveAs => Action::SaveAs,
            Self::Export => Action::Export,
            Self::Quit => Action::Quit,
            Self::Undo => Action::Undo,
            Self::Redo => Action::Redo,
            Self::PlayOrStop | Self::SimulateOrStop if is_busy => Action::Stop,
            Self::PlayOrStop => Action::Play,
            Self::SimulateOrStop => Action::Simulate,
            Self::Pause => Action::Pause,
            Self::Step => Action::Step,
            Self::StepBack => Action::StepBack,
            Self::KeepChanges => Action::KeepChanges,
        }
    }
}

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
    for &(command, _) in KEYS.iter().filter(|(_, chord)| queue.chords.contains(chord)) {
        let is_taken = match command {
            _ if dialogs.is_open() => true,
            Command::PlayOrStop | Command::Pause | Command::Step | Command::StepBack => false,
            Command::KeepChanges => false,
            // A player who crouches and walks backwards does not mean to save.
            _ if viewport.game_has_input() => true,
            // A text field has its own undo.
            Command::Undo | Command::Redo => ui.is_any_item_active(),
            _ => false,
        };
        if !is_taken {
            actions.push(command.action(&session));
        }
    }
}
