//! The values of scripts' fields, between reflection and C#.
//!
//! On the wire a value has no tag, since both ends know the field's type.

use std::sync::{Mutex, PoisonError};

use filbert_ecs::{
    Entity,
    reflect::{EnumShape, Field, IntKind, Shape, StructShape, Value, Variant, VectorShape},
};

use crate::host::wire::{Reader, Writer};

/// In the order of `FieldKind` in `FieldType.cs`, where an enum, a list, an asset and a struct follow.
const PLAIN_SHAPES: [Shape; 18] = [
    Shape::Bool,
    Shape::Int(IntKind::I8),
    Shape::Int(IntKind::I16),
    Shape::Int(IntKind::I32),
    Shape::Int(IntKind::I64),
    Shape::Int(IntKind::U8),
    Shape::Int(IntKind::U16),
    Shape::Int(IntKind::U32),
    Shape::Int(IntKind::U64),
    Shape::F32,
    Shape::F64,
    Shape::String,
    Shape::Vector(VectorShape::Vec2),
    Shape::Vector(VectorShape::Vec3),
    Shape::Vector(VectorShape::Vec4),
    Shape::Vector(VectorShape::Quat),
    Shape::Vector(VectorShape::Color),
    Shape::Entity,
];
const ENUM: usize = PLAIN_SHAPES.len();
const LIST: usize = ENUM + 1;
const ASSET: usize = ENUM + 2;

/// The value that a slot holds for a field, under its name or else a former one.
pub(crate) fn saved<'a>(field: &Field, slot_fields: &'a Value) -> Option<&'a Value> {
    [&field.name].into_iter().chain(&field.former_names).find_map(|name| slot_fields.field(name))
}

/// A saved value as exactly the kind that a field holds. A scene file can't tell an `int` from a
/// `float`, and the field's type may have changed since. What a struct lacks comes from
/// `default`.
pub(crate) fn fit(
    value: &Value,
    shape: &Shape,
    default: &Value,
    by_stable_id: &dyn Fn(u64) -> Option<Entity>,
) -> Option<Value> {
    let all = |items: &[Value], shape: &Shape| {
        let zero = zero(shape);
        let items = items.iter().map(|item| fit(item, shape, &zero, by_stable_id));
        items.collect::<Option<_>>().map(Value::List)
    };
    match (shape, value) {
        (_, Value::Option(Some(inner))) => fit(inner, shape, default, by_stable_id),
        (Shape::Bool, Value::Bool(_))
        | (Shape::String, Value::String(_))
        | (Shape::Asset(_), Value::Asset(_))
        | (Shape::Entity, Value::Entity(_)) => Some(value.clone()),
        (Shape::Int(kind), _) => value
            .as_integer()
            .filter(|n| kind.range().contains(n))
            .map(|n| integer(*kind, n as u64)),
        (Shape::F32, _) => value.as_f64().map(|n| Value::F32(n as f32)),
        (Shape::F64, _) => value.as_f64().map(Value::F64),
        (Shape::Entity | Shape::Asset(_) | Shape::String | Shape::List(_), Value::Option(None)) => {
            Some(zero(shape))
        }
        (Shape::Entity, Value::Int(_) | Value::UInt(_)) => {
            let id = u64::try_from(value.as_integer()?).ok()?;
            Some(Value::Entity(by_stable_id(id).unwrap_or(Entity::DANGLING)))
        }
        (Shape::Vector(vector), Value::List(items)) if items.len() == vector.count() => {
            all(items, &Shape::F32)
        }
        (Shape::List(item), Value::List(items)) => all(items, item),
        (Shape::Enum(shape), _) => {
            let variant = shape.variant(value.expect_variant().ok()?.0)?;
            Some(Value::Variant(variant.name.clone(), Vec::new()))
        }
        (Shape::Struct(shape), Value::Struct(_)) => {
            let member = |(field, (name, default)): (&Field, &(_, Value))| {
                let fitted =
                    saved(field, value).and_then(|it| fit(it, &field.shape, default, by_stable_id));
                (Clone::clone(name), fitted.unwrap_or_else(|| default.clone()))
            };
            Some(Value::Struct(shape.fields.iter().zip(default.fields()).map(member).collect()))
        }
        _ => None,
    }
}

fn fits(value: &Value, shape: &Shape) -> bool {
    fit(value, shape, &zero(shape), &|_| None).is_some()
}

/// Adds the paths of the values in `parent`, at any depth, that [`fit`] would pass over.
pub(crate) fn find_misfits<'a>(
    parent: &Value,
    fields: impl Iterator<Item = &'a Field>,
    prefix: &str,
    paths: &mut Vec<String>,
) {
    for (field, value) in fields.filter_map(|field| Some((field, saved(field, parent)?))) {
        let path = || format!("{prefix}{}", field.name);
        let (values, shape) = match (value, &field.shape) {
            _ if !fits(value, &field.shape) => {
                paths.push(path());
                continue;
            }
            (Value::List(items), Shape::List(item)) => (&items[..], &**item),
            _ => (std::slice::from_ref(value), &field.shape),
        };
        if let Shape::Struct(shape) = shape {
            let prefix = path() + ".";
            values.iter().for_each(|it| find_misfits(it, shape.fields.iter(), &prefix, paths));
        }
    }
}

/// Puts back into a value from [`fit`] the members of structs that it passed over.
pub(crate) fn keep_unused(fitted: &mut Value, written: &Value, shape: &Shape) {
    match (fitted, written, shape) {
        (Value::List(items), Value::List(written), Shape::List(item)) => {
            items.iter_mut().zip(written).for_each(|(it, written)| keep_unused(it, written, item));
        }
        (Value::Struct(members), Value::Struct(written), Shape::Struct(shape)) => {
            for (name, written) in written {
                let field = shape.field(name);
                match field.and_then(|it| Some((it, members.iter_mut().find(|m| m.0 == it.name)?)))
                {
                    Some((field, (_, member))) if fits(written, &field.shape) => {
                        keep_unused(member, written, &field.shape);
                    }
                    Some((_, (_, member))) => member.clone_from(written),
                    None => members.push((name.clone(), written.clone())),
                }
            }
        }
        _ => {}
    }
}

/// What a member holds if nothing says otherwise.
pub(crate) fn zero(shape: &Shape) -> Value {
    match shape {
        Shape::Bool => Value::Bool(false),
        Shape::Int(kind) => integer(*kind, 0),
        Shape::F32 => Value::F32(0.0),
        Shape::F64 => Value::F64(0.0),
        Shape::String => Value::String(String::new()),
        Shape::Vector(VectorShape::Quat) => {
            Value::List([0.0, 0.0, 0.0, 1.0].map(Value::F32).into())
        }
        Shape::Vector(vector) => Value::List(vec![Value::F32(0.0); vector.count()]),
        Shape::Entity => Value::Entity(Entity::DANGLING),
        Shape::Asset(_) => Value::Asset(0),
        Shape::Enum(shape) => Value::Variant(shape.variants[0].name.clone(), Vec::new()),
        Shape::Struct(shape) => Value::Struct(
            shape.fields.iter().map(|it| (it.name.clone(), zero(&it.shape))).collect(),
        ),
        _ => Value::List(Vec::new()),
    }
}

/// Writes a value from [`fit`] for `FieldValues.cs`.
pub(crate) fn write_value(writer: &mut Writer, value: &Value, shape: &Shape) {
    match (value, shape) {
        (Value::Bool(value), _) => writer.write(*value),
        (Value::Int(value), _) => writer.write(*value),
        (Value::UInt(value), _) => writer.write(*value),
        (Value::F32(value), _) => writer.write(*value),
        (Value::F64(value), _) => writer.write(*value),
        (Value::String(text), _) => writer.text(text),
        (Value::Variant(name, _), _) => writer.text(name),
        // No entity ever has generation 0: the field is empty, or its target is not in the scene.
        (Value::Entity(entity), _) if entity.generation() == 0 => writer.write(0u64),
        (Value::Entity(entity), _) => writer.write(entity.to_bits()),
        (Value::Asset(id), _) => writer.write(id.to_be_bytes()),
        (Value::Struct(values), Shape::Struct(shape)) => {
            writer.count(values.len());
            for ((name, value), field) in values.iter().zip(&shape.fields) {
                writer.text(name);
                write_value(writer, value, &field.shape);
            }
        }
        (Value::List(items), Shape::List(item_shape)) => {
            writer.list(items, |writer, item| write_value(writer, item, item_shape));
        }
        (Value::List(items), _) => items.iter().for_each(|n| write_value(writer, n, &Shape::F32)),
        _ => unreachable!("no script field holds {value:?}"),
    }
}

/// Reads what `FieldType.WriteShape` wrote.
pub(crate) fn read_shape(reader: &mut Reader) -> Shape {
    match usize::from(reader.read::<u8>()) {
        plain @ ..ENUM => PLAIN_SHAPES[plain].clone(),
        ENUM => {
            let name = reader.text();
            let variants = reader.list(|reader| {
                let mut variant = Variant::new(reader.text(), Vec::new());
                variant.former_names = reader.list(|reader| reader.text().into());
                variant
            });
            Shape::Enum(EnumShape::new(name, variants))
        }
        LIST => Shape::List(Box::new(read_shape(reader))),
        ASSET => Shape::Asset(intern(reader.text())),
        _ => Shape::Struct(StructShape::new(reader.text(), reader.list(read_field))),
    }
}

/// Reads what `Member.WriteShape` wrote.
pub(crate) fn read_field(reader: &mut Reader) -> Field {
    let mut field = Field::new(reader.text(), read_shape(reader));
    let label = reader.text();
    if !label.is_empty() {
        field.label = label.into();
    }
    field.tooltip = reader.text().into();
    field.former_names = reader.list(|reader| reader.text().into());
    field.range = reader.flag().then(|| (reader.read(), reader.read()));
    field.offset = reader.read::<i32>().try_into().ok();
    field
}

/// A shape names a kind of asset for good, and there are only a few.
fn intern(kind: String) -> &'static str {
    static KINDS: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut kinds = KINDS.lock().unwrap_or_else(PoisonError::into_inner);
    kinds.iter().copied().find(|known| *known == kind).unwrap_or_else(|| {
        let kind = &*kind.leak();
        kinds.push(kind);
        kind
    })
}

/// Reads what `FieldType.WriteValue` wrote.
pub(crate) fn read_value(reader: &mut Reader, shape: &Shape) -> Value {
    match shape {
        Shape::Bool => Value::Bool(reader.flag()),
        Shape::Int(kind) => integer(*kind, reader.read()),
        Shape::F32 => Value::F32(reader.read()),
        Shape::F64 => Value::F64(reader.read()),
        Shape::String => Value::String(reader.text()),
        Shape::Vector(vector) => {
            Value::List((0..vector.count()).map(|_| Value::F32(reader.read())).collect())
        }
        Shape::Entity | Shape::Asset(_) => zero(shape),
        Shape::Struct(shape) => {
            let member = |it: &Field| (it.name.clone(), read_value(reader, &it.shape));
            Value::Struct(shape.fields.iter().map(member).collect())
        }
        Shape::Enum(_) => Value::Variant(reader.text().into(), Vec::new()),
        Shape::List(item) => Value::List(reader.list(|reader| read_value(reader, item))),
        _ => unreachable!("no script field is a {shape:?}"),
    }
}

fn integer(kind: IntKind, bits: u64) -> Value {
    if kind.is_signed() { Value::Int(bits as i64) } else { Value::UInt(bits) }
}
