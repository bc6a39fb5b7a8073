//! A post-processing pass of a game's own: a component that darkens its camera's corners.
//!
//! `cargo run -p filbert-render --example vignette -- OUT.png`

use filbert::scene::{Camera, Color, Transform};
use filbert_ecs::prelude::*;
use filbert_render::{Gpu, Output, PostFrame, PostPass, RenderTarget, add_post_pass};

#[derive(Clone)]
struct Vignette {
    strength: f32,
}

const SHADER: &str = "
@group(0) @binding(2) var<uniform> strength: f32;

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    let color = picture_at(pixel.uv);
    let shade = strength * smoothstep(0.2, 0.7, distance(pixel.uv, vec2f(0.5)));
    return vec4f(color.rgb * (1.0 - shade), color.a);
}";

impl PostPass for Vignette {
    fn record(&self, frame: &mut PostFrame<'_, '_>) {
        frame.filter(SHADER, &self.strength);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let picture = std::env::args_os().nth(1).ok_or("usage: vignette OUT.png")?;
    let gpu = Gpu::new()?;
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    filbert::scene::install(&mut world, &mut schedule);
    filbert_render::install(&mut world, &mut schedule, &gpu);
    add_post_pass::<Vignette>(&mut schedule);

    let camera = Camera { clear_color: Color::WHITE, ..Camera::default() };
    world.spawn((Transform::IDENTITY, camera, Vignette { strength: 0.9 }));

    let target = RenderTarget::offscreen(&gpu, 640, 360)?;
    world.resource_mut::<Output>().ok_or("no renderer")?.target = Some(target.clone());
    schedule.run(&mut world)?;
    Ok(target.read(&gpu)?.save_png(picture)?)
}
