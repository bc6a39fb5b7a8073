//! Checks and times every library's cases in the same way.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};

use crate::data::Vector;
use crate::{Workload, expected, tiny};

/// How many steps are checked before a case is timed, unless its workload can take only one.
const CHECKED_STEPS: usize = 3;

/// Times some iterations. It sets up on its first call, so a case that is filtered out costs nothing.
type Timer = Box<dyn FnMut(u64) -> Duration>;

/// The cases of all the libraries.
#[derive(Default)]
pub struct Suite {
    cases: Vec<(Workload, &'static str, Timer)>,
}

impl Suite {
    /// Adds one library's way of doing `workload`, named `hecs` or `hecs_slices`, say.
    ///
    /// `set_up` gets the number of entities, `step` the number of steps before it. Only `step` is
    /// timed. [`Workload`] says what `read` returns.
    pub fn add<S: 'static>(
        &mut self,
        workload: Workload,
        name: &'static str,
        set_up: impl Fn(usize) -> S + 'static,
        step: impl Fn(&mut S, usize) + 'static,
        read: impl Fn(&mut S) -> Vec<Vector> + 'static,
    ) {
        let mut running = None;
        let timer = move |iterations: u64| {
            let set_up = || set_up(workload.entities());
            let (state, steps) =
                running.get_or_insert_with(|| checked(workload, name, set_up(), &step, &read));
            let mut time = |state: &mut S, count: usize| {
                let start = Instant::now();
                for _ in 0..count {
                    step(black_box(state), *steps);
                    *steps += 1;
                }
                start.elapsed()
            };
            if workload.is_one_shot() {
                (0..iterations).map(|_| time(&mut set_up(), 1)).sum()
            } else {
                time(state, iterations as usize * workload.steps())
            }
        };
        self.cases.push((workload, name, Box::new(timer)));
    }

    /// Runs the cases that pass criterion's filter. The cases of one workload run back to back, so
    /// that they see the same load on the machine.
    pub fn run(mut self, criterion: &mut Criterion) {
        self.cases.sort_by_key(|&(workload, ..)| workload);
        let mut cases = self.cases.into_iter().peekable();
        while let Some(&(workload, ..)) = cases.peek() {
            let mut group = criterion.benchmark_group(workload.name());
            group.throughput(Throughput::Elements(workload.items() as u64));
            group.sampling_mode(SamplingMode::Flat);
            while let Some((_, name, mut timer)) = cases.next_if(|case| case.0 == workload) {
                group.bench_function(name, |bencher| {
                    // Criterion chooses its iteration counts from the time of the first call, so
                    // set up before that.
                    timer(0);
                    bencher.iter_custom(&mut timer);
                });
            }
        }
    }
}

/// Takes the first steps, panicking at a wrong result. Returns the state and the steps taken.
fn checked<S>(
    workload: Workload,
    name: &str,
    mut state: S,
    step: &dyn Fn(&mut S, usize),
    read: &dyn Fn(&mut S) -> Vec<Vector>,
) -> (S, usize) {
    let check = |state: &mut S, steps| {
        if let Err(problem) = expected::check(workload, steps, read(state)) {
            panic!("{}/{name} is wrong after {steps} steps: {problem}", workload.name());
        }
    };
    // Drop what an earlier case left.
    tiny::totals();
    if workload.is_one_shot() {
        check(&mut state, 0);
    }
    let steps = if workload.is_one_shot() { 1 } else { CHECKED_STEPS * workload.steps() };
    for done in 0..steps {
        step(&mut state, done);
        check(&mut state, done + 1);
    }
    (state, steps)
}
