//! Strips what only a scene's author needs, before the scene goes into a game.
//!
//! A stripped comment or value is emptied rather than removed. An entity that has one gets an
//! `Unrecognized` component, and so lies in another table. That affects the order of its scripts,
//! and a game must play exactly as its project does.

use filbert_ecs::World;
use filbert_ecs::reflect::Field;

use super::prefab::patch;
use super::values::{authored, retain_fields};
use super::{Scene, SceneComponent};
use crate::data::Data;

const EMPTY: Data = Data::Struct(Vec::new());

impl Scene {
    pub(crate) fn strip_comments(&mut self) {
        let empty = |comments: &mut Vec<String>| {
            comments.truncate(1);
            comments.iter_mut().for_each(String::clear);
        };
        self.extras.opening_comments.clear();
        self.extras.closing_comments.clear();
        self.extras.settings.clear();
        for entity in &mut self.entities {
            empty(&mut entity.comments);
            let parts = entity.instance.iter_mut().flat_map(|instance| &mut instance.parts);
            parts.for_each(|part| part.comments.clear());
        }
        self.components_mut().for_each(|component| empty(&mut component.comments));
    }

    /// Empties the components and fields that `world` lacks, and overrides that have no targets.
    pub(crate) fn strip_unused_values(&mut self, world: &World) {
        self.strip_lost_overrides(world);
        for SceneComponent { name, data, is_added, .. } in self.components_mut() {
            match authored(world, name).and_then(|info| info.shape()) {
                Some(shape) => retain_fields(data, shape, &empty_if_unknown),
                None if patch::is_removed(data) => {}
                None => (*data, *is_added) = (EMPTY, false),
            }
        }
    }
}

fn empty_if_unknown(data: &mut Data, field: Option<&Field>) -> bool {
    if field.is_none() && !patch::is_removed(data) {
        *data = EMPTY;
    }
    true
}
