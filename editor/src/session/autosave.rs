//! Keeps a copy of unsaved work outside the project, and offers what a dead editor has left.

use std::path::{Path, PathBuf};

use filbert::Error;
use filbert::assets::Project;
use filbert::ecs::prelude::*;
use filbert::jobs::{Background, Task};

use super::drafts::{Draft, Origin, Orphan};
use super::{Document, Session};
use crate::Gui;
use crate::dialogs::{Dialog, Dialogs};
use crate::edit::Revision;
use crate::gui::painter::Display;

/// Seconds from an edit to its autosave.
const DELAY: f64 = 1.0;
/// Capturing a scene holds up a frame, so a large one is left for longer.
const DELAY_AN_ENTITY: f64 = 0.0003;

#[derive(Default)]
pub(crate) struct Autosave {
    /// The folder of all drafts. Without one, nothing is autosaved.
    store: Option<PathBuf>,
    draft: Option<Draft>,
    writing: Option<Task<Result<(), Error>>>,
    /// The revision that was last written, or tried.
    written: Option<Revision>,
    /// Seconds for which there has been work that no file holds.
    exposed: Option<f64>,
    /// Whether orphans have been looked for since the document was opened.
    has_looked: bool,
    has_failed: bool,
}

impl Autosave {
    pub fn keep_in(&mut self, store: PathBuf) {
        self.store = Some(store);
    }

    /// Whether frames are needed to bring the copy up to date.
    pub fn is_pending(&self) -> bool {
        self.exposed.is_some() || self.writing.is_some()
    }

    /// Removes the copy, because the work has been saved or given up.
    pub(super) fn withdraw(&mut self) {
        self.finish_writing();
        (self.written, self.exposed) = (None, None);
        if let Some(draft) = self.draft.take() {
            draft.remove();
        }
    }

    /// For another document.
    pub(super) fn start_afresh(&mut self) {
        self.withdraw();
        self.has_looked = false;
    }

    pub(super) fn discard(&mut self, orphan: &Orphan) {
        match orphan.claim() {
            Ok(draft) => draft.remove(),
            Err(error) => return log::error!("{error}"),
        }
        self.has_looked = false;
    }

    fn is_behind(&self, document: &Document) -> bool {
        !document.is_saved() && self.written != Some(document.editing.history.revision())
    }

    fn write(&mut self, document: &Document, background: &Background) {
        self.finish_writing();
        (self.written, self.exposed) = (Some(document.editing.history.revision()), None);
        let Some(store) = &self.store else { return };
        match self.draft.take().map_or_else(|| Draft::create(store), Ok) {
            Ok(draft) => {
                let origin = Origin {
                    project: address(document.project()).to_owned(),
                    scene: document.path().map(Path::to_owned),
                    file_time: document.file_time,
                };
                self.writing = Some(background.spawn(draft.writer(origin, document.scene())));
                self.draft = Some(draft);
            }
            Err(error) => self.report(Err(error)),
        }
    }

    fn finish_writing(&mut self) {
        if let Some(task) = self.writing.take() {
            self.report(task.wait());
        }
    }

    /// A run of failures is told once.
    fn report(&mut self, result: Result<(), Error>) {
        if let (Err(error), false) = (&result, self.has_failed) {
            log::warn!("unsaved work is not being autosaved: {error}");
        }
        self.has_failed = result.is_err();
    }
}

fn address(project: &Project) -> &Path {
    project.file().unwrap_or(project.root())
}

impl Session {
    /// Opens an orphan's scene, as unsaved. Its copy stays until that is saved or given up.
    pub(super) fn recover(&mut self, orphan: &Orphan) -> Result<(), Error> {
        let (draft, origin, mut engine) = (orphan.claim()?, &orphan.origin, self.engine.clone());
        // The scene's own file knows best which project it is in, but it may be gone.
        if origin.scene.as_ref().is_none_or(|path| engine.open(path).is_err()) {
            engine.set_project(match origin.project.is_dir() {
                true => Project::bare(&origin.project),
                false => Project::open(&origin.project)?,
            });
        }
        let mut document = Document::with_scene(engine, &orphan.scene()?, origin.scene.clone())?;
        document.file_time = origin.file_time;
        document.editing.history.mark_unsaved();
        self.show(document);
        // Recovering another at once would drop this one.
        (self.autosave.draft, self.autosave.has_looked) = (Some(draft), true);
        Ok(())
    }

    /// For an editor that is ending without the user's say.
    pub(crate) fn autosave_at_once(&mut self) {
        let Self { document: Some(document), autosave, background, has_quit: false, .. } = self
        else {
            return;
        };
        autosave.finish_writing();
        if autosave.is_behind(document) || autosave.has_failed && !document.is_saved() {
            autosave.write(document, background);
        }
        autosave.finish_writing();
    }

    /// Tells the user what has become of work that was unsaved when the editor ended.
    pub(crate) fn report_unsaved_work(&self) {
        let Some(document) = self.document().filter(|it| !it.is_saved() && !self.has_quit) else {
            return;
        };
        let name = document.name();
        if self.autosave.draft.is_some() && !self.autosave.has_failed {
            log::info!("The changes to {name} are autosaved. Open the editor to recover them.");
        } else {
            log::error!("the changes to {name} could not be autosaved");
        }
    }
}

pub(crate) fn autosave(
    ui: NonSendMut<Gui>,
    mut session: NonSendMut<Session>,
    mut dialogs: ResMut<Dialogs>,
    display: Res<Display>,
) {
    let Session { document, autosave, background, has_quit: false, .. } = &mut *session else {
        return;
    };
    let Some(store) = &autosave.store else { return };
    if !dialogs.is_open() && !std::mem::replace(&mut autosave.has_looked, true) {
        let project = document.as_ref().map(|document| address(document.project()));
        let is_wanted = |origin: &Origin| project.is_none_or(|project| origin.project == project);
        if document.as_ref().is_none_or(Document::is_saved)
            && let Some(orphan) = Orphan::find(store, is_wanted)
        {
            dialogs.show(Dialog::Recover(orphan));
        }
    }
    let Some(document) = document else { return };
    if autosave.writing.as_ref().is_some_and(Task::is_finished) {
        autosave.finish_writing();
    }
    if document.is_saved() {
        return autosave.withdraw();
    }
    let exposed = autosave.exposed.unwrap_or(0.0) + display.delta;
    autosave.exposed = autosave.is_behind(document).then_some(exposed);
    let delay = DELAY + DELAY_AN_ENTITY * document.editing.app.world.len() as f64;
    let is_due = autosave.exposed.is_some_and(|exposed| exposed >= delay);
    if is_due && autosave.writing.is_none() && !ui.is_any_mouse_down() {
        autosave.write(document, background);
    }
}
