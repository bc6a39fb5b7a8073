//! serde for reflected values and for whole worlds. It needs the cargo feature `serde`.
//!
//! In a format that people read, such as JSON, fields go by name. In any other, such as bincode,
//! the data is reflection's own bytes, with a version and a checksum.
//!
//! Wrap a value in [`Reflected`], or mark a field `#[serde(with = "filbert_ecs::serialization")]`.
//! A [`World`](crate::World) is `Serialize`, and is read back as a [`WorldData`].

mod envelope;
mod readable;
mod tree;
mod world;

pub use world::WorldData;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::reflect::{Decoder, Encoder, Reflect, Value};
use crate::{Entity, SerializationError};
use tree::Tree;

/// The version of what this module writes. A later Filbert still reads it.
pub const VERSION: u32 = 1;

/// Gives any reflected value `Serialize` and `Deserialize`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reflected<T>(pub T);

/// Serialises a reflected value. It fails, naming the field, if any part is only cloned.
pub fn serialize<T: Reflect, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let (shape, mut out) = (T::shape(), Encoder::new());
    value.encode(&mut out);
    if let Some(name) = out.take_left_out() {
        return Err(ser::Error::custom(SerializationError::CloneOnly(name.into())));
    }
    match serializer.is_human_readable() {
        true => Tree(&readable::write(&shape, &value.to_value())).serialize(serializer),
        false => envelope::seal(&shape.fingerprint(), out.as_bytes()).serialize(serializer),
    }
}

/// Deserialises a reflected value.
///
/// In a format that people read, it is applied to the default, as in a scene file: missing fields
/// keep their defaults, former names are known, and setters run. An unknown field is an error.
pub fn deserialize<'de, T: Reflect, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    if deserializer.is_human_readable() {
        let Tree(tree) = Tree::deserialize(deserializer)?;
        let value = readable::read(&T::shape(), &tree).and_then(|value| T::from_value(&value));
        return value.map_err(de::Error::custom);
    }
    let sealed = Vec::<u8>::deserialize(deserializer)?;
    let bytes = envelope::open(&T::shape().fingerprint(), &sealed).map_err(de::Error::custom)?;
    T::decode(&mut Decoder::new(bytes)).map_err(de::Error::custom)
}

impl<T: Reflect> Serialize for Reflected<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(&self.0, serializer)
    }
}

impl<'de, T: Reflect> Deserialize<'de> for Reflected<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(deserializer).map(Self)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(deserializer)
    }
}

/// A handle is text such as `3v1` in a format that people read, and otherwise its bits.
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.collect_str(self),
            false => serializer.serialize_u64(self.to_bits()),
        }
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return deserialize(deserializer);
        }
        let bits = u64::deserialize(deserializer)?;
        Self::from_bits(bits).ok_or_else(|| de::Error::custom(format!("{bits} is not an entity")))
    }
}
