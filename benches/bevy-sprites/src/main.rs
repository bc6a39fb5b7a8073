//! Times the frame of `benches/frames` in Bevy: the same sprites, motion, textures and target.
//!
//! It needs a real GPU. Frames pile up ahead of a software renderer until memory runs out.

use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use bevy::app::TaskPoolThreadAssignmentPolicy;
use bevy::asset::RenderAssetUsages;
use bevy::camera::RenderTarget;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{
    Extent3d, PollType, TextureDimension, TextureFormat, TextureUsages,
};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::transform::systems::StaticTransformOptimizations;
use bevy::window::ExitCondition;
use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// In pixels, which are also the world's units.
const SCREEN: Vec2 = Vec2::new(1920.0, 1080.0);
const SPRITE_SIDE: f32 = 4.0;
const TEXTURE_SIDE: u32 = 16;
const WARM_UP_FRAMES: u32 = 20;

/// Times whole frames of Bevy's sprites.
#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 200_000)]
    sprites: u32,
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..))]
    textures: u32,
    #[arg(long, default_value_t = 16)]
    threads: usize,
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Gives each texture a depth of its own. That changes the picture, but lets Bevy batch.
    #[arg(long)]
    layered: bool,
    /// Skips frustum culling, which has nothing to remove here.
    #[arg(long)]
    unculled: bool,
    /// Saves the last frame as a binary PPM.
    #[arg(long)]
    picture: Option<PathBuf>,
}

#[derive(Component)]
struct Velocity(Vec2);

fn move_sprites(mut sprites: Query<(&mut Transform, &mut Velocity)>) {
    sprites.par_iter_mut().for_each(|(mut transform, mut velocity)| {
        let place = transform.translation.truncate() + velocity.0;
        velocity.0 = Vec2::select(place.abs().cmpgt(SCREEN / 2.0), -velocity.0, velocity.0);
        transform.translation = place.extend(transform.translation.z);
    });
}

fn dot(number: u32) -> Image {
    let [r, g, b, _] = (number + 1).wrapping_mul(0x9e37_79b9).to_be_bytes();
    let pixels = (0..TEXTURE_SIDE * TEXTURE_SIDE).flat_map(|i| {
        let texel = Vec2::new((i % TEXTURE_SIDE) as f32, (i / TEXTURE_SIDE) as f32) + 0.5;
        let radius = (texel / TEXTURE_SIDE as f32 - 0.5).length();
        [r, g, b, (255.0 * (1.0 - radius)) as u8]
    });
    let size = Extent3d { width: TEXTURE_SIDE, height: TEXTURE_SIDE, depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
    Image::new(size, TextureDimension::D2, pixels.collect(), format, usage)
}

fn start(threads: usize) -> App {
    // By default Bevy sets half of the threads aside for loading, which this frame doesn't do.
    let exactly = |threads| TaskPoolThreadAssignmentPolicy {
        min_threads: threads,
        max_threads: threads,
        percent: 1.0,
        on_thread_spawn: None,
        on_thread_destroy: None,
    };
    let task_pool_options = TaskPoolOptions {
        io: exactly(1),
        async_compute: exactly(1),
        compute: exactly(threads),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(TaskPoolPlugin { task_pool_options })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() }),
    );
    // As in Bevy's own `bevymark`: everything moves, so looking for unchanged subtrees is wasted
    // work.
    app.insert_resource(StaticTransformOptimizations::Disabled);
    app.add_systems(Update, move_sprites);
    app.finish();
    app.cleanup();
    app
}

/// Returns the camera's target.
fn populate(world: &mut World, options: &Options) -> Handle<Image> {
    let mut images = world.resource_mut::<Assets<Image>>();
    let textures: Vec<_> = (0..options.textures).map(|number| images.add(dot(number))).collect();
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut target = Image::new_target_texture(SCREEN.x as u32, SCREEN.y as u32, format, None);
    target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let target = images.add(target);
    let plain = (Msaa::Off, Tonemapping::None, DebandDither::Disabled);
    world.spawn((Camera2d, RenderTarget::Image(target.clone().into()), plain));

    let mut state = u64::from(options.sprites);
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32 - 0.5
    };
    for texture in (0..textures.len()).cycle().take(options.sprites as usize) {
        let z = if options.layered { texture as f32 } else { 0.0 };
        let place = Transform::from_xyz(random() * SCREEN.x, random() * SCREEN.y, z);
        let velocity = Velocity(Vec2::new(random(), random()) * 4.0);
        let custom_size = Some(Vec2::splat(SPRITE_SIDE));
        let sprite = Sprite { image: textures[texture].clone(), custom_size, ..default() };
        let mut entity = world.spawn((place, sprite, velocity));
        if options.unculled {
            entity.insert(NoFrustumCulling);
        }
    }
    target
}

/// Returns milliseconds a frame. Bevy may run ahead of the GPU as far as it likes, and only the
/// last frame is waited for.
fn run(app: &mut App, frames: u32) -> Result<f64> {
    let start = Instant::now();
    for _ in 0..frames {
        app.update();
    }
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(frames))
}

fn read_back(app: &mut App, target: Handle<Image>) -> Result<Vec<u8>> {
    let pixels = Arc::new(Mutex::new(None));
    let place = pixels.clone();
    app.world_mut().spawn(Readback::texture(target)).observe(move |read: On<ReadbackComplete>| {
        *place.lock().unwrap() = Some(read.data.clone());
    });
    run(app, 5)?;
    run(app, 5)?;
    Ok(pixels.lock().unwrap().take().ok_or("the picture never came back")?)
}

fn main() -> Result<()> {
    let options = Options::parse();
    let Options { sprites, textures, threads, frames, .. } = options;
    let mut app = start(threads);
    println!("{}", app.world().resource::<RenderAdapterInfo>().name);
    println!("Bevy: {sprites} sprites, {textures} textures, {threads} threads");
    let target = populate(app.world_mut(), &options);
    run(&mut app, WARM_UP_FRAMES)?;
    println!("frame: {:.2} ms", run(&mut app, frames)?);

    let pixels = read_back(&mut app, target)?;
    if pixels.chunks(4).all(|pixel| pixel == &pixels[..4]) {
        return Err("nothing was drawn".into());
    }
    if let Some(path) = options.picture {
        let mut file = format!("P6 {} {} 255\n", SCREEN.x, SCREEN.y).into_bytes();
        file.extend(pixels.chunks(4).flat_map(|pixel| &pixel[..3]));
        std::fs::write(path, file)?;
    }
    Ok(())
}
