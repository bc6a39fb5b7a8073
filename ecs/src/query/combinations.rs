//! Visits every set of `K` distinct entities of a query: each pair, for instance.

use std::array;

use super::chunks::{Chunk, Chunks};
use super::data::Span;
use super::{Query, QueryData, QueryFilter, ReadOnlyData};

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// Each set of `K` distinct entities once, read-only. For entities `a`, `b` and `c` in the
    /// query's order, the pairs are `[a, b]`, `[a, c]` and `[b, c]`.
    #[inline]
    pub fn iter_combinations<const K: usize>(&self) -> Combinations<'_, D::ReadOnly, F, K> {
        Combinations(CombinationsMut::new(self.chunks.read_only()))
    }

    /// Like [`iter_combinations`](Self::iter_combinations), for writing.
    ///
    /// ```
    /// # use filbert_ecs::prelude::*;
    /// struct Position(f32);
    /// struct Force(f32);
    ///
    /// fn attract(mut bodies: Query<(&Position, &mut Force)>) {
    ///     bodies.iter_combinations_mut().for_each(|[(a, on_a), (b, on_b)]| {
    ///         on_a.0 += b.0 - a.0;
    ///         on_b.0 -= b.0 - a.0;
    ///     });
    /// }
    /// # let mut world = World::new();
    /// # let first = world.spawn_batch([0.0, 1.0, 5.0].map(|x| (Position(x), Force(0.0))))[0];
    /// # world.run_system(attract).unwrap();
    /// # assert_eq!(world.get::<Force>(first).unwrap().0, 6.0);
    /// ```
    #[inline]
    pub fn iter_combinations_mut<const K: usize>(&mut self) -> CombinationsMut<'_, D, F, K> {
        CombinationsMut::new(self.chunks.duplicate())
    }
}

/// The rows that one place of a combination has yet to take.
struct Remaining<'q, D: QueryData, F: QueryFilter> {
    /// What is left of a run that has been started.
    started: Option<(D::Fetch, Span)>,
    /// What is left of that run's chunk.
    chunk: Option<Chunk<D::Fetch>>,
    chunks: Chunks<'q, D, F>,
}

impl<D: QueryData, F: QueryFilter> Remaining<'_, D, F> {
    fn duplicate(&self) -> Self {
        Self { chunks: self.chunks.duplicate(), ..*self }
    }

    fn next_run(&mut self) -> Option<(D::Fetch, Span)> {
        self.started.take().or_else(|| {
            let mut chunk = self.chunk.take().or_else(|| self.chunks.next())?;
            let (rows, run) = (chunk.len(), chunk.take_run());
            self.chunk = (run.len() < rows).then_some(chunk);
            Some((chunk.fetch, run))
        })
    }

    fn next_row(&mut self) -> Option<(D::Fetch, Span)> {
        let (fetch, span) = self.next_run()?;
        let split = span.start + 1;
        self.started = (split < span.end).then_some((fetch, Span { start: split, ..span }));
        Some((fetch, Span { end: split, ..span }))
    }
}

/// Finds groups of combinations that differ only in their last entity. A group is one row for each
/// place but the last, which has a whole run. Each place's rows come after those of the place
/// before, so no row is in a group twice.
struct Groups<'q, D: QueryData, F: QueryFilter, const K: usize> {
    remaining: [Remaining<'q, D, F>; K],
    places: [Option<(D::Fetch, Span)>; K],
    /// The place that moves on next.
    moving: usize,
}

impl<D: QueryData, F: QueryFilter, const K: usize> Groups<'_, D, F, K> {
    #[inline]
    fn next(&mut self) -> Option<[(D::Fetch, Span); K]> {
        // If the places after the moving one don't fit, moving it further cannot help.
        while self.fill_from(self.moving).is_none() {
            self.moving = self.moving.checked_sub(1)?;
        }
        self.moving = K - 1;
        Some(self.places.map(|place| place.expect("every place was filled")))
    }

    /// Moves one place on, and puts each later place straight after the one before it.
    fn fill_from(&mut self, first: usize) -> Option<()> {
        for place in first..K - 1 {
            self.places[place] = Some(self.remaining[place].next_row()?);
            self.remaining[place + 1] = self.remaining[place].duplicate();
        }
        self.places[K - 1] = Some(self.remaining[K - 1].next_run()?);
        Some(())
    }
}

/// The result of [`Query::iter_combinations_mut`]. An entity is in many combinations, so this lends
/// one at a time and is not an `Iterator`.
#[must_use = "call `for_each`, or `fetch_next` in a `while let` loop"]
pub struct CombinationsMut<'q, D: QueryData, F: QueryFilter, const K: usize> {
    groups: Groups<'q, D, F, K>,
    /// The group that `fetch_next` is in.
    cursors: Option<[D::Cursor; K]>,
    /// The rows of its last place that are left, counted from the start of their run.
    rows: std::ops::Range<usize>,
}

impl<'q, D: QueryData, F: QueryFilter, const K: usize> CombinationsMut<'q, D, F, K> {
    #[inline]
    fn new(chunks: Chunks<'q, D, F>) -> Self {
        const { assert!(K > 0, "a combination has at least one entity") };
        let remaining = array::from_fn(|_| Remaining {
            started: None,
            chunk: None,
            chunks: chunks.duplicate(),
        });
        Self {
            groups: Groups { remaining, places: [None; K], moving: 0 },
            cursors: None,
            rows: 0..0,
        }
    }

    /// The next combination.
    #[inline]
    pub fn fetch_next(&mut self) -> Option<[D::Item<'_>; K]> {
        // SAFETY: the items borrow `self` mutably, so they are gone before it is used again.
        unsafe { self.next_unchecked() }
    }

    /// Calls `visit` on each combination. It is faster than a loop of `fetch_next`.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut([D::Item<'_>; K])) {
        // SAFETY: `visit` takes items of any lifetime, so it cannot keep them past its call.
        unsafe { self.fold_unchecked((), |(), items| visit(items)) }
    }

    /// # Safety
    /// The query outlives `'i`. Unless `D` only reads, no earlier item is still in use.
    #[inline]
    unsafe fn next_unchecked<'i>(&mut self) -> Option<[D::Item<'i>; K]> {
        if self.rows.is_empty() {
            std::hint::cold_path();
            let group = self.groups.next()?;
            // SAFETY: `Chunks` carries the query's access and gives existing rows with an up-to-date
            // fetch. A group's spans don't overlap, and no earlier item conflicts with them.
            self.cursors = Some(group.map(|(at, span)| D::cursor(unsafe { D::slice(at, span) })));
            self.rows = 0..group[K - 1].1.len();
        }
        let row = self.rows.next()?;
        // SAFETY: `rows` is empty until `cursors` is set.
        let cursors = unsafe { self.cursors.unwrap_unchecked() };
        // SAFETY: the last cursor's slice contains `row`, and the others have one row. They are
        // distinct rows, and the caller guarantees that no earlier item conflicts with them.
        Some(array::from_fn(|k| unsafe { D::item(cursors[k], if k == K - 1 { row } else { 0 }) }))
    }

    /// # Safety
    /// Unless `D` only reads, `step` keeps no item past its call.
    #[inline]
    unsafe fn fold_unchecked<B>(
        mut self,
        mut sum: B,
        mut step: impl FnMut(B, [D::Item<'q>; K]) -> B,
    ) -> B {
        // SAFETY: the query outlives `'q`, and `step` keeps no item that could conflict.
        while let Some(items) = (!self.rows.is_empty()).then(|| unsafe { self.next_unchecked() }) {
            sum = step(sum, items.expect("the group has rows left"));
        }
        while let Some(group) = self.groups.next() {
            // SAFETY: `Chunks` carries the query's access and gives existing rows with an up-to-date
            // fetch. A group's spans don't overlap, each is sliced once, and `step` keeps no item
            // that could conflict. All but the last have one row.
            sum = unsafe {
                let cursors: [_; K] = array::from_fn(|k| {
                    (k < K - 1).then(|| D::cursor(D::slice(group[k].0, group[k].1)))
                });
                // The query's own row loop tells the optimiser that the last place's columns alias
                // nothing else, so the other places' values can stay in registers.
                let (fetch, span) = group[K - 1];
                D::fold(D::slice(fetch, span), span.len(), sum, &mut |sum, last| {
                    let mut last = Some(last);
                    let item = |k: usize| match k < K - 1 {
                        true => D::item(cursors[k].unwrap_unchecked(), 0),
                        false => last.take().unwrap_unchecked(),
                    };
                    step(sum, array::from_fn(item))
                })
            };
        }
        sum
    }
}

/// The result of [`Query::iter_combinations`].
pub struct Combinations<'q, D: ReadOnlyData, F: QueryFilter, const K: usize>(
    CombinationsMut<'q, D, F, K>,
);

impl<'q, D: ReadOnlyData, F: QueryFilter, const K: usize> Iterator for Combinations<'q, D, F, K> {
    type Item = [D::Item<'q>; K];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the query is borrowed for `'q`, and `D` only reads.
        unsafe { self.0.next_unchecked() }
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(self, sum: B, step: G) -> B {
        // SAFETY: `D` only reads.
        unsafe { self.0.fold_unchecked(sum, step) }
    }
}
