//! The run conditions that most programs need. Those for states are in [`state`](crate::state).

use super::{Condition, RunCondition};
use crate::query::QueryFilter;
use crate::system::SinceLastCheck;
use crate::{Component, Entity, EventReader, Local, Query, Removed, Res, With};

/// True when `condition` is false.
pub fn not<M>(condition: impl Condition<M>) -> RunCondition {
    condition.into_condition().negated()
}

/// True the first time that it is asked.
pub fn run_once(mut was_asked: Local<bool>) -> bool {
    !std::mem::replace(&mut was_asked, true)
}

/// True if the world has an `R`.
pub fn resource_exists<R: Component>(resource: Option<Res<R>>) -> bool {
    resource.is_some()
}

/// True if the world has an `R`, and that [has changed](Res::is_changed) since this was last asked.
pub fn resource_changed<R: Component>(resource: SinceLastCheck<Option<Res<R>>>) -> bool {
    resource.as_ref().is_some_and(Res::is_changed)
}

/// True if the world has an `R` that [it gained](Res::is_added) since this was last asked.
pub fn resource_added<R: Component>(resource: SinceLastCheck<Option<Res<R>>>) -> bool {
    resource.as_ref().is_some_and(Res::is_added)
}

/// True if the resource equals `value`. It is an error if the resource is missing.
pub fn resource_equals<R: Component + PartialEq>(value: R) -> impl FnMut(Res<R>) -> bool {
    move |resource| *resource == value
}

/// True if the world has an `R`, and that equals `value`.
pub fn resource_exists_and_equals<R: Component + PartialEq>(
    value: R,
) -> impl FnMut(Option<Res<R>>) -> bool {
    move |resource| resource.is_some_and(|resource| *resource == value)
}

/// True if an `E` was sent since this was last asked.
pub fn on_event<E: Component>(events: SinceLastCheck<EventReader<E>>) -> bool {
    !events.is_empty()
}

/// True if an enabled entity has a `T`.
pub fn any_with_component<T: Component>(entities: Query<Entity, With<T>>) -> bool {
    !entities.is_empty()
}

/// True if an entity passes `F`. `Changed` and `Added` look back to when this was last asked.
pub fn any_match_filter<F: QueryFilter + 'static>(
    entities: SinceLastCheck<Query<Entity, F>>,
) -> bool {
    !entities.is_empty()
}

/// True if an entity lost a `T` since this was last asked.
pub fn any_component_removed<T: Component>(removed: SinceLastCheck<Removed<T>>) -> bool {
    !removed.is_empty()
}
