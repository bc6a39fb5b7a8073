//! What users made with earlier versions still works. `README.md` says how to add to these tests.

mod editor_files;
mod fixture;
mod packs;
mod project_files;
mod released;
mod simulation_files;
