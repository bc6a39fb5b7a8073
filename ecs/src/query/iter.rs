//! A query's iterator over entities.

use std::mem::MaybeUninit;

use super::chunks::{Chunk, Chunks};
use super::data::{Span, item_at};
use super::simd::{call_inlined, dispatch_simd};
use super::{QueryData, QueryFilter};

/// A query's entities, one at a time.
///
/// Simple loops run on vectors. `for_each`, `fold` and what is built on them, such as `sum`, use
/// the world's [`SimdLevel`](super::SimdLevel) wherever they are. A `for` loop uses it when it is
/// directly over the query, in a system that takes the query as a parameter.
pub struct Iter<'q, D: QueryData, F: QueryFilter = ()> {
    chunks: Chunks<'q, D, F>,
    /// The chunk that `next` is in, less the scattered rows that it has taken.
    chunk: Option<Chunk<D::Fetch>>,
    /// The rows that `next` is in: the whole chunk, or one of its scattered rows. It is initialised
    /// whenever `row` is below `len`.
    cursor: MaybeUninit<D::Cursor>,
    /// The next of the cursor's rows.
    row: usize,
    len: usize,
    /// See `advance_opaquely`.
    zeros: [u8; 2],
}

// SAFETY: the iterator stands for the items that it has yet to give, which may be sent. Besides the
// cursor, which points to those items, it holds only shared references to `Sync` values and copies.
unsafe impl<'q, D: QueryData<Item<'q>: Send>, F: QueryFilter> Send for Iter<'q, D, F> {}
// SAFETY: a shared iterator gives no item and never uses its cursor. It only reads tables' lengths.
unsafe impl<D: QueryData, F: QueryFilter> Sync for Iter<'_, D, F> {}

impl<'q, D: QueryData, F: QueryFilter> Iter<'q, D, F> {
    #[inline]
    pub(super) fn new(chunks: Chunks<'q, D, F>) -> Self {
        Self { chunks, chunk: None, cursor: MaybeUninit::uninit(), row: 0, len: 0, zeros: [0; 2] }
    }

    /// Moves the cursor on if it has no rows left, and says whether it then has one.
    #[inline(always)]
    fn advance(&mut self) -> bool {
        if self.row < self.len {
            return true;
        }
        if F::WHOLE_TABLES || self.chunk.is_none_or(|chunk| chunk.scattered == 0) {
            self.chunk = self.chunks.next();
        }
        let Some(chunk) = &mut self.chunk else { return false };
        let is_dense = F::WHOLE_TABLES || chunk.scattered == 0;
        let span = if is_dense { chunk.span } else { chunk.take_row() };
        // SAFETY: `Chunks` carries the query's access, and yields each existing row once, with an
        // up-to-date fetch. `take_row` gives each of a chunk's scattered rows once.
        self.cursor.write(D::cursor(unsafe { D::slice(chunk.fetch, span) }));
        (self.row, self.len) = (0, span.len());
        // This is always true. If the optimiser knew that, it would join this path with the first.
        self.len != 0
    }

    /// Calls `advance` in a way that lets the optimiser vectorise a `for` loop.
    ///
    /// A `for` loop is one flat loop that now and then moves to another table, and only a loop
    /// within a loop can be vectorised. LLVM finds the two loops if `advance` comes after the body.
    /// It moves a loop's test to the end only if the test has no branches, so `advance` must stay
    /// an unknown call until then. Reading a byte out of a wider store takes a later pass to see
    /// through, and then the call is inlined. If a compiler ever orders its passes otherwise, only
    /// speed is lost, and the `for_loop` benchmark shows it.
    #[inline(always)]
    fn advance_opaquely(&mut self) -> bool {
        self.zeros = [0; 2];
        let advance: fn(&mut Self) -> bool =
            if self.zeros[1] == 0 { Self::advance } else { |_| false };
        advance(self)
    }

    /// What `next` has left of its chunk.
    #[inline]
    fn unfinished(&self) -> Option<Chunk<D::Fetch>> {
        let chunk = self.chunk?;
        if self.row < self.len {
            // The cursor is on the whole chunk, since `next` takes a scattered row at once.
            let span = Span { start: chunk.span.start + self.row, ..chunk.span };
            return Some(Chunk { span, ..chunk });
        }
        (chunk.scattered != 0).then_some(chunk)
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for Iter<'q, D, F> {
    type Item = D::Item<'q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // A debug build would never see through the call.
        let has_row = if cfg!(debug_assertions) { self.advance() } else { self.advance_opaquely() };
        if !has_row {
            return None;
        }
        let row = self.row;
        self.row = row + 1;
        // SAFETY: `advance` found that `row` is below `len`, so the cursor is initialised and its
        // slice has this row. `self.row` has moved on, so the row is given once.
        Some(unsafe { D::item(self.cursor.assume_init(), row) })
    }

    /// It is exact unless the filter tests each row. It visits each table that is left.
    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let known = self.unfinished().map_or(0, |chunk| chunk.len());
        let most = known + self.chunks.rows_left();
        (if F::WHOLE_TABLES { most } else { known }, Some(most))
    }

    #[inline]
    fn count(self) -> usize {
        self.unfinished().into_iter().chain(self.chunks).map(|chunk| chunk.len()).sum()
    }

    #[inline]
    fn nth(&mut self, mut skipped: usize) -> Option<Self::Item> {
        while self.advance() && skipped >= self.len - self.row {
            skipped -= self.len - self.row;
            self.row = self.len;
        }
        self.row = self.len.min(self.row.saturating_add(skipped));
        self.next()
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(self, mut sum: B, step: G) -> B {
        let (mut unfinished, mut chunks) = (self.unfinished(), self.chunks);
        let level = chunks.simd;
        let work = move || {
            let mut step = inlined_at_each_call::<F, _, _>(step);
            loop {
                let next = if unfinished.is_some() { unfinished.take() } else { chunks.next() };
                let Some(mut chunk) = next else { return sum };
                let Chunk { fetch, span, .. } = chunk;
                if F::WHOLE_TABLES || chunk.scattered == 0 {
                    // SAFETY: `Chunks` carries the query's access and yields each existing row
                    // once, with an up-to-date fetch. The unfinished chunk excludes the rows already
                    // given, and the slice has `span.len()` rows.
                    sum = unsafe { D::fold(D::slice(fetch, span), span.len(), sum, &mut step) };
                } else {
                    while chunk.scattered != 0 {
                        // SAFETY: `Chunks` carries the query's access and yields each existing row
                        // once, with an up-to-date fetch. `take_row` gives each row once.
                        sum = step(sum, unsafe { item_at::<D>(fetch, chunk.take_row()) });
                    }
                }
            }
        };
        // SAFETY: the level is the world's, which is always one that the CPU supports.
        unsafe { dispatch_simd(level, work) }
    }
}

/// Has `step` inlined into both of the loops that a filter of rows needs.
#[inline(always)]
fn inlined_at_each_call<F: QueryFilter, B, T>(
    mut step: impl FnMut(B, T) -> B,
) -> impl FnMut(B, T) -> B {
    #[inline(always)]
    move |sum, item| {
        if F::WHOLE_TABLES { step(sum, item) } else { call_inlined(|| step(sum, item)) }
    }
}
