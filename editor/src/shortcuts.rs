//! The commands that have keyboard shortcuts, defined once for the keyboard and for the menus.

use filbert::scene::Key;

use crate::gui::input::Chord;
use crate::{Action, Document};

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
    /// The commands that these chords stand for.
    pub fn pressed(chords: &[Chord]) -> impl Iterator<Item = Self> {
        KEYS.iter().filter(|(_, chord)| chords.contains(chord)).map(|&(command, _)| command)
    }

    pub fn shortcut(self) -> String {
        let chord = KEYS.iter().find(|(command, _)| *command == self);
        chord.map_or(String::new(), |(_, chord)| chord.to_string())
    }

    pub fn action(self, document: Option<&Document>) -> Action {
        let is_busy = document.is_some_and(|it| it.is_playing() || it.is_about_to_play());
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
