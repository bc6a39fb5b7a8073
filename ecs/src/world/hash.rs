//! A hash of a world's state, for checking that two runs agree.
//!
//! The state is cut into parts. Each part's hash is mixed with a key that says which part it is,
//! and the results are summed. So neither the order of registration nor the thread that hashes a
//! part can matter. New state joins the hash with one call of [`StateHasher::add`].
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use super::snapshot::described;
use super::{State, World};
use crate::WorldError;
use crate::component::{ComponentId, ComponentInfo, Components};
use crate::reflect::{Digest, Encoder, mix};
use crate::storage::{BlobVec, Column, Slot, Table};

/// A column is hashed in batches of this many rows, at any thread count.
const BATCH_ROWS: usize = 8192;

/// Columns that take fewer bytes than this in all are hashed before a thread could wake.
const PARALLEL_BYTES: usize = 1 << 20;

/// Names a part of the state, in a way that is the same in every process.
#[derive(Clone, Copy)]
pub(crate) struct HashKey(u64);

impl HashKey {
    #[inline]
    pub fn new(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }

    /// The key of a numbered part within this one.
    #[inline]
    pub fn at(self, index: usize) -> Self {
        Self(mix(self.0, index as u64))
    }

    /// The key of a named part within this one.
    #[inline]
    pub fn named(self, name: &str) -> Self {
        Self(mix(self.0, Self::new(name).0))
    }
}

/// Sums the hashes of parts of the state. The caller must have access to the whole world.
pub(crate) struct StateHasher<'w> {
    pub components: &'w Components,
    /// The digest of no bytes.
    digest: Digest,
    out: Encoder,
    sum: u64,
}

impl<'w> StateHasher<'w> {
    fn new(world: &'w World) -> Self {
        let digest = Digest::new(world.simd_level());
        Self { components: &world.components, digest, out: Encoder::for_hashing(digest), sum: 0 }
    }

    #[inline]
    fn add_hash(&mut self, key: HashKey, hash: u64) {
        self.sum = self.sum.wrapping_add(mix(key.0, hash));
    }

    /// Adds a part that is one number.
    #[inline]
    pub fn add_number(&mut self, key: HashKey, number: usize) {
        self.add_hash(key, number as u64);
    }

    /// Adds a part: the bytes that `write` encodes. They must hold no component id and no tick,
    /// since those differ between worlds that have the same future.
    pub fn add(&mut self, key: HashKey, write: impl FnOnce(&mut Encoder)) {
        write(&mut self.out);
        let hash = self.out.finish_hash();
        self.add_hash(key, hash);
    }

    /// Adds resources, events or locals under `key` and their type's name, if that type is hashed.
    pub fn add_values(&mut self, key: HashKey, values: &BlobVec) -> Result<(), WorldError> {
        let info = &self.components[values.id()];
        if values.len() == 0 || !described(self.components, values.id())?.is_hashed() {
            return Ok(());
        }
        let key = key.named(info.name()).at(values.len());
        // SAFETY: a `BlobVec` of this world holds `len` initialised values of the type that its id
        // names, and access to the whole world rules out writers.
        unsafe { self.add_raw(key, info, values.item(0), values.len()) }
    }

    /// # Safety
    /// `first` points to `count` initialised values of the type that `info` describes, which
    /// nothing is writing.
    unsafe fn add_raw(
        &mut self,
        key: HashKey,
        info: &ComponentInfo,
        first: *const u8,
        count: usize,
    ) -> Result<(), WorldError> {
        // Values that lie in memory just as they would be encoded need no encoding, unless a NaN
        // must be replaced.
        let in_place = info.reflector().and_then(|it| it.packed_floats()).and_then(|floats| {
            // SAFETY: the caller passes `count` values that nothing is writing. Only plain data
            // has `packed_floats`, and all of its bytes are initialised.
            let bytes = unsafe { std::slice::from_raw_parts(first, count * info.layout().size()) };
            self.digest.with(bytes, floats)
        });
        match in_place {
            Some(mut digest) => self.add_hash(key, digest.finish()),
            // SAFETY: the caller passes `count` values of this type that nothing is writing.
            None => self.add(key, |out| unsafe { info.encode_values(first, count, out) }),
        }
        self.out.take_left_out().map_or(Ok(()), |name| Err(WorldError::CloneOnly(name.into())))
    }

    /// Adds which components a table has. An empty one counts too, since it keeps its place in the
    /// order of iteration.
    fn add_components(&mut self, key: HashKey, table: &Table) {
        let components = self.components;
        let required = || table.components().iter().flat_map(|&id| components[id].requires());
        // An unhashed component that always comes with another divides no table, so a renderer may
        // require one without changing the hash. Then it is its absence that counts.
        let is_implied = |id| !components[id].is_hashed() && required().any(|it| it == id);
        for &id in table.components().iter().filter(|&&id| !is_implied(id)) {
            self.add_hash(key, HashKey::new(components[id].name()).0);
        }
        for id in required().filter(|&id| !components[id].is_hashed() && !table.has(id)) {
            self.add_hash(key, !HashKey::new(components[id].name()).0);
        }
    }

    fn add_batch(&mut self, batch: &Batch<'_>) -> Result<(), WorldError> {
        let Batch { table, id, column, rows } = batch;
        let info = &self.components[*id];
        let key = HashKey::new(info.name()).at(*table).at(rows.start);
        // SAFETY: `batches` pairs a column with its type and with rows that exist, and access to
        // the whole world rules out writers.
        unsafe { self.add_raw(key, info, column.item(rows.start), rows.len()) }
    }
}

/// The latest hash of the slots, with the tables' layout version and the number of entities then.
#[derive(Default)]
pub(super) struct SlotsHash(Mutex<Option<((u64, usize), u64)>>);

/// Some rows of one hashed column.
struct Batch<'w> {
    table: usize,
    id: ComponentId,
    column: &'w Column,
    rows: Range<usize>,
}

impl World {
    /// A hash of all that decides the world's future. Two worlds with equal hashes stay equal when
    /// the same program runs them with the same input.
    ///
    /// It covers entities, their flags and the ids to come, the order of tables and of rows, and the reflected
    /// fields of authored and state components, resources and waiting events. For each system, it
    /// covers its locals, what its `Changed`, `Added`, `Removed` and event readers will report, and
    /// whether a `Start` system has run.
    ///
    /// It leaves out the values of derived and transient types, skipped fields, the order of
    /// registration, the numbers of ticks, and `Render` systems that can write nothing that is
    /// hashed. All NaNs hash alike. The value is the same at any thread count and on any CPU, but
    /// only for one version of Filbert.
    ///
    /// It fails, naming the type, if anything has not been registered or can only be cloned.
    pub fn state_hash(&self) -> Result<u64, WorldError> {
        let (state, mut hasher) = (&self.state, StateHasher::new(self));
        hasher.add_hash(HashKey::new("slots"), self.hash_slots(hasher.digest));

        let mut column_bytes = 0;
        for (index, table) in state.tables.as_slice().iter().enumerate() {
            hasher.add_components(HashKey::new("table").at(index), table);
            for (id, column) in table.columns().filter(|_| table.len() != 0) {
                let is_hashed = described(&self.components, id)?.is_hashed();
                column_bytes += usize::from(is_hashed) * column.item_size() * table.len();
            }
        }
        if self.pool().threads() > 1 && column_bytes >= PARALLEL_BYTES {
            hasher.sum = hasher.sum.wrapping_add(self.hash_columns_in_parallel()?);
        } else {
            self.batches().try_for_each(|batch| hasher.add_batch(&batch))?;
        }

        self.hash_flags(&mut hasher)?;
        let resource = HashKey::new("resource");
        state.resources.non_transient().try_for_each(|it| hasher.add_values(resource, it))?;
        state.channels.hash(&mut hasher)?;
        state.records.hash(state, &mut hasher)?;
        Ok(hasher.sum)
    }

    /// Each slot holds its entity's generation, table and row, or its place in the free list. So
    /// this covers the order of rows and the ids to come.
    ///
    /// It is kept until they change. A spawn raises the number of entities, and every other change
    /// to a slot raises the layout version.
    fn hash_slots(&self, digest: Digest) -> u64 {
        let State { slots, tables, .. } = &self.state;
        let compute = || {
            let first_free = slots.recycled().next().map_or(0, |entity| entity.to_bits());
            mix(digest.with_bytes(&Slot::bytes_of(slots.as_slice())).finish(), first_free)
        };
        let now = (tables.layout_version(), slots.alive());
        let mut kept = self.caches.slots_hash.0.lock().unwrap_or_else(PoisonError::into_inner);
        let hash = kept.filter(|&(then, _)| then == now).map_or_else(compute, |(_, hash)| hash);
        debug_assert_eq!(hash, compute(), "the slots changed, but their version did not");
        *kept = Some((now, hash));
        hash
    }

    fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        let tables = self.state.tables.as_slice().iter().enumerate();
        tables.filter(|(_, table)| table.len() != 0).flat_map(move |(index, table)| {
            let hashed = table.columns().filter(|&(id, _)| self.components[id].is_hashed());
            hashed.flat_map(move |(id, column)| {
                (0..table.len()).step_by(BATCH_ROWS).map(move |start| {
                    let rows = start..table.len().min(start + BATCH_ROWS);
                    Batch { table: index, id, column, rows }
                })
            })
        })
    }

    fn hash_columns_in_parallel(&self) -> Result<u64, WorldError> {
        let batches = Vec::from_iter(self.batches());
        let hash = |range: Range<usize>| {
            let mut hasher = StateHasher::new(self);
            batches[range].iter().try_for_each(|batch| hasher.add_batch(batch))?;
            Ok::<_, WorldError>(hasher.sum)
        };
        let grain = batches.len().div_ceil(8 * self.pool().threads());
        let sum = self.pool().reduce(batches.len(), grain, hash, |a, b| Ok(a?.wrapping_add(b?)));
        sum.unwrap_or(Ok(0))
    }
}
