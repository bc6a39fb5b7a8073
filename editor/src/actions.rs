//! The queue of requests to the editor as a whole: opening, saving, playing and quitting.

use std::path::PathBuf;

use crate::Sample;
use crate::autosave::Recoverable;
use crate::play::{PlayChanges, RewindBudget};

/// A request to the editor. Those that would lose work ask first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Action {
    /// Starts an empty scene in the same project.
    NewScene,
    /// Asks for a folder and a template, and opens a new project there.
    NewProject,
    /// Asks which project or scene to open.
    ChooseFile,
    /// Opens a project or a scene.
    Open(PathBuf),
    /// Opens the user's copy of a sample.
    OpenSample(Sample),
    /// Opens a script or a shader in the user's IDE, having written the C# project that it needs.
    OpenSource {
        /// Absolute, or from the project's root.
        file: PathBuf,
        /// The line to go to, from 1.
        line: Option<u32>,
    },
    /// Saves, asking where if the scene has no file of its own.
    Save,
    /// Asks where, and saves.
    SaveAs,
    /// Asks where, and exports the project as a game.
    Export,
    /// Takes back the last step.
    Undo,
    /// Makes the last undone step again.
    Redo,
    /// Plays a copy of the scene.
    Play,
    /// Plays a copy of the scene in which only physics runs.
    Simulate,
    /// Drops the playing copy. Edits that were made to it are then offered for keeping.
    Stop,
    /// Stops, and asks which edits made in play, and which values of the selection, to keep.
    KeepChanges,
    /// Pauses the game, or lets it go on. After a rewind it goes on from there, with live input.
    Pause,
    /// Pauses the game and runs one frame of it.
    Step,
    /// Pauses the game one frame earlier.
    StepBack,
    /// Pauses the game as it was after this many frames, or as near to that as the timeline goes.
    Rewind(u64),
    /// Plays the rest of the timeline with its recorded input, and pauses at the end.
    Replay,
    /// Asks where, and saves the input of the present or the last play for `filbert run --input`.
    SaveInput,
    /// Closes the editor.
    Quit,
}

/// A way of leaving the open scene, which may have to wait for a save.
#[derive(Clone, Debug)]
pub(crate) enum AfterClose {
    NewScene,
    Open(PathBuf),
    OpenSample(Sample),
    Quit,
}

/// An action, or the answer to a question that one raised.
pub(crate) enum Request {
    Action(Action),
    KeepPlayChanges(PlayChanges),
    DiscardPlayChanges,
    Reload(PathBuf),
    IgnoreChangeOnDisk,
    WriteInput(PathBuf),
    SetRewindBudget(RewindBudget),
    Recover(Recoverable),
    DiscardAutosave(Recoverable),
    Save { path: Option<PathBuf>, then: Option<AfterClose> },
    Close(AfterClose),
}

/// The actions of this frame, which are performed after its edits.
#[derive(Default)]
pub struct Actions(Vec<Request>);

impl Actions {
    /// Queues an action.
    pub fn push(&mut self, action: Action) {
        self.0.push(Request::Action(action));
    }

    pub(crate) fn request(&mut self, request: Request) {
        self.0.push(request);
    }

    pub(crate) fn drain(&mut self) -> impl Iterator<Item = Request> {
        self.0.drain(..)
    }

    /// Saves, to `path` without any question if it is given, and leaves only if that worked.
    pub(crate) fn save(&mut self, path: Option<PathBuf>, then: Option<AfterClose>) {
        self.0.push(Request::Save { path, then });
    }

    /// Leaves, whether or not the scene is saved.
    pub(crate) fn close(&mut self, next: AfterClose) {
        self.0.push(Request::Close(next));
    }
}
