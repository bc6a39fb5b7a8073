//! The foreign function interface to .NET. All of the crate's unsafe code is in here.

#![allow(unsafe_code)]

mod abi;
mod calls;
mod engine;
mod runtime;
mod session;
mod systems;

pub(crate) use abi::{Frame, Request, StageCallback};
pub(crate) use calls::is_in_call;
pub(crate) use engine::is_repeat;
pub(crate) use runtime::Runtime;
pub use runtime::loaded_copies;
pub(crate) use session::Session;
pub(crate) use systems::{Column, Lent, Lookup, SystemRunner};
