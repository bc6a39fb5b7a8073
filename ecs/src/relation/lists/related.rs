//! Iterates over one list.

use std::iter::FusedIterator;
use std::slice;

use super::Chunk;
use crate::Entity;

/// An iterator over a target's sources, or a source's targets, in order.
#[derive(Clone, Default)]
pub struct Related<'a> {
    pub(super) front: slice::Iter<'a, Entity>,
    pub(super) back: slice::Iter<'a, Entity>,
    pub(super) chunks: &'a [Chunk],
    /// The first and last of the chunks between `front` and `back`, and how many entities they hold.
    pub(super) first: u32,
    pub(super) last: u32,
    pub(super) between: usize,
}

impl<'a> Related<'a> {
    #[inline]
    pub(in crate::relation) fn of_one(entity: Option<&'a Entity>) -> Self {
        Self { front: entity.map_or(&[][..], slice::from_ref).iter(), ..Self::default() }
    }

    /// Asks the processor to start loading the next entities. It speeds up a walk that knows some
    /// time beforehand which lists it will read, and changes no result.
    #[inline]
    pub fn prefetch(&self) {
        self.chunks.get(self.first as usize).into_iter().for_each(crate::hint::prefetch);
    }

    /// Replaces `front` with the next entities, and says whether there were any.
    #[inline]
    fn refill_front(&mut self) -> bool {
        if self.between == 0 {
            self.front = std::mem::take(&mut self.back);
            return self.front.len() != 0;
        }
        let chunk = &self.chunks[self.first as usize];
        (self.front, self.first) = (chunk.as_slice().iter(), chunk.next);
        self.between -= chunk.len as usize;
        true
    }
}

impl Iterator for Related<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        if self.front.len() == 0 && !self.refill_front() {
            return None;
        }
        self.front.next().copied()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.front.len() + self.between + self.back.len();
        (len, Some(len))
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }

    #[inline]
    fn last(mut self) -> Option<Entity> {
        self.next_back()
    }

    fn nth(&mut self, mut skipped: usize) -> Option<Entity> {
        while skipped >= self.front.len() {
            skipped -= self.front.len();
            if !self.refill_front() {
                return None;
            }
        }
        self.front.nth(skipped).copied()
    }

    #[inline]
    fn fold<B, F: FnMut(B, Entity) -> B>(mut self, mut folded: B, mut fold: F) -> B {
        while self.front.len() != 0 || self.refill_front() {
            folded = std::mem::take(&mut self.front).copied().fold(folded, &mut fold);
        }
        folded
    }
}

impl DoubleEndedIterator for Related<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Entity> {
        if self.back.len() == 0 && self.between != 0 {
            let chunk = &self.chunks[self.last as usize];
            (self.back, self.last) = (chunk.as_slice().iter(), chunk.previous);
            self.between -= chunk.len as usize;
        }
        self.back.next_back().or_else(|| self.front.next_back()).copied()
    }
}

impl ExactSizeIterator for Related<'_> {}

impl FusedIterator for Related<'_> {}

impl std::fmt::Debug for Related<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
