//! Tells code that keeps pointers into a world when they have gone stale.

use super::{Identity, World};

/// One arrangement of one world's components in memory. The default is that of no world.
///
/// A fork, a restored world and any other world never pass for the one that was seen.
#[derive(Clone, Default)]
pub struct LayoutVersion {
    world: Option<Identity>,
    number: u64,
}

impl LayoutVersion {
    /// Whether it was taken from this world, since that was last restored.
    #[inline]
    pub fn is_of(&self, world: &World) -> bool {
        self.world.as_ref() == Some(&world.identity)
    }

    /// Becomes the world's present version, and says whether that is another: whether any
    /// component may have moved.
    #[inline]
    pub fn update(&mut self, world: &World) -> bool {
        let (is_same_world, number) = (self.is_of(world), world.state.tables.layout_version());
        if !is_same_world {
            self.world = Some(world.identity.clone());
        }
        std::mem::replace(&mut self.number, number) != number || !is_same_world
    }
}

impl std::fmt::Debug for LayoutVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LayoutVersion").field("number", &self.number).finish_non_exhaustive()
    }
}
