//! The playing copy of a scene: starting, pausing, rewinding and stopping it.

mod changes;
mod script_values;
mod timeline;

use std::path::Path;

use filbert::assets::Scene;
use filbert::ecs::World;
use filbert::scene::{InputEvent, StepKind};
use filbert::{App, Director, Engine, Error, Recording, Size};

pub(crate) use self::changes::{PlayChange, PlayChanges};
pub(crate) use self::script_values::ScriptValues;
pub(crate) use self::timeline::{RewindBudget, Timeline};
use crate::Selection;
use crate::edit::{EditableScene, History, Journal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PlayMode {
    Play,
    /// Only physics runs.
    Simulate,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Running new frames, with the user's input.
    Running,
    Paused,
    /// About to run one new frame, and then pause.
    Stepping,
    /// About to go to this frame of the timeline, and then pause.
    Seeking(u64),
    /// Playing the timeline back with its recorded input. It has reached this time.
    Replaying {
        seconds: f64,
    },
}

/// A game that is playing in the editor, or is paused.
pub(crate) struct Play {
    scene: EditableScene,
    mode: PlayMode,
    timeline: Timeline,
    /// The size of the viewport's image, in pixels.
    screen: Size,
    state: State,
    /// The input that is waiting for the next new frame.
    input: Vec<InputEvent>,
    /// The revision of the assets that the timeline was recorded with.
    asset_revision: u64,
    /// False once the game has switched from the document's scene to another.
    is_document_scene: bool,
    /// The changes that were collected each time the game restarted or left the scene.
    changes: PlayChanges,
    /// The first reason why `filbert run` might diverge when given the same input.
    caveat: Option<&'static str>,
}

/// The input of a play, which can be saved for `filbert run --input`.
pub(crate) struct RecordedInput {
    recording: Recording,
    caveat: Option<&'static str>,
}

impl RecordedInput {
    /// Writes it to `path`, and logs the command that replays it on `scene`.
    pub fn save(&self, path: &Path, scene: Option<&Path>) -> Result<(), Error> {
        self.recording.save(path)?;
        let scene = scene.unwrap_or(Path::new("SCENE"));
        log::info!("Saved. To replay it: filbert run {scene:?} --input {path:?}");
        if let Some(caveat) = self.caveat {
            log::warn!("the replay may go another way, because {caveat}");
        }
        Ok(())
    }
}

/// What remains of a play after it stops.
pub(crate) struct PlayOutcome {
    /// `None` after a simulation, which takes no input.
    pub input: Option<RecordedInput>,
    pub changes: PlayChanges,
    pub history: History,
}

impl Play {
    /// Starts playing `app`, a copy of the edited scene. `caveat` is a reason, if one is known
    /// already, why a replay of its input might diverge.
    pub fn new(app: App, mode: PlayMode, caveat: Option<&'static str>) -> Self {
        let asset_revision = app.engine().assets().revision();
        let mut scene = EditableScene::new(app);
        scene.history.journal = Some(Journal::default());
        Self {
            scene,
            mode,
            timeline: Timeline::default(),
            screen: Size::default(),
            state: State::Running,
            input: Vec::new(),
            asset_revision,
            is_document_scene: true,
            changes: PlayChanges::default(),
            caveat,
        }
    }

    pub fn scene(&self) -> &EditableScene {
        &self.scene
    }

    pub fn scene_mut(&mut self) -> &mut EditableScene {
        &mut self.scene
    }

    pub fn mode(&self) -> PlayMode {
        self.mode
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub fn set_screen_size(&mut self, size: Size) {
        self.screen = size;
    }

    pub fn is_paused(&self) -> bool {
        self.state == State::Paused
    }

    /// Whether new frames are running.
    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self.state, State::Replaying { .. })
    }

    /// Whether the timeline holds any frame to go back to.
    pub fn can_rewind(&self) -> bool {
        self.timeline.start().frame < self.timeline.end().frame
    }

    pub fn pause_or_resume(&mut self) {
        let is_moving = self.is_running() || self.is_replaying();
        self.state = if is_moving { State::Paused } else { State::Running };
    }

    pub fn step(&mut self) {
        self.state = match self.timeline.is_rewound() {
            true => State::Seeking(self.timeline.now().frame + 1),
            false => State::Stepping,
        };
    }

    pub fn step_back(&mut self) {
        self.go_to(self.timeline.now().frame.saturating_sub(1));
    }

    pub fn go_to(&mut self, frame: u64) {
        self.state = State::Seeking(frame);
    }

    /// Replays from the current frame, or from the timeline's start if the game is not rewound.
    pub fn replay(&mut self) {
        let timeline = &self.timeline;
        let from = if timeline.is_rewound() { timeline.now() } else { timeline.start() };
        self.state = State::Replaying { seconds: from.seconds };
    }

    pub fn input(&mut self, event: InputEvent) {
        // Keep only the last of a run of moves, or the queue would grow while the game is paused.
        if matches!(event, InputEvent::MouseMove(_)) {
            self.input.pop_if(|last| matches!(last, InputEvent::MouseMove(_)));
        }
        self.input.push(event);
    }

    /// Updates the [`ScriptValues`] that the inspector shows. A simulation runs no scripts.
    pub fn read_script_values(&mut self, selection: &Selection) {
        if self.mode == PlayMode::Play {
            script_values::refresh(&mut self.scene.app, selection);
        }
    }

    pub fn reload_scripts(&mut self, engine: &Engine) {
        let is_same = match (engine.scripts(), self.scene.app.engine().scripts()) {
            (Some(new), Some(old)) => new.is(old),
            (new, old) => new.is_none() && old.is_none(),
        };
        if !is_same {
            self.scene.app.reload_scripts(engine);
            self.timeline.clear();
            self.timeline.suppress_effects_if_rewound(&mut self.scene.app);
            self.caveat.get_or_insert("scripts were reloaded during play");
        }
    }

    /// Tells the timeline about the edits and asset reloads since the last frame.
    fn update_timeline(&mut self) {
        let batches = self.scene.history.journal.as_mut().map(|it| std::mem::take(&mut it.batches));
        if let Some(batches) = batches.filter(|batches| !batches.is_empty()) {
            self.timeline.note_edits(batches);
            self.caveat.get_or_insert("the scene was edited during play");
        }
        let revision = self.scene.app.engine().assets().revision();
        if std::mem::replace(&mut self.asset_revision, revision) != revision {
            self.timeline.clear();
            self.caveat.get_or_insert("an asset was reloaded during play");
        }
        self.timeline.suppress_effects_if_rewound(&mut self.scene.app);
    }

    fn seek(&mut self, frame: u64, kind: StepKind) -> Result<(), Error> {
        let before = self.timeline.now().frame;
        self.timeline.seek(&mut self.scene.app, frame, kind)?;
        if self.timeline.now().frame != before {
            self.scene.history.forget_scene_steps();
            // The restored input state may have keys down that the user is no longer holding.
            self.input = vec![InputEvent::ReleaseAll];
        }
        self.scene.app.draw()
    }

    /// Records how the edited entities, and the `selected` ones, differ from those in `source`.
    fn gather_changes(&mut self, source: &World, selected: &Selection) {
        let journal = self.scene.history.journal.as_mut();
        let edited = journal.map(|journal| std::mem::take(&mut journal.edited));
        if let Some(edited) = edited.filter(|_| self.is_document_scene) {
            self.changes.gather(source, &self.scene.app.world, edited, selected);
        }
    }

    /// The input from the start up to the current frame; `None` in a simulation.
    pub fn recorded_input(&self) -> Option<RecordedInput> {
        let mut recording = self.timeline.recording().clone();
        recording.truncate(self.timeline.now().frame);
        recording.set_seed(self.scene.app.seed());
        (self.mode == PlayMode::Play).then_some(RecordedInput { recording, caveat: self.caveat })
    }

    /// Advances the game by `seconds` and draws it. With `None`, it only draws. `source` is the
    /// edited world that this is a copy of, and `path` is its file.
    pub fn advance(
        &mut self,
        seconds: Option<f64>,
        budget: RewindBudget,
        source: &World,
        path: Option<&Path>,
    ) -> Result<(), Error> {
        self.update_timeline();
        let is_audible = seconds.is_some() && (self.is_running() || self.is_replaying());
        self.scene.app.set_sound_paused(!is_audible);
        let seconds = match (self.state, seconds) {
            (State::Paused, _) | (_, None) => return self.scene.app.draw(),
            (State::Running, Some(seconds)) => seconds,
            (State::Stepping, _) => {
                self.state = State::Paused;
                Recording::FRAME
            }
            (State::Seeking(frame), _) => {
                self.state = State::Paused;
                return self.seek(frame, StepKind::Repeated);
            }
            (State::Replaying { seconds: reached }, Some(seconds)) => {
                // A replay may begin by jumping back, and the frames run on the way must be silent.
                let is_jump = reached < self.timeline.now().seconds;
                let kind = if is_jump { StepKind::Repeated } else { StepKind::Replayed };
                let seconds = reached + seconds;
                let has_more = seconds < self.timeline.end().seconds;
                self.state = if has_more { State::Replaying { seconds } } else { State::Paused };
                return self.seek(self.timeline.frame_at(seconds), kind);
            }
        };
        self.prepare_for_scene_switch(source, path);
        let input = std::mem::take(&mut self.input);
        self.timeline.run(&mut self.scene.app, &input, self.screen, seconds, budget)
    }

    /// If the game is about to switch scenes, collects the changes that would be lost. A game that
    /// reloads the document's scene gets it as it is in the editor, not as it is on disk.
    fn prepare_for_scene_switch(&mut self, source: &World, path: Option<&Path>) {
        let app = &self.scene.app;
        let Some(next) = app.world.resource().and_then(Director::next_scene) else { return };
        let own = path.map(|path| app.engine().assets().id_of(path));
        let scene = (next.id().is_none() || next.id() == own).then(|| Scene::capture(source));
        self.gather_changes(source, &Selection::default());
        self.timeline.clear();
        self.scene.history.forget_scene_steps();
        self.is_document_scene = scene.is_some();
        if let Some(scene) = scene {
            self.scene.app.set_first_scene(scene);
        }
    }

    /// Ends the game. The outcome's changes are the edits made in play, and the ways in which the
    /// `selected` entities differ from `source`.
    pub fn stop(mut self, source: &World, selected: &Selection) -> PlayOutcome {
        self.gather_changes(source, selected);
        let (mut input, app) = (self.recorded_input(), &mut self.scene.app);
        // What `OnDestroy` reads from saved games belongs in the recording too.
        let known_facts = app.facts().len();
        filbert::scripting::stop(&mut app.world);
        input.iter_mut().for_each(|it| it.recording.push_facts(&app.facts()[known_facts..]));
        PlayOutcome { input, changes: self.changes, history: self.scene.history }
    }
}
