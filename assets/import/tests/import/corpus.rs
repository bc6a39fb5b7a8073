//! Real files, against facts that other programs computed.

use filbert_assets::Image;
use filbert_import::{ImageSource, ImportSettings, Imported, inspect};
use serde_json::Value;

use super::{assert_near, asset, causes, load};
use crate::support::{Sample, samples};

fn facts(path: &std::path::Path) -> Value {
    serde_json::from_str(&inspect(path, &ImportSettings::default()).unwrap().to_json()).unwrap()
}

fn numbers(fact: &Value) -> Vec<f32> {
    let all = fact.as_array().map_or(std::slice::from_ref(fact), Vec::as_slice);
    all.iter().map(|number| number.as_f64().unwrap() as f32).collect()
}

fn check(kind: &str, keys: &[&str]) {
    for Sample { path, facts: expected } in samples(kind) {
        println!("{}", path.display());
        let found = facts(&path);
        for (key, expected) in keys.iter().filter_map(|&key| Some((key, expected.get(key)?))) {
            let expected: Vec<f32> = expected.split(',').map(|n| n.parse().unwrap()).collect();
            // Counts are exact; the table rounds lists.
            let size = expected.iter().fold(1.0_f32, |size, number| size.max(number.abs()));
            let slack = if expected.len() > 1 { size * 1e-5 } else { 0.0 };
            assert_near(
                &numbers(&found[key]),
                &expected,
                if key == "mean_rgba" { 0.01 } else { slack },
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn models() {
    check(
        "gltf",
        &["triangles", "bounds_min", "bounds_max", "mesh_instances", "materials", "images"],
    );
    check("obj", &["triangles", "bounds_min", "bounds_max"]);
    check("fbx", &["triangles", "mesh_instances"]);
}

#[test]
#[ignore = "needs the corpus"]
fn maps_and_sheets() {
    let keys = ["nonempty_tiles", "flipped_tiles", "objects", "gid_sum", "tile_layers", "tilesets"];
    check("tiled-map", &keys);
    check("tiled-tileset", &["tile_count", "tile_width", "tile_height"]);
    check("sheet", &["frames", "rotated", "trimmed", "tags", "width", "height"]);
    for sample in samples("sheet") {
        assert_eq!(facts(&sample.path)["image"], sample.facts["image"]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn sounds_scenes_and_images() {
    check("audio", &["sample_rate", "channels", "sample_frames"]);
    check("hazel-scene", &["entities"]);
    check("png", &["width", "height", "mean_rgba"]);
}

#[test]
#[ignore = "needs the corpus"]
fn fbx_bounds_agree_with_the_reference_obj() {
    for Sample { path, facts: expected } in samples("fbx") {
        let Some(reference) = expected.get("reference") else { continue };
        println!("{}", path.display());
        let [min, max] = asset!(Model, load(path.with_file_name(reference))).bounds().unwrap();
        // Blender's OBJ is in metres. The others are in the FBX's own units and axes.
        let metres = match (reference.as_str(), expected["unit_scale_factor"].parse::<f32>()) {
            (name, _) if name.starts_with("blender") && expected["version"] != "6100" => 1.0,
            (_, centimetres) => centimetres.unwrap() / 100.0,
        };
        // This FBX was exported with Y up, but its reference in Blender's own axes.
        let up = if reference == "blender_340_y_up.obj" { "z" } else { &expected["up_axis"] };
        let bounds = match up {
            "z" => [min[0], min[2], -max[1], max[0], max[2], -min[1]],
            _ => [min[0], min[1], min[2], max[0], max[1], max[2]],
        };
        let found = asset!(Model, load(&path)).bounds().unwrap();
        assert_near(found.as_flattened(), &bounds.map(|length| length * metres), 1e-4 * metres);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_referred_to_is_found_and_every_asset_survives_cooking() {
    for sample in
        ["gltf", "obj", "fbx", "tiled-map", "sheet", "audio"].into_iter().flat_map(samples)
    {
        let (import, path) = (load(&sample.path), sample.path.display());
        let missing = import.dependencies.iter().filter(|file| !file.found).count();
        assert_eq!(
            missing,
            sample.number("missing_mtl").unwrap_or(0),
            "{path}: {:?}",
            causes(&import)
        );
        let config = bincode::config::standard();
        let cooked = bincode::serde::encode_to_vec(&import.asset, config).unwrap();
        let (again, _): (Imported, _) = bincode::serde::decode_from_slice(&cooked, config).unwrap();
        assert!(again == import.asset, "{path}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn unused_content_is_named() {
    for sample in samples("gltf") {
        let import = load(&sample.path);
        for kind in ["skins", "animations"] {
            let warned = causes(&import).iter().any(|cause| cause.contains(kind));
            assert_eq!(warned, sample.number(kind) > Some(0), "{}", sample.path.display());
        }
        if sample.path.ends_with("Fox.glb") {
            let warning = "Filbert does not use animations yet: `Survey`, `Walk`, `Run`";
            assert!(causes(&import).contains(&warning));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn embedded_fbx_textures_decode() {
    for sample in samples("fbx").iter().filter(|s| s.path.to_string_lossy().contains("embedded")) {
        let model = asset!(Model, load(&sample.path));
        let slot = model.materials[0].base_color_map.unwrap();
        let ImageSource::Embedded(bytes) = &model.images[slot.image as usize] else { panic!() };
        assert!(Image::decode(bytes).unwrap().width > 1);
    }
}
