//! Switches a schedule's profiler on and off, and reads it.

use std::time::Instant;

use super::{Schedule, StageSystems};
use crate::profile::{
    APPLY_COMMANDS, Profile, Recorder, Sample, Scopes, SpanKind, StageProfile, Trace, TrackId,
};

/// What the profiler keeps with each system.
pub(super) struct Probe {
    /// Present while the schedule is profiled.
    pub track: Option<TrackId>,
    pub scopes: Scopes,
    pub has_scopes: bool,
    /// The timing of a call that ran in parallel, kept until the calling thread records it.
    pub sample: Option<Sample>,
}

impl Probe {
    pub fn new() -> Self {
        Self { track: None, scopes: Scopes::for_system(), has_scopes: false, sample: None }
    }

    #[inline]
    pub fn record(&self, recorder: &mut Recorder, sample: Sample) {
        if let Some(track) = self.track {
            recorder.record(track, sample);
            self.collect_scopes(recorder);
        }
    }

    #[inline]
    pub fn collect_scopes(&self, recorder: &mut Recorder) {
        if let Some(track) = self.track.filter(|_| self.has_scopes) {
            recorder.collect_scopes(track);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct StageTracks {
    pub whole: TrackId,
    pub commands: TrackId,
}

/// The recorder, and the track for one stage's commands.
pub(super) struct StageProfiler<'a> {
    pub recorder: &'a mut Recorder,
    pub commands: TrackId,
}

impl Schedule {
    /// Starts timing every system, afresh. Memory stays bounded however long it runs.
    pub fn start_profiling(&mut self) -> &mut Self {
        self.start_profiling_with_trace(0)
    }

    /// Like [`start_profiling`](Self::start_profiling), and also keeps the latest `max_spans`
    /// calls, of 32 bytes each, for [`trace`](Self::trace).
    pub fn start_profiling_with_trace(&mut self, max_spans: usize) -> &mut Self {
        self.stop_profiling();
        self.recorder = Some(Box::new(Recorder::new(max_spans)));
        self.add_tracks();
        self
    }

    /// Stops timing, and forgets what was measured.
    pub fn stop_profiling(&mut self) -> &mut Self {
        self.recorder = None;
        for systems in &mut self.stages {
            systems.tracks = None;
            systems.nodes.iter_mut().for_each(|node| node.probe.track = None);
        }
        self
    }

    /// Whether systems are being timed.
    pub fn is_profiling(&self) -> bool {
        self.recorder.is_some()
    }

    /// The times since profiling started, if it has.
    pub fn profile(&self) -> Option<Profile> {
        let recorder = self.recorder.as_ref()?;
        let stage = |systems: &StageSystems| {
            let timing = recorder.timing(systems.tracks?.whole);
            (timing.calls != 0).then_some(StageProfile { stage: systems.stage, timing })
        };
        Some(Profile {
            frames: recorder.timing(TrackId::FRAME),
            threads: recorder.threads,
            stages: self.stages.iter().filter_map(stage).collect(),
            systems: recorder.systems(),
        })
    }

    /// The latest calls, if profiling was started with a trace.
    pub fn trace(&mut self) -> Option<Trace> {
        self.recorder.as_mut()?.trace()
    }

    /// Like [`trace`](Self::trace), and forgets those calls, so that each is given once.
    pub fn take_trace(&mut self) -> Option<Trace> {
        let recorder = self.recorder.as_mut()?;
        recorder.trace().inspect(|_| recorder.forget_spans())
    }

    /// Tells the profiler, if there is one, of the stages and systems that are new to it.
    pub(super) fn add_tracks(&mut self) {
        let Some(recorder) = &mut self.recorder else { return };
        for StageSystems { stage, nodes, tracks, .. } in &mut self.stages {
            let kind = SpanKind::System(*stage);
            for node in nodes.iter_mut().filter(|node| node.probe.track.is_none()) {
                let track = recorder.add_track(node.name(), kind, node.probe.scopes.clone());
                node.probe.track = Some(track);
            }
            tracks.get_or_insert_with(|| StageTracks {
                whole: recorder.add_track(&stage.to_string(), SpanKind::Stage, Scopes::default()),
                commands: recorder.add_track(APPLY_COMMANDS, kind, Scopes::default()),
            });
        }
    }

    #[inline]
    pub(super) fn start_clock(&self) -> Option<Instant> {
        self.recorder.is_some().then(Instant::now)
    }

    /// Records a run of the stage at this index, or a whole frame if there is no index.
    #[cold]
    pub(super) fn stop_clock(&mut self, start: Instant, stage: Option<usize>, threads: usize) {
        let of_stage = |index: usize| self.stages[index].tracks.map(|tracks| tracks.whole);
        let track = stage.map_or(Some(TrackId::FRAME), of_stage);
        if let (Some(recorder), Some(track)) = (&mut self.recorder, track) {
            recorder.threads = recorder.threads.max(threads);
            recorder.record(track, Sample::since(start));
        }
    }
}
