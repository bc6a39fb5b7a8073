//! A failure names its cause and gives the documented exit code.

use super::*;

fn desk_with_scene() -> Desk {
    let desk = Desk::new();
    desk.write("square.scene", SQUARE);
    desk
}

#[test]
fn a_missing_file() {
    let desk = desk_with_scene();
    for words in ["gone.scene --headless", "gone.scene", "square.scene --input gone.scene"] {
        exits_with(1, &mut desk.run(words)).says(&["gone.scene", "no such file"]);
    }
}

#[test]
fn a_broken_scene() {
    let desk = Desk::new();
    desk.write("typo.scene", SQUARE.replace("[4, 4, 1]", "[4, 4, 1"));
    exits_with(1, &mut desk.run("typo.scene --headless --frames 1")).says(&["typo.scene:8:"]);
    desk.write("cut.scene", &SQUARE[..SQUARE.find("entity 2").unwrap()]);
    exits_with(1, &mut desk.run("cut.scene --headless --frames 1")).says(&["cut.scene:"]);
    desk.write("bad.hazel", "Scene: Untitled\nEntities:\n  - Entity: seven\n");
    exits_with(1, &mut desk.run("bad.hazel --headless --frames 1")).says(&["bad.hazel:3"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_window_with_no_display() {
    let printed = exits_with(1, &mut desk_with_scene().run("square.scene --frames 1"));
    printed.says(&["no display", "DISPLAY", "--headless"]);
    assert!(!printed.err.contains(".rs:"), "{}", printed.err);
}

#[test]
#[cfg(target_os = "linux")]
fn a_picture_with_no_gpu_adapter() {
    let desk = desk_with_scene();
    let without_gpu = |words: &str| {
        let mut command = desk.run(words);
        command.envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, desk.path("none"))));
        command
    };
    exits_with(1, &mut without_gpu("square.scene --headless --screenshot s.png"))
        .says(&["no GPU adapter"]);
    assert!(!desk.path("s.png").exists());
    exits_with(0, &mut without_gpu("square.scene --headless --frames 5 --dump d.json --hash"));
}

#[test]
fn a_bad_input_file() {
    let desk = desk_with_scene();
    desk.write("keys.input", "0 press W\n5 press Wubble\n");
    let printed = exits_with(1, &mut desk.run("square.scene --headless --input keys.input --hash"));
    printed.says(&["keys.input:2:", "Wubble"]);
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let words = "square.scene --headless --frames 99999999999 --dump nowhere/d.json";
    exits_with(1, &mut desk_with_scene().run(words)).says(&["nowhere/d.json", "does not exist"]);

    // No one may create this file, root included. The output before it is left as it was.
    let (desk, name) = (desk_with_scene(), "n".repeat(300));
    desk.write("old.input", "0 press W");
    let flags = format!("--screenshot s.png --record old.input --dump {name}");
    let words = format!("square.scene --headless --frames 99999999999 {flags}");
    exits_with(1, &mut desk.run(&words)).says(&[&name, "cannot be written"]);
    assert!(!desk.path("s.png").exists());
    assert_eq!(fs::read(desk.path("old.input")).unwrap(), b"0 press W");
}

#[test]
fn success_prints_nothing_without_a_runtime_folder() {
    let desk = desk_with_scene();
    let mut edit = filbert();
    edit.current_dir(desk.path(".")).args(["edit", "square.scene"]);
    for mut command in [desk.run("square.scene --headless"), edit] {
        command.args(["--size", "64x64", "--screenshot", "s.png"]);
        command.env_remove("XDG_RUNTIME_DIR").env_remove("NODEVICE_SELECT");
        assert_eq!(exits_with(0, &mut command).err, "");
    }
}

#[test]
fn wrong_usage() {
    let desk = desk_with_scene();
    exits_with(2, &mut desk.run("--headless"));
    for flags in [
        "--threads 0",
        "--size 0x5",
        "--size 99999x1",
        "--size big",
        "--frames -1",
        "--sample orbits",
    ] {
        exits_with(2, &mut desk.run(&format!("square.scene --headless {flags}")));
    }
}

#[test]
fn a_failed_script_lets_the_run_finish_first() {
    let script = "Scripts: { slots: [{ class: \"Faulty\", enabled: true }] }\n    Sprite:";
    for (statement, cause) in
        [("throw new System.Exception(\"out of nuts\");", "out of nuts"), ("nonsense", "CS1002")]
    {
        let desk = Desk::new();
        desk.write("game/project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n");
        desk.write("game/main.scene", SQUARE.replace("Sprite:", script));
        let class = format!(
            "class Faulty : Filbert.Entity\n{{\n    void OnUpdate(float delta) {{ {statement} }}\n}}\n"
        );
        desk.write("game/Faulty.cs", format!("public {class}"));

        let printed =
            exits_with(1, &mut desk.run("game --headless --frames 20 --dump d.json --hash"));
        printed.says(&["Faulty.cs", cause]);
        printed.hash();
        assert_eq!(desk.json("d.json")["frames"], 20);
    }
}

#[test]
fn a_missing_texture_a_bad_collider_and_no_camera_are_only_warnings() {
    let desk = Desk::new();
    let sprite = "RigidBody: {}\n BoxCollider: { half_extents: [0, 1] }\n Sprite: { texture: asset(\"lost.png\"),";
    desk.write("odd.scene", SQUARE.replace("Sprite: {", sprite));
    let printed =
        exits_with(0, &mut desk.run("odd.scene --headless --frames 9 --screenshot s.png"));
    printed.says(&["lost.png", "\"Square\"", "BoxCollider.half_extents"]);
    assert_eq!(printed.err.matches("warning: ").count(), 2, "{}", printed.err);

    desk.write("blind.scene", SQUARE.replace("Camera: {", "Camera: { active: false,"));
    exits_with(0, &mut desk.run("blind.scene --headless --screenshot s.png"))
        .says(&["no active camera"]);
}

#[test]
fn a_forgotten_transform_or_start_scene_is_a_warning() {
    let desk = Desk::new();
    let entities = r#"
        entity 1 { Name: "Eye", Camera: {} }
        entity 2 { Sprite: {} }
        entity 3 { Sprite: {} }
        entity 4 { Transform: {}, Sprite: {} }
        entity 5 { Name: "Only a name" }"#;
    desk.write("a.scene", format!("filbert scene 1{entities}\nend"));
    assert_eq!(
        exits_with(0, &mut desk.run("a.scene --headless --frames 1")).err,
        "warning: entity 1 (\"Eye\") has no Transform, so its Camera does nothing\n\
         warning: entity 2 has no Transform, so its Sprite does nothing; so too for 1 more\n"
    );

    desk.write("game/project.filbert", "filbert project 1\n");
    exits_with(0, &mut desk.run("game --headless --frames 1")).says(&["no start scene"]);
}

#[test]
fn the_scene_in_the_manual_is_seen_by_its_camera() {
    let manual = fs::read_to_string(crate::support::repository().join("docs/scenes.md")).unwrap();
    let desk = Desk::new();
    let mut blocks = manual.split("```").filter_map(|block| block.strip_prefix("text\n"));
    let scene = blocks.find(|block| block.starts_with("filbert scene"));
    desk.write("a.scene", scene.unwrap().trim());
    exits_with(0, &mut desk.run("a.scene --headless --size 64x64 --screenshot s.png"));
    let picture = desk.picture("s.png");
    assert_ne!(picture.get_pixel(32, 32), picture.get_pixel(0, 0));
}

#[test]
fn a_screenshot_is_not_saved_under_another_formats_name() {
    let desk = Desk::new();
    desk.write("square.scene", SQUARE);
    exits_with(2, &mut desk.run("square.scene --headless --screenshot s.JPG")).says(&["is a PNG"]);
    let edit = ["edit", "square.scene", "--screenshot", "s.JPG"];
    exits_with(2, filbert().current_dir(desk.path("")).args(edit)).says(&["is a PNG"]);
    assert!(!desk.path("s.JPG").exists());
}

#[test]
fn colours_from_0_to_255_get_one_warning_a_file() {
    let desk = Desk::new();
    desk.write("project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n");
    desk.write("main.scene", SQUARE);
    let check = || exits_with(0, filbert().current_dir(desk.path("")).args(["check", "."])).err;
    assert!(!check().contains("warning"));

    desk.write("main.scene", SQUARE.replace("1, 1]", "255, 1]").replace("[1, 0", "[127.5, 0"));
    desk.write("a.material", "filbert material 1\nshading: BlinnPhong { specular: [9, 0, 0] }\n");
    let said = check();
    for warning in [
        "main.scene:4: Camera: colours run from 0 to 1, but one is [0, 0, 255, 1]",
        "a.material:2: colours run from 0 to 1, but one is [9, 0, 0]",
    ] {
        assert!(said.contains(warning), "{said}");
    }
    assert_eq!(said.matches("colours run").count(), 2, "{said}");
}

#[test]
fn an_entity_with_no_name_goes_by_the_id_that_its_file_gives_it() {
    let desk = Desk::new();
    desk.write("project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n");
    desk.write(
        "main.scene",
        "filbert scene 1
        entity 41 { Transform: {}, RigidBody: {}, CircleCollider: { radius: -1 } }
        entity 42 { Scripts: { slots: [{ class: \"Faulty\" }] } }
        end",
    );
    let script =
        "class Faulty : Filbert.Entity { void OnStart() => throw new System.Exception(); }";
    desk.write("Faulty.cs", script);
    exits_with(1, &mut desk.run(". --headless --frames 2"))
        .says(&["physics leaves out entity 41: ", "script Faulty on entity 42 is disabled"]);
}
