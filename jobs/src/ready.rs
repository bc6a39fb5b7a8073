//! The queue of a graph's tasks that are ready to run.

use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicU32, AtomicUsize};

const VACANT: u32 = u32::MAX;

/// A queue that many threads push to and pop from. A task becomes ready once in each run and the
/// queue has a cell for each task, so it never fills up or wraps around.
#[derive(Debug, Default)]
pub(crate) struct ReadyQueue {
    cells: Vec<AtomicU32>,
    head: AtomicUsize,
    tail: AtomicUsize,
}

impl ReadyQueue {
    /// Makes room for one more task.
    pub(crate) fn grow(&mut self) {
        self.cells.push(AtomicU32::new(VACANT));
    }

    /// Removes every task's cell, and keeps the allocation.
    pub(crate) fn clear(&mut self) {
        self.reset();
        self.cells.clear();
    }

    /// Empties the queue for a new run.
    pub(crate) fn reset(&mut self) {
        for cell in &self.cells[..self.tail.load(Relaxed)] {
            cell.store(VACANT, Relaxed);
        }
        self.head.store(0, Relaxed);
        self.tail.store(0, Relaxed);
    }

    pub(crate) fn push(&self, task: u32) {
        self.cells[self.tail.fetch_add(1, Relaxed)].store(task, Release);
    }

    /// Returns `None` while the oldest push is still in progress, so every push must be followed by
    /// a notification.
    pub(crate) fn pop(&self) -> Option<u32> {
        let mut head = self.head.load(Relaxed);
        loop {
            let task = self.task_at(head)?;
            match self.head.compare_exchange(head, head + 1, Relaxed, Relaxed) {
                Ok(_) => return Some(task),
                Err(newer) => head = newer,
            }
        }
    }

    pub(crate) fn can_pop(&self) -> bool {
        self.task_at(self.head.load(Relaxed)).is_some()
    }

    /// The number of queued tasks. It is only an estimate while other threads use the queue.
    pub(crate) fn len(&self) -> usize {
        self.tail.load(Relaxed).saturating_sub(self.head.load(Relaxed))
    }

    fn task_at(&self, position: usize) -> Option<u32> {
        Some(self.cells.get(position)?.load(Acquire)).filter(|&task| task != VACANT)
    }
}
