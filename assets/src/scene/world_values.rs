//! Converts between a world's [`Value`]s and [`Data`], using the world's stable ids and assets.

use filbert_ecs::World;
use filbert_ecs::reflect::Value;
use filbert_scene::{StableId, StableIds};

use super::MissingEntities;
use crate::data::{AssetLink, Data};
use crate::database::Assets;

impl Data {
    /// Detaches a value from its world. A reference to an entity that was deleted, or has no stable
    /// id, becomes none. A reference to an entity that the scene's file never had keeps its id.
    pub fn from_value(value: &Value, world: &World) -> Self {
        Self::from_owned(value.clone(), world)
    }

    pub(crate) fn from_owned(value: Value, world: &World) -> Self {
        let assets = world.resource::<Assets>();
        let find_missing = |entity| world.resource::<MissingEntities>()?.id(entity);
        let entity_id =
            |entity| world.get::<StableId>(entity).copied().or_else(|| find_missing(entity));
        Self::detach(value, &entity_id, &|id| {
            assets.map_or(AssetLink { path: String::new(), id: Some(id) }, |all| all.link_to(id))
        })
    }

    /// The value that this stands for in a world. An id that no entity has gives a dead entity.
    pub fn to_value(&self, world: &World) -> Value {
        let (ids, assets) = (world.resource::<StableIds>(), world.resource::<Assets>());
        let find_missing = |id| Some(world.resource::<MissingEntities>()?.handle(id));
        self.attach(&|id| ids?.entity(id).or_else(|| find_missing(id)), &mut |link| match assets {
            Some(assets) => Some(assets.follow(link)),
            None => link.id,
        })
    }
}
