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
    let manual = fs::read_to_string(crate::support::repository().join("docs/assets.md")).unwrap();
    let desk = Desk::new();
    let mut blocks = manual.split("```").filter_map(|block| block.strip_prefix("text\n"));
    let scene = blocks.find(|block| block.starts_with("filbert scene"));
    desk.write("a.scene", scene.unwrap().trim());
    exits_with(0, &mut desk.run("a.scene --headless --size 64x64 --screenshot s.png"));
    let picture = desk.picture("s.png");
    assert_ne!(picture.get_pixel(32, 32), picture.get_pixel(0, 0));
}
