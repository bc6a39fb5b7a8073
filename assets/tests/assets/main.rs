//! The crate as its users see it.

mod animation;
mod database;
mod gathering;
mod hazel;
mod images;
mod import;
mod maps;
mod materials;
mod mutations;
mod packs;
mod prefabs;
mod projects;
mod saving;
mod support;
mod text;
mod textures;
mod worlds;
