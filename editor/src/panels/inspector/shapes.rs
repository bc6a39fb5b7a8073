//! Values made from shapes, and shapes guessed from values.

use filbert::ecs::prelude::*;
use filbert::ecs::reflect::{
    EnumShape, Field, IntKind, Shape, StructShape, Value, Variant, VectorShape,
};
use filbert::glam::Quat;

/// The initial value for a new item. Structs and variants are left for their type to fill in.
pub(super) fn default_value(shape: &Shape) -> Value {
    let numbers = |numbers: &[f32]| Value::List(numbers.iter().copied().map(Value::F32).collect());
    match shape {
        Shape::Bool => Value::Bool(false),
        Shape::Int(kind) if kind.is_signed() => Value::Int(0),
        Shape::Int(_) => Value::UInt(0),
        Shape::F32 => Value::F32(0.0),
        Shape::F64 => Value::F64(0.0),
        Shape::String => Value::String(String::new()),
        Shape::Vector(VectorShape::Quat) => numbers(&Quat::IDENTITY.to_array()),
        Shape::Vector(VectorShape::Color) => numbers(&[1.0; 4]),
        Shape::Vector(vector) => {
            Value::List(vec![default_value(&vector.element()); vector.count()])
        }
        Shape::Entity => Value::Entity(Entity::DANGLING),
        Shape::Asset(_) => Value::Asset(0),
        Shape::Option(_) => Value::Option(None),
        Shape::List(_) => Value::List(Vec::new()),
        Shape::Array(item, count) => Value::List(vec![default_value(item); *count]),
        Shape::Enum(shape) if !shape.variants.is_empty() => {
            Value::Variant(shape.variants[0].name.clone(), Vec::new())
        }
        Shape::Enum(_) | Shape::Struct(_) | Shape::Dynamic => Value::default(),
    }
}

/// Guesses a shape from a value that has no type description.
pub(super) fn guess_shape(value: &Value) -> Shape {
    let fields = || value.fields().iter().map(|(name, _)| Field::new(name.clone(), Shape::Dynamic));
    match value {
        Value::Bool(_) => Shape::Bool,
        Value::Int(_) => Shape::Int(IntKind::I64),
        Value::UInt(_) => Shape::Int(IntKind::U64),
        Value::F32(_) => Shape::F32,
        Value::F64(_) => Shape::F64,
        Value::String(_) => Shape::String,
        Value::Entity(_) => Shape::Entity,
        Value::Asset(_) => Shape::Asset("Asset"),
        Value::Option(None) => Shape::Dynamic,
        Value::Option(Some(inner)) => Shape::Option(Box::new(guess_shape(inner))),
        Value::List(items) => Shape::Array(Box::new(Shape::Dynamic), items.len()),
        Value::Struct(_) => Shape::Struct(StructShape::new("", fields().collect())),
        Value::Variant(name, _) => {
            Shape::Enum(EnumShape::new("", vec![Variant::new(name.clone(), fields().collect())]))
        }
    }
}
