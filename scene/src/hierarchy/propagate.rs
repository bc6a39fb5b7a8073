//! Computes world transforms, for just the subtrees that changed.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use glam::Affine3A;

use super::Hierarchy;
use super::layout::Node;
use crate::{Transform, WorldTransform};

/// About how many nodes are worth a job of their own.
const JOB_NODES: usize = 1024;

/// Ancestors' matrices are kept at hand to this depth below a job's start, and looked up beyond.
const STACK_DEPTH: usize = 16;

type Transforms<'w> = Query<
    'w,
    (Entity, &'static Transform, &'static mut WorldTransform),
    (Changed<Transform>, IncludeDisabled),
>;

/// What [`propagate_transforms`] reuses between frames.
#[derive(Default)]
pub struct Buffers {
    moved: Vec<Entity>,
    dirty: Dirty,
    /// Runs of whole subtrees that share a parent, in order.
    runs: Vec<Range<usize>>,
    /// For each job, one past its last run.
    jobs: Vec<usize>,
}

/// A bit for each node whose subtree needs computing.
#[derive(Default)]
struct Dirty {
    words: Vec<AtomicU64>,
    any: AtomicBool,
}

impl Dirty {
    #[inline]
    fn mark(&self, place: usize) {
        self.words[place / 64].fetch_or(1 << (place % 64), Relaxed);
        if !self.any.load(Relaxed) {
            self.any.store(true, Relaxed);
        }
    }

    /// The first marked place from `start` on.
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
/// It runs in `PostUpdate`. Add it elsewhere too if need be: each change is computed only once.
pub fn propagate_transforms(
    transforms: Transforms<'_>,
    mut hierarchy: ResMut<Hierarchy>,
    mut buffers: Scratch<Buffers>,
    pool: &Pool,
) {
    let Buffers { moved, dirty, runs, jobs } = &mut *buffers;
    let mut layout = std::mem::take(&mut hierarchy.layout);
    layout.update(&hierarchy, moved);
    let since = std::mem::replace(&mut layout.propagated, transforms.tick());
    hierarchy.layout = layout;
    let (hierarchy, layout) = (&*hierarchy, &hierarchy.layout);
    dirty.words.resize_with(layout.nodes.len().div_ceil(64), AtomicU64::default);

    // An entity with no relatives is done at once; any other marks its subtree.
    let start = |(entity, local, world): (Entity, &Transform, &mut WorldTransform)| match layout
        .place(entity)
    {
        Some(place) => dirty.mark(place),
        None => world.0 = local.matrix(),
    };
    let mut changed = transforms.since(since);
    changed.par_iter_mut().min_rows(8 * JOB_NODES).for_each(start);
    let mut all = changed.since(Tick::NEVER);
    for &entity in &*moved {
        match layout.place(entity) {
            Some(place) => dirty.mark(place),
            None => all.get_mut(entity).into_iter().for_each(start),
        }
    }
    if !std::mem::take(dirty.any.get_mut()) {
        return;
    }

    let trees = Trees { all: &all, hierarchy, nodes: &layout.nodes };
    trees.plan_jobs(dirty, runs, jobs);
    dirty.words.fill_with(AtomicU64::default);
    pool.for_each(jobs.len(), |job| {
        let first = job.checked_sub(1).map_or(0, |previous| jobs[previous]);
        // SAFETY: runs are disjoint, each belongs to one job, and none holds another's ancestor.
        unsafe { trees.compute(&runs[first..jobs[job]]) }
    });
}

struct Trees<'a, 'w> {
    all: &'a Transforms<'w>,
    hierarchy: &'a Hierarchy,
    nodes: &'a [Node],
}

impl Trees<'_, '_> {
    /// Shares the dirty subtrees out as jobs. The top of one that is too big is computed here.
    fn plan_jobs(&self, dirty: &mut Dirty, runs: &mut Vec<Range<usize>>, jobs: &mut Vec<usize>) {
        runs.clear();
        jobs.clear();
        let (mut place, mut job_nodes) = (0, 0);
        while let Some(top) = dirty.next(place) {
            place = top;
            while place < self.nodes[top].end as usize {
                let Node { depth, end, .. } = self.nodes[place];
                let end = end as usize;
                if end - place > JOB_NODES {
                    // SAFETY: no job is running yet.
                    unsafe { self.compute(std::slice::from_ref(&(place..place + 1))) };
                    place += 1;
                    continue;
                }
                match runs.last_mut() {
                    Some(run)
                        if job_nodes > 0
                            && run.end == place
                            && self.nodes[run.start].depth == depth =>
                    {
                        run.end = end;
                    }
                    _ => runs.push(place..end),
                }
                job_nodes += end - place;
                if job_nodes >= JOB_NODES {
                    jobs.push(runs.len());
                    job_nodes = 0;
                }
                place = end;
            }
        }
        jobs.extend((job_nodes > 0).then_some(runs.len()));
    }

    /// The world matrix of the nearest ancestor that has one.
    fn above(&self, entity: Entity) -> Option<Affine3A> {
        self.hierarchy.ancestors(entity).find_map(|ancestor| Some(self.all.get(ancestor)?.2.0))
    }

    /// # Safety
    /// Nothing else reads or writes these nodes' world transforms, or writes their ancestors'.
    unsafe fn compute(&self, runs: &[Range<usize>]) {
        // Entry `n` is the matrix above the nodes that are `n` below the run's first.
        let mut stack = [None; STACK_DEPTH];
        for run in runs {
            let nodes = &self.nodes[run.clone()];
            stack[0] = self.above(nodes[0].entity);
            for node in nodes {
                let level = (node.depth - nodes[0].depth) as usize;
                let mut matrix =
                    stack.get(level).copied().unwrap_or_else(|| self.above(node.entity));
                // SAFETY: by the contract.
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
