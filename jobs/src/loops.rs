//! Parallel loops, reductions and `join`. All are built on one job, which hands out indices.

use std::ops::Range;

use crate::Pool;
use crate::board::{Job, JobBoard};
use crate::panics::FirstPanic;
use crate::sync::atomic::AtomicUsize;
use crate::sync::atomic::Ordering::Relaxed;
use crate::sync::{Mutex, lock};

/// Each claim takes `1 / (threads * SHARES)` of the remaining indices. Batches shrink towards the
/// end, so there are few claims and the threads still finish together.
const SHARES: usize = 4;

/// A reduction keeps this many partial results at a time.
const PARTIALS: usize = 256;

/// Partial results up to this size wait on the stack.
const SMALL_PARTIAL_BYTES: usize = 128;

impl Pool {
    /// Calls `f` once with each index below `count`, in no set order.
    ///
    /// If several calls panic, the caller gets the panic of the lowest index.
    #[inline]
    pub fn for_each(&self, count: usize, f: impl Fn(usize) + Sync) {
        let run = |indices: Range<usize>| indices.for_each(&f);
        match self.board() {
            Some(board) if count > 1 => ParallelFor::run(board, self.threads(), count, &run),
            _ => run(0..count),
        }
    }

    /// Calls `f` with `0..grain`, `grain..2 * grain` and so on up to `len`, in no set order.
    ///
    /// The ranges are the same on every pool. A grain of 0 counts as 1.
    #[inline]
    pub fn for_each_range(&self, len: usize, grain: usize, f: impl Fn(Range<usize>) + Sync) {
        let ranges = Ranges::new(len, grain);
        self.for_each(ranges.count(), |index| f(ranges.get(index)));
    }

    /// Calls `f` with each chunk of `grain` items and the chunk's offset, in no set order.
    #[inline]
    #[allow(unsafe_code)]
    pub fn for_each_chunk_mut<T: Send>(
        &self,
        items: &mut [T],
        grain: usize,
        f: impl Fn(usize, &mut [T]) + Sync,
    ) {
        struct Items<T>(*mut T);
        // SAFETY: threads use the pointer only to take disjoint `&mut [T]` chunks. Each item is
        // therefore reached by one thread, which needs only `T: Send`.
        unsafe impl<T: Send> Sync for Items<T> {}

        let len = items.len();
        let items = &Items(items.as_mut_ptr());
        self.for_each_range(len, grain, move |range| {
            // SAFETY: the ranges lie within the slice, don't overlap and come once each, and the
            // slice stays exclusively borrowed until every call has returned.
            let chunk =
                unsafe { std::slice::from_raw_parts_mut(items.0.add(range.start), range.len()) };
            f(range.start, chunk);
        });
    }

    /// Maps the ranges of [`for_each_range`](Self::for_each_range) in parallel, and combines the
    /// results from left to right on the calling thread. Returns `None` if `len` is 0.
    ///
    /// The grouping depends only on `len` and `grain`, so float sums have the same bits on every
    /// pool. Allocates only if `T` is larger than 128 bytes.
    pub fn reduce<T: Send>(
        &self,
        len: usize,
        grain: usize,
        map: impl Fn(Range<usize>) -> T + Sync,
        combine: impl FnMut(T, T) -> T,
    ) -> Option<T> {
        let ranges = Ranges::new(len, grain);
        let count = ranges.count();
        let map = |index| map(ranges.get(index));
        if count <= 1 || self.threads() == 1 {
            (0..count).map(map).reduce(combine)
        } else if size_of::<T>() <= SMALL_PARTIAL_BYTES {
            self.reduce_on_stack(count, map, combine)
        } else {
            let mut partials: Vec<_> = (0..count.min(PARTIALS)).map(|_| None).collect();
            self.reduce_through(&mut partials, count, map, combine)
        }
    }

    // Not inlined, so that a large `T` never reserves the array in its caller's frame.
    #[inline(never)]
    fn reduce_on_stack<T: Send>(
        &self,
        count: usize,
        map: impl Fn(usize) -> T + Sync,
        combine: impl FnMut(T, T) -> T,
    ) -> Option<T> {
        self.reduce_through(&mut [const { None }; PARTIALS], count, map, combine)
    }

    fn reduce_through<T: Send>(
        &self,
        partials: &mut [Option<T>],
        count: usize,
        map: impl Fn(usize) -> T + Sync,
        mut combine: impl FnMut(T, T) -> T,
    ) -> Option<T> {
        let mut total = None;
        for first in (0..count).step_by(partials.len()) {
            let wave_len = partials.len().min(count - first);
            let wave = &mut partials[..wave_len];
            self.for_each_chunk_mut(wave, 1, |offset, cell| cell[0] = Some(map(first + offset)));
            let results = wave.iter_mut().filter_map(Option::take);
            total = total.into_iter().chain(results).reduce(&mut combine);
        }
        total
    }

    /// Runs `a` and `b`, side by side if a thread is free, and returns both results.
    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.threads() == 1 {
            return (a(), b());
        }
        let (a, b) = (Call::new(a), Call::new(b));
        self.for_each(2, |side| if side == 0 { a.run() } else { b.run() });
        (a.result(), b.result())
    }
}

/// `0..len` cut into ranges of `grain`.
#[derive(Clone, Copy)]
struct Ranges {
    len: usize,
    grain: usize,
}

impl Ranges {
    #[inline]
    fn new(len: usize, grain: usize) -> Self {
        Self { len, grain: grain.max(1) }
    }

    #[inline]
    fn count(self) -> usize {
        self.len.div_ceil(self.grain)
    }

    #[inline]
    fn get(self, index: usize) -> Range<usize> {
        let start = index * self.grain;
        start..start + self.grain.min(self.len - start)
    }
}

/// One side of a `join`: a closure that any thread may run once, and then its result.
struct Call<F, T> {
    closure: Mutex<Option<F>>,
    result: Mutex<Option<T>>,
}

impl<F: FnOnce() -> T, T> Call<F, T> {
    fn new(closure: F) -> Self {
        Self { closure: Mutex::new(Some(closure)), result: Mutex::new(None) }
    }

    fn run(&self) {
        let closure = lock(&self.closure).take();
        let result = closure.map(|closure| closure());
        *lock(&self.result) = result;
    }

    fn result(&self) -> T {
        lock(&self.result).take().expect("a loop that returns has run every index")
    }
}

struct ParallelFor<'a> {
    next: AtomicUsize,
    count: usize,
    shares: usize,
    body: &'a (dyn Fn(Range<usize>) + Sync),
    panic: FirstPanic,
}

impl<'a> ParallelFor<'a> {
    fn run(
        board: &JobBoard,
        threads: usize,
        count: usize,
        body: &'a (dyn Fn(Range<usize>) + Sync),
    ) {
        let shares = threads * SHARES;
        // The owner's first batch is reserved, so it can start without contending for the counter.
        let first = 0..count.div_ceil(shares);
        let next = AtomicUsize::new(first.end);
        let job = Self { next, count, shares, body, panic: FirstPanic::new() };
        let shared = board.share(&job, count - first.end, |_| {
            job.run_batch(first);
            job.help(&|| false);
        });
        if !shared {
            body(0..count);
        }
        job.panic.resume();
    }

    fn claim(&self) -> Option<Range<usize>> {
        let end = |start: usize| start + (self.count - start).div_ceil(self.shares);
        let advance = |start| (start < self.count).then(|| end(start));
        self.next.fetch_update(Relaxed, Relaxed, advance).ok().map(|start| start..end(start))
    }

    fn run_batch(&self, batch: Range<usize>) {
        self.panic.catch(batch.start, || (self.body)(batch));
    }
}

impl Job for ParallelFor<'_> {
    fn helpers_wanted(&self) -> usize {
        self.count - self.next.load(Relaxed)
    }

    fn help(&self, should_stop: &dyn Fn() -> bool) {
        // Batches are claimed in order and a claimed one always runs, so stopping at a panic never
        // skips an index below it.
        while !self.panic.happened()
            && !should_stop()
            && let Some(batch) = self.claim()
        {
            self.run_batch(batch);
        }
    }
}
