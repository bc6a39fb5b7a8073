//! Choosing the lights that cast shadows.

use glam::Vec3;

use crate::cameras::{Views, sees_sphere};

/// A light that asks for shadows.
#[derive(Clone, Copy)]
pub(crate) struct Caster {
    /// Its place among the packed lights.
    pub index: usize,
    pub position: Vec3,
    /// For a directional light, how far from a camera its shadows show.
    pub range: f32,
    pub shape: Shape,
}

/// Axes are of unit length, and point against the way that the light shines.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Point,
    Spot { axis: Vec3, angle: f32 },
    Directional { axis: Vec3 },
}

impl Caster {
    /// From the nearest camera that sees some of its range. Directional lights come before all.
    fn distance(&self, views: &Views) -> Option<f32> {
        let distances = views.all.iter().filter(|view| view.frame.can_see()).filter_map(|view| {
            if matches!(self.shape, Shape::Directional { .. }) {
                return Some(-1.0);
            }
            sees_sphere(&view.frame.clip_from_world, self.position, self.range)
                .then(|| self.position.distance(view.transform.translation.into()))
        });
        distances.min_by(f32::total_cmp)
    }
}

/// Keeps the `limit` that matter most, and returns how many more are in view.
pub(super) fn choose(casters: &mut Vec<Caster>, views: &Views, limit: usize) -> usize {
    let mut seen: Vec<_> =
        casters.drain(..).filter_map(|it| Some((it.distance(views)?, it))).collect();
    if seen.len() > limit {
        seen.select_nth_unstable_by(limit, |a, b| {
            a.0.total_cmp(&b.0).then(a.1.index.cmp(&b.1.index))
        });
    }
    casters.extend(seen.iter().take(limit).map(|&(_, caster)| caster));
    seen.len() - casters.len()
}
