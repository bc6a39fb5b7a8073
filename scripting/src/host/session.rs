//! Owns a C# `Session`: one world's loaded copy of the scripts, and their objects.

use std::sync::Arc;

use super::{
    Callback, Frame, Runtime,
    abi::{Bytes, Handle, ManagedFunctions},
};
use crate::{ScriptError, api::Request};

/// Clones are the same session, which closes with the last of them. They stay in one world.
#[derive(Clone)]
pub(crate) struct Session {
    runtime: &'static Runtime,
    handle: Handle,
    _owner: Arc<Owner>,
}

struct Owner(&'static Runtime, Handle);

// SAFETY: a C# session belongs to no thread.
unsafe impl Send for Session {}
// SAFETY: `&Session` can only capture, which takes a lock, and run systems, which share nothing.
// The rest takes the world exclusively, in a `Frame`.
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
        Ok(Self { runtime, handle, _owner: Arc::new(Owner(runtime, handle)) })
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

    /// Takes on a state from `capture`, or none if it is empty; a new session needs one or the
    /// other. Returns the list of scripts that will start over.
    pub fn restore(&mut self, frame: &mut Frame, state: &[u8], is_reload: bool) -> Vec<u8> {
        let (restore, mut reply) = (self.functions().restore, Vec::new());
        // SAFETY: as in `change`.
        unsafe { restore(self.handle, frame, Bytes::new(state), is_reload, &mut reply) };
        reply
    }

    /// The request is laid out for `ScriptSet.Change`. Like `call` and `resume`, this must always
    /// be given the same world, since C# keeps pointers into it while its layout stays the same.
    pub fn change(&mut self, frame: &mut Frame, request: &[u8]) {
        // SAFETY: the handle is open and ours alone, and the frame borrows the world exclusively.
        unsafe { (self.runtime.functions().change)(self.handle, frame, Bytes::new(request)) }
    }

    /// Calls a method on all the scripts of the class with this index.
    pub fn call(&mut self, frame: &mut Frame, callback: Callback, class: u32) {
        // SAFETY: as in `change`.
        unsafe { (self.runtime.functions().call)(self.handle, frame, callback, class) }
    }

    /// Continues async methods whose waits have ended.
    pub fn resume(&mut self, frame: &mut Frame) {
        // SAFETY: as in `change`.
        unsafe { (self.runtime.functions().resume)(self.handle, frame) }
    }

    /// The request and the reply are laid out for `Requests.cs`.
    pub fn answer(&mut self, frame: &mut Frame, what: Request, request: &[u8]) -> Vec<u8> {
        let (answer, mut reply) = (self.runtime.functions().answer, Vec::new());
        // SAFETY: as in `change`.
        unsafe { answer(self.handle, frame, what, Bytes::new(request), &mut reply) };
        reply
    }

    /// The message from `FaultLog.Take`.
    pub fn take_faults(&mut self) -> Vec<u8> {
        let mut reply = Vec::new();
        // SAFETY: the handle is open and ours alone.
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
