//! The projects that were opened last, for the start page.

use std::path::{Path, PathBuf};

use filbert::assets::{Project, read_text, write_atomically};

const HEADER: &str = "filbert recent 1";
const MAX_PROJECTS: usize = 6;

/// The resource that lists recent projects. It stays empty until it is given a file.
#[derive(Default)]
pub(crate) struct RecentProjects {
    file: Option<PathBuf>,
    /// The paths of the project files, most recent first.
    projects: Vec<PathBuf>,
}

impl RecentProjects {
    pub fn projects(&self) -> &[PathBuf] {
        &self.projects
    }

    /// Reads the list from `file`, and saves it there from now on.
    pub fn set_file(&mut self, file: PathBuf) {
        self.projects = read(&file);
        self.file = Some(file);
    }

    /// Puts a project at the top of the list.
    pub fn add(&mut self, project: &Project) {
        let (Some(file), Some(latest)) = (&self.file, project.file()) else { return };
        // Another editor may have added to the list.
        self.projects = read(file);
        self.projects.retain(|other| other != latest);
        self.projects.insert(0, latest.to_owned());
        self.projects.truncate(MAX_PROJECTS);
        let lines = self.projects.iter().filter_map(|path| path.to_str());
        let text = lines.fold(format!("{HEADER}\n"), |text, line| text + line + "\n");
        if let Err(error) = write_atomically(file, text.as_bytes()) {
            log::warn!("recent projects will not be remembered: {error}");
            self.file = None;
        }
    }
}

fn read(file: &Path) -> Vec<PathBuf> {
    let text = read_text(file).unwrap_or_default();
    let mut lines = text.lines();
    let is_known = lines.next() == Some(HEADER);
    lines.map(PathBuf::from).filter(|path| is_known && path.is_file()).take(MAX_PROJECTS).collect()
}
