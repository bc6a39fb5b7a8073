//! Data assets: values for the fields of a C# class, in a file of their own.

mod file;

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::CSharpSource;
use filbert_scene::{AssetRef, DataAsset, DataAssetReader, kind};
use rustc_hash::FxHashMap;

pub(crate) use self::file::DataFile;
pub use self::file::{DATA_ASSET_EXTENSION, is_data_asset};
use crate::database::Assets;

type Reference = AssetRef<kind::DataAsset>;

inventory::submit! {
    CSharpSource {
        path: "Assets/DataAsset.cs",
        types: &["DataAsset"],
        text: || include_str!("../../dotnet/DataAsset.cs").into(),
    }
}

/// The assets that a world's scripts have made objects of. Only a loaded asset is watched for
/// changes, so holding them keeps them reloading.
#[derive(Default)]
struct HeldDataAssets(FxHashMap<Reference, Arc<DataAsset>>);

pub(crate) fn install(world: &mut World) {
    let revision = |world: &World| world.resource().map_or(0, Assets::revision);
    world.insert_transient(DataAssetReader { read, revision });
    world.insert_transient(HeldDataAssets::default());
}

fn read(world: &mut World, asset: Reference) -> Result<Arc<DataAsset>, String> {
    let assets = world.resource::<Assets>().ok_or("This world has no assets.")?;
    let data = assets.require(asset, |it| it.class.is_empty()).map_err(|it| it.to_string())?;
    if let Some(held) = world.resource_mut::<HeldDataAssets>() {
        held.0.insert(asset, data.clone());
    }
    Ok(data)
}
