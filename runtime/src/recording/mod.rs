//! Input and frame lengths over a run.

mod facts;
mod text;

use std::collections::BTreeMap;
use std::path::Path;

use filbert_input::InputEvent;
use filbert_scene::Fact;

use crate::{Error, Size};
use facts::Facts;

/// What the player did in each frame of a run, and how long each frame was.
///
/// As text, it has one event a line after its frame's number: `0 press W`, `30 release W`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// Only the frames in which something happened.
    frames: BTreeMap<u64, Frame>,
    /// The screen's size, keyed by the first frame that has that size.
    sizes: BTreeMap<u64, Size>,
    facts: Facts,
    seed: u64,
    end: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Frame {
    events: Vec<InputEvent>,
    seconds: Option<f64>,
}

impl Recording {
    /// The length in seconds of a frame for which the recording gives no length.
    pub const FRAME: f64 = 1.0 / 60.0;

    /// Reads an input file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = filbert_assets::read_text(path)?;
        Self::parse(&text).map_err(|(line, cause)| Error::Recording {
            path: path.into(),
            line,
            cause,
        })
    }

    /// Writes an input file, atomically.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Ok(filbert_assets::write_atomically(path, self.to_string().as_bytes())?)
    }

    /// The number of frames that were recorded, if the recording states it.
    pub fn end(&self) -> Option<u64> {
        self.end
    }

    /// The number of frames that it takes to play the whole recording.
    pub fn frames(&self) -> u64 {
        let last = self.frames.last_key_value().map(|(frame, _)| frame.saturating_add(1));
        self.end.or(last).unwrap_or(0)
    }

    /// The play's seed. It is 0 in a recording that states none.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Sets the play's seed.
    pub fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    /// The events that come before a frame.
    pub fn events(&self, frame: u64) -> &[InputEvent] {
        self.frames.get(&frame).map_or(&[], |frame| &frame.events)
    }

    /// A frame's length.
    pub fn seconds(&self, frame: u64) -> f64 {
        self.frames.get(&frame).and_then(|frame| frame.seconds).unwrap_or(Self::FRAME)
    }

    /// The screen's size in a frame, if the recording states it.
    pub fn screen_size(&self, frame: u64) -> Option<Size> {
        self.sizes.range(..=frame).next_back().map(|(_, &size)| size)
    }

    /// The outside values that a frame read, for [`App::frame_as`](crate::App::frame_as).
    pub fn facts(&self, frame: u64) -> Vec<Fact> {
        self.facts.of_frame(frame)
    }

    /// Whether any frame read an outside value.
    pub fn has_facts(&self) -> bool {
        !self.facts.is_empty()
    }

    /// Records the outside values that the last frame read. [`App::facts`](crate::App::facts) gives
    /// them.
    pub fn push_facts(&mut self, facts: &[Fact]) {
        self.facts.push(self.frames().saturating_sub(1), facts);
    }

    /// Sets the screen's size for the frames that are added from now on.
    pub fn set_screen_size(&mut self, size: Size) {
        if self.screen_size(self.frames()) != Some(size) {
            self.sizes.insert(self.frames(), size);
        }
    }

    /// Adds a frame at the end.
    pub fn push_frame(&mut self, events: &[InputEvent], seconds: f64) {
        let number = self.frames();
        let frame = Frame {
            events: events.to_vec(),
            seconds: Some(seconds).filter(|&it| it != Self::FRAME),
        };
        if frame != Frame::default() {
            self.frames.insert(number, frame);
        }
        self.end = Some(number + 1);
    }

    /// Keeps only the first `frames` frames.
    pub fn truncate(&mut self, frames: u64) {
        if frames < self.frames() {
            self.frames.split_off(&frames);
            self.sizes.split_off(&frames);
            self.facts.truncate(frames);
            self.end = Some(frames);
        }
    }
}
