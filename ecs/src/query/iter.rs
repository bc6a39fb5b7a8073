//! A query's iterator over entities.

use std::mem::MaybeUninit;

use super::chunks::{Chunk, Chunks};
use super::data::Span;
use super::simd::call_inlined;
use super::{QueryData, QueryFilter};

/// A query's entities, one at a time.
///
/// Simple loops run on vectors. `for_each`, `fold` and what is built on them, such as `sum`, use
/// [wide ones](super::SimdLevel) wherever they are. A `for` loop uses them when it is
/// directly over the query, in a system that takes the query as a parameter.
pub struct Iter<'q, D: QueryData, F: QueryFilter = ()> {
    chunks: Chunks<'q, D, F>,
    /// The chunk that `next` is in.
    chunk: Option<Chunk<D::Fetch>>,
    /// That chunk's rows. It is initialised whenever `chunk` is set.
    cursor: MaybeUninit<D::Cursor>,
    /// The rows to give next, counted from the chunk's start: all of them, or one scattered row.
    row: usize,
    end: usize,
    /// The scattered rows that come after those.
    scattered: u64,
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
        let cursor = MaybeUninit::uninit();
        Self { chunks, chunk: None, cursor, row: 0, end: 0, scattered: 0, zeros: [0; 2] }
    }

    /// Finds more rows if `row` has reached `end`, and says whether there are any.
    #[inline(always)]
    fn advance(&mut self) -> bool {
        if self.row < self.end {
            return true;
        }
        if !F::WHOLE_TABLES && self.scattered != 0 {
            self.take_scattered_row();
        } else {
            std::hint::cold_path();
            call_inlined(|| self.start_chunk());
        }
        self.row < self.end
    }

    #[inline]
    fn start_chunk(&mut self) {
        let Some(chunk) = self.chunks.next() else { return };
        // SAFETY: `Chunks` carries the query's access, and yields each existing row once, with an
        // up-to-date fetch.
        self.cursor.write(D::cursor(unsafe { D::slice(chunk.fetch, chunk.span) }));
        self.chunk = Some(chunk);
        (self.row, self.end, self.scattered) = (0, chunk.span.len(), chunk.span.scattered);
        if self.scattered != 0 {
            self.take_scattered_row();
        }
    }

    #[inline(always)]
    fn take_scattered_row(&mut self) {
        self.row = take_lowest_bit(&mut self.scattered);
        self.end = self.row + 1;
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

    /// What `next` has left of its chunk. The span begins after the rows that were given.
    #[inline]
    fn unfinished(&self) -> Option<Chunk<D::Fetch>> {
        // `next` gives a scattered row as soon as it takes it, so at most one of these holds.
        let chunk = self.chunk.filter(|_| self.row < self.end || self.scattered != 0)?;
        let (start, scattered) =
            (chunk.span.start + self.row, self.scattered.unbounded_shr(self.row as u32));
        Some(Chunk { span: Span { start, scattered, ..chunk.span }, ..chunk })
    }
}

impl<'q, D: QueryData, F: QueryFilter> Iterator for Iter<'q, D, F> {
    type Item = D::Item<'q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // A debug build would never see through the call.
        let has_row = if cfg!(debug_assertions) { self.advance() } else { self.advance_opaquely() };
        if !has_row {
            std::hint::cold_path();
            return None;
        }
        let row = self.row;
        self.row = row + 1;
        // SAFETY: `advance` found that `row` is below `end`, so the cursor is initialised and its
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
        while self.advance() && skipped >= self.end - self.row {
            skipped -= self.end - self.row;
            self.row = self.end;
        }
        self.row = self.end.min(self.row.saturating_add(skipped));
        self.next()
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(self, sum: B, step: G) -> B {
        // The closure borrows the iterator. To copy it in takes as long as a loop over a few rows.
        let rest = &self;
        let work = move || {
            // Locals can stay in registers, which the closure's captures cannot.
            let (mut unfinished, mut chunks, mut sum) =
                (rest.unfinished(), rest.chunks.duplicate(), sum);
            let mut step = inlined_at_each_call::<F, _, _>(step);
            loop {
                let next = if unfinished.is_some() { unfinished.take() } else { chunks.next() };
                let Some(Chunk { fetch, mut span, .. }) = next else { return sum };
                // SAFETY: `Chunks` carries the query's access and yields each existing row once, with
                // an up-to-date fetch. The unfinished chunk excludes the rows already given.
                let slice = unsafe { D::slice(fetch, span) };
                if F::WHOLE_TABLES || span.scattered == 0 {
                    // SAFETY: the slice has `span.len()` rows.
                    sum = unsafe { D::fold(slice, span.len(), sum, &mut step) };
                } else {
                    let cursor = D::cursor(slice);
                    while span.scattered != 0 {
                        let row = take_lowest_bit(&mut span.scattered);
                        // SAFETY: each bit stands for a row of the slice, and is taken once.
                        sum = step(sum, unsafe { D::item(cursor, row) });
                    }
                }
            }
        };
        self.chunks.simd.run(work)
    }
}

/// Clears the lowest set bit, of which there must be one, and returns its index.
#[inline(always)]
fn take_lowest_bit(bits: &mut u64) -> usize {
    let index = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    index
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
