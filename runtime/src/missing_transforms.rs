//! Warns of components that do nothing because their entity has no `Transform`, which is easy to
//! leave out of a scene that is written by hand.

use filbert_ecs::prelude::*;
use filbert_scene::{
    Camera, Circle, DirectionalLight, EntityDisplay, MeshRenderer, PointLight, SpotLight, Sprite,
    StableId, Text, Transform,
};

use crate::scene::{ParticleEmitter, RigidBody, Terrain, TileLayer};

pub(crate) fn warn(world: &World) {
    warn_of::<Camera>(world, "Camera");
    warn_of::<Sprite>(world, "Sprite");
    warn_of::<Circle>(world, "Circle");
    warn_of::<Text>(world, "Text");
    warn_of::<ParticleEmitter>(world, "ParticleEmitter");
    warn_of::<MeshRenderer>(world, "MeshRenderer");
    warn_of::<PointLight>(world, "PointLight");
    warn_of::<SpotLight>(world, "SpotLight");
    warn_of::<DirectionalLight>(world, "DirectionalLight");
    warn_of::<TileLayer>(world, "TileLayer");
    warn_of::<Terrain>(world, "Terrain");
    warn_of::<RigidBody>(world, "RigidBody");
}

/// Logs one line for each type of component, however many entities there are.
fn warn_of<T: Send + Sync + 'static>(world: &World, kind: &str) {
    let mut found = world.iter_filtered::<Entity, (With<StableId>, With<T>, Without<Transform>)>();
    let Some(first) = found.next().map(|entity| EntityDisplay::of(world, entity)) else { return };
    let others = match found.count() {
        0 => String::new(),
        count => format!("; so too for {count} more"),
    };
    log::warn!("{first} has no Transform, so its {kind} does nothing{others}");
}
