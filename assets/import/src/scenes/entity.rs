//! Builds the entities of imported scenes.

use filbert_assets::{SceneComponent, SceneEntity};
use filbert_scene::StableId;

pub fn entity(
    id: StableId,
    parent: Option<StableId>,
    components: Vec<SceneComponent>,
) -> SceneEntity {
    let mut entity = SceneEntity::new(id);
    (entity.parent, entity.components) = (parent, components);
    entity
}
