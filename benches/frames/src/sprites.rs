//! Small, translucent sprites, scattered over the screen. World units are pixels.

use clap::ValueEnum;
use filbert::scene::{Camera, Projection, Region, Sprite, Transform};
use filbert_assets::Image;
use filbert_ecs::prelude::*;
use glam::{Vec2, Vec3};

use crate::{Harness, Result, SCREEN, Settings, scatter};

const SPRITE_SIDE: f32 = 4.0;
const TEXTURE_SIDE: u32 = 16;

/// The workload's size and kind.
#[derive(clap::Args)]
pub struct Options {
    /// How many sprites there are.
    #[arg(long, default_value_t = 1_000_000)]
    pub count: u32,
    /// How many textures they take in turn.
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..))]
    pub textures: u32,
    /// What changes in each frame.
    #[arg(long, value_enum, default_value_t = Motion::Moving)]
    pub motion: Motion,
    /// Shows a region of each texture, as from an atlas.
    #[arg(long)]
    pub regions: bool,
}

/// What changes in each frame.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Motion {
    /// Nothing moves.
    Resting,
    /// Every sprite moves in X and Y.
    Moving,
    /// Every sprite's Z also follows its Y, so that every frame is sorted.
    Sorting,
}

struct Velocity(Vec2);

fn move_sprites<const SORTS: bool>(mut sprites: Query<(&mut Transform, &mut Velocity)>) {
    sprites.par_iter_mut().for_each(|(transform, Velocity(velocity))| {
        let place = transform.translation.truncate() + *velocity;
        *velocity = Vec2::select(place.abs().cmpgt(SCREEN / 2.0), -*velocity, *velocity);
        transform.translation = place.extend(if SORTS { -place.y / SCREEN.y } else { 0.0 });
    });
}

/// A translucent, soft dot, in a colour of its own.
fn dot(number: u32) -> Image {
    let [r, g, b, _] = (number + 1).wrapping_mul(0x9e37_79b9).to_be_bytes();
    let pixels = (0..TEXTURE_SIDE * TEXTURE_SIDE).flat_map(|i| {
        let texel = Vec2::new((i % TEXTURE_SIDE) as f32, (i / TEXTURE_SIDE) as f32) + 0.5;
        let radius = (texel / TEXTURE_SIDE as f32 - 0.5).length();
        [r, g, b, (255.0 * (1.0 - radius)) as u8]
    });
    Image { width: TEXTURE_SIDE, height: TEXTURE_SIDE, pixels: pixels.collect() }
}

/// Adds the camera and the motion, and returns a sprite of each texture.
pub fn prepare(harness: &mut Harness, options: &Options) -> Vec<Sprite> {
    match options.motion {
        Motion::Resting => {}
        Motion::Moving => {
            _ = harness.schedule.add(Stage::Update, move_sprites::<false>.named("move"))
        }
        Motion::Sorting => {
            _ = harness.schedule.add(Stage::Update, move_sprites::<true>.named("move"))
        }
    }
    let projection = Projection::Orthographic { height: SCREEN.y, near: -1.0, far: 1.0 };
    harness.world.spawn((Transform::IDENTITY, Camera { projection, ..Camera::default() }));
    let textures =
        (0..options.textures).map(|n| harness.assets.add_texture(&n.to_string(), dot(n)));
    let side = if options.regions { TEXTURE_SIDE as u16 } else { 0 };
    let region = Region { x: 0, y: 0, width: side, height: side };
    textures.map(|texture| Sprite { texture, region, ..Sprite::default() }).collect()
}

/// Scatters `count` copies of the sprites, in turn.
pub fn spawn(world: &mut World, sprites: &[Sprite], count: u32) {
    let mut random = scatter(count);
    world.spawn_batch((0..count as usize).map(|i| {
        let place = Transform::from_xyz(random() * SCREEN.x, random() * SCREEN.y, 0.0);
        let velocity = Velocity(Vec2::new(random(), random()) * 4.0);
        (place.with_scale(Vec3::splat(SPRITE_SIDE)), sprites[i % sprites.len()], velocity)
    }));
}

/// The process's resident memory, if the operating system reports it.
fn resident_bytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}

/// Prints the frame's times, and the memory that a sprite takes.
pub fn measure(settings: &Settings, options: &Options) -> Result<()> {
    let Options { count, textures, motion, .. } = *options;
    println!("{count} sprites, {textures} textures, {motion:?}");
    let mut harness = Harness::new(settings.threads, SCREEN)?;
    let sprites = prepare(&mut harness, options);

    // The first few sprites load the textures and shaders, whose memory must not count towards a
    // sprite's.
    let first = textures.min(count);
    spawn(&mut harness.world, &sprites, first);
    harness.warm_up()?;
    let before = resident_bytes();
    spawn(&mut harness.world, &sprites, count - first);

    let stats = harness.report(settings)?;
    if let Some((before, after)) = before.zip(resident_bytes()) {
        println!("{:.0} resident bytes a sprite", (after - before) / f64::from(count));
    }
    match stats.sprites == count {
        true => Ok(()),
        false => Err(format!("only {} sprites were drawn", stats.sprites).into()),
    }
}
