//! An exported game's log file, and the crash report that the log becomes if the game crashes.

mod file;
#[allow(unsafe_code)]
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::backtrace::Backtrace;
use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::{fmt, thread};

use filbert_assets::ProjectSettings;
use log::{Log, Metadata, Record};

use self::file::LogFile;
use crate::logger::Line;
use crate::{Error, StderrLogger, saves};

static LOG: OnceLock<OpenLog> = OnceLock::new();

struct OpenLog {
    file: LogFile,
    /// Whether standard error has been led into the file.
    holds_stderr: bool,
    /// Where standard error led at first, if anywhere.
    first_stderr: Option<File>,
}

impl OpenLog {
    /// Prints to where standard error led at first. It takes no lock and allocates nothing.
    fn print(&self, text: &str) {
        _ = self.first_stderr.as_ref().map(|mut stderr| stderr.write_all(text.as_bytes()));
    }
}

/// A player starts a game with no arguments. Whoever gives some is taken to want its output.
fn wants_output() -> bool {
    std::env::args_os().len() > 1
}

/// Plays an exported game. If that fails or panics, it tells the player which file to send.
pub(crate) fn watch(play: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
    system::attach_console();
    StderrLogger::install_wrapper(&Logger);
    let ended = panic::catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|panic| {
        if let Some(log) = LOG.get() {
            log.file.become_crash_report();
            tell_of_crash(log);
        }
        panic::resume_unwind(panic)
    });
    if let Err(error) = &ended {
        log::error!("{error}");
        // A game whose scripts failed on the way was still played to its end.
        if !matches!(error, Error::ScriptsFailed) {
            let log = LOG.get().map(|it| format!("\n\nThe log is {}", it.file.path().display()));
            system::alert(&format!("The game has stopped: {error}{}", log.unwrap_or_default()));
        }
    }
    close();
    ended
}

/// Starts the log of the game that has these settings. A game that can't have a log plays without.
pub(crate) fn open(settings: &ProjectSettings) {
    let folder = saves::data_folder()
        .and_then(|data| Ok(data.join("logs").join(saves::file_name(&settings.name)?)));
    let file = match folder.and_then(|it| LogFile::create(&it).map_err(Error::writing(&it))) {
        Ok(file) => file,
        Err(error) => return log::debug!("there will be no log: {error}"),
    };
    // Rust and .NET print their last words to standard error, which a player doesn't see.
    let (first_stderr, is_seen) =
        (system::copy_stderr(), wants_output() || io::stderr().is_terminal());
    let holds_stderr = !is_seen && system::capture_stderr(file.file());
    LOG.get_or_init(|| OpenLog { file, holds_stderr, first_stderr });
    note(format_args!("Game: {} {}", settings.name, settings.version));
    note(format_args!("Engine: Filbert {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION")));

    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let thread = thread::current();
        let name = thread.name().unwrap_or("unnamed");
        note(format_args!("thread '{name}' {panic}"));
        note_call_stack();
        match LOG.get().filter(|log| log.holds_stderr) {
            Some(log) => log.print(&format!("thread '{name}' {panic}\n")),
            None => print_panic(panic),
        }
    }));
    system::catch_faults();
    #[cfg(unix)]
    system::close_at_exit();
}

/// Adds a line to the log, if there is one, without printing it.
pub(crate) fn note(line: fmt::Arguments<'_>) {
    LOG.get().inspect(|log| log.file.add(&format!("{line}\n")));
}

/// Adds this thread's call stack. A program with no names in it gives only addresses, which vary
/// from run to run, so this function's own is given to measure them from.
fn note_call_stack() {
    let own = note_call_stack as fn();
    note(format_args!("{:#}note_call_stack is at {own:p}", Backtrace::force_capture()));
}

/// Marks the log as that of a game that did not crash.
pub(crate) fn close() {
    LOG.get().inspect(|log| log.file.close());
}

fn tell_of_crash(log: &OpenLog) {
    let message = log.file.crash_message();
    log.print(message);
    system::alert(message);
}

/// Prints each message, and adds it to the log.
struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        StderrLogger.enabled(metadata)
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            note(format_args!("{}", Line(record)));
            match LOG.get().filter(|log| log.holds_stderr) {
                Some(log) => log.print(&format!("{}\n", Line(record))),
                None => StderrLogger.log(record),
            }
        }
    }

    fn flush(&self) {}
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::{env, fs};

    use super::*;

    /// It runs itself again, as a game that crashes.
    #[test]
    #[cfg_attr(target_os = "macos", ignore = "no variable moves the data folder")]
    fn a_panic_and_a_fault_each_leave_a_report_at_once() {
        if let Ok(crash) = env::var("FILBERT_TEST_CRASH") {
            _ = watch(|| {
                let mut settings = ProjectSettings::default();
                settings.name = "Nuts".into();
                open(&settings);
                log::warn!("low on nuts");
                assert!(crash != "panic", "no nuts");
                system::fault();
                Ok(())
            });
        }
        let fault = if cfg!(windows) { "exception 0xC0000005 at" } else { "with SIGSEGV" };
        for (crash, expected) in [("panic", ["no nuts", "catch_unwind"]), ("fault", [fault; 2])] {
            let (data, mut game) =
                (tempfile::tempdir().unwrap(), Command::new(env::current_exe().unwrap()));
            game.args(["a_panic_and_a_fault", "--nocapture"]).env("FILBERT_TEST_CRASH", crash);
            game.env(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_DATA_HOME" }, data.path());
            assert!(!game.output().unwrap().status.success());
            let report =
                fs::read_to_string(data.path().join("filbert/logs/Nuts/crash.txt")).unwrap();
            assert!(
                report.starts_with("Game: Nuts") && report.contains("warning: low on nuts"),
                "{report}"
            );
            assert!(expected.iter().all(|text| report.contains(text)), "{report}");
        }
    }
}
