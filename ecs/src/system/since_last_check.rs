//! Gives a run condition a memory of its own.

use std::ops::Deref;

use super::{BoxError, Context, Local, ParamError, Setup, SystemParam};
use crate::{Reflect, Tick, World};

/// The tick of a [`SinceLastCheck`]. Hashes cover what it decides, and leave out its number.
#[derive(Clone, Default, Reflect)]
#[reflect(name = "ecs::LastCheck")]
pub struct LastCheck(pub(super) u64);

/// A parameter that sees the changes and events since its own function was last called.
///
/// A system's run condition otherwise looks back to the last run of the *system*, so it sees the
/// same events again for as long as the system is skipped.
pub struct SinceLastCheck<P>(P);

impl<P> Deref for SinceLastCheck<P> {
    type Target = P;

    #[inline]
    fn deref(&self) -> &P {
        &self.0
    }
}

// SAFETY: `init` declares the access of `P` and of a local, and `get` borrows only through them.
unsafe impl<P: SystemParam> SystemParam for SinceLastCheck<P> {
    /// The tick is the check before the last, for a `ParamSet` that fetches this again in one run.
    type State = ((<Local<'static, LastCheck> as SystemParam>::State, P::State), Tick);
    type Item<'w> = SinceLastCheck<P::Item<'w>>;

    fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
        if setup.world.component_id::<LastCheck>().is_none() {
            setup.world.register_derived::<LastCheck>();
        }
        Ok((<(Local<LastCheck>, P)>::init(setup)?, Tick::NEVER))
    }

    #[inline]
    unsafe fn get<'w>(
        ((last_check, inner), since): &'w mut Self::State,
        cx: &Context<'w>,
    ) -> Result<Self::Item<'w>, ParamError> {
        // SAFETY: `init` made both states for this world, and the caller holds their access. The
        // tick only chooses among the rows and events that `P` may read.
        unsafe {
            let mut last_check = Local::<LastCheck>::get(last_check, cx)?;
            if last_check.0 != cx.now.0 {
                *since = Tick(std::mem::replace(&mut last_check.0, cx.now.0));
            }
            P::get(inner, &Context { since: *since, ..*cx }).map(SinceLastCheck)
        }
    }

    fn apply(state: &mut Self::State, world: &mut World, report: &mut dyn FnMut(BoxError)) {
        <(Local<LastCheck>, P)>::apply(&mut state.0, world, report);
    }
}
