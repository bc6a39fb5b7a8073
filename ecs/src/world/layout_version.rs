//! Tells code that keeps pointers into a world when they have gone stale.

use super::{World, WorldId};

/// Identifies one arrangement of one world's components in memory. The default matches no world.
///
/// A fork, a restored world and any other world never match a version taken from the original.
#[derive(Clone, Default)]
pub struct LayoutVersion {
    world: Option<WorldId>,
    number: u64,
}

impl LayoutVersion {
    /// Whether it was taken from this world since the world was last restored.
    #[inline]
    pub fn is_of(&self, world: &World) -> bool {
        self.world.as_ref() == Some(&world.id)
    }

    /// Sets this to the world's present version. Returns true if that differs, which means that any
    /// component may have moved.
    #[inline]
    pub fn update(&mut self, world: &World) -> bool {
        let (is_same_world, number) = (self.is_of(world), world.state.tables.layout_version());
        if !is_same_world {
            self.world = Some(world.id.clone());
        }
        std::mem::replace(&mut self.number, number) != number || !is_same_world
    }
}

impl std::fmt::Debug for LayoutVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LayoutVersion").field("number", &self.number).finish_non_exhaustive()
    }
}
