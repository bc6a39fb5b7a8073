//! The crate's error type: a cause, with the file and the position where it was found.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of reading or writing a user's file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What was wrong with a file. It prints as `file:line:column: cause`, leaving out what isn't known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: Option<PathBuf>,
    place: Place,
    cause: String,
}

/// A place in a text file. Both numbers count from 1, and 0 means unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The line.
    pub line: u32,
    /// The column, in characters.
    pub column: u32,
}

impl Place {
    /// A whole line.
    pub fn line(line: u32) -> Self {
        Self { line, column: 0 }
    }

    /// An error at this place, in a file that is not named yet.
    pub fn error(self, cause: impl fmt::Display) -> Error {
        Error { file: None, place: self, cause: cause.to_string() }
    }
}

impl Error {
    /// An error with no file or place yet.
    pub fn new(cause: impl fmt::Display) -> Self {
        Place::default().error(cause)
    }

    /// An error about a whole file.
    pub fn about(file: &Path, cause: impl fmt::Display) -> Self {
        Self::new(cause).in_file(file)
    }

    /// Sets the error's file, unless it has one already.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Appends a remedy to the cause: what was done about the error, or what the user should do.
    pub fn and(self, remedy: &str) -> Self {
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

/// Quotes a user's text for an error message, and shortens it if it is long.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 80;
    let printable = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
    let start: String = text.chars().take(MAX_CHARS).map(printable).collect();
    format!("`{start}{}`", if text.chars().nth(MAX_CHARS).is_some() { "…" } else { "" })
}
