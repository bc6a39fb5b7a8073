//! An open scene: its file, the world in which it is edited, and the copy that plays.

mod file;
mod playing;
mod scripts;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use filbert::assets::{Assets, Project, Scene};
use filbert::ecs::{Schedule, World};
use filbert::jobs::Background;
use filbert::{App, Engine, Error};

pub(crate) use self::file::SceneFile;
use crate::edit::{EditableScene, History};
use crate::play::{Play, PlayChanges, RecordedInput};
use crate::script_compiler::ScriptCompiler;

/// Identifies a document. Opening the same file again gives a new id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DocumentId(usize);

impl DocumentId {
    fn unique() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }

    pub fn index(self) -> usize {
        self.0
    }
}

/// An open scene.
pub struct Document {
    id: DocumentId,
    /// Holds the scene's project, its assets and its compiled scripts.
    engine: Engine,
    compiler: ScriptCompiler,
    file: SceneFile,
    edited: EditableScene,
    play: Option<Play>,
    /// What the last play changed, until the user keeps or discards it.
    play_changes: PlayChanges,
    /// The input of the last play.
    last_input: Option<RecordedInput>,
}

impl Document {
    /// A scene with no entities and no file, in the engine's project.
    pub(crate) fn empty(engine: Engine, background: &Background) -> Self {
        Self {
            id: DocumentId::unique(),
            edited: EditableScene::new(App::preview(&engine)),
            engine,
            compiler: ScriptCompiler::new(background.clone()),
            file: SceneFile::default(),
            play: None,
            play_changes: PlayChanges::default(),
            last_input: None,
        }
    }

    /// Loads a scene, or the start scene of a project.
    pub(crate) fn open(
        mut engine: Engine,
        background: &Background,
        path: &Path,
    ) -> Result<Self, Error> {
        let opened = engine.open(path)?;
        let mut document = Self::with_scene(engine, background, &opened.scene)?;
        document.file = SceneFile::loaded(opened.scene_path);
        Ok(document)
    }

    /// A scene in the engine's project that belongs in `file`, but has not been saved there.
    pub(crate) fn unsaved(
        engine: Engine,
        background: &Background,
        scene: &Scene,
        file: SceneFile,
    ) -> Result<Self, Error> {
        let mut document = Self::with_scene(engine, background, scene)?;
        document.file = file;
        document.edited.history.mark_unsaved();
        Ok(document)
    }

    fn with_scene(engine: Engine, background: &Background, scene: &Scene) -> Result<Self, Error> {
        let mut document = Self::empty(engine, background);
        // Unknown components may be defined by the scripts, so compile those before loading warns
        // of them. Compile errors are shown later, by the background compilation.
        if scene.has_unknown_names(&document.edited.app.world)
            && document.engine.compile_scripts().is_ok()
        {
            document.edited.app.reload_scripts(&document.engine);
        }
        document.edited.app.load(scene)?;
        Ok(document)
    }

    pub(crate) fn id(&self) -> DocumentId {
        self.id
    }

    /// The world that the panels show: the playing copy if there is one.
    pub fn world(&self) -> &World {
        &self.shown().app.world
    }

    /// The systems that run on [`world`](Self::world).
    pub fn schedule(&self) -> &Schedule {
        &self.shown().app.schedule
    }

    /// The undo history of [`world`](Self::world).
    pub(crate) fn history(&self) -> &History {
        &self.shown().history
    }

    /// The scene that the panels show and edit: the playing copy if there is one.
    pub(crate) fn shown(&self) -> &EditableScene {
        self.play.as_ref().map_or(&self.edited, Play::scene)
    }

    pub(crate) fn shown_mut(&mut self) -> &mut EditableScene {
        self.play.as_mut().map_or(&mut self.edited, Play::scene_mut)
    }

    /// The scene that is saved, even while a copy of it plays.
    pub(crate) fn edited(&self) -> &EditableScene {
        &self.edited
    }

    /// The scene as Save would write it. Play never affects it.
    pub fn scene(&self) -> Scene {
        Scene::capture(&self.edited.app.world)
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The project's assets.
    pub fn assets(&self) -> &Assets {
        self.engine.assets()
    }

    /// The project that the scene belongs to.
    pub fn project(&self) -> &Project {
        self.assets().project()
    }

    pub(crate) fn file(&self) -> &SceneFile {
        &self.file
    }

    pub(crate) fn file_mut(&mut self) -> &mut SceneFile {
        &mut self.file
    }

    /// The file that the scene was last read from or saved to.
    pub fn path(&self) -> Option<&Path> {
        self.file.path()
    }

    pub(crate) fn name(&self) -> String {
        let name = self.path().and_then(Path::file_name);
        name.map_or("Untitled".into(), |name| name.to_string_lossy().into_owned())
    }

    /// Whether the file is in another program's format. Such a file is never written to.
    pub fn is_read_only(&self) -> bool {
        self.file.is_read_only()
    }

    /// Whether the scene can be closed without losing an edit.
    pub fn is_saved(&self) -> bool {
        self.edited.history.is_saved()
    }

    pub(crate) fn save(&mut self, path: &Path) -> Result<(), Error> {
        self.project().save_scene(&self.scene(), path)?;
        self.edited.history.mark_saved();
        self.file.mark_saved(path);
        Ok(())
    }
}
