//! Easing curves.

use std::f64::consts::{FRAC_PI_2, TAU};

use filbert_ecs::Reflect;

/// How a tween gets from its start to its end. `In` starts gently, `Out` ends gently, and `InOut`
/// does both. `Back` and `Elastic` overshoot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Ease {
    /// Moves at a constant speed.
    Linear,
    /// Is slow at the start, following a sine curve.
    SineIn,
    /// Is slow at the end, following a sine curve.
    SineOut,
    /// Is slow at both ends, following a sine curve.
    SineInOut,
    /// Is slow at the start, following a quadratic curve.
    QuadIn,
    /// Is slow at the end, following a quadratic curve.
    #[default]
    QuadOut,
    /// Is slow at both ends, following a quadratic curve.
    QuadInOut,
    /// Is slow at the start, following a cubic curve.
    CubicIn,
    /// Is slow at the end, following a cubic curve.
    CubicOut,
    /// Is slow at both ends, following a cubic curve.
    CubicInOut,
    /// Is slow at the start, following an exponential curve.
    ExpoIn,
    /// Is slow at the end, following an exponential curve.
    ExpoOut,
    /// Is slow at both ends, following an exponential curve.
    ExpoInOut,
    /// Overshoots once at the start.
    BackIn,
    /// Overshoots once at the end.
    BackOut,
    /// Overshoots once at both ends.
    BackInOut,
    /// Oscillates like a spring at the start.
    ElasticIn,
    /// Oscillates like a spring at the end.
    ElasticOut,
    /// Oscillates like a spring at both ends.
    ElasticInOut,
    /// Bounces like a ball at the start.
    BounceIn,
    /// Bounces like a ball at the end.
    BounceOut,
    /// Bounces like a ball at both ends.
    BounceInOut,
}

impl Ease {
    /// The progress after a fraction of the time. It is exactly 0 at 0, and 1 at 1.
    pub fn at(self, time: f64) -> f64 {
        use Ease::*;
        if time <= 0.0 || time >= 1.0 {
            return time.clamp(0.0, 1.0);
        }
        let ease_in: fn(f64) -> f64 = match self {
            Linear => return time,
            SineIn | SineOut | SineInOut => |t| 1.0 - libm::cos(t * FRAC_PI_2),
            QuadIn | QuadOut | QuadInOut => |t| t * t,
            CubicIn | CubicOut | CubicInOut => |t| t * t * t,
            ExpoIn | ExpoOut | ExpoInOut => expo_in,
            // This constant makes the curve overshoot by 10%.
            BackIn | BackOut | BackInOut => |t| t * t * (t + 1.70158 * (t - 1.0)),
            ElasticIn | ElasticOut | ElasticInOut => {
                |t| expo_in(t) * libm::cos((1.0 - t) * TAU / 0.3)
            }
            BounceIn | BounceOut | BounceInOut => bounce_in,
        };
        match self {
            SineIn | QuadIn | CubicIn | ExpoIn | BackIn | ElasticIn | BounceIn => ease_in(time),
            SineOut | QuadOut | CubicOut | ExpoOut | BackOut | ElasticOut | BounceOut => {
                1.0 - ease_in(1.0 - time)
            }
            _ if time < 0.5 => ease_in(2.0 * time) / 2.0,
            _ => 1.0 - ease_in(2.0 - 2.0 * time) / 2.0,
        }
    }
}

fn expo_in(time: f64) -> f64 {
    libm::exp2(10.0 * (time - 1.0))
}

/// A dropped ball's height, backwards in time. Each bounce lasts half as long as the one before.
fn bounce_in(time: f64) -> f64 {
    let fallen = (1.0 - time) * 2.75;
    let arcs = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)];
    let heights = arcs.map(|(top, half): (f64, f64)| half * half - (fallen - top) * (fallen - top));
    heights.into_iter().fold(0.0, f64::max)
}
