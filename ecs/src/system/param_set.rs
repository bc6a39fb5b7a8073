//! Parameters that conflict, used one at a time.

use super::{BoxError, Context, ParamError, ParamErrorKind, Setup, SystemParam};
use crate::World;
use crate::access::{Access, AccessTarget};

/// A tuple of up to eight parameters that may conflict with each other. `p0`, `p1` and so on each
/// lend one of them, and only one is lent at a time.
///
/// ```
/// use filbert_ecs::prelude::*;
/// use filbert_ecs::ParamSet;
///
/// struct Health(u32);
/// struct Healer;
///
/// // Both queries reach the healers' `Health`, so they cannot be separate parameters.
/// fn heal(mut set: ParamSet<(Query<&Health, With<Healer>>, Query<&mut Health>)>) {
///     let gift: u32 = set.p0().iter().map(|health| health.0 / 10).sum();
///     set.p1().iter_mut().for_each(|health| health.0 += gift);
/// }
///
/// let mut world = World::new();
/// world.spawn((Health(50), Healer));
/// let patient = world.spawn((Health(1),));
/// world.run_system(heal)?;
/// assert_eq!(world.get::<Health>(patient).unwrap().0, 6);
/// # Ok::<(), ScheduleError>(())
/// ```
///
/// The system runs only if every member is available. It may not conflict with any member through
/// its other parameters.
pub struct ParamSet<'w, T: SystemParam> {
    states: &'w mut T::State,
    cx: Context<'w>,
}

/// Prepares one member, and adds its access to `all` without comparing it with the other members'.
fn init_member<P: SystemParam>(
    setup: &mut Setup<'_>,
    all: &mut Access,
) -> Result<P::State, ParamError> {
    let outside = std::mem::take(&mut setup.access);
    let state = P::init(setup);
    let own = std::mem::replace(&mut setup.access, outside);
    // Two buffers would be applied in the members' order, not in the order of the commands.
    if own.has_commands && all.has_commands {
        return Err(ParamError(ParamErrorKind::Aliased(AccessTarget::Commands)));
    }
    all.merge(own);
    state
}

macro_rules! impl_param_set {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        impl_param_set!(@one $($done)* $next);
        impl_param_set!([$($done)* $next] $($rest)*);
    };
    (@one $(($T:ident $index:tt $method:ident))*) => {
        // SAFETY: `init` declares the access of every member, and the set borrows only through
        // them. The members may conflict, but each is lent only under `&mut` of the whole set.
        unsafe impl<$($T: SystemParam),*> SystemParam for ParamSet<'_, ($($T,)*)> {
            type State = ($($T::State,)*);
            type Item<'w> = ParamSet<'w, ($($T::Item<'w>,)*)>;

            const HAS_QUERY: bool = false $(|| $T::HAS_QUERY)*;

            fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
                let mut all = Access::default();
                let states = ($(init_member::<$T>(setup, &mut all)?,)*);
                setup.add(all).map(|()| states)
            }

            #[inline]
            unsafe fn get<'w>(
                states: &'w mut Self::State,
                cx: &Context<'w>,
            ) -> Result<Self::Item<'w>, ParamError> {
                // SAFETY: the states were made for this world, and the caller holds every member's
                // access. Each member is fetched only to see that it can be, and is dropped before
                // the next.
                $(unsafe { $T::get(&mut states.$index, cx) }?;)*
                Ok(ParamSet { states, cx: Context { ..*cx } })
            }

            fn apply(states: &mut Self::State, world: &mut World, report: &mut dyn FnMut(BoxError)) {
                <($($T,)*)>::apply(states, world, report);
            }
        }

        impl<$($T: SystemParam),*> ParamSet<'_, ($($T,)*)> {$(
            /// Lends the member at this position.
            ///
            /// Panics if it is a [`Single`](super::Single) whose filter, after this system's own
            /// writes, no longer passes exactly one entity.
            #[inline]
            pub fn $method(&mut self) -> $T::Item<'_> {
                // SAFETY: the set holds this member's access and its state for this world. The
                // result borrows the set mutably, so no other member is in use while it is.
                unsafe { $T::get(&mut self.states.$index, &self.cx) }
                    .expect("a member of a `ParamSet` stopped being available while its system ran")
            }
        )*}
    };
}

impl_param_set!([] (P0 0 p0) (P1 1 p1) (P2 2 p2) (P3 3 p3) (P4 4 p4) (P5 5 p5) (P6 6 p6) (P7 7 p7));
