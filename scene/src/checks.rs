//! Warns of components that do nothing because their entity has no `Transform`, which is easy to
//! leave out of a scene that is written by hand.

use filbert_ecs::prelude::*;

use crate::{EntityDisplay, StableId, Transform};

/// One check for each type of component that needs a transform.
#[derive(Default)]
struct Checks(Vec<fn(&World)>);

/// Declares that the component `T` does nothing on an entity with no [`Transform`], so that loading
/// such an entity gives a warning.
pub fn needs_transform<T: Reflect>(world: &mut World) {
    match world.resource_mut::<Checks>() {
        Some(checks) => checks.0.push(check::<T>),
        None => world.insert_transient(Checks(vec![check::<T>])),
    }
}

/// Logs the components that [need a transform](needs_transform) and have none. There is one line
/// for each type, however many entities there are.
pub fn warn_of_missing_transforms(world: &World) {
    world.resource::<Checks>().iter().flat_map(|checks| &checks.0).for_each(|check| check(world));
}

fn check<T: Reflect>(world: &World) {
    let mut found = world.iter_filtered::<Entity, (With<StableId>, With<T>, Without<Transform>)>();
    let Some(first) = found.next().map(|entity| EntityDisplay::of(world, entity)) else { return };
    let others = match found.count() {
        0 => String::new(),
        count => format!("; so too for {count} more"),
    };
    log::warn!("{first} has no Transform, so its {} does nothing{others}", T::name());
}
