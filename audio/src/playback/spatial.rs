//! Computes a sound's volume and panning from its group, and from its position relative to the
//! listener.

use filbert_ecs::prelude::*;
use filbert_scene::{Camera, Projection, WorldTransform};
use glam::{Affine3A, Vec3};

use crate::{Audio, AudioListener, SoundShot, VolumeGroup};

/// Within this fraction of its range, a sound is at full volume and its panning eases to the
/// centre.
const NEAR_FRACTION: f32 = 0.1;
const MAX_GAIN: f32 = 16.0;

/// The entities that could act as the listener.
#[derive(SystemParam)]
pub(super) struct Listeners<'w> {
    listeners: Query<'w, &'static WorldTransform, With<AudioListener>>,
    cameras: Query<'w, (&'static WorldTransform, &'static Camera)>,
}

/// The point that sounds are heard from.
pub(super) struct Listener {
    transform: Affine3A,
    /// True for an orthographic camera, whose distance from the scene is arbitrary.
    ignores_depth: bool,
}

/// How loud a sound is for the listener, and which side it comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Levels {
    pub gain: f32,
    /// From -1 at the left to 1 at the right.
    pub pan: f32,
}

impl Listeners<'_> {
    /// The [`AudioListener`], or else the first camera to draw to the screen, or else the origin.
    pub fn active(&self) -> Listener {
        if let Some(transform) = self.listeners.iter().next() {
            return Listener { transform: transform.0, ignores_depth: false };
        }
        let on_screen = self.cameras.iter().filter(|(_, it)| it.active && it.target.id().is_none());
        match on_screen.min_by_key(|(_, camera)| camera.order) {
            Some((transform, camera)) => Listener {
                transform: transform.0,
                ignores_depth: matches!(camera.projection, Projection::Orthographic { .. }),
            },
            None => Listener { transform: Affine3A::IDENTITY, ignores_depth: false },
        }
    }
}

impl Listener {
    /// A sound's levels, after its group's volume, the master volume and its distance.
    pub fn levels(&self, shot: &SoundShot, audio: &Audio) -> Levels {
        let (mut gain, mut pan) = (shot.volume * audio.volume(VolumeGroup::Master), 0.0);
        if shot.group != VolumeGroup::Master {
            gain *= audio.volume(shot.group);
        }
        if shot.range > 0.0 {
            let mut offset = shot.position - Vec3::from(self.transform.translation);
            if self.ignores_depth {
                offset = offset.reject_from(self.transform.matrix3.z_axis.into());
            }
            let (distance, near) = (offset.length(), NEAR_FRACTION * shot.range);
            gain *= ((shot.range - distance) / (shot.range - near)).clamp(0.0, 1.0);
            let right = Vec3::from(self.transform.matrix3.x_axis).normalize_or_zero();
            pan = offset.dot(right) / (distance + near);
        }
        // One NaN would silence the whole mix.
        let is_audible = gain > 0.0 && pan.is_finite();
        if is_audible {
            Levels { gain: gain.min(MAX_GAIN), pan }
        } else {
            Levels { gain: 0.0, pan: 0.0 }
        }
    }
}
