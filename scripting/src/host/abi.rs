//! The layouts shared with C#. `Abi.cs` holds the other half: change both, and the version.

use std::{ffi::c_void, marker::PhantomData, mem::offset_of};

use filbert_ecs::{LayoutVersion, World};
use filbert_scene::Transform;

use super::calls::{Newcomers, Status};
use crate::api::Request;

pub(super) const VERSION: u32 = 3;

/// What C# may ask of the engine.
#[repr(C)]
pub(super) struct EngineFunctions {
    pub version: u32,
    pub append: extern "system" fn(&mut Vec<u8>, Bytes),
    pub log: extern "system" fn(i32, Bytes),
    pub is_alive: extern "system" fn(&World, u64) -> bool,
    pub locate: extern "system" fn(&World, u64, &mut TransformRow) -> bool,
    pub stable_id: extern "system" fn(&World, u64) -> u64,
    pub name: for<'w> extern "system" fn(&'w World, u64, &mut Bytes<'w>),
    pub find: extern "system" fn(&World, Bytes) -> u64,
    pub call: extern "system" fn(&mut Frame, Bytes, Bytes, &mut Bytes) -> Status,
    pub admit: extern "system" fn(&mut Frame, u64, i32, &mut Bytes) -> Status,
}

/// A C# `Session`, which stays alive until it is closed.
pub(super) type Handle = *mut c_void;

/// What the engine may ask of C#. The handle must be open, and only one thread at a time may pass
/// a frame.
#[repr(C)]
pub(super) struct ManagedFunctions {
    pub open: extern "system" fn(Bytes, &mut Vec<u8>) -> Handle,
    pub capture: unsafe extern "system" fn(Handle, &mut Vec<u8>),
    pub restore: unsafe extern "system" fn(Handle, &mut Frame, Bytes, bool, &mut Vec<u8>),
    pub run_system: unsafe extern "system" fn(Handle, u32, *const *mut u8, u32, &SystemTime),
    pub change: unsafe extern "system" fn(Handle, &mut Frame, Bytes),
    pub call: unsafe extern "system" fn(Handle, &mut Frame, Callback, u32),
    pub resume: unsafe extern "system" fn(Handle, &mut Frame),
    pub take_faults: unsafe extern "system" fn(Handle, &mut Vec<u8>),
    pub close: unsafe extern "system" fn(Handle),
    pub count_loaded: extern "system" fn() -> u32,
    pub answer: unsafe extern "system" fn(Handle, &mut Frame, Request, Bytes, &mut Vec<u8>),
    pub can_restore: unsafe extern "system" fn(Handle, Bytes) -> u8,
}

/// Borrowed bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a> {
    start: *const u8,
    length: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Bytes<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { start: bytes.as_ptr(), length: bytes.len(), borrow: PhantomData }
    }

    pub fn get(self) -> &'a [u8] {
        if self.length == 0 {
            // C# pins an empty span as a null pointer.
            return &[];
        }
        // SAFETY: it was made from a slice by `new`, or from a span that C# pins for the call.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

pub(super) const KEY_COUNT: usize = 352;

/// The world and its clock and keys, lent to C# for one stage.
#[repr(C)]
pub(crate) struct Frame<'w> {
    pub(super) world: *mut World,
    /// It changes whenever the session's pointers into the world may have gone stale.
    pub(super) layout_epoch: u64,
    pub(super) number: u64,
    pub(super) elapsed: f64,
    pub(super) delta: f32,
    pub(super) fixed_step: f32,
    pub(super) tick: u64,
    /// By key code: bit 0 is held, bit 1 was pressed and bit 2 was released.
    pub(super) keys: [u8; KEY_COUNT],
    /// Null where scripts that are added must wait for the next stage.
    pub(super) newcomers: *mut Newcomers<'w>,
    /// What `layout_epoch` stands for.
    pub(super) layout: LayoutVersion,
    /// Whether the step has run before, so that what scripts log is no news.
    pub(super) is_repeat: bool,
    pub(super) borrow: PhantomData<&'w mut World>,
}

/// The clock, for a system.
#[repr(C)]
pub(super) struct SystemTime {
    pub delta: f32,
    pub fixed_step: f32,
    pub elapsed: f64,
    pub frame: u64,
}

/// Where an entity's transform and its change ticks lie. The ticks are null if nothing tracks it.
#[repr(C)]
pub(super) struct TransformRow {
    pub value: *mut u8,
    pub ticks: [*mut u64; 3],
}

// C# reads and writes the component in place.
const _: () = assert!(
    offset_of!(Transform, translation) == 0
        && offset_of!(Transform, rotation) == 16
        && offset_of!(Transform, scale) == 32
);

/// The methods that are called a class at a time.
#[repr(i32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Callback {
    FixedUpdate = 3,
    Update = 4,
    LateUpdate = 5,
}
