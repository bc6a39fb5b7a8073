//! Exact copies of a world's state.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::mem::MaybeUninit;
use std::slice;
use std::sync::Arc;

use super::resources::Resource;
use super::{Caches, State, World, WorldId};
use crate::component::{ComponentId, ComponentInfo, Components, Role};
use crate::reflect::Encoder;
use crate::storage::{BlobVec, Tracking};
use crate::{Pool, WorldError};

/// Brings something that lives outside the state into snapshots.
#[derive(Clone)]
pub(super) struct SnapshotHook {
    /// Saves the outside state, and returns a function that restores it.
    save: Arc<dyn Fn(&World) -> Restorer + Send + Sync>,
    /// Rebuilds the outside state, in a world that has nothing saved.
    rebuild: Arc<dyn Fn(&mut World) + Send + Sync>,
}

type Restorer = Box<dyn Fn(&mut World) + Send + Sync>;

/// A world's state at one moment: entities and the order of future ids, components in table and row
/// order, change ticks, resources, waiting events, and each system's locals and last run.
///
/// Take one between frames. Queued commands are not in it.
pub struct Snapshot {
    state: State,
    components: Components,
    restorers: Vec<Restorer>,
}

impl Snapshot {
    /// The bytes that its entities and components take, without what they own on the heap.
    pub fn bytes(&self) -> usize {
        let tables = self.state.tables.as_slice().iter().map(super::stats::allocated_bytes);
        size_of_val(self.state.slots.as_slice()) + tables.sum::<usize>()
    }

    /// An estimate of the bytes that its components and resources own on the heap, from the size
    /// of their reflected fields in a sample of rows. What hooks have saved is not counted.
    pub fn heap_bytes(&self) -> usize {
        const SAMPLES: usize = 256;
        let mut encoded = Encoder::new();
        let mut estimate = |id: ComponentId, count: usize, item: &dyn Fn(usize) -> *mut u8| {
            let Some(reflector) = self.components[id].reflector() else { return 0 };
            let stride = count.div_ceil(SAMPLES).max(1);
            encoded.clear();
            for row in (0..count).step_by(stride) {
                // SAFETY: both loops below pass an `item` that gives an initialised value of the
                // type `id` for each row below `count`, and `&self` rules out writers.
                unsafe { reflector.encode(item(row).cast_const(), &mut encoded) };
            }
            encoded.as_bytes().len() * stride
        };
        let mut sum = 0;
        for table in self.state.tables.as_slice() {
            for (id, column) in table.columns().filter(|(_, column)| column.needs_drop()) {
                sum += estimate(id, table.len(), &|row| column.item(row));
            }
        }
        for values in self.state.resources.non_transient().chain(self.state.records.locals()) {
            sum += estimate(values.id(), values.len(), &|index| values.item(index));
        }
        sum
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot")
            .field("entities", &self.state.slots.alive())
            .finish_non_exhaustive()
    }
}

/// The description of a type that a snapshot or hash needs, or an error if the type is not
/// registered.
pub(super) fn described(
    components: &Components,
    id: ComponentId,
) -> Result<&ComponentInfo, WorldError> {
    match &components[id] {
        info if info.role() == Role::Undescribed => {
            Err(WorldError::Undescribed(info.name().into()))
        }
        info => Ok(info),
    }
}

/// Copies a column's values. Threads share a large column of plain data, since one core cannot use
/// all the memory's bandwidth.
///
/// # Safety
/// `source` points to `count` initialised values of `info`'s type that nothing is writing, and
/// `target` to separate, aligned room for as many.
unsafe fn copy_column(
    info: &ComponentInfo,
    source: *const u8,
    target: *mut u8,
    count: usize,
    pool: &Pool,
) {
    const BATCH_BYTES: usize = 128 << 10;
    const LEAST_SHARED_BYTES: usize = 4 * BATCH_BYTES;
    let size = info.layout().pad_to_align().size();
    if count * size < LEAST_SHARED_BYTES || pool.threads() == 1 || !info.is_plain_data() {
        // SAFETY: the caller guarantees `count` values at `source`, and room for them at `target`.
        return unsafe { info.copy_values(source, target, count) };
    }
    // SAFETY: the caller guarantees this many bytes at each address, that they don't overlap, and
    // that nothing else writes them. `MaybeUninit` allows padding and unwritten room.
    let (source, target): (&[MaybeUninit<u8>], &mut [MaybeUninit<u8>]) = unsafe {
        let bytes = count * size;
        (
            slice::from_raw_parts(source.cast(), bytes),
            slice::from_raw_parts_mut(target.cast(), bytes),
        )
    };
    pool.for_each_chunk_mut(target, BATCH_BYTES.next_multiple_of(size), |offset, batch| {
        let (source, count) = (source[offset..].as_ptr().cast(), batch.len() / size);
        // SAFETY: a batch is room for whole values, and the source has as many at the same offset.
        // Components are `Send + Sync`, so any thread may copy them.
        unsafe { info.copy_values(source, batch.as_mut_ptr().cast(), count) }
    });
}

impl State {
    /// `components` is the registry that this state was built with. The caller must have access to
    /// the whole state.
    fn copy(&self, components: &Components, pool: &Pool) -> Result<Self, WorldError> {
        for table in self.tables.as_slice().iter().filter(|table| table.len() != 0) {
            table.components().iter().try_for_each(|&id| described(components, id).map(drop))?;
        }
        let copy = |values: &BlobVec| {
            let mut copy = BlobVec::new(&components[values.id()]);
            if values.len() != 0 {
                let info = described(components, values.id())?;
                // SAFETY: `values` and `copy` both hold the type that `info` describes. `values`
                // has `len` initialised values, and `copy_values` initialises as many at `target`.
                let Ok(()) = unsafe {
                    copy.extend_with::<Infallible>(values.len(), |target| {
                        info.copy_values(values.item(0), target, values.len());
                        Ok(())
                    })
                };
            }
            Ok(copy)
        };
        Ok(Self {
            resources: self.resources.copy_with(copy)?,
            channels: self.channels.copy_with(copy)?,
            records: self.records.copy_with(copy)?,
            // SAFETY: `copy_with` passes a column's `count` values and room for as many, and
            // `copy_column` writes that many of the same type.
            tables: unsafe {
                self.tables.copy_with(components, |id, source, target, count| {
                    copy_column(&components[id], source, target, count, pool);
                })
            },
            slots: self.slots.clone(),
            tick: self.tick,
        })
    }
}

impl World {
    /// Copies the state. It fails, naming the type, if anything in it has not been registered.
    pub fn snapshot(&self) -> Result<Snapshot, WorldError> {
        let state = self.state.copy(&self.components, self.pool())?;
        let restorers = self.hooks.on_snapshot.iter().map(|hook| (hook.save)(self)).collect();
        Ok(Snapshot { state, components: self.components.clone(), restorers })
    }

    /// Returns to a snapshot of this world, or of one that registered its types in the same order.
    /// Running on from there gives the same results, bit for bit, as it did the first time.
    ///
    /// Transient resources, hooks and the pool stay. [`Scratch`](crate::Scratch) values are reset.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), WorldError> {
        let mut state = snapshot.state.copy(&snapshot.components, self.pool())?;
        self.components
            .merge(&snapshot.components)
            .map_err(|info| WorldError::ForeignSnapshot(info.name().into()))?;
        for info in self.components.iter() {
            for tracking in [Tracking::Changed, Tracking::Added] {
                if info.tracks(tracking) {
                    state.tables.track(info.id(), tracking, state.tick);
                }
            }
        }
        self.replace_state(state);
        snapshot.restorers.iter().for_each(|restore| restore(self));
        self.migrate_redefined();
        Ok(())
    }

    /// `state` must use this world's component ids, and have every change tick that this world
    /// tracks.
    pub(super) fn replace_state(&mut self, mut state: State) {
        self.hooks.log_only(state.channels.logged());
        state.tables.advance_versions_past(&self.state.tables);
        state.resources.take_transient_from(&mut self.state.resources, state.tick);

        // Dropping the old state runs users' code, so it comes after everything is consistent.
        let old =
            (std::mem::replace(&mut self.state, state), std::mem::take::<Caches>(&mut self.caches));
        (self.id, self.epoch) = (WorldId::default(), self.epoch + 1);
        (self.exclusive_system, self.new_readers) = Default::default();
        self.hooks.discard_queued();
        self.mark_linked_entities();
        drop(old);
    }

    /// Makes each [`on_snapshot`](Self::on_snapshot) hook rebuild its state from the components.
    pub(super) fn rebuild_outside_state(&mut self) {
        self.hooks.on_snapshot.clone().iter().for_each(|hook| (hook.rebuild)(self));
    }

    /// An independent world with the same state, types, hooks and pool, but no transient
    /// resources unless [asked for](Self::clone_into_forks). The same schedule, or a new one with the same systems, continues it exactly.
    pub fn fork(&self) -> Result<Self, WorldError> {
        let state = self.state.copy(&self.components, self.pool())?;
        let mut fork = Self::from_parts(state, self.components.clone(), self.hooks.duplicate());
        (fork.pool, fork.simd) = (self.pool.clone(), self.simd.clone());
        self.hooks.on_fork.iter().for_each(|hook| hook(self, &mut fork));
        fork.rebuild_outside_state();
        Ok(fork)
    }

    /// Has each [`fork`](Self::fork) get a clone of the transient resource `T`, if this world has
    /// one. Snapshots and hashes still leave it out.
    pub fn clone_into_forks<T: Clone + Send + Sync + 'static>(&mut self) {
        self.hooks.on_fork.push(|world, fork| {
            if let Some(resource) = world.resource::<T>() {
                fork.insert_transient(resource.clone());
            }
        });
    }

    /// Brings something outside the state, such as a physics solver, into snapshots: `save` runs
    /// with each, and `restore` is given its result after each restore.
    ///
    /// What is saved need not be `Send`. In a fork, or on another thread than it was saved on,
    /// `restore` gets `None`, and should rebuild from the components.
    pub fn on_snapshot<S: 'static>(
        &mut self,
        save: impl Fn(&Self) -> S + Send + Sync + 'static,
        restore: impl Fn(&mut Self, Option<&S>) + Send + Sync + 'static,
    ) {
        let id = self.components.id_or_add::<S>();
        let (info, restore) = (self.components[id].clone(), Arc::new(restore));
        let rebuild = restore.clone();
        self.hooks.on_snapshot.push(SnapshotHook {
            save: Arc::new(move |world| {
                let (saved, restore) = (Resource::non_send(&info, save(world)), restore.clone());
                Box::new(move |world| restore(world, saved.get()))
            }),
            rebuild: Arc::new(move |world| rebuild(world, None)),
        });
    }
}
