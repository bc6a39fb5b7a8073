//! Makes an instance of a prefab, a model or a map that is dropped on the viewport.

use std::path::Path;

use filbert::assets::{Assets, Data, Scene, SceneComponent, SceneEntity};
use filbert::ecs::Reflect;
use filbert::glam::Vec3;
use filbert::scene::{StableId, Transform};

use crate::{Edit, Edits, Position};

/// Queues an instance that overrides only its translation, and returns the id that it will have.
pub(super) fn instantiate(path: &Path, at: Vec3, assets: &Assets, edits: &mut Edits) -> StableId {
    let id = StableId::random();
    let mut instance = SceneEntity::instance(id, assets.id_of(path).into(), assets);
    let place = Data::List(at.to_array().map(Data::F32).into());
    let overrides = Data::Struct(vec![("translation".into(), place)]);
    instance.components.push(SceneComponent::new(Transform::name(), overrides));
    let mut trees = Scene::default();
    trees.entities.push(instance);
    edits.push(Edit::Spawn { trees, position: Position::default() });
    id
}
