//! A world's entities as JSON, for `--dump`.

use filbert_assets::Assets;
use filbert_ecs::Role;
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Fields, Value};
use filbert_scene::{AssetId, Hierarchy, Name, SceneWorld, StableId};
use serde_json::{Map, Value as Json, json};

/// The scene's entities in the hierarchy's order, and then any others.
pub(super) fn dump(world: &World, frames: u64) -> Json {
    let mut entities = Vec::new();
    if let Some(hierarchy) = world.resource::<Hierarchy>() {
        let others = world.iter_filtered::<Entity, (Without<StableId>, IncludeDisabled)>();
        let other_roots = others.filter(|&entity| hierarchy.parent(entity).is_none());
        for root in hierarchy.roots().chain(other_roots) {
            let tree = hierarchy.subtree(root);
            entities
                .extend(tree.map(|(entity, _)| describe(world, entity, hierarchy.parent(entity))));
        }
    }
    json!({ "frames": frames, "entities": entities })
}

fn describe(world: &World, entity: Entity, parent: Option<Entity>) -> Json {
    let authored = world.components().iter().filter(|info| info.role() == Role::Authored);
    let mut components: Map<_, _> = authored
        .filter_map(|info| {
            let value = world.get_value(entity, info.id())?;
            Some((info.name().to_owned(), to_json(world, &value)))
        })
        .collect();
    // Sorted, so that the order in which features are installed makes no difference.
    components.sort_keys();
    let translation = world.world_transform(entity).map(|it| it.translation.to_array().map(number));
    json!({
        "id": stable_id(world, entity),
        "name": world.get::<Name>(entity).map(|name| &name.0),
        "parent": parent.and_then(|parent| stable_id(world, parent)),
        "enabled": !world.has::<Disabled>(entity),
        "world_translation": translation,
        "components": components,
    })
}

fn stable_id(world: &World, entity: Entity) -> Option<u64> {
    world.get::<StableId>(entity).map(|id| id.0)
}

/// Converts with the shortest digits that identify the `f32`: 0.1, not 0.10000000149011612.
fn number(value: f32) -> Json {
    json!(value.to_string().parse::<f64>().ok())
}

fn to_json(world: &World, value: &Value) -> Json {
    let object = |fields: &Fields| {
        let fields = fields.iter().map(|(name, value)| (name.to_string(), to_json(world, value)));
        Json::Object(fields.collect())
    };
    match value {
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::UInt(value) => json!(value),
        Value::F32(value) => number(*value),
        Value::F64(value) => json!(value),
        Value::String(value) => json!(value),
        Value::Entity(entity) => json!(stable_id(world, *entity)),
        Value::Asset(0) | Value::Option(None) => Json::Null,
        Value::Asset(bits) => {
            let id = AssetId::from_u128(*bits);
            let name = world.resource::<Assets>().and_then(|assets| assets.name_of(id));
            json!(name.unwrap_or_else(|| id.to_string()))
        }
        Value::Option(Some(value)) => to_json(world, value),
        Value::List(items) => items.iter().map(|item| to_json(world, item)).collect(),
        Value::Struct(fields) => object(fields),
        Value::Variant(name, fields) if fields.is_empty() => json!(name),
        Value::Variant(name, fields) => json!({ name.as_ref(): object(fields) }),
    }
}
