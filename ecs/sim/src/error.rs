//! Why a simulation, a file or a sweep failed.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use filbert_ecs::{ScheduleError, SerializationError, WorldError};

/// Why something failed. `Debug` prints the message too, so `main` can return one.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("{}: {error}", path.display())]
    Io { path: PathBuf, error: io::Error },
    #[error("{}: this is not a Filbert {expected}", path.display())]
    WrongKind { path: PathBuf, expected: &'static str },
    #[error(
        "{}: it is in format {found}, from {} Filbert; this one reads format {supported}",
        path.display(),
        if found > supported { "a newer" } else { "an older" }
    )]
    Version { path: PathBuf, found: u32, supported: u32 },
    #[error("{}: the file is truncated: it has {found} of at least {expected} bytes", path.display())]
    Truncated { path: PathBuf, found: u64, expected: u64 },
    #[error("{}: the file was altered or damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    /// The world cannot be saved, or the file's types are not this program's.
    #[error("{}: {error}", path.display())]
    Serialization { path: PathBuf, error: SerializationError },
    /// An undamaged file that belongs to another run or sweep.
    #[error("{}: {cause}", path.display())]
    Mismatch { path: PathBuf, cause: String },
    /// Settings that make no sense.
    #[error("{0}")]
    Invalid(String),
    #[error("step {step}: {error}")]
    Step { step: u64, error: ScheduleError },
    #[error(transparent)]
    World(#[from] WorldError),
}

impl Error {
    /// A function for `map_err` that attaches the path to an I/O error.
    pub(crate) fn io<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |error| Self::Io { path: path.into(), error: error.into() }
    }

    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn mismatch(path: &Path, cause: impl Into<String>) -> Self {
        Self::Mismatch { path: path.into(), cause: cause.into() }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
