//! Scripts' timers. A timer stores the name of its method, so it survives a restore or a reload.

use filbert_ecs::prelude::*;
use filbert_scene::{Time, script_api::ScriptApi};
use rustc_hash::FxHashSet;

use super::{DestroyQueue, resource_or_default, slots::SlotAddress};
use crate::messages::{DueTimer, ScriptId};

/// A timer counts as due this many seconds early. A delay of `0.1f` is slightly longer than six
/// frames, and must not take seven.
const TOLERANCE: f64 = 1e-5;

#[derive(Clone, Default, Reflect)]
pub(super) struct ScriptTimers {
    issued: u64,
    /// In order of id.
    timers: Vec<Timer>,
}

#[derive(Clone, Default, Reflect)]
struct Timer {
    id: u64,
    /// When it next fires, or `None` once it has ended. Ended timers are removed once a frame.
    due: Option<f64>,
    period: Option<f64>,
    action: Action,
    /// The running script that owns the timer. A checkpoint stores neither scripts nor their
    /// timers.
    #[reflect(skip)]
    script: ScriptId,
}

#[derive(Clone, Default, Reflect)]
struct Action {
    /// The script's slot at the time when the timer was started.
    script: SlotAddress,
    /// The type that declares the method.
    owner: String,
    method: String,
}

impl ScriptTimers {
    fn find(&mut self, id: u64) -> Option<&mut Timer> {
        let index = self.timers.binary_search_by_key(&id, |timer| timer.id).ok()?;
        Some(&mut self.timers[index])
    }
}

pub(super) fn add(api: &mut ScriptApi) {
    api.add_undeclared("Timer.Start", start)
        .add_undeclared("Timer.Fire", fire)
        .add_undeclared("Timer.Cancel", |world: &mut World, id: u64| {
            if let Some(timer) = world.resource_mut::<ScriptTimers>().and_then(|it| it.find(id)) {
                timer.due = None;
            }
        })
        .add_undeclared("Timer.Remaining", |world: &mut World, id: u64| {
            let due = world.resource_mut::<ScriptTimers>()?.find(id)?.due?;
            Some((due - now(world)).max(0.0) as f32)
        });
}

/// The timers that are due, earliest first.
pub(crate) fn due_timers(world: &mut World) -> Vec<DueTimer> {
    let limit = now(world) + TOLERANCE;
    let Some(ScriptTimers { timers, .. }) = world.resource_mut() else { return Vec::new() };
    timers.retain(|timer| timer.due.is_some());
    let running =
        timers.iter().filter_map(|it| Some((it.due?, DueTimer { id: it.id, script: it.script })));
    let mut due: Vec<_> = running.filter(|&(due, _)| due <= limit).collect();
    due.sort_by(|a, b| a.0.total_cmp(&b.0));
    due.into_iter().map(|(_, timer)| timer).collect()
}

/// Drops the timers of scripts that have been destroyed.
pub(crate) fn end_timers(world: &mut World, scripts: &[ScriptId]) {
    if let Some(ScriptTimers { timers, .. }) = world.resource_mut().filter(|_| !scripts.is_empty())
    {
        let scripts = FxHashSet::from_iter(scripts);
        timers.retain(|timer| !scripts.contains(&timer.script));
    }
}

pub(crate) fn end_all_timers(world: &mut World) {
    if let Some(ScriptTimers { timers, .. }) = world.resource_mut() {
        timers.clear();
    }
}

fn start(world: &mut World, action: Action, script: ScriptId, seconds: f32, repeats: bool) -> u64 {
    let (now, seconds) = (now(world), f64::from(seconds));
    let ScriptTimers { issued, timers } = resource_or_default(world);
    *issued += 1;
    let (due, period) = (Some(now + seconds), repeats.then_some(seconds));
    timers.push(Timer { id: *issued, due, period, action, script });
    *issued
}

/// Advances a due timer and returns the method to call. Returns `None` if an earlier call has
/// cancelled the timer, or if its entity is inactive, in which case it stays due.
fn fire(world: &mut World, id: u64) -> Option<Action> {
    let action = world.resource_mut::<ScriptTimers>()?.find(id)?.action.clone();
    if !DestroyQueue::is_active(world, action.script.entity) {
        return None;
    }
    let now = now(world);
    let timer = world.resource_mut::<ScriptTimers>()?.find(id)?;
    let due = timer.due.take()?;
    // Periods that were missed during a long frame or a pause are skipped.
    timer.due = timer.period.map(|period| if due + period > now { due } else { now } + period);
    Some(action)
}

fn now(world: &World) -> f64 {
    world.resource().map_or(0.0, Time::elapsed)
}
