//! The shapes of scripts' fields, and fitting saved values to them.

use std::sync::{Mutex, PoisonError};

use filbert_ecs::{
    Entity,
    reflect::{EnumShape, Field, IntKind, Name, Shape, StructShape, Value, Variant, VectorShape},
};
use filbert_scene::AssetId;

use crate::messages::{FieldInfo, FieldType, VariantInfo};

/// The value that a slot holds for a field, under its name or else a former one.
pub(crate) fn saved<'a>(field: &Field, slot_fields: &'a Value) -> Option<&'a Value> {
    [&field.name].into_iter().chain(&field.former_names).find_map(|name| slot_fields.field(name))
}

/// Converts a saved value to a field's exact type, or returns `None` if it doesn't fit. A scene
/// file can't tell an `int` from a `float`, and the field's type may have changed since it was
/// saved. Members that a struct lacks are taken from `default`.
pub(crate) fn fit(
    value: &Value,
    shape: &Shape,
    default: &Value,
    by_stable_id: &dyn Fn(u64) -> Option<Entity>,
) -> Option<Value> {
    let all = |items: &[Value], shape: &Shape| {
        let new = new_item(shape);
        let items = items.iter().map(|item| fit(item, shape, &new, by_stable_id));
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

/// Adds the path of each value in `parent`, at any depth, that [`fit`] would reject.
pub(crate) fn find_mismatches<'a>(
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
            values.iter().for_each(|it| find_mismatches(it, shape.fields.iter(), &prefix, paths));
        }
    }
}

/// Adds each asset in a saved value, with its path and the kind of asset that its field accepts.
pub(crate) fn find_assets(
    value: &Value,
    shape: &Shape,
    path: &str,
    found: &mut Vec<(String, &'static str, AssetId)>,
) {
    match (shape, value) {
        (Shape::Asset(kind), Value::Asset(id @ 1..)) => {
            found.push((path.to_owned(), kind, AssetId::from_u128(*id)));
        }
        (Shape::List(item), Value::List(items)) => {
            items.iter().for_each(|it| find_assets(it, item, path, found));
        }
        (Shape::Struct(shape), _) => {
            for field in &shape.fields {
                if let Some(inner) = saved(field, value) {
                    find_assets(inner, &field.shape, &format!("{path}.{}", field.name), found);
                }
            }
        }
        _ => {}
    }
}

/// Copies into `fitted`, a result of [`fit`], the struct members of `written` that `fit` rejected
/// or didn't know.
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

/// The value of a list's item before the saved one is applied. A struct has its initialisers' values.
fn new_item(shape: &Shape) -> Value {
    let Shape::Struct(shape) = shape else { return zero(shape) };
    let member =
        |it: &Field| (it.name.clone(), it.initial.clone().unwrap_or_else(|| zero(&it.shape)));
    Value::Struct(shape.fields.iter().map(member).collect())
}

/// The default value of a C# type.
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

/// The reflection shape of a C# type.
pub(crate) fn to_shape(field_type: &FieldType) -> Shape {
    let to_variant = |info: &VariantInfo| {
        let mut variant = Variant::new(info.name.clone(), Vec::new());
        variant.former_names = to_names(&info.former_names);
        variant
    };
    match field_type {
        FieldType::Bool => Shape::Bool,
        FieldType::I8 => Shape::Int(IntKind::I8),
        FieldType::I16 => Shape::Int(IntKind::I16),
        FieldType::I32 => Shape::Int(IntKind::I32),
        FieldType::I64 => Shape::Int(IntKind::I64),
        FieldType::U8 => Shape::Int(IntKind::U8),
        FieldType::U16 => Shape::Int(IntKind::U16),
        FieldType::U32 => Shape::Int(IntKind::U32),
        FieldType::U64 => Shape::Int(IntKind::U64),
        FieldType::F32 => Shape::F32,
        FieldType::F64 => Shape::F64,
        FieldType::String => Shape::String,
        FieldType::Vector2 => Shape::Vector(VectorShape::Vec2),
        FieldType::Vector3 => Shape::Vector(VectorShape::Vec3),
        FieldType::Vector4 => Shape::Vector(VectorShape::Vec4),
        FieldType::Quaternion => Shape::Vector(VectorShape::Quat),
        FieldType::Color => Shape::Vector(VectorShape::Color),
        FieldType::Entity => Shape::Entity,
        FieldType::Enum { name, variants } => {
            Shape::Enum(EnumShape::new(name.clone(), variants.iter().map(to_variant).collect()))
        }
        FieldType::List(item) => Shape::List(Box::new(to_shape(item))),
        FieldType::Asset(kind) => Shape::Asset(intern(kind)),
        FieldType::Struct { name, members, initial } => {
            let fields = members.iter().zip(initial).map(|(member, initial)| {
                let mut field = to_field(member);
                field.initial = Some(initial.clone());
                field
            });
            Shape::Struct(StructShape::new(name.clone(), fields.collect()))
        }
    }
}

/// The reflected field for a C# field or property.
pub(crate) fn to_field(info: &FieldInfo) -> Field {
    let mut field = Field::new(info.name.clone(), to_shape(&info.field_type));
    if !info.label.is_empty() {
        field.label = info.label.clone().into();
    }
    field.tooltip = info.tooltip.clone().into();
    field.former_names = to_names(&info.former_names);
    field.range = info.range.map(|[min, max]| (min, max));
    field.offset = info.offset.map(|offset| offset as usize);
    field
}

fn to_names(names: &[String]) -> Vec<Name> {
    names.iter().cloned().map(Name::from).collect()
}

/// Returns a `'static` copy of an asset kind's name, which `Shape::Asset` needs. There are few
/// kinds of asset, so each name is leaked once.
fn intern(kind: &str) -> &'static str {
    static KINDS: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let mut kinds = KINDS.lock().unwrap_or_else(PoisonError::into_inner);
    kinds.iter().copied().find(|known| *known == kind).unwrap_or_else(|| {
        let kind = &*kind.to_owned().leak();
        kinds.push(kind);
        kind
    })
}

fn integer(kind: IntKind, bits: u64) -> Value {
    if kind.is_signed() { Value::Int(bits as i64) } else { Value::UInt(bits) }
}
