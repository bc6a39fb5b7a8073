//! What the parts of a world's state write themselves to, and read themselves from.
#![allow(unsafe_code)]

use super::{InputsApart, SerializationError, ValuesApart, WRONG_COUNT, unreflected_named};
use crate::Tick;
use crate::component::{ComponentId, Components, Role};
use crate::reflect::{DecodeError, Decoder, Encoder, Reflect};
use crate::storage::BlobVec;

/// The largest tick that is accepted: far more than a run can reach, and far from overflowing.
const MAX_TICK: u64 = 1 << 62;

/// What the parts of the state write to. The caller must have access to the whole world.
pub(crate) struct WorldWriter<'w> {
    pub bytes: Encoder,
    pub components: &'w Components,
    pub(super) types: Vec<ComponentId>,
    pub(super) apart: Option<&'w mut ValuesApart>,
}

impl WorldWriter<'_> {
    pub fn tick(&mut self, tick: Tick) {
        tick.0.encode(&mut self.bytes);
    }

    pub fn type_of(&mut self, id: ComponentId) -> Result<(), SerializationError> {
        let known = self.types.iter().position(|&listed| listed == id);
        if known.is_none() {
            match &self.components[id] {
                info if info.role() == Role::Undescribed => {
                    return Err(SerializationError::Undescribed(info.name().into()));
                }
                info => unreflected_named(self.components, info.name())?,
            };
            self.types.push(id);
        }
        (known.unwrap_or(self.types.len() - 1) as u32).encode(&mut self.bytes);
        Ok(())
    }

    /// Writes only the values. The reader must learn their type and count some other way.
    ///
    /// # Safety
    /// `first` points to `count` values of the type `id`.
    pub unsafe fn raw_values(&mut self, id: ComponentId, first: *const u8, count: usize) {
        let info = &self.components[id];
        let Some((apart, reflector)) = self.apart.as_mut().zip(info.reflector()) else {
            // SAFETY: the caller guarantees `count` values of this type at `first`, and access to
            // the whole world rules out writers.
            return unsafe { info.encode_values(first, count, &mut self.bytes) };
        };
        for index in 0..count {
            // SAFETY: the caller guarantees `count` values of this type at `first`, `index` is
            // below `count`, and access to the whole world rules out writers.
            self.bytes.aside(|out| unsafe {
                let item = first.add(index * info.layout().size());
                reflector.encode(item, out);
                apart.push((id, reflector.to_value(item), out.as_bytes().to_vec()));
            });
        }
    }

    pub fn values(&mut self, values: &BlobVec) {
        // SAFETY: a `BlobVec` of this world holds `len` initialised values of the type that its id
        // names.
        unsafe { self.raw_values(values.id(), values.item(0), values.len()) }
    }

    /// A resource or a local, with its type.
    pub fn single(&mut self, value: &BlobVec) -> Result<(), SerializationError> {
        self.type_of(value.id()).map(|()| self.values(value))
    }
}

/// A serialised type, with the id that it has in this world.
#[derive(Clone, Copy)]
pub(crate) struct SavedType {
    pub id: ComponentId,
    /// Whether the input includes the type's change ticks, indexed by [`Tracking`](crate::storage::Tracking).
    pub tracked: [bool; 2],
}

/// What the parts of the state read from.
pub(crate) struct WorldReader<'a> {
    pub bytes: Decoder<'a>,
    pub components: &'a Components,
    pub(super) types: Vec<SavedType>,
    pub(super) apart: Option<InputsApart<'a>>,
}

impl<'a> WorldReader<'a> {
    pub fn tick(&mut self) -> Result<Tick, DecodeError> {
        let tick = u64::decode(&mut self.bytes)?;
        (tick <= MAX_TICK).then_some(Tick(tick)).ok_or(DecodeError::Invalid("tick"))
    }

    pub fn saved_type(&mut self) -> Result<SavedType, DecodeError> {
        let index = u32::decode(&mut self.bytes)? as usize;
        self.types.get(index).copied().ok_or(DecodeError::Invalid("type"))
    }

    /// Reads a length, and that many items. Each item takes some bytes, so the input's size bounds
    /// the memory used.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<Vec<T>, DecodeError> {
        (0..self.bytes.length()?).map(|_| item(self)).collect()
    }

    /// Reads `count` values. Some types encode to no bytes, so the caller must already have read at
    /// least a byte for each value, to bound the memory used.
    pub fn values(&mut self, id: ComponentId, count: usize) -> Result<BlobVec, DecodeError> {
        let info = &self.components[id];
        let mut values = BlobVec::new(info);
        let (mut none, is_apart) = (Decoder::new(&[]), self.apart.is_some());
        let input = match &mut self.apart {
            Some(apart) => apart.get_mut(&id).unwrap_or(&mut none),
            None => &mut self.bytes,
        };
        for _ in 0..count {
            // SAFETY: each branch that succeeds initialises one value of this type at `target`.
            // `copy_values` reads no source for a transient type.
            let result = unsafe {
                values.extend_with(1, |target| match info.reflector() {
                    Some(reflector) => reflector.decode(target, input),
                    None if info.role() == Role::Transient => {
                        info.copy_values(target, target, 1);
                        Ok(())
                    }
                    None => Err(DecodeError::Invalid("value, of a type that is only cloned")),
                })
            };
            let is_missing = is_apart && result == Err(DecodeError::Truncated);
            if is_missing { Err(WRONG_COUNT) } else { result }?;
        }
        Ok(values)
    }

    /// Reads what [`WorldWriter::single`] wrote.
    pub fn single(&mut self) -> Result<BlobVec, DecodeError> {
        let id = self.saved_type()?.id;
        self.values(id, 1)
    }
}
