//! Plays a scene file, adds instances of a prefab to it, and writes the world back out as text.
//!
//! This folder is the project, so read `main.scene` and `tree.prefab` too. Space plants a tree, P
//! prints the scene, and R loads the scene again.
//!
//! `cargo run --example scenes`

use std::process::ExitCode;

use filbert::assets::{Assets, Scene, SceneEntity};
use filbert::prelude::*;
use filbert::scene::StableIds;

fn main() -> ExitCode {
    // The project file names the scene to start with.
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/scenes");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(_: &mut World, schedule: &mut Schedule) {
    schedule.add(Stage::Update, answer_keys);
}

fn answer_keys(input: Res<Input>, mut director: ResMut<Director>, mut commands: Commands) {
    if input.was_pressed(Key::Space) {
        commands.queue(plant_tree);
    }
    if input.was_pressed(Key::P) {
        // `Project::save_scene` would write the same text to a file.
        commands.queue(|world: &mut World| print!("{}", Scene::capture(world).to_text()));
    }
    if input.was_pressed(Key::R) {
        // `load_scene` would switch to another file. Either happens when the next frame begins.
        director.restart_scene();
    }
}

fn plant_tree(world: &mut World) -> filbert::assets::Result<()> {
    let trees = world.iter::<&Name>().filter(|name| name.0 == "Tree").count();

    // Each entity of a scene has a stable id, by which files refer to it.
    let id = world.resource_mut::<StableIds>().expect("the engine adds this resource").next_id();
    let assets = world.resource::<Assets>().expect("the engine adds this resource");

    // To make an instance, put it in a scene of its own, and insert that scene into the world.
    let mut scene = Scene::default();
    scene.entities.push(SceneEntity::instance(id, assets.id_of("tree.prefab").into(), assets));
    for tree in scene.insert(world, None, None)? {
        if let Some(transform) = world.get_mut::<Transform>(tree) {
            transform.translation = Vec3::new(-7.0 + 3.0 * trees as f32, -4.0, 0.0);
        }
    }
    Ok(())
}
