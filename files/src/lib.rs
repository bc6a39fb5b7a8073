//! File-system plumbing that several of Filbert's crates share: atomic writes, temporary folders,
//! portable names, watching for changes, and the user's folders.

mod atomic;
mod busy;
mod draft_name;
pub mod names;
pub mod paths;
mod temporary;
pub mod user;
mod watch;

pub use atomic::{Durability, replace_file};
pub use busy::{rename, retry_while_busy};
pub use draft_name::is_draft;
pub use temporary::{WorkFolder, open_lock};
pub use watch::{Changed, Changes, Watcher, is_watched};
