//! The structs shared with C#. They must match `Abi.cs`: change both files, and the version number
//! in each.

use std::{ffi::c_void, marker::PhantomData, mem::offset_of};

use filbert_ecs::{Entity, LayoutVersion, World, reflect::Encoder};
use filbert_scene::Transform;

pub(super) const VERSION: u32 = 4;

/// The Rust functions that C# calls.
#[repr(C)]
pub(super) struct EngineFunctions {
    pub version: u32,
    pub append: extern "system" fn(&mut Vec<u8>, Bytes),
    pub log: extern "system" fn(i32, Bytes),
    pub is_alive: extern "system" fn(&World, u64) -> bool,
    pub find_transform: extern "system" fn(&World, u64, &mut TransformRow) -> bool,
    pub stable_id: extern "system" fn(&World, u64) -> u64,
    pub name: for<'w> extern "system" fn(&'w World, u64, &mut Bytes<'w>),
    pub find: extern "system" fn(&World, Bytes) -> u64,
    pub call: extern "system" fn(&mut Frame, Bytes, Bytes, &mut Bytes) -> Status,
    pub create_added: extern "system" fn(&mut Frame, u64, i32, &mut Bytes) -> Status,
}

/// A `GCHandle` to a C# `Session`. It is valid until it is passed to `close`.
pub(super) type Handle = *mut c_void;

/// The C# functions that Rust calls. The unsafe ones need a handle that has not been closed, and
/// only one thread at a time may pass a frame to a session.
#[repr(C)]
pub(super) struct ManagedFunctions {
    pub open: extern "system" fn(Bytes, &mut Vec<u8>) -> Handle,
    pub capture: unsafe extern "system" fn(Handle, &mut Vec<u8>),
    pub restore: unsafe extern "system" fn(Handle, &mut Frame, Bytes, bool, &mut Vec<u8>),
    pub run_system: unsafe extern "system" fn(Handle, u32, *const *mut u8, u32, &SystemTime),
    pub change: unsafe extern "system" fn(Handle, &mut Frame, Bytes),
    pub call: unsafe extern "system" fn(Handle, &mut Frame, StageCallback, u32),
    pub resume: unsafe extern "system" fn(Handle, &mut Frame),
    pub take_faults: unsafe extern "system" fn(Handle, &mut Vec<u8>),
    pub close: unsafe extern "system" fn(Handle),
    pub count_loaded: extern "system" fn() -> u32,
    pub handle_request: unsafe extern "system" fn(Handle, &mut Frame, Request, Bytes, &mut Vec<u8>),
    pub can_restore: unsafe extern "system" fn(Handle, Bytes) -> u8,
}

/// The outcome of a call from C#.
#[repr(u8)]
pub(super) enum Status {
    Done,
    /// An argument is an entity that has been destroyed.
    Destroyed,
    /// The reply is the error message.
    Failed,
}

/// The kinds of request that `Requests.cs` handles.
#[repr(i32)]
#[derive(Clone, Copy)]
pub(crate) enum Request {
    FireTimers,
    Callbacks,
    Create,
    Call,
    Get,
    Set,
    Release,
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
        // SAFETY: `start` points to `length` bytes that stay valid and unchanged for `'a`. They are
        // either a slice that `new` borrowed, or a span that C# has pinned for the current call.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

pub(super) const KEY_COUNT: usize = 352;

/// Writes the message that creates the scripts that were just added to an entity's subtree. The
/// third argument is the class of a slot that the entity has just lost, if any.
pub(crate) type ScriptCreator<'a> = dyn FnMut(&World, Entity, Option<usize>, &mut Encoder) + 'a;

/// The world, its clock and the state of the keys, as C# sees them for one stage. C# reads only the
/// fields up to `keys`.
#[repr(C)]
pub(crate) struct Frame<'w> {
    pub(super) world: *mut World,
    /// Changes whenever the session's pointers into the world may have become invalid.
    pub(super) layout_version: u64,
    pub(super) number: u64,
    pub(super) elapsed: f64,
    pub(super) delta: f32,
    pub(super) fixed_step: f32,
    pub(super) tick: u64,
    /// The state of each key, by key code, as the registry's key reader wrote it. Only the C# of
    /// the feature that registered the reader interprets these bytes.
    pub(super) keys: [u8; KEY_COUNT],
    /// Creates added scripts immediately. If this is `None`, they are created in the next stage.
    pub(super) script_creator: Option<&'w mut ScriptCreator<'w>>,
    /// The world's layout when `layout_version` last changed.
    pub(super) layout: LayoutVersion,
    /// Whether this step has run before, in which case the scripts' log messages are dropped.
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

/// Pointers to an entity's transform and its change ticks. The ticks are null if changes to
/// transforms aren't tracked.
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

/// The callbacks that are called on all of a class's scripts at once. The numbers match
/// `Callback.cs`.
#[repr(i32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StageCallback {
    FixedUpdate = 3,
    Update = 4,
    LateUpdate = 5,
}
