//! Keeps what a file holds and this program has no place for, so that a save loses nothing.

use std::borrow::Cow;

use filbert_ecs::reflect::{Field, Reflect, Shape};

use super::{SceneComponent, SceneEntity};
use crate::data::{Data, DataFields};

/// The parts of an entity's text that are in none of its components: unknown components, unknown
/// fields of known ones, and comments. Most entities have none. Copies and in-memory
/// snapshots keep it; hashes and inspectors do not see inside it.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[doc(hidden)]
pub struct Unrecognized {
    #[reflect(skip)]
    pub(super) comments: Vec<String>,
    #[reflect(skip)]
    pub(super) components: Vec<SceneComponent>,
    #[reflect(skip)]
    pub(super) remainders: Vec<Remainder>,
}

/// What was left of a known component's line.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Remainder {
    pub component: Cow<'static, str>,
    pub fields: Option<Data>,
    pub comments: Vec<String>,
}

impl Unrecognized {
    /// The names of the components that this program doesn't know.
    pub fn component_names(&self) -> impl Iterator<Item = &str> {
        self.components.iter().map(|component| component.name.as_ref())
    }

    /// Puts it all back. What belonged to a component that has since been removed goes with it.
    pub(super) fn restore(&self, entity: &mut SceneEntity) {
        entity.comments.clone_from(&self.comments);
        for left in &self.remainders {
            let mut known = entity.components.iter_mut();
            if let Some(component) = known.find(|component| component.name == left.component) {
                component.comments.clone_from(&left.comments);
                left.fields.iter().for_each(|fields| merge(&mut component.data, fields));
            }
        }
        for unknown in &self.components {
            if entity.component(&unknown.name).is_none() {
                entity.components.push(unknown.clone());
            }
        }
    }
}

/// `data` cut down to the fields, at any depth, that `shape` lacks.
pub(crate) fn unknown_fields(data: &Data, shape: &Shape) -> Option<Data> {
    match (data, shape) {
        (Data::Option(inner), Shape::Option(shape)) => unknown_fields(inner.as_ref()?, shape),
        (_, Shape::Option(shape)) => unknown_fields(data, shape),
        (Data::Struct(fields), Shape::Struct(shape)) => {
            among(fields, |name| shape.field(name)).map(Data::Struct)
        }
        (Data::Variant(name, fields), Shape::Enum(shape)) => {
            let variant = shape.variant(name)?;
            let left = among(fields, |name| variant.field(name))?;
            Some(Data::Variant(variant.name.clone(), left))
        }
        (Data::List(items), Shape::List(shape) | Shape::Array(shape, _)) => {
            let left: Vec<_> = items.iter().map(|item| unknown_fields(item, shape)).collect();
            let is_needed = left.iter().any(Option::is_some);
            let keep_place = |item: Option<Data>| item.unwrap_or(Data::Option(None));
            is_needed.then(|| Data::List(left.into_iter().map(keep_place).collect()))
        }
        _ => None,
    }
}

fn among<'a>(fields: &DataFields, known: impl Fn(&str) -> Option<&'a Field>) -> Option<DataFields> {
    let left = fields.iter().filter_map(|(name, data)| match known(name) {
        Some(field) => Some((field.name.clone(), unknown_fields(data, &field.shape)?)),
        None => Some((name.clone(), data.clone())),
    });
    Some(left.collect::<DataFields>()).filter(|left| !left.is_empty())
}

/// The inverse of [`unknown_fields`]. Fields of a variant that was since changed are dropped.
/// Those of a list's items go by position, so a list that has shrunk drops them too.
pub(super) fn merge(data: &mut Data, left: &Data) {
    match (data, left) {
        (Data::Option(Some(inner)), _) => merge(inner, left),
        (Data::Struct(fields), Data::Struct(left)) => merge_fields(fields, left),
        (Data::Variant(name, fields), Data::Variant(was, left)) if name == was => {
            merge_fields(fields, left);
        }
        (Data::List(items), Data::List(left)) if items.len() >= left.len() => {
            items.iter_mut().zip(left).for_each(|(item, left)| merge(item, left));
        }
        _ => {}
    }
}

fn merge_fields(fields: &mut DataFields, left: &DataFields) {
    let known = fields.len();
    for (name, left) in left {
        match fields[..known].iter_mut().find(|(field, _)| field == name) {
            Some((_, data)) => merge(data, left),
            None => fields.push((name.clone(), left.clone())),
        }
    }
}
