//! Playing [`SpriteAnimation`]s.

mod bindings;
mod clips;
mod components;
mod timeline;

use filbert_ecs::prelude::*;
use filbert_scene::Time;
use filbert_scene::script_api::ScriptApi;
use xxhash_rust::xxh3::xxh3_64;

use clips::Clips;
pub use components::{AnimationEvent, AnimationEventKind, Playback, SheetFrame, SpriteAnimation};
use filbert_assets::Assets;
use timeline::{Moment, Timeline};

/// The most frames that one animation reports in one update. The earlier ones are dropped.
const MAX_REPORTED: u64 = 256;

/// Labels the system in `PostUpdate` that runs animations on and sends [`AnimationEvent`]s.
#[derive(Clone, Copy, Debug)]
pub struct PlayAnimations;

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<SpriteAnimation>();
    world.register_state::<AnimationEvent>();
    world.register_derived::<SheetFrame>();
    world.register_transient::<Clips>();
    world.insert_resource(Clips::default());
    world.register_state::<Playhead>();
    world.require::<SpriteAnimation, _>(Playhead::default());
    world.require::<SpriteAnimation, _>(SheetFrame::default());
    world.on_remove::<SpriteAnimation>(|hook, entity| {
        hook.commands().remove::<(Playhead, SheetFrame)>(entity);
    });
    schedule.add(Stage::PostUpdate, play.named("play animations").label(PlayAnimations));
    // In `Render`, since that is all that runs in a scene that is being edited.
    schedule.add(Stage::Render, show.named("show frames"));
    bindings::add(ScriptApi::of(world), schedule);
}

/// An animation as the last update left it, which tells what a game has changed since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
struct Playhead {
    /// A hash of the clip's name, once there has been an update.
    clip: Option<u64>,
    time: f64,
    /// The last step that was reported.
    step: Option<u64>,
    has_ended: bool,
}

impl Playhead {
    /// Where the animation goes on from, and whether that is a new start.
    fn resume(&self, animation: &SpriteAnimation) -> (f64, bool) {
        let is_new = self.clip.is_some_and(|clip| clip != xxh3_64(animation.clip.as_bytes()));
        let is_set = animation.time.is_finite() && (!is_new || animation.time != self.time);
        let time = if is_set { animation.time.max(0.0) } else { 0.0 };
        (time, is_new || time < self.time)
    }

    /// Reports what begins at `from`, unless that is known, and all that follows up to `to`.
    fn report(
        &mut self,
        timeline: &Timeline<'_>,
        [from, to]: [Moment; 2],
        mut send: impl FnMut(AnimationEventKind, u32),
    ) {
        let first = from.step + u64::from(self.step == Some(from.step));
        for step in first.max(to.step.saturating_sub(MAX_REPORTED - 1))..=to.step {
            if step > from.step && timeline.starts_again_at(step) {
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

fn play(
    time: Res<Time>,
    assets: Option<Res<Assets>>,
    mut animations: Query<(Entity, Mut<SpriteAnimation>, &mut Playhead)>,
    mut clips: ResMut<Clips>,
    mut writer: EventWriter<AnimationEvent>,
) {
    let seconds = time.delta();
    let Some(assets) = assets.filter(|_| seconds > 0.0) else { return };
    if clips.forget_if_stale(&assets) || animations.par_iter().sum(|item| clips.misses(item.1)) > 0
    {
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
    // Rows move when components come and go, so their order would mean nothing to a game.
    events.sort_by_key(|event| event.entity.index());
    events.into_iter().for_each(|event| writer.send(event));
}

fn show(
    assets: Option<Res<Assets>>,
    mut animations: Query<(&SpriteAnimation, &Playhead, Mut<SheetFrame>)>,
    mut clips: ResMut<Clips>,
) {
    let Some(assets) = assets else { return };
    if clips.forget_if_stale(&assets) || animations.par_iter().sum(|item| clips.misses(item.0)) > 0
    {
        animations.iter().for_each(|item| clips.load(&assets, item.0));
    }
    let clips = &*clips;
    animations.par_iter_mut().for_each(|(animation, playhead, mut shown)| {
        let picture = clips
            .timeline(animation)
            .map(|timeline| timeline.picture(timeline.at(playhead.resume(animation).0).step));
        shown.set_if_different(picture.unwrap_or_default());
    });
}
