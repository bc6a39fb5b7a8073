//! A command buffer as a system parameter.

use std::ops::{Deref, DerefMut};

use super::CommandBuffer;
use crate::World;
use crate::access::Access;
use crate::query::ParallelOutput;
use crate::system::{BoxError, Context, ParamError, Setup, SystemParam};

/// A system's [`CommandBuffer`].
///
/// Buffers are applied in their systems' order, at the end of the stage or at a
/// [`SyncPoint`](crate::SyncPoint).
pub struct Commands<'w>(&'w mut CommandBuffer);

impl Deref for Commands<'_> {
    type Target = CommandBuffer;

    #[inline]
    fn deref(&self) -> &CommandBuffer {
        self.0
    }
}

impl DerefMut for Commands<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut CommandBuffer {
        self.0
    }
}

impl ParallelOutput for Commands<'_> {
    type Lane = CommandBuffer;

    fn open(&mut self, count: usize) {
        self.0.open(count);
    }

    fn take(&self, index: usize) -> CommandBuffer {
        self.0.lanes.take(index)
    }

    fn put(&self, index: usize, lane: CommandBuffer) {
        self.0.put(index, lane);
    }

    fn close(&mut self, count: usize) {
        self.0.close(count);
    }
}

// SAFETY: `get` borrows only the system's own buffer, and nothing from the world.
unsafe impl SystemParam for Commands<'_> {
    type State = CommandBuffer;
    type Item<'w> = Commands<'w>;

    fn init(setup: &mut Setup<'_>) -> Result<CommandBuffer, ParamError> {
        setup.add(Access { has_commands: true, ..Access::default() }).map(|()| CommandBuffer::new())
    }

    #[inline]
    unsafe fn get<'w>(
        buffer: &'w mut CommandBuffer,
        _: &Context<'w>,
    ) -> Result<Commands<'w>, ParamError> {
        Ok(Commands(buffer))
    }

    fn apply(buffer: &mut CommandBuffer, world: &mut World, report: &mut dyn FnMut(BoxError)) {
        if !buffer.is_empty() {
            match world.hooks.queue.collector() {
                Some(queue) => queue.append(buffer),
                None => buffer.apply_reporting(world, report),
            }
        }
    }
}
