//! Adding, removing and pausing an entity's scripts.

use filbert_ecs::prelude::*;
use filbert_scene::{ScriptSlot, Scripts};

use crate::ScriptApi;

/// One script: its class, and how many of that class come before it on the entity.
#[derive(Clone, Default, PartialEq, Reflect)]
pub(super) struct Address {
    pub entity: Entity,
    class: String,
    nth: u32,
}

impl Address {
    fn slot<'w>(&self, world: &'w World) -> Option<&'w ScriptSlot> {
        let scripts = world.get::<Scripts>(self.entity)?;
        Some(&scripts.slots[self.index(scripts)?])
    }

    fn index(&self, scripts: &Scripts) -> Option<usize> {
        let alike = scripts.slots.iter().enumerate().filter(|(_, slot)| slot.class == self.class);
        alike.map(|(index, _)| index).nth(self.nth as usize)
    }

    /// Returns whether there is such a slot.
    fn edit(&self, world: &mut World, edit: impl FnOnce(&mut Vec<ScriptSlot>, usize)) -> bool {
        let index = world.get(self.entity).and_then(|scripts| self.index(scripts));
        let scripts = index.and_then(|_| world.get_mut::<Scripts>(self.entity));
        scripts.zip(index).map(|(scripts, index)| edit(&mut scripts.slots, index)).is_some()
    }
}

pub(super) fn add(api: &mut ScriptApi) {
    api.add_undeclared("Script.Add", add_slot)
        .add_undeclared("Script.Remove", |world: &mut World, script: Address| {
            script.edit(world, |slots, index| drop(slots.remove(index)))
        })
        .add_undeclared("Script.IsEnabled", |world: &mut World, script: Address| {
            script.slot(world).is_some_and(|slot| slot.enabled)
        })
        .add_undeclared("Script.SetEnabled", |world: &mut World, script: Address, on: bool| {
            // Setting it to what it is, every frame, must not count as an edit.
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
