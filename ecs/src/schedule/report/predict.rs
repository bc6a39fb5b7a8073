//! The critical path, and a simulation of a frame on any number of cores.

use std::cmp::Reverse;
use std::time::Duration;

use super::{ScheduleReport, StageReport, SystemReport};

/// The costliest chain of systems in a stage. No number of cores runs the stage faster.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CriticalPath {
    /// Indices into the stage's systems, first to last. Empty if nothing has a cost.
    pub systems: Vec<usize>,
    /// The sum of their costs.
    pub cost: Duration,
}

/// What a frame would take on more cores. It is worked out, not measured: each system keeps its
/// cost and runs on one core, and threads cost nothing to wake.
///
/// Each stage is simulated with its longest chain of systems first. Systems that are tied to the
/// main thread all run on one of the cores.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The cores that it assumes.
    pub cores: usize,
    /// The frame's time.
    pub frame: Duration,
    /// The sum of the costs, divided by `frame`.
    pub speed_up: f64,
}

impl ScheduleReport {
    /// The sum of all costs: a frame with one system after another.
    pub fn work(&self) -> Duration {
        self.stages.iter().flat_map(|stage| &stage.systems).map(|system| system.cost).sum()
    }

    /// What the costs would allow on this many cores, unless nothing has a cost.
    pub fn predict(&self, cores: usize) -> Option<Prediction> {
        let cores = cores.max(1);
        let frame: Duration = self.stages.iter().map(|stage| stage.time_on(cores)).sum();
        let speed_up = self.work().div_duration_f64(frame);
        (!frame.is_zero()).then_some(Prediction { cores, frame, speed_up })
    }
}

impl SystemReport {
    /// The systems that it waits for directly, rather than through another.
    fn follows(&self) -> impl Iterator<Item = usize> {
        self.waits.iter().filter(|wait| !wait.is_implied).map(|wait| wait.system)
    }
}

impl StageReport {
    /// For each system, the cost of the costliest chain that starts with it, and the next system in
    /// that chain.
    fn chains(&self) -> Vec<(Duration, Option<usize>)> {
        let mut chains = vec![(Duration::ZERO, None); self.systems.len()];
        for (index, system) in self.systems.iter().enumerate().rev() {
            chains[index].0 += system.cost;
            for earlier in system.follows() {
                if chains[index].0 >= chains[earlier].0 {
                    chains[earlier] = (chains[index].0, Some(index));
                }
            }
        }
        chains
    }

    /// The costliest chain of systems that wait for each other.
    pub fn critical_path(&self) -> CriticalPath {
        let chains = self.chains();
        let first = (0..chains.len()).min_by_key(|&index| Reverse(chains[index].0));
        let first = first.filter(|&index| !chains[index].0.is_zero());
        CriticalPath {
            systems: std::iter::successors(first, |&index| chains[index].1).collect(),
            cost: first.map_or(Duration::ZERO, |index| chains[index].0),
        }
    }

    /// Simulates the stage: each free core takes the ready system that starts the costliest chain.
    /// Core 0 is the main thread.
    fn time_on(&self, cores: usize) -> Duration {
        let chains = self.chains();
        let mut waiting: Vec<_> = (0..self.systems.len()).collect();
        waiting.sort_by_key(|&index| Reverse(chains[index].0));
        let mut ends = vec![None; self.systems.len()];
        let mut free_at = vec![Duration::ZERO; cores.min(self.systems.len() + 1)];
        let mut now = Duration::ZERO;
        while !waiting.is_empty() {
            let next = waiting.iter().enumerate().find_map(|(place, &index)| {
                let system = &self.systems[index];
                let has_ended = |earlier: usize| ends[earlier].is_some_and(|end| end <= now);
                let allowed = if system.main_thread { 1 } else { free_at.len() };
                // The main thread is taken last, since some systems can use no other.
                let core = (0..allowed).rfind(|&core| free_at[core] <= now)?;
                system.follows().all(has_ended).then_some((place, core))
            });
            if let Some((place, core)) = next {
                let index = waiting.remove(place);
                free_at[core] = now + self.systems[index].cost;
                ends[index] = Some(free_at[core]);
            } else {
                let next_end = free_at.iter().filter(|&&end| end > now).min();
                now = *next_end.expect("systems wait only for earlier ones");
            }
        }
        free_at.into_iter().max().unwrap_or_default()
    }
}
