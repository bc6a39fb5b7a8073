//! Fits the values in a file to the types that the program has now.
//!
//! Code changes after a scene is written. What no longer fits its type is kept beside the
//! component, and goes back into the file on saving.

mod align;
mod fit;
mod preserved;
mod renames;
mod undone_renames;
mod unrecognized;

pub(super) use align::{align, class_of};
pub(super) use fit::{Normalizer, authored, fits_as_written, retain_fields};
pub(super) use preserved::Preserved;
pub(super) use renames::Renames;
pub(super) use unrecognized::Remainder;
pub use unrecognized::Unrecognized;
