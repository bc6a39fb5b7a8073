//! What each system keeps between runs: its locals and its last tick. The records live in the
//! world, so snapshots and forks include them.

mod adoption;
mod hash;
mod identities;
mod origin;
mod resource_watches;
mod serialize;
mod watches;

pub(crate) use adoption::Claim;
pub(crate) use origin::{Identity, Origin};

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use super::{BoxError, Context, ParamError, Setup, SystemParam};
use crate::storage::BlobVec;
use crate::{Reflect, Tick, World, WorldError};
use watches::Watches;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SystemId(usize);

impl SystemId {
    /// The id of every system that has no record, because nothing of it outlasts one run.
    pub const ONE_SHOT: Self = Self(usize::MAX);
}

struct SystemRecord {
    /// Points to the owning system's name. A system recognises its own record by this address.
    owner: Weak<str>,
    name: Box<str>,
    /// Set in a snapshot or fork, until the original system claims the record or a new one adopts it.
    unclaimed: bool,
    runs_once: bool,
    last_run: AtomicU64,
    locals: Vec<BlobVec>,
    watches: Watches,
    /// How many of the locals belong to each condition, and then to the system itself.
    local_counts: Vec<usize>,
    /// Absent if it was read from a file that holds only names.
    identity: Option<Arc<Identity>>,
}

impl SystemRecord {
    fn is_abandoned(&self) -> bool {
        !self.unclaimed && self.owner.strong_count() == 0
    }
}

#[derive(Default)]
pub(crate) struct SystemRecords(Vec<SystemRecord>);

impl SystemRecords {
    /// Finds or makes the record of the system that owns the allocation `name`.
    pub fn claim(&mut self, name: &Arc<str>, runs_once: bool) -> SystemId {
        let owner = Arc::downgrade(name);
        let own = self.0.iter().position(|record| record.owner.ptr_eq(&owner));
        let index = own.unwrap_or_else(|| {
            let (last_run, locals) = Default::default();
            let (owner, name) = (owner.clone(), (**name).into());
            self.0.push(SystemRecord {
                owner,
                name,
                unclaimed: false,
                runs_once,
                last_run,
                locals,
                watches: Watches::default(),
                local_counts: Vec::new(),
                identity: None,
            });
            match self.0.iter().position(SystemRecord::is_abandoned) {
                Some(abandoned) => {
                    self.0.swap_remove(abandoned);
                    abandoned
                }
                None => self.0.len() - 1,
            }
        });
        (self.0[index].owner, self.0[index].unclaimed) = (owner, false);
        SystemId(index)
    }

    /// Drops a system's locals, when it will not run again.
    pub fn forget(&mut self, id: SystemId) {
        self.0[id.0].locals.clear();
    }

    /// The bits of a system's last tick, for a caller that both reads and writes them.
    #[inline]
    pub fn last_run_cell(&self, id: SystemId) -> &AtomicU64 {
        &self.0[id.0].last_run
    }

    #[inline]
    pub fn last_run(&self, id: SystemId) -> Tick {
        Tick(self.0[id.0].last_run.load(Relaxed))
    }

    #[inline]
    pub fn set_last_run(&self, id: SystemId, tick: Tick) {
        self.0[id.0].last_run.store(tick.0, Relaxed);
    }

    /// The tick up to which a system has read its events, or `None` if it will never run again.
    pub fn read_up_to(&self, id: SystemId) -> Option<Tick> {
        let (record, last_run) = (&self.0[id.0], self.last_run(id));
        let finished = record.is_abandoned() || record.runs_once && last_run != Tick::NEVER;
        (!finished).then_some(last_run)
    }

    pub fn locals(&self) -> impl Iterator<Item = &BlobVec> {
        self.0.iter().flat_map(|record| &record.locals)
    }

    pub fn copy_with(
        &self,
        copy: impl Fn(&BlobVec) -> Result<BlobVec, WorldError>,
    ) -> Result<Self, WorldError> {
        let copies = self.0.iter().map(|record| {
            Ok(SystemRecord {
                owner: record.owner.clone(),
                name: record.name.clone(),
                unclaimed: !record.is_abandoned(),
                runs_once: record.runs_once,
                watches: record.watches.clone(),
                last_run: record.last_run.load(Relaxed).into(),
                locals: record.locals.iter().map(&copy).collect::<Result<_, _>>()?,
                local_counts: record.local_counts.clone(),
                identity: record.identity.clone(),
            })
        });
        copies.collect::<Result<_, _>>().map(Self)
    }
}

/// A value that one system keeps between runs. It is part of the world's state and hash.
pub struct Local<'w, T>(&'w mut T);

/// Where a local's value is.
pub enum LocalState<T> {
    /// The indices of the system's record, and of the local in it.
    Recorded(usize, usize),
    /// A one-shot system's own value, which is absent between runs.
    OneShot(Option<T>),
}

// SAFETY: each local belongs to one parameter of one system, and `has_locals` keeps the system from
// overlapping any that reads the whole world.
unsafe impl<T: Reflect> SystemParam for Local<'_, T> {
    type State = LocalState<T>;
    type Item<'w> = Local<'w, T>;

    fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
        setup.add(crate::access::Access { has_locals: true, ..Default::default() })?;
        let (id, index) = (setup.world.components.register_if_new::<T>(), setup.locals);
        if setup.system_id == SystemId::ONE_SHOT {
            return Ok(LocalState::OneShot(None));
        }
        setup.locals += 1;
        let locals = &mut setup.world.state.records.0[setup.system_id.0].locals;
        if locals.get(index).is_none_or(|local| local.id() != id) {
            locals.truncate(index);
            locals.push(BlobVec::one(&setup.world.components[id], T::default()));
        }
        Ok(LocalState::Recorded(setup.system_id.0, index))
    }

    #[inline]
    unsafe fn get<'w>(
        state: &'w mut Self::State,
        cx: &Context<'w>,
    ) -> Result<Local<'w, T>, ParamError> {
        let local = match state {
            LocalState::Recorded(system, index) => {
                &cx.world.state.records.0[*system].locals[*index]
            }
            LocalState::OneShot(value) => return Ok(Local(value.get_or_insert_default())),
        };
        // SAFETY: `base` checks the type, and a local holds one value that only this system uses.
        Ok(Local(unsafe { local.base::<T>().as_mut() }))
    }

    #[inline]
    fn apply(state: &mut Self::State, _: &mut World, _: &mut dyn FnMut(BoxError)) {
        if let LocalState::OneShot(value) = state {
            *value = None;
        }
    }
}

/// A cache or buffer that one system keeps between runs, outside the world's state.
///
/// It is reset to its default when the world is restored, or when the schedule runs another world.
/// Results must therefore not depend on what it holds.
pub struct Scratch<'w, T>(&'w mut T);

// SAFETY: `get` borrows only the parameter's own state, and nothing from the world.
unsafe impl<T: Default + Send + 'static> SystemParam for Scratch<'_, T> {
    /// The value, and whether it is dropped after each run.
    type State = (Option<T>, bool);
    type Item<'w> = Scratch<'w, T>;

    fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
        Ok((None, setup.system_id == SystemId::ONE_SHOT))
    }

    #[inline]
    unsafe fn get<'w>(
        state: &'w mut Self::State,
        _: &Context<'w>,
    ) -> Result<Scratch<'w, T>, ParamError> {
        Ok(Scratch(state.0.get_or_insert_default()))
    }

    #[inline]
    fn apply((value, is_one_shot): &mut Self::State, _: &mut World, _: &mut dyn FnMut(BoxError)) {
        value.take_if(|_| *is_one_shot);
    }
}

macro_rules! impl_deref {
    ($($Wrapper:ident),*) => {$(
        impl<T> Deref for $Wrapper<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                self.0
            }
        }

        impl<T> DerefMut for $Wrapper<'_, T> {
            #[inline]
            fn deref_mut(&mut self) -> &mut T {
                self.0
            }
        }
    )*};
}

impl_deref!(Local, Scratch);
