//! The clock, and the fixed step.

use filbert_ecs::Reflect;

/// Time is counted in whole units of this size, which divides every common frame length, so that
/// sums do not drift.
const UNITS_A_SECOND: f64 = 705_600_000.0;

/// The most fixed steps in one frame. Beyond that the game slows rather than falling ever further
/// behind.
const MAX_STEPS_A_FRAME: u64 = 16;

fn units(seconds: f64) -> u64 {
    (seconds * UNITS_A_SECOND).round() as u64
}

fn seconds(units: u64) -> f64 {
    units as f64 / UNITS_A_SECOND
}

/// The game's clock. The frame loop calls [`begin_frame`](Self::begin_frame); `FixedUpdate` then
/// runs once for each whole fixed step that has passed.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Time {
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
        let step = units(1.0 / 60.0);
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
    /// length counts as none.
    pub fn begin_frame(&mut self, seconds: f64) {
        self.begin_scaled_frame(seconds, 1.0);
    }

    /// The same, with the game's clock running `scale` times as fast as the player's.
    pub fn begin_scaled_frame(&mut self, seconds: f64, scale: f64) {
        let length = |seconds| units(seconds).min(self.step * MAX_STEPS_A_FRAME);
        (self.frame_length, self.real_frame_length) = (length(seconds * scale), length(seconds));
        self.elapsed += self.frame_length;
        self.frames += 1;
    }

    /// Enters the next fixed step, if one is due.
    pub(crate) fn begin_fixed_step(&mut self) -> bool {
        self.in_fixed_step = self.stepped + self.step <= self.elapsed;
        if self.in_fixed_step {
            self.stepped += self.step;
            self.steps += 1;
        }
        self.in_fixed_step
    }

    pub(crate) fn is_in_fixed_step(&self) -> bool {
        self.in_fixed_step
    }

    pub(crate) fn step_units(&self) -> u64 {
        self.step
    }

    pub(crate) fn frame_units(&self) -> u64 {
        self.frame_length
    }

    /// How far the end of this frame lies beyond the steps that have begun.
    pub(crate) fn unstepped_units(&self) -> u64 {
        self.elapsed - self.stepped
    }

    /// Whether the game's clock stands still in this frame, while the player's runs.
    pub(crate) fn is_paused(&self) -> bool {
        self.frame_length == 0 && self.real_frame_length > 0
    }

    /// The length of this frame in seconds; in `FixedUpdate`, the fixed step.
    pub fn delta(&self) -> f32 {
        seconds(if self.in_fixed_step { self.step } else { self.frame_length }) as f32
    }

    /// The length of this frame in seconds before it was scaled, in any stage.
    pub fn real_delta(&self) -> f32 {
        seconds(self.real_frame_length) as f32
    }

    /// Seconds from the start to the end of this frame; in `FixedUpdate`, of this step.
    pub fn elapsed(&self) -> f64 {
        seconds(if self.in_fixed_step { self.stepped } else { self.elapsed })
    }

    /// The fixed step in seconds: 1/60 by default.
    pub fn fixed_step(&self) -> f32 {
        seconds(self.step) as f32
    }

    /// Sets the fixed step, within 0.0001 seconds to an hour.
    pub fn set_fixed_step(&mut self, seconds: f64) {
        self.step = units(seconds).clamp(units(0.0001), units(3600.0));
    }

    /// How many frames have begun.
    pub fn frame(&self) -> u64 {
        self.frames
    }

    /// How many fixed steps have begun.
    pub fn fixed_steps(&self) -> u64 {
        self.steps
    }

    /// How far the frame is past the latest fixed step, from 0 to 1 step: for drawing between steps.
    pub fn overstep(&self) -> f32 {
        (((self.elapsed - self.stepped) as f64 / self.step as f64) as f32).min(1.0)
    }
}
