//! A sound as plain data.

#[cfg(feature = "audio")]
pub(super) mod decode;

use std::fmt;

use serde::{Deserialize, Serialize};

/// Samples in memory.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sound {
    /// Frames a second.
    pub sample_rate: u32,
    /// Samples in a frame; at least 1.
    pub channels: u16,
    /// Frame after frame, nominally from -1 to 1.
    pub samples: Vec<f32>,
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
