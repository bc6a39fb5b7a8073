//! The systems that run a world's scripts, and what they keep between frames.

use std::{mem, sync::Arc, time::Duration};

use filbert_ecs::prelude::*;
use filbert_scene::{propagate_transforms, script_api::RunScripts};

use crate::{
    Fault, ScriptAssembly,
    api::{self, DeferredCallbacks, Doomed, Request},
    host::{self, Callback, Frame, Newcomers, Session, wire::Reader},
    roster::Roster,
    state::Loaded,
};

/// One bug in a class fails on each of its entities; this many of those reports are logged.
const MOST_LOGGED_ALIKE: usize = 10;

/// Scripts that spawn or destroy in `OnStart` or `OnDestroy` may go on doing so for ever. After
/// this many rounds the rest waits for the next stage.
const MOST_ROUNDS: usize = 64;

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
    api::install(world);
    world.register_state::<Playback>();
    schedule.add(Stage::FixedUpdate, fixed_update.named("run scripts (fixed)").label(RunScripts));
    schedule.add(Stage::Update, update.named("run scripts").label(RunScripts));
    schedule.add(
        Stage::PostUpdate,
        late_update.named("run scripts (late)").label(RunScripts).before(propagate_transforms),
    );
}

/// Calls `OnDestroy` on every script and unloads them; another frame would start them afresh.
/// Dropping the world unloads them too, but calls nothing.
pub fn stop(world: &mut World) {
    world.with_resource(|world, playback: &mut Playback| {
        if playback.captured.is_some() {
            playback.follow_world(world);
        }
        playback.stop(world);
    });
}

/// Despawns entities and their descendants as a script's `Destroy` does: `OnDestroy` is called
/// while they are still there. Inside a call from a script, they last until its stage ends.
pub fn destroy(world: &mut World, entities: &[Entity]) {
    entities.iter().for_each(|&entity| Doomed::add(world, entity));
    if !host::is_in_call() {
        with_playback(world, |world, playback| {
            playback.follow_world(world);
            playback.settle(world);
            playback.report_faults(world);
        });
    }
}

/// The failures of this world's scripts so far, all of which have been reported to the log.
pub fn faults(world: &World) -> &[Fault] {
    world.resource::<Playback>().map_or(&[], |playback| &playback.faults)
}

/// The classes that this world's script slots name but its [`ScriptAssembly`] lacks, sorted.
pub fn missing_classes(world: &World) -> Vec<String> {
    let assembly = world.resource::<ScriptAssembly>();
    let mut names: Vec<_> = crate::roster::scripted(world)
        .flat_map(|(_, scripts, _)| &scripts.slots)
        .map(|slot| &slot.class)
        .filter(|name| !name.is_empty() && assembly.and_then(|a| a.class(name)).is_none())
        .collect();
    names.sort();
    names.dedup();
    names.into_iter().cloned().collect()
}

fn fixed_update(world: &mut World) {
    run(world, Callback::FixedUpdate);
}

fn update(world: &mut World) {
    run(world, Callback::Update);
}

fn late_update(world: &mut World) {
    run(world, Callback::LateUpdate);
}

fn run(world: &mut World, callback: Callback) {
    with_playback(world, |world, playback| playback.run(world, callback));
}

/// C#'s reply, or `None` if no scripts are loaded or they are running already.
pub(crate) fn request(world: &mut World, what: Request, request: &[u8]) -> Option<Vec<u8>> {
    if host::is_in_call() {
        return None;
    }
    with_playback(world, |world, playback| {
        playback.follow_world(world);
        playback.settle(world);
        let reply = playback.visit(world, |session, frame| session.answer(frame, what, request));
        playback.settle(world);
        playback.report_faults(world);
        reply
    })?
}

fn with_playback<T>(
    world: &mut World,
    work: impl FnOnce(&mut World, &mut Playback) -> T,
) -> Option<T> {
    if world.resource::<Playback>().is_none() {
        world.insert_resource(Playback::default());
    }
    world.with_resource(|world, playback: &mut Playback| {
        let result = work(world, playback);
        if let Some(arrived) = world.remove_resource() {
            *playback = arrived;
        }
        result
    })
}

/// Whether a function or hook has restored the world, or swapped in another, that came with scripts
/// of its own. Those then take over from the ones that are running.
fn is_superseded(world: &World) -> bool {
    world.resource::<Playback>().is_some()
}

#[derive(Default)]
pub(crate) struct Playback {
    pub assembly: Option<ScriptAssembly>,
    /// None with no assembly, with one that failed to load, and in a snapshot.
    pub session: Option<Session>,
    /// In a snapshot, and after a restore until scripts next run: what they held.
    pub captured: Option<Arc<Vec<u8>>>,
    pub roster: Roster,
    pub faults: Vec<Fault>,
}

impl Playback {
    fn run(&mut self, world: &mut World, callback: Callback) {
        self.follow_world(world);
        self.settle(world);
        let Some(assembly) = self.assembly.clone().filter(|_| !is_superseded(world)) else {
            return;
        };
        let (scopes, classes) = (world.scopes(), mem::take(&mut self.roster.active_classes));
        let is_update = callback == Callback::Update;
        let timers = if is_update { api::due_timers(world) } else { Vec::new() };
        self.visit(world, |session, frame| {
            if is_update && assembly.uses_async() {
                let _scope = scopes.enter("(resume async methods)");
                session.resume(frame);
            }
            if !timers.is_empty() {
                let _scope = scopes.enter("(timers)");
                session.answer(frame, Request::FireTimers, bytemuck::cast_slice(&timers));
            }
            for &class in &classes {
                let _scope = scopes.enter(&assembly.classes()[class as usize].name);
                session.call(frame, callback, class);
            }
        });
        self.roster.active_classes = classes;
        self.settle(world);
        self.report_faults(world);
    }

    /// Carries out what scripts have destroyed, brings their objects into step with the world, and
    /// makes the calls that had to wait.
    fn settle(&mut self, world: &mut World) {
        for _ in 0..MOST_ROUNDS {
            if is_superseded(world) {
                return;
            }
            let doomed = Doomed::strip(world);
            if self.roster.is_stale(world) {
                let scopes = world.scopes();
                let _scope = scopes.enter("(create and destroy)");
                let changes = self.roster.refresh(world, self.assembly.as_ref());
                self.visit(world, |session, frame| session.change(frame, &changes));
                if is_superseded(world) {
                    return;
                }
                api::end_timers(world, self.roster.release_ids());
            } else if doomed.is_empty() {
                let Some(calls) = DeferredCallbacks::take(world) else { return };
                self.visit(world, |session, frame| {
                    session.answer(frame, Request::Callbacks, &calls)
                });
            }
            if !doomed.is_empty() {
                // A report names its entity.
                self.report_faults(world);
            }
            Doomed::despawn(world, &doomed);
        }
    }

    /// Lends the world to the scripts, if any are loaded.
    fn visit<T>(
        &mut self,
        world: &mut World,
        work: impl FnOnce(&mut Session, &mut Frame) -> T,
    ) -> Option<T> {
        let mut newcomers =
            Newcomers { roster: &mut self.roster, assembly: self.assembly.as_ref()? };
        Some(work(self.session.as_mut()?, &mut Frame::new(world).admitting(&mut newcomers)))
    }

    pub fn stop(&mut self, world: &mut World) {
        let roster = mem::take(&mut self.roster);
        if let Some(session) = &mut self.session {
            session.change(&mut Frame::new(world), &roster.dismiss());
            self.report_faults(world);
        }
        (self.assembly, self.session, self.captured) = (None, None, None);
        world.remove_resource::<Loaded>();
        api::end_all_timers(world);
    }

    pub fn report_faults(&mut self, world: &World) {
        let (Some(assembly), Some(session)) = (&self.assembly, &mut self.session) else { return };
        let message = session.take_faults();
        if message.is_empty() {
            return;
        }
        let new = Reader(&message).list(|reader| Fault::read(reader, world, assembly.root()));
        let news = if host::is_repeat(world.resource()) { &[][..] } else { &new };
        for alike in news.chunk_by(|a, b| a.class == b.class && a.location == b.location) {
            alike.iter().take(MOST_LOGGED_ALIKE).for_each(|fault| log::error!("{fault}"));
            if let [first, ..] = alike
                && let more @ 1.. = alike.len().saturating_sub(MOST_LOGGED_ALIKE)
            {
                log::error!("script {} failed there on {more} more entities", first.class);
            }
        }
        self.faults.extend(new);
    }
}
