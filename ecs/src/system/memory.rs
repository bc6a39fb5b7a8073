//! What a system remembers between runs. It lives in the world, so snapshots and forks have it.

mod image;

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use super::{Context, Fault, Setup, SystemParam};
use crate::storage::Values;
use crate::{Reflect, Tick, WorldError};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MemoryId(usize);

struct Memory {
    /// The system's name, by whose address the system also knows its own memory.
    owner: Weak<str>,
    name: Box<str>,
    /// Set in a copy of the world, until its system, or a new one of that name, claims it.
    unclaimed: bool,
    runs_once: bool,
    last_run: AtomicU64,
    locals: Vec<Values>,
}

impl Memory {
    fn is_abandoned(&self) -> bool {
        !self.unclaimed && self.owner.strong_count() == 0
    }
}

#[derive(Default)]
pub(crate) struct Memories(Vec<Memory>);

impl Memories {
    /// The memory of the system that holds `name`.
    pub fn claim(&mut self, name: &Arc<str>, runs_once: bool, inherits: bool) -> MemoryId {
        let owner = Arc::downgrade(name);
        let own = self.0.iter().position(|memory| memory.owner.ptr_eq(&owner));
        let namesake = || self.0.iter().position(|m| inherits && m.unclaimed && *m.name == **name);
        let index = own.or_else(namesake).unwrap_or_else(|| {
            let (last_run, locals) = Default::default();
            let (owner, name) = (owner.clone(), (**name).into());
            self.0.push(Memory { owner, name, unclaimed: false, runs_once, last_run, locals });
            match self.0.iter().position(Memory::is_abandoned) {
                Some(abandoned) => {
                    self.0.swap_remove(abandoned);
                    abandoned
                }
                None => self.0.len() - 1,
            }
        });
        (self.0[index].owner, self.0[index].unclaimed) = (owner, false);
        MemoryId(index)
    }

    /// Drops a system's locals, when it will not run again.
    pub fn forget(&mut self, id: MemoryId) {
        self.0[id.0].locals.clear();
    }

    #[inline]
    pub fn last_run(&self, id: MemoryId) -> Tick {
        Tick(self.0[id.0].last_run.load(Relaxed))
    }

    #[inline]
    pub fn set_last_run(&self, id: MemoryId, tick: Tick) {
        self.0[id.0].last_run.store(tick.0, Relaxed);
    }

    /// The tick up to which a system has read its events, unless it will never read more.
    pub fn read_up_to(&self, id: MemoryId) -> Option<Tick> {
        let (memory, last_run) = (&self.0[id.0], self.last_run(id));
        let finished = memory.is_abandoned() || memory.runs_once && last_run != Tick::NEVER;
        (!finished).then_some(last_run)
    }

    pub fn locals(&self) -> impl Iterator<Item = &Values> {
        self.0.iter().flat_map(|memory| &memory.locals)
    }

    pub fn copy_with(
        &self,
        copy: impl Fn(&Values) -> Result<Values, WorldError>,
    ) -> Result<Self, WorldError> {
        let copies = self.0.iter().map(|memory| {
            Ok(Memory {
                owner: memory.owner.clone(),
                name: memory.name.clone(),
                unclaimed: !memory.is_abandoned(),
                runs_once: memory.runs_once,
                last_run: memory.last_run.load(Relaxed).into(),
                locals: memory.locals.iter().map(&copy).collect::<Result<_, _>>()?,
            })
        });
        copies.collect::<Result<_, _>>().map(Self)
    }
}

/// A value that one system keeps between runs. It is part of the world's state and hash.
pub struct Local<'w, T>(&'w mut T);

// SAFETY: each local belongs to one parameter, and `has_locals` keeps `&World` systems away.
unsafe impl<T: Reflect> SystemParam for Local<'_, T> {
    type State = (usize, usize);
    type Item<'w> = Local<'w, T>;

    fn init(setup: &mut Setup<'_>) -> Result<Self::State, Fault> {
        setup.add(crate::access::Access { has_locals: true, ..Default::default() })?;
        let (id, index) = (setup.world.components.describe_once::<T>(), setup.locals);
        setup.locals += 1;
        let locals = &mut setup.world.state.memories.0[setup.memory.0].locals;
        if locals.get(index).is_none_or(|local| local.id() != id) {
            locals.truncate(index);
            locals.push(Values::one(&setup.world.components[id], T::default()));
        }
        Ok((setup.memory.0, index))
    }

    #[inline]
    unsafe fn get<'w>(state: &'w mut Self::State, cx: &Context<'w>) -> Result<Local<'w, T>, Fault> {
        let local = &cx.world.state.memories.0[state.0].locals[state.1];
        // SAFETY: `base` checks the type, and a local holds one value that only this system uses.
        Ok(Local(unsafe { local.base::<T>().as_mut() }))
    }
}

/// A cache or buffer that one system keeps between runs, outside the world's state.
///
/// It returns to its default when the world is restored or another is run, so results must not
/// depend on what it holds.
pub struct Scratch<'w, T>(&'w mut T);

// SAFETY: it borrows nothing from the world.
unsafe impl<T: Default + Send + 'static> SystemParam for Scratch<'_, T> {
    type State = T;
    type Item<'w> = Scratch<'w, T>;

    fn init(_: &mut Setup<'_>) -> Result<T, Fault> {
        Ok(T::default())
    }

    #[inline]
    unsafe fn get<'w>(state: &'w mut T, _: &Context<'w>) -> Result<Scratch<'w, T>, Fault> {
        Ok(Scratch(state))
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
