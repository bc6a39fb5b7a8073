//! A world and a schedule that advance in numbered steps.

use std::any::TypeId;

use filbert_ecs::Component;
use filbert_ecs::prelude::*;
use filbert_ecs::profile::SystemBench;
use filbert_ecs::schedule::SystemConfig;

use crate::record::{Table, value_text};
use crate::{Error, Previous, Random};

/// The number of the step that is running, or that ran last: 0 during set-up, and then from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(name = "sim::Step")]
pub struct Step(pub u64);

/// The stage that fills each [`Previous`]. It comes before all others.
const KEEP_PREVIOUS: Stage = Stage::Custom("KeepPrevious");

fn keep_previous<T: Component + Clone>(world: &mut World) {
    // A fork lacks it, since it is transient.
    if world.resource::<Previous<T>>().is_none() {
        world.insert_transient(Previous::<T>::default());
    }
    world.with_resource(|world, previous: &mut Previous<T>| previous.capture(world));
}

/// A world and its systems, with a [`Step`] counter and [`Random`] streams as resources.
pub struct Simulation {
    /// The agents and resources.
    pub world: World,
    /// The systems. A step is one run of it.
    pub schedule: Schedule,
    /// The seed and the parameters as text. A checkpoint loads only if its settings are the same.
    pub(crate) settings: Vec<String>,
    pub(crate) tables: Vec<Table>,
    /// Each type that has a [`Previous`], and a function that makes its system.
    captures: Vec<(TypeId, fn() -> SystemConfig)>,
}

impl Simulation {
    /// An empty simulation on the calling thread alone; see [`World::set_pool`].
    pub fn new(seed: u64) -> Self {
        let (world, schedule, tables, captures) = Default::default();
        let settings = vec![format!("seed {seed}")];
        let mut new = Self { world, schedule, settings, tables, captures };
        new.insert_state(Random::new(seed)).insert_state(Step(0));
        new
    }

    /// Adds a system, or a tuple of them, to [`Stage::Update`], after those added before it.
    pub fn add_system<Marker>(&mut self, system: impl IntoSystem<Marker>) -> &mut Self {
        self.schedule.add(Stage::Update, system);
        self
    }

    /// Adds a resource and registers it, so that it is in checkpoints and hashes.
    pub fn insert_state<R: Reflect>(&mut self, value: R) -> &mut Self {
        self.world.register_state::<R>();
        self.world.insert_resource(value);
        self
    }

    /// Like [`insert_state`](Self::insert_state), for what defines the run: a checkpoint that was
    /// made with other parameters is refused.
    pub fn insert_parameters<P: Reflect>(&mut self, parameters: P) -> &mut Self {
        self.settings.push(format!("{} {}", P::name(), value_text(&parameters.to_value())));
        self.insert_state(parameters)
    }

    /// Before each step, copies every `T` into the resource [`Previous<T>`]. The copy is made by
    /// a system in a stage of its own, so the profiler shows it.
    pub fn keep_previous<T: Component + Clone>(&mut self) -> &mut Self {
        self.world.insert_transient(Previous::<T>::default());
        if self.captures.iter().all(|&(kept, _)| kept != TypeId::of::<T>()) {
            self.captures.push((TypeId::of::<T>(), || keep_previous::<T>.into_config()));
            SystemBench::add_setup(&mut self.world, keep_previous::<T>);
            self.schedule_captures();
        }
        self
    }

    /// Adds the systems of `keep_previous` that the schedule lacks. It is public, so it may have
    /// been replaced since they were asked for.
    pub(crate) fn schedule_captures(&mut self) {
        let systems = self.schedule.systems().filter(|&(stage, _)| stage == KEEP_PREVIOUS);
        let scheduled = systems.take(self.captures.len()).count();
        for (_, system) in &self.captures[scheduled..] {
            self.schedule
                .add_stage_before(Stage::Start, KEEP_PREVIOUS)
                .add(KEEP_PREVIOUS, system());
        }
    }

    /// The source of the present step's random streams.
    pub fn random(&self) -> Random {
        self.world.resource().copied().unwrap_or_default()
    }

    /// How many steps have run.
    pub fn steps(&self) -> u64 {
        self.world.resource::<Step>().map_or(0, |step| step.0)
    }

    /// Runs one step.
    pub fn step(&mut self) -> Result<(), Error> {
        let step = self.steps().saturating_add(1);
        match self.world.resource_mut::<Step>() {
            Some(counter) => counter.0 = step,
            None => self.world.insert_resource(Step(step)),
        }
        self.world.resource_mut::<Random>().into_iter().for_each(Random::advance);
        self.schedule_captures();
        self.schedule.run(&mut self.world).map_err(|error| Error::Step { step, error })
    }

    /// Runs until `steps` steps have run in all.
    pub fn run_to(&mut self, steps: u64) -> Result<(), Error> {
        (self.steps()..steps).try_for_each(|_| self.step())
    }

    /// The world's [`state_hash`](World::state_hash).
    pub fn hash(&self) -> Result<u64, Error> {
        Ok(self.world.state_hash()?)
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation").field("steps", &self.steps()).finish_non_exhaustive()
    }
}
