//! A reflected value as a plain tree.

use std::borrow::Cow;

use super::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape};
use crate::Entity;

/// The name of a type, field or variant.
pub type Name = Cow<'static, str>;

/// Named values, in order.
pub type Fields = Vec<(Name, Value)>;

/// A copy of a reflected value, which can be walked and edited without knowing its type.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `bool`.
    Bool(bool),
    /// A signed integer.
    Int(i64),
    /// An unsigned integer.
    UInt(u64),
    /// `f32`.
    F32(f32),
    /// `f64`.
    F64(f64),
    /// Text.
    String(String),
    /// A reference to an entity.
    Entity(Entity),
    /// A reference to an asset, by its UUID; zero for none.
    Asset(u128),
    /// One value or none.
    Option(Option<Box<Value>>),
    /// A list, array, vector, quaternion, colour or matrix.
    List(Vec<Value>),
    /// A struct's fields.
    Struct(Fields),
    /// An enum's variant and its fields.
    Variant(Name, Fields),
}

/// One step of a path into a [`Value`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A field of a struct or variant.
    Field(Name),
    /// An item of a list; item 0 of an option is its value.
    Index(usize),
}

impl Default for Value {
    /// A struct with no fields. Applying it to a struct changes nothing.
    fn default() -> Self {
        Self::Struct(Vec::new())
    }
}

impl Value {
    /// A struct of one field, for setting that field alone.
    pub fn with_field(name: impl Into<Name>, value: Value) -> Self {
        Self::Struct(vec![(name.into(), value)])
    }

    /// The fields of a struct or variant; empty for anything else.
    pub fn fields(&self) -> &[(Name, Value)] {
        match self {
            Self::Struct(fields) | Self::Variant(_, fields) => fields,
            _ => &[],
        }
    }

    /// The named field of a struct or variant.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields().iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The value at the end of `path`.
    pub fn at(&self, path: &[Step]) -> Option<&Value> {
        path.iter().try_fold(self, |value, step| match (value, step) {
            (_, Step::Field(name)) => value.field(name),
            (Self::List(items), Step::Index(index)) => items.get(*index),
            (Self::Option(inner), Step::Index(0)) => inner.as_deref(),
            _ => None,
        })
    }

    /// The value at the end of `path`, for editing.
    pub fn at_mut(&mut self, path: &[Step]) -> Option<&mut Value> {
        path.iter().try_fold(self, |value, step| match (value, step) {
            (Self::Struct(fields) | Self::Variant(_, fields), Step::Field(name)) => {
                fields.iter_mut().find(|(key, _)| key == name).map(|(_, value)| value)
            }
            (Self::List(items), Step::Index(index)) => items.get_mut(*index),
            (Self::Option(inner), Step::Index(0)) => inner.as_deref_mut(),
            _ => None,
        })
    }

    /// Any kind of number, as a float.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(n) => Some(n as f64),
            Self::UInt(n) => Some(n as f64),
            Self::F32(n) => Some(n.into()),
            Self::F64(n) => Some(n),
            _ => None,
        }
    }

    /// Any kind of number, if it is whole.
    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Int(n) => Some(n.into()),
            Self::UInt(n) => Some(n.into()),
            _ => self.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i128),
        }
    }

    /// The fields of a struct, or an error that says what the value is instead. Use it to implement
    /// [`Reflect::apply`] by hand.
    pub fn expect_struct(&self) -> Result<&[(Name, Value)], ReflectError> {
        match self {
            Self::Struct(fields) => Ok(fields),
            other => Err(ReflectError::expected("named fields", other)),
        }
    }

    /// The name and fields of an enum's variant, or an error that says what the value is instead.
    /// Text counts as the name of a variant with no fields.
    pub fn expect_variant(&self) -> Result<(&str, &[(Name, Value)]), ReflectError> {
        match self {
            Self::Variant(name, fields) => Ok((name, fields)),
            Self::String(name) => Ok((name, &[])),
            other => Err(ReflectError::expected("the name of a variant", other)),
        }
    }
}

impl Reflect for Value {
    fn shape() -> Shape {
        Shape::Dynamic
    }

    fn to_value(&self) -> Value {
        self.clone()
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        self.clone_from(value);
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        fn tagged(tag: u8, value: &impl Reflect, out: &mut Encoder) {
            tag.encode(out);
            value.encode(out);
        }
        fn encode_fields(fields: &Fields, out: &mut Encoder) {
            out.length(fields.len());
            for (name, value) in fields {
                out.text(name);
                value.encode(out);
            }
        }
        match self {
            Self::Bool(value) => tagged(0, value, out),
            Self::Int(value) => tagged(1, value, out),
            Self::UInt(value) => tagged(2, value, out),
            Self::F32(value) => tagged(3, value, out),
            Self::F64(value) => tagged(4, value, out),
            Self::String(value) => tagged(5, value, out),
            Self::Entity(value) => tagged(6, value, out),
            Self::Asset(id) => tagged(7, &id.to_le_bytes(), out),
            Self::Option(value) => tagged(8, value, out),
            Self::List(items) => tagged(9, items, out),
            Self::Struct(fields) => {
                10u8.encode(out);
                encode_fields(fields, out);
            }
            Self::Variant(name, fields) => {
                11u8.encode(out);
                out.text(name);
                encode_fields(fields, out);
            }
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        fn decode_fields(input: &mut Decoder<'_>) -> Result<Fields, DecodeError> {
            let count = input.length()?;
            (0..count).map(|_| Ok((String::decode(input)?.into(), Value::decode(input)?))).collect()
        }
        input.nested(|input| {
            Ok(match u8::decode(input)? {
                0 => Self::Bool(Reflect::decode(input)?),
                1 => Self::Int(Reflect::decode(input)?),
                2 => Self::UInt(Reflect::decode(input)?),
                3 => Self::F32(Reflect::decode(input)?),
                4 => Self::F64(Reflect::decode(input)?),
                5 => Self::String(Reflect::decode(input)?),
                6 => Self::Entity(Reflect::decode(input)?),
                7 => Self::Asset(u128::from_le_bytes(input.array()?)),
                8 => Self::Option(Reflect::decode(input)?),
                9 => Self::List(Reflect::decode(input)?),
                10 => Self::Struct(decode_fields(input)?),
                11 => Self::Variant(String::decode(input)?.into(), decode_fields(input)?),
                _ => return Err(DecodeError::Invalid("kind of value")),
            })
        })
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        match self {
            Self::Entity(entity) => entity.map_entities(map),
            Self::Option(inner) => inner.map_entities(map),
            Self::List(items) => items.map_entities(map),
            Self::Struct(fields) | Self::Variant(_, fields) => {
                fields.iter_mut().for_each(|(_, value)| value.map_entities(map));
            }
            _ => {}
        }
    }
}
