//! Which frame an animation shows at a time. A step is one showing of one frame.

use filbert_assets::Direction;
use filbert_scene::Region;
use glam::{IVec2, UVec2, Vec2};

use super::clips::{Clip, Sheet};
use crate::sheet::Frame;
use crate::{Playback, SheetFrame, SpriteAnimation};

/// Frame lengths are single precision. Without this, six sixtieths might fall short of a tenth.
const ROUNDING: f64 = 1.0 + 2.0 * f32::EPSILON as f64;

#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub step: u64,
    pub has_ended: bool,
}

pub(super) struct Timeline<'a> {
    sheet: &'a Sheet,
    animation: &'a SpriteAnimation,
    /// Places in the sheet. Never empty.
    frames: &'a [u32],
    is_reversed: bool,
    /// The clip's own frames a second.
    pace: Option<f32>,
    /// The steps after which it repeats.
    cycle: u64,
    /// The step on which it ends, if it does.
    last: Option<u64>,
}

impl<'a> Timeline<'a> {
    pub fn new(sheet: &'a Sheet, clip: &'a Clip, animation: &'a SpriteAnimation) -> Option<Self> {
        use Direction::{PingPong, PingPongReverse, Reverse};
        let rest = clip.frames.get(animation.first as usize..).filter(|rest| !rest.is_empty())?;
        let frames = rest.get(..animation.count as usize).filter(|some| !some.is_empty());
        let frames = frames.unwrap_or(rest);
        let (bounces, passes) = match animation.playback {
            Playback::Loop => (false, None),
            Playback::PingPong => (true, None),
            Playback::Once => (false, Some(1)),
            _ => (matches!(clip.direction, PingPong | PingPongReverse), clip.repeat),
        };
        let count = frames.len() as u64;
        // As in Aseprite, each way counts as one pass.
        let last = passes.map(|passes| u64::from(passes.max(1))).map(|passes| match bounces {
            true => passes * (count - 1),
            false => passes * count - 1,
        });
        let cycle = if bounces { (2 * count - 2).max(1) } else { count };
        let is_reversed = animation.reverse != matches!(clip.direction, Reverse | PingPongReverse);
        Some(Self {
            sheet,
            animation,
            frames,
            is_reversed,
            pace: clip.frames_per_second,
            cycle,
            last,
        })
    }

    /// The frame that a step shows, counted within the clip.
    pub fn frame(&self, step: u64) -> u32 {
        self.frame_in_cycle(step % self.cycle) as u32
    }

    fn frame_in_cycle(&self, step: u64) -> usize {
        let count = self.frames.len() as u64;
        let frame = if step < count { step } else { self.cycle - step };
        (if self.is_reversed { count - 1 - frame } else { frame }) as usize
    }

    pub fn starts_again_at(&self, step: u64) -> bool {
        let is_way_back = self.cycle > self.frames.len() as u64 && self.last == Some(step);
        step.is_multiple_of(self.cycle) && !is_way_back
    }

    fn stored(&self, frame: usize) -> &Frame {
        &self.sheet.data.frames[self.frames[frame] as usize]
    }

    fn seconds(&self, step: u64) -> f64 {
        let frame = self.frame_in_cycle(step);
        let own = self.animation.durations.get(frame).filter(|&&seconds| seconds > 0.0);
        let stored = self.stored(frame).duration_ms.filter(|_| self.pace.is_none());
        let seconds = match (own, stored, self.pace.unwrap_or(self.animation.frames_per_second)) {
            (Some(&seconds), ..) => seconds.into(),
            (_, Some(ms @ 1..), _) => f64::from(ms) / 1000.0,
            (.., pace) if pace > 0.0 => f64::from(pace).recip(),
            _ => f64::INFINITY,
        };
        seconds.clamp(1e-4, 1e9)
    }

    pub fn at(&self, time: f64) -> Moment {
        let period: f64 = (0..self.cycle).map(|step| self.seconds(step)).sum();
        // Bounded so that the count of steps fits.
        let time = time.min(1e12) * ROUNDING;
        let cycles = (time / period) as u64;
        let mut left = time - cycles as f64 * period;
        let passed = (0..self.cycle - 1).take_while(|&step| {
            left -= self.seconds(step);
            left >= 0.0
        });
        let step = cycles * self.cycle + passed.count() as u64;
        match self.last {
            Some(last) if step > last => Moment { step: last, has_ended: true },
            _ => Moment { step, has_ended: false },
        }
    }

    pub fn picture(&self, step: u64) -> SheetFrame {
        let frame = self.stored(self.frame(step) as usize);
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
