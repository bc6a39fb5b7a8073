//! Keeps what a file holds and this program has no place for, so that a save loses nothing.

use std::borrow::Cow;

use filbert_ecs::prelude::*;

use super::preserved::Kept;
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

/// What was left of a known component's line.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::scene) struct Remainder {
    pub component: Cow<'static, str>,
    pub kept: Option<Box<Kept>>,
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

    /// Why values that a save would write for one of an entity's components do nothing.
    pub fn misfits<'w>(world: &'w World, entity: Entity, component: &str) -> &'w [String] {
        let find = || {
            let kept = world.get::<Self>(entity)?.values_of(component)?;
            let now = value_of(world, entity, component)?;
            let mut saved = now.clone();
            kept.restore(&mut saved);
            (!saved.is_same(&now)).then_some(&kept.causes[..])
        };
        find().unwrap_or_default()
    }

    /// An entity's tree without what is kept of one component, known or not, for
    /// [`Scene::overwrite`].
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

    pub(in crate::scene) fn values_of(&self, component: &str) -> Option<&Kept> {
        self.remainders.iter().find(|left| left.component == component)?.kept.as_deref()
    }

    /// Puts it all back. What belonged to a component that has since been removed goes with it.
    pub(in crate::scene) fn restore(&self, entity: &mut SceneEntity) {
        entity.comments.clone_from(&self.comments);
        entity.missing_parent.clone_from(&self.missing_parent);
        for left in &self.remainders {
            let mut known = entity.components.iter_mut();
            if let Some(component) = known.find(|component| component.name == left.component) {
                component.comments.clone_from(&left.comments);
                left.kept.iter().for_each(|kept| kept.restore(&mut component.data));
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
