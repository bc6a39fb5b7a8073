//! An open scene: its file, the world in which it is edited, and the copy that plays.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use filbert::assets::{Assets, FileKind, Project, Scene};
use filbert::ecs::World;
use filbert::{App, Engine, Error};

use super::play::{Play, Take};
use super::scripts::Compilation;
use crate::edit::{Changes, History};
use crate::files::file_time;

/// A world and the edits that were made to it.
pub(crate) struct Stage {
    pub app: App,
    pub history: History,
}

impl Stage {
    pub(super) fn new(mut app: App) -> Self {
        app.world.insert_transient(super::Ruler::default());
        Self { app, history: History::default() }
    }
}

/// An open scene.
pub struct Document {
    pub(super) engine: Engine,
    pub(super) compilation: Option<Compilation>,
    /// The warnings that have been given about scripts' saved values.
    pub(super) reported: HashSet<String>,
    pub(super) editing: Stage,
    pub(super) play: Option<Play>,
    /// What the last play changed, until it is kept or dismissed.
    pub(crate) changes: Changes,
    /// The input of the last play.
    pub(super) take: Option<Take>,
    path: Option<PathBuf>,
    is_read_only: bool,
    /// When the file was written, as of the last load or save.
    pub(super) file_time: Option<SystemTime>,
    /// The time of a change to the file that the user has chosen not to load.
    ignored_time: Option<SystemTime>,
}

impl Document {
    pub(crate) fn open(mut engine: Engine, path: &Path) -> Result<Self, Error> {
        let opened = engine.open(path)?;
        Self::with_scene(engine, &opened.scene, opened.scene_path)
    }

    /// A scene of the engine's project, which belongs in the file at `path`.
    pub(super) fn with_scene(
        engine: Engine,
        scene: &Scene,
        path: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let mut document = Self::empty(engine);
        // The scripts may define them, and then they aren't worth a warning. Errors are shown later.
        if scene.has_unknown_names(&document.editing.app.world)
            && document.engine.compile_scripts().is_ok()
        {
            document.editing.app.reload_scripts(&document.engine);
        }
        document.editing.app.load(scene)?;
        document.is_read_only =
            path.as_ref().is_some_and(|it| FileKind::of(it) != Some(FileKind::Scene));
        document.file_time = path.as_deref().and_then(file_time);
        document.path = path;
        Ok(document)
    }

    /// A scene with no entities and no file, in the engine's project.
    pub(crate) fn empty(engine: Engine) -> Self {
        Self {
            editing: Stage::new(App::preview(&engine)),
            engine,
            compilation: None,
            reported: HashSet::new(),
            play: None,
            changes: Changes::default(),
            take: None,
            ignored_time: None,
            path: None,
            is_read_only: false,
            file_time: None,
        }
    }

    /// The world that the panels show: the playing copy if there is one.
    pub fn world(&self) -> &World {
        &self.stage().app.world
    }

    /// The systems that run on [`world`](Self::world).
    pub fn schedule(&self) -> &filbert::ecs::Schedule {
        &self.stage().app.schedule
    }

    pub(crate) fn stage(&self) -> &Stage {
        self.play.as_ref().map_or(&self.editing, |play| &play.stage)
    }

    pub(crate) fn stage_mut(&mut self) -> &mut Stage {
        self.play.as_mut().map_or(&mut self.editing, |play| &mut play.stage)
    }

    /// The scene as Save would write it. Play never shows in it.
    pub fn scene(&self) -> Scene {
        Scene::capture(&self.editing.app.world)
    }

    /// The project's assets.
    pub fn assets(&self) -> &Assets {
        self.engine.assets()
    }

    /// The project that the scene belongs to.
    pub fn project(&self) -> &Project {
        self.assets().project()
    }

    /// The file that the scene was last read from or saved to.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Keeps up with a move of the scene's file, or of a folder that it is in.
    pub(crate) fn follow_move(&mut self, from: &Path, to: &Path) {
        self.path.iter_mut().for_each(|path| crate::files::follow_move(path, from, to));
    }

    pub(crate) fn name(&self) -> String {
        let name = self.path().and_then(Path::file_name);
        name.map_or("Untitled".into(), |name| name.to_string_lossy().into_owned())
    }

    /// Whether the file is another program's, which is never written to.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Whether no edit would be lost by closing.
    pub fn is_saved(&self) -> bool {
        self.editing.history.is_saved()
    }

    /// Whether something else has written the file since it was loaded or saved.
    pub(crate) fn has_changed_on_disk(&self) -> bool {
        self.path().and_then(file_time).is_some_and(|now| Some(now) != self.file_time)
    }

    /// Whether the file has changed in a way that the user has yet to load or ignore.
    pub(crate) fn offers_reload(&self) -> bool {
        let is_news = |now| ![self.file_time, self.ignored_time].contains(&Some(now));
        self.path().and_then(file_time).is_some_and(is_news)
    }

    /// Withdraws the offer until the file changes again. Save still asks.
    pub(super) fn ignore_change_on_disk(&mut self) {
        self.ignored_time = self.path().and_then(file_time);
    }

    pub(crate) fn save(&mut self, path: &Path) -> Result<(), Error> {
        self.project().save_scene(&self.scene(), path)?;
        self.editing.history.mark_saved();
        self.path = Some(path.to_owned());
        self.is_read_only = false;
        self.file_time = file_time(path);
        Ok(())
    }
}
