//! The queue of requests to the editor as a whole: opening, saving, playing and quitting.

use std::path::PathBuf;

use crate::Sample;
use crate::autosave::Recoverable;
use crate::play::{PlayChanges, RewindBudget};

/// A request to the editor. An action that would lose unsaved changes asks the user first.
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
    /// Opens a script or a shader in the user's IDE, after writing the C# project that the IDE
    /// needs.
    OpenSource {
        /// An absolute path, or one relative to the project's root.
        file: PathBuf,
        /// The line to go to, counted from 1.
        line: Option<u32>,
    },
    /// Saves, asking where if the scene has no file of its own.
    Save,
    /// Asks where, and saves.
    SaveAs,
    /// Asks where, and exports the project as a game.
    Export,
    /// Undoes the last step.
    Undo,
    /// Redoes the last undone step.
    Redo,
    /// Plays a copy of the scene.
    Play,
    /// Plays a copy of the scene in which only physics runs.
    Simulate,
    /// Stops the game. The user is then offered the edits made in play, to keep or discard.
    Stop,
    /// Stops the game, and asks which changes to keep. It lists the edits made in play, and the
    /// current values of the selected entities.
    KeepChanges,
    /// Pauses or resumes the game. After a rewind, it resumes from that frame with the user's
    /// input.
    Pause,
    /// Pauses the game and runs one frame of it.
    Step,
    /// Pauses the game one frame earlier.
    StepBack,
    /// Pauses the game at this frame, or at the nearest one that the timeline holds.
    Rewind(u64),
    /// Plays the rest of the timeline with its recorded input, and pauses at the end.
    Replay,
    /// Asks where, and saves the input of the current or the last play for `filbert run --input`.
    SaveInput,
    /// Closes the editor.
    Quit,
}

/// What happens after the open scene is closed. It may have to wait for a save.
#[derive(Clone, Debug)]
pub(crate) enum AfterClose {
    NewScene,
    Open(PathBuf),
    OpenSample(Sample),
    Quit,
}

/// An action, or the user's answer to a dialog or a banner.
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

    /// Queues a save, and then `then` if the save succeeds. With a `path`, no question is asked.
    pub(crate) fn save(&mut self, path: Option<PathBuf>, then: Option<AfterClose>) {
        self.0.push(Request::Save { path, then });
    }

    /// Queues closing the scene, whether or not it is saved.
    pub(crate) fn close(&mut self, next: AfterClose) {
        self.0.push(Request::Close(next));
    }
}
