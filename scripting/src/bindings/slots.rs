//! Adding, removing and disabling an entity's scripts.

use filbert_ecs::prelude::*;
use filbert_scene::{ScriptSlot, Scripts};

use crate::ScriptApi;

/// Identifies one script slot: its entity, its class, and how many slots of that class precede it.
#[derive(Clone, Default, PartialEq, Reflect)]
#[reflect(name = "Address")]
pub(super) struct SlotAddress {
    pub entity: Entity,
    class: String,
    nth: u32,
}

impl SlotAddress {
    fn slot<'w>(&self, world: &'w World) -> Option<&'w ScriptSlot> {
        let scripts = world.get::<Scripts>(self.entity)?;
        Some(&scripts.slots[self.index(scripts)?])
    }

    fn index(&self, scripts: &Scripts) -> Option<usize> {
        let alike = scripts.slots.iter().enumerate().filter(|(_, slot)| slot.class == self.class);
        alike.map(|(index, _)| index).nth(self.nth as usize)
    }

    /// Edits the entity's slots, given this slot's index. Returns whether the slot exists.
    fn edit(&self, world: &mut World, edit: impl FnOnce(&mut Vec<ScriptSlot>, usize)) -> bool {
        let index = world.get(self.entity).and_then(|scripts| self.index(scripts));
        let scripts = index.and_then(|_| world.get_mut::<Scripts>(self.entity));
        scripts.zip(index).map(|(scripts, index)| edit(&mut scripts.slots, index)).is_some()
    }
}

pub(super) fn add(api: &mut ScriptApi) {
    api.add_undeclared("Script.Add", add_slot)
        .add_undeclared("Script.Remove", |world: &mut World, script: SlotAddress| {
            script.edit(world, |slots, index| drop(slots.remove(index)))
        })
        .add_undeclared("Script.IsEnabled", |world: &mut World, script: SlotAddress| {
            script.slot(world).is_some_and(|slot| slot.enabled)
        })
        .add_undeclared("Script.SetEnabled", |world: &mut World, script: SlotAddress, on: bool| {
            // Setting the current value every frame must not mark the component as changed.
            script.slot(world).is_some_and(|slot| slot.enabled != on)
                && script.edit(world, |slots, index| slots[index].enabled = on)
        });
}

fn add_slot(
    world: &mut World,
    entity: Entity,
    class: String,
) -> Result<(), filbert_ecs::WorldError> {
    match world.get_mut::<Scripts>(entity) {
        Some(scripts) => scripts.slots.push(ScriptSlot::new(class)),
        None => world.insert_one(entity, Scripts::single(ScriptSlot::new(class)))?,
    }
    Ok(())
}
