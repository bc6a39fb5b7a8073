//! Prepares a world to hold scenes, and keeps its prefab instances up to date.

use filbert_ecs::prelude::*;

use super::prefab::{CompiledPrefabs, refresh_instances};
use super::{MissingEntities, PrefabLink, Unrecognized};
use crate::database::Assets;

/// Gives a world its [`Assets`], and registers the components that hold what is needed to save a
/// scene again.
pub(crate) fn prepare_world(world: &mut World, assets: Assets) {
    world.insert_transient(SeenRevision(assets.revision()));
    world.insert_transient(assets);
    world.insert_transient(MissingEntities::default());
    world.insert_transient(CompiledPrefabs::default());
    world.register_derived::<Unrecognized>();
    world.register_derived::<PrefabLink>();
}

/// The assets' revision when the world's prefab instances were last updated.
pub(super) struct SeenRevision(pub u64);

/// Starts a frame for a world's assets. It makes background loads visible, unloads assets that have
/// long been unused, and updates the instances of prefabs that have reloaded. Call it between
/// frames.
pub fn begin_frame(world: &mut World) {
    let Some(assets) = world.resource::<Assets>().cloned() else { return };
    assets.begin_frame();
    world.resource_mut().into_iter().for_each(CompiledPrefabs::begin_frame);
    let revision = assets.revision();
    if world.resource::<SeenRevision>().is_some_and(|seen| seen.0 != revision) {
        world.insert_transient(SeenRevision(revision));
        if let Err(error) = refresh_instances(world, &assets) {
            log::error!("{error}; instances stay as they were");
        }
    }
}
