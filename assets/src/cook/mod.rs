//! Cooking: choosing a project's files, importing them, and writing them into a pack.

mod convert;
mod cooker;
mod game;
mod listing;
mod pattern;
mod select;
mod source_code;
mod text_fields;

pub use self::listing::{Listing, PackedFile, Reason};
pub(crate) use self::select::files_named_in;
