//! `filbert new`, `import` and `check`.

use filbert::assets::{Assets, Image, Project};
use filbert::scene::kind;

use super::*;
use crate::support::corpus;

impl Desk {
    pub(super) fn filbert(&self, words: &str) -> Command {
        let mut command = filbert();
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    fn png(&self, name: &str, color: [u8; 4]) {
        Image { width: 4, height: 2, pixels: color.repeat(8) }.save_png(self.path(name)).unwrap();
    }
}

#[test]
fn each_template_checks_clean_and_plays() {
    let desk = Desk::new();
    desk.write("right.input", "0 press D\n");
    for name in ["2d", "3d"] {
        exits_with(0, &mut desk.filbert(&format!("new {name} --template {name}")));
        assert_eq!(exits_with(0, &mut desk.filbert(&format!("check {name}"))).err, "");
        let play = format!("{name} --headless --frames 120 --input right.input --dump {name}.json");
        assert_eq!(exits_with(0, &mut desk.run(&play)).err, "");
        assert!(desk.path(name).join("scenes/main.scene.meta").exists());
        assert!(desk.path(name).join("Scripts.csproj").exists());
        assert_eq!(Project::open(desk.path(name)).unwrap().name(), name);
    }
    // Two seconds at 4 m/s from -3, and at one radian a second.
    assert!((position(&desk.json("2d.json"), "Player").x - 5.0).abs() < 0.1);
    assert!(position(&desk.json("2d.json"), "Crate").y < -1.0);
    let dump = desk.json("3d.json");
    let turn = entity(&dump, "Cube")["components"]["Transform"]["rotation"][1].as_f64().unwrap();
    assert!((turn - 1f64.sin()).abs() < 0.01, "{turn}");
}

#[test]
fn a_rust_project_carries_the_engine_and_links_no_editor() {
    let desk = Desk::new();
    exits_with(0, &mut desk.filbert("new game --template rust"));
    // The samples and C# files of the engine's copy are not the project's.
    let checked = exits_with(0, &mut desk.filbert("check game"));
    assert_eq!(checked.out, "No faults. Files checked: 1.\n");

    // It has every file that its sources include, except for those that only doctests do.
    let mut sources = files_under(&desk.path("game/.engine"));
    sources.retain(|it| it.extension().is_some_and(|it| it == "rs") && !it.ends_with("manual.rs"));
    let mut included = Vec::new();
    for source in sources {
        let text = fs::read_to_string(&source).unwrap();
        let lines = text.lines().filter(|line| !line.starts_with("#[doc"));
        let paths = lines.flat_map(|line| line.split("include_str!(\"").skip(1));
        included.extend(paths.map(|rest| source.with_file_name(rest.split('"').next().unwrap())));
    }
    assert!(included.len() > 30);
    included.retain(|file| !file.exists());
    assert_eq!(included, [] as [PathBuf; 0]);

    let tree = |flags: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["tree", "--offline", "--prefix", "none"]).args(flags);
        cargo.env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION").current_dir(desk.path("game"));
        exits_with(0, &mut cargo).out
    };
    let game = tree(&[]);
    assert!(game.contains("wgpu") && !game.contains("imgui"));
    assert!(game.lines().filter(|it| it.starts_with("filbert")).all(|it| it.contains(".engine")));
    assert!(tree(&["--features", "editor"]).contains("imgui"));
}

#[test]
fn new_replaces_nothing() {
    let desk = Desk::new();
    desk.write("game/scenes/main.scene", "mine");
    exits_with(1, &mut desk.filbert("new game")).says(&["main.scene", "exists already"]);
    assert_eq!(files_under(&desk.path("game")).len(), 1);
    exits_with(2, &mut desk.filbert("new other --template 4d"));
}

#[test]
fn check_reports_every_fault_with_its_line_and_runs_and_writes_nothing() {
    let desk = Desk::new();
    desk.write("game/project.filbert", "filbert project 1\nstart_scene: \"gone.scene\"");
    let script = "public class Loud : Filbert.Entity {
        static Loud() { System.IO.File.WriteAllText(\"ran\", \"\"); }
    }";
    desk.write("game/Loud.cs", script);
    desk.write("game/broken.png", "not pixels");
    desk.write("game/cut.scene", "filbert scene 1\nentity 1 {}\n");
    desk.write(
        "game/a.scene",
        r#"filbert scene 2
        entity 1 { Sprite: { texture: asset("missing.png") } }
        entity 2 { Transform: { scale: "big" } }
        entity 3 { Transform: { translation: [0, nan, 0] } }
        entity 4 { Scripts: { slots: [{ class: "Loud", fields: { To: entity(99) } }, { class: "Quiet" }] } }
        entity 5 { Transform: {}, RigidBody: {}, CircleCollider: { radius: -1 } }
        entity 6 from asset("missing.prefab") {}
        end"#,
    );
    let before = files_under(desk.0.path());
    exits_with(1, &mut desk.filbert("check game")).says(&[
        "its start scene is missing",
        "a.scene:2: Sprite.texture: ",
        "missing.png: no such file",
        "a.scene:3: Transform: scale",
        "a.scene:4: Transform.translation: [0, nan, 0] is not finite",
        "a.scene:5: Scripts.slots[0].fields.To: entity 99 is not in the scene",
        "a.scene:5: Scripts: no script defines the class `Quiet`",
        "a.scene:6: CircleCollider.radius is -1",
        "a.scene:7: ",
        "broken.png: this is not a PNG",
        "cut.scene:3",
        "faults found: 10",
    ]);
    assert_eq!(files_under(desk.0.path()), before);

    desk.write("game/Loud.cs", "public class Loud {\n int x = ;\n}");
    let printed = exits_with(1, &mut desk.filbert("check game/a.scene"));
    printed.says(&["Loud.cs", "CS1525"]);
    assert!(!printed.err.contains("no script defines"));
}

#[test]
fn an_imported_scene_brings_its_prefabs_and_textures_and_replaces_nothing() {
    let desk = Desk::new();
    desk.write("old/project.filbert", "filbert project 1");
    desk.png("elsewhere/a.png", [255, 0, 0, 255]);
    desk.write("elsewhere/a.png.meta", "filbert asset 1\nfilter: Nearest");
    let look =
        r#"filbert scene 1 entity 1 { Sprite: { texture: asset("../elsewhere/a.png") } } end"#;
    desk.write("old/look.prefab", look);
    let level = SQUARE.replace("entity 2 {", "entity 2 from asset(\"look.prefab\") {");
    desk.write("old/level.scene", level.replace("color: [1, 0, 0, 1]", ""));
    desk.png("new/imported/a.png", [0, 255, 0, 255]);

    exits_with(0, &mut desk.filbert("import old/level.scene --into new"));
    let files = files_under(&desk.path("new"));
    assert_eq!(exits_with(0, &mut desk.filbert("import old/level.scene --into new")).out, "");
    assert_eq!(files_under(&desk.path("new")), files);
    assert_eq!(desk.picture("new/imported/a.png").get_pixel(0, 0).0, [0, 255, 0, 255]);
    assert!(
        fs::read_to_string(desk.path("new/imported/a 2.png.meta")).unwrap().contains("Nearest")
    );

    ["old", "elsewhere"].iter().for_each(|name| fs::remove_dir_all(desk.path(name)).unwrap());
    exits_with(0, &mut desk.filbert("check new"));
    exits_with(0, &mut desk.run("new --headless --size 200x100 --screenshot s.png"));
    assert_colour(&desk.picture("s.png"), [100, 50], [1.0, 0.0, 0.0]);
}

#[test]
fn paths_in_an_asset_never_lead_an_import_out_of_the_project() {
    let desk = Desk::new();
    desk.png("from/up.png", [1; 4]);
    desk.png("far/absolute.png", [2; 4]);
    desk.write(
        "from/a/b/m.obj",
        "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl x\nf 1 2 3\nusemtl y\nf 3 2 1",
    );
    let absolute = desk.path("far/absolute.png");
    let materials =
        format!("newmtl x\nmap_Kd ../../up.png\nnewmtl y\nmap_Kd {}", absolute.display());
    desk.write("from/a/b/m.mtl", materials);
    let outside = || {
        let mut files = files_under(desk.0.path());
        files.retain(|file| !file.starts_with(desk.path("to/game")));
        files
    };
    let before = outside();
    exits_with(0, &mut desk.filbert("import from/a/b/m.obj --into to/game"));
    assert_eq!(outside(), before);

    #[cfg(unix)]
    {
        let link = desk.path("to/game/textures");
        std::os::unix::fs::symlink(desk.path("far"), &link).unwrap();
        let refused = exits_with(1, &mut desk.filbert("import from/up.png --into to/game"));
        refused.says(&["outside the project"]);
        fs::remove_file(link).unwrap();
        assert_eq!(outside(), before);
    }

    ["from", "far"].iter().for_each(|name| fs::remove_dir_all(desk.path(name)).unwrap());
    exits_with(0, &mut desk.filbert("check to/game"));
    desk.write("to/game/models/m/a/b/m.obj.meta", "filbert asset 1\nscale: 2");
    let assets = Assets::new(Project::open(desk.path("to/game")).unwrap());
    let model = assets.get::<kind::Model>(assets.id_of("models/m/a/b/m.obj").into());
    assert_eq!((model.triangles(), model.images.len()), (2, 2));
}

#[test]
fn a_broken_file_is_not_imported_and_makes_no_project() {
    let desk = Desk::new();
    desk.write("a.png", "not pixels");
    exits_with(1, &mut desk.filbert("import a.png --into game")).says(&["a.png", "not a PNG"]);
    assert!(!desk.path("game").exists());
}

#[test]
fn an_image_with_a_grid_loads_as_a_sheet() {
    let desk = Desk::new();
    desk.png("a.png", [9; 4]);
    desk.write("a.png.meta", "filbert asset 1\ngrid: { cell: [1, 2], spacing: 1 }");
    let assets = Assets::new(Project::bare(desk.path("")));
    assert_eq!(assets.get::<kind::SpriteSheet>(assets.id_of("a.png").into()).frames.len(), 2);
    desk.write("a.png.meta", "filbert asset 1\ngrid: { cell: [9, 9] }");
    exits_with(1, &mut desk.filbert("check a.png")).says(&["no cell of 9 x 9"]);
}

#[test]
#[ignore = "needs the corpus"]
fn an_imported_hazel_project_plays_as_the_original_does() {
    let corpus = corpus();
    let projects = files_under(&corpus);
    let original =
        projects.iter().find(|it| it.extension().is_some_and(|it| it == "hproj")).unwrap();
    let desk = Desk::new();
    exits_with(0, desk.filbert("import --into game").arg(original));
    let flags = "--headless --frames 30 --size 320x180 --screenshot";
    exits_with(0, desk.run(&format!("{flags} hazel.png")).arg(original));
    exits_with(0, &mut desk.run(&format!("game {flags} own.png")));
    assert!(desk.picture("hazel.png") == desk.picture("own.png"));
}
