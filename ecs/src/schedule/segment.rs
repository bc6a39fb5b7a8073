//! Runs a stage, one segment at a time. A segment is a group of systems that may run in parallel,
//! an exclusive system, or a sync point.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use filbert_jobs::{Affinity, TaskGraph, TaskId};

use super::node::Node;
use super::profiling::StageProfiler;
use super::{SystemError, SystemErrorKind};
use crate::profile::{Lane, Recorder, Sample};
use crate::{Tick, World};

/// Systems that together take less than this finish before another thread could help.
const WORTH_WAKING: Duration = Duration::from_micros(20);

pub(super) enum Segment {
    Parallel(ParallelSystems),
    Exclusive(usize),
    /// Applies these systems' commands, at a sync point's node or at the end of the stage.
    Sync {
        node: Option<usize>,
        systems: Vec<usize>,
    },
}

impl Segment {
    /// Splits a stage's prepared and sorted systems.
    pub fn split(nodes: &[Node]) -> Vec<Self> {
        let sync = |node: Option<usize>| {
            let earlier = 0..node.unwrap_or(nodes.len());
            Self::Sync {
                node,
                systems: earlier.filter(|&i| nodes[i].access().has_commands).collect(),
            }
        };
        let (mut segments, mut start) = (Vec::new(), 0);
        for run in nodes.chunk_by(|a, b| !a.access().exclusive && !b.access().exclusive) {
            segments.push(match &run[0] {
                node if node.is_sync_point() => sync(Some(start)),
                node if node.access().exclusive => Self::Exclusive(start),
                _ => Self::Parallel(ParallelSystems::new(run, start)),
            });
            start += run.len();
        }
        segments.push(sync(None));
        segments
    }

    /// `nodes` must be the systems that this was split from, prepared for this world.
    #[inline]
    pub fn run(
        &mut self,
        nodes: &mut [Node],
        world: &mut World,
        always_parallel: bool,
        errors: &mut Vec<SystemError>,
        profiler: Option<StageProfiler<'_>>,
    ) {
        let started = profiler.is_some().then(Instant::now);
        let mut run_alone = |index: usize| {
            // SAFETY: both callers, `Schedule::run_stage_at` and `World::run_system`, prepare the
            // nodes for this world just before running a segment.
            let ran = unsafe { nodes[index].run_exclusive(world) };
            nodes[index].collect_failure(errors);
            ran
        };
        let (node, ran) = match self {
            Self::Parallel(segment) => {
                let recorder = profiler.map(|profiler| profiler.recorder);
                return segment.run(nodes, world, always_parallel, errors, recorder);
            }
            Self::Exclusive(index) => (Some(*index), run_alone(*index)),
            Self::Sync { node, systems } => {
                let should_run = node.is_none_or(run_alone);
                if should_run {
                    systems.iter().for_each(|&index| nodes[index].apply_commands(world, errors));
                }
                errors.extend(world.hooks.errors.drain(..).map(|error| SystemError {
                    system: "hook".into(),
                    kind: SystemErrorKind::Failed(error),
                }));
                (*node, should_run && (node.is_some() || !systems.is_empty()))
            }
        };
        if ran
            && let (Some(StageProfiler { recorder, commands }), Some(started)) = (profiler, started)
        {
            match node {
                Some(index) => nodes[index].probe.record(recorder, Sample::since(started)),
                None => recorder.record(commands, Sample::since(started)),
            }
        }
    }
}

/// Consecutive systems, none of them exclusive. Each waits only for the earlier ones that it
/// conflicts with or is ordered after.
pub(super) struct ParallelSystems {
    nodes: Range<usize>,
    graph: TaskGraph,
    /// Whether each waits for the one before, so that threads cannot help.
    is_chain: bool,
    /// How long the systems took last time, in all. It chooses where they run, never their order.
    cost: Duration,
}

/// Lets each task reach its own node.
struct SharedNodes(*mut Node);

// SAFETY: each task dereferences only the pointer to its own node, so no node is shared between
// threads. Using a node on another thread needs only `Node: Send`.
unsafe impl Sync for SharedNodes where Node: Send {}

impl SharedNodes {
    fn get(&self, index: usize) -> *mut Node {
        self.0.wrapping_add(index)
    }
}

/// Spawns the entities that systems reserved, even if a system panics.
struct SpawnReservedOnDrop<'w>(&'w mut World);

impl Drop for SpawnReservedOnDrop<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.spawn_reserved();
    }
}

impl ParallelSystems {
    fn new(nodes: &[Node], start: usize) -> Self {
        let (mut graph, mut tasks) = (TaskGraph::new(), Vec::<TaskId>::new());
        // For each system, whether it waits for each earlier one, directly or not.
        let mut waits: Vec<Vec<bool>> = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let (mut own, mut direct) = (vec![false; index], Vec::new());
            for (earlier, other) in nodes[..index].iter().enumerate().rev() {
                if !own[earlier]
                    && (node.follows(other) || node.access().conflict(other.access()).is_some())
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
        let guard = SpawnReservedOnDrop(world);
        let world = &*guard.0;

        let may_overlap = !self.is_chain && world.pool().threads() > 1;
        if may_overlap && (always_parallel || self.cost > WORTH_WAKING) {
            let (shared, nanoseconds) = (SharedNodes(nodes.as_mut_ptr()), AtomicU64::new(0));
            let is_profiled = recorder.is_some();
            world.pool().run_graph(&mut self.graph, |task| {
                let started = Instant::now();
                // SAFETY: the nodes are prepared for this world. Each has one task, which runs
                // once, and the graph keeps it from overlapping any node whose access conflicts
                // with its own.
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
            // SAFETY: the nodes are prepared for this world, and run one at a time while the world
            // is borrowed mutably.
            self.cost = unsafe { run_profiled(nodes, world, first, errors, recorder) };
        } else {
            let started = may_overlap.then(Instant::now);
            for (index, node) in nodes.iter_mut().enumerate() {
                // SAFETY: the node is prepared for this world, and runs alone while the world is
                // borrowed mutably.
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
/// The nodes are prepared for this world, and nothing else uses the world until this returns.
#[inline(never)]
unsafe fn run_profiled(
    nodes: &mut [Node],
    world: &World,
    first: Tick,
    errors: &mut Vec<SystemError>,
    recorder: &mut Recorder,
) -> Duration {
    let (mut total, mut index) = (Duration::ZERO, 0);
    // Scopes use the operating system's clock, not the cycle counter, so a system that has any is
    // timed on its own by that clock.
    for group in nodes.chunk_by_mut(|a, b| !a.access().has_scopes && !b.access().has_scopes) {
        recorder.laps.start();
        for node in &mut *group {
            // SAFETY: the caller prepared the nodes for this world and lets nothing else use it,
            // and they run one at a time.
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
