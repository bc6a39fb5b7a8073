//! Notices that scripts have been saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use filbert_assets::{Project, ProjectKind, Watcher};
use filbert_files::{Changed, paths};
use filbert_scripting::ScriptAssembly;

/// The time between searches for new scripts, as a multiple of how long the last search took.
const SEARCH_INTERVAL_FACTOR: u32 = 200;

/// Watches a project's scripts and libraries on a thread of its own, until it is dropped.
#[derive(Debug)]
pub struct ScriptWatcher {
    has_changed: Arc<AtomicBool>,
    _watcher: Watcher,
}

impl ScriptWatcher {
    /// Starts watching. `on_change` runs on the watcher's thread, so that it can wake a window that
    /// sleeps. If the project has scripts, that thread also warms up the compiler.
    pub fn new(project: &Project, on_change: impl Fn() + Send + 'static) -> Self {
        let has_changed = Arc::new(AtomicBool::new(false));
        let (mut files, flag) = (ScriptFiles::find(project.clone()), has_changed.clone());
        let mut reported = files.stamps();
        let watcher = Watcher::spawn(project, move |changes| {
            if !reported.is_empty() {
                // Errors are ignored here, since the first real compilation reports them.
                _ = ScriptAssembly::warm_up();
            }
            // All scripts are polled too, since a network or shared drive may send no events.
            while let Some(changed) = changes.wait(|| files.poll() != reported) {
                if !matches!(&changed, Changed::Paths(all) if all.iter().all(|it| is_other_file(it)))
                {
                    files.search();
                }
                let stamps = files.stamps();
                if stamps != reported {
                    reported = stamps;
                    flag.store(true, Ordering::Release);
                    on_change();
                }
            }
        });
        Self { has_changed, _watcher: watcher }
    }

    /// Whether a file has been saved, added or removed since this was last asked.
    pub fn take_change(&self) -> bool {
        self.has_changed.swap(false, Ordering::Acquire)
    }
}

/// Whether a path is a file that is neither a script nor a library.
fn is_other_file(path: &Path) -> bool {
    path.is_file() && !["cs", "dll"].contains(&&*paths::extension(path))
}

/// Each file, with the time of its last write and its length.
type Stamps = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

struct ScriptFiles {
    project: Project,
    paths: Vec<PathBuf>,
    next_search: Instant,
}

impl ScriptFiles {
    fn find(project: Project) -> Self {
        let mut files = Self { project, paths: Vec::new(), next_search: Instant::now() };
        files.search();
        files
    }

    fn search(&mut self) {
        let start = Instant::now();
        self.paths = match self.project.kind() {
            ProjectKind::Bare => self.project.script_files(),
            _ => filbert_scripting::files_in(self.project.asset_folder()),
        };
        self.next_search = start + start.elapsed() * SEARCH_INTERVAL_FACTOR;
    }

    fn poll(&mut self) -> Stamps {
        if Instant::now() >= self.next_search {
            self.search();
        }
        self.stamps()
    }

    fn stamps(&self) -> Stamps {
        let stamp = |path: &PathBuf| path.metadata().and_then(|it| Ok((it.modified()?, it.len())));
        self.paths.iter().map(|path| (path.clone(), stamp(path).ok())).collect()
    }
}
