//! Takes an app through its frames, with live or replayed input.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use filbert_input::InputEvent;
use filbert_scene::StepKind;

use crate::{App, Error, Recording};

/// Runs an app's frames. It supplies the input, which is live or replayed, and knows when to stop.
pub struct Player {
    /// What is being played.
    pub app: App,
    /// A recording to replay. It supplies the input and each frame's length, and live input is
    /// ignored. Its seed, unless that is 0, replaces the app's.
    pub replay: Option<Recording>,
    /// A recording to which each frame's input and length are added.
    pub recording: Option<Recording>,
    /// The number of frames after which play stops.
    pub frame_limit: Option<u64>,
    pub(crate) is_interrupted: Arc<AtomicBool>,
    frames: u64,
    live: Vec<InputEvent>,
    #[cfg(feature = "scripting")]
    reloader: Option<crate::scripts::Reloader>,
}

impl Player {
    /// Creates a player with live input and no frame limit.
    pub fn new(app: App) -> Self {
        Self {
            app,
            replay: None,
            recording: None,
            frame_limit: None,
            is_interrupted: Arc::default(),
            frames: 0,
            live: Vec::new(),
            #[cfg(feature = "scripting")]
            reloader: None,
        }
    }

    /// From now on, compiles the project's scripts whenever they are saved, and swaps them in.
    #[cfg(feature = "scripting")]
    pub fn reload_scripts_on_save(&mut self) {
        self.reloader = Some(crate::scripts::Reloader::new(self.app.engine().assets().project()));
    }

    /// How many frames have run.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Whether it has reached its frame limit, or the game has quit.
    pub fn is_finished(&self) -> bool {
        self.frame_limit.is_some_and(|limit| self.frames >= limit) || self.ended_early()
    }

    pub(crate) fn ended_early(&self) -> bool {
        self.app.is_quitting() || self.is_interrupted.load(Relaxed)
    }

    /// Queues a live event for the next frame.
    pub fn input(&mut self, event: InputEvent) {
        self.live.push(event);
    }

    /// Runs a frame that lasts `seconds`, unless the replay says otherwise. Returns its length.
    pub fn frame(&mut self, mut seconds: f64) -> Result<f64, Error> {
        #[cfg(feature = "scripting")]
        if let Some(reloader) = &mut self.reloader {
            reloader.update(&mut self.app);
        }
        let (mut kind, mut facts) = (StepKind::New, Vec::new());
        if let Some(replay) = &self.replay {
            // A recording with no facts may have been written by hand to drive a game. Its frames
            // count as new, so that the game still writes its saves.
            if replay.has_facts() && replay.end().is_none_or(|end| self.frames < end) {
                (kind, facts) = (StepKind::Recorded, replay.facts(self.frames));
            }
            if self.frames == 0 && replay.seed() != 0 {
                self.app.set_seed(replay.seed());
            }
            self.live.clear();
            self.live.extend(replay.events(self.frames));
            seconds = replay.seconds(self.frames);
            if let Some(size) = replay.screen_size(self.frames) {
                self.app.fix_screen_size(size);
            }
        }
        if let Some(recording) = &mut self.recording {
            if self.frames == 0 {
                recording.set_seed(self.app.seed());
            }
            recording.set_screen_size(self.app.screen_size());
            recording.push_frame(&self.live, seconds);
        }
        for event in self.live.drain(..) {
            self.app.input(event);
        }
        self.frames += 1;
        let result = self.app.frame_as(kind, facts, seconds);
        if let Some(recording) = &mut self.recording {
            recording.push_facts(self.app.facts());
        }
        result.map(|()| seconds)
    }
}
