//! Receives the console's events: Ctrl+C, Ctrl+Break, and the closing of its window.

use std::sync::atomic::Ordering::SeqCst;
use std::{io, process, thread};

use windows_sys::Win32::Foundation::{FALSE, STATUS_CONTROL_C_EXIT, TRUE};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

use super::{IS_DEFERRED, IS_REQUESTED};

pub fn listen() {
    // SAFETY: `receive` has the signature that Windows expects, and may run on any thread.
    if unsafe { SetConsoleCtrlHandler(Some(receive), TRUE) } == FALSE {
        let error = io::Error::last_os_error();
        log::warn!("Ctrl+C will end the program with nothing saved: {error}");
    }
}

pub fn exit_as_requested() {
    process::exit(STATUS_CONTROL_C_EXIT);
}

/// Windows calls this on a new thread, and ends the process if it returns false.
extern "system" fn receive(event: u32) -> BOOL {
    if !IS_DEFERRED.load(SeqCst) {
        return FALSE;
    }
    let was_requested = IS_REQUESTED.swap(true, SeqCst);
    if event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT {
        return (!was_requested).into();
    }
    // After any other event the process ends as soon as this returns, so leave the exit to the main
    // thread.
    loop {
        thread::park();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use windows_sys::Win32::System::Console::CTRL_CLOSE_EVENT;

    use super::*;

    /// A test can't close its console, so this calls the handler as Windows would.
    #[test]
    fn closing_the_console_asks_the_game_to_end_and_holds_the_process_until_it_has() {
        assert_eq!(receive(CTRL_CLOSE_EVENT), FALSE, "nothing is deferred yet");
        let interrupt = crate::run::Interrupt::listen();
        let is_requested = interrupt.defer();
        let handler = thread::spawn(|| receive(CTRL_CLOSE_EVENT));
        while !is_requested.load(SeqCst) {
            thread::yield_now();
        }
        thread::sleep(Duration::from_millis(50));
        assert!(!handler.is_finished());
        assert_eq!(receive(CTRL_C_EVENT), FALSE, "a second request ends it at once");
    }
}
