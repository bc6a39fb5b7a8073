//! Tells whether a file has changed, without reading it.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// A file's size and times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub size: u64,
    pub modified: SystemTime,
    /// When the file was last written or renamed. It equals `modified` on a file system that
    /// doesn't record this.
    pub changed_at: SystemTime,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let info = path.metadata().ok()?;
        let modified = info.modified().ok()?;
        Some(Self {
            size: info.len(),
            modified,
            changed_at: changed_at(path, &info).unwrap_or(modified),
        })
    }

    /// Whether any later change is sure to give another stamp. A file system's clock is coarse, so
    /// a second change soon after the first may get the same time.
    pub fn is_reliable(self) -> bool {
        let since_epoch =
            self.changed_at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let tick = Duration::from_millis(if since_epoch.subsec_nanos() == 0 { 2000 } else { 20 });
        self.changed_at.elapsed().unwrap_or_else(|ahead| ahead.duration()) > tick
    }
}

/// Some files, each with the stamp that it had when it was added, if it existed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

impl Stamps {
    pub fn add(&mut self, path: PathBuf) {
        let stamp = Stamp::of(&path);
        self.0.push((path, stamp));
    }

    pub fn first_path(&self) -> Option<&Path> {
        self.0.first().map(|(path, _)| path.as_path())
    }

    pub fn into_paths(self) -> impl Iterator<Item = PathBuf> {
        self.0.into_iter().map(|(path, _)| path)
    }

    /// Whether any file that passes the filter has changed since it was added.
    pub fn have_changed(&self, mut filter: impl FnMut(&Path) -> bool) -> bool {
        self.0.iter().any(|(path, then)| filter(path) && Stamp::of(path) != *then)
    }
}

#[cfg(unix)]
fn changed_at(_: &Path, info: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let age = Duration::new(info.ctime().try_into().ok()?, info.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(age)
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library doesn't give this time")]
fn changed_at(path: &Path, _: &Metadata) -> Option<SystemTime> {
    use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};

    use windows_sys::Win32::Storage::FileSystem::{
        FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FileBasicInfo,
        GetFileInformationByHandleEx,
    };

    /// Windows counts tenths of a microsecond from 1601. This is its count at the start of 1970.
    const UNIX_EPOCH_TICKS: u64 = 116_444_736_000_000_000;

    // These options open a folder too, and get in no other program's way.
    let mut options = std::fs::File::options();
    options.access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    let (file, mut info) = (options.open(path).ok()?, FILE_BASIC_INFO::default());
    let (buffer, size) = ((&raw mut info).cast(), size_of_val(&info) as u32);
    // SAFETY: the handle is open while `file` lives, and `buffer` points to `size` writable bytes
    // of the struct that `FileBasicInfo` fills.
    let is_filled =
        unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, buffer, size) }
            != 0;
    let ticks = u64::try_from(info.ChangeTime).ok().filter(|_| is_filled)?;
    let nanoseconds = ticks.checked_sub(UNIX_EPOCH_TICKS)?.checked_mul(100)?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_nanos(nanoseconds))
}

#[cfg(not(any(unix, windows)))]
fn changed_at(_: &Path, _: &Metadata) -> Option<SystemTime> {
    None
}
