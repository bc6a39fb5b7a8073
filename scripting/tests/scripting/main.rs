//! Scripts running on real .NET. Each module has its scripts in the `.cs` file of the same name.

mod api;
mod calls;
mod collections;
mod compiling;
mod determinism;
mod faults;
mod fields;
mod game;
mod guards;
mod hazel;
mod json;
mod libraries;
mod links;
mod maths;
mod objects;
mod reference;
mod reloading;
mod snapshots;
mod soundness;
mod statics;
mod system_parameters;
mod systems;
mod timers;
mod views;
