//! Tells scripts of events, by calling their methods by name.

use filbert_ecs::reflect::{Encoder, Reflect};
use filbert_ecs::{Entity, World};

use crate::Scripts;
use crate::script_api::{Callback, ScriptApi};

/// The label of the systems that call scripts, for ordering others around them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, filbert_ecs::SystemSet)]
pub struct RunScripts;

/// A batch of calls to entities' scripts, such as `OnCollisionEnter`, made in one call into .NET.
///
/// Each call goes to every running script on the entity that has a `void` method of that name,
/// taking either nothing or the argument. [`Callback`] has an example.
#[derive(Debug, Default)]
pub struct Callbacks {
    calls: Encoder,
    argument: Encoder,
}

impl Callbacks {
    /// Adds a call to a callback that has no argument.
    pub fn queue(&mut self, world: &World, entity: Entity, callback: Callback) {
        self.add(world, entity, callback.name);
    }

    /// Adds a call to a callback, with its argument.
    pub fn queue_with<T: Reflect>(
        &mut self,
        world: &World,
        entity: Entity,
        callback: Callback<T>,
        argument: &T,
    ) {
        self.add_with(world, entity, callback.name, argument);
    }

    /// Like [`queue`](Self::queue), for a method that has no [`Callback`], such as one whose name
    /// comes from a file.
    pub fn add(&mut self, world: &World, entity: Entity, method: &str) {
        self.argument.clear();
        self.push(world, entity, method, "");
    }

    /// Like [`add`](Self::add), with an argument. That is an `Entity`, a `String`, or a struct that
    /// C# knows: see [`ScriptApi::add_type`].
    pub fn add_with<T: Reflect>(
        &mut self,
        world: &World,
        entity: Entity,
        method: &str,
        argument: &T,
    ) {
        if world.has::<Scripts>(entity) {
            self.argument.clear();
            argument.encode(&mut self.argument);
            self.push(world, entity, method, &T::name());
        }
    }

    /// Makes the calls in order, and empties the batch. Calls to an entity that has been destroyed
    /// by then are skipped. If this runs inside a call from a script, the calls are deferred to the
    /// end of that script's stage.
    pub fn run(&mut self, world: &mut World) {
        if !self.calls.as_bytes().is_empty()
            && let Some(deliver) = world.resource().and_then(ScriptApi::callback_handler)
        {
            deliver(world, self.calls.as_bytes());
        }
        self.calls.clear();
    }

    fn push(&mut self, world: &World, entity: Entity, method: &str, argument_type: &str) {
        if world.has::<Scripts>(entity) {
            entity.encode(&mut self.calls);
            self.calls.text(method);
            self.calls.text(argument_type);
            self.calls.length(self.argument.as_bytes().len());
            self.calls.bytes(self.argument.as_bytes());
        }
    }
}
