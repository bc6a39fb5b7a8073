//! Scenes as files: opening, loading and saving them, wherever they lie.
//!
//! In memory, a scene's asset paths start from the root of the project that loaded it. In a file
//! they start from the project around the file, unless its `project` line names another.

mod dependents;
mod format;
mod load_and_save;
mod open;

pub use self::format::SceneFormat;
pub(crate) use self::format::scene_format_of;
pub use self::open::{Opened, open};
