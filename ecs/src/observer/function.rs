//! Turns functions into observers, and runs them.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{On, Progress};
use crate::access::{Access, AccessTarget};
use crate::misuse::Check;
use crate::profile::Scopes;
use crate::query::QueryFilter;
use crate::schedule::{SpawnReservedOnDrop, SystemError};
use crate::system::{Claim, Context, Identity, Origin, ParamError, Setup, SystemId, SystemOutput};
use crate::{Component, IncludeDisabled, Query, SystemParam, World};

/// A function whose first parameter is [`On`], followed by up to 16
/// [`SystemParam`](trait@SystemParam)s. `Marker` is its signature.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an observer",
    note = "an observer's first parameter is `On<Event>` or `On<Event, With<Component>>`, and the rest are system parameters",
    note = "it cannot take `&mut World`, or change what it captures; use `Commands::queue` and `Local`"
)]
pub trait ObserverFunction<Marker>: Send + Sync + 'static {
    /// The event that it observes.
    type Event: Component;
    /// What an entity must pass for the observer to run.
    type Filter: QueryFilter + 'static;
    /// Its other parameters, as a tuple.
    type Params: SystemParam;
    /// What it returns.
    type Output: SystemOutput;

    /// Calls the function.
    fn call(
        &self,
        on: On<'_, Self::Event, Self::Filter>,
        params: <Self::Params as SystemParam>::Item<'_>,
    ) -> Self::Output;
}

/// `Fn` with its arguments as a tuple, so that a call is not ambiguous between the two bounds below.
pub trait CallShared<Arguments, Output> {
    fn call_shared(&self, arguments: Arguments) -> Output;
}

macro_rules! impl_observer_function {
    ($($T:ident $index:tt),*) => {
        #[allow(unused_variables)]
        impl<Function, First, Output, $($T),*> CallShared<(First, ($($T,)*)), Output> for Function
        where
            Function: Fn(First, $($T),*) -> Output,
        {
            #[inline]
            fn call_shared(&self, (first, rest): (First, ($($T,)*))) -> Output {
                self(first, $(rest.$index),*)
            }
        }

        // The first bound infers the parameters' types. The second allows a call with any lifetime.
        impl<Function, E, F, Output, Verdict, $($T: SystemParam),*>
            ObserverFunction<(fn(On<'static, E, F>, $($T),*) -> Output, Verdict)> for Function
        where
            (F, ($($T,)*)): Check<Verdict>,
            E: Component,
            F: QueryFilter + 'static,
            Output: SystemOutput,
            Function: Fn(On<'static, E, F>, $($T),*) -> Output + Send + Sync + 'static,
            Function: for<'e, 'w> CallShared<(On<'e, E, F>, ($($T::Item<'w>,)*)), Output>,
        {
            type Event = E;
            type Filter = F;
            type Params = ($($T,)*);
            type Output = Output;

            #[inline]
            fn call(&self, on: On<'_, E, F>, params: <Self::Params as SystemParam>::Item<'_>) -> Output {
                self.call_shared((on, params))
            }
        }
    };
}

for_each_tuple!(impl_observer_function);

/// An observer's code, which a world shares with its forks.
pub(super) trait Observer: Send + Sync {
    /// What finds its record in a restored world.
    fn claim(&self) -> Claim<'_>;

    /// Readies the observer for this world, until the world is next restored.
    fn prepare(self: Arc<Self>, world: &mut World) -> Result<Box<dyn Prepared>, SystemError>;
}

/// An observer with its parameters' state for one world.
pub(super) trait Prepared: Send {
    /// Runs the observer if the entity passes its filter. Its commands join the hooks' queue, and
    /// its error joins the hooks' errors.
    ///
    /// # Safety
    /// It was prepared for this world, which has not been restored since. `event` points to an
    /// event of its type that nothing else borrows.
    unsafe fn run(&mut self, world: &mut World, event: *mut (), progress: &mut Progress);
}

pub(super) struct FunctionObserver<Marker, F> {
    function: F,
    /// The address of this allocation also identifies the observer's record in each world.
    name: Arc<str>,
    identity: Arc<Identity>,
    marker: PhantomData<fn() -> Marker>,
}

impl<Marker, F: 'static> FunctionObserver<Marker, F> {
    pub fn new(function: F, name: &str) -> Self {
        let origin = Origin::of::<F, Marker>().placed(name, "", false, std::iter::empty());
        let identity = Arc::new(Identity::new(origin, Vec::new()));
        Self { function, name: name.into(), identity, marker: PhantomData }
    }
}

/// Tests an entity against an observer's filter. Disabled entities get events too.
type FilterQuery<F> = Query<'static, (), (F, IncludeDisabled)>;

struct PreparedFunction<Marker, F: ObserverFunction<Marker>> {
    observer: Arc<FunctionObserver<Marker, F>>,
    system_id: SystemId,
    filter: <FilterQuery<F::Filter> as SystemParam>::State,
    params: <F::Params as SystemParam>::State,
    has_commands: bool,
    reserves_ids: bool,
}

impl<Marker: 'static, F: ObserverFunction<Marker>> Observer for FunctionObserver<Marker, F> {
    fn claim(&self) -> Claim<'_> {
        Claim { owner: &self.name, identity: &self.identity }
    }

    fn prepare(self: Arc<Self>, world: &mut World) -> Result<Box<dyn Prepared>, SystemError> {
        let system_id = world.state.records.claim(&self.name, false);
        world.state.records.identify(system_id, &self.identity);
        world.state.channels.unsubscribe(system_id);
        let (filter, params, access) = world.prepare_system(system_id, |world| {
            let scopes = &Scopes::default();
            let mut setup =
                Setup { world, scopes, system_id, access: Access::default(), locals: 0 };
            // The filter is tested before the observer runs, so the two may borrow the same things.
            let filter = FilterQuery::<F::Filter>::init(&mut setup);
            setup.access = Access::default();
            (filter, F::Params::init(&mut setup), setup.access)
        });
        let explain = |error: ParamError| SystemError::of_parameter(&self.name, error, world);
        Ok(Box::new(PreparedFunction {
            filter: filter.map_err(explain)?,
            params: params.map_err(explain)?,
            has_commands: access.has_commands,
            reserves_ids: access.shared.iter().any(|it| it.0 == AccessTarget::Ids),
            observer: self,
            system_id,
        }))
    }
}

impl<Marker: 'static, F: ObserverFunction<Marker>> Prepared for PreparedFunction<Marker, F> {
    unsafe fn run(&mut self, world: &mut World, event: *mut (), progress: &mut Progress) {
        // SAFETY: the caller passes an event of this observer's type that nothing else borrows.
        let on = On { event: unsafe { &mut *event.cast() }, progress, filter: PhantomData };
        // SAFETY: the caller guarantees that this was prepared for the world.
        unsafe {
            match self.reserves_ids {
                true => F::observe(self, SpawnReservedOnDrop(world).0, on),
                false => F::observe(self, world, on),
            }
        }
    }
}

/// Runs a function as an observer. It is a trait of the function, because the compiler then puts
/// `observe` in the same codegen unit as the function, and can inline the function into it.
trait Observe<Marker>: ObserverFunction<Marker> + Sized {
    /// # Safety
    /// `prepared` was made for this world, which has not been restored since.
    unsafe fn observe(
        prepared: &mut PreparedFunction<Marker, Self>,
        world: &mut World,
        on: On<'_, Self::Event, Self::Filter>,
    );
}

impl<Marker, F: ObserverFunction<Marker>> Observe<Marker> for F {
    #[inline(never)]
    unsafe fn observe(
        prepared: &mut PreparedFunction<Marker, F>,
        world: &mut World,
        on: On<'_, F::Event, F::Filter>,
    ) {
        let PreparedFunction { observer, system_id, filter, params, .. } = prepared;
        let cx =
            Context { world, since: world.state.records.last_run(*system_id), now: world.tick() };
        if TypeId::of::<F::Filter>() != TypeId::of::<()>() {
            // SAFETY: the caller guarantees that the state was made for this world, and the mutable
            // borrow of the world includes any access.
            let filter = unsafe { <FilterQuery<F::Filter> as SystemParam>::get(filter, &cx) };
            if !filter.is_ok_and(|filter| filter.contains(on.entity())) {
                return;
            }
        }
        // A tick of its own lets the observer's `Changed` filters and readers work as a system's do.
        let (since, now) = (cx.since, world.advance_tick());
        // SAFETY: the caller guarantees that the state was made for this world. `init` checked that
        // the parameters don't alias, and the mutable borrow of the world includes their access.
        let failure = match unsafe { F::Params::get(params, &Context { world, since, now }) } {
            Ok(params) => {
                let result = observer.function.call(on, params).into_result();
                world.state.records.set_last_run(*system_id, now);
                result.err().map(|error| SystemError::failed(&observer.name, error))
            }
            Err(error) if error.is_skip() => None,
            Err(error) => Some(SystemError::of_parameter(&observer.name, error, world)),
        };
        if let Some(error) = failure {
            world.hooks.errors.push(Box::new(error));
        }
        if prepared.has_commands {
            world.collect_commands(|world| F::Params::apply(params, world, &mut drop));
        }
    }
}
