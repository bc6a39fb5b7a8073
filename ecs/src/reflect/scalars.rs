//! Reflection of numbers, bools, text and entity handles.

use super::in_place::{self, InPlace};
use super::plain_data::{self, PlainData};
use super::{DecodeError, Decoder, Encoder, IntKind, Reflect, ReflectError, Shape, Value};
use crate::Entity;

macro_rules! reflect_integers {
    ($($type:ty: $kind:ident, $variant:ident, $stored:ty;)*) => {$(
        impl Reflect for $type {
            fn shape() -> Shape {
                Shape::Int(IntKind::$kind)
            }

            fn plain_data() -> Option<PlainData<Self>> {
                plain_data::of_number()
            }

            fn to_value(&self) -> Value {
                Value::$variant(*self as _)
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                *self = value.as_integer().and_then(|n| n.try_into().ok()).ok_or_else(|| {
                    let wanted = format!("a whole number from {} to {}", Self::MIN, Self::MAX);
                    ReflectError::expected(wanted, value)
                })?;
                Ok(())
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                out.bytes(&(*self as $stored).to_le_bytes());
            }

            #[inline]
            fn encode_slice(items: &[Self], out: &mut Encoder) {
                out.numbers(items, |item| (item as $stored).to_le_bytes());
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                let stored = <$stored>::from_le_bytes(input.array()?);
                stored.try_into().map_err(|_| DecodeError::Invalid("integer"))
            }
        }
    )*};
}

reflect_integers! {
    i8: I8, Int, i8;
    i16: I16, Int, i16;
    i32: I32, Int, i32;
    i64: I64, Int, i64;
    isize: I64, Int, i64;
    u8: U8, UInt, u8;
    u16: U16, UInt, u16;
    u32: U32, UInt, u32;
    u64: U64, UInt, u64;
    usize: U64, UInt, u64;
}

macro_rules! reflect_floats {
    ($($type:ty: $variant:ident;)*) => {$(
        impl Reflect for $type {
            fn shape() -> Shape {
                Shape::$variant
            }

            fn plain_data() -> Option<PlainData<Self>> {
                plain_data::of_number()
            }

            fn to_value(&self) -> Value {
                Value::$variant(*self)
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                if let Value::$variant(exact) = *value {
                    *self = exact;
                    return Ok(());
                }
                let wide = value.as_f64().ok_or_else(|| ReflectError::expected("a number", value))?;
                if wide.is_finite() && (wide as Self).is_infinite() {
                    return Err(ReflectError::expected(format!("at most {:e}", Self::MAX), value));
                }
                *self = wide as Self;
                Ok(())
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                let mut value = *self;
                if value.is_nan() {
                    std::hint::cold_path();
                    value = if out.is_for_hash() { Self::NAN } else { value };
                }
                out.bytes(&value.to_le_bytes());
            }

            #[inline(always)]
            fn encode_slice(items: &[Self], out: &mut Encoder) {
                let is_for_hash = out.is_for_hash();
                out.numbers(items, |item| {
                    if item.is_nan() & is_for_hash { Self::NAN } else { item }.to_le_bytes()
                });
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                input.array().map(Self::from_le_bytes)
            }
        }
    )*};
}

reflect_floats! {
    f32: F32;
    f64: F64;
}

impl Reflect for bool {
    fn shape() -> Shape {
        Shape::Bool
    }

    fn in_place() -> Option<InPlace<Self>> {
        Some(in_place::BOOL)
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let Value::Bool(new) = *value else {
            return Err(ReflectError::expected("true or false", value));
        };
        *self = new;
        Ok(())
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        u8::from(*self).encode(out);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        u8::decode(input)?.try_into().map_err(|_| DecodeError::Invalid("bool"))
    }
}

impl Reflect for String {
    fn shape() -> Shape {
        Shape::String
    }

    fn to_value(&self) -> Value {
        Value::String(self.clone())
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        let Value::String(text) = value else {
            return Err(ReflectError::expected("text", value));
        };
        self.clone_from(text);
        Ok(())
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        out.text(self);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        input.text().map(str::to_owned)
    }
}

impl Reflect for Entity {
    fn shape() -> Shape {
        Shape::Entity
    }

    fn in_place() -> Option<InPlace<Self>> {
        Some(in_place::ENTITY)
    }

    fn to_value(&self) -> Value {
        Value::Entity(*self)
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        *self = match value {
            Value::Entity(entity) => *entity,
            Value::Option(None) => Self::DANGLING,
            other => return Err(ReflectError::expected("an entity", other)),
        };
        Ok(())
    }

    #[inline]
    fn encode(&self, out: &mut Encoder) {
        self.to_bits().encode(out);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Self::from_bits(u64::decode(input)?).ok_or(DecodeError::Invalid("entity"))
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        *self = map(*self);
    }
}
