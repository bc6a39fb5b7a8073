//! Moving an entity round a circle.

use std::f64::consts::TAU;

use filbert_ecs::prelude::*;
use filbert_scene::{Time, Transform};
use glam::Vec3;

/// Moves this entity round a circle in its parent's space.
///
/// The position is a function of the time, so it never drifts, at any frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Orbit {
    /// The distance from the centre.
    #[reflect(label = "Radius", range = 0.0..=1000.0)]
    pub radius: f32,
    /// The point that it circles, in its parent's space.
    #[reflect(label = "Centre")]
    pub centre: Vec3,
    /// It goes anticlockwise, seen from the tip of this vector.
    #[reflect(label = "Axis")]
    pub axis: Vec3,
    /// Radians a second; negative goes the other way.
    #[reflect(label = "Speed (rad/s)")]
    pub speed: f32,
    /// The angle at time zero, in radians from the side nearest to +X.
    #[reflect(label = "Phase (rad)")]
    pub phase: f32,
    /// While off, the entity stays where it is.
    #[reflect(label = "Running")]
    pub running: bool,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            radius: 1.0,
            centre: Vec3::ZERO,
            axis: Vec3::Z,
            speed: 1.0,
            phase: 0.0,
            running: true,
        }
    }
}

impl Orbit {
    /// Where the entity is at a time. An axis with no direction counts as +Z.
    pub fn position(&self, seconds: f64) -> Vec3 {
        let axis = self.axis.normalize_or(Vec3::Z);
        let start = Vec3::X.reject_from_normalized(axis).normalize_or(Vec3::Y);
        // The angle is computed in `f64` and reduced to one turn, so that the motion is still
        // smooth after days.
        let angle = (f64::from(self.phase) + f64::from(self.speed) * seconds) % TAU;
        let (sin, cos) = libm::sincosf(angle as f32);
        self.centre + (start * cos + axis.cross(start) * sin) * self.radius
    }
}

/// The system that sets the translation of each entity with a running [`Orbit`].
pub(crate) fn move_orbits(time: Res<Time>, mut orbits: Query<(&Orbit, Mut<Transform>)>) {
    let seconds = time.elapsed();
    orbits.par_iter_mut().for_each(|(orbit, mut transform)| {
        if orbit.running {
            transform.translation = orbit.position(seconds);
        }
    });
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn a_quarter_turn_follows_the_right_hand_rule() {
        let centre = Vec3::new(1.0, 2.0, 3.0);
        for (axis, start, quarter) in [
            (Vec3::Z, Vec3::X, Vec3::Y),
            (Vec3::Y * 5.0, Vec3::X, Vec3::NEG_Z),
            (Vec3::X, Vec3::Y, Vec3::Z),
            (Vec3::ZERO, Vec3::X, Vec3::Y),
            (Vec3::NAN, Vec3::X, Vec3::Y),
        ] {
            let orbit = Orbit { radius: 2.0, centre, axis, speed: 0.5, ..Orbit::default() };
            assert!(orbit.position(0.0).abs_diff_eq(centre + start * 2.0, 1e-6), "{axis}");
            let later = orbit.position(FRAC_PI_2 / 0.5);
            assert!(later.abs_diff_eq(centre + quarter * 2.0, 1e-6), "{axis}: {later}");
        }
    }

    #[test]
    fn a_million_turns_end_where_they_began() {
        let orbit = Orbit { phase: 1.0, ..Orbit::default() };
        assert!(orbit.position(TAU * 1e6).abs_diff_eq(orbit.position(0.0), 1e-6));
    }
}
