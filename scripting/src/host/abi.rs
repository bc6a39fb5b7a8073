//! The structs shared with C#. They must match `Abi.cs`: change both files, and the version number
//! in each.

use std::{ffi::c_void, marker::PhantomData, mem::offset_of};

use filbert_ecs::{
    Entity, LayoutVersion, RawSlots, RawTicks, World, query::WorldView, reflect::Encoder,
};
use filbert_scene::{Transform, script_api::ScriptApi};
use filbert_sim::Grid;

pub(super) const VERSION: u32 = 5;

/// The Rust functions that C# calls.
#[repr(C)]
pub(super) struct EngineFunctions {
    pub version: u32,
    pub append: extern "system" fn(&mut Vec<u8>, Bytes),
    pub log: extern "system" fn(i32, Bytes),
    pub find_column: extern "system" fn(&World, u32, usize, &mut RawColumn) -> Storage,
    pub find_candidates: extern "system" fn(&Grid<2>, f32, f32, &mut [Candidates; 3]),
    pub rng_state: extern "system" fn(&mut World) -> &mut u64,
    pub stable_id: extern "system" fn(&World, u64) -> u64,
    pub name: for<'w> extern "system" fn(&'w World, u64, &mut Bytes<'w>),
    pub bind: extern "system" fn(&ScriptApi, Bytes, &mut Bytes) -> Status,
    pub call: extern "system" fn(&mut Frame, u32, Bytes, &mut Bytes) -> Status,
    pub call_in_system: extern "system" fn(&SystemRun, u32, Bytes, &mut Bytes) -> Status,
    pub create_added: extern "system" fn(&mut Frame, u64, i32, &mut Bytes) -> Status,
    pub libm: &'static crate::bindings::Libm,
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
    pub begin_system: unsafe extern "system" fn(Handle, u32, &SystemRun, u32) -> u8,
    pub run_system: unsafe extern "system" fn(Handle, u32, &SystemRun, &Batch, u32),
    pub end_system: unsafe extern "system" fn(Handle, u32, &SystemRun) -> u8,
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
    /// It succeeded, and can't have changed the world.
    Read,
    /// It succeeded.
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
    ApplyCommands,
    FireTimers,
    Callbacks,
    Create,
    Call,
    Get,
    Set,
    Release,
    RefreshDataAssets,
    ResumeCoroutines,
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
/// fields up to `keys`, and passes the address of `api` back.
#[repr(C)]
pub(crate) struct Frame<'w> {
    pub(super) world: *mut World,
    /// Changes whenever the session's pointers into the world may have become invalid.
    pub(super) layout_version: u64,
    /// Changes whenever the numbers of components or of functions may have.
    pub(super) binding_version: u64,
    pub(super) slots: RawSlots,
    pub(super) number: u64,
    pub(super) elapsed: f64,
    pub(super) delta: f32,
    pub(super) fixed_step: f32,
    pub(super) tick: u64,
    /// The state of each key, by key code, as the registry's key reader wrote it. Only the C# of
    /// the feature that registered the reader interprets these bytes.
    pub(super) keys: [u8; KEY_COUNT],
    pub(super) api: ScriptApi,
    /// Creates added scripts immediately. If this is `None`, they are created in the next stage.
    pub(super) script_creator: Option<&'w mut ScriptCreator<'w>>,
    pub(super) seen: Seen,
    /// The reply to the latest call.
    pub(super) reply: Encoder,
    /// Whether this step has run before, in which case the scripts' log messages are dropped.
    pub(super) is_repeat: bool,
    pub(super) borrow: PhantomData<&'w mut World>,
}

/// What a session's cached pointers and numbers belong to.
#[derive(Default)]
pub(super) struct Seen {
    pub layout: LayoutVersion,
    /// The version of the table of functions.
    pub functions: u64,
    pub layout_version: u64,
    pub binding_version: u64,
}

/// What all the batches of one run of a system share. C# reads only the fields up to `api`.
#[repr(C)]
pub(super) struct SystemRun<'a> {
    pub time: SystemTime,
    pub seed: u64,
    pub slots: RawSlots,
    pub lookups: *const LookupTable,
    pub grids: *const *const Grid<2>,
    pub api_version: u64,
    pub api: &'a ScriptApi,
    pub view: WorldView<'a>,
}

/// The most spans that a system can take. The compiler rejects a system with more.
pub(super) const MAX_COLUMNS: usize = 16;

/// The rows of one call of a system. An optional span's column may be null.
#[repr(C)]
#[derive(Default)]
pub(super) struct Batch {
    pub rows: usize,
    pub columns: [*mut u8; MAX_COLUMNS],
}

/// The start of a component's values in each table, by the table's number, or null.
#[repr(C)]
pub(super) struct LookupTable {
    pub starts: *const *const u8,
    pub len: usize,
}

/// Some of the entities among which a search looks for neighbours.
#[repr(C)]
pub(super) struct Candidates {
    pub xs: *const f32,
    pub ys: *const f32,
    pub entities: *const Entity,
    pub len: usize,
}

/// The clock, for a system.
#[repr(C)]
pub(super) struct SystemTime {
    pub delta: f32,
    pub fixed_step: f32,
    pub elapsed: f64,
    pub frame: u64,
}

/// One component's values in one table. The ticks are null if its changes aren't tracked.
#[repr(C)]
pub(super) struct RawColumn {
    pub values: *mut u8,
    pub item_size: usize,
    pub ticks: RawTicks,
}

/// Where a table's entities keep a component.
#[repr(u8)]
pub(super) enum Storage {
    Absent,
    Column,
    /// It is a flag or a relationship, which each entity has or lacks by itself.
    Outside,
}

// `Abi.cs` and `Session.Columns.cs` have the same numbers.
const _: () =
    assert!(RawSlots::ROW_BITS == 28 && RawTicks::BLOCK_ROWS == 64 && RawTicks::BLOCK_STRIDE == 2);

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
