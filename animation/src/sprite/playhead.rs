//! Remembers where an animation was, to notice a game's changes and to report each frame once.

use filbert_ecs::Reflect;
use filbert_scene::portable::at_least_zero;
use xxhash_rust::xxh3::xxh3_64;

use crate::sprite::timeline::{Position, Timeline};
use crate::{AnimationEventKind, SpriteAnimation};

/// The most frames that one animation reports in one update. The earlier ones are dropped.
const MAX_FRAME_EVENTS: u64 = 256;

/// An animation's state after the last update. Comparing it with the [`SpriteAnimation`] shows
/// whether the game has changed the clip or the time since then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub(super) struct Playhead {
    /// A hash of the clip's name, once there has been an update.
    pub clip: Option<u64>,
    pub time: f64,
    /// The last step that was reported.
    step: Option<u64>,
    has_ended: bool,
}

impl Playhead {
    /// The time that the animation continues from, and whether it has been restarted. A new clip
    /// starts at 0, unless the game has set the time as well.
    pub fn resume(&self, animation: &SpriteAnimation) -> (f64, bool) {
        let is_new = self.clip.is_some_and(|clip| clip != xxh3_64(animation.clip.as_bytes()));
        let is_set = animation.time.is_finite() && (!is_new || animation.time != self.time);
        let time = if is_set { at_least_zero(animation.time) } else { 0.0 };
        (time, is_new || time < self.time)
    }

    /// Sends the events for each step from `from` to `to`. It skips the step at `from` if an
    /// earlier update reported that.
    pub fn report(
        &mut self,
        timeline: &Timeline<'_>,
        [from, to]: [Position; 2],
        mut send: impl FnMut(AnimationEventKind, u32),
    ) {
        let first = from.step + u64::from(self.step == Some(from.step));
        for step in first.max(to.step.saturating_sub(MAX_FRAME_EVENTS - 1))..=to.step {
            if step > from.step && timeline.loops_at(step) {
                send(AnimationEventKind::Looped, timeline.frame(step - 1));
            }
            send(AnimationEventKind::Frame, timeline.frame(step));
        }
        if to.has_ended && !(from.has_ended && self.has_ended) {
            send(AnimationEventKind::Ended, timeline.frame(to.step));
        }
        (self.step, self.has_ended) = (Some(to.step), to.has_ended);
    }
}
