//! Starts and stops a document's playing copy, and holds on to what it leaves behind.

use std::path::Path;

use filbert::Error;
use filbert::scene::PlaySeed;

use super::Document;
use crate::Selection;
use crate::play::{Play, PlayChanges, PlayMode, RewindBudget};

impl Document {
    /// Whether a copy of the scene is playing, or paused.
    pub fn is_playing(&self) -> bool {
        self.play.is_some()
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.play().is_some_and(Play::is_paused)
    }

    /// Whether Play has been pressed, and is waiting for the scripts to compile.
    pub(crate) fn is_about_to_play(&self) -> bool {
        self.compiler.is_play_pending()
    }

    pub(crate) fn play(&self) -> Option<&Play> {
        self.play.as_ref()
    }

    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        self.play.as_mut()
    }

    /// Starts playing as soon as the scripts have compiled.
    pub(crate) fn compile_and_play(&mut self) {
        self.compile_scripts();
        self.compiler.set_play_pending(true);
    }

    pub(crate) fn start_playing(&mut self, mode: PlayMode) -> Result<(), Error> {
        let mut app = match mode {
            PlayMode::Play => self.edited.app.play_copy(&self.engine)?,
            PlayMode::Simulate => self.edited.app.simulate_copy()?,
        };
        app.set_seed(PlaySeed::fresh().0);
        if let Some(path) = self.path() {
            app.set_scene_file(path);
        }
        let mut caveat = (!self.is_saved()).then_some("the scene had changes that were not saved");
        if mode == PlayMode::Play && app.ensure_camera().is_some() {
            log::info!("the scene has no active camera, so one that sees everything was added");
            caveat = caveat.or((!self.is_read_only()).then_some("the editor added a camera"));
        }
        self.discard_play_changes();
        self.play = Some(Play::new(app, mode, caveat));
        Ok(())
    }

    /// Advances the game by `seconds` and draws it. With `None`, it only draws. An error stops it.
    pub(crate) fn advance_play(
        &mut self,
        seconds: Option<f64>,
        budget: RewindBudget,
    ) -> Result<(), Error> {
        let Some(play) = &mut self.play else { return Ok(()) };
        let result = play.advance(seconds, budget, &self.edited.app.world, self.file.path());
        if result.is_err() || play.scene().app.is_quitting() {
            self.stop_playing(&Selection::default());
        }
        result
    }

    /// Drops the playing copy. The edits made in play, and the values of the `selected` entities,
    /// remain as [`play_changes`](Self::play_changes).
    pub(crate) fn stop_playing(&mut self, selected: &Selection) {
        self.compiler.set_play_pending(false);
        if let Some(play) = self.play.take() {
            let outcome = play.stop(&self.edited.app.world, selected);
            self.last_input = outcome.input.or(self.last_input.take());
            self.play_changes = outcome.changes;
            self.edited.history.adopt_file_steps(outcome.history);
        }
    }

    /// The changes from the last play that the user may still keep.
    pub(crate) fn play_changes(&self) -> &PlayChanges {
        &self.play_changes
    }

    /// Applies the ticked changes to the edited scene as one undo step, and discards the others.
    pub(crate) fn keep_play_changes(&mut self, changes: PlayChanges) {
        self.discard_play_changes();
        changes.apply(&mut self.edited.history, &mut self.edited.app.world);
    }

    pub(crate) fn discard_play_changes(&mut self) {
        self.play_changes = PlayChanges::default();
    }

    pub(crate) fn has_recorded_input(&self) -> bool {
        self.last_input.is_some() || self.play().is_some_and(|play| play.mode() == PlayMode::Play)
    }

    /// Saves the input of the current play, or else that of the last one.
    pub(crate) fn save_recorded_input(&self, path: &Path) -> Result<(), Error> {
        let present = self.play().and_then(Play::recorded_input);
        let input = present.as_ref().or(self.last_input.as_ref());
        input.map_or(Ok(()), |input| input.save(path, self.path()))
    }
}
