//! Applies the commands that hooks and observers queue, and stops any that never end.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::World;
use crate::system::BoxError;
use crate::{CommandBuffer, Entity};

/// The default of [`World::set_hook_command_limit`].
const DEFAULT_LIMIT: usize = 1 << 22;

/// How many more commands are allowed for each entity, and for each command of the first round.
const ALLOWED_FOR_EACH: usize = 16;

/// Hooks or observers kept queuing commands that set each other off, so the rest were dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "hooks or observers queued more than {limit} commands that set each other off, so the rest \
     were dropped; break the cycle, or call `World::set_hook_command_limit`"
)]
#[non_exhaustive]
pub struct EndlessCommands {
    /// The limit that applied, which depends on the size of the world.
    pub limit: usize,
}

pub(crate) struct HookQueue {
    pub(super) commands: Box<CommandBuffer>,
    /// Swapped with `commands` for each round, so that neither is allocated again. It is `None`
    /// during a flush.
    spare: Option<Box<CommandBuffer>>,
    /// A flush holds a clone of this while it runs. Unlike a flag, the count goes back down even if
    /// a command has swapped the world for another.
    flushing: Arc<()>,
    limit: usize,
    /// How many more commands the present flush may queue, counting from the start of its round.
    allowance: usize,
    is_collecting: bool,
}

impl Default for HookQueue {
    fn default() -> Self {
        let (commands, spare, flushing) = Default::default();
        Self { commands, spare, flushing, limit: DEFAULT_LIMIT, allowance: 0, is_collecting: false }
    }
}

impl HookQueue {
    /// An empty queue with the same limit, for a fork.
    pub(super) fn duplicate(&self) -> Self {
        Self { limit: self.limit, ..Self::default() }
    }

    /// Drops every command, including those that a panic has left in its round.
    pub(super) fn clear(&mut self) {
        self.commands.clear();
        self.spare = None;
    }

    /// Queues the despawning of an entity whose target is being despawned. It does not count against
    /// the limit, since it uses up a link.
    pub fn despawn(&mut self, entity: Entity) {
        self.commands.despawn(entity);
        self.allowance = self.allowance.saturating_add(1);
    }

    /// Inside [`World::collect_commands`], the buffer that takes the commands.
    #[inline]
    pub fn collector(&mut self) -> Option<&mut CommandBuffer> {
        self.is_collecting.then_some(&mut self.commands)
    }

    fn is_overdrawn(&self) -> bool {
        self.commands.pushed() > self.allowance
    }
}

impl World {
    /// Sets how many commands may follow from the first ones that hooks and observers queue in one
    /// operation. Past that, the rest are dropped with the error [`EndlessCommands`].
    ///
    /// The default is 4,194,304. Whatever it is, 16 more are allowed for each entity, and for each
    /// of the first commands.
    pub fn set_hook_command_limit(&mut self, limit: usize) {
        self.hooks.queue.limit = limit;
    }

    /// Takes the errors of hooks' commands, and those that [`trigger`](Self::trigger) has not
    /// returned. A schedule reports them itself, so call this only in a world that runs none.
    pub fn take_hook_errors(&mut self) -> Vec<BoxError> {
        std::mem::take(&mut self.hooks.errors)
    }

    /// Calls `apply`, during which [`Commands`](crate::Commands) move to the hooks' queue rather
    /// than being applied.
    #[inline]
    pub(crate) fn collect_commands(&mut self, apply: impl FnOnce(&mut Self)) {
        self.hooks.queue.is_collecting = true;
        apply(self);
        self.hooks.queue.is_collecting = false;
    }

    /// Applies what hooks and observers have queued, unless a caller is already doing so.
    #[inline]
    pub(crate) fn flush_hooks(&mut self) {
        let queue = &self.hooks.queue;
        if !queue.commands.is_empty() && Arc::strong_count(&queue.flushing) == 1 {
            self.apply_rounds();
        }
    }

    /// Commands that are queued meanwhile wait for the next round rather than nesting, so a chain of
    /// any length needs no stack.
    #[inline(never)]
    fn apply_rounds(&mut self) {
        let (entities, queue) = (self.len(), &mut self.hooks.queue);
        let _flushing = queue.flushing.clone();
        let first = queue.commands.pushed();
        let limit = queue.limit.saturating_add((entities + first).saturating_mul(ALLOWED_FOR_EACH));
        queue.allowance = limit.saturating_add(first);

        // After a panic, the spare buffer still holds the rest of that round.
        let (mut round, mut errors) = (queue.spare.take().unwrap_or_default(), Vec::new());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            while !round.is_empty() || !self.hooks.queue.commands.is_empty() {
                let queue = &mut self.hooks.queue;
                if queue.is_overdrawn() {
                    queue.commands.clear();
                    return errors.push(EndlessCommands { limit }.into());
                } else if round.is_empty() {
                    queue.allowance -= queue.commands.pushed();
                    std::mem::swap(&mut round, &mut queue.commands);
                }
                // Checking after each command bounds the memory of a chain that branches.
                let may_go_on = |world: &World| !world.hooks.queue.is_overdrawn();
                round.apply_while(self, &mut |error| errors.push(error), may_go_on);
            }
        }));
        self.hooks.queue.spare = Some(round);
        self.hooks.errors.append(&mut errors);
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }
}
