//! The clock, and the fixed step.

use std::time::Duration;

use filbert_ecs::{Local, Reflect, Res, Schedule, Stage, World};

/// Time is counted in whole flicks. A flick divides every common frame length, so that
/// sums do not drift.
const FLICKS_PER_SECOND: f64 = 705_600_000.0;

/// The most fixed steps in one frame. Beyond that the game slows rather than falling ever further
/// behind.
const MAX_STEPS_PER_FRAME: u64 = 16;

fn flicks(seconds: f64) -> u64 {
    (seconds * FLICKS_PER_SECOND).round() as u64
}

fn seconds(flicks: u64) -> f64 {
    flicks as f64 / FLICKS_PER_SECOND
}

/// The game's clock. The frame loop calls [`begin_frame`](Self::begin_frame); `FixedUpdate` then
/// runs once for each whole fixed step that has passed.
///
/// Until `begin_frame` is first called the clock is not running, and each run of the schedule has
/// one fixed step.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Time {
    /// The length of a fixed step. This and the next four fields are in flicks.
    step: u64,
    frame_length: u64,
    real_frame_length: u64,
    elapsed: u64,
    /// The time up to which fixed steps have run.
    stepped: u64,
    frames: u64,
    steps: u64,
    in_fixed_step: bool,
}

impl Default for Time {
    fn default() -> Self {
        let step = flicks(1.0 / 60.0);
        Self {
            step,
            frame_length: 0,
            real_frame_length: 0,
            elapsed: 0,
            stepped: 0,
            frames: 0,
            steps: 0,
            in_fixed_step: false,
        }
    }
}

impl Time {
    /// Starts a frame that lasts this many seconds, or at most 16 fixed steps. A negative or NaN
    /// length counts as zero.
    pub fn begin_frame(&mut self, seconds: f64) {
        self.begin_scaled_frame(seconds, 1.0);
    }

    /// Like [`begin_frame`](Self::begin_frame), but game time runs `scale` times as fast as real
    /// time.
    pub fn begin_scaled_frame(&mut self, seconds: f64, scale: f64) {
        let length = |seconds| flicks(seconds).min(self.step * MAX_STEPS_PER_FRAME);
        (self.frame_length, self.real_frame_length) = (length(seconds * scale), length(seconds));
        self.elapsed += self.frame_length;
        self.frames += 1;
    }

    fn is_running(&self) -> bool {
        self.frames != 0
    }

    /// Enters the next fixed step, if one is due.
    fn begin_fixed_step(&mut self) -> bool {
        self.in_fixed_step = self.is_step_due();
        if self.in_fixed_step {
            // A step with no clock behind it must leave no debt for a clock that starts later.
            self.stepped += if self.is_running() { self.step } else { 0 };
            self.steps += 1;
        }
        self.in_fixed_step
    }

    /// Whether this frame has time left for another fixed step.
    pub fn is_step_due(&self) -> bool {
        match self.is_running() {
            true => self.stepped + self.step <= self.elapsed,
            false => !self.in_fixed_step,
        }
    }

    /// Whether a fixed step is running.
    pub fn is_in_fixed_step(&self) -> bool {
        self.in_fixed_step
    }

    /// The length of a fixed step in flicks. A flick is 1/705,600,000 of a second, which divides
    /// every common frame length, so sums of flicks are exact.
    pub fn step_flicks(&self) -> u64 {
        self.step
    }

    /// The length of this frame in [flicks](Self::step_flicks).
    pub fn frame_flicks(&self) -> u64 {
        self.frame_length
    }

    /// The time from the end of the last fixed step to the end of this frame, in
    /// [flicks](Self::step_flicks).
    pub fn overstep_flicks(&self) -> u64 {
        self.elapsed - self.stepped
    }

    /// Whether game time stands still in this frame while real time passes.
    pub fn is_paused(&self) -> bool {
        self.frame_length == 0 && self.real_frame_length > 0
    }

    /// The length of this frame in seconds; in `FixedUpdate`, the fixed step.
    pub fn delta(&self) -> f32 {
        seconds(self.delta_flicks()) as f32
    }

    fn delta_flicks(&self) -> u64 {
        if self.in_fixed_step { self.step } else { self.frame_length }
    }

    /// The length of this frame in seconds before it was scaled, in any stage.
    pub fn real_delta(&self) -> f32 {
        seconds(self.real_frame_length) as f32
    }

    /// Seconds from the start to the end of this frame. In `FixedUpdate`, it counts to the end of
    /// this step instead.
    pub fn elapsed(&self) -> f64 {
        seconds(match (self.in_fixed_step, self.is_running()) {
            (true, true) => self.stepped,
            (true, false) => self.steps.saturating_mul(self.step),
            (false, _) => self.elapsed,
        })
    }

    /// The fixed step in seconds: 1/60 by default.
    pub fn fixed_step(&self) -> f32 {
        seconds(self.step) as f32
    }

    /// Sets the fixed step, within 0.0001 seconds to an hour.
    pub fn set_fixed_step(&mut self, seconds: f64) {
        self.step = flicks(seconds).clamp(flicks(0.0001), flicks(3600.0));
    }

    /// How many frames have begun.
    pub fn frame(&self) -> u64 {
        self.frames
    }

    /// How many fixed steps have begun.
    pub fn fixed_steps(&self) -> u64 {
        self.steps
    }

    /// How far the frame is past the latest fixed step, as a fraction of a step. Use it to
    /// interpolate between steps when drawing.
    pub fn overstep(&self) -> f32 {
        (((self.elapsed - self.stepped) as f64 / self.step as f64) as f32).min(1.0)
    }
}

/// A run condition that is true once in each period of game time. It counts only the frames, or
/// fixed steps, in which it is asked.
pub fn on_timer(period: Duration) -> impl FnMut(Res<Time>, Local<u64>) -> bool + Clone {
    let period = flicks(period.as_secs_f64()).max(1);
    move |time, mut waited| {
        let total = waited.saturating_add(time.delta_flicks());
        *waited = total % period;
        total >= period
    }
}

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
    world.register_state::<Time>();
    world.insert_resource(Time::default());
    schedule.repeat_while(Stage::FixedUpdate, |world| {
        world.resource_mut().is_some_and(Time::begin_fixed_step)
    });
}
