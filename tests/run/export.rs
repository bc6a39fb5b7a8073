//! `filbert export`, and the game that it writes.

use std::env::consts::EXE_EXTENSION;

use filbert::assets::Image;
use filbert_editor::Sample;

use super::*;
use crate::support::{Running, Xvfb, repository, wait_until};

const PROJECT: &str = "filbert project 1\nname: \"Packed\"\nstart_scene: \"scenes/first.scene\"
physics: { gravity: [0, -3] }";

impl Desk {
    pub(super) fn export(&self, project: impl AsRef<Path>, out: &str) -> Command {
        let mut command = filbert();
        command.current_dir(self.0.path()).arg("export").arg(project.as_ref()).args(["--out", out]);
        command
    }

    /// An exported game, started elsewhere, on a machine where no .NET can be found.
    pub(super) fn game(&self, folder: &str, words: &str) -> Command {
        let mut command =
            Command::new(self.path(folder).join("game").with_extension(EXE_EXTENSION));
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command.env("FILBERT_DOTNET", self.path("none")).env_remove("DOTNET_ROOT");
        command.env(crate::support::DATA_HOME, self.path("data"));
        crate::support::without_display(&mut command);
        command
    }

    pub(super) fn with_square() -> Self {
        let desk = Self::new();
        desk.write("p/project.filbert", PROJECT);
        desk.write("p/scenes/first.scene", SQUARE);
        desk
    }

    fn flat_png(&self, name: &str, color: [u8; 4]) {
        Image { width: 4, height: 4, pixels: color.repeat(16) }.save_png(self.path(name)).unwrap();
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

/// Half a second of silence.
fn wav() -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let format = words(&[16, 1 | 1 << 16, 8000, 16_000, 2 | 16 << 16]);
    let parts: [&[u8]; 7] =
        [b"RIFF", &words(&[8036]), b"WAVEfmt ", &format, b"data", &words(&[8000]), &[0; 8000]];
    parts.concat()
}

/// Its first scene has a script that loads by path, and its second a row of every drawn kind.
fn project_of_every_kind() -> Desk {
    let desk = Desk::with_square();
    desk.write("p/Loader.cs", include_str!("export.cs"));
    desk.write(
        "p/scenes/first.scene",
        r#"filbert scene 2
        entity 1 { Transform: {}, Camera: {} }
        entity 2 { Name: "Loader", Transform: {}, Scripts: { slots: [{ class: "Loader" }] } }
        entity 3 { Name: "Ball", Transform: {}, RigidBody: { kind: Dynamic }, CircleCollider: {} }
        end"#,
    );
    desk.write(
        "p/prefabs/sign.prefab",
        r#"filbert scene 2 entity 1 {
            Name: "Sign", Transform: { translation: [-4, 3, 0] }
            Text: { text: "Export", size: 2, font: asset("fonts/bold.ttf") }
        } end"#,
    );
    desk.write(
        "p/scenes/second.scene",
        r#"filbert scene 2
        entity 1 { Transform: {}, Camera: { clear_color: [0, 0, 0, 1] } }
        entity 2 { Transform: { translation: [-4, 0, 0] }, Sprite: { texture: asset("../shared/red.png") } }
        entity 3 { Transform: { translation: [-2, 0, 0] }, MeshRenderer: { mesh: Cube, material: asset("a.material") } }
        entity 4 from asset("maps/level.tmx") { Transform: { translation: [-0.5, 0.5, 0] } }
        entity 5 from asset("models/quad.obj") { Transform: { translation: [2, 0, 0] } }
        entity 6 { Transform: { translation: [4, 0, 0] }, Sprite: {}, SpriteAnimation: { sheet: asset("sheet.png") } }
        end"#,
    );
    desk.flat_png("shared/red.png", [255, 0, 0, 255]);
    desk.flat_png("p/green.png", [0, 255, 0, 255]);
    desk.write(
        "p/a.material",
        "filbert material 1\nshader: asset(\"a.wgsl\")\nvalues: { paint_in: asset(\"green.png\") }",
    );
    desk.write(
        "p/a.wgsl",
        "@group(3) @binding(0) var paint_in: texture_2d<f32>;
        fn paint(in: Fragment) -> vec4f { return textureLoad(paint_in, vec2i(0), 0); }",
    );
    desk.flat_png("p/maps/tiles.png", [0, 0, 255, 255]);
    desk.write(
        "p/maps/set.tsx",
        r#"<tileset name="a" tilewidth="4" tileheight="4" tilecount="1" columns="1"><image source="tiles.png"/></tileset>"#,
    );
    desk.write(
        "p/maps/level.tmx",
        r##"<map orientation="orthogonal" width="1" height="1" tilewidth="4" tileheight="4">
        <properties><property name="tint" type="color" value="#ff336699"/></properties>
        <tileset firstgid="1" source="set.tsx"/>
        <layer name="a" width="1" height="1"><data encoding="csv">1</data></layer></map>"##,
    );
    desk.write("p/maps/hill1.csv", "1,2\n2,3\n");
    desk.write(
        "p/models/quad.obj",
        "mtllib quad.mtl\nv -.5 -.5 0\nv .5 -.5 0\nv .5 .5 0\nv -.5 .5 0\nusemtl a\nf 1 2 3 4",
    );
    desk.write("p/models/quad.mtl", "newmtl a\nKd 0 0 0\nKs 0 0 0\nKe 1 1 0");
    desk.flat_png("p/sheet.png", [0, 255, 255, 255]);
    desk.write("p/sheet.png.meta", "filbert asset 1\ngrid: { cell: [2, 2] }");
    desk.write("p/fonts/bold.ttf", notosans::BOLD_ITALIC_TTF);
    desk.write("p/sounds/beep.wav", wav());
    desk
}

#[test]
fn every_kind_of_asset_plays_from_the_pack_with_the_project_and_dotnet_gone() {
    let desk = project_of_every_kind();
    let flags = |frames: u32, name: &str| {
        let outputs = format!("--screenshot {name}{frames}.png --dump {name}{frames}.json");
        format!("--headless --hash --size 400x400 --frames {frames} {outputs}")
    };
    let moments = [15, 45, 90];
    let expected =
        moments.map(|it| exits_with(0, &mut desk.run(&format!("p {}", flags(it, "run")))));

    assert_eq!(exits_with(0, &mut desk.export("p", "out")).err, "");
    ["p", "shared"].iter().for_each(|name| fs::remove_dir_all(desk.path(name)).unwrap());
    fs::rename(desk.path("out"), desk.path("moved é")).unwrap();
    for (frames, expected) in moments.into_iter().zip(expected) {
        let printed = exits_with(0, &mut desk.game("moved é", &flags(frames, "game")));
        assert_eq!((printed.hash(), &*printed.err), (expected.hash(), ""));
        let [game, run] = ["game", "run"].map(|name| format!("{name}{frames}"));
        assert_eq!(desk.json(&format!("{game}.json")), desk.json(&format!("{run}.json")));
        assert!(desk.picture(&format!("{game}.png")) == desk.picture(&format!("{run}.png")));
    }

    // The sound lasts half a second, and the ball falls under the project's own gravity.
    let source = |dump: &Json| entity(dump, "Loader")["components"]["AudioSource"].clone();
    let (early, later) = (desk.json("game15.json"), desk.json("game45.json"));
    assert_eq!([&source(&early)["playing"], &source(&later)["playing"]], [true, false]);
    assert!((position(&later, "Ball").y + 0.5 * 3.0 * 0.75 * 0.75).abs() < 0.05);
    assert_eq!(position(&later, "Sign").y, 3.0);
    // The camera sees 10 units, so a unit is 40 pixels.
    let row = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1u8]];
    for (x, colour) in (40..).step_by(80).zip(row) {
        assert_colour(&desk.picture("game90.png"), [x, 200], colour.map(f32::from));
    }

    let second = "scenes/second.scene --headless --size 400x400 --screenshot s.png";
    exits_with(0, &mut desk.game("moved é", second));
    assert_colour(&desk.picture("s.png"), [40, 200], [1.0, 0.0, 0.0]);
    let files = files_under(&desk.path("moved é"));
    let is_sdk = |name: &str| name.contains("CodeAnalysis") || name.contains("Filbert.Compiler");
    assert!(!files.iter().any(|file| is_sdk(&file.to_string_lossy())));

    fs::remove_dir_all(desk.path("moved é/bin/dotnet")).unwrap();
    exits_with(1, &mut desk.game("moved é", "--headless --hash")).says(&[".NET 10 runtime"]);
    fs::remove_dir_all(desk.path("moved é/bin")).unwrap();
    fs::remove_file(desk.path("moved é/.filbert-export")).unwrap();
    exits_with(1, &mut desk.game("moved é", "--headless --hash")).says(&["scripts.bin"]);
}

#[test]
fn the_player_links_no_imgui() {
    let holds_imgui =
        |program| String::from_utf8_lossy(&fs::read(program).unwrap()).contains("imgui.ini");
    assert!(holds_imgui(env!("CARGO_BIN_EXE_filbert")));
    assert!(!holds_imgui(env!("CARGO_BIN_EXE_filbert-player")));
}

#[test]
fn it_replaces_only_what_an_earlier_export_wrote() {
    let desk = Desk::with_square();
    desk.write("mine/game", "precious");
    for out in ["mine", "p", "."] {
        exits_with(1, &mut desk.export("p", out)).says(&["not an earlier export"]);
    }
    exits_with(1, &mut desk.export("p", "mine/game")).says(&["not a folder"]);
    assert_eq!(desk.names_in("mine"), ["game"]);
    assert_eq!(fs::read(desk.path("mine/game")).unwrap(), b"precious");

    // Within the project, the game's libraries must not be taken for the project's.
    desk.write("p/Idle.cs", "public class Idle : Filbert.Entity {}");
    exits_with(0, &mut desk.export("p", "p/out"));
    assert_eq!(exits_with(0, &mut desk.run("p --headless --hash")).err, "");

    desk.write("p/out/bin/mine.so", "precious");
    desk.write("p/out/read me", "precious");
    let list = fs::read_to_string(desk.path("p/out/.filbert-export")).unwrap();
    desk.write("p/out/.filbert-export", list + "../project.filbert\n");
    fs::remove_file(desk.path("p/Idle.cs")).unwrap();
    exits_with(0, &mut desk.export("p", "p/out"));
    let player = Path::new("game").with_extension(EXE_EXTENSION).display().to_string();
    assert_eq!(desk.names_in("p/out"), [".filbert-export", "bin", &player, "game.pack", "read me"]);
    assert_eq!(desk.names_in("p/out/bin"), ["mine.so"]);
    assert!(desk.path("p/project.filbert").exists());
    exits_with(0, &mut desk.game("p/out", "--headless --hash"));
}

#[test]
fn a_faulty_project_leaves_the_folder_as_it_was() {
    let desk = Desk::with_square();
    exits_with(0, &mut desk.export("p", "out"));
    let state = || (desk.names_in("out"), fs::read(desk.path("out/game.pack")).unwrap());
    let before = state();
    let missing = r#"filbert scene 2 entity 1 { Sprite: { texture: asset("gone.png") } } end"#;
    for (file, text, message) in [
        ("p/Broken.cs", "class {", "Broken.cs"),
        ("p/other.scene", missing, "gone.png"),
        ("p/cut.scene", "filbert scene 1 entity 1 {", "cut short"),
        ("p/project.filbert", "filbert project 1", "no start scene"),
    ] {
        desk.write(file, text);
        for out in ["out", "new"] {
            exits_with(1, &mut desk.export("p", out)).says(&[message]);
        }
        assert!(state() == before && !desk.path("new").exists());
        fs::remove_file(desk.path(file)).unwrap();
    }
    exits_with(1, &mut desk.export("p", "out")).says(&["not a project"]);
}

#[test]
fn a_game_says_what_is_wrong_with_its_pack_and_its_flags() {
    let desk = Desk::with_square();
    exits_with(0, &mut desk.export("p", "out"));
    exits_with(2, &mut desk.game("out", "--export again"));
    exits_with(1, &mut desk.game("out", "other.scene --headless")).says(&["it has no other.scene"]);
    let pack = fs::read(desk.path("out/game.pack")).unwrap();
    desk.write("out/game.pack", &pack[..pack.len() - 1]);
    exits_with(1, &mut desk.game("out", "--headless")).says(&["game.pack", "damaged"]);
    for file in ["out/game.pack", "out/.filbert-export"] {
        fs::remove_file(desk.path(file)).unwrap();
        exits_with(1, &mut desk.game("out", "--headless")).says(&["game.pack", "no such file"]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_game_plays_in_a_window_with_the_projects_name() {
    let x = Xvfb::start();
    let desk = Desk::with_square();
    exits_with(0, &mut desk.export("p", "out"));
    let mut game = desk.game("out", "--size 200x100");
    let _game = Running(game.env("DISPLAY", x.display()).spawn().unwrap());
    wait_until("the window shows the square", || {
        let window = x.xdotool(&["search", "--onlyvisible", "--name", "^Packed$"]);
        let picture = x.capture(window.lines().next()?)?;
        (picture.get_pixel_checked(100, 50)?.0 == [255, 0, 0, 255]).then_some(())
    });
}

#[test]
#[ignore = "needs the corpus"]
fn an_exported_hazel_project_plays_as_the_original_does() {
    let corpus = crate::support::corpus();
    let mut files = files_under(&corpus).into_iter();
    let project = files.find(|it| it.extension().is_some_and(|it| it == "hproj")).unwrap();
    assert_same_hash(&Desk::new(), &project, "--frames 60");
}

#[test]
fn each_exported_sample_starts_as_its_project_does() {
    let names: Vec<_> = Sample::all().map(Sample::name).collect();
    assert!(names.contains(&"platformer") && names.contains(&"bullet-storm"), "{names:?}");
    for name in names {
        assert_same_hash(&Desk::new(), &repository().join("samples").join(name), "--frames 3");
    }
}

#[test]
fn the_platformer_template_exports_and_plays_through_to_the_samples_hash() {
    let desk = Desk::new();
    exits_with(0, filbert().arg("new").arg(desk.path("p")).args(["--template", "platformer"]));
    assert_eq!(exits_with(0, &mut desk.export("p", "out")).err, "");
    // Uncompressed, its textures and sounds take 46 MB.
    assert!(fs::metadata(desk.path("out/game.pack")).unwrap().len() < 5_000_000);
    fs::rename(desk.path("p/playthrough.input"), desk.path("all.input")).unwrap();
    fs::remove_dir_all(desk.path("p")).unwrap();

    let flags = "--headless --hash --input all.input";
    let expected = exits_with(0, &mut desk.run(&format!("--sample platformer {flags}")));
    let printed = exits_with(0, &mut desk.game("out", flags));
    assert_eq!((printed.hash(), &printed.err), (expected.hash(), &expected.err));
}

fn assert_same_hash(desk: &Desk, project: &Path, flags: &str) {
    let flags = format!("--headless --hash {flags}");
    let expected = exits_with(0, desk.run(&flags).arg(project));
    exits_with(0, &mut desk.export(project, "out"));
    assert_eq!(exits_with(0, &mut desk.game("out", &flags)).hash(), expected.hash(), "{project:?}");
}

#[test]
fn a_new_project_has_git_ignore_its_export_unless_it_has_rules_already() {
    let desk = Desk::new();
    desk.write("old/.gitignore", "*.psd\n");
    for (folder, rules) in [("fresh", "/export/\n"), ("old", "*.psd\n")] {
        exits_with(0, filbert().arg("new").arg(desk.path(folder)));
        assert_eq!(fs::read_to_string(desk.path(folder).join(".gitignore")).unwrap(), rules);
    }
}

#[test]
fn a_fault_in_a_scene_or_prefab_stops_it_only_if_that_is_used_or_could_not_load() {
    let desk = Desk::with_square();
    desk.write("p/old.scene", "filbert scene 1 entity 1 { RigidBody: { kind: Dynamc } } end");
    desk.write("p/cut.prefab", "filbert scene 1 entity 1 {");
    exits_with(0, &mut desk.export("p", "out")).says(&["Dynamc", "cut.prefab is left out"]);
    exits_with(0, &mut desk.game("out", "old.scene --headless --frames 1"));
    for (file, message) in [("old.scene", "Dynamc"), ("cut.prefab", "cut short")] {
        let settings =
            format!("start_scene: \"scenes/first.scene\"\nexport: {{ include: [{file:?}] }}");
        desk.write("p/project.filbert", format!("filbert project 1\n{settings}"));
        exits_with(1, &mut desk.export("p", "out")).says(&[message]);
    }
}

#[test]
fn what_scenes_hold_to_no_effect_stays_behind_and_the_game_plays_alike() {
    let desk = Desk::with_square();
    desk.write("p/notes.txt", "SECRET");
    desk.write("p/S.cs", "class S : Filbert.Entity { void OnCreate() => Translation = new(Filbert.Rng.Value(), 0, 0); }");
    let script = r#"Transform: {}, Scripts: { slots: [{ class: "S" }] }"#;
    desk.write("p/a.prefab", format!("filbert scene 1 entity 1 {{ {script} }} end"));
    let entities = format!(
        r#"entity 1 {{ {script} }}
        // SECRET
        entity 2 {{ {script} }}
        entity 3 {{ {script}, Old: {{ text: "SECRET", file: asset("notes.txt") }} }}
        entity 4 {{ {script}, Sprite: {{ note: "SECRET" }} }}
        entity 5 {{ {script}, Sprite: {{}} }}
        entity 6 {{ {script} }}
        entity 7 from asset("a.prefab") root 1 {{
            Scripts: {{ slots: items {{ Gone: {{ fields: {{ Text: "SECRET" }} }} }} }}
            part 9 {{ Sprite: {{ texture: asset("gone.png") }} }}
        }}"#
    );
    desk.write("p/scenes/first.scene", format!("filbert scene 3\n{entities}\nend"));
    assert_same_hash(&desk, &desk.path("p"), "--frames 2");
    exits_with(0, &mut desk.export("p", "out"));
    assert!(
        !String::from_utf8_lossy(&fs::read(desk.path("out/game.pack")).unwrap()).contains("SECRET")
    );
}

#[test]
fn it_prints_what_came_from_outside_and_lists_the_rest_on_request() {
    let desk = Desk::with_square();
    desk.flat_png("shared/red.png", [255, 0, 0, 255]);
    desk.write(
        "p/a.prefab",
        r#"filbert scene 1 entity 1 { Sprite: { texture: asset("../shared/red.png") } } end"#,
    );
    desk.write("p/notes.txt", "private");
    let real = filbert_files::paths::real(&desk.path("shared/red.png"));
    let outside = format!("From outside the project: {} (used by a.prefab)\n", real.display());
    let listing = "Packed: ../shared/red.png (used by a.prefab)\nPacked: a.prefab (the project's own)\n\
        Packed: scenes/first.scene (the start scene)\nLeft out: notes.txt\n";
    let before = files_under(desk.0.path());
    assert_eq!(
        exits_with(0, &mut desk.filbert("export p --list")).out,
        format!("{listing}{outside}")
    );
    assert_eq!(files_under(desk.0.path()), before);
    assert!(exits_with(0, &mut desk.export("p", "out")).out.starts_with(&outside));

    let player = fs::read(desk.path("out/game").with_extension(EXE_EXTENSION)).unwrap();
    let stock = fs::metadata(env!("CARGO_BIN_EXE_filbert-player")).unwrap().len();
    assert!(
        !cfg!(target_os = "linux") || (player.len() as u64) < stock * 3 / 4,
        "it is not stripped"
    );
    let cargo = Path::new(env!("CARGO_HOME")).join("registry");
    assert!(
        cfg!(target_os = "macos")
            || !String::from_utf8_lossy(&player).contains(cargo.to_str().unwrap())
    );
}
