//! Finds colours that were written from 0 to 255 by mistake, which would be drawn far too bright.

use filbert_ecs::reflect::{Shape, VectorShape};

use crate::data::Data;

/// The largest valid channel. It is above 1 because converting from linear light may round up a
/// little.
const MAX_CHANNEL: f64 = 1.001;

/// A warning about the first colour in `data`, at any depth, that has a channel above 1.
pub(crate) fn overbright_color(data: &Data, shape: &Shape) -> Option<String> {
    find(data, shape).map(|color| format!("colours run from 0 to 1, but one is {color}"))
}

fn find<'a>(data: &'a Data, shape: &Shape) -> Option<&'a Data> {
    match (data, shape) {
        (Data::List(channels), Shape::Vector(VectorShape::Color)) => {
            channels.iter().any(is_overbright).then_some(data)
        }
        (Data::Option(inner), _) => find(inner.as_ref()?, shape),
        (_, Shape::Option(shape)) => find(data, shape),
        (Data::List(items), Shape::List(shape) | Shape::Array(shape, _)) => {
            items.iter().find_map(|item| find(item, shape))
        }
        (Data::Struct(fields) | Data::Variant(_, fields), _) => {
            // Looking a field up by name costs more than ruling it out by its value.
            let mut suspects = fields.iter().filter(|(_, inner)| has_large_item(inner));
            suspects.find_map(|(name, inner)| find(inner, &data.field_in(shape, name)?.shape))
        }
        _ => None,
    }
}

/// Whether a list in `data`, at any depth, holds a number that is too large for a channel.
fn has_large_item(data: &Data) -> bool {
    match data.unwrapped() {
        Data::List(items) => items.iter().any(|item| is_overbright(item) || has_large_item(item)),
        other => other.fields().iter().any(|(_, inner)| has_large_item(inner)),
    }
}

fn is_overbright(channel: &Data) -> bool {
    match *channel {
        Data::UInt(number) => number > 1,
        Data::Int(number) => number > 1,
        Data::F32(number) => f64::from(number) > MAX_CHANNEL,
        Data::F64(number) => number > MAX_CHANNEL,
        _ => false,
    }
}
