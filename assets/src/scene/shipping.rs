//! Empties what a scene keeps only for its author, before it goes into a game.
//!
//! Each such thing leaves an empty one in its place. An entity that has any is stored in another
//! table, which decides the order of its scripts, and a game must play exactly as its project does.

use filbert_ecs::World;
use filbert_ecs::reflect::Shape;

use super::prefab::patch;
use super::values::authored;
use super::{Scene, SceneComponent};
use crate::data::Data;

const EMPTY: Data = Data::Struct(Vec::new());

impl Scene {
    pub(crate) fn empty_comments(&mut self) {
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
    pub(crate) fn empty_unused_values(&mut self, world: &World) {
        self.empty_lost_overrides(world);
        for SceneComponent { name, data, is_added, .. } in self.components_mut() {
            match authored(world, name).and_then(|info| info.shape()) {
                Some(shape) => empty_unknown_fields(data, shape),
                None if patch::is_removed(data) => {}
                None => (*data, *is_added) = (EMPTY, false),
            }
        }
    }
}

fn empty_unknown_fields(data: &mut Data, shape: &Shape) {
    let known = match (&mut *data, shape) {
        (_, Shape::Option(shape)) => return empty_unknown_fields(data, shape),
        (Data::List(items), Shape::List(item) | Shape::Array(item, _)) => {
            return items.iter_mut().for_each(|data| empty_unknown_fields(data, item));
        }
        (Data::Struct(fields), Shape::Struct(shape)) => Some((fields, &shape.fields)),
        (Data::Variant(name, fields), Shape::Enum(shape)) => {
            shape.variant(name).map(|variant| (fields, &variant.fields))
        }
        _ => None,
    };
    let Some((fields, known)) = known else { return };
    for (name, data) in fields {
        match known.iter().find(|it| it.name == *name || it.former_names.contains(name)) {
            Some(field) => empty_unknown_fields(data, &field.shape),
            None if patch::is_removed(data) => {}
            None => *data = EMPTY,
        }
    }
}
