//! Lights built-in meshes with a sun and a moving lamp, with shadows and bloom.
//!
//! `cargo run --example meshes_and_lights`

use std::process::ExitCode;

use filbert::assets::{Assets, Material, Shading};
use filbert::glam::EulerRot;
use filbert::prelude::*;

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(_: &mut World, schedule: &mut Schedule) {
    schedule.add(Stage::Start, add_camera);
    schedule.add(Stage::Start, add_meshes).add(Stage::Start, add_lights);
}

fn add_camera(mut commands: Commands) {
    let projection = Projection::Perspective { fov_y: 0.7, near: 0.1, far: 100.0 };
    commands.spawn((
        // Cameras and lights point along their own -Z axis. This one is tilted down.
        Transform::from_xyz(0.0, 3.5, 7.0).with_rotation(Quat::from_rotation_x(-0.42)),
        Camera { projection, msaa: true, ..Camera::default() },
        // This adds tone mapping and bloom.
        PostProcessing::default(),
    ));
}

fn add_meshes(assets: Res<Assets>, mut commands: Commands) {
    // With no material, a mesh is matte and takes its renderer's colour.
    let matte = |mesh, color| MeshRenderer { color, ..MeshRenderer::new(mesh) };
    let floor = Transform::default().with_scale(Vec3::splat(10.0));
    commands.spawn((floor, matte(Mesh::Plane, Color::rgb(0.6, 0.6, 0.65))));
    let (left, right) = (Transform::from_xyz(-1.8, 0.5, 0.0), Transform::from_xyz(1.8, 0.5, 0.0));
    commands.spawn((left, matte(Mesh::Cube, Color::rgb(0.9, 0.3, 0.25))));
    commands.spawn((right, matte(Mesh::Cylinder, Color::rgb(0.25, 0.5, 0.9))));

    // A material can be made in code, as here, or loaded from a `.material` file.
    let shading = Shading::MetallicRoughness { metallic: 0.5, roughness: 0.3, map: AssetRef::NONE };
    let gold = Material { shading, color: Color::rgb(1.0, 0.8, 0.4), ..Material::default() };
    let ball =
        MeshRenderer { material: assets.add("gold", gold), ..MeshRenderer::new(Mesh::Sphere) };
    commands.spawn((Transform::from_xyz(0.0, 0.5, 0.0), ball));
}

fn add_lights(assets: Res<Assets>, mut commands: Commands) {
    commands
        .spawn((Transform::default(), AmbientLight { intensity: 0.1, ..AmbientLight::default() }));
    commands.spawn((
        Transform::default().with_rotation(Quat::from_euler(EulerRot::YXZ, 0.7, -0.8, 0.0)),
        DirectionalLight { intensity: 1.8, ..DirectionalLight::default() },
    ));

    // An emissive material glows but lights nothing, so the lamp has a `PointLight` too.
    let color = Color::rgb(1.0, 0.7, 0.4);
    let glow = Material { emissive: color, emissive_strength: 8.0, ..Material::default() };
    let material = assets.add("glow", glow);
    commands.spawn((
        Transform::default().with_scale(Vec3::splat(0.2)),
        Orbit { centre: Vec3::Y * 1.5, axis: Vec3::Y, radius: 3.0, speed: 1.0, ..Orbit::default() },
        PointLight { color, intensity: 12.0, range: 10.0, ..PointLight::default() },
        // The bulb must cast no shadow, or it would block its own light.
        MeshRenderer { material, casts_shadows: false, ..MeshRenderer::new(Mesh::Sphere) },
    ));
}
