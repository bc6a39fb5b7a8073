//! The crates depend on each other as designed.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value as Json;

use crate::support::repository;

/// Each crate, and those just below it. It may use whatever these lead to, and nothing else of ours.
const ARROWS: [(&str, &[&str]); 19] = [
    ("filbert-jobs", &[]),
    ("filbert-files", &[]),
    ("filbert-ecs-derive", &[]),
    ("filbert-ecs", &["filbert-jobs", "filbert-ecs-derive"]),
    ("filbert-sim", &["filbert-ecs"]),
    ("filbert-scene", &["filbert-ecs"]),
    ("filbert-input", &["filbert-scene"]),
    ("filbert-assets", &["filbert-input", "filbert-files"]),
    ("filbert-particles", &["filbert-scene"]),
    ("filbert-ui", &["filbert-input"]),
    ("filbert-animation", &["filbert-assets", "filbert-ui"]),
    ("filbert-audio", &["filbert-assets"]),
    ("filbert-tiles", &["filbert-assets"]),
    ("filbert-physics", &["filbert-tiles"]),
    ("filbert-import", &["filbert-animation", "filbert-audio", "filbert-physics"]),
    ("filbert-render", &["filbert-animation", "filbert-particles", "filbert-tiles"]),
    ("filbert-scripting", &["filbert-scene", "filbert-sim", "filbert-files"]),
    ("filbert", &["filbert-import", "filbert-render", "filbert-scripting"]),
    ("filbert-editor", &["filbert"]),
];

fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .args(arguments.split(' '))
        .arg("--frozen")
        .env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION")
        .current_dir(repository())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Every crate that a package is built from. `package` may go on with flags for its features.
fn dependencies(package: &str) -> BTreeSet<String> {
    let tree = cargo(&format!("tree --edges normal,build --prefix none --package {package}"));
    tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

fn is_below(lower: &str, upper: &str) -> bool {
    let next = ARROWS.iter().filter(|(name, _)| *name == upper).flat_map(|(_, next)| *next);
    next.into_iter().any(|&next| next == lower || is_below(lower, next))
}

#[test]
fn the_arrows_between_crates_point_as_designed() {
    let metadata: Json =
        serde_json::from_str(&cargo("metadata --format-version 1 --no-deps")).unwrap();
    let name = |json: &Json| json["name"].as_str().unwrap().to_owned();
    let mut actual = BTreeMap::new();
    for package in metadata["packages"].as_array().unwrap() {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        let ours = dependencies.filter(|it| it["path"].is_string() && it["kind"] != "dev");
        actual.insert(name(package), ours.map(name).collect::<BTreeSet<_>>());
    }
    actual.retain(|name, _| {
        !name.starts_with("filbert-bench") && !name.starts_with("filbert-example")
    });

    for (upper, required) in ARROWS {
        let used = actual.remove(upper).unwrap_or_else(|| panic!("there is no crate {upper}"));
        assert!(required.iter().all(|&lower| used.contains(lower)), "{upper} uses only {used:?}");
        for lower in used {
            assert!(is_below(&lower, upper), "{upper} must not depend on {lower}");
        }
    }
    assert!(actual.is_empty(), "give these crates their arrows: {actual:?}");
}

#[test]
fn heavy_libraries_stay_where_they_belong() {
    const HEAVY: [&str; 7] =
        ["box2d-rs", "boxdd-sys", "imgui", "netcorehost", "symphonia", "wgpu", "winit"];
    let cases: [(&str, &[&str]); 9] = [
        ("filbert-ecs", &[]),
        ("filbert-sim", &[]),
        ("filbert-assets", &[]),
        ("filbert-render", &["wgpu"]),
        ("filbert --no-default-features", &[]),
        ("filbert --no-default-features --features physics", &["box2d-rs"]),
        ("filbert --no-default-features --features scripting", &["netcorehost"]),
        ("filbert --no-default-features --features graphics", &["wgpu", "winit"]),
        ("filbert", &["box2d-rs", "boxdd-sys", "netcorehost", "symphonia", "wgpu", "winit"]),
    ];
    for (package, expected) in cases {
        let crates = dependencies(package);
        let found: Vec<_> = HEAVY.into_iter().filter(|&name| crates.contains(name)).collect();
        assert_eq!(found, expected, "{package}");
        let is_pure = matches!(expected, [] | ["box2d-rs"]);
        assert!(!(is_pure && crates.contains("cc")), "{package} needs a C compiler");
    }
}

#[test]
fn without_its_default_features_the_engine_has_no_graphics_audio_or_dotnet() {
    let crates = dependencies("filbert --no-default-features");
    assert!(crates.contains("filbert-audio") && crates.contains("filbert-physics"), "{crates:?}");
    for name in ["filbert-render", "naga", "gilrs", "kira", "cpal", "filbert-scripting", "ufbx"] {
        assert!(!crates.contains(name), "it has {name}");
    }
}

#[test]
fn only_the_importers_read_foreign_formats() {
    let importers = dependencies("filbert-import");
    let others = ["filbert-assets", "filbert-animation", "filbert-audio", "filbert-tiles"];
    let others = others.map(|package| (package, dependencies(package)));
    for name in ["gltf-json", "granit-parser", "quick-xml", "ruzstd", "serde_json", "ttf-parser"] {
        assert!(importers.contains(name), "the importers no longer use {name}");
        for (package, crates) in &others {
            assert!(!crates.contains(name), "{package} uses {name}");
        }
    }
}
