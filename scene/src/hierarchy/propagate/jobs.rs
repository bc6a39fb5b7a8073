//! Shares the walk out among threads.
//!
//! A subtree's size is not known beforehand. So the work goes in rounds: each job stops after a set
//! number of entities, and what all have left is shared out again. An entity's matrix depends only
//! on its ancestors', so the division of the work never shows in the result.

use std::sync::{Mutex, PoisonError};

use filbert_ecs::jobs::worker_index;
use filbert_ecs::{Entity, Pool};

use super::walk::{Levels, Output, Start};

/// With fewer dirty entities than this, the first round stays on the calling thread.
const MIN_PARALLEL_DIRTY: usize = 256;
/// So few entities that one thread computes them about as fast as several.
const SMALL_RUN: usize = 2048;
/// The budget of a first round whose only aim is to find enough starts for the threads.
const SPREADING_BUDGET: usize = 64;
/// How many descendants a job reaches, in any other round, before it gives back the rest.
const BUDGET: usize = 16_384;
/// About how many entities a job should compute. Its lists and their rows then fit in the cache.
const JOB_ENTITIES: usize = 1024;
/// The bounds on the number of jobs in a parallel round, if it has that many starts.
const MIN_JOBS: usize = 16;
const MAX_JOBS: usize = 1024;

/// One job's lists. It has its cache lines to itself, since its thread keeps writing their lengths.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Job {
    /// The dirty entities that have no dirty ancestor.
    pub topmost: Vec<Start>,
    /// The dirty entities that lie too deep to tell whether they are topmost.
    pub deep: Vec<Entity>,
    pub output: Output,
}

/// How a round divides its starts.
#[derive(Clone, Copy)]
pub(super) struct Round {
    /// How many starts each job gets.
    share: usize,
    /// How many of their descendants it may compute.
    pub budget: usize,
}

impl Round {
    /// A round of one job.
    pub const SERIAL: Self = Self { share: usize::MAX, budget: BUDGET };
}

/// The lists of all jobs, which are empty between runs.
#[derive(Default)]
pub(super) struct Jobs {
    jobs: Vec<Job>,
    /// How many of `jobs` this run has used.
    used: usize,
    /// By worker index.
    levels: Vec<Mutex<Levels>>,
    /// How many entities the last run visited, which is the best guess for this one.
    last_visited: usize,
}

impl Jobs {
    pub fn used(&mut self) -> &mut [Job] {
        &mut self.jobs[..self.used]
    }

    /// The round that starts from this many dirty entities.
    pub fn first_round(&self, dirty: usize) -> Round {
        match dirty {
            MIN_PARALLEL_DIRTY.. => self.parallel_round(dirty),
            _ if self.last_visited <= SMALL_RUN => Round { budget: SMALL_RUN, ..Round::SERIAL },
            _ => Round { budget: SPREADING_BUDGET, ..Round::SERIAL },
        }
    }

    /// A round of as many jobs as suit the expected number of entities.
    pub fn parallel_round(&self, starts: usize) -> Round {
        let jobs = (self.last_visited.max(starts) / JOB_ENTITIES).clamp(MIN_JOBS, MAX_JOBS);
        Round { share: starts.div_ceil(jobs), budget: BUDGET }
    }

    /// Divides `starts` among jobs, and calls `work` with each job and its share.
    pub fn run<T: Sync>(
        &mut self,
        Round { share, .. }: Round,
        starts: &[T],
        pool: &Pool,
        work: impl Fn(&mut Job, &[T], &mut Levels) + Sync,
    ) {
        let count = starts.len().div_ceil(share);
        self.used = self.used.max(count);
        self.jobs.resize_with(self.used.max(self.jobs.len()), Job::default);
        self.levels.resize_with(pool.threads(), Mutex::default);
        let levels = &self.levels;
        pool.for_each_chunk_mut(&mut self.jobs[..count], 1, |index, job| {
            let (rest, worker) = (&starts[index * share..], worker_index().unwrap_or(0));
            let levels = levels[worker % levels.len()].lock();
            let mut levels = levels.unwrap_or_else(PoisonError::into_inner);
            work(&mut job[0], &rest[..share.min(rest.len())], &mut levels);
        });
        self.equalize_levels();
    }

    /// Any thread may get any job next time, and a steady frame must not allocate.
    fn equalize_levels(&mut self) {
        fn open(levels: &mut Mutex<Levels>) -> &mut Levels {
            levels.get_mut().unwrap_or_else(PoisonError::into_inner)
        }
        let all = self.levels.iter_mut().map(|levels| open(levels).capacity());
        let most = all.fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        self.levels.iter_mut().for_each(|levels| open(levels).reserve(most));
    }

    /// Replaces `starts` with what the jobs have left.
    pub fn gather(&mut self, starts: &mut Vec<Start>) {
        starts.clear();
        self.used().iter_mut().for_each(|job| starts.append(&mut job.output.left));
    }

    /// Ends a run, and gives each bridge that it visited, with its anchor.
    pub fn finish(&mut self) -> impl Iterator<Item = Start> {
        let used = &mut self.jobs[..std::mem::take(&mut self.used)];
        self.last_visited =
            used.iter_mut().map(|job| std::mem::take(&mut job.output.visited)).sum();
        used.iter_mut().flat_map(|job| job.output.bridges.drain(..))
    }
}
