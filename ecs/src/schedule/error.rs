//! What can go wrong with systems.

use std::fmt;

use crate::World;
use crate::system::{BoxError, ParamError, ParamErrorKind};

/// Everything that went wrong in one run of a schedule, in the systems' order.
pub struct ScheduleError(Vec<SystemError>);

impl ScheduleError {
    #[inline]
    pub(super) fn from_list(errors: Vec<SystemError>) -> Result<(), Self> {
        if errors.is_empty() { Ok(()) } else { Err(Self(errors)) }
    }

    pub(super) fn from_one(error: SystemError) -> Self {
        Self(vec![error])
    }

    /// The errors; there is at least one.
    pub fn errors(&self) -> &[SystemError] {
        &self.0
    }
}

impl fmt::Display for ScheduleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(ToString::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// The same as `Display`, since `unwrap` and `main` show this.
impl fmt::Debug for ScheduleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ScheduleError {}

/// What went wrong with one system.
#[derive(Debug, thiserror::Error)]
#[error("system `{system}` {kind}")]
#[non_exhaustive]
pub struct SystemError {
    /// The system's name.
    pub system: String,
    /// What went wrong.
    pub kind: SystemErrorKind,
}

impl SystemError {
    #[cold]
    pub(crate) fn failed(system: &str, error: BoxError) -> Self {
        Self { system: system.into(), kind: SystemErrorKind::Failed(error) }
    }

    #[cold]
    pub(crate) fn of_parameter(system: &str, ParamError(cause): ParamError, world: &World) -> Self {
        let name = |id| world.components[id].name().to_owned();
        let kind = match cause {
            ParamErrorKind::Aliased(target) => {
                SystemErrorKind::Aliased(target.describe(&world.components))
            }
            ParamErrorKind::MissingResource(id) => SystemErrorKind::MissingResource(name(id)),
            ParamErrorKind::WrongThread(id) => SystemErrorKind::WrongThread(name(id)),
        };
        Self { system: system.into(), kind }
    }
}

/// The kinds of [`SystemError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SystemErrorKind {
    /// `before` and `after` contradict each other: each system listed must precede the next.
    #[error("is in an ordering cycle: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
    /// Its parameters borrow the named thing twice, at least once mutably.
    #[error("borrows {0} twice, at least once mutably")]
    Aliased(String),
    /// The named resource is not in the world.
    #[error("needs the resource `{0}`, which is missing")]
    MissingResource(String),
    /// The named resource belongs to another thread than the one that runs the schedule.
    #[error("needs the resource `{0}`, which belongs to another thread")]
    WrongThread(String),
    /// It, or a command that it queued, returned an error.
    #[error("failed: {0}")]
    Failed(#[source] BoxError),
}
