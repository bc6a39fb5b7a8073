//! Lends a whole world to one system.

use crate::profile::Scopes;
use crate::system::SystemId;
use crate::world::WorldId;
use crate::{Tick, World};

/// Gives the world back as it was for the caller, and advances its tick, even if the system panics.
pub(super) struct ExclusiveRun<'w> {
    pub world: &'w mut World,
    id: WorldId,
    outer_since: Tick,
    outer_system: Option<SystemId>,
    outer_scopes: Option<Scopes>,
}

impl<'w> ExclusiveRun<'w> {
    #[inline]
    pub fn begin(world: &'w mut World, system: Option<SystemId>, scopes: Option<Scopes>) -> Self {
        world.advance_tick();
        Self {
            id: world.id.clone(),
            outer_since: world.since,
            outer_system: std::mem::replace(&mut world.exclusive_system, system),
            outer_scopes: scopes.map(|scopes| std::mem::replace(&mut world.scopes, scopes)),
            world,
        }
    }

    /// False if the system has restored the world, or swapped it for another.
    #[inline]
    pub fn is_same_world(&self) -> bool {
        self.id == self.world.id
    }
}

impl Drop for ExclusiveRun<'_> {
    #[inline]
    fn drop(&mut self) {
        self.world.since = self.outer_since;
        if self.is_same_world() {
            self.world.exclusive_system = self.outer_system;
        }
        if let Some(outer) = self.outer_scopes.take() {
            self.world.scopes = outer;
        }
        self.world.advance_tick();
    }
}
