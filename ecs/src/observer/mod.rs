//! Observers: systems that run at once, when an event is aimed at an entity.

mod function;
mod trigger;

pub use function::ObserverFunction;
pub(crate) use trigger::Observers;

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::Entity;
use crate::system::BoxError;

/// Where an event is, on its way through the observers.
struct Progress {
    entity: Entity,
    original_entity: Entity,
    is_stopped: bool,
}

/// An observer's first parameter: an event `E`, aimed at an entity that passes the filter `F`.
///
/// It dereferences to the event. Later observers see any change to it.
///
/// ```
/// use filbert_ecs::On;
/// use filbert_ecs::prelude::*;
///
/// struct Damage(u32);
/// struct Health(u32);
///
/// fn take_damage(damage: On<Damage>, mut all: Query<&mut Health>) {
///     if let Some(health) = all.get_mut(damage.entity()) {
///         health.0 = health.0.saturating_sub(damage.0);
///     }
/// }
///
/// let mut world = World::new();
/// world.add_observer(take_damage).unwrap();
/// let hero = world.spawn((Health(10),));
/// world.trigger(hero, Damage(3)).unwrap();
/// assert_eq!(world.get::<Health>(hero).unwrap().0, 7);
/// ```
pub struct On<'w, E, F = ()> {
    event: &'w mut E,
    progress: &'w mut Progress,
    filter: PhantomData<fn() -> F>,
}

impl<E, F> On<'_, E, F> {
    /// The entity that the event has reached.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.progress.entity
    }

    /// The entity that the event was aimed at, before any bubbling.
    #[inline]
    pub fn original_entity(&self) -> Entity {
        self.progress.original_entity
    }

    /// Keeps the event from bubbling any further. This entity's other observers still see it.
    #[inline]
    pub fn stop_bubbling(&mut self) {
        self.progress.is_stopped = true;
    }
}

impl<E, F> Deref for On<'_, E, F> {
    type Target = E;

    #[inline]
    fn deref(&self) -> &E {
        self.event
    }
}

impl<E, F> DerefMut for On<'_, E, F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut E {
        self.event
    }
}

/// Why [`World::trigger`](crate::World::trigger) failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TriggerError {
    /// The event was aimed at a dead entity, so no observer ran.
    #[error("entity {0} does not exist")]
    NoSuchEntity(Entity),
    /// An observer failed, or a command that followed from it did. The other observers still ran.
    #[error(transparent)]
    Failed(BoxError),
}
