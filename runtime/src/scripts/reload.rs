//! Swaps saved scripts into a game that is playing.

use filbert_assets::Project;
use filbert_jobs::{Background, Task};

use super::ScriptWatcher;
use crate::{App, Engine, Error};

/// Recompiles a game's scripts in the background whenever they are saved.
pub(crate) struct Reloader {
    watcher: ScriptWatcher,
    background: Background,
    compiling: Option<Task<Result<Engine, Error>>>,
}

impl Reloader {
    pub fn new(project: &Project) -> Self {
        let watcher = ScriptWatcher::new(project, || ());
        Self { watcher, background: Background::new(1), compiling: None }
    }

    /// Swaps in scripts that have finished compiling, and starts a compilation if any were saved.
    /// Call it between frames. After a compile error, the old code keeps running.
    pub fn update(&mut self, app: &mut App) {
        if let Some(result) = self.compiling.as_ref().and_then(Task::try_take) {
            self.compiling = None;
            match result {
                Ok(engine) => app.reload_scripts(&engine),
                Err(error) => log::error!("{error}"),
            }
        }
        if self.compiling.is_none() && self.watcher.take_change() {
            let mut engine = app.engine().clone();
            let compile = move || engine.compile_scripts().map(|()| engine);
            self.compiling = Some(self.background.spawn(compile));
        }
    }
}
