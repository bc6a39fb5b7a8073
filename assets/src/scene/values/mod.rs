//! Fits the values in a file to the types that the program has now.
//!
//! Code changes after a scene is written. What no longer fits its type is kept beside the
//! component, and goes back into the file on saving.

mod align;
mod fit;
mod followed_links;
mod preserved;
mod renames;
mod undone_renames;
mod unrecognized;

pub(super) use align::{align, class_of};
pub(super) use fit::{Normalizer, authored, changes_a_number, retain_fields};
pub(super) use followed_links::FollowedLinks;
pub(super) use preserved::Preserved;
pub(super) use renames::Renames;
pub(super) use unrecognized::Remainder;
pub use unrecognized::Unrecognized;
