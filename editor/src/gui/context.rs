//! Keeps imgui's frame open across systems, which the lifetime of its borrowed `Ui` would not
//! allow.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use imgui::{DrawData, Ui, sys};

/// imgui allows one context in a process, so a second editor waits for the first to be dropped.
static CONTEXT_LOCK: Mutex<()> = Mutex::new(());

thread_local! {
    static HOLDS_LOCK: Cell<bool> = const { Cell::new(false) };
}

pub(super) struct Context {
    // Not used between `begin` and `end`, while `frame` points into it. It is a `Vec` of one
    // element because moving a `Box` would assert unique access to its contents.
    imgui: Vec<imgui::Context>,
    frame: Option<NonNull<Ui>>,
    // Last, so that it is released after the context is destroyed.
    _lock: MutexGuard<'static, ()>,
}

impl Context {
    pub fn new() -> Self {
        assert!(!HOLDS_LOCK.replace(true), "a thread can have only one editor at a time");
        let lock = CONTEXT_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        Self { imgui: vec![imgui::Context::create()], frame: None, _lock: lock }
    }

    pub fn between_frames(&mut self) -> &mut imgui::Context {
        assert!(self.frame.is_none(), "a frame is being built");
        &mut self.imgui[0]
    }

    pub fn begin(&mut self) {
        self.frame = Some(NonNull::from(self.between_frames().new_frame()));
    }

    pub fn ui(&self) -> &Ui {
        let frame = self.frame.expect("the interface is built only in Update and PostUpdate");
        // SAFETY: `frame` points into the context's heap allocation, which lives as long as `self`.
        // Nothing else touches the context until `end`, whose `&mut self` outlives this borrow.
        unsafe { frame.as_ref() }
    }

    pub fn end(&mut self) -> &DrawData {
        self.frame.take().expect("no frame was begun");
        self.imgui[0].render()
    }

    /// Deactivates the widget that is being dragged or typed in, keeping its value.
    pub fn release_widget(&mut self) {
        // SAFETY: `self` holds `CONTEXT_LOCK`, so imgui's current context is its own, and alive.
        unsafe { sys::igClearActiveID() };
    }

    pub fn active_widget(&self) -> Option<u32> {
        // SAFETY: `self` holds `CONTEXT_LOCK`, so imgui's current context is its own, and alive.
        let id = unsafe { sys::igGetActiveID() };
        (id != 0).then_some(id)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        HOLDS_LOCK.set(false);
    }
}
