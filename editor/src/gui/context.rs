//! Keeps imgui's frame open from one system to the next, which its borrowed `Ui` cannot do.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use imgui::{DrawData, Ui, sys};

/// imgui allows one context in a process, so a second editor waits for the first to be dropped.
static TURN: Mutex<()> = Mutex::new(());

thread_local! {
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

pub(super) struct Context {
    // Never used between `begin` and `end`, while `frame` points into it. A `Vec` of one, because
    // moving a `Box` would claim unique access to its content.
    imgui: Vec<imgui::Context>,
    frame: Option<NonNull<Ui>>,
    // Last, so that it is released after the context is destroyed.
    _turn: MutexGuard<'static, ()>,
}

impl Context {
    pub fn new() -> Self {
        assert!(!HAS_TURN.replace(true), "a thread can have only one editor at a time");
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Self { imgui: vec![imgui::Context::create()], frame: None, _turn: turn }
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

    /// Ends the drag or the typing that is under way, keeping what it has done.
    pub fn release_widget(&mut self) {
        // SAFETY: this thread holds the turn, so the current context is ours and alive.
        unsafe { sys::igClearActiveID() };
    }

    pub fn active_widget(&self) -> Option<u32> {
        // SAFETY: this thread holds the turn, so the current context is ours and alive.
        let id = unsafe { sys::igGetActiveID() };
        (id != 0).then_some(id)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        HAS_TURN.set(false);
    }
}
