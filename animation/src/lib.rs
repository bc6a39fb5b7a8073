//! Animation: sprite sheets that play frame by frame, tweens that ease any reflected field to a new
//! value, and orbits. None of it needs a GPU, so a server sees the same events as a player.

pub mod kind;
mod orbit;
pub mod sheet;
mod sprite;
mod tween;

use filbert_ecs::prelude::*;

pub use orbit::{Orbit, move_orbits};
pub use sprite::{
    AnimationEvent, AnimationEventKind, PlayAnimations, Playback, SheetFrame, SpriteAnimation,
};
pub use tween::{Ease, PlayTweens, Repeat, Tween, TweenEnded, TweenError, TweenValue, Tweens};

/// Adds the components, the systems that play sheets and tweens, and their script bindings. An
/// [`Orbit`] counts as game logic, so it moves only where [`move_orbits`] is added too.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Orbit>();
    sprite::install(world, schedule);
    tween::install(world, schedule);
}
