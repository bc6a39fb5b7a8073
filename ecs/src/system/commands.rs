//! Changes to a world that wait for the next sync point.

mod batches;
mod param;
mod resources;

pub use param::Commands;

use std::hash::{BuildHasher, RandomState};
use std::mem::MaybeUninit;

use super::{BoxError, SystemOutput};
use crate::misuse::{Inserted, LookedUp, Stored, Taken, checked};
use crate::query::{Lanes, ParallelOutput};
use crate::{Bundle, Component, Entity, World};

/// A placeholder for the entity that a queued spawn will make. Later commands in the same buffer
/// can use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending {
    buffer: u64,
    index: u32,
}

/// The entity that a command acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// One that exists.
    Entity(Entity),
    /// One that an earlier command spawns.
    Pending(Pending),
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Pending> for Target {
    fn from(pending: Pending) -> Self {
        Self::Pending(pending)
    }
}

/// The entities spawned so far while a buffer is applied.
#[derive(Default)]
struct Spawned {
    entities: Vec<Entity>,
    /// The buffer and the lanes being applied, each with the index of its first entity.
    buffers: Vec<(u64, usize)>,
}

impl Spawned {
    #[inline]
    fn resolve(&self, target: Target) -> Result<Entity, BoxError> {
        match target {
            Target::Entity(entity) => Ok(entity),
            Target::Pending(Pending { buffer, index }) => {
                let first = self.buffers.iter().rfind(|&&(key, _)| key == buffer);
                first
                    .and_then(|&(_, first)| self.entities.get(first + index as usize).copied())
                    .ok_or_else(|| {
                        "a pending entity was used outside the buffer that spawned it".into()
                    })
            }
        }
    }
}

trait Command: FnOnce(&mut World, &mut Spawned) -> Result<(), BoxError> + Send + 'static {}

impl<C: FnOnce(&mut World, &mut Spawned) -> Result<(), BoxError> + Send + 'static> Command for C {}

/// Takes the command at `cursor` and advances past it. It runs the command, or drops it if there is
/// no world.
type Consume = unsafe fn(
    arena: *const u8,
    cursor: &mut usize,
    target: Option<(&mut World, &mut Spawned)>,
) -> Result<(), BoxError>;

/// A list of changes, applied in order. One aimed at an entity that has died is skipped.
pub struct CommandBuffer {
    /// Each command is a `Consume` followed by its closure, both unaligned.
    arena: Vec<MaybeUninit<u8>>,
    /// Where the commands that have not been consumed begin.
    cursor: usize,
    /// Distinguishes this buffer's [`Pending`] entities from other buffers'. It is random, but
    /// never affects a result.
    key: u64,
    spawns: u32,
    /// How many commands have been queued since it was last empty.
    pushed: usize,
    spawned: Spawned,
    lanes: Lanes<Self>,
}

impl Default for CommandBuffer {
    fn default() -> Self {
        let (arena, spawned, lanes) = Default::default();
        let key = RandomState::new().hash_one(0);
        Self { arena, cursor: 0, key, spawns: 0, pushed: 0, spawned, lanes }
    }
}

impl CommandBuffer {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether nothing is queued.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.cursor == self.arena.len()
    }

    #[inline]
    fn push<C: Command>(&mut self, command: C) {
        unsafe fn consume<C: Command>(
            arena: *const u8,
            cursor: &mut usize,
            target: Option<(&mut World, &mut Spawned)>,
        ) -> Result<(), BoxError> {
            // SAFETY: `push` wrote a `C` straight after this function's address. The cursor then
            // moves past it, so it is read only once.
            let command =
                unsafe { arena.add(*cursor + size_of::<Consume>()).cast::<C>().read_unaligned() };
            *cursor += size_of::<Consume>() + size_of::<C>();
            target.map_or(Ok(()), |(world, spawned)| command(world, spawned))
        }
        self.arena.reserve(size_of::<Consume>() + size_of::<C>());
        self.pushed += 1;
        // SAFETY: `reserve` made room for both values, and `consume` takes exactly one `C`.
        unsafe {
            self.write::<Consume>(consume::<C>);
            self.write(command);
        }
    }

    /// Moves a value to the end of the arena.
    ///
    /// # Safety
    /// The arena has room for it. Before the buffer is next used, the arena ends with a whole
    /// command: a [`Consume`], and all that it takes.
    #[inline]
    unsafe fn write<T>(&mut self, value: T) {
        let len = self.arena.len();
        // SAFETY: the caller made room for the value, and the write needs no alignment.
        unsafe {
            self.arena.as_mut_ptr().add(len).cast::<T>().write_unaligned(value);
            self.arena.set_len(len + size_of::<T>());
        }
    }

    /// Spawns an entity. Its id is given when the buffer is applied.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: checked!(B, Inserted<B>)) -> Pending {
        self.push(|world: &mut World, spawned: &mut Spawned| {
            // Push a placeholder first, so that later `Pending` indices stay right if a hook
            // panics.
            let index = spawned.entities.len();
            spawned.entities.push(Entity::DANGLING);
            spawned.entities[index] = world.spawn(bundle);
            Ok(())
        });
        self.spawns += 1;
        Pending { buffer: self.key, index: self.spawns - 1 }
    }

    /// Adds or replaces components.
    #[inline]
    pub fn insert<B: Bundle>(
        &mut self,
        target: impl Into<Target>,
        bundle: checked!(B, Inserted<B>),
    ) {
        self.queue_on([target.into()], |world, [entity]| world.insert(entity, bundle));
    }

    /// Adds or replaces one component.
    #[inline]
    pub fn insert_one<T: Component>(
        &mut self,
        target: impl Into<Target>,
        component: checked!(T, Stored<T>),
    ) {
        self.insert(target, (component,));
    }

    /// Removes those of the components `B` that the entity has.
    #[inline]
    pub fn remove<B: Bundle>(self: checked!(&mut Self, Taken<B>), target: impl Into<Target>) {
        self.queue_on([target.into()], |world, [entity]| world.remove::<B>(entity));
    }

    /// Removes one component, if the entity has it.
    #[inline]
    pub fn remove_one<T: Component>(
        self: checked!(&mut Self, LookedUp<T>),
        target: impl Into<Target>,
    ) {
        self.remove::<(T,)>(target);
    }

    /// Despawns an entity.
    #[inline]
    pub fn despawn(&mut self, target: impl Into<Target>) {
        self.queue_on([target.into()], |world, [entity]| world.despawn(entity));
    }

    /// Queues any change to the world. An error that it returns is reported as an error of the
    /// system.
    pub fn queue<O: SystemOutput>(
        &mut self,
        change: impl FnOnce(&mut World) -> O + Send + 'static,
    ) {
        self.queue_on([], |world, []| change(world));
    }

    /// Queues any change that needs some entities, which may be pending. It is skipped unless all
    /// of them are alive by then.
    #[inline]
    pub fn queue_on<const N: usize, O: SystemOutput>(
        &mut self,
        targets: [Target; N],
        change: impl FnOnce(&mut World, [Entity; N]) -> O + Send + 'static,
    ) {
        self.push(move |world: &mut World, spawned: &mut Spawned| {
            let mut entities = [Entity::DANGLING; N];
            for (entity, target) in entities.iter_mut().zip(targets) {
                *entity = spawned.resolve(target)?;
            }
            let alive = entities.iter().all(|&entity| world.contains(entity));
            if alive { change(world, entities).into_result() } else { Ok(()) }
        });
    }

    /// Applies every command, and returns the first error.
    ///
    /// If one panics, those after it stay queued.
    pub fn apply(&mut self, world: &mut World) -> Result<(), BoxError> {
        let mut first = None;
        self.apply_reporting(world, &mut |error| _ = first.get_or_insert(error));
        first.map_or(Ok(()), Err)
    }

    pub(crate) fn apply_reporting(&mut self, world: &mut World, report: &mut dyn FnMut(BoxError)) {
        self.apply_while(world, report, |_| true);
    }

    /// Applies commands until `may_go_on` returns false, and drops the rest.
    pub(crate) fn apply_while(
        &mut self,
        world: &mut World,
        report: &mut dyn FnMut(BoxError),
        may_go_on: impl Fn(&World) -> bool,
    ) {
        if self.spawned.buffers.is_empty() {
            self.spawned.buffers.push((self.key, 0));
        }
        while !self.is_empty() && may_go_on(world) {
            self.consume_next(Some(world)).unwrap_or_else(&mut *report);
        }
        self.clear();
    }

    #[inline]
    pub(crate) fn pushed(&self) -> usize {
        self.pushed
    }

    /// Moves the commands of `other` to the end. Its pending entities stay its own.
    fn append(&mut self, other: &mut Self) {
        let (key, has_pending, pushed) = (other.key, other.spawns != 0, self.pushed);
        if has_pending {
            self.push(move |_: &mut World, spawned: &mut Spawned| {
                spawned.buffers.push((key, spawned.entities.len()));
                Ok(())
            });
        }
        self.arena.extend_from_slice(&other.arena[other.cursor..]);
        if has_pending {
            self.push(|_: &mut World, spawned: &mut Spawned| {
                spawned.entities.truncate(spawned.buffers.pop().map_or(0, |(_, first)| first));
                Ok(())
            });
        }
        self.pushed = pushed + other.pushed;
        other.reset();
    }

    /// Drops every command unapplied.
    pub fn clear(&mut self) {
        while !self.is_empty() {
            _ = self.consume_next(None);
        }
        self.reset();
    }

    #[inline]
    fn consume_next(&mut self, world: Option<&mut World>) -> Result<(), BoxError> {
        let arena = self.arena.as_ptr().cast::<u8>();
        // SAFETY: the buffer is not empty, so the cursor is at a command that `push` wrote.
        unsafe {
            let consume = arena.add(self.cursor).cast::<Consume>().read_unaligned();
            consume(arena, &mut self.cursor, world.map(|world| (world, &mut self.spawned)))
        }
    }

    /// Forgets the commands, which have been consumed or moved.
    fn reset(&mut self) {
        self.arena.clear();
        self.spawned.entities.clear();
        self.spawned.buffers.clear();
        (self.cursor, self.spawns, self.pushed) = (0, 0, 0);
        self.key = self.key.wrapping_add(1);
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        self.clear();
    }
}

impl ParallelOutput for CommandBuffer {
    type Lane = Self;

    fn open(&mut self, count: usize) {
        self.lanes.first(count).for_each(Self::clear);
    }

    fn take(&self, index: usize) -> Self {
        self.lanes.take(index)
    }

    fn put(&self, index: usize, lane: Self) {
        self.lanes.put(index, lane);
    }

    fn close(&mut self, count: usize) {
        let mut lanes = std::mem::take(&mut self.lanes);
        lanes.first(count).filter(|lane| !lane.is_empty()).for_each(|lane| self.append(lane));
        self.lanes = lanes;
    }
}
