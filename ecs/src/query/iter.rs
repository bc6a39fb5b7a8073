//! A query's iterators, by entity and by slice.

use super::data::Span;
use super::rows::dispatch_simd;
use super::runs::Runs;
use super::{QueryData, QueryFilter};

/// A query's entities, one at a time. `for_each` and `fold` use AVX2 where the CPU has it.
pub struct Iter<'q, D: QueryData, F: QueryFilter = ()> {
    runs: Runs<'q, D, F>,
    /// The run that `next` is in.
    run: Option<(D::Fetch, Span, D::Cursor)>,
    /// The rows of that run that are left, counted from its start.
    rows: std::ops::Range<usize>,
}

impl<'q, D: QueryData, F: QueryFilter> Iter<'q, D, F> {
    #[inline]
    pub(super) fn new(runs: Runs<'q, D, F>) -> Self {
        Self { runs, run: None, rows: 0..0 }
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for Iter<'q, D, F> {
    type Item = D::Item<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rows.is_empty() {
            let (fetch, span) = self.runs.next()?;
            // SAFETY: `Runs` carries the query's access, and yields each existing row once, with an
            // up-to-date fetch.
            self.run = Some((fetch, span, D::cursor(unsafe { D::slice(fetch, span) })));
            self.rows = 0..span.len();
        }
        let row = self.rows.next()?;
        // SAFETY: `rows` is empty until `run` is set, so `run` is `Some`. `rows` yields each index
        // of that run's slice once.
        Some(unsafe { D::item(self.run.unwrap_unchecked().2, row) })
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(self, mut sum: B, mut step: G) -> B {
        let Self { mut runs, run, rows } = self;
        let use_avx2 = runs.use_avx2;
        let unfinished = run.filter(|_| !rows.is_empty());
        let unfinished = unfinished
            .map(|(fetch, span, _)| (fetch, Span { start: span.start + rows.start, ..span }));
        let work = move || {
            let mut next = unfinished.or_else(|| runs.next());
            while let Some((fetch, span)) = next {
                // SAFETY: `Runs` carries the query's access and yields each existing row once, with
                // an up-to-date fetch. The unfinished span excludes the rows already yielded, and
                // the slice has `span.len()` rows.
                sum = unsafe { D::fold(D::slice(fetch, span), span.len(), sum, &mut step) };
                next = runs.next();
            }
            sum
        };
        // SAFETY: the world sets `use_avx2` only if the CPU has AVX2.
        unsafe { dispatch_simd(use_avx2, work) }
    }
}

/// A query's columns, one run of consecutive rows at a time. Runs are never empty.
pub struct Slices<'q, D: QueryData, F: QueryFilter = ()>(Runs<'q, D, F>);

impl<'q, D: QueryData, F: QueryFilter> Slices<'q, D, F> {
    #[inline]
    pub(super) fn new(runs: Runs<'q, D, F>) -> Self {
        Self(runs)
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for Slices<'q, D, F> {
    type Item = D::Slice<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: `Runs` carries the query's access, and yields each existing row once, with an
        // up-to-date fetch.
        self.0.next().map(|(fetch, span)| unsafe { D::slice(fetch, span) })
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(self, mut sum: B, mut step: G) -> B {
        let use_avx2 = self.0.use_avx2;
        let work = move || {
            for slice in self {
                sum = step(sum, slice);
            }
            sum
        };
        // SAFETY: the world sets `use_avx2` only if the CPU has AVX2.
        unsafe { dispatch_simd(use_avx2, work) }
    }
}
