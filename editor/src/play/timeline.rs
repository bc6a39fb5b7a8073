//! The history that a game can be rewound through: periodic snapshots, and the input and edits of
//! each frame between them.
//!
//! Any frame is reached by restoring the snapshot before it and running the rest again.
//!
//! Snapshots are taken four times a second. To stay within the memory budget, a large world takes
//! them up to 2 s apart, and beyond that keeps a shorter history. The timeline tells the user if
//! even two don't fit. A snapshot's size is estimated from its reflected fields, plus 2 KiB for
//! each physics body. A frame that runs again reads the same outside data as it did the first
//! time.

use std::collections::VecDeque;
use std::fmt;

use filbert::ecs::Snapshot;
use filbert::physics::PhysicsStats;
use filbert::render::Output;
use filbert::scene::{Effects, InputEvent, StepKind, Time};
use filbert::{App, Error, Recording, Size};

use crate::edit::{Edit, Journal};

/// How far back the timeline reaches, in seconds.
const HISTORY_SECONDS: f64 = 30.0;
/// The shortest and longest time between snapshots, in seconds. A large world spaces them out to
/// stay within the budget. Beyond the longest time it keeps a shorter history instead, because a
/// seek would have too many frames to run.
const SNAPSHOT_INTERVAL: [f64; 2] = [0.25, 2.0];
/// Box2D doesn't report the size of its snapshots. This estimate allows for a shape and a few
/// contacts.
const BYTES_PER_BODY: usize = 2048;

/// The resource that says how much memory snapshots may take, in MiB.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RewindBudget(usize);

impl RewindBudget {
    const OFF: Self = Self(0);
    pub const CHOICES: [Self; 5] = [Self::OFF, Self(64), Self(256), Self(1024), Self(4096)];

    fn bytes(self) -> usize {
        self.0.saturating_mul(1 << 20)
    }
}

impl Default for RewindBudget {
    fn default() -> Self {
        Self(256)
    }
}

impl fmt::Display for RewindBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => write!(f, "Off"),
            mebibytes @ ..1024 => write!(f, "{mebibytes} MiB"),
            mebibytes => write!(f, "{} GiB", mebibytes / 1024),
        }
    }
}

/// A point between two frames: the number of frames run so far, and their total duration.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moment {
    pub frame: u64,
    pub seconds: f64,
}

struct Keyframe {
    at: Moment,
    snapshot: Snapshot,
    bytes: usize,
}

/// What is needed to run a frame again, besides its recorded input.
struct Frame {
    ends: Moment,
    /// The batches of edits that were made after it.
    edits: Vec<Vec<Edit>>,
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// All input since play began, including that of frames older than the first keyframe.
    recording: Recording,
    now: Moment,
    keyframes: VecDeque<Keyframe>,
    /// The frames after the first keyframe.
    frames: VecDeque<Frame>,
    /// False until a frame has run since the timeline was cleared. That frame carries out a reload
    /// or a scene switch, and so cannot be run again from a snapshot.
    can_snapshot: bool,
    /// The budget under which taking a snapshot failed, and the reason to show the user.
    unavailable_reason: Option<(RewindBudget, String)>,
}

impl Timeline {
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    pub fn start(&self) -> Moment {
        self.keyframes.front().map_or(self.now, |first| first.at)
    }

    pub fn end(&self) -> Moment {
        self.frames.back().map_or(self.now, |last| last.ends)
    }

    pub fn is_rewound(&self) -> bool {
        self.now.frame < self.end().frame
    }

    pub fn unavailable_reason(&self) -> Option<&str> {
        self.unavailable_reason.as_ref().map(|(_, cause)| cause.as_str())
    }

    pub fn bytes(&self) -> usize {
        self.keyframes.iter().map(|keyframe| keyframe.bytes).sum()
    }

    /// The last frame that had ended at this time, or else the timeline's first frame.
    pub fn frame_at(&self, seconds: f64) -> u64 {
        self.start().frame + self.frames.partition_point(|it| it.ends.seconds <= seconds) as u64
    }

    /// The moments at which the user made edits.
    pub fn edits(&self) -> impl Iterator<Item = Moment> {
        self.frames.iter().filter(|frame| !frame.edits.is_empty()).map(|frame| frame.ends)
    }

    /// Drops the history, because running it again would no longer give the same result.
    pub fn clear(&mut self) {
        let mut recording = std::mem::take(&mut self.recording);
        recording.truncate(self.now.frame);
        *self = Self { recording, now: self.now, ..Self::default() };
    }

    /// Records edits that have just been made. If the game is rewound, the later frames are
    /// dropped.
    pub fn note_edits(&mut self, batches: Vec<Vec<Edit>>) {
        self.drop_future();
        self.keyframes.retain(|keyframe| keyframe.at.frame < self.now.frame);
        if let Some(frame) = self.frames.back_mut() {
            frame.edits.extend(batches);
        }
    }

    /// Runs a new frame. If the game is rewound, the later frames are dropped first.
    pub fn run(
        &mut self,
        app: &mut App,
        events: &[InputEvent],
        screen: Size,
        seconds: f64,
        budget: RewindBudget,
    ) -> Result<(), Error> {
        self.drop_future();
        self.unavailable_reason.take_if(|(then, _)| *then != budget);
        if self.is_keyframe_due(budget)
            && let Err(cause) = self.take_keyframe(app, budget)
        {
            self.clear();
            self.unavailable_reason = Some((budget, cause));
        }
        self.recording.set_screen_size(screen);
        self.recording.push_frame(events, seconds);
        self.now = Moment { frame: self.now.frame + 1, seconds: self.now.seconds + seconds };
        events.iter().for_each(|&event| app.input(event));
        app.set_screen_size(screen);
        let result = app.frame(seconds);
        self.recording.push_facts(app.facts());
        if !self.keyframes.is_empty() {
            self.frames.push_back(Frame { ends: self.now, edits: Vec::new() });
        }
        self.can_snapshot = true;
        self.drop_oldest(budget);
        result
    }

    /// Moves the world to a frame, clamped to the timeline. The frames on the way are not drawn.
    pub fn seek(&mut self, app: &mut App, frame: u64, kind: StepKind) -> Result<(), Error> {
        let frame = frame.min(self.end().frame).max(self.start().frame);
        if let Some(keyframe) = self.keyframes.iter().rfind(|it| it.at.frame <= frame)
            && !(keyframe.at.frame..=frame).contains(&self.now.frame)
        {
            app.world.restore(&keyframe.snapshot)?;
            self.now = keyframe.at;
        }
        let target = app.world.resource_mut::<Output>().and_then(|output| output.target.take());
        // Rust's `log` bypasses the effect queue, and the console already has these frames'
        // messages.
        let level = log::max_level();
        log::set_max_level(level.min(log::LevelFilter::Warn));
        let result = (self.now.frame..frame).try_for_each(|_| self.run_again(app, kind));
        log::set_max_level(level);
        app.set_target(target);
        self.suppress_effects_if_rewound(app);
        result
    }

    /// While the game is rewound, suppresses the effects of code that runs between frames.
    /// Otherwise stopping there would let `OnDestroy` overwrite a saved game with older state.
    pub fn suppress_effects_if_rewound(&self, app: &mut App) {
        let kind = if self.is_rewound() { StepKind::Repeated } else { StepKind::New };
        let step = app.world.resource().map_or(0, Time::frame);
        Effects::of(&mut app.world).begin_step(step, kind, Vec::new());
    }

    fn run_again(&mut self, app: &mut App, kind: StepKind) -> Result<(), Error> {
        let number = self.now.frame;
        let frame = &self.frames[(number - self.start().frame) as usize];
        self.recording.events(number).iter().for_each(|&event| app.input(event));
        app.set_screen_size(self.recording.screen_size(number).unwrap_or_default());
        app.frame_as(kind, self.recording.facts(number), self.recording.seconds(number))?;
        frame.edits.iter().for_each(|batch| Journal::repeat(&mut app.world, batch));
        self.now = frame.ends;
        Ok(())
    }

    fn is_keyframe_due(&self, budget: RewindBudget) -> bool {
        let is_due = |last: &Keyframe| {
            // Leave room for two more snapshots: the oldest lies before the history's start, and a
            // new one is taken before an old one is dropped.
            let room = (budget.bytes() / last.bytes.max(1)).saturating_sub(2);
            let spacing =
                (HISTORY_SECONDS / room as f64).clamp(SNAPSHOT_INTERVAL[0], SNAPSHOT_INTERVAL[1]);
            budget == RewindBudget::OFF || self.now.seconds - last.at.seconds >= spacing
        };
        self.can_snapshot
            && self.unavailable_reason.is_none()
            && self.keyframes.back().is_none_or(is_due)
    }

    /// The error is a message for the user.
    fn take_keyframe(&mut self, app: &App, budget: RewindBudget) -> Result<(), String> {
        if budget == RewindBudget::OFF {
            return Err("Rewind is switched off in the Game menu".into());
        }
        let snapshot = app.world.snapshot().map_err(|error| format!("No rewind: {error}"))?;
        let bodies = app.world.resource::<PhysicsStats>().map_or(0, |stats| stats.bodies);
        let bytes = snapshot.bytes() + snapshot.heap_bytes() + bodies * BYTES_PER_BODY;
        if bytes > budget.bytes() / 2 {
            let needed = (2 * bytes).div_ceil(1 << 20);
            return Err(format!("Rewind needs {needed} MiB here; allow more in the Game menu"));
        }
        self.keyframes.push_back(Keyframe { at: self.now, snapshot, bytes });
        Ok(())
    }

    fn drop_future(&mut self) {
        let now = self.now.frame;
        self.recording.truncate(now);
        let span = now - self.start().frame;
        self.frames.truncate(span as usize);
        self.keyframes.retain(|keyframe| keyframe.at.frame <= now);
    }

    fn drop_oldest(&mut self, budget: RewindBudget) {
        while let Some(second) = self.keyframes.get(1).map(|keyframe| keyframe.at)
            && (self.now.seconds - second.seconds >= HISTORY_SECONDS
                || self.bytes() > budget.bytes())
        {
            let span = second.frame - self.start().frame;
            self.frames.drain(..span as usize);
            self.keyframes.pop_front();
        }
    }
}
