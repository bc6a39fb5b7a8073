//! Named parts of a system's work.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::histogram::Histogram;
use super::recorder::nanoseconds;
use super::{Lane, Sample, ScopeProfile};
use crate::World;

/// Names beyond this many share one row, so that names made from data cannot use up memory.
const MAX_NAMES: usize = 1024;
const OTHERS: &str = "(other scopes)";

/// The processor that did a scope's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// A thread, within its system's time.
    Cpu,
    /// The GPU, some time after its system asked.
    Gpu,
}

/// Times parts of a system, which the profile lists under it.
///
/// Take `&Scopes` as a parameter, or call [`World::scopes`] in an exclusive system. It orders no
/// systems, works from any thread, and does nothing unless the schedule is being profiled.
#[derive(Clone, Default)]
pub struct Scopes(Option<Arc<Shared>>);

#[derive(Default)]
struct Shared {
    is_on: AtomicBool,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    rows: Vec<(Arc<str>, Device, Histogram)>,
    /// The row of each name, for each device.
    row_of: [FxHashMap<Arc<str>, u32>; 2],
    /// Spans that the trace has yet to take, up to `max_spans`.
    spans: Vec<(u32, Sample)>,
    max_spans: usize,
    dropped_spans: u64,
}

impl Log {
    fn add(&mut self, name: &str, device: Device, sample: Sample) {
        let row_of = &mut self.row_of[device as usize];
        let name =
            if row_of.len() < MAX_NAMES || row_of.contains_key(name) { name } else { OTHERS };
        let row = row_of.get(name).copied().unwrap_or_else(|| {
            let (name, row) = (Arc::<str>::from(name), self.rows.len() as u32);
            self.rows.push((name.clone(), device, Histogram::default()));
            row_of.insert(name, row);
            row
        });
        self.rows[row as usize].2.add(nanoseconds(sample.duration));
        if self.spans.len() < self.max_spans {
            self.spans.push((row, sample));
        } else {
            self.dropped_spans += 1;
        }
    }
}

impl Scopes {
    /// Whether anything is being recorded. Check this before work that only serves a measurement.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.is_on.load(Relaxed))
    }

    /// Times from now until the result is dropped. Scopes of one name add up.
    #[inline]
    pub fn enter<'a>(&'a self, name: &'a str) -> Scope<'a> {
        Scope {
            #[cfg(feature = "tracing")]
            _span: tracing::info_span!("scope", name).entered(),
            scopes: self,
            name,
            start: self.is_on().then(Instant::now),
            on_one_thread: PhantomData,
        }
    }

    /// Reports work that the GPU has timed. A clone can do so after the system has returned.
    pub fn record_gpu(&self, name: &str, submitted: Instant, duration: Duration) {
        self.record(name, Device::Gpu, Sample { start: submitted, duration, lane: Lane::Gpu });
    }

    fn record(&self, name: &str, device: Device, sample: Sample) {
        if self.is_on()
            && let Some(mut log) = self.log()
        {
            log.add(name, device, sample);
        }
    }

    fn log(&self) -> Option<MutexGuard<'_, Log>> {
        Some(self.0.as_ref()?.log.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn for_system() -> Self {
        Self(Some(Arc::default()))
    }

    /// Forgets everything. Recording continues if there is a limit on spans, and stops if there is
    /// none.
    pub(super) fn reset(&self, max_spans: Option<usize>) {
        if let (Some(shared), Some(mut log)) = (&self.0, self.log()) {
            *log = Log { max_spans: max_spans.unwrap_or(0), ..Log::default() };
            shared.is_on.store(max_spans.is_some(), Relaxed);
        }
    }

    /// Hands over the new spans, each with its row, and returns how many were dropped.
    pub(super) fn drain(&self, mut take: impl FnMut(u32, Sample)) -> u64 {
        self.log().map_or(0, |mut log| {
            log.spans.drain(..).for_each(|(row, sample)| take(row, sample));
            std::mem::take(&mut log.dropped_spans)
        })
    }

    /// Each scope's timing, in order of rows.
    pub(super) fn profiles(&self) -> Vec<ScopeProfile> {
        let profile = |(name, device, histogram): &(Arc<str>, Device, Histogram)| ScopeProfile {
            name: name.clone(),
            device: *device,
            timing: histogram.timing(),
        };
        self.log().map_or_else(Vec::new, |log| log.rows.iter().map(profile).collect())
    }
}

impl std::fmt::Debug for Scopes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scopes").field("is_on", &self.is_on()).finish()
    }
}

/// A part of a system that is being timed; see [`Scopes::enter`].
#[derive(Debug)]
#[must_use = "a scope ends when it is dropped"]
pub struct Scope<'a> {
    scopes: &'a Scopes,
    name: &'a str,
    start: Option<Instant>,
    on_one_thread: PhantomData<*const ()>,
    #[cfg(feature = "tracing")]
    _span: tracing::span::EnteredSpan,
}

impl Drop for Scope<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(start) = self.start {
            self.scopes.record(self.name, Device::Cpu, Sample::since(start));
        }
    }
}

impl World {
    /// Inside an exclusive system, its [`Scopes`]. Elsewhere they record nothing.
    pub fn scopes(&self) -> Scopes {
        self.scopes.clone()
    }
}
