//! The one syntax of scenes, project files and sidecars.

mod names;
mod read;
mod scan;
mod settings;
mod write;

pub use read::first_repeat;
pub(crate) use read::{Entry, Reader, parse_file, parse_text};
pub(crate) use settings::{
    apply_settings, changed_settings_text, parse_settings, read_commented_settings, read_settings,
    settings_text,
};
pub(crate) use write::{Comments, Key, ListOfStructs, QuotedPath, Rows};

/// A kind of file and the newest version of it, as its first line gives them.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub name: &'static str,
    pub version: u64,
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "filbert {} {}", self.name, self.version)
    }
}

/// Words that have a meaning of their own as a value. A variant with such a name is written as
/// `variant("name")`.
const KEYWORDS: [&str; 9] =
    ["true", "false", "none", "some", "inf", "nan", "entity", "asset", "variant"];

fn starts_word(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

fn continues_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
