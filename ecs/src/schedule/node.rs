//! One system in a schedule.
#![allow(unsafe_code)]

use std::sync::Arc;

use super::profiling::Probe;
use super::{Stage, SystemConfig, SystemError, SystemErrorKind};
use crate::access::Access;
use crate::profile::Scopes;
use crate::system::{Context, ParamError, Setup, SystemId};
use crate::{Tick, World};

pub(super) struct Node {
    config: SystemConfig,
    system_id: SystemId,
    runs_once: bool,
    renders: bool,
    /// The error from the latest run, until it is collected.
    failure: Option<Box<SystemError>>,
    /// The address of this allocation also identifies the system's record in each world.
    name: Arc<str>,
    /// Its place among the stage's systems when they were added.
    pub added: usize,
    /// Whether it may take over the record of a system with the same name, in a restored or forked
    /// world.
    pub may_adopt_record: bool,
    /// Absent until it has been prepared for the present world.
    access: Option<Access>,
    /// Boxed, to keep nodes small for a schedule that isn't profiled.
    pub probe: Box<Probe>,
}

impl Node {
    pub fn new(config: SystemConfig, stage: Stage, added: usize) -> Self {
        let (name, runs_once) = (config.name.as_str().into(), stage == Stage::Start);
        let (system_id, failure, access) = Default::default();
        let probe = Box::new(Probe::new());
        Self {
            probe,
            config,
            system_id,
            runs_once,
            renders: stage == Stage::Render,
            failure,
            name,
            added,
            may_adopt_record: true,
            access,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn system_id(&self) -> SystemId {
        self.system_id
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

    fn explain(&self, error: ParamError, world: &World) -> SystemError {
        SystemError::of_parameter(&self.name, error, world)
    }

    pub fn forget_world(&mut self) {
        self.access = None;
    }

    pub fn prepare(&mut self, world: &mut World) -> Result<(), SystemError> {
        if self.access.is_none() {
            self.system_id =
                world.state.records.claim(&self.name, self.runs_once, self.may_adopt_record);
            let was_reading = world.state.channels.unsubscribe(self.system_id);
            world.preparing = Some(self.system_id);
            let access = self.init(world);
            world.preparing = None;
            let access = access.map_err(|error| self.explain(error, world))?;
            // Hashes leave out a system that only presents, and one that keeps nothing between runs.
            let only_presents = self.renders && !access.can_write_hashed_state(&world.components);
            world
                .state
                .records
                .set_outside(self.system_id, only_presents || !self.may_adopt_record);
            // An exclusive system declares no events, and is subscribed when it first reads them.
            // Keep those subscriptions when it is prepared again after a restore.
            if access.exclusive && world.state.records.last_run(self.system_id) != Tick::NEVER {
                was_reading
                    .iter()
                    .for_each(|&it| world.state.channels.subscribe(it, self.system_id));
            }
            self.access = Some(access);
        }
        Ok(())
    }

    /// The conditions and the system run one after another, so they may borrow the same things.
    fn init(&mut self, world: &mut World) -> Result<Access, ParamError> {
        let SystemConfig { system, conditions, main_thread, .. } = &mut self.config;
        let mut all =
            Access { main_thread: *main_thread, exclusive: system.is_none(), ..Access::default() };
        let scopes = &self.probe.scopes;
        let mut setup = Setup {
            world,
            scopes,
            system_id: self.system_id,
            access: Access::default(),
            locals: 0,
        };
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
        Context { world, since: world.state.records.last_run(self.system_id), now }
    }

    /// Evaluates the run conditions. The context is passed by reference, because copying one that
    /// was just written stalls the CPU.
    ///
    /// # Safety
    /// The node is prepared for this world, and the caller holds its access.
    #[inline]
    unsafe fn should_run(&mut self, cx: &Context<'_>) -> Result<bool, ParamError> {
        if self.runs_once && cx.since != Tick::NEVER {
            return Ok(false);
        }
        for condition in &mut self.config.conditions {
            // SAFETY: the caller prepared the node for this world and holds its access, which
            // includes every condition's.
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
    // Without inlining, a small system takes a tenth longer.
    #[inline(always)]
    pub unsafe fn run(&mut self, world: &World, now: Tick) -> bool {
        let cx = self.context(world, now);
        // SAFETY: the caller prepared the node for this world and holds its access, which covers
        // the conditions and the system. They run one after another.
        let outcome = unsafe {
            match (self.should_run(&cx), &mut self.config.system) {
                (Ok(true), Some(system)) => {
                    #[cfg(feature = "tracing")]
                    let _span = tracing::info_span!("system", name = &*self.name).entered();
                    system.run(&cx)
                }
                (Err(error), _) => Err(error),
                _ => return false,
            }
        };
        match outcome {
            Ok(result) => {
                world.state.records.set_last_run(self.system_id, now);
                result
                    .unwrap_or_else(|error| self.fail(self.error(SystemErrorKind::Failed(error))));
                true
            }
            Err(error) => {
                self.fail(self.explain(error, world));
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
        /// Restores the world's `since` tick and scopes, and advances its tick, even if the system
        /// panics.
        struct ExclusiveRun<'w>(&'w mut World, Tick, Option<Scopes>);

        impl Drop for ExclusiveRun<'_> {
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
        let run = ExclusiveRun(world, outer, outer_scopes);
        let cx = self.context(run.0, run.0.tick());
        // SAFETY: the caller prepared the node for this world, and the mutable borrow of the world
        // includes any access that the conditions need.
        let should_run = unsafe { self.should_run(&cx) }.map(|runs| runs.then_some(cx.since));
        run.0.spawn_reserved();
        match should_run {
            Ok(Some(since)) => run.0.since = since,
            Ok(None) => return false,
            Err(error) => {
                self.fail(self.explain(error, run.0));
                return false;
            }
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = &*self.name).entered();
        let id = run.0.id.clone();
        let outer_system = run.0.exclusive_system.replace(self.system_id);
        if let Some(Err(error)) =
            self.config.system.as_mut().map(|system| system.run_exclusive(run.0))
        {
            self.fail(self.error(SystemErrorKind::Failed(error)));
        }
        if id == run.0.id {
            let world = &mut *run.0;
            world.state.records.set_last_run(self.system_id, world.tick());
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
