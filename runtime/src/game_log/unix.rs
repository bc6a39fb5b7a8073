//! Reports the signals of a crash. A game on Unix needs no console of its own, and shows no alerts.

use std::ffi::c_int;
use std::fs::File;
use std::{mem, ptr};

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
use signal_hook::low_level::{emulate_default_handler, signal_name};

use super::LOG;

pub fn attach_console() {}

pub fn capture_stderr(_: &File) -> bool {
    false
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
        let message = log.file.crash_message();
        // SAFETY: the pointer and the length are those of a live string.
        unsafe { libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len()) };
        #[cfg(target_env = "gnu")]
        write_backtrace(log.file.file());
    }
    _ = emulate_default_handler(signal);
}

/// Writes each frame's library and offset. Unlike Rust's backtrace, this allocates nothing.
#[cfg(target_env = "gnu")]
fn write_backtrace(file: &File) {
    use std::os::fd::AsRawFd;

    let mut frames = [ptr::null_mut(); 48];
    // SAFETY: `backtrace` fills no more than the length that it is given, and returns how many it
    // filled. The descriptor stays open while `file` is borrowed.
    unsafe {
        let count = libc::backtrace(frames.as_mut_ptr(), frames.len() as c_int);
        libc::backtrace_symbols_fd(frames.as_ptr(), count, file.as_raw_fd());
    }
}
