//! The components and the resource that say what is to be heard.

use filbert_ecs::prelude::*;
use filbert_scene::AssetRef;
use glam::Vec3;

use crate::kind;

/// The most shots that can be queued. It matters only in a world with no playback, where nothing
/// empties the queue.
const MAX_SHOTS: usize = 1 << 16;

/// Plays a sound for as long as its entity lives and is enabled.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct AudioSource {
    /// A WAV or Ogg Vorbis file.
    pub sound: AssetRef<kind::Sound>,
    /// While off, it is paused. A sound that reaches its end turns this off and rewinds.
    pub playing: bool,
    /// Whether it starts again at its end.
    pub looping: bool,
    /// The volume, where 1 is the sound's own level.
    #[reflect(range = 0.0..=2.0)]
    pub volume: f32,
    /// The playback rate. At 2, it is twice as fast and an octave higher.
    #[reflect(range = 0.0..=4.0)]
    pub pitch: f32,
    /// The group whose volume also applies to it.
    pub group: VolumeGroup,
    /// If this is above zero, the sound comes from the entity and fades to silence at this
    /// distance.
    #[reflect(range = 0.0..)]
    pub range: f32,
    /// Seconds into the sound, by the game's clock. Set it to seek.
    #[reflect(range = 0.0..)]
    pub time: f64,
}

impl Default for AudioSource {
    fn default() -> Self {
        Self {
            sound: AssetRef::NONE,
            playing: true,
            looping: false,
            volume: 1.0,
            pitch: 1.0,
            group: VolumeGroup::Effects,
            range: 0.0,
            time: 0.0,
        }
    }
}

/// Where sounds are heard from. With none in the scene, that is the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct AudioListener;

/// Sounds that a player turns up or down together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum VolumeGroup {
    /// Every sound. Its volume multiplies the others.
    Master,
    /// Sound effects.
    #[default]
    Effects,
    /// The music.
    Music,
    /// Speech.
    Voice,
    /// Wind, rain and crowds.
    Ambience,
    /// The sounds of menus.
    Interface,
}

/// A sound that plays once to its end, with no entity.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct SoundShot {
    /// The sound to play.
    pub sound: AssetRef<kind::Sound>,
    /// The volume, where 1 is the sound's own level.
    pub volume: f32,
    /// The playback rate. At 2, it is twice as fast and an octave higher.
    pub pitch: f32,
    /// The group whose volume also applies to it.
    pub group: VolumeGroup,
    /// Above zero, it comes from `position`, and fades out by this distance.
    pub range: f32,
    /// Where it comes from, in world space.
    pub position: Vec3,
}

impl Default for SoundShot {
    fn default() -> Self {
        AssetRef::NONE.into()
    }
}

impl From<AssetRef<kind::Sound>> for SoundShot {
    fn from(sound: AssetRef<kind::Sound>) -> Self {
        let group = VolumeGroup::Effects;
        Self { sound, volume: 1.0, pitch: 1.0, group, range: 0.0, position: Vec3::ZERO }
    }
}

/// The resource for music, volumes, and sounds with no entity. It outlasts a change of scene.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Audio {
    /// The music, which loops in [`VolumeGroup::Music`]. Setting the same piece again doesn't
    /// restart it.
    pub music: AssetRef<kind::Sound>,
    /// How many seconds the cross-fade from one piece of music to the next takes.
    pub music_fade: f32,
    /// Each group's volume, indexed by group. Groups past the end of the list are at 1.
    volumes: Vec<f32>,
    shots: Vec<SoundShot>,
}

impl Audio {
    /// Plays a sound once.
    pub fn play(&mut self, shot: impl Into<SoundShot>) {
        if self.shots.len() < MAX_SHOTS {
            self.shots.push(shot.into());
        }
    }

    /// A group's own volume, which starts at 1.
    pub fn volume(&self, group: VolumeGroup) -> f32 {
        self.volumes.get(group as usize).copied().unwrap_or(1.0)
    }

    /// Sets a group's volume. It also applies to sounds that are already playing.
    pub fn set_volume(&mut self, group: VolumeGroup, volume: f32) {
        self.volumes.resize(self.volumes.len().max(group as usize + 1), 1.0);
        self.volumes[group as usize] = volume;
    }

    /// Takes the sounds that were asked for since the last call.
    pub fn take_shots(&mut self) -> impl Iterator<Item = SoundShot> {
        self.shots.drain(..)
    }
}
