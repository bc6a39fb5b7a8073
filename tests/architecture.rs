//! The crates depend on each other as designed, and the frame is made of separate systems.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use filbert::prelude::*;
use filbert::render::Gpu;
use serde_json::Value as Json;

use crate::support::{repository, wait_until};

/// Each crate, and those just below it. It may use whatever these lead to, and nothing else of ours.
const ARROWS: [(&str, &[&str]); 11] = [
    ("filbert-jobs", &[]),
    ("filbert-ecs-derive", &[]),
    ("filbert-ecs", &["filbert-jobs", "filbert-ecs-derive"]),
    ("filbert-sim", &["filbert-ecs"]),
    ("filbert-scene", &["filbert-ecs"]),
    ("filbert-assets", &["filbert-scene"]),
    ("filbert-render", &["filbert-assets"]),
    ("filbert-physics", &["filbert-scene"]),
    ("filbert-scripting", &["filbert-scene"]),
    ("filbert", &["filbert-render", "filbert-physics", "filbert-scripting"]),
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
    actual.retain(|name, _| !name.starts_with("filbert-bench") && name != "filbert-examples");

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
        let tree = cargo(&format!("tree --edges normal,build --prefix none --package {package}"));
        let crates: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
        let found: Vec<_> = HEAVY.into_iter().filter(|name| crates.contains(name)).collect();
        assert_eq!(found, expected, "{package}");
        let is_pure = matches!(expected, [] | ["box2d-rs"]);
        assert!(!(is_pure && crates.contains("cc")), "{package} needs a C compiler");
    }
}

#[test]
fn each_job_of_a_frame_is_a_system_of_its_own() {
    let app = App::new(&Engine::new(Pool::serial()).with_gpu(Gpu::new().unwrap()));
    let systems: Vec<_> =
        app.schedule.systems().map(|(stage, name)| (stage, name.to_string())).collect();
    for (stage, name) in [
        (Stage::FixedUpdate, "sync bodies"),
        (Stage::FixedUpdate, "step physics"),
        (Stage::FixedUpdate, "write back bodies"),
        (Stage::Update, "move orbits"),
        (Stage::Update, "run scripts"),
        (Stage::PostUpdate, "propagate_transforms"),
        (Stage::Render, "batch sprites"),
        (Stage::Render, "pack lights"),
        (Stage::Render, "draw"),
    ] {
        assert!(systems.contains(&(stage, name.to_owned())), "no {name} in {systems:#?}");
    }
}

#[test]
fn a_games_systems_overlap_unless_they_conflict() {
    let mut app = App::new(&Engine::new(Pool::new(4)));

    // Each of these waits for the other, so they can finish only by running at once.
    let arrived = Arc::new(AtomicUsize::new(0));
    let meet = move || {
        arrived.fetch_add(1, SeqCst);
        wait_until("both systems run", || (arrived.load(SeqCst) >= 2).then_some(()));
    };
    let meet_too = meet.clone();
    app.schedule.add(Stage::Update, move |_: Query<&mut Sprite>| meet());
    app.schedule.add(Stage::Update, move |_: Query<&mut Circle>| meet_too());

    let busy = Arc::new(AtomicBool::new(false));
    for _ in 0..3 {
        let busy = busy.clone();
        app.schedule.add(Stage::Update, move |_: Query<&mut PointLight>| {
            assert!(!busy.swap(true, SeqCst), "two writers of one component overlapped");
            std::thread::sleep(Duration::from_millis(2));
            busy.store(false, SeqCst);
        });
    }
    for _ in 0..10 {
        app.frame(1.0 / 60.0).unwrap();
    }
}
