//! Checks the values that are saved for C# classes, where that takes both the classes and the
//! assets.

use filbert_scene::{AssetId, AssetKind, DataAsset, kind};

use crate::Engine;

/// The faults in a data asset's values. A value that has no field is only logged, since it does no
/// harm. The asset's own check reports a file that doesn't load, and links to missing files.
pub(super) fn data_asset_faults(engine: &Engine, id: AssetId) -> Vec<String> {
    let Some(asset) = read(engine, id) else { return Vec::new() };
    let Some(scripts) = engine.scripts() else {
        let place = asset.place_of("class");
        return vec![format!("{place}: the project has no scripts to define `{}`", asset.class)];
    };
    let class = match scripts.class_of(&asset) {
        Ok(class) => class,
        Err(fault) => return vec![fault],
    };
    class.unknown_fields_in(&asset).iter().for_each(|it| log::warn!("{it}; its value is kept"));
    let references = class.assets_in(&asset.fields).into_iter().filter_map(|(path, kind, used)| {
        let cause = reference_fault(engine, kind, used)?;
        Some(format!("{}: {}.{path}: {cause}", class.place_in(&asset, &path), class.name))
    });
    class.misfits_in(&asset).into_iter().chain(references).collect()
}

/// What is wrong with the text or the data asset in a script's field.
pub(super) fn script_field_fault(engine: &Engine, kind: &str, id: AssetId) -> Option<String> {
    let is_checked = kind == kind::TextAsset::NAME || DataAsset::class_in_kind(kind).is_some();
    is_checked.then(|| reference_fault(engine, kind, id))?
}

/// Why a file that exists doesn't suit a field for this kind of asset.
fn reference_fault(engine: &Engine, kind: &str, id: AssetId) -> Option<String> {
    let assets = Some(engine.assets()).filter(|assets| assets.contains(id))?;
    let Some(wanted) = DataAsset::class_in_kind(kind) else {
        return assets.check_as(id, kind).first().map(ToString::to_string);
    };
    let Some(asset) = read(engine, id) else {
        return assets.check_as(id, kind::DataAsset::NAME).last().map(ToString::to_string);
    };
    match engine.scripts()?.class_of(&asset) {
        Ok(class) if class.is_a(wanted) => None,
        Ok(class) => {
            Some(format!("{} holds a {}, not a {wanted}", assets.name_of(id)?, class.name))
        }
        Err(fault) => Some(fault),
    }
}

/// Reads a data asset without logging its faults, which the check reports instead.
fn read(engine: &Engine, id: AssetId) -> Option<DataAsset> {
    engine.assets().read_afresh::<kind::DataAsset>(&engine.assets().path_of(id)?).ok()
}
