//! Tools for forcing threads to meet, and for failing instead of hanging.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use filbert_jobs::Pool;

const PATIENCE: Duration = Duration::from_secs(120);

pub fn pools() -> impl Iterator<Item = Pool> {
    [1, 2, 3, 8, 16].into_iter().map(Pool::new)
}

/// Fails the test if `test` hangs.
pub fn watchdog(test: impl FnOnce() + Send + 'static) {
    let (alive, ended) = channel::<()>();
    let thread = thread::spawn(move || {
        let _alive = alive;
        test();
    });
    assert_eq!(ended.recv_timeout(PATIENCE * 2), Err(RecvTimeoutError::Disconnected), "deadlock");
    thread.join().unwrap_or_else(|panic| resume_unwind(panic));
}

pub fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "another thread never came");
        thread::yield_now();
    }
}

/// Long enough for idle threads to fall asleep, or to take work that they shouldn't.
pub fn pause() {
    thread::sleep(Duration::from_millis(20));
}

#[derive(Default)]
pub struct Flag(AtomicBool);

impl Flag {
    pub fn raise(&self) {
        self.0.store(true, SeqCst);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(SeqCst)
    }

    pub fn wait(&self) {
        wait_until(|| self.is_raised());
    }
}

#[derive(Default)]
pub struct Count(AtomicUsize);

impl Count {
    pub fn many(len: usize) -> Vec<Self> {
        (0..len).map(|_| Self::default()).collect()
    }

    pub fn add(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    pub fn get(&self) -> usize {
        self.0.load(SeqCst)
    }

    /// Returns only if `threads` threads are in here at once.
    pub fn meet(&self, threads: usize) {
        self.add();
        wait_until(|| self.get() >= threads);
    }
}

/// Unwinds with a number, without the noise of the panic hook.
pub fn fail(number: usize) -> ! {
    resume_unwind(Box::new(number))
}

/// The number that `work` fails with.
pub fn failure(work: impl FnOnce()) -> usize {
    *catch_unwind(AssertUnwindSafe(work)).expect_err("no panic arrived").downcast().unwrap()
}

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}
