//! Keeps the open project's assets, sidecars and scripts up to date with the disk.

use filbert::ScriptWatcher;
use filbert::assets::{Assets, Sidecars, Watcher};
use filbert::winit::event_loop::EventLoopProxy;

use crate::{Document, Editor};

pub(super) struct Watch {
    waker: EventLoopProxy<()>,
    watching: Option<(Assets, Watcher, ScriptWatcher)>,
    /// The assets' revision, and whether the scene's file has changed.
    seen: (u64, bool),
}

impl Watch {
    pub fn new(waker: EventLoopProxy<()>) -> Self {
        Self { waker, watching: None, seen: (0, false) }
    }

    /// Watches the open document's project, and returns whether a change on disk needs a redraw.
    pub fn poll(&mut self, editor: &mut Editor) -> bool {
        let assets = editor.document().map(Document::assets);
        self.watching.take_if(|(watched, ..)| assets.is_none_or(|assets| !assets.is(watched)));
        let Some(assets) = assets else { return false };
        let (.., scripts) = self.watching.get_or_insert_with(|| {
            let waker = self.waker.clone();
            let wake = move || _ = waker.send_event(());
            let scripts = ScriptWatcher::new(assets.project(), wake.clone());
            (assets.clone(), assets.watch(Sidecars::Maintain, wake), scripts)
        });
        let now =
            (assets.revision(), editor.document().is_some_and(|it| it.file().has_unseen_change()));
        if scripts.take_change() {
            editor.refresh_scripts();
        }
        std::mem::replace(&mut self.seen, now) != now
    }
}
