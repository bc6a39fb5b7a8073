//! Times one system on fresh worlds, for criterion.

use std::time::{Duration, Instant};

use crate::{IntoSystem, Schedule, Stage, World, WorldError};

/// One system, and a way to make a fresh world for each of its runs.
///
/// Give [`time`](Self::time) to criterion's `iter_custom`. This crate doesn't depend on criterion,
/// so any version will do.
pub struct SystemBench<'a> {
    schedule: Schedule,
    fresh: Box<dyn FnMut() -> World + 'a>,
}

/// What must happen to a world before any of its systems can run alone.
#[derive(Clone, Default)]
struct BenchSetup(Vec<fn(&mut World)>);

impl<'a> SystemBench<'a> {
    /// Has every bench call `step` before it times a system on `world`, or on a fork of it. It is
    /// for what a frame would have done by then, such as filling a transient resource.
    pub fn add_setup(world: &mut World, step: fn(&mut World)) {
        if world.resource::<BenchSetup>().is_none() {
            world.insert_transient(BenchSetup::default());
            world.clone_into_forks::<BenchSetup>();
        }
        world.resource_mut().into_iter().for_each(|BenchSetup(steps)| steps.push(step));
    }

    /// Runs `system` on a new world from `build` each time.
    pub fn new<M>(system: impl IntoSystem<M>, build: impl FnMut() -> World + 'a) -> Self {
        let mut schedule = Schedule::new();
        schedule.add(Stage::Update, system);
        Self { schedule, fresh: Box::new(build) }
    }

    /// Runs `system` on a [fork](World::fork) of `world` each time, which suits a world that is
    /// slow to build. It fails, naming the type, if anything in it has not been registered.
    pub fn on_forks<M>(system: impl IntoSystem<M>, world: &'a World) -> Result<Self, WorldError> {
        world.fork()?;
        Ok(Self::new(system, || world.fork().expect("the same world was forked before")))
    }

    /// The time of this many runs, with their commands. Making each world, preparing the system
    /// for it and dropping it are left out.
    ///
    /// Panics if the system fails or lacks a resource, rather than time a run that did nothing.
    pub fn time(&mut self, iterations: u64) -> Duration {
        (0..iterations).map(|_| self.run().1).sum()
    }

    /// Runs it once, and gives the world as it left it, to check that it did its work.
    pub fn outcome(&mut self) -> World {
        self.run().0
    }

    fn run(&mut self) -> (World, Duration) {
        let mut world = (self.fresh)();
        let BenchSetup(steps) = world.resource().cloned().unwrap_or_default();
        steps.iter().for_each(|step| step(&mut world));
        let timed = self.schedule.prepare(&mut world).and_then(|()| {
            let start = Instant::now();
            self.schedule.run_stage(Stage::Update, &mut world).map(|()| start.elapsed())
        });
        (world, timed.unwrap_or_else(|error| panic!("{error}")))
    }
}
