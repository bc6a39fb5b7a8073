//! The one entity that a query matches, as a system parameter.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Context, ParamError, ParamErrorKind, Setup, SystemParam};
use crate::query::{Query, QueryCache, QueryData, QueryFilter};

/// The components `D` of the only entity that passes `F`.
///
/// While there is no such entity, or more than one, the system is skipped as if by a run condition.
/// So is an observer, and a run condition is false. Only
/// [`run_system`](crate::World::run_system) gives an error, since it was asked for just that run.
/// Take `Option<Single<D, F>>` to run anyway.
///
/// ```
/// use filbert_ecs::prelude::*;
/// use filbert_ecs::Single;
///
/// struct Player;
/// struct Health(u32);
///
/// fn rest(mut health: Single<&mut Health, With<Player>>) {
///     health.0 += 1;
/// }
///
/// let mut world = World::new();
/// let player = world.spawn((Player, Health(1)));
/// world.run_system(rest)?;
/// assert_eq!(world.get::<Health>(player).unwrap().0, 2);
/// # Ok::<(), ScheduleError>(())
/// ```
pub struct Single<'w, D: QueryData, F: QueryFilter = ()> {
    item: D::Item<'w>,
    filter: PhantomData<fn() -> F>,
}

impl<'w, D: QueryData, F: QueryFilter> Single<'w, D, F> {
    /// The item itself, so that a pattern can take a tuple apart.
    #[inline]
    pub fn into_inner(self) -> D::Item<'w> {
        self.item
    }
}

impl<'w, D: QueryData, F: QueryFilter> Deref for Single<'w, D, F> {
    type Target = D::Item<'w>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.item
    }
}

impl<D: QueryData, F: QueryFilter> DerefMut for Single<'_, D, F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.item
    }
}

// SAFETY: `init` declares the query's access, and `get` borrows only through the query.
unsafe impl<D: QueryData, F: QueryFilter> SystemParam for Single<'_, D, F> {
    type State = QueryCache<D, F>;
    type Item<'w> = Single<'w, D, F>;

    fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
        Query::<D, F>::init(setup)
    }

    #[inline]
    unsafe fn get<'w>(
        state: &'w mut Self::State,
        cx: &Context<'w>,
    ) -> Result<Self::Item<'w>, ParamError> {
        // SAFETY: the query made this state for this world, and the caller holds its access.
        let query = unsafe { <Query<D, F> as SystemParam>::get(state, cx) }?;
        // Counting first keeps the rows of a query with several matches from being marked changed.
        let is_single = query.iter().take(2).count() == 1;
        let item = is_single.then(|| query.into_iter().next()).flatten();
        let item = item.ok_or(ParamError(ParamErrorKind::NotSingle))?;
        Ok(Single { item, filter: PhantomData })
    }
}

impl_optional_param!([D: QueryData, F: QueryFilter] Single<D, F>, QueryCache<D, F>);
