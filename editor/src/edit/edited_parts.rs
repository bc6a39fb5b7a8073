//! Tracks which parts of a playing scene the user has edited, so that they can be kept after play.

use std::collections::{BTreeMap, HashMap, HashSet};

use filbert::assets::{Data, Scene, SceneComponent, SceneEntity};
use filbert::ecs::prelude::*;
use filbert::scene::{StableId, Transform};

use super::Edit;
use crate::selection::find;

/// A part of an entity that the user can edit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Existence,
    Position,
    Component(String),
    Field(String, String),
    /// The entity is selected, so all its values are offered, whoever changed them.
    Selected,
}

/// The parts that the user has edited, as opposed to those that the game has changed.
#[derive(Default)]
pub(crate) struct EditedParts(BTreeMap<StableId, HashSet<Part>>);

impl EditedParts {
    pub fn note(&mut self, edit: &Edit) {
        match edit {
            Edit::Set { entity, component, value: Data::Struct(fields) } => {
                for (field, _) in fields {
                    self.add(*entity, Part::Field(component.clone(), field.to_string()));
                }
            }
            Edit::Set { entity, component, .. }
            | Edit::Add { entity, component, .. }
            | Edit::Remove { entity, component } => {
                self.add(*entity, Part::Component(component.clone()));
            }
            Edit::Cells { entity, holder, .. } => {
                self.add(*entity, Part::Field(format!("{holder:?}"), "cells".into()));
            }
            // What a replacement changes is known only afterwards; see `note_replacement`.
            Edit::Replace(_) | Edit::File(_) => {}
            Edit::Spawn { trees, .. } => {
                let roots = trees.entities.iter().filter(|entity| entity.parent.is_none());
                roots.for_each(|root| self.add(root.id, Part::Existence));
            }
            Edit::Delete(entity) | Edit::Cut(entity) => self.add(*entity, Part::Existence),
            Edit::Reparent { entity, .. } => {
                self.add(*entity, Part::Position);
                self.add(*entity, Part::Component(Transform::name().into_owned()));
            }
        }
    }

    /// Records how the trees captured `before` a replacement differ from those now in the world.
    pub fn note_replacement(&mut self, before: &Scene, world: &World) {
        let roots = before.entities.iter().filter(|entity| entity.parent.is_none());
        let roots: Vec<_> = roots.filter_map(|root| find(world, root.id)).collect();
        let after = Scene::capture_trees(world, &roots);
        for (one, other) in [(before, &after), (&after, before)] {
            let others: HashMap<_, _> = other.entities.iter().map(|it| (it.id, it)).collect();
            for entity in &one.entities {
                match others.get(&entity.id) {
                    Some(counterpart) => self.note_differences(entity, counterpart),
                    None if entity.parent.is_some_and(|id| others.contains_key(&id)) => {
                        self.add(entity.id, Part::Existence);
                    }
                    // It was created or deleted together with its parent.
                    None => {}
                }
            }
        }
    }

    fn note_differences(&mut self, entity: &SceneEntity, counterpart: &SceneEntity) {
        if entity.parent != counterpart.parent {
            self.add(entity.id, Part::Position);
        }
        for SceneComponent { name, data, .. } in &entity.components {
            match (data, counterpart.component(name)) {
                (Data::Struct(fields), Some(Data::Struct(others))) => {
                    for (field, _) in fields.iter().filter(|field| !others.contains(field)) {
                        self.add(entity.id, Part::Field(name.to_string(), field.to_string()));
                    }
                }
                (_, other) if other == Some(data) => {}
                _ => self.add(entity.id, Part::Component(name.to_string())),
            }
        }
    }

    /// The edited parts of one entity.
    pub fn of(&self, entity: StableId) -> Option<&HashSet<Part>> {
        self.0.get(&entity)
    }

    /// Every edited entity with its parts, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (StableId, &HashSet<Part>)> {
        self.0.iter().map(|(&entity, parts)| (entity, parts))
    }

    pub fn add(&mut self, entity: StableId, part: Part) {
        self.0.entry(entity).or_default().insert(part);
    }
}
