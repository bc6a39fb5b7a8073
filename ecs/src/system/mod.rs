//! Plain functions as systems, and the parameters that they can take.
#![allow(unsafe_code)]

mod commands;
mod events;
mod field_state;
mod function;
mod memory;
mod param;
mod resources;

pub use commands::{CommandBuffer, Commands, Pending, Target};
pub(crate) use events::{Channels, NewReaders};
pub use events::{EventLane, EventReader, EventWriter, Removed};
pub use field_state::FieldState;
pub use filbert_ecs_derive::SystemParam;
pub(crate) use function::{ExclusiveSystem, FunctionSystem};
pub use function::{SystemFunction, SystemOutput};
pub use memory::{Local, Scratch};
pub(crate) use memory::{Memories, MemoryId};
pub use param::{EntityIds, SystemParam};
pub use resources::{NonSend, NonSendMut, Res, ResMut};

use crate::access::{Access, Mode, QueryAccess, Subject};
use crate::component::ComponentId;
use crate::profile::Scopes;
use crate::{Tick, World};

/// Any error that a system or a command returns.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// What one run of a system may see.
#[doc(hidden)]
pub struct Context<'w> {
    /// Shared with the systems running beside this one: only declared parts may be touched.
    pub(crate) world: &'w World,
    /// The tick of the system's previous run.
    pub(crate) since: Tick,
    pub(crate) now: Tick,
}

/// Why a system cannot run.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Fault(pub(crate) Cause);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cause {
    Aliased(Subject),
    MissingResource(ComponentId),
    WrongThread(ComponentId),
}

/// Collects a system's access while its parameters are prepared for a world.
#[doc(hidden)]
pub struct Setup<'w> {
    pub(crate) world: &'w mut World,
    pub(crate) memory: MemoryId,
    pub(crate) access: Access,
    /// How many locals have been claimed in the memory.
    pub(crate) locals: usize,
    pub(crate) scopes: &'w Scopes,
}

impl Setup<'_> {
    pub(crate) fn add(&mut self, access: Access) -> Result<(), Fault> {
        let twice = (self.access.has_commands && access.has_commands).then_some(Subject::Commands);
        if let Some(subject) = self.access.clash(&access).or(twice) {
            return Err(Fault(Cause::Aliased(subject)));
        }
        self.access.merge(access);
        Ok(())
    }

    pub(crate) fn add_shared(&mut self, subject: Subject, mode: Mode) -> Result<(), Fault> {
        self.add(Access { shared: vec![(subject, mode)], ..Access::default() })
    }

    pub(crate) fn add_query(&mut self, query: QueryAccess) -> Result<(), Fault> {
        if let Some(id) = query.columns.aliased() {
            return Err(Fault(Cause::Aliased(Subject::Component(id))));
        }
        self.add(Access { queries: vec![query], ..Access::default() })
    }
}

/// A system with its type erased.
pub(crate) trait System: Send + 'static {
    type Output;

    /// Prepares for a world, forgetting any other, and declares its access.
    fn init(&mut self, setup: &mut Setup<'_>) -> Result<(), Fault>;

    /// # Safety
    /// `init` last succeeded for this world, and the caller holds the access that it declared.
    unsafe fn run(&mut self, cx: &Context<'_>) -> Result<Self::Output, Fault>;

    /// Runs a system that declared exclusive access.
    fn run_exclusive(&mut self, _: &mut World) -> Self::Output {
        unreachable!("only exclusive systems are given the world")
    }

    /// Applies its queued commands.
    fn apply(&mut self, _: &mut World, _report: &mut dyn FnMut(BoxError)) {}
}
