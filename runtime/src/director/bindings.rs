//! Switching scenes, slowing time and quitting.

use filbert_assets::{find_asset, require_scene};
use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
use filbert_scene::{AssetRef, kind};

use super::Director;

pub(super) fn add(api: &mut ScriptApi) {
    api.describe_class("Scene", "Switches between scenes.");
    api.describe_class("Application", "Controls the running game as a whole.");
    api.add(
        "Scene.Load(path)",
        "Switches to the scene at a path from the project's folder, when the next frame begins. \
         Statics and Persistent entities stay.",
        |world: &mut World, path: String| find_asset(world, path).and_then(|it| load(world, it)),
    )
    .add("Scene.SwitchTo(scene)", "Works like `Load`, but takes a reference to the scene.", load)
    .add(
        "Scene.Restart()",
        "Reloads the current scene as it was saved, when the next frame begins.",
        |world: &mut World| with_director(world, Director::restart_scene),
    )
    .add("Application.Quit()", "Ends the game after this frame.", |world: &mut World| {
        with_director(world, Director::quit);
    })
    .add_property(
        "Time.Scale",
        "Multiplies the length of each later frame. At 0, timers, physics and animations stand \
         still, and OnUpdate is called with 0.",
        |world: &mut World| world.resource::<Director>().map_or(1.0, |it| it.time_scale),
        |world: &mut World, scale: f32| {
            let is_valid = scale.is_finite() && scale >= 0.0;
            let set = || with_director(world, |director| director.time_scale = scale);
            is_valid.then(set).ok_or_else(|| format!("Time.Scale can't be {scale}."))
        },
    );
}

fn load(world: &mut World, scene: AssetRef<kind::Prefab>) -> Result<(), String> {
    require_scene(world, scene)
        .map(|()| with_director(world, |director| director.load_scene(scene)))
}

fn with_director(world: &mut World, request: impl FnOnce(&mut Director)) {
    world.resource_mut().map(request);
}
