//! A project's settings, kept up to date with their file.

use std::sync::{Arc, Mutex};

use super::{Project, ProjectKind, ProjectSettings};
use crate::files;
use crate::sync::lock;

pub(crate) struct LiveSettings(Mutex<State>);

struct State {
    settings: Arc<ProjectSettings>,
    /// The file as it was last read, so that each fault in it is logged once.
    bytes: Option<Vec<u8>>,
}

impl LiveSettings {
    pub fn of(project: &Project) -> Self {
        let settings = Arc::new(project.settings().clone());
        Self(Mutex::new(State { settings, bytes: read(project) }))
    }

    pub fn get(&self) -> Arc<ProjectSettings> {
        lock(&self.0).settings.clone()
    }

    /// Reads the project's file again if it has changed. Returns whether there are new settings.
    pub fn refresh(&self, project: &Project) -> bool {
        let (Some(file), Some(bytes)) = (project.file(), read(project)) else { return false };
        let mut state = lock(&self.0);
        if state.bytes.as_ref() == Some(&bytes) {
            return false;
        }
        state.bytes = Some(bytes);
        let reopened = Project::open(file).map(|it| state.settings = Arc::new(it.settings));
        let warn = |error: &_| log::warn!("{error}; the project's settings stay as they were");
        reopened.inspect_err(warn).is_ok()
    }
}

fn read(project: &Project) -> Option<Vec<u8>> {
    files::read(project.file().filter(|_| project.kind() == ProjectKind::Filbert)?).ok()
}
