//! Tells a world that only shows a scene from one that plays it.

use filbert_ecs::World;

/// A transient resource in a world that shows a scene without playing it, as the editor's does. It is
/// there before any feature is installed.
///
/// Such a world runs only `Stage::Render`, except under the editor's Simulate, which runs whole
/// frames for the physics. A feature should leave its game logic out of it.
#[derive(Clone, Copy, Debug)]
pub struct Preview;

impl Preview {
    /// Whether a world is a preview.
    pub fn is(world: &World) -> bool {
        world.resource::<Self>().is_some()
    }
}
