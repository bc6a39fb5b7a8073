//! Runs one system outside any schedule.
//!
//! Preparing a query tests every table, so the world keeps each signature's prepared parameters.
//! They hold nothing that a system could observe, and a restored or forked world starts without them.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::exclusive::ExclusiveRun;
use super::segment::{SpawnReservedOnDrop, collect_hook_errors};
use super::{IntoSystem, Schedule, ScheduleError, Stage, SystemConfig, SystemError};
use crate::access::Access;
use crate::names::short_type_name;
use crate::profile::Scopes;
use crate::system::{
    Context, ParamError, Setup, SystemFunction, SystemId, SystemOutput, SystemParam,
};
use crate::world::WorldId;
use crate::{Tick, World};

struct Prepared<State> {
    world: WorldId,
    state: State,
}

/// It is empty while its system runs, so a system that panics leaves nothing behind.
type Slot<State> = Option<Box<Prepared<State>>>;

/// A [`Slot`] for each signature. The lock is never taken: it only lets a world be `Sync`.
#[derive(Default)]
pub(crate) struct OneShotCache(Mutex<FxHashMap<TypeId, Box<dyn Any + Send>>>);

impl OneShotCache {
    #[inline]
    fn slot<Marker: 'static, State: Send + 'static>(&mut self) -> &mut Slot<State> {
        let slots = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let slot = slots.entry(TypeId::of::<(Marker, State)>());
        let slot = slot.or_insert_with(|| Box::new(Slot::<State>::None));
        slot.downcast_mut().expect("a slot's key includes its type")
    }
}

#[cold]
fn prepare<P: SystemParam>(world: &mut World) -> Result<Box<Prepared<P::State>>, ParamError> {
    let (system_id, scopes) = (SystemId::ONE_SHOT, &Scopes::default());
    let state = world.prepare_system(system_id, |world| {
        P::init(&mut Setup { world, system_id, access: Access::default(), locals: 0, scopes })
    });
    // It reads whatever events are there, and none are kept for it.
    world.state.channels.unsubscribe(system_id);
    Ok(Box::new(Prepared { world: world.id.clone(), state: state? }))
}

#[inline]
pub(super) fn run_function<Marker: 'static, F>(
    mut function: F,
    world: &mut World,
) -> Result<(), ScheduleError>
where
    F: SystemFunction<Marker, Output: SystemOutput>,
{
    let name = short_type_name::<F>;
    let mut prepared = match world.caches.one_shots.slot::<Marker, _>().take() {
        Some(prepared) => prepared,
        None => prepare::<F::Params>(world).map_err(|error| {
            ScheduleError::from_one(SystemError::of_parameter(&name(), error, world))
        })?,
    };
    let mut errors = Vec::new();
    {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = &*name()).entered();
        let now = world.state.tick.after(1);
        world.state.tick = now.after(1);
        let guard = SpawnReservedOnDrop(world);
        let cx = Context { world: guard.0, since: Tick::NEVER, now };
        // SAFETY: a world's cache holds only states that were made for it since it was last
        // restored, and the mutable borrow of the world includes any access that they declared.
        match unsafe { F::Params::get(&mut prepared.state, &cx) } {
            Ok(params) => {
                if let Err(error) = function.call(params).into_result() {
                    errors.push(SystemError::failed(&name(), error));
                }
            }
            Err(error) => errors.push(SystemError::of_parameter(&name(), error, cx.world)),
        }
    }
    F::Params::apply(&mut prepared.state, world, &mut |error| {
        errors.push(SystemError::failed(&name(), error));
    });
    collect_hook_errors(world, &mut errors);
    // A command may have restored the world, or swapped it for another.
    if prepared.world == world.id {
        *world.caches.one_shots.slot::<Marker, _>() = Some(prepared);
    }
    ScheduleError::from_list(errors)
}

#[inline]
pub(super) fn run_exclusive<F: FnMut(&mut World) -> O, O: SystemOutput>(
    mut function: F,
    world: &mut World,
) -> Result<(), ScheduleError> {
    let mut errors = Vec::new();
    {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = &*short_type_name::<F>()).entered();
        let run = ExclusiveRun::begin(world, None, None);
        run.world.since = Tick::NEVER;
        if let Err(error) = function(run.world).into_result() {
            errors.push(SystemError::failed(&short_type_name::<F>(), error));
        }
    }
    collect_hook_errors(world, &mut errors);
    ScheduleError::from_list(errors)
}

/// Runs a tuple, or a system with a name or conditions, in a schedule of its own.
pub(super) fn run_config(config: SystemConfig, world: &mut World) -> Result<(), ScheduleError> {
    let mut schedule = Schedule { is_one_shot: true, ..Schedule::new() };
    let outcome = schedule.add(Stage::Update, config).run_stage(Stage::Update, world);
    if schedule.is_prepared(world) {
        let nodes = schedule.stages.iter().flat_map(|stage| &stage.nodes);
        nodes.for_each(|node| world.state.records.forget(node.system_id()));
    }
    outcome
}

impl World {
    /// Runs one system alone, and applies its commands. The system has no previous run, so its
    /// locals are new, and everything counts as changed.
    ///
    /// The world remembers which tables a function's queries match, so only the first call tests
    /// them all. It does not for a tuple, or for a system that has been given a name or conditions.
    #[inline]
    pub fn run_system<Marker>(
        &mut self,
        system: impl IntoSystem<Marker>,
    ) -> Result<(), ScheduleError> {
        system.run_on(self)
    }
}
