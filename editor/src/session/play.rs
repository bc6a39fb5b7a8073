//! The copy of a scene that plays: starting, pausing, rewinding and stopping it.

use std::path::Path;

use filbert::scene::{InputEvent, StepKind};
use filbert::{Director, Engine, Error, Recording, Size};

use super::document::Stage;
use super::{Budget, Document, Selection, Timeline};
use crate::edit::{Changes, Journal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Play,
    /// Only physics runs.
    Simulate,
}

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Live,
    Paused,
    /// About to pause after one new frame.
    Stepping,
    /// About to pause at a frame of the timeline.
    Seeking(u64),
    /// Following the timeline, and so far along it.
    Replaying {
        seconds: f64,
    },
}

pub(crate) struct Play {
    pub stage: Stage,
    pub mode: Mode,
    pub timeline: Timeline,
    /// The size of the viewport's picture.
    pub screen: Size,
    motion: Motion,
    /// For the next new frame.
    input: Vec<InputEvent>,
    /// That of the assets which the timeline was played with.
    revision: u64,
    /// Whether the scene that plays is the document's, and not one that the game has switched to.
    is_at_home: bool,
    /// Those of the scene's earlier rounds, before it was restarted or left.
    changes: Changes,
    /// The first reason why `filbert run` might not go the same way on the same input.
    caveat: Option<&'static str>,
}

/// The input of a play.
pub(super) struct Take {
    recording: Recording,
    caveat: Option<&'static str>,
}

impl Play {
    /// Whether new frames are running.
    pub fn is_live(&self) -> bool {
        self.motion == Motion::Live
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self.motion, Motion::Replaying { .. })
    }

    /// Whether there is more than one moment to choose from.
    pub fn has_past(&self) -> bool {
        self.timeline.start().frame < self.timeline.end().frame
    }

    pub fn pause_or_resume(&mut self) {
        let is_moving = self.is_live() || self.is_replaying();
        self.motion = if is_moving { Motion::Paused } else { Motion::Live };
    }

    pub fn step(&mut self) {
        self.motion = match self.timeline.is_rewound() {
            true => Motion::Seeking(self.timeline.now().frame + 1),
            false => Motion::Stepping,
        };
    }

    pub fn step_back(&mut self) {
        self.go_to(self.timeline.now().frame.saturating_sub(1));
    }

    pub fn go_to(&mut self, frame: u64) {
        self.motion = Motion::Seeking(frame);
    }

    /// From the timeline's end, it starts over.
    pub fn replay(&mut self) {
        let timeline = &self.timeline;
        let from = if timeline.is_rewound() { timeline.now() } else { timeline.start() };
        self.motion = Motion::Replaying { seconds: from.seconds };
    }

    pub fn input(&mut self, event: InputEvent) {
        // A pointer may wander for a long time over a game that is paused.
        if matches!(event, InputEvent::MouseMove(_)) {
            self.input.pop_if(|last| matches!(last, InputEvent::MouseMove(_)));
        }
        self.input.push(event);
    }

    pub(super) fn reload_scripts(&mut self, engine: &Engine) {
        let is_same = match (engine.scripts(), self.stage.app.engine().scripts()) {
            (Some(new), Some(old)) => new.is(old),
            (new, old) => new.is_none() && old.is_none(),
        };
        if !is_same {
            self.stage.app.reload_scripts(engine);
            self.timeline.clear();
            self.timeline.guard_future(&mut self.stage.app);
            self.caveat.get_or_insert("scripts were reloaded during play");
        }
    }

    /// Tells the timeline what has been done to the world since the last frame.
    fn catch_up(&mut self) {
        let batches = self.stage.history.journal.as_mut().map(|it| std::mem::take(&mut it.batches));
        if let Some(batches) = batches.filter(|batches| !batches.is_empty()) {
            self.timeline.note_edits(batches);
            self.caveat.get_or_insert("the scene was edited during play");
        }
        let revision = self.stage.app.engine().assets().revision();
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.timeline.clear();
            self.caveat.get_or_insert("an asset was reloaded during play");
        }
        self.timeline.guard_future(&mut self.stage.app);
    }

    fn seek(&mut self, frame: u64, kind: StepKind) -> Result<(), Error> {
        let before = self.timeline.now().frame;
        self.timeline.seek(&mut self.stage.app, frame, kind)?;
        if self.timeline.now().frame != before {
            self.stage.history.forget_scene_steps();
            // The keys that were held then are not held now.
            self.input = vec![InputEvent::ReleaseAll];
        }
        self.stage.app.draw()
    }

    /// Notes how the edited entities, and the `chosen` ones, differ from those of the document.
    fn gather_changes(&mut self, editing: &Stage, chosen: &Selection) {
        let journal = self.stage.history.journal.as_mut();
        let touches = journal.map(|journal| std::mem::take(&mut journal.touches));
        if let Some(touches) = touches.filter(|_| self.is_at_home) {
            self.changes.gather(&editing.app.world, &self.stage.app.world, touches, chosen);
        }
    }

    fn take(&self) -> Option<Take> {
        let mut recording = self.timeline.recording().clone();
        recording.truncate(self.timeline.now().frame);
        (self.mode == Mode::Play).then_some(Take { recording, caveat: self.caveat })
    }
}

impl Document {
    /// Whether a copy of the scene is playing, or paused.
    pub fn is_playing(&self) -> bool {
        self.play.is_some()
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.play().is_some_and(|play| play.motion == Motion::Paused)
    }

    pub(crate) fn play(&self) -> Option<&Play> {
        self.play.as_ref()
    }

    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        self.play.as_mut()
    }

    pub(super) fn control(&mut self, order: impl FnOnce(&mut Play)) {
        self.play.as_mut().map(order);
    }

    pub(super) fn start_playing(&mut self, mode: Mode) -> Result<(), Error> {
        let mut app = match mode {
            Mode::Play => self.editing.app.play_copy(&self.engine)?,
            Mode::Simulate => self.editing.app.simulate_copy()?,
        };
        if let Some(path) = self.path() {
            app.set_scene_file(path);
        }
        let mut caveat = (!self.is_saved()).then_some("the scene had changes that were not saved");
        if mode == Mode::Play && app.ensure_camera().is_some() {
            log::info!("the scene has no active camera, so one that sees everything was added");
            caveat = caveat.or((!self.is_read_only()).then_some("the editor added a camera"));
        }
        let mut stage = Stage::new(app);
        stage.history.journal = Some(Journal::default());
        self.changes = Changes::default();
        self.play = Some(Play {
            stage,
            mode,
            timeline: Timeline::default(),
            screen: Size::default(),
            motion: Motion::Live,
            input: Vec::new(),
            revision: self.assets().revision(),
            is_at_home: true,
            changes: Changes::default(),
            caveat,
        });
        Ok(())
    }

    /// Edits made in play are left on offer, and so are the values of the `chosen` entities.
    pub(super) fn stop_playing(&mut self, chosen: &Selection) {
        if let Some(compilation) = &mut self.compilation {
            compilation.then_play = false;
        }
        if let Some(mut play) = self.play.take() {
            play.gather_changes(&self.editing, chosen);
            let (mut take, app) = (play.take(), &mut play.stage.app);
            // What `OnDestroy` does with saved games is part of the recording too.
            let known_facts = app.facts().len();
            filbert::scripting::stop(&mut app.world);
            take.iter_mut().for_each(|it| it.recording.push_facts(&app.facts()[known_facts..]));
            self.take = take.or(self.take.take());
            self.changes = play.changes;
            self.editing.history.adopt_file_steps(play.stage.history);
        }
    }

    /// Lets `seconds` pass in the game, or with `None` holds it, and draws it. An error stops it.
    pub(crate) fn advance_play(
        &mut self,
        seconds: Option<f64>,
        budget: Budget,
    ) -> Result<(), Error> {
        let Some(play) = &mut self.play else { return Ok(()) };
        play.catch_up();
        let is_heard = seconds.is_some() && (play.is_live() || play.is_replaying());
        play.stage.app.set_sound_paused(!is_heard);
        let result = match (play.motion, seconds) {
            (Motion::Paused, _) | (_, None) => play.stage.app.draw(),
            (Motion::Live, Some(seconds)) => self.run_frame(seconds, budget),
            (Motion::Stepping, _) => {
                play.motion = Motion::Paused;
                self.run_frame(Recording::FRAME, budget)
            }
            (Motion::Seeking(frame), _) => {
                play.motion = Motion::Paused;
                play.seek(frame, StepKind::Repeated)
            }
            (Motion::Replaying { seconds: reached }, Some(seconds)) => {
                // The first seek may leap, and what it runs through is not for hearing.
                let is_leap = reached < play.timeline.now().seconds;
                let kind = if is_leap { StepKind::Repeated } else { StepKind::Replayed };
                let seconds = reached + seconds;
                let goes_on = seconds < play.timeline.end().seconds;
                play.motion = if goes_on { Motion::Replaying { seconds } } else { Motion::Paused };
                play.seek(play.timeline.frame_at(seconds), kind)
            }
        };
        if result.is_err() || self.stage().app.is_quitting() {
            self.stop_playing(&Selection::default());
        }
        result
    }

    fn run_frame(&mut self, seconds: f64, budget: Budget) -> Result<(), Error> {
        self.prepare_for_switch();
        let Some(play) = &mut self.play else { return Ok(()) };
        let input = std::mem::take(&mut play.input);
        play.timeline.run(&mut play.stage.app, &input, play.screen, seconds, budget)
    }

    /// If the game is about to load this scene again, it gets the scene as it was at Play.
    fn prepare_for_switch(&mut self) {
        let Some(next) = self.world().resource().and_then(Director::next_scene) else { return };
        let own = self.path().map(|path| self.assets().id_of(path));
        let scene = (next.id().is_none() || next.id() == own).then(|| self.scene());
        let Some(play) = &mut self.play else { return };
        play.gather_changes(&self.editing, &Selection::default());
        play.timeline.clear();
        play.stage.history.forget_scene_steps();
        play.is_at_home = scene.is_some();
        if let Some(scene) = scene {
            play.stage.app.set_first_scene(scene);
        }
    }

    /// Makes the chosen changes to the edited scene, as one step.
    pub(super) fn keep(&mut self, changes: Changes) {
        self.changes = Changes::default();
        changes.apply(&mut self.editing.history, &mut self.editing.app.world);
    }

    pub(crate) fn has_input(&self) -> bool {
        self.take.is_some() || self.play().is_some_and(|play| play.mode == Mode::Play)
    }

    pub(super) fn save_input(&self, path: &Path) -> Result<(), Error> {
        let present = self.play().and_then(Play::take);
        let Some(Take { recording, caveat }) = present.as_ref().or(self.take.as_ref()) else {
            return Ok(());
        };
        recording.save(path)?;
        let scene = self.path().unwrap_or(Path::new("SCENE"));
        log::info!("Saved. To replay it: filbert run {scene:?} --input {path:?}");
        if let Some(caveat) = caveat {
            log::warn!("the replay may go another way, because {caveat}");
        }
        Ok(())
    }
}
