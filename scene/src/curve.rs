//! Numbers and colours that vary from time 0 to time 1.

use filbert_ecs::Reflect;
use glam::Vec4;

use crate::Color;

/// A number that varies over time. It is constant before its first key and after its last.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Curve {
    /// The points that it passes through, by rising time. With none, it is 0.
    pub keys: Vec<CurveKey>,
    /// Whether it eases out of each key and into the next, rather than going straight.
    pub smooth: bool,
}

/// A point on a [`Curve`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct CurveKey {
    /// The key's time, from 0 to 1.
    #[reflect(range = 0.0..=1.0)]
    pub time: f32,
    /// The curve's value at that time.
    pub value: f32,
}

impl Curve {
    /// A curve of straight lines through `(time, value)` points.
    pub fn new(points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        let keys = points.into_iter().map(|(time, value)| CurveKey { time, value }).collect();
        Self { keys, smooth: false }
    }

    /// A curve with the same value at all times.
    pub fn constant(value: f32) -> Self {
        Self::new([(0.0, value)])
    }

    /// Its value at a time.
    #[inline]
    pub fn sample(&self, time: f32) -> f32 {
        surrounding_keys(&self.keys, |key| key.time, time).map_or(0.0, |(from, to, fraction)| {
            let fraction =
                if self.smooth { fraction * fraction * (3.0 - 2.0 * fraction) } else { fraction };
            from.value + (to.value - from.value) * fraction
        })
    }
}

impl Default for Curve {
    fn default() -> Self {
        Self::constant(1.0)
    }
}

/// A colour that varies over time. Its sRGB channels and alpha are interpolated linearly.
///
/// It keeps its first colour before the first key, and its last colour after the last key.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Gradient {
    /// The colours that it passes through, by rising time. With none, it is white.
    pub keys: Vec<GradientKey>,
}

/// A colour in a [`Gradient`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct GradientKey {
    /// The key's time, from 0 to 1.
    #[reflect(range = 0.0..=1.0)]
    pub time: f32,
    /// The gradient's colour at that time.
    pub color: Color,
}

impl Gradient {
    /// A gradient through these `(time, colour)` stops.
    pub fn new(stops: impl IntoIterator<Item = (f32, Color)>) -> Self {
        Self { keys: stops.into_iter().map(|(time, color)| GradientKey { time, color }).collect() }
    }

    /// A gradient with the same colour at all times.
    pub fn constant(color: Color) -> Self {
        Self::new([(0.0, color)])
    }

    /// Its colour at a time.
    #[inline]
    pub fn sample(&self, time: f32) -> Color {
        surrounding_keys(&self.keys, |key| key.time, time).map_or(
            Color::WHITE,
            |(from, to, fraction)| {
                let [from, to] = [from, to].map(|key| Vec4::from(key.color.to_array()));
                Color::from_array((from + (to - from) * fraction).into())
            },
        )
    }
}

impl Default for Gradient {
    fn default() -> Self {
        Self::constant(Color::WHITE)
    }
}

/// The keys on either side of `time`, and the fraction of the way from the first to the second.
#[inline]
fn surrounding_keys<K>(
    keys: &[K],
    time_of: impl Fn(&K) -> f32,
    time: f32,
) -> Option<(&K, &K, f32)> {
    // With so few keys, a scan is faster than a binary search. It also never divides by zero when
    // the keys are out of order.
    match keys.iter().position(|key| time_of(key) > time) {
        None => keys.last().map(|last| (last, last, 0.0)),
        Some(0) => Some((&keys[0], &keys[0], 0.0)),
        Some(next) => {
            let (from, to) = (&keys[next - 1], &keys[next]);
            Some((from, to, (time - time_of(from)) / (time_of(to) - time_of(from))))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_joins_its_keys_and_is_level_beyond_them() {
        let mut curve = Curve::new([(0.25, 2.0), (0.5, 4.0), (0.5, 8.0), (1.0, 0.0)]);
        let values = [-1.0, 0.375, 0.5, 0.625, 2.0, f32::NAN].map(|time| curve.sample(time));
        assert_eq!(values, [2.0, 3.0, 8.0, 6.0, 0.0, 0.0]);
        curve.smooth = true;
        assert_eq!(curve.sample(0.625), 8.0 - 8.0 * 5.0 / 32.0);
        assert_eq!(Curve::new([]).sample(0.5), 0.0);
    }

    #[test]
    fn a_gradient_mixes_every_channel() {
        let fade = Gradient::new([(0.0, Color::rgb(1.0, 0.0, 0.5)), (1.0, Color::TRANSPARENT)]);
        assert_eq!(fade.sample(0.25), Color::rgba(0.75, 0.0, 0.375, 0.75));
    }
}
