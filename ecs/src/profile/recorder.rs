//! Collects a schedule's timings, and its latest spans, in bounded memory.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::histogram::Histogram;
use super::laps::Laps;
use super::{Lane, Scopes, Span, SpanKind, SystemProfile, Timing, Trace};

/// One call, on the lane where it ran.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub start: Instant,
    pub duration: Duration,
    pub lane: Lane,
}

impl Sample {
    /// A call that ends now, on this thread.
    #[inline]
    pub fn since(start: Instant) -> Self {
        Self { start, duration: start.elapsed(), lane: Lane::current() }
    }
}

#[inline]
pub(super) fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

#[derive(Clone, Copy)]
pub(crate) struct TrackId(u32);

impl TrackId {
    pub const FRAME: Self = Self(0);
}

/// Something that is timed: the frame, a stage or a system.
struct Track {
    name: Arc<str>,
    kind: SpanKind,
    histogram: Histogram,
    scopes: Scopes,
}

struct StoredSpan {
    track: TrackId,
    scope: Option<u32>,
    lane: Lane,
    start: u64,
    duration: u64,
}

impl StoredSpan {
    #[inline]
    fn new(origin: Instant, track: TrackId, scope: Option<u32>, sample: Sample) -> Self {
        let (start, duration) = (nanoseconds(sample.start - origin), nanoseconds(sample.duration));
        Self { track, scope, lane: sample.lane, start, duration }
    }
}

pub(crate) struct Recorder {
    origin: Instant,
    tracks: Vec<Track>,
    spans: LatestSpans,
    pub laps: Laps,
    /// The largest number of threads that the schedule has run on.
    pub threads: usize,
}

struct LatestSpans {
    list: VecDeque<StoredSpan>,
    /// The most spans to keep; 0 when there is no trace.
    capacity: usize,
    dropped: u64,
}

impl LatestSpans {
    #[inline]
    fn push(&mut self, span: StoredSpan) {
        if self.list.len() == self.capacity {
            self.list.pop_front();
            self.dropped += 1;
        }
        self.list.push_back(span);
    }
}

impl Recorder {
    pub fn new(max_spans: usize) -> Self {
        let spans = LatestSpans { list: VecDeque::new(), capacity: max_spans, dropped: 0 };
        let (origin, laps) = (Instant::now(), Laps::new());
        let mut recorder = Self { origin, tracks: Vec::new(), spans, laps, threads: 1 };
        recorder.add_track("frame", SpanKind::Frame, Scopes::default());
        recorder
    }

    pub fn add_track(&mut self, name: &str, kind: SpanKind, scopes: Scopes) -> TrackId {
        scopes.reset(Some(self.spans.capacity));
        self.tracks.push(Track {
            name: name.into(),
            kind,
            histogram: Histogram::default(),
            scopes,
        });
        TrackId(self.tracks.len() as u32 - 1)
    }

    #[inline]
    pub fn record(&mut self, track: TrackId, sample: Sample) {
        self.tracks[track.0 as usize].histogram.add(nanoseconds(sample.duration));
        if self.spans.capacity != 0 {
            self.spans.push(StoredSpan::new(self.origin, track, None, sample));
        }
    }

    /// Records the calls since the laps were started, and returns their time.
    pub fn record_laps(&mut self) -> Duration {
        let (started, total) = self.laps.stop();
        let (first, lane) = (nanoseconds(started - self.origin), Lane::current());
        for (track, start, duration) in self.laps.share(total) {
            self.tracks[track.0 as usize].histogram.add(duration);
            if self.spans.capacity != 0 {
                let start = first + start;
                self.spans.push(StoredSpan { track, scope: None, lane, start, duration });
            }
        }
        total
    }

    /// Moves the spans of a system's scopes into the trace.
    pub fn collect_scopes(&mut self, track: TrackId) {
        if self.spans.capacity != 0 {
            let take = |row, sample| {
                self.spans.push(StoredSpan::new(self.origin, track, Some(row), sample))
            };
            let dropped = self.tracks[track.0 as usize].scopes.drain(take);
            self.spans.dropped += dropped;
        }
    }

    pub fn timing(&self, track: TrackId) -> Timing {
        self.tracks[track.0 as usize].histogram.timing()
    }

    /// The systems that have run, costliest first.
    pub fn systems(&self) -> Vec<SystemProfile> {
        let profile = |track: &Track| {
            let SpanKind::System(stage) = track.kind else { return None };
            let (timing, mut scopes) = (track.histogram.timing(), track.scopes.profiles());
            scopes.sort_by_key(|scope| Reverse(scope.timing.rank()));
            let name = track.name.clone();
            (timing.calls != 0).then_some(SystemProfile { name, stage, timing, scopes })
        };
        let mut systems: Vec<_> = self.tracks.iter().filter_map(profile).collect();
        systems.sort_by_key(|system| Reverse(system.timing.rank()));
        systems
    }

    pub fn forget_spans(&mut self) {
        self.spans.list.clear();
        self.spans.dropped = 0;
    }

    pub fn trace(&mut self) -> Option<Trace> {
        if self.spans.capacity == 0 {
            return None;
        }
        (0..self.tracks.len() as u32).for_each(|track| self.collect_scopes(TrackId(track)));
        let scopes: Vec<_> = self.tracks.iter().map(|track| track.scopes.profiles()).collect();
        let span = |stored: &StoredSpan| {
            let index = stored.track.0 as usize;
            let (name, kind) = match stored.scope {
                Some(row) => (scopes[index][row as usize].name.clone(), SpanKind::Scope),
                None => (self.tracks[index].name.clone(), self.tracks[index].kind),
            };
            let [start, duration] = [stored.start, stored.duration].map(Duration::from_nanos);
            Span { name, kind, lane: stored.lane, start, duration }
        };
        let spans = self.spans.list.iter().map(span).collect();
        Some(Trace::new(spans, self.threads, self.spans.dropped))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.tracks.iter().for_each(|track| track.scopes.reset(None));
    }
}
