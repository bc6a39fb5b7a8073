//! The crate as its users see it.

mod animation;
mod database;
mod encodings;
mod games;
mod gathering;
mod growth;
mod hazel;
mod identity;
mod images;
mod import;
mod maps;
mod materials;
mod misfits;
mod mutations;
mod overrides;
mod packs;
mod prefabs;
mod projects;
mod saving;
mod support;
mod text;
mod textures;
mod worlds;
