//! Runs systems in stages, in parallel where their access allows.

pub mod common_conditions;
mod condition;
mod config;
mod error;
mod exclusive;
mod label;
mod node;
mod one_shot;
mod order;
mod plan;
mod profiling;
mod report;
mod segment;
mod sets;
mod stage;

pub use condition::{Condition, RunCondition};
pub use config::{IntoSystem, SyncPoint, SystemConfig};
pub(crate) use error::AMBIGUOUS_LOCALS;
pub use error::{ScheduleError, SystemError, SystemErrorKind};
pub use filbert_ecs_derive::SystemSet;
pub(crate) use one_shot::OneShotCache;
pub use report::{
    CriticalPath, Prediction, Reason, ScheduleReport, StageReport, SystemReport, Wait,
};
pub(crate) use segment::SpawnReservedOnDrop;
pub use sets::{IntoSetConfig, SetConfig, SystemSet};
pub use stage::{ScheduleLabel, Stage};

use std::any::TypeId;

use crate::World;
use crate::profile::Recorder;
use crate::world::WorldId;
use label::Label;
use profiling::StageProfiler;
use stage::StageSystems;

/// Systems in stages.
///
/// A run gives the same result as running the systems one by one, in the order that they were
/// added and that `before`, `after`, chains and sets ask for. Systems that share nothing writable
/// overlap, on the world's [`Pool`](crate::Pool).
///
/// Systems' locals and last-run ticks live in the world, so one schedule can run any world, and
/// several schedules can run the same one.
pub struct Schedule {
    stages: Vec<StageSystems>,
    /// The world that the systems are prepared for.
    world: Option<WorldId>,
    planned: bool,
    always_parallel: bool,
    auto_sync: bool,
    trusts_order: bool,
    /// Set for a schedule that runs once, whose systems continue no others.
    is_one_shot: bool,
    /// Each type of state, with a function that says if its first value has yet to be entered.
    pub(crate) states: Vec<(TypeId, fn(&World) -> bool)>,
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
        let stages = [Start, PreUpdate, StateTransition, FixedUpdate, Update, PostUpdate, Render];
        Self {
            stages: stages.map(StageSystems::new).into(),
            world: None,
            planned: false,
            always_parallel: false,
            auto_sync: false,
            trusts_order: false,
            is_one_shot: false,
            states: Vec::new(),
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

    /// A stage that is about to change, and so must be planned again.
    fn edit(&mut self, stage: Stage) -> &mut StageSystems {
        let index = self.position_or_add(stage);
        let systems = &mut self.stages[index];
        (systems.segments, systems.is_sorted, self.planned) = (None, false, false);
        systems
    }

    /// Adds a system, or a tuple of them, to a [`Stage`] or to a change of [state](crate::state).
    pub fn add<Marker>(
        &mut self,
        stage: impl ScheduleLabel,
        systems: impl IntoSystem<Marker>,
    ) -> &mut Self {
        stage.add_to(self, systems.into_config());
        self
    }

    /// Orders and nests the sets of one stage, and gives them conditions. It may come before or
    /// after their systems are added, and a second call for a set adds to the first.
    pub fn configure_sets(&mut self, stage: Stage, sets: impl IntoSetConfig) -> &mut Self {
        let systems = self.edit(stage);
        systems.insert(systems.nodes.len(), sets.into_set_config().0, false);
        self
    }

    /// Adds a system as if straight after the last of its stage that `label` names. If there is
    /// none, it adds nothing and returns false.
    ///
    /// Panics where [`remove`](Self::remove) does.
    pub fn add_next_to<L: Send + 'static, Marker>(
        &mut self,
        stage: Stage,
        label: L,
        system: impl IntoSystem<Marker>,
    ) -> bool {
        let (Some(index), label) = (self.position(stage), Label::new(label)) else { return false };
        let last = self.stages[index].labelled(&label).map(|node| node.added).max();
        let Some(last) = last else { return false };
        self.edit(stage).insert(last + 1, system.into_config(), true);
        true
    }

    /// Whether any system is this function, has this label or name, or is in this set.
    ///
    /// Panics where [`remove`](Self::remove) does.
    pub fn contains<L: Send + 'static>(&self, label: L) -> bool {
        let label = Label::new(label);
        self.stages.iter().any(|stage| stage.labelled(&label).next().is_some())
    }

    /// Removes every system that is this function, has this label or name, or is in this set.
    ///
    /// Panics if `label` cannot be told from a system's, as with two function pointers.
    pub fn remove<L: Send + 'static>(&mut self, label: L) -> &mut Self {
        let label = Label::new(label);
        for index in 0..self.stages.len() {
            let places = Vec::from_iter(self.stages[index].labelled(&label).map(|it| it.added));
            if !places.is_empty() {
                self.edit(self.stages[index].stage).remove(&places);
            }
        }
        self
    }

    /// Puts `stage` straight after `earlier`, adding either if it is new.
    pub fn add_stage_after(&mut self, earlier: Stage, stage: Stage) -> &mut Self {
        self.move_stage(stage, earlier, 1)
    }

    /// Puts `stage` straight before `later`, adding either if it is new.
    pub fn add_stage_before(&mut self, later: Stage, stage: Stage) -> &mut Self {
        self.move_stage(stage, later, 0)
    }

    fn move_stage(&mut self, stage: Stage, neighbour: Stage, offset: usize) -> &mut Self {
        if stage != neighbour {
            let index = self.position_or_add(stage);
            let systems = self.stages.remove(index);
            let index = self.position_or_add(neighbour);
            self.stages.insert(index + offset, systems);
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
    /// Normally, systems that together took under about 20 µs when last timed stay on the calling
    /// thread, since waking a worker would take longer. The results are the same either way. Switch
    /// it on to exercise systems on several threads, as a test or a thread sanitizer needs to.
    pub fn set_always_parallel(&mut self, always: bool) -> &mut Self {
        self.always_parallel = always;
        self
    }

    /// Applies commands between any two systems that `before` or `after` orders. It is off by
    /// default, and then only chains and sets do.
    pub fn set_auto_sync(&mut self, is_on: bool) -> &mut Self {
        self.auto_sync = is_on;
        for index in 0..self.stages.len() {
            self.edit(self.stages[index].stage);
        }
        self
    }

    /// Promises that systems which share a name were added in the same order as in the schedule
    /// that a checkpoint, snapshot or fork came from. They then get its `Local`s in that order.
    ///
    /// Without this, it is an error if nothing else tells such systems apart.
    pub fn trust_system_order(&mut self) -> &mut Self {
        self.trusts_order = true;
        self
    }

    /// Each system's stage and name.
    pub fn systems(&self) -> impl Iterator<Item = (Stage, &str)> {
        self.stages.iter().flat_map(|systems| {
            let nodes = systems.nodes.iter().filter(|node| node.gate.is_none());
            nodes.map(|node| (systems.stage, node.name()))
        })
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
            let systems = &self.stages[index];
            let is_start = matches!(systems.stage, Stage::Start);
            if systems.repeat.is_some() {
                while self.stages[index].repeats(world) {
                    self.run_stage_at(index, world, &mut errors)?;
                }
            } else if !systems.nodes.is_empty() {
                self.run_segments(index, world, &mut errors)?;
            }
            if is_start && !self.states.is_empty() {
                self.enter_first_states(world, &mut errors)?;
            }
        }
        let end = world.advance_tick();
        world.state.channels.end_frame(end);
        if let Some(started) = started {
            self.stop_clock(started, None, world.pool().threads());
        }
        ScheduleError::from_list(errors)
    }

    /// Runs the transitions early, so that no system is in a state that has not been entered.
    fn enter_first_states(
        &mut self,
        world: &mut World,
        errors: &mut Vec<SystemError>,
    ) -> Result<(), ScheduleError> {
        if self.states.iter().any(|(_, is_new)| is_new(world)) {
            let index = self.position_or_add(Stage::StateTransition);
            self.run_stage_at(index, world, errors)?;
        }
        Ok(())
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
        self.run_segments(index, world, errors)
    }

    fn run_segments(
        &mut self,
        index: usize,
        world: &mut World,
        errors: &mut Vec<SystemError>,
    ) -> Result<(), ScheduleError> {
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
    /// Drops the events of earlier frames that every reader has seen. [`Schedule::run`] does this
    /// itself; call it once a frame if you run stages one by one instead.
    pub fn end_frame(&mut self) {
        self.state.channels.begin_frame(&self.state.records);
        let end = self.advance_tick();
        self.state.channels.end_frame(end);
    }
}
