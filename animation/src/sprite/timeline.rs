//! Which frame an animation shows at a time. Frames are counted in steps: a step is one showing of
//! one frame, and the count keeps rising as the clip loops.

use filbert_assets::Direction;
use filbert_scene::Region;
use glam::{IVec2, UVec2, Vec2};

use crate::sheet::Frame;
use crate::sprite::clips::{Clip, Sheet};
use crate::{Playback, SheetFrame, SpriteAnimation};

/// Times are scaled up by this, because frame lengths are only `f32`. Without it, six sixtieths
/// might fall short of a tenth.
const ROUNDING_MARGIN: f64 = 1.0 + 2.0 * f32::EPSILON as f64;

/// The step that is showing at some time, and whether the clip has ended by then.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub step: u64,
    pub has_ended: bool,
}

/// A clip, combined with one animation's playback settings.
pub(super) struct Timeline<'a> {
    sheet: &'a Sheet,
    animation: &'a SpriteAnimation,
    /// Indices into the sheet's frames. There is at least one.
    frames: &'a [u32],
    is_reversed: bool,
    /// The clip's own frame rate, which overrides the sheet's durations.
    frame_rate: Option<f32>,
    /// How many steps one loop takes. A ping-pong loop includes the way back.
    cycle_steps: u64,
    /// The step on which it ends, if it does.
    last_step: Option<u64>,
}

impl<'a> Timeline<'a> {
    pub fn new(sheet: &'a Sheet, clip: &'a Clip, animation: &'a SpriteAnimation) -> Option<Self> {
        use Direction::{PingPong, PingPongReverse, Reverse};
        let rest = clip.frames.get(animation.first as usize..).filter(|rest| !rest.is_empty())?;
        let frames = rest.get(..animation.count as usize).filter(|some| !some.is_empty());
        let frames = frames.unwrap_or(rest);
        let (is_ping_pong, passes) = match animation.playback {
            Playback::Loop => (false, None),
            Playback::PingPong => (true, None),
            Playback::Once => (false, Some(1)),
            _ => (matches!(clip.direction, PingPong | PingPongReverse), clip.repeat),
        };
        let count = frames.len() as u64;
        // As in Aseprite, each direction of a ping-pong counts as one pass.
        let passes = passes.map(|passes| u64::from(passes.max(1)));
        let last_step = passes.map(|passes| match is_ping_pong {
            true => passes * (count - 1),
            false => passes * count - 1,
        });
        let cycle_steps = if is_ping_pong { (2 * count - 2).max(1) } else { count };
        let is_reversed = animation.reverse != matches!(clip.direction, Reverse | PingPongReverse);
        Some(Self {
            sheet,
            animation,
            frames,
            is_reversed,
            frame_rate: clip.frames_per_second,
            cycle_steps,
            last_step,
        })
    }

    /// The frame that a step shows, counted within the clip.
    pub fn frame(&self, step: u64) -> u32 {
        self.frame_in_cycle(step % self.cycle_steps) as u32
    }

    fn frame_in_cycle(&self, step: u64) -> usize {
        let count = self.frames.len() as u64;
        let frame = if step < count { step } else { self.cycle_steps - step };
        (if self.is_reversed { count - 1 - frame } else { frame }) as usize
    }

    /// Whether a new loop begins at this step. The final step of a ping-pong that ends doesn't
    /// count.
    pub fn loops_at(&self, step: u64) -> bool {
        let is_way_back =
            self.cycle_steps > self.frames.len() as u64 && self.last_step == Some(step);
        step.is_multiple_of(self.cycle_steps) && !is_way_back
    }

    fn source_frame(&self, frame: usize) -> &Frame {
        &self.sheet.data.frames[self.frames[frame] as usize]
    }

    /// How long a step lasts. The animation's own duration for that frame comes first, then the
    /// sheet's, and then the frame rate.
    fn step_seconds(&self, step: u64) -> f64 {
        let frame = self.frame_in_cycle(step);
        let own = self.animation.durations.get(frame).filter(|&&seconds| seconds > 0.0);
        let stored = self.source_frame(frame).duration_ms.filter(|_| self.frame_rate.is_none());
        let frame_rate = self.frame_rate.unwrap_or(self.animation.frames_per_second);
        let seconds = match (own, stored) {
            (Some(&seconds), _) => seconds.into(),
            (_, Some(ms @ 1..)) => f64::from(ms) / 1000.0,
            _ if frame_rate > 0.0 => f64::from(frame_rate).recip(),
            _ => f64::INFINITY,
        };
        seconds.clamp(1e-4, 1e9)
    }

    /// The position at `time` seconds into the clip.
    pub fn at(&self, time: f64) -> Position {
        let period: f64 = (0..self.cycle_steps).map(|step| self.step_seconds(step)).sum();
        // The time is capped so that the number of steps fits in a `u64`.
        let time = time.min(1e12) * ROUNDING_MARGIN;
        let cycles = (time / period) as u64;
        let mut remaining = time - cycles as f64 * period;
        let passed = (0..self.cycle_steps - 1).take_while(|&step| {
            remaining -= self.step_seconds(step);
            remaining >= 0.0
        });
        let step = cycles * self.cycle_steps + passed.count() as u64;
        match self.last_step {
            Some(last_step) if step > last_step => Position { step: last_step, has_ended: true },
            _ => Position { step, has_ended: false },
        }
    }

    /// The region, size and pivot to draw at a step.
    pub fn sheet_frame(&self, step: u64) -> SheetFrame {
        let frame = self.source_frame(self.frame(step) as usize);
        let texels_per_unit = match self.animation.texels_per_unit {
            texels if texels > 0.0 => texels,
            _ => self.sheet.data.frames[0].source_size[1].max(1) as f32,
        };
        let [x, y, width, height] = frame.rect.map(|n| u16::try_from(n).unwrap_or(u16::MAX));
        let stored = Vec2::new(width.into(), height.into());
        let upright = if frame.rotated { Vec2::new(stored.y, stored.x) } else { stored };
        let size = UVec2::from(frame.source_size).as_vec2();
        let middle = IVec2::from(frame.offset).as_vec2() + upright / 2.0;
        let pivot = frame.pivot.filter(|_| self.animation.sheet_pivots);
        SheetFrame {
            texture: self.sheet.texture,
            region: Region { x, y, width, height },
            rotated: frame.rotated,
            size: size / texels_per_unit,
            trimmed_center: Vec2::new(middle.x, size.y - middle.y) / texels_per_unit,
            trimmed_size: upright / texels_per_unit,
            pivot: pivot.map(|[x, y]| Vec2::new(x, 1.0 - y)),
        }
    }
}
