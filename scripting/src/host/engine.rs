//! The engine as C# sees it: the functions that it calls, and the frame that it reads.

use std::{
    cell::Cell,
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
};

use filbert_ecs::{LayoutVersion, prelude::*};
use filbert_scene::{Effects, Name, StableId, Time, Transform, script_api::ScriptApi};

use super::{
    abi::{Bytes, EngineFunctions, Frame, KEY_COUNT, TransformRow, VERSION},
    calls::{admit, call},
};

pub(super) static FUNCTIONS: EngineFunctions = EngineFunctions {
    version: VERSION,
    append,
    log,
    is_alive,
    locate,
    stable_id,
    name,
    find,
    call,
    admit,
};

impl<'w> Frame<'w> {
    pub fn new(world: &'w mut World) -> Self {
        let mut keys = [0; KEY_COUNT];
        ScriptApi::read_keys(world, &mut keys);
        let time = world.resource::<Time>().cloned().unwrap_or_default();
        Self {
            layout_epoch: 0,
            number: time.frame(),
            elapsed: time.elapsed(),
            delta: time.delta(),
            fixed_step: time.fixed_step(),
            tick: world.tick().to_bits(),
            keys,
            layout: LayoutVersion::default(),
            is_repeat: is_repeat(world.resource()),
            world,
            newcomers: std::ptr::null_mut(),
            borrow: PhantomData,
        }
    }

    /// Tells C# of rows that have moved, or of another world that has taken this one's place.
    pub(super) fn follow_world(&mut self) {
        // SAFETY: the frame borrows the world, and the callers have no other reference to it.
        let world = unsafe { &*self.world };
        self.layout_epoch += u64::from(self.layout.update(world));
        self.tick = world.tick().to_bits();
    }
}

/// Whether the step that a world with this queue is in has run before.
pub(crate) fn is_repeat(effects: Option<&Effects>) -> bool {
    effects.is_some_and(|effects| !effects.is_first_run())
}

thread_local! {
    /// Scripts log from any thread, with no world at hand.
    static IS_LOG_MUTED: Cell<bool> = const { Cell::new(false) };
}

/// Runs C# code, and drops what it logs on this thread if the step has run before.
pub(super) fn logging_once(is_repeat: bool, call: impl FnOnce()) {
    let outer = IS_LOG_MUTED.replace(is_repeat);
    call();
    IS_LOG_MUTED.set(outer);
}

/// A panic that unwound into .NET would abort the process. The panic hook has reported it.
fn contained<T: Default>(call: impl FnOnce() -> T) -> T {
    panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_default()
}

extern "system" fn append(reply: &mut Vec<u8>, bytes: Bytes) {
    contained(|| reply.extend_from_slice(bytes.get()));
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
    contained(|| log::log!(target: "script", level, "{}", String::from_utf8_lossy(text.get())));
}

extern "system" fn is_alive(world: &World, entity: u64) -> bool {
    contained(|| Entity::from_bits(entity).is_some_and(|entity| world.contains(entity)))
}

extern "system" fn locate(world: &World, entity: u64, row: &mut TransformRow) -> bool {
    let find = || {
        let raw =
            world.raw_component(Entity::from_bits(entity)?, world.component_id::<Transform>()?)?;
        *row =
            TransformRow { value: raw.value.as_ptr(), ticks: raw.change_ticks.unwrap_or_default() };
        Some(())
    };
    contained(find).is_some()
}

extern "system" fn stable_id(world: &World, entity: u64) -> u64 {
    contained(|| Some(world.get::<StableId>(Entity::from_bits(entity)?)?.0)).unwrap_or(0)
}

extern "system" fn name<'w>(world: &'w World, entity: u64, text: &mut Bytes<'w>) {
    if let Some(name) = contained(|| world.get::<Name>(Entity::from_bits(entity)?)) {
        *text = Bytes::new(name.0.as_bytes());
    }
}

extern "system" fn find(world: &World, wanted: Bytes) -> u64 {
    contained(|| {
        let mut named = world.iter_filtered::<(Entity, &Name), IncludeDisabled>();
        let found = named.find(|(_, name)| name.0.as_bytes() == wanted.get());
        found.map_or(0, |(entity, _)| entity.to_bits())
    })
}
