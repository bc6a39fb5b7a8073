//! Owns a C# `Session`: one world's loaded copy of the scripts, and their objects.

use std::{
    mem,
    sync::{Arc, Mutex},
};

use filbert_ecs::LayoutVersion;

use super::{
    Callback, Frame, Runtime,
    abi::{Bytes, Handle, ManagedFunctions},
    engine::logging_once,
};
use crate::{ScriptError, api::Request};

/// Clones are the same session, which closes with the last of them.
#[derive(Clone)]
pub(crate) struct Session {
    runtime: &'static Runtime,
    handle: Handle,
    /// The layout that C#'s pointers are into, and its epoch. Whoever lends a world holds the lock.
    layout: Arc<Mutex<(LayoutVersion, u64)>>,
    _owner: Arc<Owner>,
}

struct Owner(&'static Runtime, Handle);

// SAFETY: a C# session belongs to no thread.
unsafe impl Send for Session {}
// SAFETY: `&Session` can only capture, which takes a lock, and run systems, which share nothing.
// The rest goes through `lend`, which admits one caller at a time.
unsafe impl Sync for Session {}
// SAFETY: it only closes the session, which any thread may do.
unsafe impl Send for Owner {}
// SAFETY: `&Owner` allows nothing.
unsafe impl Sync for Owner {}

impl Session {
    /// The request is laid out for the constructor in `Session.cs`.
    pub fn open(runtime: &'static Runtime, request: &[u8]) -> Result<Self, ScriptError> {
        let mut reason = Vec::new();
        let handle = (runtime.functions().open)(Bytes::new(request), &mut reason);
        if handle.is_null() {
            let reason = String::from_utf8_lossy(&reason);
            return Err(ScriptError::Dotnet(format!("loading the scripts: {reason}")));
        }
        Ok(Self {
            runtime,
            handle,
            layout: Arc::default(),
            _owner: Arc::new(Owner(runtime, handle)),
        })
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
        // SAFETY: the handle is open.
        unsafe { (self.functions().capture)(self.handle, &mut state) };
        state
    }

    /// False if a static initialiser has run since that state, which only a new session can undo.
    pub fn can_restore(&self, state: &[u8]) -> bool {
        // SAFETY: the handle is open.
        unsafe { (self.functions().can_restore)(self.handle, Bytes::new(state)) != 0 }
    }

    /// Runs C# with a world, which may be another than last time.
    fn lend(&self, frame: &mut Frame, call: impl FnOnce(&ManagedFunctions, &mut Frame)) {
        let Ok(mut layout) = self.layout.try_lock() else {
            log::error!("these scripts were not called, since they are running already");
            return;
        };
        (frame.layout, frame.layout_epoch) = mem::take(&mut *layout);
        frame.follow_world();
        logging_once(frame.is_repeat, || call(self.functions(), frame));
        *layout = (mem::take(&mut frame.layout), frame.layout_epoch);
    }

    /// Takes on a state from `capture`, or none if it is empty; a new session needs one or the
    /// other. Returns the list of scripts that will start over.
    pub fn restore(&mut self, frame: &mut Frame, state: &[u8], is_reload: bool) -> Vec<u8> {
        let mut reply = Vec::new();
        // SAFETY: the handle is open, `lend` keeps other frames out, and `capture` wrote the state.
        self.lend(frame, |csharp, frame| unsafe {
            (csharp.restore)(self.handle, frame, Bytes::new(state), is_reload, &mut reply);
        });
        reply
    }

    /// The request is laid out for `ScriptSet.Change`.
    pub fn change(&mut self, frame: &mut Frame, request: &[u8]) {
        // SAFETY: the handle is open, and `lend` keeps other frames out.
        self.lend(frame, |csharp, frame| unsafe {
            (csharp.change)(self.handle, frame, Bytes::new(request))
        });
    }

    /// Calls a method on all the scripts of the class with this index.
    pub fn call(&mut self, frame: &mut Frame, callback: Callback, class: u32) {
        // SAFETY: the handle is open, and `lend` keeps other frames out.
        self.lend(frame, |csharp, frame| unsafe {
            (csharp.call)(self.handle, frame, callback, class)
        });
    }

    /// Continues async methods whose waits have ended.
    pub fn resume(&mut self, frame: &mut Frame) {
        // SAFETY: the handle is open, and `lend` keeps other frames out.
        self.lend(frame, |csharp, frame| unsafe { (csharp.resume)(self.handle, frame) });
    }

    /// The request and the reply are laid out for `Requests.cs`.
    pub fn answer(&mut self, frame: &mut Frame, what: Request, request: &[u8]) -> Vec<u8> {
        let mut reply = Vec::new();
        // SAFETY: the handle is open, and `lend` keeps other frames out.
        self.lend(frame, |csharp, frame| unsafe {
            (csharp.answer)(self.handle, frame, what, Bytes::new(request), &mut reply);
        });
        reply
    }

    /// The message from `FaultLog.Take`.
    pub fn take_faults(&mut self) -> Vec<u8> {
        let mut reply = Vec::new();
        // SAFETY: the handle is open, and the list of faults has a lock.
        unsafe { (self.runtime.functions().take_faults)(self.handle, &mut reply) };
        reply
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is never used again.
        unsafe { (self.0.functions().close)(self.1) }
    }
}
