//! What can go wrong in opening and playing a project.

use std::io;
use std::path::PathBuf;

/// Why the engine stopped. `Display` gives the whole message for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A project, scene or other asset can't be read.
    #[error(transparent)]
    Assets(#[from] filbert_assets::Error),
    /// A system returned an error, or the schedule can't run.
    #[error(transparent)]
    Schedule(#[from] filbert_ecs::ScheduleError),
    /// The world refused a request, such as to hash a type that isn't registered.
    #[error(transparent)]
    World(#[from] filbert_ecs::WorldError),
    /// There is no GPU, or it refused a request.
    #[cfg(feature = "graphics")]
    #[error(transparent)]
    Render(#[from] filbert_render::RenderError),
    /// The scripts can't be compiled.
    #[cfg(feature = "scripting")]
    #[error(transparent)]
    Scripts(#[from] filbert_scripting::ScriptError),
    /// The run reached its end, but scripts failed on the way. Each failure has been logged.
    #[error("the run finished, but its scripts failed: see the messages above")]
    ScriptsFailed,
    /// A check found faults. Each has been logged.
    #[error("{}: faults found: {faults}", path.display())]
    CheckFailed {
        /// What was checked.
        path: PathBuf,
        /// The number of faults.
        faults: usize,
    },
    /// A line of a recording is wrong.
    #[error("{}:{line}: {cause}", path.display())]
    #[non_exhaustive]
    Recording {
        /// The recording's file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A file or folder can't be written.
    #[error("{}: cannot be written: {cause}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A game was not exported.
    #[error("the game was not exported: {0}")]
    Export(String),
    /// One of an exported game's files is missing.
    #[error("{}: no such file. Unpack or copy the game's whole folder", .0.display())]
    IncompleteGame(PathBuf),
    /// A program could not be built for another platform.
    #[error("the build for another platform failed: {0}")]
    CrossBuild(String),
    /// What exporting for another platform needs could not be set up.
    #[error("the target was not added: {0}")]
    Target(String),
    /// There is no display to open a window on.
    #[error(
        "cannot open a window, because there is no display: {0}. Without one, \
         `filbert run --headless` plays a scene and `filbert edit --screenshot F.png` draws the editor"
    )]
    NoDisplay(String),
    /// A saved game can't be reached.
    #[error("cannot reach the saved game: {0}")]
    Save(String),
    /// There is no sound device, or it can't be opened.
    #[error("playing without sound: {0}")]
    NoSpeakers(String),
    /// The window system failed.
    #[error("the window failed: {0}")]
    Window(String),
}

impl Error {
    /// Whether scripts can't run only because .NET isn't installed. Everything else still works.
    pub fn is_missing_dotnet(&self) -> bool {
        #[cfg(feature = "scripting")]
        if let Self::Scripts(filbert_scripting::ScriptError::DotnetMissing { .. }) = self {
            return true;
        }
        false
    }

    #[cfg(feature = "cli")]
    pub(crate) fn writing(path: &std::path::Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Write { path: path.to_owned(), cause }
    }
}

#[cfg(feature = "audio")]
impl From<filbert_audio::playback::NoDevice> for Error {
    fn from(error: filbert_audio::playback::NoDevice) -> Self {
        Self::NoSpeakers(error.0)
    }
}
