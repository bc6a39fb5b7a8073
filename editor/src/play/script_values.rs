//! The current values in the selected entity's running scripts, for the inspector.

use std::collections::HashSet;

use filbert::App;
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::{Name, Shape, Value};
use filbert::scene::{ScriptSlot, Scripts, Time};
use filbert::scripting::{CallError, ScriptObject};

use crate::Selection;

/// A transient resource of the playing world.
#[derive(Default)]
pub(crate) struct ScriptValues {
    /// The entity, frame and epoch that were last read.
    read_at: Option<(Entity, u64, u64)>,
    /// Each script's slot as of that read, and the values of its members.
    scripts: Vec<(ScriptSlot, Value)>,
    /// The getters that have thrown, by class and member. They are not called again, so that one
    /// which hangs doesn't stall every frame.
    failed: HashSet<(String, Name)>,
}

impl ScriptValues {
    /// The current values of one of the selected entity's scripts. Edits that the script has not
    /// received yet take precedence.
    pub fn values(world: &World, slot: &ScriptSlot) -> Option<Value> {
        let scripts = &world.resource::<Self>()?.scripts;
        let (then, running) = scripts.iter().find(|(then, _)| then.class == slot.class)?;
        let is_edited = |(name, value): &&(Name, Value)| then.field(name) != Some(value);
        let edits = slot.fields.fields().iter().filter(is_edited);
        Some(Value::Struct(edits.chain(running.fields()).cloned().collect()))
    }
}

/// Reads the members of the selected entity's scripts, unless they were read in this frame already.
pub(super) fn refresh(app: &mut App, selection: &Selection) {
    let (Some(assembly), world) = (app.engine().scripts().cloned(), &mut app.world) else { return };
    let frame = world.resource::<Time>().map_or(0, Time::frame);
    let now = selection.entity(world).map(|entity| (entity, frame, world.epoch()));
    let mut running = world.remove_resource::<ScriptValues>().unwrap_or_default();
    // Reading a member starts any script that is waiting to start, and only a frame should do that.
    // So nothing is read before the first frame.
    if std::mem::replace(&mut running.read_at, now) != now && frame > 0 {
        let scripts = now.and_then(|(entity, ..)| Some((entity, world.get::<Scripts>(entity)?)));
        let (entity, slots) =
            scripts.map(|(entity, it)| (entity, it.slots.clone())).unwrap_or_default();
        running.scripts.clear();
        // Two scripts of one class can't be told apart by name, so they show their saved values.
        for slot in
            slots.iter().filter(|a| slots.iter().filter(|b| a.class == b.class).count() == 1)
        {
            let Some(class) = assembly.class(&slot.class) else { continue };
            let Shape::Struct(shape) = &class.shape else { continue };
            let script = ScriptObject::script(entity, &slot.class);
            let mut values = Vec::new();
            for field in shape.fields.iter().chain(class.properties.iter().map(|it| &it.field)) {
                let key = (slot.class.clone(), field.name.clone());
                match (!running.failed.contains(&key)).then(|| script.get(world, &field.name)) {
                    Some(Ok(value)) => values.push((key.1, value)),
                    Some(Err(CallError::Exception(error))) => {
                        log::warn!("{}.{} is not shown: {error}", key.0, key.1);
                        running.failed.insert(key);
                    }
                    _ => {}
                }
            }
            if !values.is_empty() {
                running.scripts.push((slot.clone(), Value::Struct(values)));
            }
        }
    }
    world.insert_transient(running);
}
