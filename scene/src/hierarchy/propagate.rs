//! Computes world transforms, for just the subtrees that changed.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use glam::Affine3A;

use crate::hierarchy::Hierarchy;
use crate::hierarchy::flattened::Node;
use crate::{Transform, WorldTransform};

/// The approximate number of nodes in one job.
const JOB_NODES: usize = 1024;

/// A job caches ancestors' matrices on a stack, to this depth below its first node. Deeper nodes
/// look their parent's matrix up.
const STACK_DEPTH: usize = 16;

type Transforms<'w> = Query<
    'w,
    (Entity, &'static Transform, &'static mut WorldTransform),
    (Changed<Transform>, IncludeDisabled),
>;

/// The buffers that [`propagate_transforms`] reuses between frames.
#[derive(Default)]
pub struct Buffers {
    moved: Vec<Entity>,
    dirty: DirtyBits,
    /// The ranges of nodes to compute, in order. Each covers whole subtrees that share a parent.
    runs: Vec<Range<usize>>,
    /// For each job, the index in `runs` just after its last run.
    jobs: Vec<usize>,
}

/// A bit for each node whose subtree needs computing.
#[derive(Default)]
struct DirtyBits {
    words: Vec<AtomicU64>,
    any: AtomicBool,
}

impl DirtyBits {
    #[inline]
    fn mark(&self, position: usize) {
        self.words[position / 64].fetch_or(1 << (position % 64), Relaxed);
        if !self.any.load(Relaxed) {
            self.any.store(true, Relaxed);
        }
    }

    /// The first marked position at or after `start`.
    fn next(&mut self, start: usize) -> Option<usize> {
        let mut word = start / 64;
        let mut bits = *self.words.get_mut(word)?.get_mut() & u64::MAX << (start % 64);
        while bits == 0 {
            word += 1;
            bits = *self.words.get_mut(word)?.get_mut();
        }
        Some(word * 64 + bits.trailing_zeros() as usize)
    }
}

/// Brings every [`WorldTransform`] up to date. Entities at rest cost nothing.
///
/// It runs in `PostUpdate`. It may be added to other stages too, since each change is computed only
/// once.
pub fn propagate_transforms(
    transforms: Transforms<'_>,
    mut hierarchy: ResMut<Hierarchy>,
    mut buffers: Scratch<Buffers>,
    pool: &Pool,
) {
    let Buffers { moved, dirty, runs, jobs } = &mut *buffers;
    let mut flat = std::mem::take(&mut hierarchy.flat);
    flat.update(&hierarchy, moved);
    let since = std::mem::replace(&mut flat.propagated, transforms.tick());
    hierarchy.flat = flat;
    let (hierarchy, flat) = (&*hierarchy, &hierarchy.flat);
    dirty.words.resize_with(flat.nodes.len().div_ceil(64), AtomicU64::default);

    // An entity with no parent or children is computed at once. Any other marks its subtree as
    // dirty.
    let visit = |item: (Entity, &Transform, &mut WorldTransform)| {
        let (entity, local, world) = item;
        match flat.position(entity) {
            Some(position) => dirty.mark(position),
            None => world.0 = local.matrix(),
        }
    };
    let mut changed = transforms.since(since);
    changed.par_iter_mut().min_rows(8 * JOB_NODES).for_each(visit);
    let mut all = changed.since(Tick::NEVER);
    for &entity in &*moved {
        match flat.position(entity) {
            Some(position) => dirty.mark(position),
            None => all.get_mut(entity).into_iter().for_each(visit),
        }
    }
    if !std::mem::take(dirty.any.get_mut()) {
        return;
    }

    let propagator = Propagator { all: &all, hierarchy, nodes: &flat.nodes };
    propagator.plan_jobs(dirty, runs, jobs);
    dirty.words.fill_with(AtomicU64::default);
    pool.for_each(jobs.len(), |job| {
        let first = job.checked_sub(1).map_or(0, |previous| jobs[previous]);
        // SAFETY: `plan_jobs` made the runs disjoint and gave each to exactly one job, so no other
        // thread touches these nodes. No run contains an ancestor of another run, so no thread
        // writes a matrix that this job reads.
        unsafe { propagator.compute(&runs[first..jobs[job]]) }
    });
}

/// Computes the world transforms of ranges of the depth-first array.
struct Propagator<'a, 'w> {
    all: &'a Transforms<'w>,
    hierarchy: &'a Hierarchy,
    nodes: &'a [Node],
}

impl Propagator<'_, '_> {
    /// Divides the dirty subtrees into jobs. If a subtree is too large for one job, its root is
    /// computed here and its children are divided in turn.
    fn plan_jobs(
        &self,
        dirty: &mut DirtyBits,
        runs: &mut Vec<Range<usize>>,
        jobs: &mut Vec<usize>,
    ) {
        runs.clear();
        jobs.clear();
        let (mut position, mut job_nodes) = (0, 0);
        while let Some(top) = dirty.next(position) {
            position = top;
            while position < self.nodes[top].end as usize {
                let Node { depth, end, .. } = self.nodes[position];
                let end = end as usize;
                if end - position > JOB_NODES {
                    // SAFETY: no job has started yet, and the system has the only borrow of the
                    // query, so this thread alone reads and writes world transforms.
                    unsafe { self.compute(std::slice::from_ref(&(position..position + 1))) };
                    position += 1;
                    continue;
                }
                match runs.last_mut() {
                    Some(run)
                        if job_nodes > 0
                            && run.end == position
                            && self.nodes[run.start].depth == depth =>
                    {
                        run.end = end;
                    }
                    _ => runs.push(position..end),
                }
                job_nodes += end - position;
                if job_nodes >= JOB_NODES {
                    jobs.push(runs.len());
                    job_nodes = 0;
                }
                position = end;
            }
        }
        jobs.extend((job_nodes > 0).then_some(runs.len()));
    }

    /// The world matrix of the nearest ancestor that has one.
    fn parent_matrix(&self, entity: Entity) -> Option<Affine3A> {
        self.hierarchy.ancestors(entity).find_map(|ancestor| Some(self.all.get(ancestor)?.2.0))
    }

    /// Computes the world transform of every node in `runs`, parents first.
    ///
    /// # Safety
    /// During the call, nothing else may read or write these nodes' world transforms, or write
    /// those of their ancestors.
    unsafe fn compute(&self, runs: &[Range<usize>]) {
        // Entry `n` is the parent matrix for nodes that lie `n` levels below the run's first node.
        let mut stack = [None; STACK_DEPTH];
        for run in runs {
            let nodes = &self.nodes[run.clone()];
            stack[0] = self.parent_matrix(nodes[0].entity);
            for node in nodes {
                let level = (node.depth - nodes[0].depth) as usize;
                let mut matrix =
                    stack.get(level).copied().unwrap_or_else(|| self.parent_matrix(node.entity));
                // SAFETY: the caller guarantees that nothing else accesses this node's world
                // transform, and the reference is dropped before the next node is fetched.
                if let Some((_, local, world)) = unsafe { self.all.get_unchecked(node.entity) } {
                    let local = local.matrix();
                    world.0 = matrix.map_or(local, |above| above * local);
                    matrix = Some(world.0);
                }
                if let Some(below) = stack.get_mut(level + 1) {
                    *below = matrix;
                }
            }
        }
    }
}
