//! Handles a script's rename being undone while a scene is open.

use filbert_ecs::reflect::{Field, Shape};
use filbert_ecs::{Reflect, World};
use filbert_scene::{ScriptShapes, Scripts};

use super::{Renames, authored, class_of};
use crate::data::Data;
use crate::scene::prefab::items::ITEMS;
use crate::scene::{Scene, SceneComponent};

impl Scene {
    /// Prepares a scene that was captured from the world `old` for loading into `new`. Loading gave
    /// its values the names that `old` uses. If `new` has gone back to former names, the values get
    /// those names again.
    pub fn follow_renames(&mut self, old: &World, new: &World) {
        self.components_mut().for_each(|component| follow_component(component, old, new));
    }
}

fn follow_component(component: &mut SceneComponent, old: &World, new: &World) {
    let Some(before) = authored(old, &component.name) else { return };
    if component.name == Scripts::name() {
        let shapes = old.resource::<ScriptShapes>().filter(|it| it.has_former_names());
        if let Some((slots, (old, new))) =
            component.data.field_mut("slots").zip(shapes.zip(new.resource()))
        {
            follow_slots(slots, old, new);
        }
        return;
    }
    // Only a script's struct can change while the program runs.
    if before.type_id().is_some() {
        return;
    }
    let is_same = |it: &&_| {
        authored(old, filbert_ecs::ComponentInfo::name(it)).is_some_and(|it| it.id() == before.id())
    };
    if let Some(after) =
        authored(new, &component.name).or_else(|| new.components().iter().find(is_same))
    {
        component.name = after.name().to_owned().into();
        before
            .shape()
            .zip(after.shape())
            .inspect(|(old, new)| follow(&mut component.data, old, new));
    }
}

fn follow_slots(slots: &mut Data, old: &ScriptShapes, new: &ScriptShapes) {
    let follow_slot = |slot: &mut Data, class: &str| {
        let (class, before) = old.class(class)?;
        let (class, after) =
            new.class(class).or_else(|| old.former_names(class).find_map(|it| new.class(it)))?;
        slot.field_mut("class").into_iter().for_each(|it| *it = Data::String(class.into()));
        slot.field_mut("fields").into_iter().for_each(|fields| follow(fields, before, after));
        Some(class.to_owned())
    };
    match slots {
        Data::List(slots) => {
            for slot in slots {
                class_of(slot).map(str::to_owned).and_then(|class| follow_slot(slot, &class));
            }
        }
        Data::Variant(name, entries) if name == ITEMS => {
            for (key, patch) in entries {
                follow_slot(patch, key).into_iter().for_each(|class| *key = class.into());
            }
        }
        _ => {}
    }
}

fn follow(data: &mut Data, old: &Shape, new: &Shape) {
    let mut shape = new.clone();
    add_newer_names(&mut shape, old);
    Renames::NONE.apply(data, &shape);
}

/// Adds `old`'s names to `shape` as former names, wherever `old` had renamed something that `shape`
/// has under its earlier name.
fn add_newer_names(shape: &mut Shape, old: &Shape) {
    match (shape, old) {
        (Shape::List(item), Shape::List(old)) => add_newer_names(item, old),
        (Shape::Struct(shape), Shape::Struct(old)) => {
            for Field { name, former_names, shape, .. } in &mut shape.fields {
                if let Some(old) = old.field(name) {
                    former_names.push(old.name.clone());
                    add_newer_names(shape, &old.shape);
                }
            }
        }
        (Shape::Enum(shape), Shape::Enum(old)) => {
            for variant in &mut shape.variants {
                variant.former_names.extend(old.variant(&variant.name).map(|old| old.name.clone()));
            }
        }
        _ => {}
    }
}
