//! Receives SIGINT, SIGTERM and SIGHUP.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};

use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGTERM};
use signal_hook::low_level::{self, emulate_default_handler};

use super::{IS_DEFERRED, IS_REQUESTED};

/// The signal that is being deferred, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);
static IS_ALARM_SET: AtomicBool = AtomicBool::new(false);

pub fn listen() {
    let hang_up = (!is_hang_up_ignored()).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM, SIGALRM].into_iter().chain(hang_up) {
        // SAFETY: `receive` only uses atomics that are already initialised, and calls `alarm` and
        // `emulate_default_handler`, which are safe within a signal handler.
        let listening = unsafe { low_level::register(signal, move || receive(signal)) };
        if let Err(error) = listening {
            log::warn!("signal {signal} will end the program with nothing saved: {error}");
        }
    }
}

pub fn cancel_time_limit() {
    IS_ALARM_SET.store(true, SeqCst);
    set_alarm(0);
}

pub fn exit_as_requested() {
    _ = emulate_default_handler(PENDING.load(SeqCst));
}

fn receive(signal: c_int) {
    const GRACE_SECONDS: u32 = 3;
    if !IS_DEFERRED.load(SeqCst) {
        _ = emulate_default_handler(signal);
    }
    match PENDING.compare_exchange(0, signal, SeqCst, SeqCst) {
        Ok(_) => IS_REQUESTED.store(true, SeqCst),
        Err(_) if signal == SIGINT => _ = emulate_default_handler(signal),
        Err(first) if signal == SIGALRM => _ = emulate_default_handler(first),
        // The alarm is set only once, or each repeated signal would postpone it.
        Err(_) if !IS_ALARM_SET.swap(true, SeqCst) => set_alarm(GRACE_SECONDS),
        Err(_) => {}
    }
}

/// Whether SIGHUP is being ignored, as it is under `nohup`.
fn is_hang_up_ignored() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Asks for a SIGALRM after this many seconds. With 0, it cancels the alarm.
fn set_alarm(seconds: u32) {
    // SAFETY: `alarm` takes no pointer, and accepts any number of seconds.
    unsafe { libc::alarm(seconds) };
}
