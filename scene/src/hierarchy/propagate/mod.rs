//! Computes world transforms, for just the subtrees that changed.
//!
//! An entity is *dirty* if its transform or its parent has changed. Propagation finds the dirty
//! entities that have no dirty ancestor, and follows the links down from those. It keeps no copy of
//! the trees, so an edit leaves nothing to rebuild.
#![allow(unsafe_code)]

mod dirty;
mod jobs;
mod state;
mod topmost;
mod walk;

pub(super) use state::PropagationState;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use filbert_ecs::prelude::*;
use filbert_ecs::{Relations, Tick};

use crate::hierarchy::{ChildOf, Hierarchy};
use crate::{Transform, WorldTransform};
use dirty::DirtySet;
use jobs::{Job, Jobs, Round};
use state::{Bridges, Edit};
use topmost::DownwardSearch;
use walk::Start;

/// The fewest rows that are worth a thread when looking for changed transforms.
const MIN_SCAN_ROWS: usize = 8192;

type Transforms<'w> = Query<
    'w,
    (Entity, &'static Transform, &'static mut WorldTransform),
    (Changed<Transform>, IncludeDisabled),
>;

type WithTransform<'w> = Query<'w, (), (With<Transform>, IncludeDisabled)>;

/// The buffers that [`propagate_transforms`] reuses between frames.
#[derive(Default)]
pub struct Buffers {
    dirty: DirtySet,
    walks: Walks,
}

#[derive(Default)]
struct Walks {
    jobs: Jobs,
    /// The starting points of the next round.
    starts: Vec<Start>,
    search: DownwardSearch,
}

/// Brings every [`WorldTransform`] up to date. Entities at rest cost nothing.
///
/// It runs in `PostUpdate`. It may be added to other stages too, since each change is computed only
/// once.
pub fn propagate_transforms(
    transforms: Transforms<'_>,
    with_transform: WithTransform<'_>,
    mut hierarchy: ResMut<Hierarchy>,
    mut buffers: Scratch<Buffers>,
    pool: &Pool,
) {
    let Buffers { dirty, walks } = &mut *buffers;
    let Hierarchy { links, propagation: state, .. } = &mut *hierarchy;
    let since = state.begin(transforms.tick());
    let mut changed = transforms.since(since);

    // An entity with no parent or children is computed at once, straight from its columns.
    let (bridges, lacks_bridge) = (&state.bridges, AtomicBool::new(false));
    let scan = changed.par_iter_mut().min_rows(MIN_SCAN_ROWS);
    scan.for_each_with(dirty, |dirty, (entity, local, world)| {
        if is_alone(entity, links) {
            world.0 = local.matrix();
            return;
        }
        dirty.push(entity);
        if links.target(entity).is_some_and(|it| !bridges.leads_to_transform(it, &with_transform)) {
            lacks_bridge.store(true, Relaxed);
        }
    });
    let already_bridged = if lacks_bridge.into_inner() { 0 } else { dirty.entities().len() };

    let (mut transforms, bridges) = (changed.since(Tick::NEVER), &mut state.bridges);
    for Edit { entity, lost_transform } in state.edits.drain(..) {
        if with_transform.contains(entity) {
            if !is_alone(entity, links) {
                dirty.insert(entity);
            } else if let Some((_, local, world)) = transforms.get_mut(entity) {
                world.0 = local.matrix();
            }
        } else if links.sources(entity).len() == 0 {
            bridges.remove(entity);
        } else if lost_transform || bridges.contains(entity) {
            // The entity is dirty, so the walk will find its anchor.
            bridges.set(entity, None);
            dirty.insert(entity);
        }
    }
    if dirty.entities().is_empty() {
        return;
    }

    for &entity in &dirty.entities()[already_bridged..] {
        bridges.add_above(entity, links, &with_transform);
    }
    Trees { transforms, with_transform, links, bridges, dirty }.compute_dirty(walks, pool);
    walks.jobs.finish().for_each(|Start { entity, anchor }| bridges.set(entity, anchor));
    dirty.clear();
}

#[inline]
fn is_alone(entity: Entity, links: &Relations<ChildOf>) -> bool {
    links.target(entity).is_none() && links.sources(entity).len() == 0
}

/// All that the searches and walks of one run use.
struct Trees<'a, 'w> {
    /// It passes every transform, changed or not.
    transforms: Transforms<'w>,
    with_transform: WithTransform<'a>,
    links: &'a Relations<ChildOf>,
    bridges: &'a Bridges,
    dirty: &'a DirtySet,
}

impl Trees<'_, '_> {
    #[inline]
    fn leads_to_transform(&self, entity: Entity) -> bool {
        self.bridges.leads_to_transform(entity, &self.with_transform)
    }

    /// Computes the dirty entities and their descendants. It takes `self` to prove that no item of
    /// the query is in use.
    fn compute_dirty(self, Walks { jobs, starts, search }: &mut Walks, pool: &Pool) {
        let dirty = self.dirty.entities();
        let round = jobs.first_round(dirty.len());
        jobs.run(round, dirty, pool, |Job { topmost, deep, output }, dirty, levels| {
            topmost.clear();
            self.search_up(dirty, topmost, deep);
            // SAFETY: each dirty entity is given to one job, and is topmost only if none of its
            // ancestors is dirty. So no job's subtrees hold another's start or anchor.
            unsafe { self.walk(topmost, round.budget, levels, output) }
        });
        jobs.gather(starts);
        // SAFETY: these are the tops of separate subtrees, which the walks above have left.
        unsafe { self.walk_in_rounds(jobs, starts, false, pool) };

        if jobs.used().iter().any(|job| !job.deep.is_empty()) {
            let deep = jobs.used().iter_mut().flat_map(|job| job.deep.drain(..));
            self.search_down(deep, search, starts);
            // A remembered anchor could be wrong if links were replaced without hooks.
            let is_serial = starts.iter().any(|start| {
                start.anchor.is_some() && start.anchor != self.links.target(start.entity)
            });
            // SAFETY: the search kept only entities that no walk from another reaches. Nor then
            // does one reach their parents, and with any other anchor only one thread is used.
            unsafe { self.walk_in_rounds(jobs, starts, is_serial, pool) };
        }
    }

    /// Computes `starts` and their descendants, and leaves `starts` empty.
    ///
    /// # Safety
    /// Unless `is_serial`, no walk from one start may reach another, or another's anchor.
    unsafe fn walk_in_rounds(
        &self,
        jobs: &mut Jobs,
        starts: &mut Vec<Start>,
        is_serial: bool,
        pool: &Pool,
    ) {
        while !starts.is_empty() {
            let round = if is_serial { Round::SERIAL } else { jobs.parallel_round(starts.len()) };
            // SAFETY: either there is one job, or the caller guarantees that the jobs keep apart.
            // That stays true when a start is replaced with some of its descendants.
            jobs.run(round, starts, pool, |job, starts, levels| unsafe {
                self.walk(starts, round.budget, levels, &mut job.output);
            });
            jobs.gather(starts);
        }
    }
}
