//! File-system plumbing that several of Filbert's crates share: atomic writes, temporary folders,
//! watching for changes, and the user's folders.

mod atomic;
pub mod paths;
mod temporary;
pub mod user;
mod watch;

pub use atomic::{Durability, replace_file};
pub use temporary::{WorkFolder, is_draft};
pub use watch::{Changed, Changes, Watcher, is_watched};
