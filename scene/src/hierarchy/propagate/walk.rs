//! Computes subtrees level by level.
//!
//! Listing a level and computing it are separate loops. So the second knows which entities come
//! next, and has their rows loaded while it multiplies.
#![allow(unsafe_code)]

use filbert_ecs::Entity;
use filbert_ecs::hint::prefetch;
use glam::Affine3A;

use super::Trees;

/// How many entities ahead to prefetch. Computing this many takes about as long as a cache miss.
const PREFETCH_DISTANCE: usize = 16;

/// An entity from which a walk starts.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub entity: Entity,
    /// The nearest ancestor with a world transform, which is already up to date.
    pub anchor: Option<Entity>,
}

/// An entity that has been computed, and what it passes on to its children.
#[derive(Clone, Copy)]
struct Parent {
    entity: Entity,
    /// The children's anchor, and its world matrix if there is one.
    anchor: Option<Entity>,
    matrix: Affine3A,
}

/// The lists that a walk works in. A thread reuses them, so that they stay in its cache.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Levels {
    /// The level to compute: each entity, with its parent's place in `parents`.
    level: Vec<(Entity, usize)>,
    parents: Vec<Parent>,
    next_parents: Vec<Parent>,
}

impl Levels {
    /// How many entities and parents it has room for.
    pub fn capacity(&self) -> (usize, usize) {
        (self.level.capacity(), self.parents.capacity().max(self.next_parents.capacity()))
    }

    /// Makes room for this many entities and parents.
    pub fn reserve(&mut self, (entities, parents): (usize, usize)) {
        self.level.reserve_exact(entities);
        self.parents.reserve_exact(parents);
        self.next_parents.reserve_exact(parents);
    }
}

/// What walks leave behind.
#[derive(Default)]
pub(super) struct Output {
    /// What has been reached, but left for another walk.
    pub left: Vec<Start>,
    /// The bridges that have been visited.
    pub bridges: Vec<Start>,
    /// How many entities have been visited.
    pub visited: usize,
}

impl Trees<'_, '_> {
    /// Computes `starts` and up to `budget` of their descendants.
    ///
    /// # Safety
    /// During the call, no other thread may use the world transforms of `starts` or of the
    /// descendants that the walk reaches, or write those of their anchors.
    pub(super) unsafe fn walk(
        &self,
        starts: &[Start],
        budget: usize,
        levels: &mut Levels,
        output: &mut Output,
    ) {
        // SAFETY: the caller keeps other threads from the starts, their subtrees and their anchors.
        self.transforms.with_simd(|| unsafe { self.walk_levels(starts, budget, levels, output) });
    }

    /// # Safety
    /// The same as for [`walk`](Self::walk).
    #[inline(always)]
    unsafe fn walk_levels(
        &self,
        starts: &[Start],
        mut budget: usize,
        levels: &mut Levels,
        output: &mut Output,
    ) {
        let Levels { level, parents, next_parents } = levels;
        for &Start { entity, anchor } in starts {
            if parents.last().is_none_or(|parent| parent.anchor != anchor) {
                let world = anchor.and_then(|anchor| self.transforms.get(anchor));
                let matrix = world.map_or(Affine3A::IDENTITY, |(_, _, world)| world.0);
                parents.push(Parent { entity: Entity::DANGLING, anchor, matrix });
            }
            level.push((entity, parents.len() - 1));
        }
        while !level.is_empty() {
            // SAFETY: the level holds only starts or their descendants, which the caller has kept
            // from other threads.
            unsafe { self.compute(level, parents, next_parents, &mut output.bridges) };
            output.visited += level.len();
            level.clear();
            parents.clear();
            std::mem::swap(parents, next_parents);
            for (index, &Parent { entity, anchor, .. }) in parents.iter().enumerate() {
                let children = self.links.sources(entity);
                if let Some(rest) = budget.checked_sub(children.len()) {
                    budget = rest;
                    children.for_each(|child| level.push((child, index)));
                } else {
                    children.for_each(|entity| output.left.push(Start { entity, anchor }));
                }
            }
        }
        parents.clear();
    }

    /// Computes one level, and adds to `next_parents` those of its entities that have children.
    ///
    /// # Safety
    /// During the call, no other thread may use the world transforms of the level's entities.
    #[inline(always)]
    unsafe fn compute(
        &self,
        level: &[(Entity, usize)],
        parents: &[Parent],
        next_parents: &mut Vec<Parent>,
        bridges: &mut Vec<Start>,
    ) {
        for (index, &(entity, parent)) in level.iter().enumerate() {
            // Entities with consecutive indices mostly have consecutive rows, and need no hint.
            if let Some(&[(before, _), (ahead, _)]) =
                level.get(index + PREFETCH_DISTANCE..).and_then(<[_]>::first_chunk)
                && ahead.index() != before.index() + 1
                && let Some((_, local, world)) = self.transforms.get(ahead)
            {
                // Each of the two may straddle two cache lines.
                prefetch(&local.translation);
                prefetch(&local.scale);
                prefetch(&world.0.matrix3);
                prefetch(&world.0.translation);
            }
            let parent = &parents[parent];
            // SAFETY: the caller guarantees that no other thread uses this entity's world
            // transform, and this thread holds no other item of the query.
            let own =
                if let Some((_, local, world)) = unsafe { self.transforms.get_unchecked(entity) } {
                    let matrix = match parent.anchor {
                        Some(_) => local.matrix_under(&parent.matrix),
                        None => local.matrix(),
                    };
                    world.0 = matrix;
                    Parent { entity, anchor: Some(entity), matrix }
                } else if self.leads_to_transform(entity) {
                    bridges.push(Start { entity, anchor: parent.anchor });
                    Parent { entity, ..*parent }
                } else {
                    continue;
                };
            let children = self.links.sources(entity);
            if children.len() != 0 {
                children.prefetch();
                next_parents.push(own);
            }
        }
    }
}
