//! Cutting and then pasting moves entities: they keep their ids, and references to them are
//! restored.
//!
//! Only the first paste after a cut, in the same scene, is a move. Any other paste makes copies,
//! which get new ids and keep their local transforms. References among the copied entities point
//! to the copies, and other references are unchanged. A copy of a prefab instance is still an
//! instance.

use std::collections::HashMap;

use filbert::assets::{Data, Scene};
use filbert::ecs::prelude::*;
use filbert::scene::StableId;

use crate::document::DocumentId;
use crate::edit::{Edit, Position, components_with_references};
use crate::selection::find;

/// The entities that were last cut from a document.
pub(super) struct Cut {
    /// What was put on the clipboard.
    pub text: String,
    pub document: DocumentId,
    trees: Scene,
    ids: HashMap<Entity, StableId>,
}

impl Cut {
    pub fn new(world: &World, roots: &[Entity], text: String, document: DocumentId) -> Self {
        let trees = Scene::capture_trees(world, roots);
        let ids =
            trees.entities.iter().filter_map(|it| Some((find(world, it.id)?, it.id))).collect();
        Self { text, document, trees, ids }
    }

    /// Returns the roots' ids, and the edits that restore the entities. `None` if an undo or an
    /// earlier paste has restored them already.
    pub fn paste(&self, world: &World, position: Position) -> Option<(Vec<StableId>, Vec<Edit>)> {
        if self.ids.values().any(|&id| find(world, id).is_some()) {
            return None;
        }
        let mut edits = vec![Edit::Spawn { trees: self.trees.clone(), position }];
        // A handle that stands for a stable id, and so resolves to the entity once it is back.
        let by_id = |id| Entity::from_value(&Data::Entity(Some(id)).to_value(world)).ok();
        for (_, entity, kind, mut value) in components_with_references(world) {
            let mut refers = false;
            value.map_entities(&mut |old| {
                let new = self.ids.get(&old).and_then(|&id| by_id(id));
                refers |= new.is_some();
                new.unwrap_or(old)
            });
            if refers {
                let component = world.components()[kind].name().to_owned();
                edits.push(Edit::Set { entity, component, value: Data::from_value(&value, world) });
            }
        }
        let roots = self.trees.entities.iter().filter(|entity| entity.parent.is_none());
        Some((roots.map(|root| root.id).collect(), edits))
    }
}
