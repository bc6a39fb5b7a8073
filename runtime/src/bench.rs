//! Benchmarks a system on a saved scene.

use std::path::Path;

use filbert_ecs::prelude::*;
use filbert_ecs::profile::SystemBench;
use filbert_scene::{Time, propagate_transforms};

use crate::{App, Engine, Error, Recording};

impl Engine {
    /// Opens a project or a scene, to time `system` on a freshly loaded copy for each iteration.
    ///
    /// Each copy has its world transforms, its plugins' components and resources, and a [`Time`] at
    /// the start of a frame of 1/60 s. No other system runs on it.
    pub fn bench_scene<M>(
        mut self,
        path: impl AsRef<Path>,
        system: impl IntoSystem<M>,
    ) -> Result<SystemBench<'static>, Error> {
        let scene = self.open(path.as_ref())?.scene;
        let load = move || -> Result<World, Error> {
            let mut app = App::new(&self);
            app.load(&scene)?;
            app.world.run_system(propagate_transforms)?;
            if let Some(time) = app.world.resource_mut::<Time>() {
                time.begin_frame(Recording::FRAME);
            }
            Ok(std::mem::take(&mut app.world))
        };
        load()?;
        Ok(SystemBench::new(system, move || load().expect("the same scene was loaded before")))
    }
}
