//! The editor, used as a person uses it: by pointer and keyboard.

mod asset_kinds;
mod assets;
mod command;
#[cfg(unix)]
mod console;
mod content;
mod data_assets;
mod desktop;
pub mod driver;
mod effects;
mod export;
mod files;
mod first_game;
mod game_ui;
mod hierarchy;
mod inspector;
#[cfg(unix)]
mod interrupts;
mod journey;
mod keyboards;
mod links;
mod materials;
mod overrides;
mod panels;
mod play;
mod play_changes;
mod prefab_edits;
mod profiler;
mod random;
mod recovery;
mod rewind;
mod scripts;
mod settings;
mod slicer;
mod tiles;
mod undo;
mod viewport;
mod window;
#[cfg(target_os = "linux")]
mod wine;
