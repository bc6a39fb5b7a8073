//! Retargeting's special cases for `Scripts`, whose slots have classes and fields of their own.

use filbert_ecs::reflect::{Reflect, Shape};
use filbert_scene::Scripts;

use super::{items, patch};
use crate::data::{Data, DataFields};
use crate::scene::SceneComponent;
use crate::scene::values::{Normalizer, class_of};

/// Whether a component overrides a script by its index alone, as format version 2 did.
pub fn has_script_by_index(component: &SceneComponent) -> bool {
    let slots = component.data.field("slots").filter(|_| component.name == Scripts::name());
    let entries = slots.and_then(items::entries).filter(|all| !all.iter().any(items::is_record));
    entries.is_some_and(|all| all.iter().any(|(key, _)| key.parse::<usize>().is_ok()))
}

/// Removes and returns the overrides by index whose script at that index has none of their fields.
/// The prefab may have been reordered by hand, so they must not be given that script's name.
pub fn take_misplaced(
    normalizer: &Normalizer<'_>,
    name: &str,
    data: &mut Data,
    base: &Data,
) -> DataFields {
    let classes = normalizer.script_shapes().filter(|_| name == Scripts::name());
    let slots = base.field("slots").map_or(&[][..], Data::items);
    let (Some(classes), Some(Data::Variant(_, entries))) = (classes, data.field_mut("slots"))
    else {
        return DataFields::new();
    };
    if entries.iter().any(items::is_record) {
        return DataFields::new();
    }
    let is_misplaced = |(key, patch): &mut (patch::Key, Data)| {
        let slot = key.parse().ok().and_then(|index: usize| slots.get(index));
        let class = slot.and_then(class_of).and_then(|class| classes.class(class));
        let fields = patch.field("fields").map_or(&[][..], Data::fields);
        matches!(class, Some((_, Shape::Struct(shape)))
                if !fields.is_empty() && fields.iter().all(|(name, _)| shape.field(name).is_none()))
    };
    entries.extract_if(.., is_misplaced).collect()
}

/// Describes each overridden field that its script no longer has.
pub fn lost_fields(normalizer: &Normalizer<'_>, name: &str, data: &Data) -> Vec<String> {
    let slots = data.field("slots").filter(|_| name == Scripts::name());
    let Some((slots, classes)) = slots.zip(normalizer.script_shapes()) else { return Vec::new() };
    let mut lost = Vec::new();
    for (key, patch) in items::entries(slots).into_iter().flat_map(items::overriding) {
        let Some((class, Shape::Struct(shape))) = classes.class(class_of(patch).unwrap_or(key))
        else {
            continue;
        };
        for (name, value) in patch.field("fields").map_or(&[][..], Data::fields) {
            if shape.field(name).is_none() && !patch::is_removed(value) {
                lost.push(format!("field `{name}` in its script `{class}`"));
            }
        }
    }
    lost
}
