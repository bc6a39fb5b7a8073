//! Owns a C# `Session`: one world's loaded copy of the scripts, and their objects.

use std::{
    mem,
    sync::{Arc, Mutex},
};

use filbert_ecs::reflect::Encoder;

use super::{
    Frame, Request, Runtime, StageCallback,
    abi::{Bytes, Handle, ManagedFunctions, Seen},
    engine::mute_log_if,
};
use crate::ScriptError;

/// A handle to a C# `Session`. Clones refer to the same session, which is closed when the last one
/// is dropped.
#[derive(Clone)]
pub(crate) struct Session {
    runtime: &'static Runtime,
    handle: Handle,
    /// What C#'s cached pointers and numbers belong to, and the buffer for replies. Each frame
    /// borrows them, and the lock is held meanwhile.
    kept: Arc<Mutex<(Seen, Encoder)>>,
    _owner: Arc<Owner>,
}

/// Closes the session when it is dropped.
struct Owner(&'static Runtime, Handle);

// SAFETY: the handle is a `GCHandle`, which any thread may use, and a C# session has no affinity to
// a thread between calls.
unsafe impl Send for Session {}
// SAFETY: through `&Session`, a thread can only capture or check a state, which C# does under a
// lock, and run systems, which the schedule orders wherever they share state. Every call that passes a frame goes through
// `enter`, whose lock admits one thread at a time.
unsafe impl Sync for Session {}
// SAFETY: an `Owner` only closes the session, which any thread may do.
unsafe impl Send for Owner {}
// SAFETY: `Owner` has no methods that take `&self`, so a shared reference can't use the handle.
unsafe impl Sync for Owner {}

impl Session {
    /// Creates a session from an encoded `OpenRequest`.
    pub fn open(runtime: &'static Runtime, request: &[u8]) -> Result<Self, ScriptError> {
        let mut reason = Vec::new();
        let handle = (runtime.functions().open)(Bytes::new(request), &mut reason);
        if handle.is_null() {
            let reason = String::from_utf8_lossy(&reason);
            return Err(ScriptError::Dotnet(format!("loading the scripts: {reason}")));
        }
        Ok(Self { runtime, handle, kept: Arc::default(), _owner: Arc::new(Owner(runtime, handle)) })
    }

    pub(super) fn handle(&self) -> Handle {
        self.handle
    }

    pub(super) fn functions(&self) -> &ManagedFunctions {
        self.runtime.functions()
    }

    /// The scripts' state, which is empty if it could not be captured.
    pub fn capture(&self) -> Vec<u8> {
        let mut state = Vec::new();
        // SAFETY: `self._owner` keeps the handle open, and C# captures under a lock.
        unsafe { (self.functions().capture)(self.handle, &mut state) };
        state
    }

    /// Whether this session can restore a state. It can't if a static initialiser has run since the
    /// state was captured, because only a new session can undo that.
    pub fn can_restore(&self, state: &[u8]) -> bool {
        // SAFETY: `self._owner` keeps the handle open, and C# checks the state under a lock.
        unsafe { (self.functions().can_restore)(self.handle, Bytes::new(state)) != 0 }
    }

    /// Runs C# with access to a world, which may be a different one from last time.
    fn enter(&self, frame: &mut Frame, call: impl FnOnce(&ManagedFunctions, &mut Frame)) {
        let Ok(mut kept) = self.kept.try_lock() else {
            log::error!("these scripts were not called, since they are running already");
            return;
        };
        (frame.seen, frame.reply) = mem::take(&mut *kept);
        frame.sync_with_world();
        mute_log_if(frame.is_repeat, || call(self.functions(), frame));
        *kept = (mem::take(&mut frame.seen), mem::take(&mut frame.reply));
    }

    /// Restores a state from `capture`. A new session needs this call first, with an empty state if
    /// there is nothing to restore. Returns the encoded ids of the scripts that must start again.
    pub fn restore(&mut self, frame: &mut Frame, state: &[u8], is_reload: bool) -> Vec<u8> {
        let mut reply = Vec::new();
        // SAFETY: `self._owner` keeps the handle open, and `enter` locks out other frames. C#
        // copies the state into its objects unchecked, which is sound because every caller passes
        // either no bytes or bytes that `capture` wrote.
        self.enter(frame, |csharp, frame| unsafe {
            (csharp.restore)(self.handle, frame, Bytes::new(state), is_reload, &mut reply);
        });
        reply
    }

    /// Applies an encoded set of changes from the slot tracker.
    pub fn change(&mut self, frame: &mut Frame, request: &[u8]) {
        // SAFETY: `self._owner` keeps the handle open, and `enter` locks out other frames.
        self.enter(frame, |csharp, frame| unsafe {
            (csharp.change)(self.handle, frame, Bytes::new(request))
        });
    }

    /// Calls a method on all the scripts of the class with this index.
    pub fn call(&mut self, frame: &mut Frame, callback: StageCallback, class: u32) {
        // SAFETY: `self._owner` keeps the handle open, and `enter` locks out other frames.
        self.enter(frame, |csharp, frame| unsafe {
            (csharp.call)(self.handle, frame, callback, class)
        });
    }

    /// Resumes the async methods whose awaited tasks have completed.
    pub fn resume(&mut self, frame: &mut Frame) {
        // SAFETY: `self._owner` keeps the handle open, and `enter` locks out other frames.
        self.enter(frame, |csharp, frame| unsafe { (csharp.resume)(self.handle, frame) });
    }

    /// Passes a request to `Requests.cs`, and returns its reply.
    pub fn handle_request(&mut self, frame: &mut Frame, what: Request, request: &[u8]) -> Vec<u8> {
        let mut reply = Vec::new();
        // SAFETY: `self._owner` keeps the handle open, and `enter` locks out other frames.
        self.enter(frame, |csharp, frame| unsafe {
            (csharp.handle_request)(self.handle, frame, what, Bytes::new(request), &mut reply);
        });
        reply
    }

    /// The encoded list of `FaultReport`s since the last call, or no bytes if there are none.
    pub fn take_faults(&mut self) -> Vec<u8> {
        let mut reply = Vec::new();
        // SAFETY: `self._owner` keeps the handle open, and C# guards the list of faults with a
        // lock.
        unsafe { (self.runtime.functions().take_faults)(self.handle, &mut reply) };
        reply
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the handle is still open, since only this closes it. It is never used again,
        // since the last `Session` that shared this owner has been dropped.
        unsafe { (self.0.functions().close)(self.1) }
    }
}
