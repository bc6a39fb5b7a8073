//! Scripts' waits. Each names its method, so it is plain data that outlives a restore or a reload.

use filbert_ecs::prelude::*;
use filbert_scene::Time;

use super::{Doomed, slots::Address, state};
use crate::ScriptApi;

/// A wait of `0.1f` is a shade over six frames, and must not take seven.
const SLACK: f64 = 1e-5;

#[derive(Clone, Default, Reflect)]
pub(super) struct ScriptTimers {
    issued: u64,
    /// In order of id.
    timers: Vec<Timer>,
}

#[derive(Clone, Default, Reflect)]
struct Timer {
    id: u64,
    /// None once it has ended. Such timers are swept out together.
    due: Option<f64>,
    period: Option<f64>,
    action: Action,
}

#[derive(Clone, Default, Reflect)]
struct Action {
    script: Address,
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

/// The ids of the timers whose time has come, earliest first.
pub(crate) fn due_timers(world: &mut World) -> Vec<u64> {
    let limit = now(world) + SLACK;
    let Some(ScriptTimers { timers, .. }) = world.resource_mut() else { return Vec::new() };
    timers.retain(|timer| timer.due.is_some());
    let waits = timers.iter().filter_map(|timer| Some((timer.due?, timer.id)));
    let mut due: Vec<_> = waits.filter(|&(due, _)| due <= limit).collect();
    due.sort_by(|a, b| a.0.total_cmp(&b.0));
    due.into_iter().map(|(_, id)| id).collect()
}

fn start(world: &mut World, action: Action, seconds: f32, repeats: bool) -> u64 {
    let (now, seconds) = (now(world), f64::from(seconds));
    let ScriptTimers { issued, timers } = state(world);
    *issued += 1;
    let (due, period) = (Some(now + seconds), repeats.then_some(seconds));
    timers.push(Timer { id: *issued, due, period, action });
    *issued
}

/// What to call, unless an earlier call has cancelled it. A paused script's timer stays due.
fn fire(world: &mut World, id: u64) -> Option<Action> {
    let action = world.resource_mut::<ScriptTimers>()?.find(id)?.action.clone();
    let slot = action.script.slot(world);
    let (exists, now) = (slot.is_some(), now(world));
    if slot.is_some_and(|slot| !slot.enabled || !Doomed::spares(world, action.script.entity)) {
        return None;
    }
    let timer = world.resource_mut::<ScriptTimers>()?.find(id)?;
    let due = timer.due.take().filter(|_| exists)?;
    // Beats that a long frame or a pause has missed are skipped.
    timer.due = timer.period.map(|period| if due + period > now { due } else { now } + period);
    Some(action)
}

fn now(world: &World) -> f64 {
    world.resource().map_or(0.0, Time::elapsed)
}
