//! Animation: sprite sheets that play frame by frame, tweens that ease any reflected field to a new
//! value, and orbits. None of it needs a GPU, so a server sees the same events as a player.
//!
//! ```
//! use filbert_animation::{Ease, Tween};
//! use filbert_ecs::prelude::*;
//! use filbert_scene::{Time, Transform};
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! filbert_scene::install(&mut world, &mut schedule);
//! filbert_animation::install(&mut world, &mut schedule);
//!
//! let door = world.spawn((Transform::IDENTITY,));
//! let rise = Tween { ease: Ease::Linear, ..Tween::new("Transform.translation.y", 4.0, 1.0) };
//! rise.start(&mut world, door).unwrap();
//!
//! world.resource_mut::<Time>().unwrap().begin_frame(0.25);
//! schedule.run(&mut world).unwrap();
//! assert_eq!(world.get::<Transform>(door).unwrap().translation.y, 1.0);
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | [`sheet`], [`kind`] | Sprite sheets as assets |
//! | `sprite` | [`SpriteAnimation`], which plays a sheet's clips, and its script bindings |
//! | `tween` | [`Tween`], the easing curves, and their script bindings |
//! | `orbit` | [`Orbit`], which moves an entity round a circle |

pub mod kind;
mod orbit;
pub mod sheet;
mod sprite;
mod tween;

use filbert_ecs::prelude::*;
use filbert_scene::Preview;

pub use orbit::Orbit;
use orbit::move_orbits;
pub use sprite::{
    AnimationEvent, AnimationEventKind, PlayAnimations, Playback, SheetFrame, SpriteAnimation,
};
pub use tween::{Ease, PlayTweens, Repeat, Tween, TweenEnded, TweenError, TweenValue, Tweens};

/// Adds the components, their systems and their script bindings. An [`Orbit`] counts as game logic,
/// so it stands still in a [`Preview`].
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Orbit>();
    sprite::install(world, schedule);
    tween::install(world, schedule);
    if !Preview::is(world) {
        schedule.add(Stage::Update, move_orbits.named("move orbits"));
    }
}
