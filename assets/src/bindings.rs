//! Assets by path, and instances of prefabs.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Encoder};
use filbert_scene::script_api::{Failure, ScriptApi};
use filbert_scene::{AssetKind, AssetRef, Hierarchy, Scripts, kind};
use glam::Vec3;

use crate::database::Assets;
use crate::error::Error;
use crate::scene::{self, instantiate_at, require_loaded};

type Prefab = AssetRef<kind::Prefab>;

pub(super) fn add(api: &mut ScriptApi) {
    api.add_raw("Asset.At", Arc::new(asset_at))
        .add_undeclared("Prefab.Instantiate", instantiate)
        .add_undeclared("Prefab.InstantiateMany", instantiate_many);
}

/// For script bindings: the asset at a path from the project's root, or a message if there is none.
pub fn find_asset<K: AssetKind>(world: &mut World, path: String) -> Result<AssetRef<K>, String> {
    find(world, &path)
}

/// For script bindings: fails with a message unless the reference is to a prefab or a scene that
/// loads.
pub fn require_scene(world: &World, prefab: Prefab) -> Result<(), String> {
    require_loaded(world, prefab).map(drop).map_err(|error| error.to_string())
}

fn find<K: AssetKind>(world: &World, path: &str) -> Result<AssetRef<K>, String> {
    let assets = world.resource::<Assets>().ok_or("This world has no assets.")?;
    assets.find(path).map(Into::into).ok_or_else(|| format!("The project has no \"{path}\"."))
}

/// It decodes its own argument, so that the path is not copied.
fn asset_at(
    world: &mut World,
    input: &mut Decoder<'_>,
    reply: &mut Encoder,
) -> Result<(), Failure> {
    // Asset ids of every kind are encoded alike, so this one function serves all kinds.
    find::<kind::Prefab>(world, input.text()?).map_err(Failure::Refused)?.encode(reply);
    Ok(())
}

/// A new instance, as C# reads it.
#[derive(Clone, Default, Reflect)]
struct NewInstance {
    root: Entity,
    /// If this is false, C# saves the call that creates the instance's scripts.
    may_have_scripts: bool,
}

impl NewInstance {
    #[inline]
    fn of(world: &World, root: Entity) -> Self {
        let has_children = |hierarchy: &Hierarchy| hierarchy.children(root).len() != 0;
        let may_have_scripts =
            world.has::<Scripts>(root) || world.resource().is_some_and(has_children);
        Self { root, may_have_scripts }
    }
}

#[inline]
fn instantiate(
    world: &mut World,
    prefab: Prefab,
    parent: Option<Entity>,
    is_placed: bool,
    x: f32,
    y: f32,
    z: f32,
) -> Result<NewInstance, Error> {
    let root = match is_placed {
        true => instantiate_at(world, prefab, Vec3::new(x, y, z), parent)?,
        false => scene::instantiate(world, prefab, parent)?,
    };
    Ok(NewInstance::of(world, root))
}

fn instantiate_many(
    world: &mut World,
    prefab: Prefab,
    translations: Vec<Vec3>,
    parent: Option<Entity>,
) -> Result<Vec<NewInstance>, Error> {
    let mut roots = Vec::with_capacity(translations.len());
    scene::instantiate_many(world, prefab, translations, parent, &mut roots)?;
    Ok(roots.into_iter().map(|root| NewInstance::of(world, root)).collect())
}
