//! Runs systems in stages, in parallel where their access allows.

mod config;
mod error;
mod node;
mod order;
mod profiling;
mod report;
mod segment;

pub use config::{IntoSystem, SyncPoint, SystemConfig};
pub use error::{ScheduleError, SystemError, SystemErrorKind};
pub use report::{
    CriticalPath, Prediction, Reason, ScheduleReport, StageReport, SystemReport, Wait,
};

use std::fmt;

use crate::World;
use crate::profile::Recorder;
use crate::world::WorldId;
use node::Node;
use profiling::{StageProfiler, StageTracks};
use segment::Segment;

/// A part of the frame. Commands are applied at the end of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Each of its systems runs once, before the first frame.
    Start,
    /// Input and housekeeping.
    PreUpdate,
    /// Simulation. It runs once a frame, unless [`Schedule::repeat_while`] drives it by a clock.
    FixedUpdate,
    /// Logic that runs once a frame.
    Update,
    /// Derived state, such as world transforms.
    PostUpdate,
    /// Drawing.
    Render,
    /// One of your own. It comes last, unless placed by [`Schedule::add_stage_after`].
    Custom(&'static str),
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Custom(name) => f.write_str(name),
            built_in => fmt::Debug::fmt(built_in, f),
        }
    }
}

type Repeat = Box<dyn FnMut(&mut World) -> bool + Send>;

struct StageSystems {
    stage: Stage,
    /// In running order, once planned.
    nodes: Vec<Node>,
    /// Absent until planned, and after a system is added.
    segments: Option<Vec<Segment>>,
    repeat: Option<Repeat>,
    /// Called each time before `repeat` is asked.
    between_runs: Vec<fn(&mut World)>,
    /// Present while the schedule is profiled.
    tracks: Option<StageTracks>,
}

impl StageSystems {
    fn new(stage: Stage) -> Self {
        let (nodes, between_runs) = Default::default();
        Self { stage, nodes, segments: None, repeat: None, between_runs, tracks: None }
    }

    /// Whether a repeating stage runs once more.
    fn repeats(&mut self, world: &mut World) -> bool {
        let Some(again) = &mut self.repeat else { return false };
        self.between_runs.iter().for_each(|hook| hook(world));
        again(world)
    }
}

/// Systems in stages.
///
/// A run gives the same result as running the systems one by one, in the order that they were
/// added and that `before` and `after` ask for. Systems that share nothing writable overlap, on
/// the world's [`Pool`](crate::Pool).
///
/// Systems' locals and last-run ticks live in the world, so one schedule can run any world, and
/// several schedules can run the same one.
pub struct Schedule {
    stages: Vec<StageSystems>,
    /// The world that the systems are prepared for.
    world: Option<WorldId>,
    planned: bool,
    always_parallel: bool,
    recorder: Option<Box<Recorder>>,
}

impl Default for Schedule {
    fn default() -> Self {
        Self::new()
    }
}

impl Schedule {
    /// A schedule with the built-in stages and no systems.
    pub fn new() -> Self {
        use Stage::*;
        let stages =
            [Start, PreUpdate, FixedUpdate, Update, PostUpdate, Render].map(StageSystems::new);
        Self {
            stages: stages.into(),
            world: None,
            planned: false,
            always_parallel: false,
            recorder: None,
        }
    }

    fn position(&self, stage: Stage) -> Option<usize> {
        self.stages.iter().position(|systems| systems.stage == stage)
    }

    fn position_or_add(&mut self, stage: Stage) -> usize {
        self.position(stage).unwrap_or_else(|| {
            self.stages.push(StageSystems::new(stage));
            self.planned = false;
            self.stages.len() - 1
        })
    }

    /// Adds a system to a stage.
    pub fn add<Marker>(&mut self, stage: Stage, system: impl IntoSystem<Marker>) -> &mut Self {
        let index = self.position_or_add(stage);
        let systems = &mut self.stages[index];
        systems.nodes.push(Node::new(system.into_config(), stage, systems.nodes.len()));
        (systems.segments, self.planned) = (None, false);
        self
    }

    /// Adds a system as if straight after the last of its stage that is this function or has this
    /// label. If there is none, it adds nothing and returns false.
    pub fn add_next_to<L: 'static, Marker>(
        &mut self,
        stage: Stage,
        _: L,
        system: impl IntoSystem<Marker>,
    ) -> bool {
        let Some(index) = self.position(stage) else { return false };
        let systems = &mut self.stages[index];
        let labelled = systems.nodes.iter().filter(|node| node.has_label::<L>());
        let Some(last) = labelled.map(|node| node.added).max() else { return false };
        systems.nodes.iter_mut().filter(|node| node.added > last).for_each(|node| node.added += 1);
        systems.nodes.push(Node::new(system.into_config(), stage, last + 1));
        (systems.segments, self.planned) = (None, false);
        true
    }

    /// Removes every system that is this function or has this label.
    pub fn remove<L: 'static>(&mut self, _: L) -> &mut Self {
        for systems in self.stages.iter_mut().filter(|it| it.nodes.iter().any(Node::has_label::<L>))
        {
            systems.nodes.retain(|node| !node.has_label::<L>());
            systems.nodes.sort_by_key(|node| node.added);
            systems.nodes.iter_mut().enumerate().for_each(|(place, node)| node.added = place);
            (systems.segments, self.planned) = (None, false);
        }
        self
    }

    /// Puts `stage` straight after `earlier`, adding either if it is new.
    pub fn add_stage_after(&mut self, earlier: Stage, stage: Stage) -> &mut Self {
        if stage != earlier {
            let index = self.position_or_add(stage);
            let systems = self.stages.remove(index);
            let index = self.position_or_add(earlier);
            self.stages.insert(index + 1, systems);
        }
        self
    }

    /// In each frame, runs `stage` for as long as `again` returns true: zero or more times.
    pub fn repeat_while(
        &mut self,
        stage: Stage,
        again: impl FnMut(&mut World) -> bool + Send + 'static,
    ) -> &mut Self {
        let index = self.position_or_add(stage);
        self.stages[index].repeat = Some(Box::new(again));
        self
    }

    /// Calls `hook` each time just before the condition of [`repeat_while`](Self::repeat_while) is
    /// asked: before each run of `stage`, and once more after a frame's last run.
    pub fn between_runs(&mut self, stage: Stage, hook: fn(&mut World)) -> &mut Self {
        let index = self.position_or_add(stage);
        self.stages[index].between_runs.push(hook);
        self
    }

    /// Sends independent systems to the pool's threads even when they are cheap. It is off by
    /// default.
    ///
    /// Normally, systems that together took under 20 µs in their last run stay on the calling
    /// thread, since waking a worker would take longer. The results are the same either way. Switch
    /// it on to exercise systems on several threads, as a test or a thread sanitizer needs to.
    pub fn set_always_parallel(&mut self, always: bool) -> &mut Self {
        self.always_parallel = always;
        self
    }

    /// Each system's stage and name.
    pub fn systems(&self) -> impl Iterator<Item = (Stage, &str)> {
        self.stages.iter().flat_map(|s| s.nodes.iter().map(|node| (s.stage, node.name())))
    }

    /// Checks the systems and readies them for this world. Running does so when needed.
    #[inline]
    pub fn prepare(&mut self, world: &mut World) -> Result<(), ScheduleError> {
        if self.is_prepared(world) { Ok(()) } else { self.plan(world) }
    }

    #[inline]
    fn is_prepared(&self, world: &World) -> bool {
        self.planned && self.world.as_ref() == Some(&world.id)
    }

    #[cold]
    fn plan(&mut self, world: &mut World) -> Result<(), ScheduleError> {
        self.planned = false;
        if self.world.as_ref() != Some(&world.id) {
            for systems in &mut self.stages {
                systems.segments = None;
                systems.nodes.iter_mut().for_each(Node::forget_world);
            }
            self.world = Some(world.id.clone());
        }
        let mut errors = Vec::new();
        for systems in self.stages.iter_mut().filter(|systems| systems.segments.is_none()) {
            let known = errors.len();
            errors.extend(order::sort(&mut systems.nodes).err());
            errors.extend(systems.nodes.iter_mut().filter_map(|node| node.prepare(world).err()));
            if errors.len() == known {
                systems.segments = Some(Segment::split(&systems.nodes));
            }
        }
        self.add_tracks();
        self.planned = errors.is_empty();
        ScheduleError::from_list(errors)
    }

    /// Runs one frame: every stage in order.
    ///
    /// An ordering cycle or a system that borrows something twice is reported before anything
    /// runs. A system that fails or lacks a resource is reported after the frame has finished.
    /// A system's panic reaches the caller, and the world stays usable.
    pub fn run(&mut self, world: &mut World) -> Result<(), ScheduleError> {
        self.prepare(world)?;
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("frame").entered();
        let started = self.start_clock();
        world.state.channels.begin_frame(&world.state.records);
        let mut errors = Vec::new();
        for index in 0..self.stages.len() {
            if self.stages[index].repeat.is_none() {
                self.run_stage_at(index, world, &mut errors)?;
            }
            while self.stages[index].repeats(world) {
                self.run_stage_at(index, world, &mut errors)?;
            }
        }
        let end = world.advance_tick();
        world.state.channels.end_frame(end);
        if let Some(started) = started {
            self.stop_clock(started, None, world.pool().threads());
        }
        ScheduleError::from_list(errors)
    }

    /// Runs one stage once. Old events are dropped only by [`run`](Self::run) and
    /// [`World::end_frame`].
    pub fn run_stage(&mut self, stage: Stage, world: &mut World) -> Result<(), ScheduleError> {
        self.prepare(world)?;
        let mut errors = Vec::new();
        if let Some(index) = self.position(stage) {
            self.run_stage_at(index, world, &mut errors)?;
        }
        ScheduleError::from_list(errors)
    }

    #[inline]
    fn run_stage_at(
        &mut self,
        index: usize,
        world: &mut World,
        errors: &mut Vec<SystemError>,
    ) -> Result<(), ScheduleError> {
        if self.stages[index].nodes.is_empty() {
            return Ok(());
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("stage", name = %self.stages[index].stage).entered();
        let started = self.start_clock();
        for segment in 0.. {
            // An exclusive system or a command may have restored or replaced the world.
            self.prepare(world)?;
            let StageSystems { nodes, segments, tracks, .. } = &mut self.stages[index];
            let Some(segment) = segments.as_mut().and_then(|all| all.get_mut(segment)) else {
                break;
            };
            let profiler = self.recorder.as_deref_mut().zip(*tracks);
            let profiler =
                profiler.map(|(recorder, it)| StageProfiler { recorder, commands: it.commands });
            segment.run(nodes, world, self.always_parallel, errors, profiler);
        }
        if let Some(started) = started {
            self.stop_clock(started, Some(index), world.pool().threads());
        }
        Ok(())
    }
}

impl World {
    /// Runs one system alone, and applies its commands. The system has no previous run, so its
    /// locals are new, and everything counts as changed.
    pub fn run_system<Marker>(
        &mut self,
        system: impl IntoSystem<Marker>,
    ) -> Result<(), ScheduleError> {
        let mut node = Node::new(system.into_config(), Stage::Update, 0);
        node.may_adopt_record = false;
        node.prepare(self).map_err(ScheduleError::from_one)?;
        let (id, mut errors) = (self.id.clone(), Vec::new());
        let nodes = std::slice::from_mut(&mut node);
        for mut segment in Segment::split(nodes) {
            segment.run(nodes, self, false, &mut errors, None);
        }
        if id == self.id {
            self.state.records.forget(node.system_id());
        }
        ScheduleError::from_list(errors)
    }

    /// Drops the events of earlier frames that every reader has seen. [`Schedule::run`] does this
    /// itself; call it once a frame if you run stages one by one instead.
    pub fn end_frame(&mut self) {
        self.state.channels.begin_frame(&self.state.records);
        let end = self.advance_tick();
        self.state.channels.end_frame(end);
    }
}
