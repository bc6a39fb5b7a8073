//! Keeps a copy of unsaved work outside the project, and finds what a crashed editor has left.
//!
//! The copy is written a second after an edit, plus 0.3 s for each thousand entities. It is
//! removed when the work is saved or discarded. Ctrl+C, SIGTERM, SIGHUP, a panic, and the loss of
//! the GPU or the display all end the editor with an autosave of the latest edit.

mod folder;

use std::path::{Path, PathBuf};

use filbert::assets::Project;
use filbert::jobs::{Background, Task};
use filbert::{Engine, Error};

pub(crate) use self::folder::Recoverable;
use self::folder::{AutosaveFolder, Origin};
use crate::document::{Document, SceneFile};
use crate::edit::Revision;

/// Seconds from an edit to its autosave.
const DELAY: f64 = 1.0;
/// Capturing a scene stalls a frame, so a large scene is autosaved less often.
const DELAY_PER_ENTITY: f64 = 0.0003;

/// The resource that autosaves the open document.
pub(crate) struct Autosave {
    background: Background,
    /// The folder that holds every editor's autosaves. Without one, nothing is autosaved.
    root: Option<PathBuf>,
    /// The open document's own folder in `root`.
    folder: Option<AutosaveFolder>,
    writing: Option<Task<Result<(), Error>>>,
    /// The revision that was last written, successfully or not.
    written: Option<Revision>,
    /// Seconds since the first edit that has been neither saved nor autosaved.
    unsaved_for: Option<f64>,
    /// Whether recoverable work has been searched for since the document was opened.
    has_searched: bool,
    has_failed: bool,
}

impl Autosave {
    pub fn new(background: Background) -> Self {
        Self {
            background,
            root: None,
            folder: None,
            writing: None,
            written: None,
            unsaved_for: None,
            has_searched: false,
            has_failed: false,
        }
    }

    /// Starts autosaving into subfolders of `root`.
    pub fn enable(&mut self, root: PathBuf) {
        self.root = Some(root);
    }

    /// Deletes the autosave and writes no more, because the user has quit.
    pub fn disable(&mut self) {
        self.delete();
        self.root = None;
    }

    /// Deletes the autosave, because its document is being replaced by another.
    pub fn reset(&mut self) {
        self.delete();
        self.has_searched = false;
    }

    /// Whether more frames must run to bring the autosave up to date.
    pub fn is_pending(&self) -> bool {
        self.unsaved_for.is_some() || self.writing.is_some()
    }

    /// Lets `delta` seconds pass, and starts a write if one is due. A write stalls the frame, so
    /// it waits while the user `is_dragging`.
    pub fn update(&mut self, document: &Document, delta: f64, is_dragging: bool) {
        if self.root.is_none() {
            return;
        }
        if self.writing.as_ref().is_some_and(Task::is_finished) {
            self.finish_writing();
        }
        if document.is_saved() {
            return self.delete();
        }
        let seconds = self.unsaved_for.unwrap_or(0.0) + delta;
        self.unsaved_for = self.is_outdated(document).then_some(seconds);
        let delay = DELAY + DELAY_PER_ENTITY * document.edited().app.world.len() as f64;
        let is_due = self.unsaved_for.is_some_and(|seconds| seconds >= delay);
        if is_due && self.writing.is_none() && !is_dragging {
            self.write(document);
        }
    }

    /// Brings the autosave up to date, and waits until it is on disk.
    pub fn flush(&mut self, document: &Document) {
        self.finish_writing();
        if self.is_outdated(document) || self.has_failed && !document.is_saved() {
            self.write(document);
        }
        self.finish_writing();
    }

    /// Logs whether a document's unsaved changes can be recovered after the editor ends.
    pub fn report_unsaved_work(&self, document: &Document) {
        if document.is_saved() {
            return;
        }
        let name = document.name();
        if self.folder.is_some() && !self.has_failed {
            log::info!("The changes to {name} are autosaved. Open the editor to recover them.");
        } else {
            log::error!("the changes to {name} could not be autosaved");
        }
    }

    /// The newest work that another editor has left in the document's project, or on the start
    /// page in any project. It searches once for each document, and not if that has unsaved edits.
    pub fn find_recoverable(&mut self, document: Option<&Document>) -> Option<Recoverable> {
        let root = self.root.as_ref()?;
        if std::mem::replace(&mut self.has_searched, true)
            || document.is_some_and(|it| !it.is_saved())
        {
            return None;
        }
        let project = document.map(|document| project_path(document.project()));
        Recoverable::find(root, |origin| project.is_none_or(|project| origin.project == project))
    }

    /// Loads autosaved work as an unsaved document. Once that is the open document, give the
    /// folder to [`adopt`](Self::adopt).
    pub fn load(
        &self,
        recoverable: &Recoverable,
        mut engine: Engine,
    ) -> Result<(Document, AutosaveFolder), Error> {
        let (folder, origin) = (recoverable.claim()?, &recoverable.origin);
        // The scene's own file is the best guide to its project, but it may be gone.
        if origin.scene.as_ref().is_none_or(|path| engine.open(path).is_err()) {
            engine.set_project(match origin.project.is_dir() {
                true => Project::bare(&origin.project),
                false => Project::open(&origin.project)?,
            });
        }
        let file = SceneFile::loaded_at(origin.scene.clone(), origin.file_time);
        Ok((Document::unsaved(engine, &self.background, &recoverable.scene()?, file)?, folder))
    }

    /// Takes over a recovered autosave, which stays on disk until the work is saved or discarded.
    pub fn adopt(&mut self, folder: AutosaveFolder) {
        self.folder = Some(folder);
        // Offer no other work now: recovering that would close this.
        self.has_searched = true;
    }

    /// Deletes another editor's autosave. The next search may then offer an older one.
    pub fn discard(&mut self, recoverable: &Recoverable) {
        match recoverable.claim() {
            Ok(folder) => folder.remove(),
            Err(error) => return log::error!("{error}"),
        }
        self.has_searched = false;
    }

    fn delete(&mut self) {
        self.finish_writing();
        (self.written, self.unsaved_for) = (None, None);
        if let Some(folder) = self.folder.take() {
            folder.remove();
        }
    }

    fn is_outdated(&self, document: &Document) -> bool {
        !document.is_saved() && self.written != Some(document.edited().history.revision())
    }

    fn write(&mut self, document: &Document) {
        self.finish_writing();
        (self.written, self.unsaved_for) = (Some(document.edited().history.revision()), None);
        let Some(root) = &self.root else { return };
        match self.folder.take().map_or_else(|| AutosaveFolder::create(root), Ok) {
            Ok(folder) => {
                let origin = Origin {
                    project: project_path(document.project()).to_owned(),
                    scene: document.path().map(Path::to_owned),
                    file_time: document.file().modified(),
                };
                self.writing = Some(self.background.spawn(folder.writer(origin, document.scene())));
                self.folder = Some(folder);
            }
            Err(error) => self.report(Err(error)),
        }
    }

    fn finish_writing(&mut self) {
        if let Some(task) = self.writing.take() {
            self.report(task.wait());
        }
    }

    /// Logs only the first of a run of failures.
    fn report(&mut self, result: Result<(), Error>) {
        if let (Err(error), false) = (&result, self.has_failed) {
            log::warn!("unsaved work is not being autosaved: {error}");
        }
        self.has_failed = result.is_err();
    }
}

/// The project's file, or the folder of a project that has none.
fn project_path(project: &Project) -> &Path {
    project.file().unwrap_or(project.root())
}
