//! Prepares a world to hold scenes, and keeps its prefab instances up to date.

use filbert_ecs::prelude::*;

use super::prefab::refresh_instances;
use super::{MissingEntities, PrefabLink, Unrecognized};
use crate::database::Assets;

/// Gives a world its [`Assets`], and the components that keep what a save needs.
pub(crate) fn prepare_world(world: &mut World, assets: Assets) {
    world.insert_transient(SeenRevision(assets.revision()));
    world.insert_transient(assets);
    world.insert_transient(MissingEntities::default());
    world.register_derived::<Unrecognized>();
    world.register_derived::<PrefabLink>();
}

/// The revision of the assets that a world's instances were last brought up to.
pub(super) struct SeenRevision(pub u64);

/// Call it between frames. It admits what has loaded, unloads what has long been unused, and
/// brings instances up to date with prefabs that have reloaded.
pub fn begin_frame(world: &mut World) {
    let Some(assets) = world.resource::<Assets>().cloned() else { return };
    assets.begin_frame();
    let revision = assets.revision();
    if world.resource::<SeenRevision>().is_some_and(|seen| seen.0 != revision) {
        world.insert_transient(SeenRevision(revision));
        if let Err(error) = refresh_instances(world, &assets) {
            log::error!("{error}; instances stay as they were");
        }
    }
}
