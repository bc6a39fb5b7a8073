//! Runs a stage, one stretch at a time: systems that may overlap, a lone system, or a sync point.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use filbert_jobs::{Affinity, TaskGraph, TaskId};

use super::node::Node;
use super::profiling::Watch;
use super::{SystemError, SystemErrorKind};
use crate::profile::{Lane, Recorder, Sample};
use crate::{Tick, World};

/// Systems that together take less than this finish before another thread could help.
const WORTH_WAKING: Duration = Duration::from_micros(20);

pub(super) enum Stretch {
    Overlapping(Overlapping),
    Exclusive(usize),
    /// Applies these systems' commands, at a sync point's node or at the end of the stage.
    Sync {
        node: Option<usize>,
        systems: Vec<usize>,
    },
}

impl Stretch {
    /// Splits a stage's prepared and sorted systems.
    pub fn split(nodes: &[Node]) -> Vec<Self> {
        let sync = |node: Option<usize>| {
            let earlier = 0..node.unwrap_or(nodes.len());
            Self::Sync {
                node,
                systems: earlier.filter(|&i| nodes[i].access().has_commands).collect(),
            }
        };
        let (mut stretches, mut start) = (Vec::new(), 0);
        for run in nodes.chunk_by(|a, b| !a.access().exclusive && !b.access().exclusive) {
            stretches.push(match &run[0] {
                node if node.is_sync_point() => sync(Some(start)),
                node if node.access().exclusive => Self::Exclusive(start),
                _ => Self::Overlapping(Overlapping::new(run, start)),
            });
            start += run.len();
        }
        stretches.push(sync(None));
        stretches
    }

    /// `nodes` are those that it was split from, and are prepared for this world.
    #[inline]
    pub fn run(
        &mut self,
        nodes: &mut [Node],
        world: &mut World,
        always_parallel: bool,
        errors: &mut Vec<SystemError>,
        watch: Option<Watch<'_>>,
    ) {
        let started = watch.is_some().then(Instant::now);
        let mut run_alone = |index: usize| {
            // SAFETY: it is prepared, as said above.
            let ran = unsafe { nodes[index].run_exclusive(world) };
            nodes[index].collect_failure(errors);
            ran
        };
        let (node, ran) = match self {
            Self::Overlapping(stretch) => {
                let recorder = watch.map(|watch| watch.recorder);
                return stretch.run(nodes, world, always_parallel, errors, recorder);
            }
            Self::Exclusive(index) => (Some(*index), run_alone(*index)),
            Self::Sync { node, systems } => {
                let admitted = node.is_none_or(run_alone);
                if admitted {
                    systems.iter().for_each(|&index| nodes[index].apply_commands(world, errors));
                }
                errors.extend(world.hooks.errors.drain(..).map(|error| SystemError {
                    system: "hook".into(),
                    kind: SystemErrorKind::Failed(error),
                }));
                (*node, admitted && (node.is_some() || !systems.is_empty()))
            }
        };
        if ran && let (Some(Watch { recorder, commands }), Some(started)) = (watch, started) {
            match node {
                Some(index) => nodes[index].probe.record(recorder, Sample::since(started)),
                None => recorder.record(commands, Sample::since(started)),
            }
        }
    }
}

/// Consecutive systems, none exclusive. Each waits only for the earlier ones that it clashes with.
pub(super) struct Overlapping {
    nodes: Range<usize>,
    graph: TaskGraph,
    /// Whether each waits for the one before, so that threads cannot help.
    is_chain: bool,
    /// How long the systems took last time, in all. It chooses where they run, never their order.
    cost: Duration,
}

/// Lets each task reach its own node.
struct SharedNodes(*mut Node);

// SAFETY: nodes are `Send`, and each is reached by one task only.
unsafe impl Sync for SharedNodes where Node: Send {}

impl SharedNodes {
    fn get(&self, index: usize) -> *mut Node {
        self.0.wrapping_add(index)
    }
}

/// Makes the promised entities even if a system panics.
struct Promises<'w>(&'w mut World);

impl Drop for Promises<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.spawn_promised();
    }
}

impl Overlapping {
    fn new(nodes: &[Node], start: usize) -> Self {
        let (mut graph, mut tasks) = (TaskGraph::new(), Vec::<TaskId>::new());
        // For each system, whether it waits for each earlier one, directly or not.
        let mut waits: Vec<Vec<bool>> = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let (mut own, mut direct) = (vec![false; index], Vec::new());
            for (earlier, other) in nodes[..index].iter().enumerate().rev() {
                if !own[earlier]
                    && (node.follows(other) || node.access().clash(other.access()).is_some())
                {
                    direct.push(tasks[earlier]);
                    own[earlier] = true;
                    own.iter_mut().zip(&waits[earlier]).for_each(|(own, through)| *own |= through);
                }
            }
            let affinity = if node.access().main_thread { Affinity::Caller } else { Affinity::Any };
            tasks.push(graph.add(affinity, &direct));
            waits.push(own);
        }
        let is_chain = waits.iter().all(|own| own.last() != Some(&false));
        Self { nodes: start..start + nodes.len(), graph, is_chain, cost: Duration::MAX }
    }

    #[inline]
    fn run(
        &mut self,
        nodes: &mut [Node],
        world: &mut World,
        always_parallel: bool,
        errors: &mut Vec<SystemError>,
        recorder: Option<&mut Recorder>,
    ) {
        let nodes = &mut nodes[self.nodes.clone()];
        // Ticks come from places in the schedule, so they are the same however it runs.
        let first = world.state.tick.after(1);
        world.state.tick = first.after(nodes.len());
        let promises = Promises(world);
        let world = &*promises.0;

        let may_overlap = !self.is_chain && world.pool().threads() > 1;
        if may_overlap && (always_parallel || self.cost > WORTH_WAKING) {
            let (shared, nanoseconds) = (SharedNodes(nodes.as_mut_ptr()), AtomicU64::new(0));
            let is_profiled = recorder.is_some();
            world.pool().run_graph(&mut self.graph, |task| {
                let started = Instant::now();
                // SAFETY: there is a task for each node, run once, and the graph keeps it from
                // overlapping any that its access clashes with.
                let (ran, node) = unsafe {
                    let node = &mut *shared.get(task.index());
                    (node.run(world, first.after(task.index())), node)
                };
                let duration = started.elapsed();
                nanoseconds.fetch_add(duration.as_nanos() as u64, Relaxed);
                if is_profiled {
                    let sample = Sample { start: started, duration, lane: Lane::current() };
                    node.probe.sample = ran.then_some(sample);
                }
            });
            self.cost = Duration::from_nanos(nanoseconds.into_inner());
            nodes.iter_mut().for_each(|node| node.collect_failure(errors));
            if let Some(recorder) = recorder {
                for probe in nodes.iter_mut().map(|node| &mut node.probe) {
                    if let Some(sample) = probe.sample.take() {
                        probe.record(recorder, sample);
                    }
                }
            }
        } else if let Some(recorder) = recorder {
            // SAFETY: they are prepared, and run alone on a world that is borrowed mutably.
            self.cost = unsafe { run_profiled(nodes, world, first, errors, recorder) };
        } else {
            let started = may_overlap.then(Instant::now);
            for (index, node) in nodes.iter_mut().enumerate() {
                // SAFETY: it is prepared, and runs alone on a world that is borrowed mutably.
                unsafe { node.run(world, first.after(index)) };
                node.collect_failure(errors);
            }
            self.cost = started.map_or(self.cost, |started| started.elapsed());
        }
    }
}

/// Runs systems one by one, and returns their time.
///
/// # Safety
/// The nodes are prepared for this world, and nothing else uses it.
#[inline(never)]
unsafe fn run_profiled(
    nodes: &mut [Node],
    world: &World,
    first: Tick,
    errors: &mut Vec<SystemError>,
    recorder: &mut Recorder,
) -> Duration {
    let (mut total, mut index) = (Duration::ZERO, 0);
    // Scopes read the system's clock, so a system that has any is timed alone, by that clock.
    for group in nodes.chunk_by_mut(|a, b| !a.access().has_scopes && !b.access().has_scopes) {
        recorder.laps.start();
        for node in &mut *group {
            // SAFETY: the same contract.
            let ran = unsafe { node.run(world, first.after(index)) };
            recorder.laps.lap(node.probe.track.filter(|_| ran));
            node.collect_failure(errors);
            index += 1;
        }
        total += recorder.record_laps();
        group[0].probe.collect_scopes(recorder);
    }
    total
}
