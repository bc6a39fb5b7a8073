//! Imports a glTF model, prints what it holds, and places it in the world.
//!
//! OBJ and FBX files load in the same way.
//!
//! `cargo run --example model`

use std::process::ExitCode;

use filbert::assets::{Assets, Scene, SceneEntity};
use filbert::glam::EulerRot;
use filbert::prelude::*;
use filbert::scene::kind;

const SHRINE: &str = "../../samples/orbits/models/shrine.glb";

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(_: &mut World, schedule: &mut Schedule) {
    schedule.add(Stage::Start, describe_model).add(Stage::Start, place_model);
    schedule.add(Stage::Start, add_camera_and_sun);
}

/// Asking for an asset imports its file. Later requests get the same copy.
fn describe_model(assets: Res<Assets>) {
    let model = assets.get::<kind::Model>(assets.id_of(SHRINE).into());
    for mesh in &model.meshes {
        let triangles: usize = mesh.parts.iter().map(|part| part.triangles()).sum();
        println!("mesh {:?} has {triangles} triangles", mesh.name);
    }
}

/// A model's file also serves as a prefab, with an entity for each of its nodes.
fn place_model(world: &mut World) -> filbert::assets::Result<()> {
    let assets = world.resource::<Assets>().expect("the engine adds this resource");
    let mut scene = Scene::default();
    // The id must be one that no other entity in the world has.
    scene.entities.push(SceneEntity::instance(StableId(1000), assets.id_of(SHRINE).into(), assets));
    scene.insert(world, None, None)?;
    Ok(())
}

fn add_camera_and_sun(mut commands: Commands) {
    let projection = Projection::Perspective { fov_y: 0.7, near: 0.1, far: 100.0 };
    commands.spawn((
        Transform::from_xyz(0.0, 3.2, 6.5).with_rotation(Quat::from_rotation_x(-0.42)),
        Camera { projection, msaa: true, ..Camera::default() },
        AmbientLight { intensity: 0.2, ..AmbientLight::default() },
    ));
    let sun = Transform::default().with_rotation(Quat::from_euler(EulerRot::YXZ, 0.7, -0.8, 0.0));
    commands.spawn((sun, DirectionalLight::default()));
}
