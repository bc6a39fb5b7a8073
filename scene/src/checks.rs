//! Lets a feature say what is wrong with its components, for `filbert check` and for warnings.

use filbert_ecs::prelude::*;

use crate::{EntityDisplay, StableId, Transform};

/// Something that is wrong with one of an entity's components.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ComponentFault {
    /// The entity that has it.
    pub entity: Entity,
    /// The name of the component at fault.
    pub component: &'static str,
    /// The field, and what is wrong with it.
    pub message: String,
}

/// A function that finds faults in a scene's components. `filbert check` and exports run it on each
/// scene, and report its faults at the components' lines.
#[derive(Clone, Copy, Debug)]
pub struct SceneCheck {
    find: fn(&World) -> Vec<ComponentFault>,
    needs_scripts: bool,
}

struct SceneChecks(Vec<SceneCheck>);

impl SceneCheck {
    /// `find` is given a world that holds the scene, with its disabled entities, and runs no frames.
    pub fn new(find: fn(&World) -> Vec<ComponentFault>) -> Self {
        Self { find, needs_scripts: false }
    }

    /// Skips it unless the scripts have compiled, for a check that looks at their components.
    #[must_use]
    pub fn needing_scripts(self) -> Self {
        Self { needs_scripts: true, ..self }
    }

    /// Adds it to a world's checks.
    pub fn add_to(self, world: &mut World) {
        match world.resource_mut::<SceneChecks>() {
            Some(checks) => checks.0.push(self),
            None => world.insert_transient(SceneChecks(vec![self])),
        }
    }

    /// Runs a world's checks, in the order in which they were added.
    pub fn run_all(world: &World, has_scripts: bool) -> Vec<ComponentFault> {
        let checks = world.resource::<SceneChecks>().into_iter().flat_map(|checks| &checks.0);
        let checks = checks.filter(|check| has_scripts || !check.needs_scripts);
        checks.flat_map(|check| (check.find)(world)).collect()
    }
}

/// One check for each type of component that needs a transform.
struct TransformChecks(Vec<fn(&World)>);

/// Declares that the component `T` does nothing on an entity with no [`Transform`], so that loading
/// such an entity gives a warning.
pub fn needs_transform<T: Reflect>(world: &mut World) {
    match world.resource_mut::<TransformChecks>() {
        Some(checks) => checks.0.push(warn_of::<T>),
        None => world.insert_transient(TransformChecks(vec![warn_of::<T>])),
    }
}

/// Logs the components that [need a transform](needs_transform) and have none. There is one line
/// for each type, however many entities there are.
pub fn warn_of_missing_transforms(world: &World) {
    world
        .resource::<TransformChecks>()
        .iter()
        .flat_map(|checks| &checks.0)
        .for_each(|check| check(world));
}

fn warn_of<T: Reflect>(world: &World) {
    let mut found = world.iter_filtered::<Entity, (With<StableId>, With<T>, Without<Transform>)>();
    let Some(first) = found.next().map(|entity| EntityDisplay::of(world, entity)) else { return };
    let others = match found.count() {
        0 => String::new(),
        count => format!("; so too for {count} more"),
    };
    log::warn!("{first} has no Transform, so its {} does nothing{others}", T::name());
}
