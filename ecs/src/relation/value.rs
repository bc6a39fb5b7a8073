//! The reflected value of the links from one source.

use super::Relation;
use crate::Entity;
use crate::reflect::{
    DecodeError, Decoder, Encoder, Field, Name, Reflect, ReflectError, Shape, StructShape, Value,
};

const TARGET: &str = "target";
const DATA: &str = "data";
const LINKS: &str = "links";

/// One link, as its source sees it.
///
/// If the data is a struct, its fields are reflected beside `target`, which reads best in a file.
/// Any other data is the field `data`. The bytes are the same either way.
#[derive(Clone, Default)]
pub(super) struct Link<R> {
    pub target: Entity,
    pub data: R,
}

impl<R: Reflect> Link<R> {
    /// The shape of the data, if its fields go beside `target`.
    fn flattened() -> Option<StructShape> {
        match R::shape() {
            Shape::Struct(shape) if shape.field(TARGET).is_none() => Some(shape),
            _ => None,
        }
    }

    fn struct_shape() -> StructShape {
        let nested = || StructShape::new(R::name(), vec![Field::new(DATA, R::shape())]);
        let mut shape = Self::flattened().unwrap_or_else(nested);
        shape.fields.iter_mut().for_each(|field| field.offset = None);
        shape.fields.insert(0, Field::new(TARGET, Shape::Entity));
        shape
    }
}

/// Applies the field `name` of `value`, if it has one.
fn apply_field(
    field: &mut impl Reflect,
    name: &'static str,
    value: &Value,
) -> Result<(), ReflectError> {
    value.expect_struct()?;
    value.field(name).map_or(Ok(()), |new| field.apply(new).map_err(|error| error.in_field(name)))
}

impl<R: Reflect> Reflect for Link<R> {
    fn shape() -> Shape {
        let shape = Self::struct_shape();
        Shape::Struct(StructShape::new(format!("{}Link", shape.name), shape.fields))
    }

    fn to_value(&self) -> Value {
        let mut fields = match self.data.to_value() {
            Value::Struct(fields) if Self::flattened().is_some() => fields,
            data => vec![(DATA.into(), data)],
        };
        fields.insert(0, (TARGET.into(), Value::Entity(self.target)));
        Value::Struct(fields)
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        apply_field(&mut self.target, TARGET, value)?;
        match Self::flattened() {
            Some(_) => self.data.apply(value),
            None => apply_field(&mut self.data, DATA, value),
        }
    }

    fn encode(&self, out: &mut Encoder) {
        self.target.encode(out);
        self.data.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Ok(Self { target: Entity::decode(input)?, data: R::decode(input)? })
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.target.map_entities(map);
        self.data.map_entities(map);
    }
}

/// The component that stands for the links from one source. It has the kind's name.
#[derive(Clone)]
pub(super) enum LinkValue<R> {
    One(Link<R>),
    Many(Vec<Link<R>>),
}

impl<R: Relation> LinkValue<R> {
    pub fn from_items(items: Vec<Link<R>>) -> Self {
        match R::MANY_TARGETS {
            true => Self::Many(items),
            false => Self::One(items.into_iter().next().unwrap_or_default()),
        }
    }

    pub fn into_items(self) -> Vec<Link<R>> {
        match self {
            Self::One(link) => vec![link],
            Self::Many(links) => links,
        }
    }
}

impl<R: Relation> Default for LinkValue<R> {
    fn default() -> Self {
        Self::from_items(Vec::new())
    }
}

impl<R: Relation> Reflect for LinkValue<R> {
    fn name() -> Name {
        R::name()
    }

    fn former_names() -> &'static [&'static str] {
        R::former_names()
    }

    fn shape() -> Shape {
        let mut shape = Link::<R>::struct_shape();
        if R::MANY_TARGETS {
            shape.fields = vec![Field::new(LINKS, Vec::<Link<R>>::shape())];
        }
        Shape::Struct(shape)
    }

    fn to_value(&self) -> Value {
        match self {
            Self::One(link) => link.to_value(),
            Self::Many(links) => Value::with_field(LINKS, links.to_value()),
        }
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        match self {
            Self::One(link) => link.apply(value),
            Self::Many(links) => apply_field(links, LINKS, value),
        }
    }

    fn encode(&self, out: &mut Encoder) {
        match self {
            Self::One(link) => link.encode(out),
            Self::Many(links) => links.encode(out),
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        match R::MANY_TARGETS {
            true => Vec::decode(input).map(Self::Many),
            false => Link::decode(input).map(Self::One),
        }
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        match self {
            Self::One(link) => link.map_entities(map),
            Self::Many(links) => links.map_entities(map),
        }
    }
}
