//! A world's observers, and how an event reaches them.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use super::function::{FunctionObserver, Observer, Prepared};
use super::{ObserverFunction, Progress, TriggerError};
use crate::names::short_type_name;
use crate::relation::Ascent;
use crate::schedule::{SystemError, SystemErrorKind};
use crate::system::{Claim, Target};
use crate::type_map::TypeMap;
use crate::{CommandBuffer, Component, Entity, Relation, World};

/// What happens to one type of event.
#[derive(Default)]
struct Route {
    /// In the order that they were added.
    observers: Vec<Arc<dyn Observer>>,
    /// Finds the next entity, if the event bubbles.
    bubble: Option<fn(&World, &mut Ascent) -> Option<Entity>>,
    /// The first of the observers, as prepared for this world. The mutex is never locked: it only
    /// lets a world be shared though parameters' state need not be `Sync`.
    prepared: Mutex<Vec<Box<dyn Prepared>>>,
    /// Set while its observers run. They never nest, so otherwise it shows that one has panicked.
    is_running: bool,
}

impl Route {
    #[inline]
    fn prepared(&mut self) -> &mut Vec<Box<dyn Prepared>> {
        self.prepared.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(crate) struct Observers {
    by_event: TypeMap,
    routes: Vec<Route>,
}

impl Observers {
    /// The same observers, for a fork.
    pub fn duplicate(&self) -> Self {
        let copy = |Route { observers, bubble, .. }: &Route| Route {
            observers: observers.clone(),
            bubble: *bubble,
            ..Route::default()
        };
        Self { by_event: self.by_event.clone(), routes: self.routes.iter().map(copy).collect() }
    }

    pub fn claims(&self) -> Vec<Claim<'_>> {
        self.routes.iter().flat_map(|route| &route.observers).map(|it| it.claim()).collect()
    }

    /// Drops what was prepared for a state that is gone.
    pub fn forget_state(&mut self) {
        self.routes.iter_mut().for_each(|route| route.prepared().clear());
    }

    fn route_or_add<E: Component>(&mut self) -> usize {
        self.by_event.get(TypeId::of::<E>()).unwrap_or_else(|| {
            self.by_event.insert(TypeId::of::<E>(), self.routes.len());
            self.routes.push(Route::default());
            self.routes.len() - 1
        })
    }
}

impl World {
    /// Adds an observer: a system whose first parameter is [`On`](super::On). It runs whenever its
    /// event is [triggered](Self::trigger), after the observers that were added before it.
    ///
    /// It fails, and adds nothing, if the observer's parameters alias.
    pub fn add_observer<Marker: 'static, F: ObserverFunction<Marker>>(
        &mut self,
        observer: F,
    ) -> Result<(), SystemError> {
        let route = self.hooks.observers.route_or_add::<F::Event>();
        let name = format!("{} on {}", short_type_name::<F>(), short_type_name::<F::Event>());
        let observer = Arc::new(FunctionObserver::new(observer, &name));
        self.hooks.observers.routes[route].observers.push(observer);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.prepare_observers(route)));
        if !matches!(outcome, Ok(Ok(()))) {
            self.hooks.observers.routes[route].observers.pop();
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// From now on, once an entity's observers have seen an event `E`, it goes on to the entity's
    /// target in the relationship `R`, and so on. It reaches each entity once, even in a cycle.
    ///
    /// `R` must be a kind with one target. It replaces any kind that `E` bubbled along before.
    pub fn bubble_along<E: Component, R: Relation>(&mut self) {
        const { assert!(!R::MANY_TARGETS, "an event bubbles only along a kind with one target") };
        let route = self.hooks.observers.route_or_add::<E>();
        self.hooks.observers.routes[route].bubble =
            Some(|world, ascent| ascent.next(world.relations::<R>()?));
    }

    /// Aims an event at an entity, and runs its observers at once. Returns the event as they have
    /// left it.
    ///
    /// Their commands are applied when the event has finished bubbling, before this returns. After
    /// several failures, the first is returned, and the rest are
    /// [kept](Self::take_hook_errors).
    #[inline]
    pub fn trigger<E: Component>(
        &mut self,
        entity: Entity,
        mut event: E,
    ) -> Result<E, TriggerError> {
        if !self.contains(entity) {
            return Err(TriggerError::NoSuchEntity(entity));
        }
        let known_errors = self.hooks.errors.len();
        self.run_observers(entity, &mut event);
        self.flush_hooks();
        match self.hooks.errors.len() > known_errors {
            true => Err(TriggerError::Failed(self.hooks.errors.remove(known_errors))),
            false => Ok(event),
        }
    }

    #[inline]
    fn run_observers<E: Component>(&mut self, entity: Entity, event: &mut E) {
        let Some(route) = self.hooks.observers.by_event.get(TypeId::of::<E>()) else { return };
        let own = &mut self.hooks.observers.routes[route];
        if (own.is_running || own.observers.len() != own.prepared().len())
            && let Err(error) = self.prepare_observers(route)
        {
            return self.hooks.errors.push(Box::new(error));
        }
        let own = &mut self.hooks.observers.routes[route];
        own.is_running = true;
        let (bubble, observers) = (own.bubble, &raw mut own.prepared()[..]);
        // SAFETY: the items are on the heap, apart from the world itself. The list is reached only
        // by adding an observer, triggering, restoring or dropping the world. None of those happens
        // meanwhile, because no observer gets the world mutably and their commands are only collected.
        let observers = unsafe { &mut *observers };
        let mut progress = Progress { entity, original_entity: entity, is_stopped: false };
        let mut ascent = Ascent::new(entity);
        // The count ends the loop even if an observer keeps replacing the store of links.
        for _ in 0..self.len() {
            for observer in &mut *observers {
                // SAFETY: each was prepared for this world, since a restore empties the list, and
                // the route was found by the event's type.
                unsafe { observer.run(self, (&raw mut *event).cast(), &mut progress) };
            }
            match bubble.filter(|_| !progress.is_stopped).and_then(|next| next(self, &mut ascent)) {
                Some(next) => progress.entity = next,
                None => break,
            }
        }
        self.hooks.observers.routes[route].is_running = false;
    }

    /// Prepares those of a route's observers that are not.
    #[cold]
    fn prepare_observers(&mut self, route: usize) -> Result<(), SystemError> {
        let own = &mut self.hooks.observers.routes[route];
        if std::mem::take(&mut own.is_running) {
            // This drops the commands of the observer that panicked.
            own.prepared().clear();
        }
        let claims = self.hooks.observers.routes[route].observers.iter().map(|it| it.claim());
        self.state.records.adopt(&Vec::from_iter(claims), false).map_err(|name| SystemError {
            system: name.into(),
            kind: SystemErrorKind::AmbiguousLocals,
        })?;
        let done = self.hooks.observers.routes[route].prepared().len();
        for index in done..self.hooks.observers.routes[route].observers.len() {
            let prepared =
                self.hooks.observers.routes[route].observers[index].clone().prepare(self)?;
            self.hooks.observers.routes[route].prepared().push(prepared);
        }
        Ok(())
    }
}

impl CommandBuffer {
    /// Queues [`World::trigger`]. The event is dropped if the entity has died by then.
    #[inline]
    pub fn trigger(&mut self, entity: impl Into<Target>, event: impl Component) {
        self.queue_on([entity.into()], |world, [entity]| world.trigger(entity, event).map(drop));
    }
}
