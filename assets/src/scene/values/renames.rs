//! Replaces former names with present ones, in values and in overrides of them.

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Field, Shape};
use filbert_scene::{ScriptShapes, ScriptSlot};

use super::class_of;
use crate::data::{Data, DataFields};
use crate::scene::prefab::items::{ADDED, ITEMS, RECORD};

#[derive(Clone, Copy)]
pub struct Renames<'w> {
    /// The script classes' shapes. This is `None` unless some script has a former name.
    scripts: Option<&'w ScriptShapes>,
}

impl<'w> Renames<'w> {
    /// Renames that ignore script classes, for values that hold no script's slot.
    pub const NONE: Self = Self { scripts: None };

    pub fn of(world: &'w World) -> Self {
        Self { scripts: world.resource::<ScriptShapes>().filter(|it| it.has_former_names()) }
    }

    /// Whether scripts' values need renaming here. Components resolve their former names
    /// themselves, but a script's slot stores whatever names it is given.
    pub fn affect_scripts(self) -> bool {
        self.scripts.is_some()
    }

    pub fn apply(self, data: &mut Data, shape: &Shape) {
        match (data, shape) {
            (Data::Option(Some(inner)), Shape::Option(shape)) => self.apply(inner, shape),
            (data, Shape::Option(shape)) => self.apply(data, shape),
            (data @ (Data::Struct(_) | Data::Variant(..)), Shape::Struct(known)) => {
                if known.name == ScriptSlot::name() {
                    self.slot(data, None);
                }
                match data {
                    Data::Struct(fields) => self.fields(fields, &known.fields),
                    Data::Variant(name, fields) if name == ADDED => {
                        self.fields(fields, &known.fields);
                    }
                    _ => {}
                }
            }
            (Data::Variant(name, fields), Shape::Enum(shape)) => {
                if let Some(variant) = shape.variant(name) {
                    name.clone_from(&variant.name);
                    self.fields(fields, &variant.fields);
                }
            }
            (Data::List(items), Shape::List(item) | Shape::Array(item, _)) => {
                items.iter_mut().for_each(|data| self.apply(data, item));
            }
            (Data::Variant(name, entries), Shape::List(item) | Shape::Array(item, _))
                if name == ITEMS =>
            {
                let is_slot = matches!(&**item, Shape::Struct(it) if it.name == ScriptSlot::name());
                for index in 0..entries.len() {
                    let (key, patch) = &mut entries[index];
                    self.apply(patch, if key == RECORD { shape } else { item });
                    if is_slot && let Some(class) = self.slot(patch, Some(key)) {
                        rename(entries, index, class);
                    }
                }
            }
            _ => {}
        }
    }

    fn fields(self, fields: &mut DataFields, known: &[Field]) {
        for index in 0..fields.len() {
            let name = &fields[index].0;
            // If several fields have this former name, it is left as it is, so that each of them
            // finds the value.
            let mut successors = known.iter().filter(|it| it.former_names.contains(name));
            let former = || successors.next().filter(|_| successors.next().is_none());
            let Some(field) = known.iter().find(|it| it.name == *name).or_else(former) else {
                continue;
            };
            if field.name != *name {
                rename(fields, index, &field.name);
            }
            self.apply(&mut fields[index].1, &field.shape);
        }
    }

    /// Updates a slot, or an override of the slot called `key`, and returns the present name of
    /// the class that `key` names.
    fn slot(self, slot: &mut Data, key: Option<&str>) -> Option<&'w str> {
        let scripts = self.scripts?;
        let (own, by_key) = (class_of(slot), key.and_then(|key| scripts.class(key)));
        if let Some((class, shape)) = own.map_or(by_key, |own| scripts.class(own)) {
            slot.field_mut("class").into_iter().for_each(|it| *it = Data::String(class.into()));
            slot.field_mut("fields").into_iter().for_each(|fields| self.apply(fields, shape));
        }
        by_key.map(|(class, _)| class)
    }
}

/// Renames the field at `index`, unless another field has that name already. A value under the
/// current name takes precedence over one under a former name.
fn rename(fields: &mut DataFields, index: usize, name: &str) {
    if fields.iter().all(|(other, _)| other != name) {
        fields[index].0 = name.to_owned().into();
    }
}
