//! What ran when and where, as data and in Chrome's trace format.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::time::Duration;

use super::text::Json;
use crate::{Pool, Stage};

/// The latest calls of a schedule; see [`Schedule::trace`](crate::Schedule::trace).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// Each of the pool's threads, busy or not, and then the GPU if it has spans.
    pub lanes: Vec<Lane>,
    /// By their start. A span comes before those that it encloses.
    pub spans: Vec<Span>,
    /// How many were dropped to stay within the limit.
    pub dropped_spans: u64,
}

/// One call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The name of the stage, system or scope.
    pub name: Arc<str>,
    /// Whether it is a frame, a stage, a system or a scope.
    pub kind: SpanKind,
    /// Where it ran.
    pub lane: Lane,
    /// Counted from the start of profiling. The GPU has a clock of its own, so its spans are put
    /// at the earliest that they can have begun.
    pub start: Duration,
    /// How long it took.
    pub duration: Duration,
}

/// What a [`Span`] measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpanKind {
    /// The whole schedule.
    Frame,
    /// A stage.
    Stage,
    /// A system of this stage.
    System(Stage),
    /// A named part of a system.
    Scope,
}

/// Where a [`Span`] ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Lane {
    /// The thread that runs the schedule is 0, and the pool's workers count from 1.
    Thread(u16),
    /// The GPU.
    Gpu,
}

impl Lane {
    #[inline]
    pub(crate) fn current() -> Self {
        Self::Thread(filbert_jobs::worker_index().unwrap_or(0) as u16)
    }

    /// The lane's id in a trace file. Ids start at 1, since viewers take thread 0 for the kernel's
    /// idle task.
    fn thread_id(self) -> usize {
        match self {
            Self::Thread(index) => usize::from(index) + 1,
            Self::Gpu => Pool::MAX_THREADS + 1,
        }
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thread(0) => f.write_str("main"),
            Self::Thread(index) => write!(f, "worker {index}"),
            Self::Gpu => f.write_str("GPU"),
        }
    }
}

struct Microseconds(Duration);

impl fmt::Display for Microseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0.as_micros(), self.0.subsec_nanos() % 1000)
    }
}

impl Trace {
    pub(super) fn new(mut spans: Vec<Span>, threads: usize, dropped_spans: u64) -> Self {
        let mut gpu_spans: Vec<_> = spans.iter_mut().filter(|it| it.lane == Lane::Gpu).collect();
        gpu_spans.sort_by_key(|span| span.start);
        let mut free_at = Duration::ZERO;
        for span in gpu_spans {
            span.start = span.start.max(free_at);
            free_at = span.start + span.duration;
        }
        spans.sort_by_key(|span| (span.start, Reverse(span.duration)));
        let mut lanes: BTreeSet<_> = (0..threads as u16).map(Lane::Thread).collect();
        lanes.extend(spans.iter().map(|span| span.lane));
        Self { lanes: lanes.into_iter().collect(), spans, dropped_spans }
    }

    /// Writes JSON that Perfetto and `chrome://tracing` open.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let (mut out, dropped) = (BufWriter::new(out), self.dropped_spans);
        write!(out, r#"{{"displayTimeUnit":"ns","otherData":{{"dropped_spans":{dropped}}},"#)?;
        writeln!(out, r#""traceEvents":["#)?;
        write!(out, r#"{{"ph":"M","pid":1,"name":"process_name","args":{{"name":"Filbert"}}}}"#)?;
        for lane in &self.lanes {
            write!(out, ",\n{{\"ph\":\"M\",\"pid\":1,\"tid\":{},", lane.thread_id())?;
            write!(out, r#""name":"thread_name","args":{{"name":"{lane}"}}}}"#)?;
        }
        for span in &self.spans {
            let category = match span.kind {
                SpanKind::Frame => "frame",
                SpanKind::Stage => "stage",
                SpanKind::System(_) => "system",
                SpanKind::Scope => "scope",
            };
            let (start, duration) = (Microseconds(span.start), Microseconds(span.duration));
            write!(out, ",\n{{\"ph\":\"X\",\"pid\":1,\"tid\":{},", span.lane.thread_id())?;
            write!(out, r#""ts":{start},"dur":{duration},"cat":"{category}","#)?;
            write!(out, r#""name":{}}}"#, Json(&span.name))?;
        }
        writeln!(out, "\n]}}")?;
        out.flush()
    }
}
