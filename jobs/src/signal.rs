//! An event count: threads wait for "something happened since I last looked", spinning and then
//! sleeping. While nobody sleeps, a notification is one atomic addition.

use std::sync::PoisonError;
use std::thread::available_parallelism;

use crate::sync::atomic::AtomicU64;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use crate::sync::{Condvar, Mutex, lock, thread};

/// The low bits of the state count sleepers, and the rest count notifications. Sharing one word
/// means that either the sleeper sees the notification or the notifier sees the sleeper.
const SLEEPERS: u64 = 0xffff;
const NOTIFICATION: u64 = SLEEPERS + 1;

/// How long a thread stays awake without work. Waking one costs some microseconds, and the gaps
/// between a frame's loops are mostly shorter than that.
#[derive(Clone, Copy)]
pub(crate) struct Backoff {
    spins: u32,
    yields: u32,
}

impl Backoff {
    pub(crate) fn for_threads(threads: usize) -> Self {
        if cfg!(loom) {
            Self { spins: 0, yields: 0 }
        } else if available_parallelism().is_ok_and(|cores| threads > cores.get()) {
            // With more threads than cores, a spinning thread takes a core from the thread that it
            // is waiting for.
            Self { spins: 16, yields: 4 }
        } else {
            Self { spins: 1024, yields: 32 }
        }
    }
}

/// The number of notifications that a thread had seen before it looked for work.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Epoch(u64);

impl Epoch {
    fn of(state: u64) -> Self {
        Self(state & !SLEEPERS)
    }
}

/// Lets a sleeper tell a real wake-up from a spurious one.
#[derive(Default)]
struct Wakeups {
    /// Changes when every sleeper is woken.
    round: u64,
    /// Wake-ups that any one sleeper may take.
    permits: usize,
}

pub(crate) struct Signal {
    state: AtomicU64,
    backoff: Backoff,
    wakeups: Mutex<Wakeups>,
    woken: Condvar,
}

impl Signal {
    pub(crate) fn new(backoff: Backoff) -> Self {
        let wakeups = Mutex::new(Wakeups::default());
        Self { state: AtomicU64::new(0), backoff, wakeups, woken: Condvar::new() }
    }

    /// Read this before checking the condition, and pass it to [`wait`](Self::wait) after.
    pub(crate) fn epoch(&self) -> Epoch {
        Epoch::of(self.state.load(Acquire))
    }

    /// Returns once there has been a notification since `seen`, or this thread is woken.
    pub(crate) fn wait(&self, seen: Epoch) {
        for attempt in 0..self.backoff.spins + self.backoff.yields {
            if self.epoch() != seen {
                return;
            }
            if attempt < self.backoff.spins {
                std::hint::spin_loop();
            } else {
                thread::yield_now();
            }
        }
        self.sleep(seen);
    }

    #[cold]
    fn sleep(&self, seen: Epoch) {
        let mut wakeups = lock(&self.wakeups);
        // Only holders of the lock change the count, so a failure means a notification.
        let expected = seen.0 | (self.state.load(Relaxed) & SLEEPERS);
        if self.state.compare_exchange(expected, expected + 1, AcqRel, Acquire).is_err() {
            return;
        }
        let round = wakeups.round;
        loop {
            wakeups = self.woken.wait(wakeups).unwrap_or_else(PoisonError::into_inner);
            if wakeups.round != round {
                return;
            }
            if wakeups.permits > 0 {
                wakeups.permits -= 1;
                return;
            }
        }
    }

    /// Ends the wait of every spinning thread, and of up to `sleepers` sleeping ones.
    pub(crate) fn notify(&self, sleepers: usize) {
        if self.state.fetch_add(NOTIFICATION, AcqRel) & SLEEPERS != 0 {
            self.wake(sleepers);
        }
    }

    pub(crate) fn notify_all(&self) {
        self.notify(usize::MAX);
    }

    /// Passes on a notification that this thread has seen to up to `sleepers` more threads.
    pub(crate) fn relay(&self, sleepers: usize) {
        if sleepers > 0 && self.state.load(Relaxed) & SLEEPERS != 0 {
            self.wake(sleepers);
        }
    }

    #[cold]
    fn wake(&self, wanted: usize) {
        let mut wakeups = lock(&self.wakeups);
        let asleep = (self.state.load(Relaxed) & SLEEPERS) as usize;
        // The waker subtracts the sleepers that it wakes, so that later notifications skip the
        // system call while those threads are still waking up.
        self.state.fetch_sub(wanted.min(asleep) as u64, AcqRel);
        if wanted >= asleep {
            *wakeups = Wakeups { round: wakeups.round + 1, permits: 0 };
            drop(wakeups);
            self.woken.notify_all();
        } else {
            wakeups.permits += wanted;
            drop(wakeups);
            (0..wanted).for_each(|_| self.woken.notify_one());
        }
    }
}
