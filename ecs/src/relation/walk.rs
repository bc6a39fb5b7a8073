//! Following links to any depth, with no recursion, and stopping at cycles.

use rustc_hash::FxHashSet;

use super::lists::Cursor;
use super::{Related, Relation, Relations};
use crate::Entity;

/// Follows the only target of each entity, and gives no entity twice.
///
/// It finds a cycle by Floyd's method, which needs no memory. It borrows nothing, so the world may
/// be used between steps.
pub(crate) struct Ascent {
    start: Entity,
    current: Entity,
    steps: usize,
    /// Twice as far along as `current`, until it reaches the end or meets `current` in a cycle.
    hare: Option<Entity>,
    /// The first entity that would be given twice, as far as is known.
    stop: Entity,
}

impl Ascent {
    #[inline]
    pub fn new(start: Entity) -> Self {
        Self { start, current: start, steps: 0, hare: Some(start), stop: start }
    }

    #[inline]
    pub fn next<R: Relation>(&mut self, relations: &Relations<R>) -> Option<Entity> {
        let up = |entity| relations.target(entity);
        self.current = up(self.current).filter(|&next| next != self.stop)?;
        if !R::ACYCLIC {
            self.steps += 1;
            self.hare = self.hare.and_then(up).and_then(up);
            if self.hare.take_if(|hare| *hare == self.current).is_some() {
                // The cycle's entrance is as far from here as it is from the start.
                let from = |entity| std::iter::successors(Some(entity), |&entity| up(entity));
                let mut pairs = from(self.start).zip(from(self.current)).take(self.steps + 1);
                self.stop = pairs.find(|(a, b)| a == b)?.0;
            }
        }
        Some(self.current)
    }
}

/// A depth-first search of a kind with many targets, where several paths may reach one entity.
#[derive(Default)]
struct Search<'a> {
    stack: Vec<Related<'a>>,
    seen: FxHashSet<Entity>,
}

impl<'a> Search<'a> {
    /// The entity after `last` in a search from `start`, and its depth.
    fn next(
        &mut self,
        start: Entity,
        last: Entity,
        neighbours: impl Fn(Entity) -> Related<'a>,
    ) -> Option<(Entity, usize)> {
        self.stack.extend(Some(neighbours(last)).filter(|it| it.len() != 0));
        loop {
            match self.stack.last_mut()?.find(|&it| it != start && self.seen.insert(it)) {
                Some(entity) => return Some((entity, self.stack.len())),
                None => self.stack.pop(),
            };
        }
    }
}

/// A walk down a tree remembers its place on this many levels. Below them it looks its place up
/// again after each subtree, so it needs no memory at any depth.
const REMEMBERED_LEVELS: usize = 16;

impl<R: Relation> Relations<R> {
    /// The target of `source`, that entity's target, and so on. If the kind has many targets, they
    /// are followed depth first.
    ///
    /// Each entity comes once and `source` never does, even in a cycle.
    #[inline]
    pub fn ancestors(&self, source: Entity) -> impl Iterator<Item = Entity> {
        let (mut ascent, mut search) = (Ascent::new(source), Search::default());
        let mut last = source;
        let next = move || {
            last = match R::MANY_TARGETS {
                true => search.next(source, last, |entity| self.targets(entity))?.0,
                false => ascent.next(self)?,
            };
            Some(last)
        };
        std::iter::from_fn(next).fuse()
    }

    /// The sources of `target`, each followed by its own descendants.
    ///
    /// Each entity comes once and `target` never does, even in a cycle.
    #[inline]
    pub fn descendants(&self, target: Entity) -> impl Iterator<Item = Entity> {
        self.descendants_with_depth(target).map(|(entity, _)| entity)
    }

    /// Like [`descendants`](Self::descendants), with how many links were followed to reach each.
    #[inline]
    pub fn descendants_with_depth(&self, target: Entity) -> impl Iterator<Item = (Entity, usize)> {
        let (mut search, mut last) = (Search::default(), (target, 0));
        let mut cursors = [Cursor::default(); REMEMBERED_LEVELS];
        let next = move || {
            last = match R::MANY_TARGETS {
                true => search.next(target, last.0, |entity| self.sources(entity))?,
                false => self.next_in_tree(target, last, &mut cursors)?,
            };
            Some(last)
        };
        std::iter::from_fn(next).fuse()
    }

    /// The next step of a depth-first walk, in a kind with one target. The only cycle that it can
    /// meet passes through `root`.
    #[inline]
    fn next_in_tree(
        &self,
        root: Entity,
        (entity, mut depth): (Entity, usize),
        cursors: &mut [Cursor; REMEMBERED_LEVELS],
    ) -> Option<(Entity, usize)> {
        if depth >= REMEMBERED_LEVELS {
            if let Some(next) = self.next_in_deep_tree(root, (entity, depth)) {
                return Some(next);
            }
            depth = REMEMBERED_LEVELS;
        } else if let Some(start) = self.sources.start_of(entity) {
            cursors[depth] = start;
            depth += 1;
        }
        loop {
            match self.sources.chunks.advance(&mut cursors[depth.checked_sub(1)?]) {
                Some(next) if !R::ACYCLIC && next == root => {}
                Some(next) => return Some((next, depth)),
                None => depth -= 1,
            }
        }
    }

    /// The next step of that walk, unless it leads back up to the remembered levels.
    fn next_in_deep_tree(
        &self,
        root: Entity,
        (mut entity, mut depth): (Entity, usize),
    ) -> Option<(Entity, usize)> {
        if let Some(child) = self.sources(entity).find(|&child| child != root) {
            return Some((child, depth + 1));
        }
        while depth > REMEMBERED_LEVELS {
            let parent = self.target(entity)?;
            match self.source_after(entity, parent) {
                Some(next) if next == root => entity = next,
                Some(next) => return Some((next, depth)),
                None => (entity, depth) = (parent, depth - 1),
            }
        }
        None
    }

    /// Whether a link from `source` to `target` would close a cycle.
    ///
    /// It searches up from the target and down from the source by turns, so it costs only as much
    /// as the shorter of the two searches.
    #[inline]
    pub fn would_cycle(&self, source: Entity, target: Entity) -> bool {
        if self.sources(source).len() == 0 {
            return source == target;
        }
        let mut steps = self.descendants(source).zip(self.ancestors(target));
        source == target || steps.any(|(below, above)| below == target || above == source)
    }

    /// A link that is in a cycle or leads to one, if there is a cycle. It takes linear time.
    pub(super) fn link_below_cycle(&self) -> Option<(Entity, Entity)> {
        let entities = || (0..self.extent()).filter_map(|index| self.entity_at(index));
        // An entity is free of cycles once all of its targets are known to be.
        let mut unknown = vec![0; self.extent()];
        entities().for_each(|entity| unknown[entity.index() as usize] = self.targets(entity).len());
        let mut free: Vec<_> = entities().filter(|&it| self.target(it).is_none()).collect();
        while let Some(target) = free.pop() {
            for source in self.sources(target) {
                let count = &mut unknown[source.index() as usize];
                *count -= 1;
                free.extend((*count == 0).then_some(source));
            }
        }
        let mut links = self.iter().map(|(source, _, target)| (source, target));
        links.find(|(_, target)| unknown[target.index() as usize] != 0)
    }
}
