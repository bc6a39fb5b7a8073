//! Fits the values in data assets' files to their classes. `DataAssets.cs` makes the objects.

use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scene::{AssetRef, DataAsset, DataAssetReader, kind, script_api::ScriptApi};
use xxhash_rust::xxh3::xxh3_64;

use crate::{ScriptAssembly, ScriptClass, fields, messages};

/// What `DataAssets.cs` needs in order to make an asset's object, or to bring it up to date.
#[derive(Clone, Default, Reflect)]
struct Contents {
    /// A hash of the values and of the class's defaults. The object is filled again if it changes.
    fingerprint: u64,
    file: String,
    /// The class's current name.
    class: String,
    /// A warning for each value that is not used.
    warnings: Vec<String>,
    /// A struct of the values that fit their members.
    values: Value,
}

impl ScriptAssembly {
    /// The class of a data asset, or a message with the place where its file names one that these
    /// scripts lack.
    pub fn class_of(&self, asset: &DataAsset) -> Result<&ScriptClass, String> {
        self.data_class(&asset.class).ok_or_else(|| {
            let similar = self.data_classes().iter().find(|it| it.resembles(&asset.class));
            let hint = similar.map(|it| format!(" (is it {}?)", it.name)).unwrap_or_default();
            let (place, name) = (asset.place_of("class"), &asset.class);
            format!("{place}: no script defines a [DataAsset] class `{name}`{hint}")
        })
    }
}

impl ScriptClass {
    /// Where a data asset's file has the value at a path such as `Waves.Count`, as `file:line`.
    pub fn place_in(&self, asset: &DataAsset, path: &str) -> String {
        let field = path.split('.').next().unwrap_or_default();
        let current = self.with_current_names(&asset.fields);
        let index = current.fields().iter().position(|(name, _)| name == field);
        asset.place_of(index.map_or(field, |index| &asset.fields.fields()[index].0))
    }

    /// A message, with its place, for each of a data asset's values that doesn't fit its field.
    pub fn misfits_in(&self, asset: &DataAsset) -> Vec<String> {
        let describe = |path: &String| {
            let place = self.place_in(asset, path);
            format!("{place}: the value of {}.{path} doesn't fit its type", self.name)
        };
        self.misfits(&asset.fields).iter().map(describe).collect()
    }

    /// A message, with its place, for each of a data asset's values that has no field.
    pub fn unknown_fields_in(&self, asset: &DataAsset) -> Vec<String> {
        let names = asset.fields.fields().iter().map(|(name, _)| name);
        (names.filter(|name| !self.has_member(name)))
            .map(|name| format!("{}: {} has no field {name}", asset.place_of(name), self.name))
            .collect()
    }
}

pub(crate) fn add_bindings(api: &mut ScriptApi) {
    api.add_undeclared("DataAsset.Read", read);
}

/// A number that changes whenever a data asset may have, or `None` if the world can have none.
pub(crate) fn revision(world: &World) -> Option<u64> {
    world.resource::<ScriptAssembly>().filter(|it| !it.data_classes().is_empty())?;
    Some((world.resource::<DataAssetReader>()?.revision)(world))
}

fn read(world: &mut World, asset: AssetRef<kind::DataAsset>) -> Result<Contents, String> {
    let reader = *world.resource::<DataAssetReader>().ok_or("This world has no assets.")?;
    let asset = (reader.read)(world, asset)?;
    let scripts = world.resource::<ScriptAssembly>().ok_or("This world has no scripts.")?;
    let class = scripts.class_of(&asset)?;
    let fitted = class.settable().filter_map(|(field, default)| {
        let saved = fields::saved(field, &asset.fields)?;
        Some((field.name.clone(), fields::fit(saved, &field.shape, default, &|_| None)?))
    });
    let values = Value::Struct(fitted.collect());
    let unused = [class.misfits_in(&asset), class.unknown_fields_in(&asset)].concat();
    Ok(Contents {
        fingerprint: xxh3_64(&[&values, &class.defaults].map(messages::encode).concat()),
        file: asset.file.display().to_string(),
        class: class.name.clone(),
        warnings: unused.into_iter().map(|cause| cause + ", so it is not used").collect(),
        values,
    })
}
