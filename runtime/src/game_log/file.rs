//! The files in a game's log folder: `log.txt`, `log-previous.txt` and `crash.txt`.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The last line of the log of a game that ended in good order.
const CLOSED: &str = "The game closed.\n";
/// A log that passes the first size is cut back to the second. It keeps its start, where the first
/// error usually is.
const MAX_BYTES: u64 = 8 << 20;
const KEPT_BYTES: u64 = 1 << 20;

/// The log that is being written.
pub(super) struct LogFile {
    file: File,
    path: PathBuf,
    crash_path: PathBuf,
    /// This is made in advance, since a signal handler must not allocate.
    crash_message: String,
    has_ended: AtomicBool,
    /// Keeps other copies of the game from using the same files. The log itself isn't locked, since
    /// Windows would then let nobody read it.
    _lock: File,
}

impl LogFile {
    /// Starts a new log. While one copy of a game runs, a second uses `log-2.txt`, and so on.
    pub fn create(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (lock, suffix) = lock_free_name(folder)?;
        let named = |name: &str| folder.join(format!("{name}{suffix}.txt"));
        let (path, crash_path) = (named("log"), named("crash"));
        if let Ok(old) = fs::read(&path) {
            // Some crashes end a process with no chance to write a report.
            if !old.ends_with(CLOSED.as_bytes()) {
                let ending = b"The game ended suddenly. It crashed, or was stopped by force.\n";
                fs::write(&crash_path, [&old[..], ending].concat())?;
            }
            fs::write(named("log-previous"), old)?;
        }
        let crash_message =
            format!("The game has crashed. Please send its makers {}\n", crash_path.display());
        let (file, has_ended) = (File::create(&path)?, AtomicBool::new(false));
        Ok(Self { file, path, crash_path, crash_message, has_ended, _lock: lock })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn crash_message(&self) -> &str {
        &self.crash_message
    }

    /// Adds text at once, so that a crash loses none. Errors are ignored, since there is nowhere to
    /// report them.
    pub fn add(&self, text: &str) {
        let mut file = &self.file;
        if file.stream_position().is_ok_and(|length| length > MAX_BYTES) {
            _ = file.set_len(KEPT_BYTES).and_then(|()| file.seek(SeekFrom::End(0)));
            _ = file.write_all(b"\nThe log grew too long, so lines are missing here.\n");
        }
        _ = file.write_all(text.as_bytes());
    }

    pub fn close(&self) {
        if !self.has_ended.swap(true, SeqCst) {
            self.add(CLOSED);
        }
    }

    /// Renames the log to be the crash report. It can still be added to.
    pub fn become_crash_report(&self) {
        // A crashed game is never said to have closed.
        self.has_ended.store(true, SeqCst);
        _ = fs::rename(&self.path, &self.crash_path);
    }
}

/// Locks the first set of names that no running game has, and returns their suffix.
fn lock_free_name(folder: &Path) -> io::Result<(File, String)> {
    let mut number = 1;
    loop {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let lock = filbert_files::open_lock(&folder.join(format!(".lock{suffix}")))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => number += 1,
            // Some file systems have no locks.
            Ok(()) | Err(TryLockError::Error(_)) => return Ok((lock, suffix)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_was_never_closed_becomes_a_crash_report_at_the_next_start() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).ok();
        let start = |text| LogFile::create(folder.path()).inspect(|log| log.add(text)).unwrap();
        start("first\n").close();
        drop(start("second\n"));
        assert_eq!(read("log-previous.txt").unwrap(), "first\nThe game closed.\n");
        assert_eq!(read("crash.txt"), None);

        let _running = [start("third\n"), start("beside it\n")];
        assert!(read("crash.txt").unwrap().starts_with("second\nThe game ended suddenly."));
        assert_eq!(
            [read("log.txt").unwrap(), read("log-2.txt").unwrap()],
            ["third\n", "beside it\n"]
        );
    }

    #[test]
    fn a_long_log_keeps_its_start_and_its_end() {
        let folder = tempfile::tempdir().unwrap();
        let log = LogFile::create(folder.path()).unwrap();
        (0..20_000).for_each(|number| log.add(&format!("{number:<999}\n")));
        let text = fs::read_to_string(log.path()).unwrap();
        assert!(text.len() < 9 << 20 && text.contains("lines are missing here"));
        assert!(text.starts_with("0 ") && text.trim_end().ends_with("\n19999"));
    }
}
