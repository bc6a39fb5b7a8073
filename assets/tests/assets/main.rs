//! The crate as its users see it.

mod animation;
mod collections;
mod data_assets;
mod database;
mod encodings;
mod games;
mod gathering;
mod growth;
mod identity;
mod images;
mod instantiate;
mod links;
mod materials;
mod mismatched_values;
mod mutations;
mod overrides;
mod packs;
mod portability;
mod prefabs;
mod projects;
mod registration;
mod repetition;
mod saving;
#[allow(dead_code, reason = "the tests of the importers use the rest")]
mod support;
mod text;
mod text_assets;
mod textures;
mod worlds;
