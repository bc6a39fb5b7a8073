//! A scene's world together with its undo history.

use filbert::App;

use super::History;
use crate::text_bounds::TextBounds;

/// A world that edits can be applied to. A document has one, and its playing copy has another.
pub(crate) struct EditableScene {
    pub app: App,
    pub history: History,
}

impl EditableScene {
    pub fn new(mut app: App) -> Self {
        app.world.insert_transient(TextBounds::default());
        Self { app, history: History::default() }
    }

    /// Swaps in a world that holds the same scene in new entities. The history still applies,
    /// because edits name entities by stable id.
    pub fn replace_app(&mut self, app: App) {
        self.app = Self::new(app).app;
        self.history.renew_revision();
    }
}
