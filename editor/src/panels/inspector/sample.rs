//! A few entities that show every way in which a large selection differs.
//!
//! Comparing all of them in each frame would be too slow, so that is done once after each change.

use std::collections::HashSet;

use filbert::ecs::prelude::*;
use filbert::ecs::reflect::Value;
use filbert::scene::{Inactive, StableId};

use super::components::listed_components;
use crate::document::DocumentId;
use crate::edit::Revision;
use crate::selection::find;
use crate::{Document, Selection};

/// How many of the entities that were selected last are always compared.
pub(super) const ALWAYS_COMPARED: usize = 64;

#[derive(Default)]
pub(super) struct SelectionSample {
    /// The document, play state and revision for which `outliers` were found.
    scene: Option<(DocumentId, bool, Revision)>,
    selection: Vec<StableId>,
    /// Each of these differs from the primary entity at a path where no earlier one does.
    outliers: Vec<StableId>,
}

impl SelectionSample {
    /// The entities to compare, with the primary one first. While `is_dragging`, it doesn't search
    /// for new differences.
    pub fn of(
        &mut self,
        document: &Document,
        selection: &Selection,
        is_dragging: bool,
    ) -> Vec<Entity> {
        let world = document.world();
        let latest = selection.entities(world).rev().map(|(_, entity)| entity);
        let mut shown = Vec::from_iter(latest.take(ALWAYS_COMPARED));
        if shown.len() < ALWAYS_COMPARED {
            return shown;
        }
        let scene = Some((document.id(), document.is_playing(), document.history().revision()));
        if !is_dragging && (self.scene != scene || self.selection != selection.ids()) {
            let outliers = find_outliers(world, shown[0], selection);
            *self = Self { scene, selection: selection.ids().to_vec(), outliers };
        }
        let outliers = self.outliers.iter().filter(|&&id| selection.contains(id));
        shown.extend(outliers.filter_map(|&id| find(world, id)));
        shown
    }
}

fn find_outliers(world: &World, primary: Entity, selection: &Selection) -> Vec<StableId> {
    let listed = listed_components(world).into_iter().map(|info| info.id());
    let components = listed.chain(world.component_id::<Inactive>());
    let components = Vec::from_iter(components.map(|id| (id, world.get_value(primary, id))));
    // Each path is an index into `components`, followed by the indices of fields and items.
    let (mut paths, mut path) = (HashSet::new(), Vec::new());
    let mut adds_path = |entity| {
        let known = paths.len();
        for (index, (id, ours)) in components.iter().enumerate() {
            path.push(index);
            match (ours, world.has_by_id(entity, *id)) {
                (None, false) => {}
                (Some(ours), true) => {
                    let theirs = world.get_value(entity, *id).unwrap_or_default();
                    note_differences(ours, &theirs, &mut path, &mut paths);
                }
                _ => _ = paths.insert(path.clone()),
            }
            path.pop();
        }
        paths.len() > known
    };
    selection.entities(world).filter(|&(_, entity)| adds_path(entity)).map(|(id, _)| id).collect()
}

fn note_differences(a: &Value, b: &Value, path: &mut Vec<usize>, paths: &mut HashSet<Vec<usize>>) {
    if a == b {
        return;
    }
    let (ours, theirs) = (parts(a), parts(b));
    let is_other_variant = matches!((a, b), (Value::Variant(a, _), Value::Variant(b, _)) if a != b);
    if ours.is_empty() || ours.len() != theirs.len() || is_other_variant {
        paths.insert(path.clone());
    }
    for (index, (a, b)) in ours.into_iter().zip(theirs).enumerate() {
        path.push(index);
        note_differences(a, b, path, paths);
        path.pop();
    }
}

fn parts(value: &Value) -> Vec<&Value> {
    match value {
        Value::Option(inner) => inner.as_deref().into_iter().collect(),
        Value::List(items) => items.iter().collect(),
        Value::Struct(fields) | Value::Variant(_, fields) => {
            fields.iter().map(|(_, value)| value).collect()
        }
        _ => Vec::new(),
    }
}
