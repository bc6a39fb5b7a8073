//! The functions behind C#'s `TextAsset`.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::{CSharpSource, ScriptApi};
use filbert_scene::{AssetRef, kind};

use super::TextAsset;
use crate::database::Assets;

type Reference = AssetRef<kind::TextAsset>;

inventory::submit! {
    CSharpSource {
        path: "Assets/TextAsset.cs",
        types: &["TextAsset"],
        text: || include_str!("../../dotnet/TextAsset.cs").into(),
    }
}

pub(crate) fn add_bindings(api: &mut ScriptApi) {
    api.add_undeclared("TextAsset.Exists", |world: &mut World, path: String| {
        world.resource::<Assets>().is_some_and(|assets| assets.contains(assets.id_of(path)))
    })
    .add_undeclared("TextAsset.Hash", |world: &mut World, asset: Reference| {
        load(world, asset).map(|it| it.hash)
    })
    .add_undeclared("TextAsset.Text", |world: &mut World, asset: Reference| {
        load(world, asset).map(|it| it.text.clone())
    })
    .add_undeclared(
        "TextAsset.ReadCsv",
        |world: &mut World, asset: Reference, separator: u8| {
            load(world, asset).map(|it| it.csv_rows(Some(separator).filter(|&it| it != 0)))
        },
    );
}

fn load(world: &World, asset: Reference) -> Result<Arc<TextAsset>, String> {
    let assets = world.resource::<Assets>().ok_or("This world has no assets.")?;
    asset.id().ok_or("The TextAsset has not been set.")?;
    assets.require(asset, TextAsset::is_placeholder).map_err(|error| error.to_string())
}
