//! Replaces the open document, keeping the autosave and the recent projects in step with it.

use std::path::Path;

use filbert::Error;
use filbert::ecs::World;

use crate::autosave::{Autosave, Recoverable};
use crate::recent::RecentProjects;
use crate::{Document, Session};

/// The resources that change together when a document is opened. Nothing here asks about unsaved
/// changes.
pub(crate) struct Opener<'a> {
    pub session: &'a mut Session,
    pub autosave: &'a mut Autosave,
    pub recent: &'a mut RecentProjects,
}

impl Opener<'_> {
    /// Borrows the resources from the editor's world, for use outside a system.
    pub fn with<T>(world: &mut World, work: impl FnOnce(Opener<'_>) -> T) -> Option<T> {
        world.with_resource(|world, session| {
            world.with_resource(|world, autosave| {
                Some(work(Opener { session, autosave, recent: world.resource_mut()? }))
            })
        })??
    }

    pub fn open(&mut self, path: &Path) -> Result<(), Error> {
        self.session.load(path).map(|document| self.show(document))
    }

    pub fn new_scene(&mut self) {
        self.show(self.session.new_scene());
    }

    pub fn recover(&mut self, recoverable: &Recoverable) -> Result<(), Error> {
        let (document, folder) = self.autosave.load(recoverable, self.session.engine().clone())?;
        self.show(document);
        self.autosave.adopt(folder);
        Ok(())
    }

    fn show(&mut self, document: Document) {
        self.autosave.reset();
        self.recent.add(document.project());
        self.session.set_document(document);
    }
}
