//! A project's settings, kept up with their file.

use std::sync::Arc;
use std::sync::atomic::Ordering::Release;

use super::{Assets, lock};
use crate::files;
use crate::project::{Project, ProjectKind, ProjectSettings};

pub(super) struct Current {
    settings: Arc<ProjectSettings>,
    /// The file as it was last read, so that each fault in it is told once.
    bytes: Option<Vec<u8>>,
}

impl Current {
    pub fn of(project: &Project) -> Self {
        Self { settings: Arc::new(project.settings().clone()), bytes: read(project) }
    }
}

fn read(project: &Project) -> Option<Vec<u8>> {
    files::read(project.file().filter(|_| project.kind() == ProjectKind::Filbert)?).ok()
}

impl Assets {
    /// The project's settings as of the last [`refresh`](Self::refresh). Those of
    /// [`project`](Self::project) stay as they were when it was opened.
    pub fn project_settings(&self) -> Arc<ProjectSettings> {
        lock(&self.0.settings).settings.clone()
    }

    pub(super) fn refresh_settings(&self) {
        let (Some(file), Some(bytes)) = (self.project().file(), read(self.project())) else {
            return;
        };
        let mut current = lock(&self.0.settings);
        if current.bytes.as_ref() == Some(&bytes) {
            return;
        }
        current.bytes = Some(bytes);
        match Project::open(file) {
            Ok(project) => {
                current.settings = Arc::new(project.settings().clone());
                self.0.revision.fetch_add(1, Release);
            }
            Err(error) => log::warn!("{error}; the project's settings stay as they were"),
        }
    }
}
