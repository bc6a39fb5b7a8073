//! Ctrl+C, SIGTERM and SIGHUP end a program between two frames, so that nothing is lost.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::{self, emulate_default_handler};

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
/// The signal that is being deferred, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);
static IS_ALARM_SET: AtomicBool = AtomicBool::new(false);
static IS_REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Holds back a request to end the process, from [`defer`](Self::defer) until it is dropped.
///
/// A second Ctrl+C ends the process at once, so that a frame that hangs can still be ended. SIGTERM
/// and SIGHUP often come in pairs, so a second one of those gives the frame three more seconds.
#[derive(Debug)]
pub struct Interrupt(());

impl Interrupt {
    /// Installs the signal handlers. Call it before .NET is loaded, since .NET passes signals on to
    /// the handler that it finds.
    pub fn listen() -> Self {
        static LISTENING: Once = Once::new();
        LISTENING.call_once(|| {
            LazyLock::force(&IS_REQUESTED);
            for signal in [SIGINT, SIGTERM].into_iter().chain(system::other_signals()) {
                // SAFETY: `receive` only uses atomics that are already initialised, and calls `alarm` and
                // `emulate_default_handler`, which are safe within a signal handler.
                let listening = unsafe { low_level::register(signal, move || receive(signal)) };
                if let Err(error) = listening {
                    log::warn!("signal {signal} will end the program with nothing saved: {error}");
                }
            }
        });
        Self(())
    }

    /// Starts deferring requests to end, and returns the flag that such a request sets.
    pub fn defer(&self) -> Arc<AtomicBool> {
        IS_DEFERRED.store(true, SeqCst);
        Arc::clone(&IS_REQUESTED)
    }

    /// Cancels the three-second limit once frames have stopped, so that saving may take as long as
    /// it needs.
    pub fn begin_saving(&self) {
        IS_ALARM_SET.store(true, SeqCst);
        system::set_alarm(0);
    }

    /// If a signal was deferred, ends the process with that signal, so that a shell knows to stop
    /// its loop too. Any error in `ended` is logged first. Otherwise it returns `ended`.
    pub fn exit_if_requested(self, ended: Result<(), crate::Error>) -> Result<(), crate::Error> {
        let signal = PENDING.load(SeqCst);
        if signal != 0 {
            if let Err(error) = &ended {
                log::error!("{error}");
            }
            _ = emulate_default_handler(signal);
        }
        ended
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        IS_DEFERRED.store(false, SeqCst);
    }
}

fn receive(signal: c_int) {
    const GRACE_SECONDS: u32 = 3;
    if !IS_DEFERRED.load(SeqCst) {
        _ = emulate_default_handler(signal);
    }
    match PENDING.compare_exchange(0, signal, SeqCst, SeqCst) {
        Ok(_) => IS_REQUESTED.store(true, SeqCst),
        Err(_) if signal == SIGINT => _ = emulate_default_handler(signal),
        Err(first) if system::is_alarm(signal) => _ = emulate_default_handler(first),
        // The alarm is set only once, or each repeated signal would postpone it.
        Err(_) if !IS_ALARM_SET.swap(true, SeqCst) => system::set_alarm(GRACE_SECONDS),
        Err(_) => {}
    }
}

#[cfg(unix)]
mod system {
    use std::ffi::c_int;

    use signal_hook::consts::{SIGALRM, SIGHUP};

    /// The signals to handle besides SIGINT and SIGTERM. SIGHUP is left out if it is being ignored,
    /// as under `nohup`.
    pub fn other_signals() -> Vec<c_int> {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
        let is_ignored = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(SIGHUP, std::ptr::null(), &mut action);
            action.sa_sigaction == libc::SIG_IGN
        };
        if is_ignored { vec![SIGALRM] } else { vec![SIGALRM, SIGHUP] }
    }

    pub fn is_alarm(signal: c_int) -> bool {
        signal == SIGALRM
    }

    /// Asks for a SIGALRM after this many seconds. With 0, it cancels the alarm.
    pub fn set_alarm(seconds: u32) {
        // SAFETY: `alarm` takes no pointer, and accepts any number of seconds.
        unsafe { libc::alarm(seconds) };
    }
}

#[cfg(not(unix))]
mod system {
    use std::ffi::c_int;

    pub fn other_signals() -> Vec<c_int> {
        Vec::new()
    }

    pub fn is_alarm(_: c_int) -> bool {
        false
    }

    pub fn set_alarm(_: u32) {}
}
