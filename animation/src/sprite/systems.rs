//! The systems that advance animations, and that choose the frame to draw.

use filbert_assets::Assets;
use filbert_ecs::prelude::*;
use filbert_scene::Time;
use xxhash_rust::xxh3::xxh3_64;

use crate::sprite::clips::Clips;
use crate::sprite::playhead::Playhead;
use crate::{AnimationEvent, SheetFrame, SpriteAnimation};

/// Advances each animation's time, and sends its events.
pub(super) fn play_animations(
    time: Res<Time>,
    assets: Option<Res<Assets>>,
    mut animations: Query<(Entity, Mut<SpriteAnimation>, &mut Playhead)>,
    mut clips: ResMut<Clips>,
    mut writer: EventWriter<AnimationEvent>,
) {
    let seconds = time.delta();
    let Some(assets) = assets.filter(|_| seconds > 0.0) else { return };
    if clips.clear_if_stale(&assets) || animations.par_iter().sum(|item| clips.misses(item.1)) > 0 {
        animations.iter().for_each(|item| clips.load(&assets, item.1));
    }
    let clips = &*clips;
    let advance = |mut events: Vec<_>, item: (_, Mut<'_, SpriteAnimation>, &mut Playhead)| {
        let (entity, mut animation, playhead) = item;
        let Some(timeline) = clips.timeline(&animation) else { return events };
        let (mut time, is_new_start) = playhead.resume(&animation);
        if is_new_start {
            *playhead = Playhead::default();
        }
        let from = timeline.at(time);
        let mut to = from;
        if animation.playing {
            if !from.has_ended && animation.speed > 0.0 {
                time += f64::from(seconds) * f64::from(animation.speed.min(f32::MAX));
                to = timeline.at(time);
            }
            let send = |kind, frame| events.push(AnimationEvent::new(entity, kind, frame));
            playhead.report(&timeline, [from, to], send);
        }
        (playhead.clip, playhead.time) = (Some(xxh3_64(animation.clip.as_bytes())), time);
        let now = (time, timeline.frame(to.step), to.has_ended);
        if (animation.time, animation.frame, animation.finished) != now {
            (animation.time, animation.frame, animation.finished) = now;
        }
        events
    };
    let join = |mut earlier: Vec<_>, later| {
        earlier.extend(later);
        earlier
    };
    let mut events = animations.par_iter_mut().fold(Vec::new, advance, join);
    // Sort by entity, because the query's order changes whenever components are added or removed.
    events.sort_by_key(|event| event.entity.index());
    events.into_iter().for_each(|event| writer.send(event));
}

/// Sets each entity's [`SheetFrame`] from its animation's time.
pub(super) fn show_frames(
    assets: Option<Res<Assets>>,
    mut animations: Query<(&SpriteAnimation, &Playhead, Mut<SheetFrame>)>,
    mut clips: ResMut<Clips>,
) {
    let Some(assets) = assets else { return };
    if clips.clear_if_stale(&assets) || animations.par_iter().sum(|item| clips.misses(item.0)) > 0 {
        animations.iter().for_each(|item| clips.load(&assets, item.0));
    }
    let clips = &*clips;
    animations.par_iter_mut().for_each(|(animation, playhead, mut shown)| {
        let frame = clips
            .timeline(animation)
            .map(|timeline| timeline.sheet_frame(timeline.at(playhead.resume(animation).0).step));
        shown.set_if_different(frame.unwrap_or_default());
    });
}
