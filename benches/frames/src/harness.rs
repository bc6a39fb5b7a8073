//! A world that draws offscreen, and the timing of its frames.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use filbert::scene::Time;
use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_render::{Gpu, Output, RenderStats, RenderTarget, wgpu};
use glam::Vec2;

use crate::Result;

const WARM_UP_FRAMES: u32 = 10;
const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// The options that every workload takes.
#[derive(clap::Args)]
pub struct Settings {
    /// The size of the job pool.
    #[arg(long, global = true, default_value_t = 16)]
    pub threads: usize,
    /// How many frames each measurement takes.
    #[arg(long, global = true, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Saves the last frame as a PNG.
    #[arg(long, global = true)]
    pub picture: Option<PathBuf>,
}

/// An empty scene with a renderer.
pub struct Harness {
    /// The scene.
    pub world: World,
    /// Its systems.
    pub schedule: Schedule,
    /// Its assets.
    pub assets: Assets,
    gpu: Gpu,
    target: RenderTarget,
}

impl Harness {
    /// Draws into a picture of `size` pixels.
    pub fn new(threads: usize, size: Vec2) -> Result<Self> {
        let (gpu, assets) = (Gpu::new()?, Assets::default());
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.set_pool(Pool::new(threads));
        filbert::scene::install(&mut world, &mut schedule);
        filbert_assets::install(&mut world, &mut schedule, assets.clone());
        filbert_render::install(&mut world, &mut schedule, &gpu);
        let target = RenderTarget::offscreen(&gpu, size.x as u32, size.y as u32)?;
        world.resource_mut::<Output>().ok_or("no renderer")?.target = Some(target.clone());
        Ok(Self { world, schedule, assets, gpu, target })
    }

    /// Runs frames until the shaders, textures and buffers have been created.
    pub fn warm_up(&mut self) -> Result<()> {
        self.run(WARM_UP_FRAMES, true).map(drop)
    }

    /// Returns milliseconds a frame, measured until the GPU has finished them all. If `overlaps` is
    /// set, the CPU prepares one frame while the GPU draws the one before, as it does for a window.
    pub fn run(&mut self, frames: u32, overlaps: bool) -> Result<f64> {
        let wait = |submission_index| {
            self.gpu.device().poll(wgpu::PollType::Wait { submission_index, timeout: None })
        };
        let (start, mut in_flight) = (Instant::now(), None);
        for _ in 0..frames {
            self.world.resource_mut::<Time>().ok_or("no clock")?.begin_frame(FRAME_SECONDS);
            self.schedule.run(&mut self.world)?;
            let frame = self.gpu.queue().submit([]);
            let due = if overlaps { in_flight.replace(frame) } else { Some(frame) };
            if due.is_some() {
                wait(due)?;
            }
        }
        wait(None)?;
        Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(frames))
    }

    /// Times frames and prints the figures. Returns the last frame's counts, to be checked.
    pub fn report(&mut self, settings: &Settings) -> Result<RenderStats> {
        println!("{}, {} threads", self.gpu.description(), settings.threads);
        self.warm_up()?;
        let alone = self.run(settings.frames, false)?;
        self.schedule.start_profiling();
        let overlapped = self.run(settings.frames, true)?;
        println!("frame: {overlapped:.2} ms overlapped, {alone:.2} ms one at a time");
        for system in self.schedule.profile().ok_or("no profile")?.systems {
            let milliseconds = system.timing.mean.as_secs_f64() * 1e3;
            if milliseconds >= 0.05 {
                println!("  {milliseconds:6.2} ms  {}", system.name);
            }
            for pass in system.scopes {
                println!("  {:6.2} ms  {} (GPU)", pass.timing.mean.as_secs_f64() * 1e3, pass.name);
            }
        }
        self.schedule.stop_profiling();
        let stats: RenderStats = *self.world.resource().ok_or("no renderer")?;
        println!("{} draw calls, {} bytes uploaded", stats.draw_calls, stats.uploaded_bytes);

        // Reading fails if the GPU has reported an error.
        let picture = self.target.read(&self.gpu)?;
        if let Some(path) = &settings.picture {
            picture.save_png(path)?;
        }
        Ok(stats)
    }

    /// Runs frames, and returns the time spent in the system of this name. For criterion.
    pub fn time_system(&mut self, name: &str, frames: u64) -> Result<Duration> {
        self.schedule.start_profiling();
        self.run(frames.try_into()?, false)?;
        let profile = self.schedule.profile().ok_or("no profile")?;
        self.schedule.stop_profiling();
        let system = profile.system(name).ok_or_else(|| format!("no system is called {name}"))?;
        Ok(system.timing.mean * u32::try_from(frames)?)
    }
}
