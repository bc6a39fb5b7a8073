//! Look-ups for use in bindings, whose errors read well as C# exceptions.

use filbert_ecs::prelude::*;
use filbert_ecs::query::WorldView;
use glam::Affine3A;

use crate::{Hierarchy, Name, SceneWorld, WorldTransform};

/// An entity's component, or an error message that names the entity and the component.
pub fn component<T: Reflect>(world: &World, entity: Entity) -> Result<&T, String> {
    world.get(entity).ok_or_else(|| missing_component(world, entity, &T::name()))
}

/// Like [`component`], for a function that systems call too.
pub fn component_in<T: Reflect>(view: WorldView<'_>, entity: Entity) -> Result<&T, String> {
    match view.whole() {
        Some(world) => component(world, entity),
        None => {
            view.get(entity).ok_or_else(|| format!("The entity {entity} has no {}.", T::name()))
        }
    }
}

/// Like [`component`], for writing.
pub fn component_mut<T: Reflect>(world: &mut World, entity: Entity) -> Result<&mut T, String> {
    component::<T>(world, entity)?;
    Ok(world.get_mut(entity).expect("it was just read"))
}

/// The message for an entity that lacks the component with this name.
pub fn missing_component(world: &World, entity: Entity, component: &str) -> String {
    let name = world.get::<Name>(entity).map_or("", |name| &name.0);
    format!("The entity \"{name}\" has no {component}.")
}

/// An entity's world transform. An entity with no transform is placed where its parent is.
pub fn placement(world: &World, entity: Entity) -> Affine3A {
    let of_ancestor = || {
        world.resource::<Hierarchy>()?.ancestors(entity).find_map(|it| world.world_transform(it))
    };
    world.world_transform(entity).or_else(of_ancestor).unwrap_or_default()
}

/// Like [`placement`], for a function that systems call too. In a system it reads the entity's
/// [`WorldTransform`], which dates from the last propagation, since others may be moving it.
pub fn placement_in(view: WorldView<'_>, entity: Entity) -> Affine3A {
    match view.whole() {
        Some(world) => placement(world, entity),
        None => view.get::<WorldTransform>(entity).map(|it| it.0).unwrap_or_default(),
    }
}
