//! What scripts can ask of the engine, and what Rust can ask of scripts.
//!
//! Values cross the border in reflection's binary form, so a binding needs no layout of its own.

mod builtin;
mod callbacks;
mod generate;
mod objects;
mod project;

pub(crate) use builtin::{Doomed, ScriptRandom, due_timers, end_all_timers, end_timers, install};
pub(crate) use callbacks::DeferredCallbacks;
pub use generate::generate_api;
pub use objects::{CallError, ScriptObject};
pub use project::write_csproj;

/// What `Requests.cs` is asked to do.
#[repr(i32)]
#[derive(Clone, Copy)]
pub(crate) enum Request {
    FireTimers,
    Callbacks,
    Create,
    Call,
    Get,
    Set,
    Release,
}
