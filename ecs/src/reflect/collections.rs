//! Reflection of options, lists and arrays.

use super::plain_data::{self, PlainData};
use super::{DecodeError, Decoder, Encoder, Reflect, ReflectError, ReflectField, Shape, Value};
use crate::Entity;

impl<T: ReflectField> Reflect for Option<T> {
    fn shape() -> Shape {
        Shape::Option(Box::new(T::field_shape()))
    }

    fn to_value(&self) -> Value {
        Value::Option(self.as_ref().map(|inner| Box::new(T::field_to_value(inner))))
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        match value {
            Value::Option(None) => {
                *self = None;
                Ok(())
            }
            Value::Option(Some(inner)) => {
                T::field_apply(self.get_or_insert_with(T::field_default), inner)
            }
            bare => T::field_apply(self.get_or_insert_with(T::field_default), bare),
        }
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        self.is_some().encode(out);
        self.iter().for_each(|inner| T::field_encode(inner, out));
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        bool::decode(input)?.then(|| T::field_decode(input)).transpose()
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.iter_mut().for_each(|inner| T::field_map_entities(inner, map));
    }
}

impl<T: ReflectField> Reflect for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::field_shape()))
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
            .map(|(index, item)| T::field_from_value(item).map_err(|error| error.in_item(index)))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        out.length(self.len());
        T::field_encode_slice(self, out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        (0..input.length()?).map(|_| input.item(T::field_decode)).collect()
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.iter_mut().for_each(|item| T::field_map_entities(item, map));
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

    #[inline(always)]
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

fn list_of<T: ReflectField>(items: &[T]) -> Value {
    Value::List(items.iter().map(T::field_to_value).collect())
}
