//! Sounds as assets: samples in memory.

use std::fmt;

use filbert_assets::{Asset, AssetType, Packable, PackedAsset, Result, Source};
use filbert_ecs::Reflect;
use serde::{Deserialize, Serialize};

use crate::kind;

/// A decoded sound. A frame is one sample for each channel.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    /// The number of frames in a second.
    pub sample_rate: u32,
    /// The number of channels, which is at least 1.
    pub channels: u16,
    /// The interleaved samples, nominally from -1 to 1.
    pub samples: Vec<f32>,
}

/// How to import a sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct SoundSettings {
    /// Whether to mix the channels into one.
    pub mono: bool,
}

impl Default for Sound {
    fn default() -> Self {
        Self { sample_rate: 48_000, channels: 1, samples: Vec::new() }
    }
}

impl Sound {
    /// The length, in samples of each channel.
    pub fn frames(&self) -> usize {
        self.samples.len() / usize::from(self.channels.max(1))
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sound({} x {} at {} Hz)", self.frames(), self.channels, self.sample_rate)
    }
}

filbert_assets::register!(
    AssetType::of::<kind::Sound>().with_settings::<SoundSettings>().with_folder("sounds")
);

impl Asset for kind::Sound {
    type Data = Sound;

    fn import(source: &mut Source<'_>) -> Result<Sound> {
        source.import::<Self>()
    }

    fn placeholder() -> Sound {
        Sound::default()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Sound>> {
        packed.imported::<Self, _>()
    }
}

impl Packable for Sound {
    const TAG: u32 = 6;
    // An Ogg file is about a twentieth of the size of its samples.
    const MAY_PACK_ORIGINAL: bool = true;
}
