//! C# scripting on .NET.
//!
//! Compile a project's scripts into a [`ScriptAssembly`], give it to a world, and the systems
//! that [`install`] adds will run the classes that entities' `Scripts` components name.
//!
//! The process has one .NET runtime. Each world loads its own copy of the scripts into a
//! collectible context, so worlds can play side by side on different threads.
//!
//! ```no_run
//! use filbert_ecs::prelude::*;
//! use filbert_scene::{ScriptSlot, Scripts, Transform};
//! use filbert_scripting::ScriptAssembly;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! filbert_scene::install(&mut world, &mut schedule);
//! filbert_scripting::install(&mut world, &mut schedule);
//! let scripts = ScriptAssembly::compile_folder("assets".as_ref())?;
//! filbert_scripting::set_scripts(&mut world, &mut schedule, scripts.as_ref())?;
//! world.spawn((Transform::default(), Scripts::single(ScriptSlot::new("Game.Player"))));
//! schedule.run(&mut world)?;
//! # Ok(())
//! # }
//! ```
//!
//! The C# half is under `dotnet/`. Its sources are embedded in this crate and built on first use,
//! so building the engine needs no .NET. Features add their own functions and hand-written C#
//! through [`filbert_scene::script_api`], so this crate names none of them.

// The systems that call scripts are exclusive. Each crosses into .NET once for a class, and C#
// loops over that class's objects, calling the method through a function pointer. C# finds an
// entity's components in the world's memory by itself, and a setter marks its own row as changed.
// When scripts are added or removed, one pass over the scripted rows finds where each class's
// order differs, and C# is told only of those places.
//
// `dotnet build scripting/dotnet/Filbert.Compiler` builds the C# half offline, with warnings as
// errors, and a test runs it. `scripts/memcheck scripting` runs the interop tests under Valgrind,
// which also sees what C# reads and writes.
//
// Where things are:
// - `toolchain/`: finds .NET, builds the embedded C#, and caches the compiler's replies.
// - `host/`: two tables of function pointers, and all of the unsafe code.
// - `messages.rs`: what Rust and C# send each other.
// - `compile.rs`, `assembly.rs`: from sources to a `ScriptAssembly`.
// - `codegen/`, `bindings/`: the generated C#, and the functions that the hand-written C# calls.
// - `play/`, `tracker/`: the systems that call scripts, their snapshots and hot reloads.
// - `systems/`, `neighbours.rs`, `components.rs`: C# systems, their grids and `[Component]` structs.
// - `stored.rs`, `trim.rs`: the scripts and the .NET runtime, as an exported game holds them.
// - `data_assets.rs`: the values for objects of `[DataAsset]` classes.
// - `dotnet/Filbert/`: the API. `Hosting/` runs scripts, and `Hosting/State/` captures them.
// - `dotnet/Filbert.Compiler/`: inserts guards, describes scripts and documents the API.

mod assembly;
mod bindings;
mod class;
mod codegen;
mod compile;
mod components;
mod csproj;
mod data_assets;
mod error;
mod fault;
mod fields;
mod host;
mod layout;
mod messages;
mod neighbours;
mod objects;
mod play;
mod reference;
mod source;
mod stored;
mod systems;
mod toolchain;
mod tracker;
mod trim;

pub use assembly::ScriptAssembly;
pub use class::{ScriptClass, ScriptProperty};
pub use codegen::generate_api;
pub use csproj::write_csproj;
pub use error::{Diagnostic, Location, ScriptError};
pub use fault::Fault;
pub use filbert_scene::script_api::{Callback, Callbacks, RunScripts, ScriptApi, ScriptFunction};
pub use host::loaded_copies;
pub use objects::{CallError, ScriptObject};
pub use play::{ScriptSettings, destroy, faults, install, missing_classes, stop};
pub use reference::write_reference;
pub use source::{Source, files_in};
pub use systems::set_scripts;
pub use toolchain::{Dotnet, DotnetRuntime};
