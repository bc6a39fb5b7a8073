//! Why systems wait for each other, and what more cores could gain.

mod dot;
mod predict;
mod text;

pub use predict::{CriticalPath, Prediction};

use std::time::Duration;

use super::node::Node;
use super::{Schedule, ScheduleError, Stage, StageSystems};
use crate::World;
use crate::access::AccessTarget;
use crate::profile::{APPLY_COMMANDS, TrackId};

/// The order among a schedule's systems, with their costs; see [`Schedule::report`].
/// `Display` gives it as text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScheduleReport {
    /// The stages that have systems. Each ends before the next begins.
    pub stages: Vec<StageReport>,
    /// The threads that the costs were measured on, if any were.
    pub measured_on_threads: Option<usize>,
}

/// One stage of a [`ScheduleReport`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageReport {
    /// The stage.
    pub stage: Stage,
    /// In serial order, with sync points, and with `apply commands` last if any has commands.
    pub systems: Vec<SystemReport>,
}

/// One system of a [`StageReport`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemReport {
    /// Its name.
    pub name: String,
    /// Its time in an average frame, without its slowest call; zero if not measured, and in
    /// [`Stage::Start`]. Change it to see what an optimisation would gain.
    pub cost: Duration,
    /// Whether it must run on the thread that runs the schedule.
    pub main_thread: bool,
    /// Whether nothing runs beside it.
    pub exclusive: bool,
    /// The earlier systems that it conflicts with or is ordered after.
    pub waits: Vec<Wait>,
    /// The systems that it can run beside, as indices into the stage's.
    pub beside: Vec<usize>,
}

/// Why one system waits for another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wait {
    /// The earlier system's index in the stage.
    pub system: usize,
    /// All of these would have to go for the two to overlap.
    pub reasons: Vec<Reason>,
    /// Whether it would wait anyway, through a system between the two.
    pub is_implied: bool,
}

/// Something that orders two systems.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// Both use this component, and at least one writes it.
    Component(String),
    /// Both use this resource, and at least one writes it.
    Resource(String),
    /// Both use these events, and at least one sends them.
    Events(String),
    /// Both take [`EntityIds`](crate::EntityIds).
    EntityIds,
    /// One takes the whole world, or applies commands.
    WholeWorld,
    /// `before` or `after` asks for it.
    Declared,
}

impl Schedule {
    /// Says which systems can run together in this world, and what orders the others. While the
    /// schedule is being profiled, the report also has costs, and so a critical path.
    pub fn report(&mut self, world: &mut World) -> Result<ScheduleReport, ScheduleError> {
        self.prepare(world)?;
        let profile = self.profile().filter(|profile| !profile.stages.is_empty());
        let frames = profile.as_ref().map_or(1, |profile| match profile.frames.calls {
            // No whole frame was timed, because the stages were run one by one.
            0 => profile.stages.iter().map(|stage| stage.timing.calls).fold(1, u64::max),
            frames => frames,
        });
        let stages =
            self.stages.iter().filter(|systems| !systems.nodes.is_empty()).map(|systems| {
                let cost = |track: Option<TrackId>| match (&self.recorder, track) {
                    (Some(recorder), Some(track)) if systems.stage != Stage::Start => {
                        recorder.timing(track).steady_total().div_f64(frames as f64)
                    }
                    _ => Duration::ZERO,
                };
                StageReport::new(systems, world, cost)
            });
        let measured_on_threads = profile.as_ref().map(|profile| profile.threads);
        Ok(ScheduleReport { stages: stages.collect(), measured_on_threads })
    }
}

fn reasons(node: &Node, earlier: &Node, world: &World) -> Vec<Reason> {
    let name = |id| world.components[id].name().to_owned();
    let conflicts = node.access().all_conflicts(earlier.access()).into_iter();
    let reasons = conflicts.map(|target| match target {
        AccessTarget::Component(id) => Reason::Component(name(id)),
        AccessTarget::Resource(id) => Reason::Resource(name(id)),
        AccessTarget::Events(id) => Reason::Events(name(id)),
        AccessTarget::Ids => Reason::EntityIds,
        AccessTarget::Commands | AccessTarget::World => Reason::WholeWorld,
    });
    reasons.chain(node.follows(earlier).then_some(Reason::Declared)).collect()
}

impl StageReport {
    fn new(
        StageSystems { stage, nodes, tracks, .. }: &StageSystems,
        world: &World,
        cost: impl Fn(Option<TrackId>) -> Duration,
    ) -> Self {
        let wait = |(system, reasons): (usize, Vec<Reason>)| {
            (!reasons.is_empty()).then_some(Wait { system, reasons, is_implied: false })
        };
        let system = |(index, node): (usize, &Node)| {
            let reasons = nodes[..index].iter().map(|earlier| reasons(node, earlier, world));
            SystemReport {
                name: node.name().into(),
                cost: cost(node.probe.track),
                main_thread: node.access().main_thread || node.access().exclusive,
                exclusive: node.access().exclusive,
                waits: reasons.enumerate().filter_map(wait).collect(),
                beside: Vec::new(),
            }
        };
        let mut systems: Vec<_> = nodes.iter().enumerate().map(system).collect();
        if nodes.iter().any(|node| node.access().has_commands) {
            let reasons = nodes.iter().map(|_| vec![Reason::WholeWorld]);
            systems.push(SystemReport {
                name: APPLY_COMMANDS.into(),
                cost: cost(tracks.map(|tracks| tracks.commands)),
                main_thread: true,
                exclusive: true,
                waits: reasons.enumerate().filter_map(wait).collect(),
                beside: Vec::new(),
            });
        }
        follow_chains(&mut systems);
        Self { stage: *stage, systems }
    }
}

/// Marks the waits that others imply, and finds the pairs that no chain of waits joins.
fn follow_chains(systems: &mut [SystemReport]) {
    // For each system, whether it comes after each earlier one.
    let mut after: Vec<Vec<bool>> = Vec::new();
    for index in 0..systems.len() {
        let mut own = vec![false; index];
        for wait in systems[index].waits.iter_mut().rev() {
            wait.is_implied = std::mem::replace(&mut own[wait.system], true);
            if !wait.is_implied {
                own.iter_mut().zip(&after[wait.system]).for_each(|(own, through)| *own |= through);
            }
        }
        for earlier in (0..index).filter(|&earlier| !own[earlier]) {
            systems[earlier].beside.push(index);
            systems[index].beside.push(earlier);
        }
        after.push(own);
    }
}
