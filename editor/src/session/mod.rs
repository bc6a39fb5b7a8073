//! What is open in the editor, and the actions that open, save and play it.

mod actions;
mod autosave;
mod document;
mod drafts;
mod live;
mod play;
mod recent;
mod ruler;
mod scripts;
mod selection;
mod shortcuts;
mod timeline;

use filbert::Engine;
use filbert::ecs::prelude::*;
use filbert::jobs::Background;
use filbert::scene::Name;

pub use self::actions::{Action, Actions};
pub(crate) use self::actions::{Departure, Request, perform_actions};
pub(crate) use self::autosave::{Autosave, autosave};
pub use self::document::Document;
pub(crate) use self::drafts::Orphan;
pub(crate) use self::live::{LiveScripts, read_live_scripts};
pub(crate) use self::play::{Mode, Play};
pub(crate) use self::recent::Recent;
pub(crate) use self::ruler::Ruler;
pub(crate) use self::scripts::{collect_scripts, refresh_files};
pub use self::selection::Selection;
pub(crate) use self::selection::find;
pub(crate) use self::shortcuts::{Command, read_shortcuts};
pub(crate) use self::timeline::{Budget, Timeline};

/// The open document, if there is one. Panels read it as `NonSend<Session>`.
pub struct Session {
    /// With no project: each document starts from a clone.
    engine: Engine,
    document: Option<Document>,
    background: Background,
    /// Counts documents, so that panels can tell when to start afresh.
    opened: u64,
    has_quit: bool,
    /// What is exported in place of the stock player.
    pub(crate) player: Option<std::path::PathBuf>,
    pub(crate) rewind_budget: Budget,
    pub(crate) autosave: Autosave,
    pub(crate) recent: Recent,
    pub(crate) ide: crate::Ide,
}

impl Session {
    pub(crate) fn new(engine: Engine) -> Self {
        Self {
            engine,
            document: None,
            background: Background::new(2),
            opened: 0,
            has_quit: false,
            player: None,
            rewind_budget: Budget::default(),
            autosave: Autosave::default(),
            recent: Recent::default(),
            ide: crate::Ide::default(),
        }
    }

    /// The open document; `None` on the start page.
    pub fn document(&self) -> Option<&Document> {
        self.document.as_ref()
    }

    pub(crate) fn document_mut(&mut self) -> Option<&mut Document> {
        self.document.as_mut()
    }

    /// Changes whenever another document is opened.
    pub(crate) fn opened(&self) -> u64 {
        self.opened
    }

    pub(crate) fn background(&self) -> &Background {
        &self.background
    }

    pub(crate) fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub(crate) fn remember_work_in(&mut self, folder: &std::path::Path) {
        self.autosave.keep_in(folder.join("autosave"));
        self.recent.keep_in(folder.join("recent.txt"));
        if let Some(document) = &self.document {
            self.recent.note(document.project());
        }
    }

    pub(crate) fn show(&mut self, mut document: Document) {
        document.compile_scripts(&self.background);
        self.autosave.start_afresh();
        self.recent.note(document.project());
        self.document = Some(document);
        self.opened += 1;
    }

    pub(crate) fn open(&mut self, path: &std::path::Path) -> Result<(), filbert::Error> {
        let document = Document::open(self.engine.clone(), path)?;
        self.show(document);
        Ok(())
    }

    /// The window's title.
    pub(crate) fn title(&self) -> String {
        let Some(document) = &self.document else { return "Filbert".into() };
        let mark = if document.is_saved() { "" } else { "*" };
        let title = format!(
            "{}{mark} - {} - Filbert",
            document.name(),
            document.assets().project_settings().name
        );
        title.replace(char::is_control, " ")
    }
}

/// What to call an entity in a list.
pub(crate) fn display_name(world: &World, entity: Entity) -> &str {
    let name = world.get::<Name>(entity).map(|name| name.0.as_str());
    name.filter(|name| !name.trim().is_empty()).unwrap_or("(unnamed)")
}
