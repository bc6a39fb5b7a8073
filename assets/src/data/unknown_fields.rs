//! Finds the fields of a written value that its type doesn't have.

use filbert_ecs::reflect::{Field, Shape};

use super::{Data, DataFields};

/// The fields of `data`, at any depth, that `shape` lacks, or `None` if there are none.
pub(crate) fn unknown_fields(data: &Data, shape: &Shape) -> Option<Data> {
    match (data, shape) {
        (Data::Option(inner), Shape::Option(shape)) => unknown_fields(inner.as_ref()?, shape),
        (_, Shape::Option(shape)) => unknown_fields(data, shape),
        (Data::Struct(fields), Shape::Struct(shape)) => {
            unknown_among(fields, |name| shape.field(name)).map(Data::Struct)
        }
        (Data::Variant(name, fields), Shape::Enum(shape)) => {
            let variant = shape.variant(name)?;
            let left = unknown_among(fields, |name| variant.field(name))?;
            Some(Data::Variant(variant.name.clone(), left))
        }
        (Data::List(items), Shape::List(shape) | Shape::Array(shape, _)) => {
            let mut left = items.iter().map(|item| unknown_fields(item, shape));
            let (index, first) = left.by_ref().enumerate().find_map(|(at, it)| Some((at, it?)))?;
            // The items that have no unknown field keep their places.
            let all = std::iter::repeat_n(None, index).chain([Some(first)]).chain(left);
            Some(Data::List(all.map(|item| item.unwrap_or(Data::Option(None))).collect()))
        }
        _ => None,
    }
}

fn unknown_among<'a>(
    fields: &DataFields,
    known: impl Fn(&str) -> Option<&'a Field>,
) -> Option<DataFields> {
    let left = fields.iter().filter_map(|(name, data)| match known(name) {
        Some(field) => Some((field.name.clone(), unknown_fields(data, &field.shape)?)),
        None => Some((name.clone(), data.clone())),
    });
    Some(left.collect::<DataFields>()).filter(|left| !left.is_empty())
}
