//! Access to any reflected component by its name. Writes go through reflection, so setter hooks
//! run.

use std::{cell::RefCell, sync::Arc};

use filbert_ecs::{
    ComponentInfo, Entity, World,
    reflect::{Decoder, Encoder, Field, Reflect, Shape, Value},
};
use filbert_scene::script_api::{Failure, ScriptApi, missing_component, read_argument};

use super::binary;

type Outcome = Result<(), Failure>;

pub(super) fn add(api: &mut ScriptApi) {
    api.add_raw("Component.Has", Arc::new(has))
        .add_raw("Component.Add", Arc::new(insert))
        .add_raw("Component.Remove", Arc::new(remove))
        .add_raw("Component.Get", Arc::new(get))
        .add_raw("Component.Set", Arc::new(set))
        .add_raw("Struct.Get", Arc::new(get_struct))
        .add_raw("Struct.Set", Arc::new(set_struct))
        .add_raw("Component.FindAll", Arc::new(find_all))
        .add_raw("Component.Sources", Arc::new(sources));
}

fn has(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    let (entity, info) = (read_argument(world, input)?, world.components().by_name(input.text()?));
    info.is_some_and(|info| world.has_by_id(entity, info.id())).encode(reply);
    Ok(())
}

fn insert(world: &mut World, input: &mut Decoder<'_>, _: &mut Encoder) -> Outcome {
    let (entity, id) = (read_argument(world, input)?, component(world, input)?.id());
    if world.has_by_id(entity, id) {
        return Ok(());
    }
    world.insert_value(entity, id, &Value::default()).map_err(refused)
}

fn remove(world: &mut World, input: &mut Decoder<'_>, _: &mut Encoder) -> Outcome {
    let (entity, id) = (read_argument(world, input)?, component(world, input)?.id());
    world.remove_by_id(entity, id).map_err(refused)
}

fn find_all(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    let id = component(world, input)?.id();
    let is_wanted = |&entity: &Entity| {
        world.has_by_id(entity, id) && super::DestroyQueue::is_active(world, entity)
    };
    world.entities().filter(is_wanted).collect::<Vec<_>>().encode(reply);
    Ok(())
}

fn sources(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    let (entity, info) = (read_argument(world, input)?, component(world, input)?);
    let other = || refused(format_args!("{} is not a relationship", info.name()));
    Vec::from_iter(world.sources_by_id(entity, info.id()).ok_or_else(other)?).encode(reply);
    Ok(())
}

fn get(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    thread_local! {
        static WHOLE: RefCell<Encoder> = RefCell::default();
    }
    let (entity, info) = (read_argument(world, input)?, component(world, input)?);
    let (before, wanted) = split_at_field(info, input.text()?)?;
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
    let (entity, info) = (read_argument(world, input)?, component(world, input)?);
    let value = match (split_at_field(info, input.text()?)?.1, info.shape()) {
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

fn get_struct(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    let (entity, info) = (read_argument(world, input)?, script_struct(world, input)?);
    reply.bytes(world.plain_bytes(entity, info.id()).ok_or_else(|| missing(world, entity, info))?);
    Ok(())
}

fn set_struct(world: &mut World, input: &mut Decoder<'_>, _: &mut Encoder) -> Outcome {
    let (entity, info) = (read_argument(world, input)?, script_struct(world, input)?);
    let (id, bytes) = (info.id(), input.bytes(info.layout().size())?);
    if !world.has_by_id(entity, id) {
        world.insert_value(entity, id, &Value::default()).map_err(refused)?;
    }
    // An insert hook may have removed the component again.
    world.plain_bytes_mut(entity, id).into_iter().for_each(|it| it.copy_from_slice(bytes));
    Ok(())
}

/// Reads the name and size of a `[Component]` struct, and checks that the component matches them.
fn script_struct<'w>(
    world: &'w World,
    input: &mut Decoder<'_>,
) -> Result<&'w ComponentInfo, Failure> {
    let (info, size) = (component(world, input)?, u64::decode(input)?);
    let is_same = info.type_id().is_none() && info.layout().size() as u64 == size;
    is_same
        .then_some(info)
        .ok_or_else(|| refused(format_args!("{} is another component's name", info.name())))
}

fn component<'w>(world: &'w World, input: &mut Decoder<'_>) -> Result<&'w ComponentInfo, Failure> {
    let name = input.text()?;
    let unknown = || refused(format_args!("this world has no component named {name}"));
    world.components().by_name(name).ok_or_else(unknown)
}

/// Returns the fields before the named field, and that field. An empty name means the whole
/// component.
fn split_at_field<'a>(
    info: &'a ComponentInfo,
    name: &str,
) -> Result<(&'a [Field], Option<&'a Field>), Failure> {
    let fields =
        if let Some(Shape::Struct(shape)) = info.shape() { &shape.fields[..] } else { &[] };
    match fields.iter().position(|field| field.name == name) {
        Some(index) => Ok((&fields[..index], Some(&fields[index]))),
        None if name.is_empty() => Ok((&[], None)),
        None => Err(refused(format_args!("{} has no field named {name}", info.name()))),
    }
}

fn missing(world: &World, entity: Entity, info: &ComponentInfo) -> Failure {
    Failure::Refused(missing_component(world, entity, info.name()))
}

fn refused(reason: impl std::fmt::Display) -> Failure {
    Failure::Refused(reason.to_string())
}
