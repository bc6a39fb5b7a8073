//! Where mixed sound goes: a device, or the caller's memory.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kira::backend::cpal::cpal::traits::{DeviceTrait, HostTrait};
use kira::backend::cpal::{self, CpalBackend};
use kira::backend::{Backend, Renderer};
use kira::track::{TrackBuilder, TrackHandle};
use kira::{AudioManager, AudioManagerSettings};

/// There is no sound device, or it can't be opened.
#[derive(Clone, Debug, thiserror::Error)]
#[error("playing without sound: {0}")]
#[non_exhaustive]
pub struct NoDevice(pub String);

/// The most sounds that one app plays at once. Further ones wait or are dropped.
pub(super) const MAX_VOICES: usize = 256;

/// A stereo output, which `Engine::with_speakers` takes. Clones share the same output.
#[derive(Clone)]
pub struct Speakers(Arc<Mutex<AudioManager<Output>>>);

impl Speakers {
    /// Opens the system's default device. The output follows that default when it changes.
    pub fn open() -> Result<Self, NoDevice> {
        if !may_have_device() {
            return Err(NoDevice("there is no sound card or sound server".to_owned()));
        }
        Self::start(None).map_err(|error| NoDevice(error.to_string()))
    }

    /// The name and sample rate of the system's default device, if it has one that works.
    pub fn default_device() -> Option<String> {
        let device = cpal::cpal::default_host().default_output_device()?;
        // ALSA names a default device even where there is no sound card, so check that it has a
        // configuration.
        let rate = device.default_output_config().ok()?.sample_rate();
        Some(format!("{}, {rate} Hz", device.description().ok()?.name()))
    }

    /// An output with no device, whose samples are taken with [`mix`](Self::mix).
    pub fn offline(sample_rate: u32) -> Self {
        Self::start(Some(sample_rate.max(1))).expect("only a device can fail")
    }

    /// Fills `frames` with the next left and right samples. Only an [`offline`](Self::offline)
    /// output has any: with a device, this gives silence.
    pub fn mix(&self, frames: &mut [[f32; 2]]) {
        match self.lock().backend_mut() {
            Output::Offline(Some(renderer)) => {
                renderer.on_start_processing();
                renderer.process(frames.as_flattened_mut(), 2);
            }
            _ => frames.fill([0.0; 2]),
        }
    }

    /// Adds a track for one app's sounds. They stop when the track is dropped.
    pub(super) fn add_track(&self) -> Option<TrackHandle> {
        self.lock().add_sub_track(TrackBuilder::new().sound_capacity(MAX_VOICES)).ok()
    }

    fn start(backend_settings: Option<u32>) -> Result<Self, cpal::Error> {
        let settings = AudioManagerSettings { backend_settings, ..Default::default() };
        Ok(Self(Arc::new(Mutex::new(AudioManager::new(settings)?))))
    }

    fn lock(&self) -> MutexGuard<'_, AudioManager<Output>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Speakers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Speakers").finish_non_exhaustive()
    }
}

/// Whether it is worth trying to open a device. On Linux, ALSA prints a page of errors when it
/// finds none, so this first looks for signs of a sound card or server.
fn may_have_device() -> bool {
    let has = |folder: &str, names: &[&str]| {
        let folder = std::env::var_os(folder);
        folder.is_some_and(|it| names.iter().any(|name| Path::new(&it).join(name).exists()))
    };
    !cfg!(target_os = "linux")
        || ["/dev/snd", "/etc/asound.conf"].iter().any(|path| Path::new(path).exists())
        || std::env::var_os("PULSE_SERVER").is_some()
        || has("XDG_RUNTIME_DIR", &["pulse", "pipewire-0"])
        || has("HOME", &[".asoundrc"])
}

/// A kira backend that is either a real device or an offline renderer.
enum Output {
    Device(Box<CpalBackend>),
    Offline(Option<Box<Renderer>>),
}

impl Backend for Output {
    /// The sample rate of an offline output.
    type Settings = Option<u32>;
    type Error = cpal::Error;

    fn setup(offline_rate: Option<u32>, buffer_size: usize) -> Result<(Self, u32), cpal::Error> {
        if let Some(rate) = offline_rate {
            return Ok((Self::Offline(None), rate));
        }
        let (device, rate) = CpalBackend::setup(Default::default(), buffer_size)?;
        Ok((Self::Device(Box::new(device)), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), cpal::Error> {
        match self {
            Self::Device(device) => device.start(renderer)?,
            Self::Offline(slot) => *slot = Some(Box::new(renderer)),
        }
        Ok(())
    }
}
