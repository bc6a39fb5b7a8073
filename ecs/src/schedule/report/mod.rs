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
    /// In serial order, with sync points and the conditions of sets. `apply commands` stands
    /// wherever an order asks for it, and last if any system has commands.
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
    /// The labels that it is ordered against and nothing in its stage has. They have no effect.
    pub unmatched_labels: Vec<String>,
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
    /// `before`, `after`, a chain or a set asks for it.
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

fn reasons(node: &Node, (place, earlier): (usize, &Node), world: &World) -> Vec<Reason> {
    let name = |id| world.components[id].name().to_owned();
    let conflicts = node.access().all_conflicts(earlier.access()).into_iter();
    let reasons = conflicts.map(|target| match target {
        AccessTarget::Component(id) => Reason::Component(name(id)),
        AccessTarget::Resource(id) => Reason::Resource(name(id)),
        AccessTarget::Events(id) => Reason::Events(name(id)),
        AccessTarget::Ids => Reason::EntityIds,
        AccessTarget::Commands | AccessTarget::World => Reason::WholeWorld,
    });
    reasons.chain(node.follows(place).then_some(Reason::Declared)).collect()
}

impl StageReport {
    fn new(
        stage: &StageSystems,
        world: &World,
        cost: impl Fn(Option<TrackId>) -> Duration,
    ) -> Self {
        // Each row is a node with its place, or `None` where commands are applied.
        let mut rows = Vec::new();
        for (place, node) in stage.nodes.iter().enumerate() {
            rows.extend(node.follows_sync.then_some(None));
            rows.push(Some((place, node)));
        }
        rows.extend(stage.nodes.iter().any(|node| node.access().has_commands).then_some(None));
        // The profiler has one total for them all.
        let syncs = rows.iter().filter(|row| row.is_none()).count().max(1);
        let sync_cost = cost(stage.tracks.map(|tracks| tracks.commands)) / syncs as u32;

        let system = |(index, row): (usize, &Option<(usize, &Node)>)| {
            let node = row.map(|(_, node)| node);
            let waits = rows[..index].iter().enumerate().filter_map(|(system, &earlier)| {
                let reasons = match node.zip(earlier) {
                    Some((node, earlier)) => reasons(node, earlier, world),
                    None => vec![Reason::WholeWorld],
                };
                (!reasons.is_empty()).then_some(Wait { system, reasons, is_implied: false })
            });
            let exclusive = node.is_none_or(|node| node.access().exclusive);
            let labels = node.iter().flat_map(|node| &node.placement.orders).map(|it| &it.other);
            let unmatched = labels.filter(|label| !stage.knows(label));
            SystemReport {
                name: node.map_or(APPLY_COMMANDS, Node::name).into(),
                cost: node.map_or(sync_cost, |node| cost(node.probe.track)),
                main_thread: exclusive || node.is_some_and(|node| node.access().main_thread),
                exclusive,
                waits: waits.collect(),
                beside: Vec::new(),
                unmatched_labels: unmatched.map(|label| label.text.clone()).collect(),
            }
        };
        let mut systems: Vec<_> = rows.iter().enumerate().map(system).collect();
        follow_chains(&mut systems);
        Self { stage: stage.stage, systems }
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
