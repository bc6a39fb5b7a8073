//! Reports the signals of a crash. A game on Unix needs no console of its own, and shows no alerts.

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd};
use std::{io, mem, ptr};

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
use signal_hook::low_level::{emulate_default_handler, signal_name};

use super::LOG;

pub fn attach_console() {}

pub fn copy_stderr() -> Option<File> {
    io::stderr().as_fd().try_clone_to_owned().ok().map(File::from)
}

/// Sends standard error to a file, and returns whether it did.
pub fn capture_stderr(file: &File) -> bool {
    // SAFETY: the call takes no pointer, and standard error stays an open descriptor.
    unsafe { libc::dup2(file.as_raw_fd(), libc::STDERR_FILENO) >= 0 }
}

/// Closes the log if the game calls `exit`, as C#'s `Environment.Exit` does.
pub fn close_at_exit() {
    extern "C" fn close() {
        super::close();
    }
    // SAFETY: `close` takes no arguments, and uses only a static that is never dropped.
    unsafe { libc::atexit(close) };
}

pub fn alert(_: &str) {}

/// Call it before .NET is loaded. .NET turns its own faults into exceptions, and passes the others
/// on to the handler that it finds.
pub fn catch_faults() {
    for signal in [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV] {
        // SAFETY: zeros are a valid `sigaction`, and `report` has the signature of a handler that is
        // installed without `SA_SIGINFO`.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = report as extern "C" fn(c_int) as usize;
            // The thread's own stack may be what overflowed.
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

/// The crashed code may hold any lock, so this takes none. The step most likely to fail is last.
extern "C" fn report(signal: c_int) {
    if let Some(log) = LOG.get() {
        for text in ["The game crashed with ", signal_name(signal).unwrap_or_default(), ".\n"] {
            log.file.add(text);
        }
        log.file.become_crash_report();
        log.print(log.file.crash_message());
        #[cfg(target_env = "gnu")]
        write_backtrace(log.file.file());
    }
    _ = emulate_default_handler(signal);
}

/// Writes each frame's library and offset. Unlike Rust's backtrace, this allocates nothing.
#[cfg(target_env = "gnu")]
fn write_backtrace(file: &File) {
    let mut frames = [ptr::null_mut(); 48];
    // SAFETY: `backtrace` fills no more than the length that it is given, and returns how many it
    // filled. The descriptor stays open while `file` is borrowed.
    unsafe {
        let count = libc::backtrace(frames.as_mut_ptr(), frames.len() as c_int);
        libc::backtrace_symbols_fd(frames.as_ptr(), count, file.as_raw_fd());
    }
}

/// Crashes by overflowing the stack.
#[cfg(test)]
pub fn fault() {
    if std::hint::black_box(true) {
        fault();
    }
    std::hint::black_box(());
}
