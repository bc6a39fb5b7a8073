//! What went into a game's pack, and why.

use std::fmt;
use std::path::PathBuf;

use crate::error::Error;

/// The files that were packed into a game, and the project's files that were left out. Each list is
/// sorted by name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// What the game holds.
    pub packed: Vec<PackedFile>,
    /// The names of the project's other files, except sidecars. Each has its fault, if that is why
    /// it was left out.
    pub left_out: Vec<(String, Option<Error>)>,
}

/// A file that a game holds, in some form.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackedFile {
    /// Its path as scenes write it.
    pub name: String,
    /// Its absolute path, with links resolved.
    pub real_path: PathBuf,
    /// Whether that is outside the project.
    pub is_outside: bool,
    /// The first reason that was found to pack it.
    pub reason: Reason,
}

/// Why a file is packed. Other files are given by their names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The game opens with it.
    StartScene,
    /// It is the game's icon.
    Icon,
    /// It is the project's own art, sound, scene or prefab.
    Own,
    /// It is compiled into the game.
    Script,
    /// The project's settings include it.
    Included,
    /// A string in this source file names it.
    NamedIn(String),
    /// This packed file uses it.
    UsedBy(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StartScene => f.write_str("the start scene"),
            Self::Icon => f.write_str("the icon"),
            Self::Own => f.write_str("the project's own"),
            Self::Script => f.write_str("a script"),
            Self::Included => f.write_str("included by the settings"),
            Self::NamedIn(source) => write!(f, "named in {source}"),
            Self::UsedBy(user) => write!(f, "used by {user}"),
        }
    }
}
