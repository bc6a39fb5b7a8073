//! Selects the lights that get shadow maps.

use glam::Vec3;

use crate::cameras::{Views, frustum_intersects_sphere};

/// A light that has shadows turned on.
#[derive(Clone, Copy)]
pub(crate) struct ShadowLight {
    /// Its index among the frame's lights.
    pub index: usize,
    pub position: Vec3,
    /// The light's range. For a directional light, it is how far from a camera its shadows are
    /// drawn.
    pub range: f32,
    pub kind: LightKind,
}

/// The type of a light. Each `axis` has unit length, and points opposite to the way that the light
/// shines.
#[derive(Clone, Copy)]
pub(crate) enum LightKind {
    Point,
    Spot { axis: Vec3, angle: f32 },
    Directional { axis: Vec3 },
}

impl ShadowLight {
    /// The distance to the nearest camera that sees any of the light's range, or `None` if no
    /// camera does. It is negative for a directional light, which therefore has priority.
    fn distance(&self, views: &Views) -> Option<f32> {
        let distances =
            views.all.iter().filter(|view| view.viewport.can_see()).filter_map(|view| {
                if matches!(self.kind, LightKind::Directional { .. }) {
                    return Some(-1.0);
                }
                frustum_intersects_sphere(&view.viewport.clip_from_world, self.position, self.range)
                    .then(|| self.position.distance(view.transform.translation.into()))
            });
        distances.min_by(f32::total_cmp)
    }
}

/// Keeps the `limit` nearest lights that are in view, and returns how many others in view were
/// dropped.
pub(super) fn select_nearest(
    shadow_lights: &mut Vec<ShadowLight>,
    views: &Views,
    limit: usize,
) -> usize {
    let mut in_view: Vec<_> =
        shadow_lights.drain(..).filter_map(|it| Some((it.distance(views)?, it))).collect();
    if in_view.len() > limit {
        in_view.select_nth_unstable_by(limit, |a, b| {
            a.0.total_cmp(&b.0).then(a.1.index.cmp(&b.1.index))
        });
    }
    shadow_lights.extend(in_view.iter().take(limit).map(|&(_, light)| light));
    in_view.len() - shadow_lights.len()
}
