//! The board on which callers post jobs for other threads to join.
//!
//! A job lives on its owner's stack. The owner posts a pointer to it in a slot, works on it, closes
//! the slot, and returns once the last helper has left. Nothing is queued or boxed, and a job that
//! nobody joins is simply finished by its owner.
//!
//! Idle workers join any job. A waiting owner joins only jobs that were started from inside its
//! own. It has to wait for those anyway, so they can't delay it, or need a lock that its callers
//! hold.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use crossbeam_utils::CachePadded;

use crate::signal::{Backoff, Signal};
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use crate::sync::{UnsafeCell, thread_cell};

/// A set of slots, with one bit for each.
type SlotSet = u64;

/// If more jobs than this are in flight, each later one runs on its owner's thread alone.
const SLOTS: usize = if cfg!(loom) { 2 } else { SlotSet::BITS as usize };

/// A thread wakes at most this many others, which wake more in turn. That spreads the cost of the
/// system calls over the threads.
const FAN_OUT: usize = if cfg!(loom) { 1 } else { 2 };

/// The bit of a slot's state that lets helpers enter. The bits above it count the helpers inside.
const OPEN: usize = 1;
const HELPER: usize = 2;

/// Work that several threads can share. No method may unwind.
pub(crate) trait Job: Sync {
    /// About how many more threads could find something to do right now.
    fn helpers_wanted(&self) -> usize;

    /// Works until nothing is ready, or until `should_stop` returns true between two pieces of
    /// work.
    fn help(&self, should_stop: &dyn Fn() -> bool);
}

/// The posted jobs that the running code is nested in. Their slots can't be reused while it runs.
#[derive(Clone, Copy)]
struct EnclosingJobs {
    board: *const JobBoard,
    slots: SlotSet,
}

thread_cell! {
    static ENCLOSING_JOBS: EnclosingJobs = EnclosingJobs { board: std::ptr::null(), slots: 0 };
}

struct Slot {
    state: AtomicUsize,
    /// The slots of the jobs that this one was started from.
    ancestors: AtomicU64,
    job: UnsafeCell<Option<NonNull<dyn Job>>>,
}

// SAFETY: `job` points to a `Sync` value. It is written only by the thread that has taken the
// slot, while the slot is closed and empty, and read only by helpers counted in `state`.
unsafe impl Sync for Slot {}
// SAFETY: `job` is the only field that isn't `Send`. It points to a `Sync` value that the slot
// doesn't own, so moving the slot to another thread neither moves nor drops the job.
unsafe impl Send for Slot {}

pub(crate) struct JobBoard {
    slots: [CachePadded<Slot>; SLOTS],
    taken: CachePadded<AtomicU64>,
    /// What idle workers wait on.
    workers: CachePadded<Signal>,
    /// What owners wait on.
    owners: CachePadded<Signal>,
    stopping: AtomicBool,
}

impl JobBoard {
    pub(crate) fn new(backoff: Backoff) -> Self {
        let slot = |_| {
            CachePadded::new(Slot {
                state: AtomicUsize::new(0),
                ancestors: AtomicU64::new(0),
                job: UnsafeCell::new(None),
            })
        };
        Self {
            slots: std::array::from_fn(slot),
            taken: CachePadded::new(AtomicU64::new(0)),
            workers: CachePadded::new(Signal::new(backoff)),
            owners: CachePadded::new(Signal::new(backoff)),
            stopping: AtomicBool::new(false),
        }
    }

    /// The main loop of a worker thread: help with open jobs, then wait for more, until stopped.
    pub(crate) fn worker_loop(&self) {
        loop {
            let seen = self.workers.epoch();
            if self.stopping.load(Acquire) {
                return;
            }
            self.help_descendants(0, &|| false);
            self.workers.wait(seen);
        }
    }

    /// Makes every call of [`worker_loop`](Self::worker_loop) return.
    pub(crate) fn stop(&self) {
        self.stopping.store(true, Release);
        self.workers.notify_all();
    }

    /// Offers `job` to `helpers` other threads while `own_part` runs, and returns once none of them
    /// is inside it. Returns false, having run nothing, if the board is full.
    pub(crate) fn share(
        &self,
        job: &dyn Job,
        helpers: usize,
        own_part: impl FnOnce(&PostedJob<'_>),
    ) -> bool {
        let Some(index) = self.take_slot() else { return false };
        let slot = &self.slots[index];
        let enclosing = ENCLOSING_JOBS.with(|enclosing| enclosing.get());
        let ancestors = if std::ptr::eq(enclosing.board, self) { enclosing.slots } else { 0 };

        // SAFETY: only the lifetime changes. `posted` is dropped before this function returns or
        // unwinds, and its drop waits until no helper can use the pointer.
        let job = unsafe { std::mem::transmute::<&dyn Job, NonNull<dyn Job + 'static>>(job) };
        // SAFETY: no other thread can access the cell. This thread has taken the slot, and the
        // slot's last owner left it closed, with no helpers inside.
        slot.job.with_mut(|cell| unsafe { *cell = Some(job) });
        slot.ancestors.store(ancestors, Relaxed);
        let posted = PostedJob { board: self, index };
        slot.state.store(OPEN, Release);

        if helpers > 0 {
            self.workers.notify(helpers.min(FAN_OUT));
            if ancestors != 0 {
                self.owners.notify_all();
            }
        }
        let _inside = self.enter_job(ancestors | 1 << index);
        own_part(&posted);
        true
    }

    /// Wakes threads because a posted job has work for `helpers` more of them.
    pub(crate) fn notify_helpers(&self, helpers: usize) {
        self.workers.notify(helpers.min(FAN_OUT));
        self.owners.notify_all();
    }

    /// Wakes the waiting owners, so that each checks its condition again.
    pub(crate) fn notify_owners(&self) {
        self.owners.notify_all();
    }

    fn take_slot(&self) -> Option<usize> {
        let first_free = |taken: SlotSet| taken.trailing_ones() as usize;
        let take = |taken| (first_free(taken) < SLOTS).then(|| taken | 1 << first_free(taken));
        self.taken.fetch_update(Acquire, Relaxed, take).ok().map(first_free)
    }

    /// Helps each open job that was started from inside all of `ancestors`, once.
    fn help_descendants(&self, ancestors: SlotSet, should_stop: &dyn Fn() -> bool) {
        let mut unvisited = self.taken.load(Relaxed) & !ancestors;
        while unvisited != 0 && !should_stop() {
            let index = unvisited.trailing_zeros() as usize;
            unvisited &= unvisited - 1;
            self.try_help(index, ancestors, should_stop);
        }
    }

    fn try_help(&self, index: usize, required: SlotSet, should_stop: &dyn Fn() -> bool) {
        let slot = &self.slots[index];
        let ancestors = || Some(slot.ancestors.load(Relaxed)).filter(|a| a & required == required);
        let enter = |state| (state & OPEN != 0).then_some(state + HELPER);
        if ancestors().is_none() || slot.state.fetch_update(Acquire, Relaxed, enter).is_err() {
            return;
        }
        // Another job may have taken the slot between the first check and entering it.
        if let Some(ancestors) = ancestors() {
            // SAFETY: the owner wrote the cell before opening the slot. While this thread is
            // counted in `state`, the owner neither writes the cell again nor drops the job.
            let job = slot.job.with(|cell| unsafe { (*cell).map(|job| job.as_ref()) });
            if let Some(job) = job {
                self.workers.relay(job.helpers_wanted().saturating_sub(1).min(FAN_OUT));
                let _inside = self.enter_job(ancestors | 1 << index);
                job.help(should_stop);
            }
        }
        if slot.state.fetch_sub(HELPER, Release) == HELPER {
            self.owners.notify_all();
        }
    }

    fn enter_job(&self, slots: SlotSet) -> EnclosingJobsGuard {
        let inner = EnclosingJobs { board: self, slots };
        EnclosingJobsGuard(ENCLOSING_JOBS.with(|enclosing| enclosing.replace(inner)))
    }
}

struct EnclosingJobsGuard(EnclosingJobs);

impl Drop for EnclosingJobsGuard {
    fn drop(&mut self) {
        ENCLOSING_JOBS.with(|enclosing| enclosing.set(self.0));
    }
}

/// An owner's claim on its slot. Dropping it closes the slot, and waits for the helpers to leave.
pub(crate) struct PostedJob<'a> {
    board: &'a JobBoard,
    index: usize,
}

impl PostedJob<'_> {
    /// Helps the jobs started from this one until `done`. Whoever makes `done` true must then call
    /// [`JobBoard::notify_owners`].
    pub(crate) fn help_until(&self, done: &dyn Fn() -> bool) {
        loop {
            let seen = self.board.owners.epoch();
            self.board.help_descendants(1 << self.index, done);
            if done() {
                return;
            }
            self.board.owners.wait(seen);
        }
    }
}

impl Drop for PostedJob<'_> {
    fn drop(&mut self) {
        let state = &self.board.slots[self.index].state;
        if state.fetch_sub(OPEN, AcqRel) != OPEN {
            self.help_until(&|| state.load(Acquire) == 0);
        }
        self.board.taken.fetch_and(!(1 << self.index), Release);
    }
}
