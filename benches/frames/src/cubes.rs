//! A field of spinning cubes, all in view, under a swarm of point lights without shadows.

use filbert::scene::{
    Camera, Color, LightSettings, MeshRenderer, Orbit, PointLight, Projection, Time, Transform,
    kind,
};
use filbert_assets::{Material, Shading};
use filbert_ecs::prelude::*;
use glam::{Quat, Vec2, Vec3};

use crate::{Harness, Result, SCREEN, Settings, scatter};

const MATERIALS: u32 = 8;
/// Each cube has a unit square of the field to itself.
const CUBE_SIDE: f32 = 0.8;
/// How many lights reach a point of the field, on average.
const OVERLAP: f32 = 8.0;

/// The workload's size and kind.
#[derive(clap::Args)]
pub struct Options {
    /// How many cubes there are.
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..))]
    pub count: u32,
    /// How many point lights there are.
    #[arg(long, default_value_t = 1024)]
    pub lights: u32,
    /// Then times the same scene with every pixel looping over all the lights.
    #[arg(long)]
    pub compare: bool,
}

struct Phase(f32);

fn move_cubes(time: Res<Time>, mut cubes: Query<(&mut Transform, &Phase)>) {
    let seconds = time.elapsed() as f32;
    cubes.par_iter_mut().for_each(|(transform, Phase(phase))| {
        let (sin, cos) = (seconds + phase).sin_cos();
        transform.translation.y = sin / 2.0;
        transform.rotation = Quat::from_xyzw(0.0, sin, 0.0, cos);
    });
}

fn material(number: u32) -> Material {
    let share = number as f32 / MATERIALS as f32;
    let (metallic, roughness) = ((number % 2) as f32, 0.3 + share / 2.0);
    Material {
        shading: Shading::MetallicRoughness { metallic, roughness, map: Default::default() },
        color: Color::rgb(0.9 - share / 3.0, 0.8, 0.6 + share / 3.0),
        ..Material::default()
    }
}

/// Adds the camera, the cubes, the lights and their motion.
pub fn prepare(harness: &mut Harness, &Options { count, lights, .. }: &Options) {
    harness.schedule.add(Stage::Update, move_cubes.named("move cubes"));
    let columns = (count as f32 * SCREEN.x / SCREEN.y).sqrt().ceil() as u32;
    let field = Vec2::new(columns as f32, count.div_ceil(columns) as f32);

    let rotation = Quat::from_rotation_x(-1.2);
    let translation = rotation * Vec3::Z * (field.y * 1.25 + 3.0);
    let projection = Projection::Perspective { fov_y: 0.9, near: 0.1, far: 4.0 * field.x + 9.0 };
    let camera = Camera { projection, ..Camera::default() };
    harness.world.spawn((Transform { translation, rotation, ..Transform::IDENTITY }, camera));

    let add =
        |number: u32| harness.assets.add::<kind::Material>(&number.to_string(), material(number));
    let materials: Vec<_> = (0..MATERIALS).map(add).collect();
    let mut random = scatter(count);
    harness.world.spawn_batch((0..count).map(|i| {
        let place = Vec2::new((i % columns) as f32, (i / columns) as f32) + 0.5 - field / 2.0;
        let cube =
            MeshRenderer { material: materials[(i % MATERIALS) as usize], ..Default::default() };
        let transform =
            Transform::from_xyz(place.x, 0.0, place.y).with_scale(Vec3::splat(CUBE_SIDE));
        (transform, cube, Phase(random() * 9.0))
    }));

    let range = (OVERLAP * count as f32 / lights as f32 / std::f32::consts::PI).sqrt();
    harness.world.spawn_batch((0..lights).map(|_| {
        let centre = Vec3::new(random() * field.x, 1.0 + range / 5.0, random() * field.y);
        let color = Color::rgb(random() + 0.5, random() + 0.5, random() + 0.5);
        let light = PointLight { color, intensity: range * range / 3.0, range, shadows: false };
        let orbit = Orbit {
            centre,
            radius: range / 3.0,
            axis: Vec3::Y,
            phase: random() * 9.0,
            ..Orbit::default()
        };
        (Transform::IDENTITY, light, orbit)
    }));
}

/// Prints the frame's times, and how much of that clustering saves.
pub fn measure(settings: &Settings, options: &Options) -> Result<()> {
    let Options { count, lights, compare } = *options;
    println!("{count} cubes, {MATERIALS} materials, {lights} lights");
    let mut harness = Harness::new(settings.threads, SCREEN)?;
    prepare(&mut harness, options);
    let stats = harness.report(settings)?;
    if (stats.meshes_in_view, stats.lights) != (count, lights) {
        return Err(format!(
            "{} cubes were drawn under {} lights",
            stats.meshes_in_view, stats.lights
        )
        .into());
    }
    if compare {
        let clustered = harness.run(settings.frames, true)?;
        harness.world.resource_mut::<LightSettings>().ok_or("no renderer")?.clustering = false;
        harness.run(1, true)?;
        let looped = harness.run(settings.frames, true)?;
        println!("looping: {looped:.2} ms, {:.1} times {clustered:.2} ms", looped / clustered);
    }
    Ok(())
}
