//! Controls which scene plays, how fast time runs, and when the game ends.

mod bindings;
mod persistent;

use filbert_assets::{Assets, Scene};
use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
use filbert_scene::{AssetRef, Hierarchy, kind, warn_of_missing_transforms};

use crate::Error;
use persistent::Origin;

/// The resource through which a game switches scenes, slows down and quits. It is part of the
/// state, and what is asked of it happens when the next frame begins.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Director {
    /// Multiplies the length of each frame. At 0, time stands still and no fixed step runs.
    pub time_scale: f32,
    /// None stands for the scene that play began with.
    scene: AssetRef<kind::Prefab>,
    next: Option<AssetRef<kind::Prefab>>,
    is_quitting: bool,
    origins: Vec<Origin>,
}

impl Default for Director {
    fn default() -> Self {
        Self {
            time_scale: 1.0,
            scene: AssetRef::NONE,
            next: None,
            is_quitting: false,
            origins: Vec::new(),
        }
    }
}

impl Director {
    /// Replaces every entity that isn't [`Persistent`] with the entities of a scene. Resources are
    /// kept. If the scene can't be read, the error is logged and the current scene continues.
    pub fn load_scene(&mut self, scene: AssetRef<kind::Prefab>) {
        self.next = Some(scene);
    }

    /// Loads the current scene again.
    pub fn restart_scene(&mut self) {
        self.next = Some(self.scene);
    }

    /// The scene that the next frame will switch to, if one has been asked for. [`AssetRef::NONE`]
    /// stands for the scene that play began with.
    pub fn next_scene(&self) -> Option<AssetRef<kind::Prefab>> {
        self.next
    }

    /// Makes this frame the last that a [`Player`](crate::Player) runs.
    pub fn quit(&mut self) {
        self.is_quitting = true;
    }

    /// Whether the game has asked to end.
    pub fn is_quitting(&self) -> bool {
        self.is_quitting
    }
}

/// Keeps an entity that has no parent, and its descendants, when the scene is switched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct Persistent;

pub(crate) fn install(world: &mut World) {
    world.register::<Persistent>();
    world.register_state::<Director>();
    world.insert_resource(Director::default());
    bindings::add(ScriptApi::of(world));
}

/// The scene that play began with, as far as it is known.
#[derive(Default)]
pub(crate) struct FirstScene {
    pub file: AssetRef<kind::Prefab>,
    /// If set, this is loaded in place of the file.
    pub contents: Option<Scene>,
}

impl FirstScene {
    /// Normalises a reference: the first scene is always `NONE`, even when it is named by its file.
    fn canonical(&self, scene: AssetRef<kind::Prefab>, assets: &Assets) -> AssetRef<kind::Prefab> {
        let start = || Some(assets.id_of(assets.project().start_scene()?));
        let own = self.file.id().or_else(|| self.contents.is_none().then(start).flatten());
        if scene.id() == own { AssetRef::NONE } else { scene }
    }
}

/// Switches scenes if that has been asked for, and returns whether it did.
pub(crate) fn switch_scene(
    world: &mut World,
    assets: &Assets,
    first: &FirstScene,
) -> Result<bool, Error> {
    let Some(next) = world.resource_mut::<Director>().and_then(|it| it.next.take()) else {
        return Ok(false);
    };
    let Some(mut scene) = read(next, assets, first) else {
        log::error!("the next scene can't be read, so this one plays on");
        return Ok(false);
    };
    clear(world);
    let take = |director: &mut Director| (director.scene, std::mem::take(&mut director.origins));
    let (last, mut origins) = world.resource_mut().map(take).unwrap_or_default();
    persistent::record(&mut origins, first.canonical(last, assets), world);
    let file = first.canonical(next, assets);
    persistent::merge_with_survivors(&mut scene, file, &mut origins, world, |it| {
        read(it, assets, first)
    });
    if let Some(director) = world.resource_mut::<Director>() {
        director.origins = origins;
    }
    scene.insert(world, None, None)?;
    warn_of_missing_transforms(world);
    // Sync physics now, or the new scripts' first ray casts would hit the old scene's bodies.
    #[cfg(feature = "physics")]
    if world.resource::<filbert_physics::Gravity>().is_some() {
        filbert_physics::sync(world)?;
    }
    if let Some(director) = world.resource_mut::<Director>() {
        director.scene = next;
    }
    Ok(true)
}

fn read(scene: AssetRef<kind::Prefab>, assets: &Assets, first: &FirstScene) -> Option<Scene> {
    if first.contents.is_some() && (scene.id().is_none() || scene == first.file) {
        return first.contents.clone();
    }
    let start = || Some(assets.id_of(assets.project().start_scene()?));
    let file = assets.get::<kind::Prefab>(scene.id().or(first.file.id()).or_else(start)?.into());
    (!file.is_placeholder).then(|| file.scene.clone())
}

fn clear(world: &mut World) {
    let leaving = |world: &World| -> Vec<_> {
        let is_root =
            |entity| world.resource::<Hierarchy>().and_then(|it| it.parent(entity)).is_none();
        world.entities().filter(|&it| is_root(it) && !world.has::<Persistent>(it)).collect()
    };
    // The second pass destroys what `OnDestroy` spawned in the first.
    #[cfg(feature = "scripting")]
    for _ in 0..2 {
        let roots = leaving(world);
        filbert_scripting::destroy(world, &roots);
    }
    for root in leaving(world) {
        // A hook may already have despawned this root along with an earlier one.
        _ = world.despawn(root);
    }
}
