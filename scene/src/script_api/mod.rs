//! The registry of Rust functions that scripts may call, and of callbacks from Rust to scripts.
//!
//! A feature adds its functions to the world's [`ScriptApi`] when it is installed. The scripting
//! host generates C# from the registry and routes calls through it, so neither knows the other.
//! Values cross in reflection's binary form, so a binding has no memory layout to keep in step.

mod access;
mod callback;
mod callbacks;
mod csharp_source;
mod function;
mod registry;
mod signature;
mod system_parameter;
mod table;

pub use access::{
    component, component_in, component_mut, missing_component, placement, placement_in,
};
pub use callback::{Callback, CallbackSignature};
pub use callbacks::{Callbacks, RunScripts};
pub use csharp_source::CSharpSource;
pub use function::{Failure, RawFunction, ScriptFunction, read_argument};
pub use registry::{CallbackHandler, ScriptApi};
pub use signature::{MemberKind, Parameter, Passing, Signature, can_cross};
pub use system_parameter::SystemParameter;
pub use table::FunctionTable;
