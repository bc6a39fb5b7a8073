//! One system in a schedule, or the conditions of one set.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::config::{Body, BoxSystem};
use super::exclusive::ExclusiveRun;
use super::label::{Label, Placement};
use super::order::Edge;
use super::profiling::Probe;
use super::sets::Set;
use super::{RunCondition, Stage, SystemConfig, SystemError};
use crate::access::Access;
use crate::system::{Claim, Context, Identity, Origin, ParamError, Setup, SystemId};
use crate::{Tick, World};

/// The latest answer of a set's conditions. The set's systems are ordered after the node that
/// writes it, so the flag itself synchronises nothing.
#[derive(Default)]
pub(super) struct Gate {
    pub set: usize,
    is_open: AtomicBool,
}

/// The fields that every run reads come first, so that they share a cache line.
#[repr(C)]
pub(super) struct Node {
    /// Absent for a sync point, and for a set's conditions.
    system: Option<BoxSystem>,
    system_id: SystemId,
    /// The error from the latest run, until it is collected.
    failure: Option<Box<SystemError>>,
    /// Whether anything could keep it from running.
    is_guarded: bool,
    runs_once: bool,
    main_thread: bool,
    /// Whether the schedule applies commands just before it.
    pub follows_sync: bool,
    conditions: Vec<RunCondition>,
    /// The gates of the sets that it is in.
    gates_around: Vec<Arc<Gate>>,
    /// Present if it is a set's conditions.
    pub gate: Option<Arc<Gate>>,
    /// The address of this allocation also identifies the system's record in each world.
    name: Arc<str>,
    origin: Origin,
    identity: Arc<Identity>,
    pub placement: Placement,
    /// The nodes that it is ordered after, by their places in the sorted stage.
    pub follows: Vec<Edge>,
    /// Its place among the stage's nodes when they were added.
    pub added: usize,
    /// The call of `add` that it came from.
    pub batch: Option<usize>,
    /// Absent until it has been prepared for the present world.
    access: Option<Access>,
    /// Boxed, to keep nodes small for a schedule that isn't profiled.
    pub probe: Box<Probe>,
}

impl Node {
    pub fn new(config: SystemConfig, stage: Stage) -> Self {
        let SystemConfig { name, body, conditions, placement, main_thread } = config;
        let (system, origin) = match body {
            Body::System(system, origin) => (Some(system), origin),
            _ => Default::default(),
        };
        Self {
            system,
            system_id: SystemId::default(),
            failure: None,
            is_guarded: true,
            runs_once: stage == Stage::Start,
            main_thread,
            follows_sync: false,
            conditions,
            gates_around: Vec::new(),
            gate: None,
            name: name.into(),
            origin,
            identity: Arc::default(),
            placement,
            follows: Vec::new(),
            added: 0,
            batch: None,
            access: None,
            probe: Box::new(Probe::new()),
        }
    }

    /// The node that asks the conditions of the set with this id.
    pub fn gate(set: usize, name: &str, conditions: Vec<RunCondition>, stage: Stage) -> Self {
        let config = SystemConfig::with_body(format!("conditions of {name}"), Body::SyncPoint);
        let gate = Some(Arc::new(Gate { set, ..Gate::default() }));
        Self { gate, conditions, runs_once: false, ..Self::new(config, stage) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn system_id(&self) -> SystemId {
        self.system_id
    }

    pub fn gated_set(&self) -> Option<usize> {
        self.gate.as_ref().map(|gate| gate.set)
    }

    pub fn access(&self) -> &Access {
        self.access.as_ref().expect("systems are prepared before they are planned")
    }

    pub fn is_sync_point(&self) -> bool {
        self.system.is_none() && self.gate.is_none()
    }

    pub fn is_guarded(&self) -> bool {
        self.is_guarded
    }

    /// Whether it has this label or name itself, and not through a set.
    pub fn has_label(&self, label: &Label) -> bool {
        self.placement.has(label) || self.gate.is_none() && label.as_name() == Some(self.name())
    }

    /// Whether it is ordered after the node at this place.
    pub fn follows(&self, place: usize) -> bool {
        self.follows.binary_search_by_key(&place, |edge| edge.from).is_ok()
    }

    /// Tells it which sets it is in, at any depth, and their gates.
    pub fn join(&mut self, stage: Stage, sets: &[&Set], gates: Vec<Arc<Gate>>) {
        self.is_guarded = self.runs_once || !gates.is_empty() || !self.conditions.is_empty();
        self.gates_around = gates;

        let mut conditions = Vec::new();
        for condition in &mut self.conditions {
            condition.for_each_function(&mut |_, origin| conditions.push(*origin));
        }
        let placements = sets.iter().map(|set| &set.placement).chain([&self.placement]);
        let labels = placements.flat_map(|it| &it.labels).map(|label| &*label.text);
        let system = self.origin.placed(&self.name, &stage.to_string(), self.runs_once, labels);
        self.identity = Arc::new(Identity::new(system, conditions));
    }

    /// Whether it is the conditions of a set that `other` is in.
    pub fn guards(&self, other: &Self) -> bool {
        other.gates_around.iter().any(|gate| Some(gate.set) == self.gated_set())
    }

    pub fn claim(&self) -> Claim<'_> {
        Claim { owner: &self.name, identity: &self.identity }
    }

    pub fn forget_world(&mut self) {
        self.access = None;
    }

    pub fn prepare(&mut self, world: &mut World) -> Result<(), SystemError> {
        if self.access.is_none() {
            self.system_id = world.state.records.claim(&self.name, self.runs_once);
            let was_reading = world.state.channels.unsubscribe(self.system_id);
            let access = world.prepare_system(self.system_id, |world| self.init(world));
            let access = access.map_err(|it| SystemError::of_parameter(&self.name, it, world))?;
            // An exclusive system declares no events, and is subscribed when it first reads them.
            // Keep those subscriptions when it is prepared again after a restore.
            if access.exclusive && world.state.records.last_run(self.system_id) != Tick::NEVER {
                was_reading
                    .iter()
                    .for_each(|&it| world.state.channels.subscribe(it, self.system_id));
            }
            self.access = Some(access);
        }
        world.state.records.identify(self.system_id, &self.identity);
        Ok(())
    }

    /// The conditions and the system run one after another, so they may borrow the same things.
    fn init(&mut self, world: &mut World) -> Result<Access, ParamError> {
        let (main_thread, exclusive) = (self.main_thread, self.is_sync_point());
        let mut all = Access { main_thread, exclusive, ..Access::default() };
        let scopes = &self.probe.scopes;
        let mut setup = Setup {
            world,
            scopes,
            system_id: self.system_id,
            access: Access::default(),
            locals: 0,
        };
        let (mut part, mut outcome) = (0, Ok(()));
        for condition in &mut self.conditions {
            condition.for_each_function(&mut |function, _| {
                outcome = outcome.and_then(|()| setup.init_part(part, |it| function.init(it)));
                all.merge(std::mem::take(&mut setup.access));
                part += 1;
            });
        }
        outcome?;
        setup.init_part(part, |setup| self.system.iter_mut().try_for_each(|it| it.init(setup)))?;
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
    unsafe fn should_run(&mut self, cx: &Context<'_>) -> bool {
        if self.runs_once && cx.since != Tick::NEVER
            || !self.gates_around.iter().all(|gate| gate.is_open.load(Relaxed))
        {
            return false;
        }
        for condition in &mut self.conditions {
            // SAFETY: the caller prepared the node for this world and holds its access, which
            // includes every condition's.
            match unsafe { condition.evaluate(cx) } {
                Ok(true) => {}
                Ok(false) => return false,
                Err(error) => {
                    self.lack(error, cx.world);
                    return false;
                }
            }
        }
        true
    }

    /// Runs a node that is not exclusive, and says whether it was called.
    ///
    /// # Safety
    /// The node is prepared for this world, and the caller holds its access.
    // Without inlining, a small system takes a tenth longer.
    #[inline(always)]
    pub unsafe fn run(&mut self, world: &World, now: Tick) -> bool {
        let last_run = world.state.records.last_run_cell(self.system_id);
        let cx = Context { world, since: Tick(last_run.load(Relaxed)), now };
        // SAFETY: the caller prepared the node for this world and holds its access.
        let should_run = !self.is_guarded || unsafe { self.should_run(&cx) };
        let Some(system) = &mut self.system else {
            self.gate.iter().for_each(|gate| gate.is_open.store(should_run, Relaxed));
            last_run.store(now.0, Relaxed);
            return true;
        };
        if !should_run {
            return false;
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = &*self.name).entered();
        // SAFETY: the caller prepared the node for this world and holds its access, and the
        // conditions have finished.
        match unsafe { system.run(&cx) } {
            Ok(result) => {
                last_run.store(now.0, Relaxed);
                result.unwrap_or_else(|error| self.fail(SystemError::failed(&self.name, error)));
                true
            }
            Err(error) => {
                self.lack(error, world);
                false
            }
        }
    }

    #[cold]
    fn fail(&mut self, error: SystemError) {
        self.failure = Some(Box::new(error));
    }

    /// Notes that a parameter could not be fetched.
    #[cold]
    fn lack(&mut self, error: ParamError, world: &World) {
        if !error.is_skip() {
            self.fail(SystemError::of_parameter(&self.name, error, world));
        }
    }

    /// Runs an exclusive system. For a sync point, says whether its conditions hold.
    ///
    /// # Safety
    /// The node is prepared for this world.
    pub unsafe fn run_exclusive(&mut self, world: &mut World) -> bool {
        let scopes = self.probe.track.map(|_| self.probe.scopes.clone());
        let run = ExclusiveRun::begin(world, Some(self.system_id), scopes);
        let cx = self.context(run.world, run.world.tick());
        // SAFETY: the caller prepared the node for this world, and the mutable borrow of the world
        // includes any access that the conditions need.
        let (should_run, since) = (unsafe { self.should_run(&cx) }, cx.since);
        run.world.spawn_reserved();
        if !should_run {
            return false;
        }
        run.world.since = since;
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = &*self.name).entered();
        if let Some(Err(error)) = self.system.as_mut().map(|it| it.run_exclusive(run.world)) {
            self.fail(SystemError::failed(&self.name, error));
        }
        if run.is_same_world() {
            let world = &mut *run.world;
            world.state.records.set_last_run(self.system_id, world.tick());
            world.new_readers.subscribe(&mut world.state.channels, &mut world.components);
        }
        true
    }

    #[inline]
    pub fn collect_failure(&mut self, errors: &mut Vec<SystemError>) {
        if self.failure.is_some() {
            errors.extend(self.failure.take().map(|error| *error));
        }
    }

    pub fn apply_commands(&mut self, world: &mut World, errors: &mut Vec<SystemError>) {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("commands", name = &*self.name).entered();
        let mut report = |error| errors.push(SystemError::failed(&self.name, error));
        for condition in &mut self.conditions {
            condition.for_each_function(&mut |function, _| function.apply(world, &mut report));
        }
        self.system.iter_mut().for_each(|system| system.apply(world, &mut report));
    }
}
