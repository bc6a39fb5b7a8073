//! Turning the loss of a device into an error.
//!
//! wgpu reports a lost device only through a callback. After that most calls do nothing, but those
//! that map a buffer panic, and the device can be lost between any two calls.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::Gpu;
use crate::RenderError;

/// How many calls of [`Gpu::guard`] are running.
static GUARDS: AtomicUsize = AtomicUsize::new(0);

impl Gpu {
    /// Fails once the device is lost, as when its driver restarts or it runs out of memory.
    /// A lost device never draws again.
    pub fn check(&self) -> Result<(), RenderError> {
        self.poll(wgpu::PollType::Poll)
    }

    /// Runs `work`, which may use the GPU, and fails if the device was lost before or during it.
    /// In that case `work` may have been cut short.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, RenderError> {
        let panic = match catch(work) {
            Ok(value) => return self.check().map(|()| value),
            Err(panic) => panic,
        };
        // A destroyed device is reported only when its queue is empty.
        self.poll(wgpu::PollType::wait_indefinitely())?;
        if let Some(message) = panic.downcast_ref::<String>() {
            log::error!("the frame failed: {message}");
        }
        panic::resume_unwind(panic)
    }

    pub(super) fn poll(&self, poll_type: wgpu::PollType) -> Result<(), RenderError> {
        let polled = catch(|| self.device().poll(poll_type));
        match (self.lost_reason(), polled) {
            (Some(cause), _) => Err(RenderError::DeviceLost(cause.to_owned())),
            (None, Ok(Ok(_))) => Ok(()),
            (None, _) => Err(RenderError::DeviceLost("it does not answer".to_owned())),
        }
    }
}

/// Catches a panic. A panic inside wgpu is not printed, since the caller reports its cause instead.
pub(super) fn catch<T>(work: impl FnOnce() -> T) -> std::thread::Result<T> {
    static HOOK: Once = Once::new();
    if !std::thread::panicking() {
        HOOK.call_once(|| {
            let previous_hook = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                let is_from_wgpu = panic.location().is_some_and(|at| is_in_wgpu(at.file()));
                match is_from_wgpu && GUARDS.load(SeqCst) > 0 {
                    true => log::debug!("{panic}"),
                    false => previous_hook(panic),
                }
            }));
        });
    }
    GUARDS.fetch_add(1, SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDS.fetch_sub(1, SeqCst);
    outcome
}

fn is_in_wgpu(file: &str) -> bool {
    file.split(['/', '\\']).any(|folder| folder.starts_with("wgpu-"))
}
