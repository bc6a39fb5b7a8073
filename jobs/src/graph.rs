//! Task graphs: each task counts down the tasks that it waits for, and runs at zero.

use crate::Pool;
use crate::board::{Job, JobBoard, PostedJob};
use crate::panics::FirstPanic;
use crate::ready::ReadyQueue;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use crate::sync::atomic::{AtomicU32, AtomicUsize};

/// Where a task may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Affinity {
    /// On any thread of the pool.
    #[default]
    Any,
    /// On the thread that called [`Pool::run_graph`], beside the other tasks.
    Caller,
}

/// A task of one [`TaskGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(u32);

impl TaskId {
    /// The task's place in its graph: 0, 1, 2 and so on, in the order of adding.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
struct Node {
    affinity: Affinity,
    successors: Vec<TaskId>,
    predecessors: u32,
    /// The predecessors that haven't finished in this run.
    unfinished: AtomicU32,
}

/// The order among some tasks, built once and run many times with [`Pool::run_graph`].
///
/// A task can only wait for earlier ones, so a graph has no cycles, and running the tasks in index
/// order is always valid.
///
/// ```
/// use filbert_jobs::{Affinity, Pool, TaskGraph};
///
/// let mut graph = TaskGraph::new();
/// let physics = graph.add(Affinity::Any, &[]);
/// let animation = graph.add(Affinity::Any, &[]);
/// graph.add(Affinity::Caller, &[physics, animation]);
///
/// let names = ["physics", "animation", "draw"];
/// let log = std::sync::Mutex::new(Vec::new());
/// Pool::new(2).run_graph(&mut graph, |task| log.lock().unwrap().push(names[task.index()]));
/// assert_eq!(log.lock().unwrap()[2], "draw");
/// ```
#[derive(Debug, Default)]
pub struct TaskGraph {
    nodes: Vec<Node>,
    for_anyone: ReadyQueue,
    for_caller: ReadyQueue,
}

impl TaskGraph {
    /// A graph with no tasks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a task that starts once all of `after` have finished, and sees what they wrote.
    ///
    /// # Panics
    /// If `after` names a task that this graph doesn't have.
    pub fn add(&mut self, affinity: Affinity, after: &[TaskId]) -> TaskId {
        let len = self.len();
        assert!(len < u32::MAX as usize, "a graph holds fewer than 2^32 tasks");
        if let Some(unknown) = after.iter().find(|earlier| earlier.index() >= len) {
            panic!("task {len} can't wait for task {}, which isn't in its graph", unknown.0);
        }
        let task = TaskId(len as u32);
        let mut predecessors = 0;
        for earlier in after {
            let successors = &mut self.nodes[earlier.index()].successors;
            if successors.last() != Some(&task) {
                successors.push(task);
                predecessors += 1;
            }
        }
        let unfinished = AtomicU32::new(predecessors);
        self.nodes.push(Node { affinity, successors: Vec::new(), predecessors, unfinished });
        match affinity {
            Affinity::Any => self.for_anyone.grow(),
            Affinity::Caller => self.for_caller.grow(),
        }
        task
    }

    /// How many tasks there are.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there are no tasks.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Removes every task. Ids start again from 0.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.for_anyone.clear();
        self.for_caller.clear();
    }

    fn tasks(&self) -> impl Iterator<Item = TaskId> + use<> {
        (0..self.len() as u32).map(TaskId)
    }

    /// Resets the counters, and queues the tasks that wait for nothing.
    fn reset(&mut self) {
        self.for_anyone.reset();
        self.for_caller.reset();
        for (task, node) in self.tasks().zip(&self.nodes) {
            node.unfinished.store(node.predecessors, Relaxed);
            match (node.predecessors, node.affinity) {
                (0, Affinity::Any) => self.for_anyone.push(task.0),
                (0, Affinity::Caller) => self.for_caller.push(task.0),
                _ => {}
            }
        }
    }
}

impl Pool {
    /// Calls `f` once with each task of `graph`, after the tasks that it waits for.
    ///
    /// Returns, or unwinds, only when no task is running. A task that waits for one that panicked
    /// never starts. A serial pool runs the tasks in index order.
    pub fn run_graph(&self, graph: &mut TaskGraph, f: impl Fn(TaskId) + Sync) {
        let shared =
            self.board().is_some_and(|board| graph.len() > 1 && GraphRun::run(board, graph, &f));
        if !shared {
            graph.tasks().for_each(f);
        }
    }
}

/// One run of a graph.
struct GraphRun<'a> {
    board: &'a JobBoard,
    graph: &'a TaskGraph,
    body: &'a (dyn Fn(TaskId) + Sync),
    unfinished: AtomicUsize,
    panic: FirstPanic,
}

impl<'a> GraphRun<'a> {
    /// Returns false, having run nothing, if the board is full.
    fn run(
        board: &'a JobBoard,
        graph: &'a mut TaskGraph,
        body: &'a (dyn Fn(TaskId) + Sync),
    ) -> bool {
        graph.reset();
        let unfinished = AtomicUsize::new(graph.len());
        let run = Self { board, graph, body, unfinished, panic: FirstPanic::new() };
        let first = run.pop_for_caller();
        let shared =
            board.share(&run, run.helpers_wanted(), |posted| run.run_on_caller(first, posted));
        run.panic.resume();
        shared
    }

    /// The calling thread's loop. It prefers tasks that only it may run, then takes any ready task,
    /// and otherwise helps with the parallel loops inside other threads' tasks.
    fn run_on_caller(&self, mut next: Option<TaskId>, posted: &PostedJob<'_>) {
        let graph = self.graph;
        let over = || self.unfinished.load(Acquire) == 0;
        loop {
            let mut finished = 0;
            while let Some(task) = next {
                finished += 1;
                next = self.execute(task, Affinity::Caller).or_else(|| self.pop_for_caller());
            }
            if self.unfinished.fetch_sub(finished, AcqRel) == finished {
                return;
            }
            posted
                .help_until(&|| over() || graph.for_caller.can_pop() || graph.for_anyone.can_pop());
            next = self.pop_for_caller();
        }
    }

    fn pop_for_caller(&self) -> Option<TaskId> {
        self.graph.for_caller.pop().or_else(|| self.graph.for_anyone.pop()).map(TaskId)
    }

    /// Runs `task` and releases its successors. One of them may be returned for this thread to run
    /// next, so that a chain of tasks stays in one cache and wakes nobody.
    fn execute(&self, task: TaskId, thread: Affinity) -> Option<TaskId> {
        let graph = self.graph;
        // After a panic, the remaining tasks are counted as finished without being run.
        if !self.panic.happened() {
            self.panic.catch(task.index(), || (self.body)(task));
        }

        let (mut kept, mut for_anyone, mut for_caller) = (None, 0, false);
        for &successor in &graph.nodes[task.index()].successors {
            let node = &graph.nodes[successor.index()];
            if node.predecessors > 1 && node.unfinished.fetch_sub(1, AcqRel) > 1 {
                continue;
            }
            if node.affinity == Affinity::Caller {
                graph.for_caller.push(successor.0);
                for_caller = true;
            } else if kept.is_none() {
                kept = Some(successor);
            } else {
                graph.for_anyone.push(successor.0);
                for_anyone += 1;
            }
        }
        if thread == Affinity::Caller
            && let Some(successor) = kept.take_if(|_| graph.for_caller.can_pop())
        {
            graph.for_anyone.push(successor.0);
            for_anyone += 1;
        }

        if for_anyone > 0 {
            self.board.notify_helpers(for_anyone);
        } else if for_caller && thread == Affinity::Any {
            self.board.notify_owners();
        }
        kept
    }
}

impl Job for GraphRun<'_> {
    fn helpers_wanted(&self) -> usize {
        self.graph.for_anyone.len()
    }

    fn help(&self, should_stop: &dyn Fn() -> bool) {
        let queue = &self.graph.for_anyone;
        let mut finished = 0;
        let mut kept = None;
        while !should_stop()
            && let Some(task) = kept.or_else(|| queue.pop().map(TaskId))
        {
            finished += 1;
            kept = self.execute(task, Affinity::Any);
        }
        if let Some(task) = kept {
            queue.push(task.0);
            self.board.notify_helpers(1);
        }
        if finished > 0 && self.unfinished.fetch_sub(finished, AcqRel) == finished {
            self.board.notify_owners();
        }
    }
}
