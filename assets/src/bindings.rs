//! Assets by path, and instances of prefabs.

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;
use filbert_scene::{AssetKind, AssetRef, StableIds, kind};

use crate::database::Assets;
use crate::scene::{Scene, SceneEntity};

type Prefab = AssetRef<kind::Prefab>;

pub(super) fn add(api: &mut ScriptApi) {
    // Asset ids of every kind are encoded alike, so this one function serves all kinds.
    api.add_undeclared("Asset.At", find_asset::<kind::Prefab>)
        .add_undeclared("Prefab.Instantiate", instantiate);
}

/// For script bindings: the asset at a path from the project's root, or a message if there is none.
pub fn find_asset<K: AssetKind>(world: &mut World, path: String) -> Result<AssetRef<K>, String> {
    let assets = assets(world)?;
    let id = assets.id_of(&path);
    assets.contains(id).then(|| id.into()).ok_or_else(|| format!("The project has no \"{path}\"."))
}

/// For script bindings: fails with a message unless the reference is to a prefab or a scene that
/// loads.
pub fn require_scene(world: &World, prefab: Prefab) -> Result<(), String> {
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
    require_scene(world, prefab)?;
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
