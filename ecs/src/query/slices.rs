//! A query's iterator over slices of its columns.

use super::chunks::{Chunk, Chunks};
use super::data::Span;
use super::{QueryData, QueryFilter};

/// A query's columns, one run of consecutive rows at a time. Runs are never empty.
pub struct Slices<'q, D: QueryData, F: QueryFilter = ()> {
    chunks: Chunks<'q, D, F>,
    /// A chunk that still has rows to give.
    unfinished: Option<Chunk<D::Fetch>>,
}

impl<'q, D: QueryData, F: QueryFilter> Slices<'q, D, F> {
    #[inline]
    pub(super) fn new(chunks: Chunks<'q, D, F>) -> Self {
        Self { chunks, unfinished: None }
    }

    #[inline]
    fn next_run(&mut self) -> Option<(D::Fetch, Span)> {
        if F::WHOLE_TABLES {
            return self.chunks.next().map(|chunk| (chunk.fetch, chunk.span));
        }
        let mut chunk = self.unfinished.take().or_else(|| self.chunks.next())?;
        let (table, fetch, mut run) = (chunk.table, chunk.fetch, chunk.take_run());
        // A run that reaches the end of its block may go on into the next.
        while run.end == chunk.span.end {
            let Some(next) = self.chunks.next() else { break };
            chunk = next;
            let more = chunk.take_run();
            if chunk.table != table || more.start != run.end {
                self.unfinished = Some(next);
                return Some((fetch, run));
            }
            run.end = more.end;
        }
        self.unfinished = (chunk.span.scattered != 0).then_some(chunk);
        Some((fetch, run))
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for Slices<'q, D, F> {
    type Item = D::Slice<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: `Chunks` carries the query's access, and yields each existing row once, with an
        // up-to-date fetch. Each of those rows is in one run.
        self.next_run().map(|(fetch, span)| unsafe { D::slice(fetch, span) })
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(self, mut sum: B, mut step: G) -> B {
        let simd = self.chunks.simd;
        let work = move || {
            for slice in self {
                sum = step(sum, slice);
            }
            sum
        };
        simd.run(work)
    }
}
