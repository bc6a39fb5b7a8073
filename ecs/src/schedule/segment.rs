//! Runs a stage, one segment at a time. A segment is a group of systems that may run in parallel,
//! an exclusive system, or a sync point.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use filbert_jobs::{Affinity, TaskGraph, TaskId};

use super::SystemError;
use super::node::Node;
use super::profiling::StageProfiler;
use crate::profile::{Lane, Recorder, Sample};
use crate::{Tick, World};

/// Systems that together take less than this finish before another thread could help.
const WORTH_WAKING: Duration = Duration::from_micros(20);

/// What it costs to hand one system to another thread.
const TASK_OVERHEAD: Duration = Duration::from_nanos(200);

/// Reading the clock costs as much as several small systems, so those that are far from worth a
/// thread are timed only once in up to this many runs.
const MAX_TIMING_INTERVAL: u64 = 8;

pub(super) enum Segment {
    Parallel(ParallelSystems),
    Exclusive(usize),
    /// Applies these systems' commands, at a sync point's node, where an order asks for it, or
    /// at the end of the stage.
    Sync {
        node: Option<usize>,
        systems: Vec<usize>,
    },
}

impl Segment {
    /// Splits a stage's prepared and sorted systems.
    pub fn split(nodes: &mut [Node]) -> Vec<Self> {
        mark_syncs(nodes);
        let is_parallel =
            |a: &Node, b: &Node| !a.access().exclusive && !b.access().exclusive && !b.follows_sync;
        // `waiting` lists the systems that may have commands queued.
        let (mut segments, mut waiting, mut start) = (Vec::new(), Vec::new(), 0);
        for run in nodes.chunk_by(is_parallel) {
            let first = &run[0];
            if first.follows_sync {
                segments.push(Self::Sync { node: None, systems: std::mem::take(&mut waiting) });
            }
            segments.push(match first {
                node if node.is_sync_point() && node.is_guarded() => {
                    Self::Sync { node: Some(start), systems: waiting.clone() }
                }
                node if node.is_sync_point() => {
                    Self::Sync { node: Some(start), systems: std::mem::take(&mut waiting) }
                }
                node if node.access().exclusive => Self::Exclusive(start),
                _ => Self::Parallel(ParallelSystems::new(run, start)),
            });
            waiting.extend((start..start + run.len()).filter(|&i| nodes[i].access().has_commands));
            start += run.len();
        }
        let systems =
            (0..nodes.len()).filter(|&index| nodes[index].access().has_commands).collect();
        segments.push(Self::Sync { node: None, systems });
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
            // SAFETY: the only caller, `Schedule::run_segments`, prepares the nodes for this world
            // just before running a segment.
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
                collect_hook_errors(world, errors);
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

/// Marks each node that is ordered to see commands which would still be waiting.
fn mark_syncs(nodes: &mut [Node]) {
    // For each node, whether it or one that it follows may have commands waiting.
    let mut is_waiting = vec![false; nodes.len()];
    for (index, node) in nodes.iter_mut().enumerate() {
        let always_syncs = node.is_sync_point() && !node.is_guarded();
        node.follows_sync =
            !always_syncs && node.follows.iter().any(|edge| edge.syncs && is_waiting[edge.from]);
        if always_syncs || node.follows_sync {
            is_waiting.fill(false);
        }
        is_waiting[index] =
            node.access().has_commands || node.follows.iter().any(|edge| is_waiting[edge.from]);
    }
}

#[inline]
pub(super) fn collect_hook_errors(world: &mut World, errors: &mut Vec<SystemError>) {
    if !world.hooks.errors.is_empty() {
        errors.extend(world.hooks.errors.drain(..).map(|error| SystemError::failed("hook", error)));
    }
}

/// Consecutive systems, none of them exclusive. Each waits only for the earlier ones that it
/// conflicts with or is ordered after.
pub(super) struct ParallelSystems {
    nodes: Range<usize>,
    graph: TaskGraph,
    /// Whether each waits for the one before, so that threads cannot help.
    is_chain: bool,
    /// How long the systems took when last timed, in all. It chooses where they run, never their
    /// order.
    cost: Duration,
    /// The cost above which threads help.
    worth_waking: Duration,
    runs_until_timed: u64,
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
pub(crate) struct SpawnReservedOnDrop<'w>(pub &'w mut World);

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
                    && (node.follows(start + earlier)
                        || node.access().system_conflict(other.access()).is_some())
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
        Self {
            nodes: start..start + nodes.len(),
            graph,
            is_chain,
            cost: Duration::MAX,
            worth_waking: WORTH_WAKING + TASK_OVERHEAD * nodes.len() as u32,
            runs_until_timed: 0,
        }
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
        if may_overlap && (always_parallel || self.cost > self.worth_waking) {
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
            let started = (may_overlap && self.runs_until_timed == 0).then(Instant::now);
            self.runs_until_timed = self.runs_until_timed.saturating_sub(1);
            // SAFETY: the nodes are prepared for this world, and run one at a time while the world
            // is borrowed mutably.
            unsafe { run_in_order(nodes, world, first, errors) };
            if let Some(started) = started {
                self.cost = started.elapsed();
                let headroom = self.worth_waking.div_duration_f32(self.cost) as u64;
                self.runs_until_timed = headroom.clamp(1, MAX_TIMING_INTERVAL) - 1;
            }
        }
    }
}

/// Runs systems one by one. As a function of its own, it keeps the loop's state in registers.
///
/// # Safety
/// The nodes are prepared for this world, and nothing else uses the world until this returns.
#[inline(never)]
unsafe fn run_in_order(
    nodes: &mut [Node],
    world: &World,
    first: Tick,
    errors: &mut Vec<SystemError>,
) {
    let mut now = first;
    for node in nodes {
        // SAFETY: the caller prepared the nodes for this world and lets nothing else use it, and
        // they run one at a time.
        unsafe { node.run(world, now) };
        node.collect_failure(errors);
        now = now.after(1);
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
