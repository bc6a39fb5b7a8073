//! The size of the screen, and the cameras that draw to it.

use filbert_ecs::prelude::*;
use glam::UVec2;

use crate::SceneWorld;
use crate::visual::{Camera, CameraView};

/// The resource that holds the screen's size, as the game's logic sees it. It is in snapshots, but
/// not in hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct Screen {
    /// The width and height in pixels.
    pub size: UVec2,
}

impl Default for Screen {
    fn default() -> Self {
        Self { size: UVec2::new(1280, 720) }
    }
}

impl Screen {
    /// A world's screen, or the default one if it has none.
    pub fn of(world: &World) -> Self {
        world.resource().copied().unwrap_or_default()
    }
}

impl Camera {
    /// The active camera that draws to the screen first.
    pub fn main(world: &World) -> Option<Entity> {
        let cameras = world.iter::<(Entity, &Self)>();
        let shown = cameras.filter(|(_, camera)| camera.active && camera.target.id().is_none());
        shown.min_by_key(|(_, camera)| camera.order).map(|(entity, _)| entity)
    }
}

impl CameraView {
    /// What an entity's [`Camera`] sees on the world's [`Screen`], from where the entity is now.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let transform = world.world_transform(entity).unwrap_or_default();
        Some(world.get::<Camera>(entity)?.view(transform, Screen::of(world).size))
    }
}
