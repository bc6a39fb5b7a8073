//! The C# API, where it needs the whole engine. The scripts log lines that start with `>`.

use super::*;
use crate::support::{corpus, repository};

fn project(entities: &str) -> Desk {
    let desk = Desk::new();
    desk.write(filbert::assets::PROJECT_FILE, "filbert project 1\nstart_scene: \"first.scene\"\n");
    desk.write("scripts.cs", include_str!("scripts.cs"));
    desk.write("first.scene", scene(entities));
    desk
}

fn scene(entities: &str) -> String {
    format!("filbert scene 2\n{entities}\nend\n")
}

fn said(printed: &Printed) -> Vec<&str> {
    printed.err.lines().filter_map(|line| Some(line.split_once("> ")?.1)).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn scripts_in_hazels_style_drive_its_physics_scene() {
    let corpus = corpus();
    let (desk, sandbox) = (Desk::new(), corpus.join("hazel/SandboxProject"));
    for file in ["Sandbox.hproj", "Assets/Scenes/Physics2D.hazel"] {
        desk.write(file, fs::read(sandbox.join(file)).unwrap());
    }
    desk.write("Assets/Scripts/Source/Sandbox.cs", include_str!("sandbox.cs"));
    desk.write("keys", "0 press W\n0 press D\n20 release D\n20 press A\n29 press Space\n");
    let mut run = desk.run("Sandbox.hproj --headless --input keys --frames 60 --dump dump.json");
    assert_eq!(said(&exits_with(0, &mut run)), ["8254140920860137284 is Dynamic; text: False"]);

    // The saved Speed is a force of 1.25 N. A frame's impulse moves the box in each later step,
    // of the 30 that come before Space freezes it. It touches nothing on the way.
    let (acceleration, step) = (1.25 / (0.88 * 0.361_16 * 0.375_57), 1.0f32 / 60.0);
    let moved = |frames: std::ops::Range<u8>| -> f32 {
        frames.map(|frame| acceleration * step * step * f32::from(29 - frame)).sum()
    };
    let (dump, fallen) = (desk.json("dump.json"), 9.8 * 0.5 * 0.5 / 2.0);
    let player = position(&dump, "Player");
    assert!((player.x - (0.049_57 + moved(0..20) - moved(20..29))).abs() < 0.002, "{player}");
    // Summing gravity in steps adds at most half a step's fall.
    let error = (0.2715 + moved(0..29) - fallen) - player.y;
    assert!((0.0..0.042).contains(&error), "{player}");
    assert_eq!(position(&dump, "Camera"), player.with_z(5.0));
}

#[test]
fn touches_are_reported_and_casts_allocate_nothing() {
    let desk = project(
        r#"entity 1 { Name: "Ground", Transform: { translation: [0, -0.5, 0], scale: [20, 1, 1] }
             RigidBody: {}, BoxCollider: {}, Scripts: { slots: [{ class: "Radar" }] } }
           entity 2 { Name: "Ball", Transform: { translation: [0, 4, 0] }
             RigidBody: { kind: Dynamic }, CircleCollider: {}, Scripts: { slots: [{ class: "Ball" }] } }
           entity 3 { Name: "Coin", Transform: { translation: [0, 2.5, 0] }
             RigidBody: {}, CircleCollider: {}, Sensor: {}, Scripts: { slots: [{ class: "Pickup" }] } }"#,
    );
    desk.write("touches.cs", include_str!("touches.cs"));
    let expected = [
        "taken by Ball",
        "entered Coin",
        "left (destroyed entity)",
        "landed on Ground at 0.0 facing 1",
        "0 bytes",
        "Ball 9.0, Ground 10.0 1",
        "9.0 8.0 True 2 True 2",
        "0.79 kg",
    ];
    let printed = exits_with(0, &mut desk.run(". --headless --frames 120"));
    // The point of a touch is between the two surfaces, which overlap a little.
    let said = Vec::from_iter(said(&printed).iter().map(|line| line.replace("-0.0", "0.0")));
    assert_eq!(said, expected);
}

fn component(dump: &serde_json::Value, index: usize, name: &str) -> serde_json::Value {
    dump["entities"][index]["components"][name].clone()
}

#[track_caller]
fn assert_close(value: &serde_json::Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-3, "{value} is not {expected}");
}

#[test]
fn hazels_text_and_off_centre_impulses_reach_the_engines_components() {
    let desk = project(
        r#"entity 1 { Transform: {}, Scripts: { slots: [{ class: "Sign" }] }
             Text: { text: "Hin", color: [1, 0.5, 0, 1], letter_spacing: 0.25, line_spacing: 2 } }
           entity 2 { Transform: {}, RigidBody: { kind: Dynamic, gravity_scale: 0 }, BoxCollider: {}
             Scripts: { slots: [{ class: "Spinner" }] } }
           entity 3 { Transform: { translation: [3, 0, 0] }, RigidBody: {}, BoxCollider: {}, Sensor: {} }"#,
    );
    desk.write("hazel.cs", include_str!("hazel_api.cs"));
    let printed = exits_with(0, &mut desk.run(". --headless --frames 30 --dump dump.json"));
    assert_eq!(said(&printed), ["Hin (1, 0.5, 0, 1) 0.25 2", "met 3 at 6.0"]);
    let dump = desk.json("dump.json");
    let text = component(&dump, 0, "Text");
    assert_eq!(text["text"], "Hin zurück");
    assert_close(&text["color"][2], 0.25);
    assert_close(&text["letter_spacing"], 0.5);
    assert_close(&text["line_spacing"], 3.0);
    // A unit square of 1 kg has an inertia of 1/6.
    assert_close(&component(&dump, 1, "RigidBody")["angular_velocity"], -6.0 * 0.25 * 6.0);
}

#[test]
fn forces_and_impulses_follow_newton() {
    let desk = project(
        r#"entity 1 { Transform: { scale: [2, 2, 1] }, RigidBody: { kind: Dynamic, gravity_scale: 0 }
             BoxCollider: {}, Scripts: { slots: [{ class: "Pushed" }] } }"#,
    );
    exits_with(0, &mut desk.run(". --headless --frames 60 --dump dump.json"));
    // The square weighs 4 kg, and its inertia is 8/3.
    let body = component(&desk.json("dump.json"), 0, "RigidBody");
    assert_close(&body["linear_velocity"][0], 12.0 / 4.0);
    assert_close(&body["linear_velocity"][1], 8.0 / 4.0);
    assert_close(&body["angular_velocity"], (4.0 - 2.0) * 3.0 / 8.0);
}

#[test]
fn a_camera_maps_points_to_the_pixels_where_debug_lines_are_drawn() {
    let desk = project(
        r#"entity 1 { Transform: { translation: [10, 0, 0] }, Camera: {}
             Scripts: { slots: [{ class: "Surveyor" }] } }"#,
    );
    // The view is 10 high, so a metre is 20 pixels.
    let mut run = desk.run(". --headless --frames 1 --size 400x200 --screenshot s.png");
    assert_eq!(said(&exits_with(0, &mut run)), ["240 80, 5.0 -2.5, 20 5 -1"]);
    let picture = desk.picture("s.png");
    assert_colour(&picture, [60, 19], [1.0, 0.0, 0.0]);
    assert_colour(&picture, [200, 79], [0.0, 1.0, 0.0]);
    assert_colour(&picture, [320, 39], [0.0, 0.0, 1.0]);
}

#[test]
fn scenes_are_switched_until_the_game_quits() {
    let extra = r#"Scripts: { slots: [{ class: "Extra" }] }"#;
    let desk = project(&format!(
        r#"entity 1 {{ Name: "Keeper", Persistent: {{}}, Scripts: {{ slots: [{{ class: "Keeper" }}] }} }}
           entity 2 parent 1 {{ Name: "Eye", Transform: {{ translation: [100, 0, 0] }}, Camera: {{}} }}
           entity 3 {{ Name: "First", Transform: {{}}, {extra} }}"#
    ));
    desk.write(
        "second.scene",
        scene(&format!(r#"entity 1 {{ Name: "Second", Transform: {{}}, {extra} }}"#)),
    );
    let lid = r#"entity 2 parent 1 { Name: "Lid", Transform: { translation: [0, 1, 0] } }"#;
    desk.write(
        "crate.prefab",
        scene(&format!(r#"entity 1 {{ Name: "Crate", Transform: {{}}, {extra} }} {lid}"#)),
    );
    let printed =
        exits_with(0, &mut desk.run(". --headless --frames 99 --size 400x200 --dump dump.json"));
    let expected = [
        "First enters in 1",
        "keeper",
        "Crate enters in 1",
        "(3, 5)",
        "First leaves from 0",
        "Crate leaves from 3",
        "Second enters in 2",
        "Second leaves from 0",
        "Second enters in 3",
        "Second leaves from 0",
        "First enters in 4",
        // The mouse is at the top left of a view that is 10 high.
        "120 (400, 200) (90, 5)",
        "First leaves from 0",
    ];
    assert_eq!(said(&printed), expected);
    let dump = desk.json("dump.json");
    assert_eq!((dump["frames"].as_u64(), dump["entities"].as_array().unwrap().len()), (Some(5), 3));
}

#[test]
fn a_scene_that_is_not_there_is_the_callers_fault() {
    let desk = project(r#"entity 1 { Scripts: { slots: [{ class: "Lost" }] } }"#);
    let printed = exits_with(1, &mut desk.run(". --headless --frames 2"));
    printed.says(&["scripts.cs:", "script Lost", "The project has no \"nowhere.scene\""]);
}

#[test]
fn animations_call_their_scripts() {
    let desk = project(
        r#"entity 1 { Transform: {}, Sprite: {}, Scripts: { slots: [{ class: "Dancer" }] }
             SpriteAnimation: { sheet: asset("sheet.json"), playback: Once } }"#,
    );
    let frame = |name| format!(r#""{name}": {{ "frame": {{ "x": 0, "y": 0, "w": 1, "h": 1 }} }}"#);
    let frames = ["bow1", "bow2", "spin1"].map(frame).join(",");
    desk.write(
        "sheet.json",
        format!(r#"{{ "frames": {{ {frames} }}, "meta": {{ "image": "sheet.png" }} }}"#),
    );
    image::RgbaImage::new(1, 1).save(desk.path("sheet.png")).unwrap();
    let printed = exits_with(0, &mut desk.run(". --headless --frames 60"));
    assert_eq!(said(&printed), ["frame 0 of bow", "frame 1 of bow", "end"]);
}

/// A project that holds the C# samples of one page of the manual.
fn project_of_page(page: &Path) -> Desk {
    let (desk, manual) = (project(""), fs::read_to_string(page).unwrap());
    let samples = manual.split("```csharp").skip(1).map(|rest| rest.split("```").next().unwrap());
    for (number, sample) in samples.enumerate() {
        desk.write(&format!("samples/{number}.cs"), sample);
    }
    desk
}

#[test]
fn the_samples_of_every_page_compile() {
    let mut pages = files_under(&repository().join("docs"));
    pages.retain(|page| fs::read_to_string(page).is_ok_and(|text| text.contains("```csharp")));
    assert!(pages.len() >= 3);
    for page in pages {
        let desk = project_of_page(&page);
        assert_eq!(exits_with(0, filbert().arg("check").arg(desk.path(""))).err, "", "{page:?}");
    }
}

#[test]
fn the_manuals_samples_compile_in_the_engine_and_in_the_generated_project() {
    let desk = project_of_page(&repository().join("docs/scripting-api.md"));
    assert!(desk.path("samples/2.cs").exists());
    exits_with(0, filbert().arg("csproj").arg(desk.path("")));

    let home = TempDir::new().unwrap();
    let mut build = Command::new(filbert::scripting::Dotnet::find().unwrap().program());
    build.args(["build", "-warnaserror", "--disable-build-servers"]).current_dir(desk.path(""));
    for name in ["CLI_TELEMETRY_OPTOUT", "NOLOGO", "SYSTEM_GLOBALIZATION_INVARIANT"] {
        build.env(format!("DOTNET_{name}"), "1");
    }
    build.env("DOTNET_CLI_HOME", home.path()).env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    let built = build.env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true").output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stdout));

    // Nothing that the build left is taken for a script or an asset.
    assert_eq!(exits_with(0, filbert().arg("check").arg(desk.path(""))).err, "");
    desk.write("Scripts.csproj", "mine");
    exits_with(0, filbert().arg("csproj").current_dir(desk.path("")));
    assert_eq!(fs::read_to_string(desk.path("Scripts.csproj")).unwrap(), "mine");
}

#[test]
fn the_csharp_reference_is_complete_and_up_to_date() {
    let (desk, committed) = (Desk::new(), repository().join("docs/csharp"));
    let printed = exits_with(0, filbert().arg("api-docs").arg(desk.path("")));
    assert!(!printed.err.contains("has no documentation"), "{}", printed.err);
    let pages = |folder: &Path| {
        let read =
            |page: PathBuf| (page.file_name().map(ToOwned::to_owned), fs::read(page).unwrap());
        Vec::from_iter(files_under(folder).into_iter().map(read))
    };
    assert!(
        pages(&desk.path("")) == pages(&committed),
        "docs/csharp is out of date: run `cargo run --bin filbert -- api-docs docs/csharp`"
    );
}

#[test]
fn the_manuals_order_of_callbacks_has_exactly_those_in_the_reference() {
    let in_tables = |page: &str| {
        let text = fs::read_to_string(repository().join(page)).unwrap();
        let cells = text.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
        let words = cells.flat_map(|cell| cell.split(['`', ' ', '(']));
        let mut names = Vec::from_iter(words.filter(|it| it.starts_with("On")).map(String::from));
        names.sort();
        names
    };
    let listed = in_tables("docs/csharp/callbacks.md");
    assert!(listed.contains(&"OnUpdate".into()), "{listed:?}");
    assert_eq!(in_tables("docs/scripting-api.md"), listed);
}

#[test]
fn the_doctor_says_what_is_there_and_how_to_get_the_rest() {
    let found = exits_with(0, filbert().arg("doctor")).out;
    assert!(found.contains("\n.NET: SDK 10.") && found.contains("\nAudio: "), "{found}");
    assert!(found.starts_with("GPU: ") && !found.starts_with("GPU: none"), "{found}");
    let empty = TempDir::new().unwrap();
    let missing = exits_with(0, filbert().arg("doctor").env("FILBERT_DOTNET", empty.path())).out;
    let advice = if cfg!(windows) { "winget install" } else { "dotnet-sdk=10" };
    assert!(missing.contains(".NET: none") && missing.contains(advice), "{missing}");
    assert!(found.contains("\nExport for "), "{found}");
}

#[test]
fn a_system_that_needs_a_playing_world_is_checked_and_exported_with_no_error() {
    let desk = Desk::new();
    desk.write("p/project.filbert", "filbert project 1\nstart_scene: \"main.scene\"");
    desk.write("p/main.scene", scene("entity 1 { Transform: {}, Camera: {} }"));
    desk.write(
        "p/Feelers.cs",
        r#"using Filbert;
        static class Feelers {
            [System] static void Feel(SystemPhysics physics, SystemTiles tiles, SystemInput input) =>
                Log.Info($"> {physics.RayCast(Vector2.Zero, Vector2.UnitY, 1) is null}");
        }"#,
    );
    assert_eq!(said(&exits_with(0, &mut desk.run("p --headless --frames 1"))), ["True"]);
    let checked = exits_with(0, filbert().current_dir(desk.path("")).args(["check", "p"]));
    for printed in [checked, exits_with(0, &mut desk.export("p", "out"))] {
        assert!(!printed.err.contains("error"), "{}", printed.err);
    }
}
