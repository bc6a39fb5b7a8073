//! How loud a sound is, and from which side, for whoever listens.

use filbert_ecs::prelude::*;
use filbert_scene::{Camera, Projection, WorldTransform};
use glam::{Affine3A, Vec3};

use crate::{Audio, AudioListener, SoundShot, VolumeGroup};

/// Within this share of its range, a sound is at full volume and moves to the middle.
const NEAR: f32 = 0.1;
const LOUDEST: f32 = 16.0;

pub(super) type Listeners<'w> = Query<'w, &'static WorldTransform, With<AudioListener>>;
pub(super) type Cameras<'w> = Query<'w, (&'static WorldTransform, &'static Camera)>;

pub(super) struct Ears {
    place: Affine3A,
    /// An orthographic camera's distance from the scene means nothing.
    ignores_depth: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Heard {
    pub gain: f32,
    /// From -1 at the left to 1 at the right.
    pub pan: f32,
}

impl Ears {
    /// Those of the listener, or else of the first camera to draw on the screen.
    pub fn find(listeners: &Listeners<'_>, cameras: &Cameras<'_>) -> Self {
        if let Some(place) = listeners.iter().next() {
            return Self { place: place.0, ignores_depth: false };
        }
        let on_screen = cameras.iter().filter(|(_, it)| it.active && it.target.id().is_none());
        match on_screen.min_by_key(|(_, camera)| camera.order) {
            Some((place, camera)) => Self {
                place: place.0,
                ignores_depth: matches!(camera.projection, Projection::Orthographic { .. }),
            },
            None => Self { place: Affine3A::IDENTITY, ignores_depth: false },
        }
    }

    pub fn hear(&self, shot: &SoundShot, audio: &Audio) -> Heard {
        let (mut gain, mut pan) = (shot.volume * audio.volume(VolumeGroup::Master), 0.0);
        if shot.group != VolumeGroup::Master {
            gain *= audio.volume(shot.group);
        }
        if shot.range > 0.0 {
            let mut offset = shot.position - Vec3::from(self.place.translation);
            if self.ignores_depth {
                offset = offset.reject_from(self.place.matrix3.z_axis.into());
            }
            let (distance, near) = (offset.length(), NEAR * shot.range);
            gain *= ((shot.range - distance) / (shot.range - near)).clamp(0.0, 1.0);
            let right = Vec3::from(self.place.matrix3.x_axis).normalize_or_zero();
            pan = offset.dot(right) / (distance + near);
        }
        // One NaN would silence the whole mix.
        let is_audible = gain > 0.0 && pan.is_finite();
        if is_audible {
            Heard { gain: gain.min(LOUDEST), pan }
        } else {
            Heard { gain: 0.0, pan: 0.0 }
        }
    }
}
