//! Reads reflection's binary format when a value's shape is known but its Rust type is not.

use filbert_ecs::reflect::{DecodeError, Decoder, Field, Fields, Reflect, Shape, Value, Variant};

/// Moves the decoder past one value.
pub(super) fn skip(shape: &Shape, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
    let fields = |fields: &[Field], input: &mut Decoder<'_>| {
        fields.iter().try_for_each(|field| skip(&field.shape, input))
    };
    let items = |item: &Shape, count: usize, input: &mut Decoder<'_>| match encoded_size(item) {
        Some(size) => input.bytes(size.saturating_mul(count)).map(drop),
        None => (0..count).try_for_each(|_| skip(item, input)),
    };
    match shape {
        Shape::String => items(&Shape::Bool, input.length()?, input),
        Shape::Option(item) => items(item, bool::decode(input)?.into(), input),
        Shape::List(item) => items(item, input.length()?, input),
        Shape::Array(item, count) => items(item, *count, input),
        Shape::Struct(shape) => fields(&shape.fields, input),
        Shape::Enum(shape) => fields(&variant(&shape.variants, input)?.fields, input),
        Shape::Dynamic => Value::decode(input).map(drop),
        _ => items(shape, 1, input),
    }
}

/// Decodes one value.
pub(super) fn value(shape: &Shape, input: &mut Decoder<'_>) -> Result<Value, DecodeError> {
    let fields = |fields: &[Field], input: &mut Decoder<'_>| -> Result<Fields, DecodeError> {
        fields.iter().map(|field| Ok((field.name.clone(), value(&field.shape, input)?))).collect()
    };
    let items = |item: &Shape, count: usize, input: &mut Decoder<'_>| {
        (0..count).map(|_| value(item, input)).collect::<Result<_, _>>().map(Value::List)
    };
    Ok(match shape {
        Shape::Bool => Value::Bool(Reflect::decode(input)?),
        Shape::Int(kind) => {
            let (mut bytes, spare) = ([0; 8], 8 - kind.size());
            bytes[spare..].copy_from_slice(input.bytes(kind.size())?);
            match kind.is_signed() {
                true => Value::Int(i64::from_le_bytes(bytes) >> (8 * spare)),
                false => Value::UInt(u64::from_le_bytes(bytes) >> (8 * spare)),
            }
        }
        Shape::F32 => Value::F32(Reflect::decode(input)?),
        Shape::F64 => Value::F64(Reflect::decode(input)?),
        Shape::String => Value::String(Reflect::decode(input)?),
        Shape::Vector(vector) => items(&vector.element(), vector.count(), input)?,
        Shape::Entity => Value::Entity(Reflect::decode(input)?),
        Shape::Asset(_) => Value::Asset(u128::from_be_bytes(input.array()?)),
        Shape::Option(item) => {
            let item = bool::decode(input)?.then(|| value(item, input)).transpose()?;
            Value::Option(item.map(Box::new))
        }
        Shape::List(item) => items(item, input.length()?, input)?,
        Shape::Array(item, count) => items(item, *count, input)?,
        Shape::Struct(shape) => Value::Struct(fields(&shape.fields, input)?),
        Shape::Enum(shape) => {
            let variant = variant(&shape.variants, input)?;
            Value::Variant(variant.name.clone(), fields(&variant.fields, input)?)
        }
        Shape::Dynamic => Value::decode(input)?,
    })
}

fn variant<'a>(all: &'a [Variant], input: &mut Decoder<'_>) -> Result<&'a Variant, DecodeError> {
    all.get(u32::decode(input)? as usize).ok_or(DecodeError::Invalid("variant"))
}

/// The encoded size of a shape, if it is fixed and the shape is not a container.
pub(crate) fn encoded_size(shape: &Shape) -> Option<usize> {
    match shape {
        Shape::Bool => Some(1),
        Shape::Int(kind) => Some(kind.size()),
        Shape::F32 => Some(4),
        Shape::F64 | Shape::Entity => Some(8),
        Shape::Asset(_) => Some(16),
        Shape::Vector(vector) => Some(vector.count() * encoded_size(&vector.element())?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use filbert_ecs::{World, reflect::Encoder};

    use super::*;

    /// A hand-written `Reflect` whose bytes disagreed with its shape would garble fields in C#.
    #[test]
    fn the_bytes_of_every_scene_component_follow_its_shape() {
        let mut world = World::new();
        filbert_scene::install(&mut world, &mut filbert_ecs::Schedule::new());
        let authored =
            world.components().iter().filter(|it| it.role() == filbert_ecs::Role::Authored);
        for info in authored.cloned().collect::<Vec<_>>() {
            let (entity, shape, mut bytes) =
                (world.spawn(()), info.shape().unwrap(), Encoder::new());
            world.insert_value(entity, info.id(), &Value::default()).unwrap();
            world.encode_component(entity, info.id(), &mut bytes);
            let [mut read, mut skipped] = [(); 2].map(|()| Decoder::new(bytes.as_bytes()));
            assert_eq!(value(shape, &mut read).ok(), info.default_value(), "{}", info.name());
            skip(shape, &mut skipped).unwrap();
            assert_eq!([read.remaining(), skipped.remaining()], [0, 0], "{}", info.name());
        }
    }
}
