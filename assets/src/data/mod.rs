//! [`Data`], a value that doesn't depend on any world, and its text syntax.

mod colors;
mod link;
mod overwrite;
pub(crate) mod syntax;
mod unknown_fields;

use std::borrow::Cow;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Field, Fields, Shape, Value};
use filbert_scene::{AssetId, StableId};

pub(crate) use self::colors::overbright_color;
pub use self::link::AssetLink;
pub(crate) use self::link::derived_id;
pub(crate) use self::unknown_fields::unknown_fields;

/// The named fields of a struct or a variant, in order.
pub type DataFields = Vec<(Cow<'static, str>, Data)>;

/// A reflected [`Value`] with its entities as stable ids and its assets as links, so that it can
/// sit in a file, a clipboard or an undo stack. It prints as it is written in a scene file.
///
/// The two trees look alike, but are kept apart on purpose. A [`Value`] belongs to the ECS, which
/// knows nothing of files: its entities are handles into one world, and its assets are bare ids.
/// `Data` must outlive any world, so it names entities by stable id, and keeps an asset's path
/// beside its id, to find the file again if its sidecar is lost. With one type, a handle could be
/// saved by mistake, or a stable id used as a handle. With two, the compiler asks for a conversion.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// True or false.
    Bool(bool),
    /// A signed integer.
    Int(i64),
    /// An unsigned integer.
    UInt(u64),
    /// A single-precision number.
    F32(f32),
    /// A double-precision number. Every fraction read from text is one.
    F64(f64),
    /// Text.
    String(String),
    /// An entity, or none.
    Entity(Option<StableId>),
    /// An asset, or none.
    Asset(AssetLink),
    /// An optional value.
    Option(Option<Box<Data>>),
    /// A list, a vector or a colour.
    List(Vec<Data>),
    /// A struct.
    Struct(DataFields),
    /// An enum's variant, by name.
    Variant(Cow<'static, str>, DataFields),
}

impl Data {
    /// Converts a Rust value. Any entity or asset in it becomes none.
    pub fn of(value: &impl Reflect) -> Self {
        Self::detach(value.to_value(), &|_| None, &|_| AssetLink::default())
    }

    /// Converts a value, asking the two functions for the stable id of each entity and the link to
    /// each asset.
    pub fn detach(
        value: Value,
        entity_id: &impl Fn(Entity) -> Option<StableId>,
        link: &impl Fn(AssetId) -> AssetLink,
    ) -> Self {
        let inner = |value| Self::detach(value, entity_id, link);
        let fields = |all: Fields| all.into_iter().map(|(name, v)| (name, inner(v))).collect();
        match value {
            Value::Bool(value) => Self::Bool(value),
            Value::Int(value) => Self::Int(value),
            Value::UInt(value) => Self::UInt(value),
            Value::F32(value) => Self::F32(value),
            Value::F64(value) => Self::F64(value),
            Value::String(text) => Self::String(text),
            Value::Entity(entity) => Self::Entity(entity_id(entity)),
            Value::Asset(0) => Self::Asset(AssetLink::default()),
            Value::Asset(id) => Self::Asset(link(AssetId::from_u128(id))),
            Value::Option(value) => Self::Option(value.map(|value| Box::new(inner(*value)))),
            Value::List(items) => Self::List(items.into_iter().map(inner).collect()),
            Value::Struct(all) => Self::Struct(fields(all)),
            Value::Variant(name, all) => Self::Variant(name, fields(all)),
        }
    }

    /// Converts to a value, asking the two functions which entity each stable id is, and which
    /// asset each link means. It is the inverse of [`detach`](Self::detach).
    pub fn attach(
        &self,
        entity: &impl Fn(StableId) -> Option<Entity>,
        asset: &mut impl FnMut(&AssetLink) -> Option<AssetId>,
    ) -> Value {
        let mut inner = |data: &Self| data.attach(entity, asset);
        let mut fields =
            |all: &DataFields| all.iter().map(|(n, d)| (n.clone(), inner(d))).collect();
        match self {
            Self::Bool(value) => Value::Bool(*value),
            Self::Int(value) => Value::Int(*value),
            Self::UInt(value) => Value::UInt(*value),
            Self::F32(value) => Value::F32(*value),
            Self::F64(value) => Value::F64(*value),
            Self::String(text) => Value::String(text.clone()),
            Self::Entity(id) => Value::Entity(id.and_then(entity).unwrap_or(Entity::DANGLING)),
            Self::Asset(link) => Value::Asset(asset(link).map_or(0, AssetId::to_u128)),
            Self::Option(data) => Value::Option(data.as_ref().map(|data| Box::new(inner(data)))),
            Self::List(items) => Value::List(items.iter().map(inner).collect()),
            Self::Struct(all) => Value::Struct(fields(all)),
            Self::Variant(name, all) => Value::Variant(name.clone(), fields(all)),
        }
    }

    /// The fields of a struct or a variant. The slice is empty for anything else.
    pub(crate) fn fields(&self) -> &[(Cow<'static, str>, Self)] {
        match self {
            Self::Struct(fields) | Self::Variant(_, fields) => fields,
            _ => &[],
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Self> {
        self.fields().iter().find(|(field, _)| field == name).map(|(_, data)| data)
    }

    pub(crate) fn field_mut(&mut self, name: &str) -> Option<&mut Self> {
        let (Self::Struct(fields) | Self::Variant(_, fields)) = self else { return None };
        fields.iter_mut().find(|(field, _)| field == name).map(|(_, data)| data)
    }

    /// The items of a list. The slice is empty for anything else.
    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The value inside any layers of `Some`, which a file leaves out. Any other value is returned
    /// as it is.
    pub(crate) fn unwrapped(&self) -> &Self {
        if let Self::Option(Some(inner)) = self { inner.unwrapped() } else { self }
    }

    /// Whether this value, or anything inside it, passes a test.
    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let data = self.unwrapped();
        let fields = data.fields().iter().map(|(_, field)| field);
        test(data) || fields.chain(data.items()).any(|inner| inner.any(test))
    }

    pub(crate) fn refers_to_entity(&self) -> bool {
        self.any(&|data| matches!(data, Self::Entity(Some(_))))
    }

    /// Whether two values would be written alike in a file. Assets are compared by id, so their
    /// paths may differ.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let same_fields = || {
            let (own, others) = (self.fields(), other.fields());
            own.len() == others.len()
                && own.iter().zip(others).all(|((name, data), (other_name, in_place))| {
                    // Both usually list their fields in one order, which saves a search.
                    let found = if name == other_name { Some(in_place) } else { other.field(name) };
                    found.is_some_and(|found| data.is_same(found))
                })
        };
        match (self, other) {
            (Self::Asset(a), Self::Asset(b)) => a.effective_id() == b.effective_id(),
            (Self::Option(Some(a)), Self::Option(Some(b))) => a.is_same(b),
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_same(b))
            }
            (Self::Struct(_), Self::Struct(_)) => same_fields(),
            (Self::Variant(a, _), Self::Variant(b, _)) => a == b && same_fields(),
            (Self::F32(a), Self::F32(b)) => a == b || (a.is_nan() && b.is_nan()),
            _ => self == other || self.to_string() == other.to_string(),
        }
    }

    /// Looks up the description of one of this struct's or variant's fields in `shape`.
    pub(crate) fn field_in<'a>(&self, shape: &'a Shape, name: &str) -> Option<&'a Field> {
        match (self, shape) {
            (Self::Struct(_), Shape::Struct(shape)) => shape.field(name),
            (Self::Variant(variant, _), Shape::Enum(shape)) => shape.variant(variant)?.field(name),
            _ => None,
        }
    }

    /// Calls `visit` on this value and then on everything inside it.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        match self {
            Self::Option(Some(inner)) => inner.visit_mut(visit),
            Self::List(items) => items.iter_mut().for_each(|item| item.visit_mut(visit)),
            Self::Struct(fields) | Self::Variant(_, fields) => {
                fields.iter_mut().for_each(|(_, field)| field.visit_mut(visit));
            }
            _ => {}
        }
    }

    /// Reads a number as a scene file would: as an integer if it is one, and otherwise as an `F64`.
    pub fn parse_number(text: &str) -> Option<Self> {
        let whole = text.parse().map(Self::Int).or_else(|_| text.parse().map(Self::UInt));
        whole.ok().or_else(|| text.parse().map(Self::F64).ok())
    }
}
