//! Commands for resources and events.

use super::CommandBuffer;
use crate::misuse::{Resource, checked};
use crate::{Component, World};

impl CommandBuffer {
    /// Queues [`World::insert_resource`].
    pub fn insert_resource<R: Component>(&mut self, value: R) {
        self.queue(|world| world.insert_resource(value));
    }

    /// Queues [`World::init_resource`].
    pub fn init_resource<R: Component + Default>(&mut self) {
        self.queue(|world| _ = world.init_resource::<R>());
    }

    /// Drops a resource, if the world has it by then.
    pub fn remove_resource<R: Component>(self: checked!(&mut Self, Resource<R>)) {
        self.queue(|world| _ = world.remove_resource::<R>());
    }

    /// Queues [`World::send`]. An [`EventWriter`](crate::EventWriter) sends at once, but makes the
    /// systems that take it run one after another.
    pub fn send<E: Component>(&mut self, event: E) {
        self.queue(|world: &mut World| world.send(event));
    }
}
