//! Plain functions as systems, and the parameters that they can take.
#![allow(unsafe_code)]

/// Makes an `Option` of a parameter a parameter too. It is `None` where the system would be skipped.
macro_rules! impl_optional_param {
    ([$($generics:tt)*] $Param:ident<$($T:ident),*>, $State:ty) => {
        // SAFETY: `init` declares the inner parameter's access, and `get` borrows only through that
        // parameter.
        unsafe impl<$($generics)*> SystemParam for Option<$Param<'_, $($T),*>> {
            type State = $State;
            type Item<'w> = Option<$Param<'w, $($T),*>>;

            fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
                $Param::<$($T),*>::init(setup)
            }

            #[inline]
            unsafe fn get<'w>(
                state: &'w mut Self::State,
                cx: &Context<'w>,
            ) -> Result<Self::Item<'w>, ParamError> {
                // SAFETY: the inner parameter made the state for this world, and the caller holds
                // its access.
                Ok(unsafe { $Param::<$($T),*>::get(state, cx) }.ok())
            }
        }
    };
}

mod commands;
mod events;
mod field_state;
mod function;
mod param;
mod param_set;
mod records;
mod resources;
mod since_last_check;
mod single;

pub use commands::{CommandBuffer, Commands, Pending, Target};
pub(crate) use events::{Channels, NewReaders};
pub use events::{EventLane, EventReader, EventWriter, Removed};
pub use field_state::FieldState;
pub use filbert_ecs_derive::SystemParam;
pub(crate) use function::{ExclusiveSystem, FunctionSystem};
pub use function::{SystemFunction, SystemOutput};
pub use param::{EntityIds, SystemParam};
pub use param_set::ParamSet;
pub(crate) use records::{Claim, Identity, Origin, SystemId, SystemRecords};
pub use records::{Local, Scratch};
pub use resources::{NonSend, NonSendMut, Res, ResMut};
pub use since_last_check::SinceLastCheck;
pub use single::Single;

use crate::access::{Access, AccessTarget, Mode, QueryAccess};
use crate::component::ComponentId;
use crate::profile::Scopes;
use crate::{Tick, World};

/// Any error that a system or a command returns.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// The world and the ticks for one run of a system.
#[doc(hidden)]
pub struct Context<'w> {
    /// Other systems may be using this at the same time, so only the parts that this system
    /// declared may be touched.
    pub(crate) world: &'w World,
    /// The tick of the system's previous run.
    pub(crate) since: Tick,
    pub(crate) now: Tick,
}

/// Why a system cannot run.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct ParamError(pub(crate) ParamErrorKind);

impl ParamError {
    /// Whether its system is just left out, with nothing to report.
    #[inline]
    pub(crate) fn is_skip(self) -> bool {
        matches!(self.0, ParamErrorKind::NotSingle)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ParamErrorKind {
    Aliased(AccessTarget),
    MissingResource(ComponentId),
    WrongThread(ComponentId),
    /// A [`Single`] has no match, or several. In a schedule, that is not a failure.
    NotSingle,
}

/// Collects a system's access while its parameters are prepared for a world.
#[doc(hidden)]
pub struct Setup<'w> {
    pub(crate) world: &'w mut World,
    pub(crate) system_id: SystemId,
    pub(crate) access: Access,
    /// How many of the system's locals have been initialised so far.
    pub(crate) locals: usize,
    pub(crate) scopes: &'w Scopes,
}

impl Setup<'_> {
    pub(crate) fn add(&mut self, access: Access) -> Result<(), ParamError> {
        let twice =
            (self.access.has_commands && access.has_commands).then_some(AccessTarget::Commands);
        if let Some(target) = self.access.conflict(&access).or(twice) {
            return Err(ParamError(ParamErrorKind::Aliased(target)));
        }
        self.access.merge(access);
        Ok(())
    }

    pub(crate) fn add_shared(
        &mut self,
        target: AccessTarget,
        mode: Mode,
    ) -> Result<(), ParamError> {
        self.add(Access { shared: vec![(target, mode)], ..Access::default() })
    }

    pub(crate) fn add_query(&mut self, query: QueryAccess) -> Result<(), ParamError> {
        if let Some(id) = query.columns.aliased() {
            return Err(ParamError(ParamErrorKind::Aliased(AccessTarget::Component(id))));
        }
        self.add(Access { queries: vec![query], ..Access::default() })
    }
}

/// A system with its type erased.
pub(crate) trait System: Send + 'static {
    type Output;

    /// Prepares the system for a world, dropping its state for any other, and declares its access.
    fn init(&mut self, setup: &mut Setup<'_>) -> Result<(), ParamError>;

    /// Runs a system that is not exclusive.
    ///
    /// # Safety
    /// The last call of `init` was for this world and succeeded, and the caller holds the access
    /// that it declared.
    unsafe fn run(&mut self, cx: &Context<'_>) -> Result<Self::Output, ParamError>;

    /// Runs a system that declared exclusive access.
    fn run_exclusive(&mut self, _: &mut World) -> Self::Output {
        unreachable!("only exclusive systems are given the world")
    }

    /// Applies its queued commands.
    fn apply(&mut self, _: &mut World, _report: &mut dyn FnMut(BoxError)) {}
}
