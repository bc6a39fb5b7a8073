//! Draws a texture of 500 MB from a pack, and prints how much extra memory that took (Linux only).
//!
//! `cargo run -p filbert-render --example large_texture -- FOLDER`

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use filbert::scene::{AssetId, Camera, Sprite, Transform};
use filbert_assets::{Assets, Image, Pack, Project, Texture, TextureSettings};
use filbert_ecs::prelude::*;
use filbert_render::{Gpu, Output, RenderTarget};

const SIDE: u32 = 11_200;
const ID: AssetId = AssetId::from_u128(1);

/// Megabytes of memory that no file backs: the heap, and a software GPU's textures too.
fn private_memory() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this is Linux");
    let lines = status.lines().filter(|it| it.starts_with("RssAnon") || it.starts_with("RssShmem"));
    let kibibytes = lines.filter_map(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok());
    kibibytes.sum::<f64>() * 1024.0 / 1e6
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: large_texture FOLDER")?);
    let (path, color) = (folder.join("large.pack"), [40, 120, 200, 255]);
    Pack::write(&path, |pack| {
        let image = Image { width: SIDE, height: SIDE, pixels: color.repeat(SIDE.pow(2) as usize) };
        pack.add_texture(ID, "large.png", &Texture::new(image, TextureSettings::default()))
    })?;

    let gpu = Gpu::new()?;
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let assets = Assets::with_pack(Project::bare(&folder), Pack::open(&path)?);
    filbert::scene::install(&mut world, &mut schedule);
    filbert_assets::install(&mut world, &mut schedule, assets.clone());
    filbert_render::install(&mut world, &mut schedule, &gpu);
    let target = RenderTarget::offscreen(&gpu, 100, 100)?;
    world.resource_mut::<Output>().expect("it is installed").target = Some(target.clone());
    world.spawn((Transform::default(), Camera::default()));
    let mut draw = |texture| {
        world.spawn((Transform::default(), Sprite { texture, ..Sprite::default() }));
        schedule.run(&mut world).expect("the frame runs");
        target.read(&gpu).expect("the picture is read").pixel(50, 50)
    };
    // The shaders are compiled before the measuring starts.
    draw(assets.add_texture("small", Image { width: 2, height: 2, pixels: vec![255; 16] }));

    let (before, start, is_done) = (private_memory(), Instant::now(), AtomicBool::new(false));
    let peak = std::thread::scope(|scope| {
        let sampler = scope.spawn(|| {
            let mut peak = before;
            while !is_done.load(Relaxed) {
                peak = peak.max(private_memory());
                std::thread::sleep(Duration::from_millis(1));
            }
            peak
        });
        let drawn = draw(ID.into());
        is_done.store(true, Relaxed);
        println!("drew {drawn:?} for {color:?} in {:.1?}", start.elapsed());
        sampler.join().expect("the sampler ends")
    });
    let levels = (0..=SIDE.ilog2()).map(|level| f64::from(SIDE >> level).powi(2) * 4e-6);
    println!("memory rose by at most {:.0} MB", peak - before);
    println!(
        "on a software GPU, the texture and its mipmaps are {:.0} MB of that",
        levels.sum::<f64>()
    );
    Ok(std::fs::remove_file(path)?)
}
