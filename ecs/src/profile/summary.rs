//! Time per system, as data, as a table and as CSV.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use super::text::{Csv, Line, Time, counted};
use super::{Device, Timing};
use crate::Stage;

/// What a schedule has measured; see [`Schedule::profile`](crate::Schedule::profile).
/// `Display` gives a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// Whole runs of the schedule.
    pub frames: Timing,
    /// The threads that it ran on.
    pub threads: usize,
    /// The stages that have run, in order.
    pub stages: Vec<StageProfile>,
    /// The systems that have run, by their total time without their slowest call, greatest first.
    /// Sync points are among them, and the ends of stages as `apply commands`.
    pub systems: Vec<SystemProfile>,
}

/// The time from a stage's start to its end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageProfile {
    /// The stage.
    pub stage: Stage,
    /// Its runs.
    pub timing: Timing,
}

/// The time that one system took, with its conditions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemProfile {
    /// Its name.
    pub name: Arc<str>,
    /// Its stage.
    pub stage: Stage,
    /// Its calls. A frame in which it was skipped has none.
    pub timing: Timing,
    /// What it reported through [`Scopes`](super::Scopes), ordered like the systems.
    pub scopes: Vec<ScopeProfile>,
}

/// The time that one named part of a system took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScopeProfile {
    /// Its name.
    pub name: Arc<str>,
    /// The processor that did the work.
    pub device: Device,
    /// Its calls.
    pub timing: Timing,
}

impl Profile {
    /// The costliest system of this name.
    pub fn system(&self, name: &str) -> Option<&SystemProfile> {
        self.systems.iter().find(|system| *system.name == *name)
    }

    /// Writes a row for each system and each scope, with times in nanoseconds. A name that a
    /// spreadsheet would take for a formula gets a `'` before it.
    pub fn write_csv(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "stage,system,scope,device,calls,total_ns,mean_ns,p99_ns,max_ns")?;
        for system in &self.systems {
            let stage = system.stage.to_string();
            let scopes = system.scopes.iter().map(|it| (&*it.name, it.device, it.timing));
            for (scope, device, it) in [("", Device::Cpu, system.timing)].into_iter().chain(scopes)
            {
                let device = if device == Device::Gpu { "gpu" } else { "cpu" };
                let [total, mean, p99, max] =
                    [it.total, it.mean, it.p99, it.max].map(|time| time.as_nanos());
                write!(out, "{},{},{},{device},", Csv(&stage), Csv(&system.name), Csv(scope))?;
                writeln!(out, "{},{total},{mean},{p99},{max}", it.calls)?;
            }
        }
        out.flush()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stages: Vec<_> =
            self.systems.iter().map(|it| Line(&it.stage.to_string()).to_string()).collect();
        let width = stages.iter().map(|stage| stage.chars().count()).fold(5, usize::max);
        // Names come last, where their width in a terminal doesn't matter.
        let figures = |f: &mut fmt::Formatter<'_>, it: Timing, stage: &str| {
            let [total, mean, p99, max] = [it.total, it.mean, it.p99, it.max].map(Time);
            write!(f, "{:>8}{total:>10}{mean:>10}{p99:>10}{max:>10}  {stage:width$}  ", it.calls)
        };
        let [calls, total, mean, p99, max, stage] =
            ["calls", "total", "mean", "p99", "max", "stage"];
        writeln!(f, "{calls:>8}{total:>10}{mean:>10}{p99:>10}{max:>10}  {stage:width$}  system")?;
        for (system, stage) in self.systems.iter().zip(&stages) {
            figures(f, system.timing, stage)?;
            writeln!(f, "{}", Line(&system.name))?;
            for scope in &system.scopes {
                figures(f, scope.timing, "")?;
                let device = if scope.device == Device::Gpu { " (GPU)" } else { "" };
                writeln!(f, "  {}{device}", Line(&scope.name))?;
            }
        }
        let Timing { calls, mean, p99, max, .. } = self.frames;
        write!(f, "{} on {}", counted(calls, "frame"), counted(self.threads as u64, "thread"))?;
        if calls != 0 {
            write!(f, ": mean {}, p99 {}, max {}", Time(mean), Time(p99), Time(max))?;
        }
        write!(f, ".\nSorted by total time without the slowest call.")
    }
}
