//! One system in a schedule.
#![allow(unsafe_code)]

use std::sync::Arc;

use super::profiling::Probe;
use super::{Stage, SystemConfig, SystemError, SystemErrorKind};
use crate::access::Access;
use crate::profile::Scopes;
use crate::system::{Cause, Context, Fault, MemoryId, Setup};
use crate::{Tick, World};

pub(super) struct Node {
    config: SystemConfig,
    memory: MemoryId,
    runs_once: bool,
    /// A failure of the latest run, until it is collected.
    failure: Option<Box<SystemError>>,
    /// Also the key to its memory in each world.
    name: Arc<str>,
    /// Its place among the stage's systems when they were added.
    pub added: usize,
    /// Whether it may take over the memory of a namesake in a restored or forked world.
    pub inherits: bool,
    /// Absent until it has been prepared for the present world.
    access: Option<Access>,
    /// Boxed, to keep nodes small for a schedule that isn't profiled.
    pub probe: Box<Probe>,
}

impl Node {
    pub fn new(config: SystemConfig, stage: Stage, added: usize) -> Self {
        let (name, runs_once) = (config.name.as_str().into(), stage == Stage::Start);
        let (memory, failure, access) = Default::default();
        let probe = Box::new(Probe::new());
        Self { probe, config, memory, runs_once, failure, name, added, inherits: true, access }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn memory(&self) -> MemoryId {
        self.memory
    }

    pub fn access(&self) -> &Access {
        self.access.as_ref().expect("systems are prepared before they are planned")
    }

    pub fn is_sync_point(&self) -> bool {
        self.config.system.is_none()
    }

    pub fn has_label<L: 'static>(&self) -> bool {
        self.config.labels.contains(&std::any::TypeId::of::<L>())
    }

    /// Whether `before` or `after` puts this after `other`.
    pub fn follows(&self, other: &Self) -> bool {
        let (own, other) = (&self.config, &other.config);
        own.after.iter().any(|label| other.labels.contains(label))
            || other.before.iter().any(|label| own.labels.contains(label))
    }

    pub fn error(&self, kind: SystemErrorKind) -> SystemError {
        SystemError { system: self.name().to_owned(), kind }
    }

    fn explain(&self, Fault(cause): Fault, world: &World) -> SystemError {
        let name = |id| world.components[id].name().to_owned();
        self.error(match cause {
            Cause::Aliased(subject) => {
                SystemErrorKind::Aliased(subject.describe(&world.components))
            }
            Cause::MissingResource(id) => SystemErrorKind::MissingResource(name(id)),
            Cause::WrongThread(id) => SystemErrorKind::WrongThread(name(id)),
        })
    }

    pub fn forget_world(&mut self) {
        self.access = None;
    }

    pub fn prepare(&mut self, world: &mut World) -> Result<(), SystemError> {
        if self.access.is_none() {
            self.memory = world.state.memories.claim(&self.name, self.runs_once, self.inherits);
            let was_reading = world.state.channels.unsubscribe(self.memory);
            let access = self.init(world).map_err(|fault| self.explain(fault, world))?;
            // An exclusive system subscribes by reading, and a restore must not undo that.
            if access.exclusive && world.state.memories.last_run(self.memory) != Tick::NEVER {
                was_reading.iter().for_each(|&it| world.state.channels.subscribe(it, self.memory));
            }
            self.access = Some(access);
        }
        Ok(())
    }

    /// The conditions and the system run one after another, so they may borrow the same things.
    fn init(&mut self, world: &mut World) -> Result<Access, Fault> {
        let SystemConfig { system, conditions, main_thread, .. } = &mut self.config;
        let mut all =
            Access { main_thread: *main_thread, exclusive: system.is_none(), ..Access::default() };
        let scopes = &self.probe.scopes;
        let mut setup =
            Setup { world, scopes, memory: self.memory, access: Access::default(), locals: 0 };
        for condition in conditions {
            condition.init(&mut setup)?;
            all.merge(std::mem::take(&mut setup.access));
        }
        system.iter_mut().try_for_each(|system| system.init(&mut setup))?;
        all.merge(setup.access);
        self.probe.has_scopes = all.has_scopes || all.exclusive;
        Ok(all)
    }

    #[inline]
    fn context<'w>(&self, world: &'w World, now: Tick) -> Context<'w> {
        Context { world, since: world.state.memories.last_run(self.memory), now }
    }

    /// Whether the system is to run. It borrows the context, since copying one just made stalls.
    ///
    /// # Safety
    /// The node is prepared for this world, and the caller holds its access.
    #[inline]
    unsafe fn admit(&mut self, cx: &Context<'_>) -> Result<bool, Fault> {
        if self.runs_once && cx.since != Tick::NEVER {
            return Ok(false);
        }
        for condition in &mut self.config.conditions {
            // SAFETY: the same contract.
            if !unsafe { condition.run(cx) }? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Runs a system that is not exclusive, and says whether it was called.
    ///
    /// # Safety
    /// The node is prepared for this world, and the caller holds its access.
    // A call of its own would add a tenth to a small system's time.
    #[inline(always)]
    pub unsafe fn run(&mut self, world: &World, now: Tick) -> bool {
        let cx = self.context(world, now);
        // SAFETY: the same contract.
        let outcome = unsafe {
            match (self.admit(&cx), &mut self.config.system) {
                (Ok(true), Some(system)) => {
                    #[cfg(feature = "tracing")]
                    let _span = tracing::info_span!("system", name = &*self.name).entered();
                    system.run(&cx)
                }
                (Err(fault), _) => Err(fault),
                _ => return false,
            }
        };
        match outcome {
            Ok(result) => {
                world.state.memories.set_last_run(self.memory, now);
                result
                    .unwrap_or_else(|error| self.fail(self.error(SystemErrorKind::Failed(error))));
                true
            }
            Err(fault) => {
                self.fail(self.explain(fault, world));
                false
            }
        }
    }

    #[cold]
    fn fail(&mut self, error: SystemError) {
        self.failure = Some(Box::new(error));
    }

    /// Runs an exclusive system. For a sync point, says whether its conditions hold.
    ///
    /// # Safety
    /// The node is prepared for this world.
    pub unsafe fn run_exclusive(&mut self, world: &mut World) -> bool {
        /// Ends the system's turn even if it panics.
        struct Turn<'w>(&'w mut World, Tick, Option<Scopes>);

        impl Drop for Turn<'_> {
            fn drop(&mut self) {
                self.0.since = self.1;
                if let Some(outer) = self.2.take() {
                    self.0.scopes = outer;
                }
                self.0.advance_tick();
            }
        }

        world.advance_tick();
        let outer = world.since;
        let lend = |_| std::mem::replace(&mut world.scopes, self.probe.scopes.clone());
        let outer_scopes = self.probe.track.map(lend);
        let turn = Turn(world, outer, outer_scopes);
        let cx = self.context(turn.0, turn.0.tick());
        // SAFETY: it is prepared, and the world is borrowed mutably.
        let admitted =
            unsafe { self.admit(&cx) }.map(|is_admitted| is_admitted.then_some(cx.since));
        turn.0.spawn_promised();
        match admitted {
            Ok(Some(since)) => turn.0.since = since,
            Ok(None) => return false,
            Err(fault) => {
                self.fail(self.explain(fault, turn.0));
                return false;
            }
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = &*self.name).entered();
        let identity = turn.0.identity.clone();
        let outer_system = turn.0.exclusive_system.replace(self.memory);
        if let Some(Err(error)) =
            self.config.system.as_mut().map(|system| system.run_exclusive(turn.0))
        {
            self.fail(self.error(SystemErrorKind::Failed(error)));
        }
        if identity == turn.0.identity {
            let world = &mut *turn.0;
            world.state.memories.set_last_run(self.memory, world.tick());
            world.new_readers.subscribe(&mut world.state.channels, &mut world.components);
            world.exclusive_system = outer_system;
        }
        true
    }

    #[inline]
    pub fn collect_failure(&mut self, errors: &mut Vec<SystemError>) {
        if let Some(error) = self.failure.take() {
            errors.push(*error);
        }
    }

    pub fn apply_commands(&mut self, world: &mut World, errors: &mut Vec<SystemError>) {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("commands", name = &*self.name).entered();
        let system = &self.name;
        let mut report = |error| {
            errors.push(SystemError {
                system: system.to_string(),
                kind: SystemErrorKind::Failed(error),
            });
        };
        self.config.conditions.iter_mut().for_each(|condition| condition.apply(world, &mut report));
        self.config.system.iter_mut().for_each(|system| system.apply(world, &mut report));
    }
}
