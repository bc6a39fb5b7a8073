//! The document that is open in the editor.

use std::path::Path;

use filbert::jobs::Background;
use filbert::{Engine, Error};

use crate::Document;

/// The open document, if there is one. Panels read it as `NonSend<Session>`.
pub struct Session {
    /// The engine with the game's plugins but no project. Each document starts from a clone.
    engine: Engine,
    document: Option<Document>,
    /// The threads on which documents compile their scripts.
    background: Background,
}

impl Session {
    pub(crate) fn new(engine: Engine, background: Background) -> Self {
        Self { engine, document: None, background }
    }

    /// The open document; `None` on the start page.
    pub fn document(&self) -> Option<&Document> {
        self.document.as_ref()
    }

    pub(crate) fn document_mut(&mut self) -> Option<&mut Document> {
        self.document.as_mut()
    }

    /// Replaces the open document, and starts compiling the new one's scripts.
    pub(crate) fn set_document(&mut self, document: Document) {
        self.document.insert(document).compile_scripts();
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Loads a project or a scene, without making it the open document.
    pub(crate) fn load(&self, path: &Path) -> Result<Document, Error> {
        Document::open(self.engine.clone(), &self.background, path)
    }

    /// Makes an empty scene in the open document's project, without making it the open document.
    pub(crate) fn new_scene(&self) -> Document {
        let engine = self.document().map_or(&self.engine, Document::engine);
        Document::empty(engine.clone(), &self.background)
    }
}
