//! Keeps what a file holds and this program has no place for, so that a save loses nothing.

use std::borrow::Cow;

use filbert_ecs::prelude::*;

use super::preserved::Preserved;
use crate::data::Data;
use crate::scene::{MissingParent, Scene, SceneComponent, SceneEntity};

/// The parts of an entity's text that are in none of its components: unknown components, unknown
/// fields of known ones, values that don't fit their fields, a parent that is missing, and
/// comments. Most entities have none. Copies and in-memory snapshots keep it; hashes do not see
/// inside it.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Unrecognized {
    #[reflect(skip)]
    pub(in crate::scene) comments: Vec<String>,
    #[reflect(skip)]
    pub(in crate::scene) components: Vec<SceneComponent>,
    #[reflect(skip)]
    pub(in crate::scene) remainders: Vec<Remainder>,
    #[reflect(skip)]
    pub(in crate::scene) missing_parent: Option<Box<MissingParent>>,
}

/// The comments and preserved values of one known component.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::scene) struct Remainder {
    pub component: Cow<'static, str>,
    pub preserved: Option<Box<Preserved>>,
    pub comments: Vec<String>,
}

impl Unrecognized {
    /// The names of the components that this program doesn't know.
    pub fn component_names(&self) -> impl Iterator<Item = &str> {
        self.components.iter().map(|component| component.name.as_ref())
    }

    /// Whether values were set aside when the component with this name was loaded.
    pub fn has_values_of(&self, component: &str) -> bool {
        self.values_of(component).is_some()
    }

    /// The reasons why some values of one of an entity's components are ignored. The list is empty
    /// if a save would write no such value.
    pub fn why_ignored<'w>(world: &'w World, entity: Entity, component: &str) -> &'w [String] {
        let find = || {
            let preserved = world.get::<Self>(entity)?.values_of(component)?;
            let now = value_of(world, entity, component)?;
            let mut saved = now.clone();
            preserved.restore(&mut saved);
            (!saved.is_same(&now)).then_some(&preserved.causes[..])
        };
        find().unwrap_or_default()
    }

    /// An entity's tree with the preserved values of one component discarded, for
    /// [`Scene::overwrite`]. An unknown component is discarded whole.
    pub fn discarded(world: &World, entity: Entity, component: &str) -> Scene {
        let mut tree = Scene::capture_trees(world, &[entity]);
        if let Some(root) = tree.entities.first_mut() {
            root.components.retain_mut(|it| {
                it.name != component
                    || value_of(world, entity, component).map(|now| it.data = now).is_some()
            });
        }
        tree
    }

    pub(in crate::scene) fn values_of(&self, component: &str) -> Option<&Preserved> {
        self.remainders
            .iter()
            .find(|remainder| remainder.component == component)?
            .preserved
            .as_deref()
    }

    /// Puts everything back into a captured entity. Whatever belonged to a component that has since
    /// been removed is dropped.
    pub(in crate::scene) fn restore(&self, entity: &mut SceneEntity) {
        entity.comments.clone_from(&self.comments);
        entity.missing_parent.clone_from(&self.missing_parent);
        for remainder in &self.remainders {
            let mut known = entity.components.iter_mut();
            if let Some(component) = known.find(|component| component.name == remainder.component) {
                component.comments.clone_from(&remainder.comments);
                remainder
                    .preserved
                    .iter()
                    .for_each(|preserved| preserved.restore(&mut component.data));
            }
        }
        for unknown in &self.components {
            if entity.component(&unknown.name).is_none() {
                entity.components.push(unknown.clone());
            }
        }
    }
}

fn value_of(world: &World, entity: Entity, component: &str) -> Option<Data> {
    let value = world.get_value(entity, world.components().by_name(component)?.id())?;
    Some(Data::from_owned(value, world))
}
