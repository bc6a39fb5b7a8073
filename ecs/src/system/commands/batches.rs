//! Commands that act on many entities. A batch's items are copied into the buffer when it is
//! queued, so its iterator may borrow from the system, and a steady frame allocates nothing.

use std::marker::PhantomData;

use super::{BoxError, CommandBuffer, Consume, Spawned, Target};
use crate::misuse::{Inserted, Taken, checked};
use crate::query::QueryFilter;
use crate::{Bundle, Entity, World};

/// What follows a batch's [`Consume`] in the arena. The items follow this.
struct Header<T> {
    run: fn(&mut World, &Spawned, Items<'_, T>) -> Result<(), BoxError>,
    count: usize,
}

/// Moves a batch's items out of the arena, and drops those that are left.
struct Items<'a, T> {
    next: *const T,
    count: usize,
    arena: PhantomData<&'a mut [T]>,
}

impl<T> Iterator for Items<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.count = self.count.checked_sub(1)?;
        let item = self.next;
        self.next = item.wrapping_add(1);
        // SAFETY: this iterator owns the items that `count` counted, which start at `item`. It has
        // moved past this one, so it is read only once.
        Some(unsafe { item.read_unaligned() })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.count, Some(self.count))
    }
}

impl<T> Drop for Items<'_, T> {
    fn drop(&mut self) {
        self.for_each(drop);
    }
}

/// A batch that is being written. Dropping this completes it, so that the buffer stays whole if the
/// iterator panics.
struct OpenBatch<'b, T> {
    buffer: &'b mut CommandBuffer,
    /// Where the header is in the arena.
    start: usize,
    header: Header<T>,
}

impl<T> Drop for OpenBatch<'_, T> {
    fn drop(&mut self) {
        self.buffer.pushed += self.header.count;
        // SAFETY: `push_batch` wrote a header at `start`, and the arena has only grown since.
        unsafe {
            let header = self.buffer.arena.as_mut_ptr().add(self.start).cast::<Header<T>>();
            header.write_unaligned(Header { ..self.header });
        }
    }
}

/// Calls `change` for each item whose entity is alive. One unknown [`Pending`](super::Pending)
/// entity does not stop the rest, as it would not if they were separate commands.
#[inline]
fn for_each_target<T>(
    spawned: &Spawned,
    items: impl Iterator<Item = (Target, T)>,
    mut change: impl FnMut(Entity, T),
) -> Result<(), BoxError> {
    let mut outcome = Ok(());
    for (target, item) in items {
        match spawned.resolve(target) {
            Ok(entity) => change(entity, item),
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

impl CommandBuffer {
    #[inline]
    fn push_batch<T: Send + Sync + 'static>(
        &mut self,
        items: impl Iterator<Item = T>,
        run: fn(&mut World, &Spawned, Items<'_, T>) -> Result<(), BoxError>,
    ) {
        unsafe fn consume<T>(
            arena: *const u8,
            cursor: &mut usize,
            target: Option<(&mut World, &mut Spawned)>,
        ) -> Result<(), BoxError> {
            let start = *cursor + size_of::<Consume>();
            let first = start + size_of::<Header<T>>();
            // SAFETY: `push_batch` wrote a header straight after this function's address, and then
            // `count` items. The cursor moves past them below, so `items` is their only owner.
            let (Header { run, count }, next) = unsafe {
                (arena.add(start).cast::<Header<T>>().read_unaligned(), arena.add(first).cast())
            };
            *cursor = first + count * size_of::<T>();
            let items = Items { next, count, arena: PhantomData };
            target.map_or(Ok(()), |(world, spawned)| run(world, spawned, items))
        }

        let expected = items.size_hint().0.saturating_mul(size_of::<T>());
        self.arena.reserve(expected.saturating_add(size_of::<(Consume, Header<T>)>()));
        let start = self.arena.len() + size_of::<Consume>();
        // SAFETY: `consume` takes a header and the items that it counts. The header counts none
        // until the batch is dropped, which is before the buffer can be used again. Each write
        // follows a `reserve` for it.
        unsafe {
            self.write::<Consume>(consume::<T>);
            self.write(Header { run, count: 0 });
            let mut batch = OpenBatch { buffer: self, start, header: Header { run, count: 0 } };
            items.for_each(|item| {
                batch.buffer.arena.reserve(size_of::<T>());
                batch.buffer.write(item);
                batch.header.count += 1;
            });
        }
    }

    /// Spawns an entity for each bundle. It is faster than a call for each, but gives no
    /// [`Pending`](super::Pending) entities.
    pub fn spawn_batch<B: Bundle>(
        self: checked!(&mut Self, Inserted<B>),
        bundles: impl IntoIterator<Item = B>,
    ) {
        self.push_batch(bundles.into_iter(), |world, _, bundles| {
            // Even an empty batch would make its table, and tables are in the hash.
            if bundles.count != 0 {
                world.spawn_batch(bundles);
            }
            Ok(())
        });
    }

    /// Inserts each bundle into its entity. Entities that have died are skipped.
    pub fn insert_batch<B: Bundle>(
        self: checked!(&mut Self, Inserted<B>),
        pairs: impl IntoIterator<Item = (impl Into<Target>, B)>,
    ) {
        let pairs = pairs.into_iter().map(|(target, bundle)| (target.into(), bundle));
        self.push_batch(pairs, |world, spawned, pairs| {
            for_each_target(spawned, pairs, |entity, bundle| _ = world.insert(entity, bundle))
        });
    }

    /// Removes the components `B` from each entity. Entities that have died are skipped.
    pub fn remove_batch<B: Bundle>(
        self: checked!(&mut Self, Taken<B>),
        targets: impl IntoIterator<Item = impl Into<Target>>,
    ) {
        self.push_batch(
            targets.into_iter().map(|it| (it.into(), ())),
            |world, spawned, targets| {
                for_each_target(spawned, targets, |entity, ()| _ = world.remove::<B>(entity))
            },
        );
    }

    /// Despawns each entity. Entities that have died are skipped.
    pub fn despawn_batch(&mut self, targets: impl IntoIterator<Item = impl Into<Target>>) {
        self.push_batch(
            targets.into_iter().map(|it| (it.into(), ())),
            |world, spawned, targets| {
                for_each_target(spawned, targets, |entity, ()| _ = world.despawn(entity))
            },
        );
    }

    /// Queues [`World::insert_all`], for the entities that pass `F` when it is applied.
    pub fn insert_all<F: QueryFilter + 'static>(
        self: checked!(&mut Self, F),
        bundle: impl Bundle + Clone,
    ) {
        self.queue(|world| world.insert_all::<F>(bundle));
    }

    /// Queues [`World::remove_all`], for the entities that pass `F` when it is applied.
    pub fn remove_all<F: QueryFilter + 'static, B: Bundle>(
        self: checked!(&mut Self, (F, Taken<B>)),
    ) {
        self.queue(|world| world.remove_all::<F, B>());
    }

    /// Queues [`World::despawn_all`], for the entities that pass `F` when it is applied.
    pub fn despawn_all<F: QueryFilter + 'static>(self: checked!(&mut Self, F)) {
        self.queue(|world| world.despawn_all::<F>());
    }
}
