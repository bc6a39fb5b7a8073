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

/// What went wrong with one system, or one set.
#[derive(Debug, thiserror::Error)]
#[error("{} `{system}` {kind}", kind.subject())]
#[non_exhaustive]
pub struct SystemError {
    /// The name of the system or the set.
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
            ParamErrorKind::NotSingle => SystemErrorKind::NotSingle,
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
    /// Like `Cycle`, from a set. The list may hold both sets and systems.
    #[error("is in an ordering cycle: {}", .0.join(" -> "))]
    SetCycle(Vec<String>),
    /// These sets are nested in each other.
    #[error("is inside itself: {}", .0.join(" in "))]
    SetNesting(Vec<String>),
    /// It is ordered against a name that nothing has, in its stage or on that side of it.
    #[error(
        "must run {} `{name}`, but nothing has that name in its stage or {} one",
        if *is_before { "before" } else { "after" },
        if *is_before { "a later" } else { "an earlier" }
    )]
    #[allow(missing_docs)]
    UnknownName { name: String, is_before: bool },
    /// It uses a label of the named type, whose values cannot be compared.
    #[error(
        "uses a label of type `{0}`, whose values cannot be compared; \
         give systems a `SystemSet` with `in_set`, or a name with `named`"
    )]
    IncomparableLabel(String),
    /// The world is restored or forked, and nothing shows which of several systems or conditions
    /// its `Local`s belong to.
    #[error("{AMBIGUOUS_LOCALS}")]
    AmbiguousLocals,
    /// Its parameters borrow the named thing twice, at least once mutably.
    #[error("borrows {0} twice, at least once mutably")]
    Aliased(String),
    /// The named resource is not in the world.
    #[error("needs the resource `{0}`, which is missing")]
    MissingResource(String),
    /// The named resource belongs to another thread than the one that runs the schedule.
    #[error("needs the resource `{0}`, which belongs to another thread")]
    WrongThread(String),
    /// It was run by itself, and its [`Single`](crate::Single) has no match, or several.
    #[error("takes a `Single` that does not match exactly one entity")]
    NotSingle,
    /// It, or a command that it queued, returned an error.
    #[error("failed: {0}")]
    Failed(#[source] BoxError),
}

pub(crate) const AMBIGUOUS_LOCALS: &str = "or a condition of it looks like another, so there is no \
    telling whose the saved `Local`s are; give each system a name of its own with `named`, or call \
    `Schedule::trust_system_order` if their order has not changed since the save";

impl SystemErrorKind {
    fn subject(&self) -> &'static str {
        if matches!(self, Self::SetCycle(_) | Self::SetNesting(_)) { "set" } else { "system" }
    }
}
