//! A wrapper for state that can only be cloned.

use std::ops::{Deref, DerefMut};

use super::{
    DecodeError, Decoder, Encoder, Name, Reflect, ReflectError, Shape, StructShape, Value,
};
use crate::names::short_type_name;

/// Lets a type with no reflection be a [`Local`](crate::Local), or an item of a reflected
/// collection.
///
/// It acts as a field marked `#[reflect(clone)]` does: snapshots and forks clone it, while hashes
/// and checkpoints refuse it by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CloneOnly<T>(pub T);

impl<T: Clone + Default + Send + Sync + 'static> Reflect for CloneOnly<T> {
    fn shape() -> Shape {
        Shape::Struct(StructShape::new(Self::name(), Vec::new()))
    }

    fn to_value(&self) -> Value {
        Value::default()
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        value.expect_struct().map(drop)
    }

    fn encode(&self, out: &mut Encoder) {
        out.clone_only(|| Name::from(short_type_name::<Self>()), &self.0, None);
    }

    fn decode(_: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Ok(Self::default())
    }
}

impl<T> Deref for CloneOnly<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for CloneOnly<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
