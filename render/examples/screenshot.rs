//! Draws a scene file to a PNG, as authored: no window, physics or scripts.
//!
//! `cargo run -p filbert-render --example screenshot -- SCENE OUT.png`

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_render::{Gpu, Output, RenderStats, RenderTarget};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [scene, picture] = &arguments[..] else {
        return Err("usage: screenshot SCENE OUT.png".into());
    };
    let opened = filbert_assets::open(std::path::Path::new(scene))?;
    let gpu = Gpu::new()?;

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    filbert_assets::install(&mut world, &mut schedule, Assets::new(opened.project));
    filbert_render::install(&mut world, &mut schedule, &gpu);
    opened.scene.spawn(&mut world)?;

    let target = RenderTarget::offscreen(&gpu, 640, 360)?;
    world.resource_mut::<Output>().expect("the renderer is installed").target =
        Some(target.clone());
    schedule.run(&mut world)?;
    target.read(&gpu)?.save_png(picture)?;
    println!("{:?}", world.resource::<RenderStats>().expect("the renderer is installed"));
    Ok(())
}
