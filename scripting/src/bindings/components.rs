//! What C# can't do with a component in place. Writes go through reflection, so setter hooks run.
//!
//! C# binds the name of each component and field once, and then passes its number.

use std::{cell::RefCell, sync::Arc};

use filbert_ecs::{
    ComponentInfo, Entity, World,
    reflect::{Decoder, Encoder, Field, Reflect, Shape, Value},
};
use filbert_scene::script_api::{Failure, ScriptApi, missing_component, read_argument};

use super::binary;
use crate::layout::layout_hash;

pub(super) type Outcome = Result<(), Failure>;

pub(super) fn add(api: &mut ScriptApi) {
    api.add_undeclared("Component.Bind", bind)
        .add_undeclared("Component.BindField", bind_field)
        .add_undeclared("Component.Has", |world: &World, entity: Entity, number: u32| {
            numbered(world, number).is_some_and(|info| world.has_by_id(entity, info.id()))
        })
        .add_raw("Component.Add", Arc::new(insert))
        .add_raw("Component.Remove", Arc::new(remove))
        .add_raw("Component.Get", Arc::new(get))
        .add_raw("Component.Set", Arc::new(set))
        .add_raw("Component.Sources", Arc::new(sources));
}

/// The component whose id has this index.
#[inline]
pub(crate) fn numbered(world: &World, number: u32) -> Option<&ComponentInfo> {
    world.components().iter().nth(number as usize)
}

/// The number of the component with this name, if there is one. It must be what C# expects: a
/// `[Component]` struct or not, and with this layout, unless that is 0.
fn bind(world: &World, name: String, is_struct: bool, layout: u64) -> Result<Option<u32>, String> {
    let Some(info) = world.components().by_name(&name) else { return Ok(None) };
    if info.type_id().is_none() != is_struct {
        return Err(format!("{name} is another component's name"));
    } else if layout != 0 && layout != layout_hash(info) {
        return Err(format!("the scripts were compiled for another version of {name}"));
    }
    Ok(Some(info.id().index() as u32))
}

/// The number of a component's field. The empty name, which means the whole component, gets a number
/// that no field has.
fn bind_field(world: &World, component: u32, name: String) -> Result<u32, String> {
    let info = numbered(world, component).ok_or("there is no such component")?;
    match fields_of(info).iter().position(|field| field.name == name) {
        Some(index) => Ok(index as u32),
        None if name.is_empty() => Ok(u32::MAX),
        None => Err(format!("{} has no field named {name}", info.name())),
    }
}

fn insert(world: &mut World, input: &mut Decoder<'_>, _: &mut Encoder) -> Outcome {
    let (entity, id) = (read_argument(&*world, input)?, component(world, input)?.id());
    if world.has_by_id(entity, id) {
        return Ok(());
    }
    world.insert_value(entity, id, &Value::default()).map_err(refused)
}

fn remove(world: &mut World, input: &mut Decoder<'_>, _: &mut Encoder) -> Outcome {
    let (entity, id) = (read_argument(&*world, input)?, component(world, input)?.id());
    world.remove_by_id(entity, id).map_err(refused)
}

fn sources(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    let (entity, info) = (read_argument(&*world, input)?, component(world, input)?);
    let other = || refused(format_args!("{} is not a relationship", info.name()));
    Vec::from_iter(world.sources_by_id(entity, info.id()).ok_or_else(other)?).encode(reply);
    Ok(())
}

fn get(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    thread_local! {
        static WHOLE: RefCell<Encoder> = RefCell::default();
    }
    let (entity, info) = (read_argument(&*world, input)?, component(world, input)?);
    let (before, wanted) = split_at_field(info, u32::decode(input)?);
    let Some(wanted) = wanted else {
        let is_there = world.encode_component(entity, info.id(), reply);
        return if is_there { Ok(()) } else { Err(missing(world, entity, info)) };
    };
    if world.encode_field(entity, info.id(), before.len(), reply) {
        return Ok(());
    }
    // A hand-written `Reflect` may only be able to encode the whole component. Cut the field out.
    WHOLE.with_borrow_mut(|whole| {
        whole.clear();
        if !world.encode_component(entity, info.id(), whole) {
            return Err(missing(world, entity, info));
        }
        let (bytes, mut rest) = (whole.as_bytes(), Decoder::new(whole.as_bytes()));
        before.iter().try_for_each(|field| binary::skip(&field.shape, &mut rest))?;
        let start = bytes.len() - rest.remaining();
        binary::skip(&wanted.shape, &mut rest)?;
        reply.bytes(&bytes[start..bytes.len() - rest.remaining()]);
        Ok(())
    })
}

fn set(world: &mut World, input: &mut Decoder<'_>, _: &mut Encoder) -> Outcome {
    let (entity, info) = (read_argument(&*world, input)?, component(world, input)?);
    let value = match (split_at_field(info, u32::decode(input)?).1, info.shape()) {
        (Some(field), _) => {
            Value::with_field(field.name.clone(), binary::value(&field.shape, input)?)
        }
        (None, Some(shape)) => binary::value(shape, input)?,
        (None, None) => Value::default(),
    };
    if !world.has_by_id(entity, info.id()) {
        return Err(missing(world, entity, info));
    }
    world.set_value(entity, info.id(), &value).map_err(refused)
}

pub(super) fn component<'w>(
    world: &'w World,
    input: &mut Decoder<'_>,
) -> Result<&'w ComponentInfo, Failure> {
    numbered(world, u32::decode(input)?).ok_or_else(|| refused("there is no such component"))
}

fn fields_of(info: &ComponentInfo) -> &[Field] {
    if let Some(Shape::Struct(shape)) = info.shape() { &shape.fields } else { &[] }
}

/// Returns the fields before the one with this number, and that field, or none if the number means
/// the whole component.
fn split_at_field(info: &ComponentInfo, number: u32) -> (&[Field], Option<&Field>) {
    let (before, rest) = fields_of(info).split_at_checked(number as usize).unwrap_or_default();
    (before, rest.first())
}

fn missing(world: &World, entity: Entity, info: &ComponentInfo) -> Failure {
    Failure::Refused(missing_component(world, entity, info.name()))
}

fn refused(reason: impl std::fmt::Display) -> Failure {
    Failure::Refused(reason.to_string())
}
