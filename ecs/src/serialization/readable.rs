//! Converts reflected values to and from the [`Tree`](super::tree::Tree)s that people read.

use crate::Entity;
use crate::reflect::{Field, Fields, IntKind, Reflect, ReflectError, Shape, Value};

/// The kinds of a dynamic value, which has no shape to say what it is. Each is written as a map of
/// one entry. A struct's fields are a list of pairs, since a map may lose their order.
fn dynamic_shape(tag: &str) -> Option<Shape> {
    let pairs = Vec::<(String, Value)>::shape;
    Some(match tag {
        "Bool" => Shape::Bool,
        "Int" => Shape::Int(IntKind::I64),
        "UInt" => Shape::Int(IntKind::U64),
        "F32" => Shape::F32,
        "F64" => Shape::F64,
        "String" => Shape::String,
        "Entity" => Shape::Entity,
        "Asset" => Shape::Asset(""),
        "Option" => Option::<Value>::shape(),
        "List" => Vec::<Value>::shape(),
        "Struct" => pairs(),
        "Variant" => <(String, Vec<(String, Value)>)>::shape(),
        _ => return None,
    })
}

fn write_dynamic(value: &Value) -> Value {
    let (tag, content) = match value {
        Value::Bool(_) => ("Bool", None),
        Value::Int(_) => ("Int", None),
        Value::UInt(_) => ("UInt", None),
        Value::F32(_) => ("F32", None),
        Value::F64(_) => ("F64", None),
        Value::String(_) => ("String", None),
        Value::Entity(_) => ("Entity", None),
        Value::Asset(_) => ("Asset", None),
        Value::Option(_) => ("Option", None),
        Value::List(_) => ("List", None),
        Value::Struct(fields) => ("Struct", Some(fields.to_value())),
        Value::Variant(name, all) => ("Variant", Some((name.clone(), all.clone()).to_value())),
    };
    let shape = dynamic_shape(tag).expect("each tag has a shape");
    Value::with_field(tag, write(&shape, content.as_ref().unwrap_or(value)))
}

fn read_dynamic(tree: &Value) -> Result<Value, ReflectError> {
    let wrong = || ReflectError::expected("a value's kind and content, as in {\"Int\": 1}", tree);
    let [(tag, content)] = tree.fields() else { return Err(wrong()) };
    let value = read(&dynamic_shape(tag).ok_or_else(wrong)?, content)?;
    match &**tag {
        "Struct" => Fields::from_value(&value).map(Value::Struct),
        "Variant" => Reflect::from_value(&value).map(|(name, all)| Value::Variant(name, all)),
        _ => Ok(value),
    }
}

fn item_shape(shape: &Shape) -> Option<std::borrow::Cow<'_, Shape>> {
    match shape {
        Shape::Vector(vector) => Some(std::borrow::Cow::Owned(vector.element())),
        Shape::List(item) | Shape::Array(item, _) => Some(std::borrow::Cow::Borrowed(item)),
        _ => None,
    }
}

fn write_fields<'a>(fields: &Fields, find: impl Fn(&str) -> Option<&'a Field>) -> Value {
    let shape = |name| find(name).map_or(&Shape::Dynamic, |field| &field.shape);
    Value::Struct(fields.iter().map(|(name, it)| (name.clone(), write(shape(name), it))).collect())
}

fn read_fields<'a>(
    tree: &Value,
    find: impl Fn(&str) -> Option<&'a Field>,
) -> Result<Fields, ReflectError> {
    let fields = tree.expect_struct()?.iter().map(|(name, tree)| {
        let field = find(name).ok_or_else(|| ReflectError::new("there is no such field"));
        let value = field.and_then(|field| read(&field.shape, tree));
        Ok((name.clone(), value.map_err(|error| error.in_field(name.clone()))?))
    });
    fields.collect()
}

/// JSON has no number for infinity or NaN, so they are text. An unusual NaN keeps its bits.
macro_rules! float_forms {
    ($write:ident, $read:ident, $type:ident, $bits:ident, $Variant:ident) => {
        fn $write(number: $type) -> Value {
            match number.to_bits() {
                _ if number.is_finite() => Value::$Variant(number),
                bits if number.is_nan() && bits != $type::NAN.to_bits() => {
                    Value::String(format!("NaN:{bits:x}"))
                }
                _ => Value::String(number.to_string()),
            }
        }

        fn $read(tree: &Value) -> Result<Value, ReflectError> {
            let number = match tree {
                Value::String(text) => match text.strip_prefix("NaN:") {
                    Some(bits) => $bits::from_str_radix(bits, 16).ok().map($type::from_bits),
                    None => text.parse().ok(),
                }
                .filter(|number| !number.is_finite()),
                // Going through the digits that were written rounds once. A cast would round again.
                Value::F64(wide) if wide.is_finite() && size_of::<$type>() < 8 => {
                    format!("{wide:e}").parse::<$type>().ok().filter(|number| number.is_finite())
                }
                other => Some($type::from_value(other)?),
            };
            let wanted = concat!("a number that fits an ", stringify!($type));
            number.map(Value::$Variant).ok_or_else(|| ReflectError::expected(wanted, tree))
        }
    };
}

float_forms!(write_f32, read_f32, f32, u32, F32);
float_forms!(write_f64, read_f64, f64, u64, F64);

fn parse_entity(text: &str) -> Option<Entity> {
    if text == Entity::DANGLING.to_string() {
        return Some(Entity::DANGLING);
    }
    let (index, generation) = text.split_once('v')?;
    let (index, generation) = (index.parse::<u32>().ok()?, generation.parse::<u32>().ok()?);
    let bits = u64::from(generation) << Entity::GENERATION_SHIFT | u64::from(index);
    Entity::from_bits(bits).filter(|entity| entity.generation() == generation)
}

/// The tree for a value of this shape.
pub(super) fn write(shape: &Shape, value: &Value) -> Value {
    match (shape, value) {
        (Shape::Dynamic, _) => write_dynamic(value),
        (_, Value::F32(number)) => write_f32(*number),
        (_, Value::F64(number)) => write_f64(*number),
        (_, Value::Entity(entity)) => Value::String(entity.to_string()),
        (_, Value::Asset(id)) => Value::String(format!("{id:032x}")),
        // A list of one tells `Some(None)` from `None`.
        (Shape::Option(inner), Value::Option(Some(value))) => match **inner {
            Shape::Option(_) => Value::List(vec![write(inner, value)]),
            _ => write(inner, value),
        },
        (_, Value::List(items)) => {
            let item = item_shape(shape);
            let item = item.as_deref().unwrap_or(&Shape::Dynamic);
            Value::List(items.iter().map(|value| write(item, value)).collect())
        }
        (Shape::Struct(shape), Value::Struct(all)) => write_fields(all, |name| shape.field(name)),
        (_, Value::Variant(name, fields)) if fields.is_empty() => Value::String(name.to_string()),
        (Shape::Enum(shape), Value::Variant(name, fields)) => {
            let fields = write_fields(fields, |field| shape.variant(name)?.field(field));
            Value::with_field(name.clone(), fields)
        }
        _ => value.clone(),
    }
}

/// The value of this shape that a tree stands for. What needs no conversion is left for
/// [`Reflect::apply`] to check.
pub(super) fn read(shape: &Shape, tree: &Value) -> Result<Value, ReflectError> {
    let wrong = |wanted: &str| ReflectError::expected(wanted, tree);
    let text = if let Value::String(text) = tree { text } else { "" };
    let some = |inner, tree| read(inner, tree).map(|value| Value::Option(Some(Box::new(value))));
    match (shape, tree) {
        (Shape::Dynamic, _) => read_dynamic(tree),
        (Shape::Bool, _) => bool::from_value(tree).map(Value::Bool),
        (Shape::String, _) => String::from_value(tree).map(Value::String),
        (Shape::F32, _) => read_f32(tree),
        (Shape::F64, _) => read_f64(tree),
        // A float this large may have been rounded, as by a program that reads all numbers so.
        (Shape::Int(_), Value::F64(number)) if number.abs() >= (1_u64 << 53) as f64 => {
            Err(wrong("a whole number, with all of its digits"))
        }
        (Shape::Int(kind), _) => match tree.as_integer().filter(|it| kind.range().contains(it)) {
            Some(number) if kind.is_signed() => Ok(Value::Int(number as i64)),
            Some(number) => Ok(Value::UInt(number as u64)),
            None => {
                let (least, most) = kind.range().into_inner();
                Err(wrong(&format!("a whole number from {least} to {most}")))
            }
        },
        (Shape::Entity, _) => {
            parse_entity(text).map(Value::Entity).ok_or_else(|| wrong("an entity, such as \"3v1\""))
        }
        (Shape::Asset(_), _) => {
            let id = u128::from_str_radix(text, 16);
            id.map(Value::Asset).map_err(|_| wrong("an asset's id, in hexadecimal"))
        }
        (Shape::Option(_), Value::Option(None)) => Ok(Value::Option(None)),
        (Shape::Option(inner), _) => match (&**inner, tree) {
            (Shape::Option(_), Value::List(items)) if items.len() == 1 => some(inner, &items[0]),
            (Shape::Option(_), _) => Err(wrong("nothing, or a list of one")),
            _ => some(inner, tree),
        },
        (Shape::Struct(shape), _) => read_fields(tree, |name| shape.field(name)).map(Value::Struct),
        (Shape::Enum(shape), Value::Struct(entries)) if entries.len() == 1 => {
            let (name, fields) = &entries[0];
            let names = || Vec::from_iter(shape.variants.iter().map(|variant| &*variant.name));
            let unknown = || ReflectError::unknown_variant(name, &names());
            let variant = shape.variant(name).ok_or_else(unknown)?;
            Ok(Value::Variant(name.clone(), read_fields(fields, |name| variant.field(name))?))
        }
        (Shape::Enum(_), _) => Ok(tree.clone()),
        (Shape::Vector(_) | Shape::List(_) | Shape::Array(..), _) => {
            let (Some(item), Value::List(items)) = (item_shape(shape), tree) else {
                return Err(wrong("a list"));
            };
            let read = |(index, tree)| read(&item, tree).map_err(|error| error.in_item(index));
            items.iter().enumerate().map(read).collect::<Result<_, _>>().map(Value::List)
        }
    }
}
