//! Finding entities by name, by id and by component.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Encoder};
use filbert_scene::script_api::{ScriptApi, read_argument};
use filbert_scene::{Hierarchy, Name, StableId, StableIds, find_by_name};

use super::{DestroyQueue, components::Outcome};

pub(super) fn add(api: &mut ScriptApi) {
    // The functions that take a name decode it themselves, so that it is not copied.
    api.add_raw("Entity.Find", Arc::new(find))
        .add_raw("Entity.FindChild", Arc::new(find_child))
        .add_raw("Entity.FindAllWith", Arc::new(find_all_with))
        .add_undeclared("Entity.FindById", |world: &World, id: u64| {
            world.resource::<StableIds>()?.entity(StableId(id))
        });
}

fn find(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    find_by_name(world, input.text()?).encode(reply);
    Ok(())
}

fn find_child(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    let (root, name) = (read_argument::<Entity>(&*world, input)?, input.text()?);
    let is_named = |&entity: &Entity| world.get::<Name>(entity).is_some_and(|it| it.0 == name);
    let search = |hierarchy: &Hierarchy| hierarchy.relations().descendants(root).find(is_named);
    world.resource().and_then(search).encode(reply);
    Ok(())
}

/// Replies with the active entities that have a component, in order of index.
fn find_all_with(world: &mut World, input: &mut Decoder<'_>, reply: &mut Encoder) -> Outcome {
    let id = super::components::component(world, input)?.id();
    let mut found = Vec::new();
    if world.relation_ids().any(|relation| relation == id) {
        // Links are not in the tables.
        found.extend(world.entities().filter(|&entity| world.has_by_id(entity, id)));
    } else {
        let query = filbert_ecs::query::DynamicQuery::new().with(id);
        query.for_each(world, |rows| found.extend_from_slice(rows.entities()));
    }
    found.retain(|&entity| DestroyQueue::is_active(world, entity));
    found.sort_unstable_by_key(|entity| entity.index());
    found.encode(reply);
    Ok(())
}
