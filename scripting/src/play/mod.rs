//! The systems that run a world's scripts, and the state that they keep between frames.

mod callbacks;
mod state;

use std::{mem, sync::Arc, time::Duration};

use filbert_ecs::{prelude::*, reflect::Encoder};
use filbert_scene::{
    propagate_transforms,
    script_api::{RunScripts, ScriptApi},
};

use self::callbacks::DeferredCallbacks;
pub(crate) use self::state::LoadedScripts;
use crate::{
    Fault, ScriptAssembly,
    bindings::{self, DestroyQueue, ScriptCoroutines},
    data_assets,
    host::{self, Frame, Request, Session, StageCallback},
    messages::{self, FaultReport},
    tracker::{self, SlotTracker},
};

/// How many faults from one class and line are logged in a row. One bug in a class fails on each of
/// its entities.
const MAX_SIMILAR_FAULTS_LOGGED: usize = 10;

/// The most rounds in one flush, after which the remaining work waits for the next stage. Scripts
/// that spawn or destroy in `OnStart` or `OnDestroy` may keep doing so forever.
const MAX_FLUSH_ROUNDS: usize = 64;

/// An optional transient resource, read when a world's scripts start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScriptSettings {
    /// How long one call into a script may run before it is stopped as an endless loop.
    pub loop_limit: Duration,
}

impl Default for ScriptSettings {
    fn default() -> Self {
        Self { loop_limit: Duration::from_secs(5) }
    }
}

/// Adds the systems that call scripts. It doesn't load .NET: that happens when they first run in
/// a world that has a [`ScriptAssembly`].
pub fn install(world: &mut World, schedule: &mut Schedule) {
    bindings::install(world);
    callbacks::install(world);
    data_assets::add_bindings(ScriptApi::of(world));
    world.register_state::<RunningScripts>();
    ScriptApi::hide_registered_state(world);
    schedule.add(Stage::FixedUpdate, fixed_update.named("run scripts (fixed)").label(RunScripts));
    schedule.add(Stage::Update, update.named("run scripts").label(RunScripts));
    schedule.add(
        Stage::PostUpdate,
        late_update.named("run scripts (late)").label(RunScripts).before(propagate_transforms),
    );
}

/// Calls `OnDestroy` on every script and unloads them. Running another frame would start them
/// again. Dropping the world also unloads them, but doesn't call `OnDestroy`.
pub fn stop(world: &mut World) {
    world.with_resource(|world, running: &mut RunningScripts| {
        if running.captured.is_some() {
            running.sync_with_world(world);
        }
        running.stop(world);
    });
}

/// Despawns entities and their descendants as a script's `Destroy` does, calling `OnDestroy` while
/// they still exist. If a script is calling Rust, they are despawned when its stage ends.
pub fn destroy(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        if world.contains(entity) {
            DestroyQueue::push(world, entity);
        }
    }
    if !host::is_in_call() {
        with_running_scripts(world, |world, running| {
            running.sync_with_world(world);
            running.flush(world);
            running.report_faults(world);
        });
    }
}

/// The failures of this world's scripts so far, all of which have been reported to the log.
///
/// Failures include exceptions in constructors and `async void` methods, and null dereferences. An
/// exception on a thread that a script started is reported, and ends that thread.
///
/// A failure disables one script. The whole class is disabled by its second timeout or endless
/// recursion, or by a chain of over 1,000 scripts that each create the next in `OnCreate`.
pub fn faults(world: &World) -> &[Fault] {
    world.resource::<RunningScripts>().map_or(&[], |running| &running.faults)
}

/// The classes that this world's script slots name but its [`ScriptAssembly`] lacks, sorted.
pub fn missing_classes(world: &World) -> Vec<String> {
    let assembly = world.resource::<ScriptAssembly>();
    let mut names: Vec<_> = tracker::scripted_entities(world)
        .flat_map(|(_, scripts, _)| &scripts.slots)
        .map(|slot| &slot.class)
        .filter(|name| !name.is_empty() && assembly.and_then(|a| a.class(name)).is_none())
        .collect();
    names.sort();
    names.dedup();
    names.into_iter().cloned().collect()
}

fn fixed_update(world: &mut World) {
    run(world, StageCallback::FixedUpdate);
}

fn update(world: &mut World) {
    run(world, StageCallback::Update);
}

fn late_update(world: &mut World) {
    run(world, StageCallback::LateUpdate);
}

fn run(world: &mut World, callback: StageCallback) {
    with_running_scripts(world, |world, running| running.run(world, callback));
}

/// Sends a request to C# and returns the reply. Returns `None` if no scripts are loaded, or if they
/// are already running on this thread.
pub(crate) fn request(world: &mut World, what: Request, request: &[u8]) -> Option<Vec<u8>> {
    if host::is_in_call() {
        return None;
    }
    with_running_scripts(world, |world, running| {
        running.sync_with_world(world);
        running.flush(world);
        let reply = running
            .with_session(world, |session, frame| session.handle_request(frame, what, request));
        running.flush(world);
        running.report_faults(world);
        reply
    })?
}

fn with_running_scripts<T>(
    world: &mut World,
    work: impl FnOnce(&mut World, &mut RunningScripts) -> T,
) -> Option<T> {
    if world.resource::<RunningScripts>().is_none() {
        world.insert_resource(RunningScripts::default());
    }
    world.with_resource(|world, running: &mut RunningScripts| {
        let result = work(world, running);
        // If the world was replaced meanwhile, the scripts that came with it take over.
        if let Some(replacement) = world.remove_resource() {
            *running = replacement;
        }
        result
    })
}

/// Whether a function or hook has restored the world, or swapped in another, while scripts were
/// running. The [`RunningScripts`] resource is taken out while it runs, so finding one means that
/// it came with the new world.
fn is_world_replaced(world: &World) -> bool {
    world.resource::<RunningScripts>().is_some()
}

/// A world's running scripts. It is a resource, so cloning or hashing the world captures their
/// state.
#[derive(Default)]
pub(crate) struct RunningScripts {
    pub assembly: Option<ScriptAssembly>,
    /// The loaded scripts. This is `None` if there is no assembly, if the assembly failed to load,
    /// and in a snapshot.
    pub session: Option<Session>,
    /// The scripts' captured state. It is set in a snapshot, and after a restore until scripts next
    /// run.
    pub captured: Option<Arc<Vec<u8>>>,
    pub tracker: SlotTracker,
    pub faults: Vec<Fault>,
}

impl RunningScripts {
    fn run(&mut self, world: &mut World, callback: StageCallback) {
        self.sync_with_world(world);
        if let Some(revision) = data_assets::revision(world) {
            self.with_session(world, |session, frame| {
                session.handle_request(frame, Request::RefreshDataAssets, &revision.to_le_bytes())
            });
        }
        self.flush(world);
        let Some(assembly) = self.assembly.clone().filter(|_| !is_world_replaced(world)) else {
            return;
        };
        let (scopes, classes) = (world.scopes(), mem::take(&mut self.tracker.active_classes));
        let is_update = callback == StageCallback::Update;
        let timers = if is_update { bindings::due_timers(world) } else { Vec::new() };
        let has_coroutines =
            callback != StageCallback::LateUpdate && world.resource::<ScriptCoroutines>().is_some();
        self.with_session(world, |session, frame| {
            // Coroutines come first. A script that was created earlier in the stage would not be in
            // its class's order yet, and so would count as paused.
            if has_coroutines {
                let _scope = scopes.enter("(coroutines)");
                let is_fixed_step = u8::from(!is_update);
                session.handle_request(frame, Request::ResumeCoroutines, &[is_fixed_step]);
            }
            if is_update && assembly.uses_async() {
                let _scope = scopes.enter("(resume async methods)");
                session.resume(frame);
            }
            if !timers.is_empty() {
                let _scope = scopes.enter("(timers)");
                session.handle_request(frame, Request::FireTimers, &messages::encode(&timers));
            }
            for &class in &classes {
                let _scope = scopes.enter(&assembly.classes()[class as usize].name);
                session.call(frame, callback, class);
            }
        });
        self.tracker.active_classes = classes;
        self.flush(world);
        self.report_faults(world);
    }

    /// Despawns the entities that scripts have destroyed, creates and destroys script objects to
    /// match the world's slots, and makes the callbacks that were deferred.
    fn flush(&mut self, world: &mut World) {
        for _ in 0..MAX_FLUSH_ROUNDS {
            if is_world_replaced(world) {
                return;
            }
            let destroyed = DestroyQueue::remove_scripts(world);
            if self.tracker.is_stale(world) {
                let scopes = world.scopes();
                let _scope = scopes.enter("(create and destroy)");
                let changes = self.tracker.refresh(world, self.assembly.as_ref());
                self.with_session(world, |session, frame| session.change(frame, &changes));
                if is_world_replaced(world) {
                    return;
                }
                bindings::end_timers(world, self.tracker.release_ids());
            } else if destroyed.is_empty() {
                let Some(calls) = DeferredCallbacks::take(world) else { return };
                self.with_session(world, |session, frame| {
                    session.handle_request(frame, Request::Callbacks, &calls)
                });
            }
            if !destroyed.is_empty() {
                // Report faults before despawning, since a report includes its entity's name.
                self.report_faults(world);
            }
            DestroyQueue::despawn(world, &destroyed);
        }
    }

    /// Runs `work` with the session and a frame for this world, if any scripts are loaded.
    fn with_session<T>(
        &mut self,
        world: &mut World,
        work: impl FnOnce(&mut Session, &mut Frame) -> T,
    ) -> Option<T> {
        let (tracker, assembly) = (&mut self.tracker, self.assembly.as_ref()?);
        let mut create_added = |world: &World, root, removed_class, reply: &mut Encoder| {
            tracker.create_added(world, assembly, root, removed_class, reply);
        };
        let mut frame = Frame::new(world).with_script_creator(&mut create_added);
        Some(work(self.session.as_mut()?, &mut frame))
    }

    pub fn stop(&mut self, world: &mut World) {
        let tracker = mem::take(&mut self.tracker);
        if let Some(session) = &mut self.session {
            session.change(&mut Frame::new(world), &tracker.destroy_all());
            self.report_faults(world);
        }
        (self.assembly, self.session, self.captured) = (None, None, None);
        world.remove_resource::<LoadedScripts>();
        world.remove_resource::<ScriptCoroutines>();
        bindings::end_all_timers(world);
    }

    pub fn report_faults(&mut self, world: &World) {
        let (Some(assembly), Some(session)) = (&self.assembly, &mut self.session) else { return };
        let message = session.take_faults();
        if message.is_empty() {
            return;
        }
        let reports: Vec<FaultReport> =
            messages::decode(&message).expect("C# sends whole messages");
        let new = reports.into_iter().map(|report| Fault::new(report, world, assembly.root()));
        let new = Vec::from_iter(new);
        let to_log = if host::is_repeat(world.resource()) { &[][..] } else { &new };
        for alike in to_log.chunk_by(|a, b| a.class == b.class && a.location == b.location) {
            alike.iter().take(MAX_SIMILAR_FAULTS_LOGGED).for_each(|fault| log::error!("{fault}"));
            if let [first, ..] = alike
                && let more @ 1.. = alike.len().saturating_sub(MAX_SIMILAR_FAULTS_LOGGED)
            {
                log::error!("script {} failed there on {more} more entities", first.class);
            }
        }
        self.faults.extend(new);
    }
}
