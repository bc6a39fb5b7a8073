//! A tween's settings, and how it advances.

use filbert_ecs::prelude::*;
use filbert_scene::Color;
use glam::{Quat, Vec2, Vec3, Vec4};

use crate::Ease;
use crate::tween::field::{Target, is_same_name};

/// A tween ends this many seconds early, so that sixty `f32` sixtieths count as a whole second.
const TOLERANCE: f64 = 1e-5;

/// An entity's running tweens. Each is removed from the list when it ends.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Tweens {
    /// The tweens. If two change the same number, the later one wins.
    pub list: Vec<Tween>,
}

/// Moves one of an entity's fields smoothly to a new value.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Tween {
    /// The path to a number, vector, colour or rotation, such as `Transform.translation.y`.
    pub field: String,
    /// The numbers that it starts from. If empty, it takes the field's value when the delay ends.
    pub from: Vec<f64>,
    /// The numbers that it goes to.
    pub to: Vec<f64>,
    /// How long it takes, one way.
    #[reflect(range = 0.0..)]
    pub seconds: f32,
    /// How many seconds it waits first.
    #[reflect(range = 0.0..)]
    pub delay: f32,
    /// How it speeds up and slows down.
    pub ease: Ease,
    /// What it does when it reaches its target.
    pub repeat: Repeat,
    /// Whether it ignores the time scale, as the tweens of UI elements always do.
    pub real_time: bool,
    /// The seconds since it was started.
    pub elapsed: f64,
}

impl Default for Tween {
    fn default() -> Self {
        Self {
            field: String::new(),
            from: Vec::new(),
            to: Vec::new(),
            seconds: 1.0,
            delay: 0.0,
            ease: Ease::default(),
            repeat: Repeat::default(),
            real_time: false,
            elapsed: 0.0,
        }
    }
}

/// What a [`Tween`] does when it reaches its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Repeat {
    /// It ends.
    #[default]
    Once,
    /// It jumps back to the start, for ever.
    Loop,
    /// It goes back and forth, for ever.
    PingPong,
    /// It goes back, and ends where it started.
    ThereAndBack,
}

/// A value that can be a [`Tween`]'s target.
pub trait TweenValue {
    /// Its numbers, in order.
    fn numbers(self) -> Vec<f64>;
}

macro_rules! tween_values {
    ($($type:ty: $to_array:expr),*) => {$(
        impl TweenValue for $type {
            fn numbers(self) -> Vec<f64> {
                $to_array(&self).map(f64::from).into()
            }
        }
    )*};
}

tween_values!(
    f32: |it: &f32| [*it], f64: |it: &f64| [*it], i32: |it: &i32| [*it],
    Vec2: Vec2::to_array, Vec3: Vec3::to_array, Vec4: Vec4::to_array,
    Quat: |it: &Quat| it.to_array(), Color: |it: &Color| it.to_array()
);

/// The event that a tween has ended by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct TweenEnded {
    /// The entity that had the tween.
    pub entity: Entity,
    /// Its field, as the tween spelled it.
    pub field: String,
}

/// Why a tween can't run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("can't tween {field:?}: {cause}")]
pub struct TweenError {
    field: String,
    cause: String,
}

impl Tween {
    /// A tween that plays once, from the field's present value.
    pub fn new(field: impl Into<String>, to: impl TweenValue, seconds: f32) -> Self {
        Self { field: field.into(), to: to.numbers(), seconds, ..Self::default() }
    }

    /// Checks that the entity has the field, and that the tween's numbers and times are valid.
    pub fn check(&self, world: &World, entity: Entity) -> Result<(), TweenError> {
        let checked = self.target(world).and_then(|target| target.read(world, entity));
        checked.map(drop).map_err(|cause| self.error(cause))
    }

    /// Checks the tween and adds it to an entity, replacing any tween of the same field.
    pub fn start(self, world: &mut World, entity: Entity) -> Result<(), TweenError> {
        self.check(world, entity)?;
        if let Some(tweens) = world.get_mut::<Tweens>(entity) {
            tweens.stop(&self.field);
            tweens.list.push(self);
        } else {
            world.insert_one(entity, Tweens { list: vec![self] }).expect("it was just read");
        }
        Ok(())
    }

    pub(super) fn error(&self, cause: String) -> TweenError {
        TweenError { field: self.field.clone(), cause }
    }

    /// Resolves the field's path, and checks the tween's numbers and times.
    fn target(&self, world: &World) -> Result<Target, String> {
        let target = Target::find(world, &self.field)?;
        for numbers in [&self.to].into_iter().chain(Some(&self.from).filter(|it| !it.is_empty())) {
            let (wanted, given) = (target.count(), numbers.len());
            if wanted != given {
                let plural = if wanted == 1 { "" } else { "s" };
                return Err(format!("it takes {wanted} number{plural}, not {given}"));
            } else if !numbers.iter().all(|number| number.is_finite()) {
                return Err(format!("{numbers:?} is not finite"));
            } else if !numbers.iter().all(|&number| target.can_hold(number)) {
                return Err(format!("{numbers:?} is too large for it"));
            }
        }
        let times = [self.seconds.into(), self.delay.into(), self.elapsed];
        match times.into_iter().find(|time| !(0.0..f64::INFINITY).contains(time)) {
            Some(time) => Err(format!("a time can't be {time} seconds")),
            None => Ok(target),
        }
    }

    /// Advances the tween by `delta` seconds and writes the field. Returns whether the tween has
    /// ended.
    pub(super) fn advance(
        &mut self,
        world: &mut World,
        entity: Entity,
        delta: f32,
    ) -> Result<bool, String> {
        let target = self.target(world)?;
        self.elapsed += f64::from(delta);
        let (time, length) = (self.elapsed - f64::from(self.delay), f64::from(self.seconds));
        if time < 0.0 {
            return Ok(false);
        }
        if self.from.is_empty() {
            self.from = target.read(world, entity)?;
        }
        let passes = time / length.max(TOLERANCE);
        let (fraction, has_ended) = match self.repeat {
            Repeat::Once if time + TOLERANCE >= length => (1.0, true),
            Repeat::ThereAndBack if time + TOLERANCE >= 2.0 * length => (0.0, true),
            Repeat::Once | Repeat::Loop => (passes.fract(), false),
            Repeat::PingPong | Repeat::ThereAndBack => (1.0 - (passes % 2.0 - 1.0).abs(), false),
        };
        target.write(world, entity, (&self.from, &self.to), self.ease.at(fraction))?;
        Ok(has_ended)
    }
}

impl Tweens {
    /// Whether a field has a tween that is running or delayed.
    pub fn has(&self, field: &str) -> bool {
        self.list.iter().any(|tween| is_same_name(&tween.field, field))
    }

    /// Stops a field's tween, and leaves the field at its current value. No [`TweenEnded`] is sent.
    pub fn stop(&mut self, field: &str) {
        self.list.retain(|tween| !is_same_name(&tween.field, field));
    }
}
