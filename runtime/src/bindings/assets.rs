//! Assets by path, and instances of prefabs.

use filbert_assets::{Assets, Scene, SceneEntity};
use filbert_ecs::prelude::*;
use filbert_scene::{AssetRef, StableIds, kind};
use filbert_scripting::ScriptApi;

pub(super) type Prefab = AssetRef<kind::Prefab>;

pub(super) fn add(api: &mut ScriptApi) {
    // Ids of every kind have the same bytes.
    api.add_undeclared("Asset.At", at).add_undeclared("Prefab.Instantiate", instantiate);
}

pub(super) fn at(world: &mut World, path: String) -> Result<Prefab, String> {
    let assets = assets(world)?;
    let id = assets.id_of(&path);
    assets.contains(id).then(|| id.into()).ok_or_else(|| format!("The project has no \"{path}\"."))
}

/// Fails unless it names a file that can be read.
pub(super) fn check(world: &World, prefab: Prefab) -> Result<(), String> {
    let (assets, id) = (assets(world)?, prefab.id().ok_or("The Prefab has not been set.")?);
    if !assets.get(prefab).is_placeholder {
        return Ok(());
    }
    let name = assets.name_of(id).unwrap_or_else(|| id.to_string());
    Err(format!("\"{name}\" is missing, or is not a prefab or a scene."))
}

fn instantiate(
    world: &mut World,
    prefab: Prefab,
    parent: Option<Entity>,
) -> Result<Entity, String> {
    check(world, prefab)?;
    if parent.is_some_and(|parent| !world.contains(parent)) {
        return Err("The parent was destroyed.".into());
    }
    let id = world.resource_mut().map(StableIds::next_id).unwrap_or_default();
    let mut scene = Scene::default();
    scene.entities.push(SceneEntity::instance(id, prefab, assets(world)?));
    let roots = scene.insert(world, parent, None).map_err(|error| error.to_string())?;
    Ok(roots[0])
}

fn assets(world: &World) -> Result<&Assets, &'static str> {
    world.resource().ok_or("This world has no assets.")
}
