//! Scripts' waits. Each names its method, so it is plain data that outlives a restore or a reload.

use filbert_ecs::prelude::*;
use filbert_scene::Time;
use rustc_hash::FxHashSet;

use super::{Doomed, slots::Address, state};
use crate::{ScriptApi, roster::ScriptId};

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
    /// The running script that it belongs to. A checkpoint keeps neither those nor their timers.
    #[reflect(skip)]
    script: ScriptId,
}

#[derive(Clone, Default, Reflect)]
struct Action {
    /// Where its script was when it was started.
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

/// The timers whose time has come, earliest first: the id of each, and that of its script.
pub(crate) fn due_timers(world: &mut World) -> Vec<[u64; 2]> {
    let limit = now(world) + SLACK;
    let Some(ScriptTimers { timers, .. }) = world.resource_mut() else { return Vec::new() };
    timers.retain(|timer| timer.due.is_some());
    let waits =
        timers.iter().filter_map(|timer| Some((timer.due?, [timer.id, timer.script.into()])));
    let mut due: Vec<_> = waits.filter(|&(due, _)| due <= limit).collect();
    due.sort_by(|a, b| a.0.total_cmp(&b.0));
    due.into_iter().map(|(_, ids)| ids).collect()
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
    let ScriptTimers { issued, timers } = state(world);
    *issued += 1;
    let (due, period) = (Some(now + seconds), repeats.then_some(seconds));
    timers.push(Timer { id: *issued, due, period, action, script });
    *issued
}

/// What to call, unless an earlier call has cancelled it. An inactive entity's timer stays due.
fn fire(world: &mut World, id: u64) -> Option<Action> {
    let action = world.resource_mut::<ScriptTimers>()?.find(id)?.action.clone();
    if !Doomed::spares(world, action.script.entity) {
        return None;
    }
    let now = now(world);
    let timer = world.resource_mut::<ScriptTimers>()?.find(id)?;
    let due = timer.due.take()?;
    // Beats that a long frame or a pause has missed are skipped.
    timer.due = timer.period.map(|period| if due + period > now { due } else { now } + period);
    Some(action)
}

fn now(world: &World) -> f64 {
    world.resource().map_or(0.0, Time::elapsed)
}
