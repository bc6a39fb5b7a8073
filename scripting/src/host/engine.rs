//! The simple functions that C# calls, and building the frame that it reads.

use std::{
    cell::Cell,
    marker::PhantomData,
    mem,
    panic::{self, AssertUnwindSafe},
};

use filbert_ecs::{prelude::*, reflect::Encoder};
use filbert_scene::{Effects, Name, StableId, Time, script_api::ScriptApi};

use super::{
    abi::{
        Bytes, EngineFunctions, Frame, KEY_COUNT, RawColumn, ScriptCreator, Seen, Storage, VERSION,
    },
    calls::{bind, call, call_in_system, create_added},
    systems::find_candidates,
};
use crate::bindings::{self, numbered};

pub(super) static FUNCTIONS: EngineFunctions = EngineFunctions {
    version: VERSION,
    append,
    log,
    find_column,
    find_candidates,
    rng_state,
    stable_id,
    name,
    bind,
    call,
    call_in_system,
    create_added,
    libm: &bindings::LIBM,
};

impl<'w> Frame<'w> {
    pub fn new(world: &'w mut World) -> Self {
        let mut keys = [0; KEY_COUNT];
        ScriptApi::read_keys(world, &mut keys);
        let time = world.resource::<Time>().cloned().unwrap_or_default();
        Self {
            layout_version: 0,
            binding_version: 0,
            slots: world.raw_slots(),
            number: time.frame(),
            elapsed: time.elapsed(),
            delta: time.delta(),
            fixed_step: time.fixed_step(),
            tick: world.tick().to_bits(),
            keys,
            api: world.resource().cloned().unwrap_or_default(),
            seen: Seen::default(),
            reply: Encoder::new(),
            is_repeat: is_repeat(world.resource()),
            world,
            script_creator: None,
            borrow: PhantomData,
        }
    }

    /// Lets scripts that are added during this frame's calls be created immediately.
    pub fn with_script_creator(self, creator: &'w mut ScriptCreator<'w>) -> Self {
        Self { script_creator: Some(creator), ..self }
    }

    /// Updates the change tick, and tells C# if rows have moved or the world has been replaced.
    #[inline]
    pub(super) fn sync_with_world(&mut self) {
        // SAFETY: the frame holds an exclusive borrow of the world, and no `&mut World` made from
        // it is alive: this is only called before C# runs, or after a call from C# has finished.
        let world = unsafe { &*self.world };
        let seen = &mut self.seen;
        if !seen.layout.is_of(world) {
            self.api = world.resource().cloned().unwrap_or_default();
            seen.binding_version += 1;
        }
        let functions = self.api.functions().version();
        seen.binding_version +=
            u64::from(mem::replace(&mut seen.functions, functions) != functions);
        seen.layout_version += u64::from(seen.layout.update(world));
        (self.layout_version, self.binding_version) = (seen.layout_version, seen.binding_version);
        (self.slots, self.tick) = (world.raw_slots(), world.tick().to_bits());
    }
}

/// Whether the current step has run before, according to the world's queue of effects.
pub(crate) fn is_repeat(effects: Option<&Effects>) -> bool {
    effects.is_some_and(|effects| !effects.is_first_run())
}

thread_local! {
    /// Whether this thread drops scripts' log messages. It is a thread-local because scripts log
    /// without access to a world.
    static IS_LOG_MUTED: Cell<bool> = const { Cell::new(false) };
}

/// Runs C# code. If `is_repeat` is true, whatever it logs on this thread is dropped.
pub(super) fn mute_log_if<T>(is_repeat: bool, call: impl FnOnce() -> T) -> T {
    let outer = IS_LOG_MUTED.replace(is_repeat);
    let result = call();
    IS_LOG_MUTED.set(outer);
    result
}

/// Catches a panic, which would abort the process if it unwound into .NET. The panic hook has
/// already reported it.
fn catch_panic<T: Default>(call: impl FnOnce() -> T) -> T {
    panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_default()
}

extern "system" fn append(reply: &mut Vec<u8>, bytes: Bytes) {
    catch_panic(|| reply.extend_from_slice(bytes.get()));
}

extern "system" fn log(level: i32, text: Bytes) {
    if IS_LOG_MUTED.get() {
        return;
    }
    let level = match level {
        0 => log::Level::Info,
        1 => log::Level::Warn,
        _ => log::Level::Error,
    };
    catch_panic(|| log::log!(target: "script", level, "{}", String::from_utf8_lossy(text.get())));
}

extern "system" fn find_column(
    world: &World,
    component: u32,
    table: usize,
    found: &mut RawColumn,
) -> Storage {
    let Some(id) = numbered(world, component).map(|info| info.id()) else { return Storage::Absent };
    let Some(column) = world.raw_column(table, id) else {
        return if world.is_in_tables(id) { Storage::Absent } else { Storage::Outside };
    };
    let (values, item_size) = (column.values.as_ptr(), column.item_size);
    *found = RawColumn { values, item_size, ticks: column.change_ticks.unwrap_or_default() };
    Storage::Column
}

extern "system" fn rng_state(world: &mut World) -> &mut u64 {
    bindings::rng_state(world)
}

extern "system" fn stable_id(world: &World, entity: u64) -> u64 {
    catch_panic(|| Some(world.get::<StableId>(Entity::from_bits(entity)?)?.0)).unwrap_or(0)
}

extern "system" fn name<'w>(world: &'w World, entity: u64, text: &mut Bytes<'w>) {
    if let Some(name) = catch_panic(|| world.get::<Name>(Entity::from_bits(entity)?)) {
        *text = Bytes::new(name.0.as_bytes());
    }
}
