//! Reflection of options, boxes, lists and arrays.

use super::plain_data::{self, PlainData};
use super::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};
use crate::Entity;

impl<T: Reflect> Reflect for Option<T> {
    fn shape() -> Shape {
        Shape::Option(Box::new(T::shape()))
    }

    fn to_value(&self) -> Value {
        Value::Option(self.as_ref().map(|inner| Box::new(inner.to_value())))
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        match value {
            Value::Option(None) => {
                *self = None;
                Ok(())
            }
            Value::Option(Some(inner)) => self.get_or_insert_default().apply(inner),
            bare => self.get_or_insert_default().apply(bare),
        }
    }

    fn encode(&self, out: &mut Encoder) {
        self.is_some().encode(out);
        self.iter().for_each(|inner| inner.encode(out));
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        bool::decode(input)?.then(|| T::decode(input)).transpose()
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.iter_mut().for_each(|inner| inner.map_entities(map));
    }
}

impl<T: Reflect> Reflect for Box<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        T::apply(self, value)
    }

    fn encode(&self, out: &mut Encoder) {
        T::encode(self, out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        T::decode(input).map(Box::new)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        T::map_entities(self, map);
    }
}

impl<T: Reflect> Reflect for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn to_value(&self) -> Value {
        list_of(self)
    }

    /// Replaces the whole list: an item's missing fields get defaults, not the old item's.
    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let Value::List(items) = value else {
            return Err(ReflectError::expected("a list", value));
        };
        let items = items.iter().enumerate();
        *self = items
            .map(|(index, item)| T::from_value(item).map_err(|error| error.in_item(index)))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        out.length(self.len());
        T::encode_slice(self, out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        (0..input.length()?).map(|_| input.item(T::decode)).collect()
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.iter_mut().for_each(|item| item.map_entities(map));
    }
}

impl<T: Reflect, const N: usize> Reflect for [T; N]
where
    Self: Default,
{
    fn shape() -> Shape {
        Shape::Array(Box::new(T::shape()), N)
    }

    fn plain_data() -> Option<PlainData<Self>> {
        T::plain_data().map(plain_data::of_array)
    }

    fn to_value(&self) -> Value {
        list_of(self)
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        match value {
            Value::List(items) if items.len() == N => {
                self.iter_mut().zip(items).enumerate().try_for_each(|(index, (target, item))| {
                    target.apply(item).map_err(|error| error.in_item(index))
                })
            }
            other => Err(ReflectError::expected(format!("a list of {N}"), other)),
        }
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        T::encode_slice(self, out);
    }

    #[inline]
    fn encode_slice(items: &[Self], out: &mut Encoder) {
        T::encode_slice(items.as_flattened(), out);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let mut items = Self::default();
        for item in &mut items {
            *item = T::decode(input)?;
        }
        Ok(items)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.iter_mut().for_each(|item| item.map_entities(map));
    }
}

fn list_of<T: Reflect>(items: &[T]) -> Value {
    Value::List(items.iter().map(T::to_value).collect())
}
