//! Autosaves on disk. Each has a folder, which stays locked for as long as its editor runs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use filbert::Error;
use filbert::assets::{Scene, read_text, write_atomically};
use filbert::scene::StableId;

const HEADER: &str = "filbert autosave 1";
const LOCK: &str = "lock";
const ORIGIN: &str = "origin.txt";
const WORK: &str = "work.scene";

/// Where an autosaved scene belongs.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Origin {
    /// The project's file, or the folder of a project that has none.
    pub project: PathBuf,
    pub scene: Option<PathBuf>,
    /// The modification time that `scene` had when it was loaded or last saved.
    pub file_time: Option<SystemTime>,
}

impl Origin {
    fn to_text(&self) -> String {
        let spell = |path: &Path| path.to_string_lossy().replace('%', "%25").replace('\n', "%0A");
        let mut text = format!("{HEADER}\nproject {}\n", spell(&self.project));
        text.extend(self.scene.as_deref().map(|scene| format!("scene {}\n", spell(scene))));
        let time = self.file_time.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        text.extend(time.map(|time| format!("written {}\n", time.as_nanos())));
        text
    }

    fn parse(text: &str) -> Option<Self> {
        let lines = text.strip_prefix(HEADER)?.strip_prefix('\n')?.split('\n');
        let value = |key: &str| lines.clone().find_map(|line| line.strip_prefix(key));
        let path = |text: &str| PathBuf::from(text.replace("%0A", "\n").replace("%25", "%"));
        let nanoseconds = value("written ").and_then(|text| text.parse().ok());
        Some(Self {
            project: path(value("project ")?),
            scene: value("scene ").map(path),
            file_time: nanoseconds.map(|count| UNIX_EPOCH + Duration::from_nanos(count)),
        })
    }
}

/// An autosave's folder, locked by this editor. Dropping it leaves the files, as a crash would.
pub(crate) struct AutosaveFolder {
    folder: PathBuf,
    lock: File,
}

impl AutosaveFolder {
    pub fn create(root: &Path) -> Result<Self, Error> {
        let folder = root.join(format!("{:016x}", StableId::random().0));
        let claimed = fs::create_dir_all(&folder).and_then(|()| Self::claim(&folder));
        claimed.map_err(|cause| Error::Write { path: folder, cause })
    }

    /// Locks a folder. This fails while another editor holds the lock, which the operating system
    /// releases if that editor dies.
    fn claim(folder: &Path) -> io::Result<Self> {
        let lock = filbert_files::open_lock(&folder.join(LOCK))?;
        match lock.try_lock() {
            Err(error @ fs::TryLockError::WouldBlock) => Err(error.into()),
            // Some file systems have no locks. Autosave there anyway, even though another running
            // editor may then offer to recover the work.
            _ => Ok(Self { folder: folder.to_owned(), lock }),
        }
    }

    /// Returns a job that serialises and writes the scene, to run on another thread.
    pub(super) fn writer(
        &self,
        origin: Origin,
        scene: Scene,
    ) -> impl FnOnce() -> Result<(), Error> + use<> {
        let folder = self.folder.clone();
        move || {
            write_atomically(folder.join(ORIGIN), origin.to_text().as_bytes())?;
            Ok(write_atomically(folder.join(WORK), scene.to_text().as_bytes())?)
        }
    }

    pub fn remove(self) {
        // Delete the scene while the lock is still held, so that no other editor offers it.
        _ = fs::remove_file(self.folder.join(WORK));
        let folder = self.folder.clone();
        drop(self);
        _ = fs::remove_dir_all(folder);
    }
}

impl Drop for AutosaveFolder {
    fn drop(&mut self) {
        // Closing the file would not release the lock while a child process that is starting still
        // shares the descriptor.
        _ = self.lock.unlock();
    }
}

/// An autosave whose editor is no longer running.
#[derive(Clone, Debug)]
pub(crate) struct Recoverable {
    folder: PathBuf,
    pub(super) origin: Origin,
    saved: SystemTime,
}

impl Recoverable {
    /// The newest autosave in `root` whose origin `is_wanted` accepts.
    pub(super) fn find(root: &Path, is_wanted: impl Fn(&Origin) -> bool) -> Option<Self> {
        let read = |folder: PathBuf| {
            let saved = crate::files::file_time(&folder.join(WORK))?;
            let origin = Origin::parse(&read_text(folder.join(ORIGIN)).ok()?).filter(&is_wanted)?;
            AutosaveFolder::claim(&folder).ok().map(|_| Self { folder, origin, saved })
        };
        let folders = root.read_dir().ok()?.flatten().map(|entry| entry.path());
        folders.filter_map(read).max_by_key(|recoverable| recoverable.saved)
    }

    pub(super) fn claim(&self) -> Result<AutosaveFolder, Error> {
        AutosaveFolder::claim(&self.folder)
            .map_err(|cause| Error::Write { path: self.folder.clone(), cause })
    }

    pub(super) fn scene(&self) -> Result<Scene, Error> {
        let file = self.folder.join(WORK);
        let scene = Scene::from_text(&read_text(&file)?);
        Ok(scene.inspect_err(|_| log::error!("{} is damaged", file.display()))?)
    }

    /// The scene's file, or its project if the scene has no file.
    pub fn path(&self) -> &Path {
        self.origin.scene.as_ref().unwrap_or(&self.origin.project)
    }

    pub fn describe(&self) -> String {
        let name = self.origin.scene.as_deref().and_then(Path::file_name);
        let scene = name.map_or("an untitled scene".into(), |name| name.to_string_lossy());
        let age = match self.saved.elapsed().unwrap_or_default().as_secs() / 60 {
            ..2 => "a moment".into(),
            minutes @ ..120 => format!("{minutes} minutes"),
            minutes @ ..2880 => format!("{} hours", minutes / 60),
            minutes => format!("{} days", minutes / 1440),
        };
        format!("The editor ended {age} ago with unsaved changes to {scene}.")
    }
}
