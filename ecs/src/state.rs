//! States, such as a game's menu, play and pause, with systems that run on entering and leaving.
//!
//! A state is a few reflected resources, so snapshots, hashes and checkpoints hold it like any
//! other. Its systems are ordinary ones in [`Stage::StateTransition`], behind run conditions.

use std::any::TypeId;
use std::fmt::Debug;
use std::ops::Deref;

use crate::prelude::*;
use crate::schedule::{ScheduleLabel, SystemConfig};

/// A type whose values are states; usually an enum. Derive the traits that this asks for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a state",
    note = "add `#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]` to it"
)]
pub trait States: Reflect + Eq + Debug {}

#[diagnostic::do_not_recommend]
impl<S: Reflect + Eq + Debug> States for S {}

/// The resource that holds the present state. Change it through [`NextState`].
#[derive(Clone, Debug, Default, Reflect)]
pub struct State<S> {
    current: S,
    /// How many times a state has been entered. It is 0 until the first one's systems have run.
    entries: u64,
}

impl<S> State<S> {
    /// The present state.
    pub fn get(&self) -> &S {
        &self.current
    }
}

impl<S> Deref for State<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.current
    }
}

/// The resource that holds the state to change to, in the next [`Stage::StateTransition`].
#[derive(Clone, Debug, Default, Reflect)]
pub struct NextState<S> {
    pending: Option<S>,
    may_reenter: bool,
}

impl<S> NextState<S> {
    /// Queues a state, in place of any queued before. If it is the present state, that is left
    /// and entered again.
    pub fn set(&mut self, state: S) {
        *self = Self { pending: Some(state), may_reenter: true };
    }

    /// Like [`set`](Self::set), but nothing happens if it is the present state.
    // It cannot have Bevy's name, since `ResMut::set_if_different` would hide it in a system.
    pub fn set_unless_current(&mut self, state: S) {
        *self = Self { pending: Some(state), may_reenter: false };
    }

    /// The queued state.
    pub fn get(&self) -> Option<&S> {
        self.pending.as_ref()
    }

    /// Forgets the queued state.
    pub fn reset(&mut self) {
        *self = Self { pending: None, may_reenter: false };
    }
}

/// The event that is sent for each change of state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
pub struct StateTransition<S> {
    /// The state that was left, unless this is the first.
    pub exited: Option<S>,
    /// The new state.
    pub entered: S,
}

/// The change that the latest run of the stage made. The next run clears it before any condition
/// reads it, so a restored world repeats nothing.
#[derive(Clone, Default, Reflect)]
struct LatestTransition<S>(Option<StateTransition<S>>);

/// A component that has its entity despawned when this state is left, after the exit systems.
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
pub struct DespawnOnExit<S>(pub S);

/// For [`Schedule::add`]: when this state is entered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OnEnter<S>(pub S);

/// For [`Schedule::add`]: when this state is left. [`State`] already holds the new one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OnExit<S>(pub S);

/// For [`Schedule::add`]: between leaving one state and entering another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OnTransition<S> {
    /// The state that is left.
    pub exited: S,
    /// The state that is entered.
    pub entered: S,
}

/// The steps of [`Stage::StateTransition`].
#[derive(Debug, PartialEq, Eq)]
enum Step {
    Change,
    Exit,
    Despawn,
    Transition,
    Enter,
}

impl SystemSet for Step {}

/// A run condition that is true in this state.
pub fn in_state<S: States>(state: S) -> impl FnMut(Res<State<S>>) -> bool + Clone {
    move |present| present.current == state
}

/// A run condition that is true if a state was entered since it was last asked.
pub fn state_changed<S: States>(state: Res<State<S>>, mut seen: Local<u64>) -> bool {
    std::mem::replace(&mut *seen, state.entries) != state.entries
}

fn change_state<S: States>(
    mut state: ResMut<State<S>>,
    mut next: ResMut<NextState<S>>,
    mut latest: ResMut<LatestTransition<S>>,
    mut events: EventWriter<StateTransition<S>>,
) {
    latest.0 = None;
    let exited = if state.entries == 0 {
        None
    } else if next.pending.is_none() {
        return;
    } else {
        let NextState { pending, may_reenter } = std::mem::take(&mut *next);
        let Some(new) = pending.filter(|new| may_reenter || *new != state.current) else { return };
        Some(std::mem::replace(&mut state.current, new))
    };
    state.entries = state.entries.saturating_add(1);
    let transition = StateTransition { exited, entered: state.current.clone() };
    events.send(transition.clone());
    latest.0 = Some(transition);
}

fn despawn_on_exit<S: States>(
    latest: Option<Res<LatestTransition<S>>>,
    scoped: Query<(Entity, &DespawnOnExit<S>), IncludeDisabled>,
    mut commands: Commands,
) {
    if let Some(exited) = latest.as_ref().and_then(|it| it.0.as_ref()?.exited.as_ref()) {
        let ended = scoped.iter().filter(|(_, scope)| scope.0 == *exited);
        ended.for_each(|(entity, _)| commands.despawn(entity));
    }
}

impl Schedule {
    /// Gives the world the resources [`State<S>`] and [`NextState<S>`], and has this schedule make
    /// the changes that are queued. `initial` is entered in the first frame, just after
    /// [`Stage::Start`].
    ///
    /// A world that already has the state, as a fork does, keeps it.
    pub fn add_state<S: States>(&mut self, world: &mut World, initial: S) -> &mut Self {
        world.register_state::<State<S>>();
        world.register_state::<NextState<S>>();
        world.register_state::<LatestTransition<S>>();
        world.register_state::<StateTransition<S>>();
        world.register_state::<DespawnOnExit<S>>();
        if world.resource::<State<S>>().is_none() {
            world.insert_resource(State { current: initial, entries: 0 });
            world.insert_resource(NextState::<S>::default());
            world.insert_resource(LatestTransition::<S>::default());
        }
        self.drive_state::<S>()
    }

    fn drive_state<S: States>(&mut self) -> &mut Self {
        if self.states.is_empty() {
            let steps = (Step::Change, Step::Exit, Step::Despawn, Step::Transition, Step::Enter);
            self.configure_sets(Stage::StateTransition, steps.chain());
        }
        if self.states.iter().all(|&(driven, _)| driven != TypeId::of::<S>()) {
            let is_new =
                |world: &World| world.resource().is_some_and(|it: &State<S>| it.entries == 0);
            self.states.push((TypeId::of::<S>(), is_new));
            self.add(Stage::StateTransition, change_state::<S>.in_set(Step::Change));
            self.add(Stage::StateTransition, despawn_on_exit::<S>.in_set(Step::Despawn));
        }
        self
    }

    fn add_at_transition<S: States>(
        &mut self,
        (step, set): (Step, impl SystemSet),
        systems: SystemConfig,
        is_due: impl Fn(&StateTransition<S>) -> bool + Send + 'static,
    ) {
        // If the state is missing, `change_state` reports that once.
        let is_due = move |latest: Option<Res<LatestTransition<S>>>| {
            latest.is_some_and(|latest| latest.0.as_ref().is_some_and(&is_due))
        };
        // The tuple keeps the systems' own conditions from being asked in other frames.
        let systems =
            (systems,).named(format!("{set:?}")).in_set(step).in_scope(set).run_if(is_due);
        self.drive_state::<S>().add(Stage::StateTransition, systems);
    }
}

impl<S: States> SystemSet for OnEnter<S> {}

impl<S: States> ScheduleLabel for OnEnter<S> {
    fn add_to(self, schedule: &mut Schedule, systems: SystemConfig) {
        let sets = (Step::Enter, self.clone());
        schedule.add_at_transition(sets, systems, move |change: &StateTransition<S>| {
            change.entered == self.0
        });
    }
}

impl<S: States> SystemSet for OnExit<S> {}

impl<S: States> ScheduleLabel for OnExit<S> {
    fn add_to(self, schedule: &mut Schedule, systems: SystemConfig) {
        let (sets, exited) = ((Step::Exit, self.clone()), Some(self.0));
        schedule.add_at_transition(sets, systems, move |change: &StateTransition<S>| {
            change.exited == exited
        });
    }
}

impl<S: States> SystemSet for OnTransition<S> {}

impl<S: States> ScheduleLabel for OnTransition<S> {
    fn add_to(self, schedule: &mut Schedule, systems: SystemConfig) {
        let sets = (Step::Transition, self.clone());
        let wanted = StateTransition { exited: Some(self.exited), entered: self.entered };
        schedule
            .add_at_transition(sets, systems, move |change: &StateTransition<S>| *change == wanted);
    }
}
