//! Notices that scripts have been saved, and swaps them into a game that is playing.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use filbert_assets::{Project, ProjectKind};
use filbert_jobs::{Background, Task};
use filbert_scripting::ScriptAssembly;

use crate::{App, Engine, Error};

/// How often the known scripts are looked at. Asking works on any file system, unlike events.
const PERIOD: Duration = Duration::from_millis(50);
/// Searching the project for new scripts takes no more than this part of the time.
const SEARCH_SHARE: u32 = 200;

type Stamp = Option<(SystemTime, u64)>;

/// Watches a project's scripts and libraries on a thread of its own, until it is dropped.
#[derive(Debug)]
pub struct ScriptWatcher {
    has_changed: Arc<AtomicBool>,
    _stop: Sender<()>,
}

impl ScriptWatcher {
    /// `on_change` runs on the watcher's thread, so that it can wake a window that sleeps. If the
    /// project has scripts, that thread also readies the compiler.
    pub fn new(project: &Project, on_change: impl Fn() + Send + 'static) -> Self {
        let (has_changed, (stop, stopped)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let (project, flag) = (project.clone(), has_changed.clone());
        let mut files = Files::find(&project);
        let mut reported = files.stamps();
        let watch = move || {
            if !reported.is_empty() {
                // A failure here is reported by the compilation that needs it.
                _ = ScriptAssembly::warm_up();
            }
            let mut latest = reported.clone();
            while stopped.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                if Instant::now() >= files.next_search {
                    files = Files::find(&project);
                }
                // Programs save in several steps, so a change counts once it has held for a look.
                let earlier = std::mem::replace(&mut latest, files.stamps());
                if latest == earlier && latest != reported {
                    reported = earlier;
                    flag.store(true, Ordering::Release);
                    on_change();
                }
            }
        };
        if let Err(error) = std::thread::Builder::new().name("filbert-scripts".into()).spawn(watch)
        {
            log::warn!("changed scripts will not be reloaded: {error}");
        }
        Self { has_changed, _stop: stop }
    }

    /// Whether a file has been saved, added or removed since this was last asked.
    pub fn take_change(&self) -> bool {
        self.has_changed.swap(false, Ordering::Acquire)
    }
}

struct Files {
    paths: Vec<PathBuf>,
    next_search: Instant,
}

impl Files {
    fn find(project: &Project) -> Self {
        let start = Instant::now();
        let paths = match project.kind() {
            ProjectKind::Bare => project.script_files(),
            _ => filbert_scripting::files_in(project.asset_folder()),
        };
        Self { paths, next_search: start + start.elapsed() * SEARCH_SHARE }
    }

    fn stamps(&self) -> Vec<(PathBuf, Stamp)> {
        let stamp = |path: &PathBuf| path.metadata().and_then(|it| Ok((it.modified()?, it.len())));
        self.paths.iter().map(|path| (path.clone(), stamp(path).ok())).collect()
    }
}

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
