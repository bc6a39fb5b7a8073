//! The crate's one error: a cause, with the file and place it was found in.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of reading or writing a user's file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What was wrong with a file. It prints as `file:line:column: cause`, less what isn't known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: Option<PathBuf>,
    place: Place,
    cause: String,
}

/// A line and a column, counted from 1; 0 is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub line: u32,
    pub column: u32,
}

impl Place {
    pub fn line(line: u32) -> Self {
        Self { line, column: 0 }
    }

    pub fn error(self, cause: impl fmt::Display) -> Error {
        Error { file: None, place: self, cause: cause.to_string() }
    }
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Place::default().error(cause)
    }

    pub(crate) fn about(file: &Path, cause: impl fmt::Display) -> Self {
        Self::new(cause).in_file(file)
    }

    /// Names the file, unless an inner step already named another.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Adds what was done about it.
    pub(crate) fn and(self, remedy: &str) -> Self {
        Self { cause: format!("{}; {remedy}", self.cause), ..self }
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u32> {
        (self.place.line > 0).then_some(self.place.line)
    }

    /// What was wrong, without the file and place.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { line, column } = self.place;
        match (&self.file, line, column) {
            (None, 0, _) => {}
            (None, _, 0) => write!(f, "line {line}: ")?,
            (None, _, _) => write!(f, "line {line}, column {column}: ")?,
            (Some(file), 0, _) => write!(f, "{}: ", file.display())?,
            (Some(file), _, 0) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), _, _) => write!(f, "{}:{line}:{column}: ", file.display())?,
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}
