//! What a game's pack holds, and what it must not.

use std::fs;

use filbert::scene::kind;
use filbert_assets::{Assets, Listing, Pack, Project, Reason, Result};

use crate::support::{Folder, scene_text, warnings};

const GAME: &str = "home/me/work/game";

struct Game(Folder);

impl Game {
    fn new(settings: &str) -> Self {
        let game = Self(Folder::new());
        game.write(
            "project.filbert",
            &format!("filbert project 1\nstart_scene: \"a.scene\"\n{settings}"),
        );
        game.write("a.scene", &scene_text("entity 1 {}"));
        game
    }

    fn write(&self, name: &str, text: &str) {
        self.0.write(&format!("{GAME}/{name}"), text);
    }

    fn png(&self, name: &str) {
        self.0.png(&format!("{GAME}/{name}"), 7);
    }

    fn cook(&self) -> Result<Listing> {
        let project = Project::open(self.0.path(GAME)).unwrap();
        let pack = self.0.path("game.pack");
        Pack::cook_and_list_game(&Assets::new(project.clone()), pack, Some(project.root()), None)
    }

    /// Less the scripts and the start scene.
    fn packed(&self) -> Vec<String> {
        let mut files = self.cook().unwrap().packed;
        files.retain(|it| ![Reason::Script, Reason::StartScene].contains(&it.reason));
        files.into_iter().map(|file| file.name).collect()
    }

    fn holds(&self, text: &str) -> bool {
        String::from_utf8_lossy(&fs::read(self.0.path("game.pack")).unwrap()).contains(text)
    }

    fn open(&self) -> Assets {
        Pack::open(self.0.path("game.pack")).unwrap().open_game(None).unwrap().0
    }
}

fn map(file: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1">
        <properties><property name="x" type="file" value="{file}"/></properties></map>"#
    )
}

#[test]
fn text_and_data_are_packed_only_if_they_are_used_named_or_included() {
    let game = Game::new(r#"export: { include: ["lang", "extra/**/*.dat"], exclude: ["shots"] }"#);
    let used =
        ["by field.csv", "by link.txt", "by map.txt", "extra/a.dat", "extra/b/c.dat", "lang/fr.po"];
    let unused = ["notes.txt", "pay.csv", "plan.wgsl", "unseen.txt", "extra/d.txt"];
    used.iter().for_each(|name| game.write(name, "1,2\n3,4"));
    unused.iter().for_each(|name| game.write(name, "1,2\n3,4\n# SECRET"));
    let body = r#"entity 1 { A: { path: "By Field.csv", file: asset("by link.txt") } }
        entity 2 from asset("used.tmx") {}"#;
    game.write("a.scene", &scene_text(body));
    game.write("used.tmx", &map("by map.txt"));
    game.write("spare.tmx", &map("unseen.txt"));
    game.png("../private.png");
    let photo = r#"<imagelayer><image source="../private.png"/></imagelayer></map>"#;
    game.write("sketch.tmx", &map("notes.txt").replace("</map>", photo));
    game.write("backup/project.filbert", "filbert project 1");
    ["spare.png", "shots/desktop.png", "backup/a.png"].iter().for_each(|name| game.png(name));
    assert_eq!(game.packed(), [&used[..], &["spare.png", "spare.tmx", "used.tmx"]].concat());
    assert!(!game.holds("SECRET") && !game.holds("shots"));
    assert!(game.cook().unwrap().left_out.contains(&("notes.txt".into(), None)));

    game.write(
        "project.filbert",
        "filbert project 1\nstart_scene: \"a.scene\"\nexport: { include: [\"typo\"] }",
    );
    assert!(game.cook().unwrap_err().cause().contains("no file fits \"typo\""));
}

#[test]
fn strings_in_code_name_files_and_comments_do_not() {
    let game = Game::new("");
    game.write(
        "Go.cs",
        r#"#region Don't "
        class Go { // "no1.txt"
            char quote = '"'; /* "no2.txt" */
            string[] all = [ "a.txt", @"Sub\b.txt", """c.txt""", $"{Pick("d.txt")}", "\u0065.txt" ];
            void F(int n) {
                At($"hill{n:00}.csv"); At("cave" + (n + 1) + ".csv"); At(string.Format("sea{0}.csv", n));
                At(Path.Combine("sub", "f.txt")); At("grids/" + all[n]);
                Save($"{n}.txt"); Log("no3.txt is missing"); Read(".no4.txt"); Log("Go.cs");
            }
        }"#,
    );
    game.write(
        "src/main.rs",
        r##"fn f<'a>(_: &'a str) { /* /* */ "no5.txt" */ id(r#"g.dat"#); format!("w{n}.dat"); }"##,
    );
    let named = [
        "a.txt",
        "c.txt",
        "cave2.csv",
        "d.txt",
        "e.txt",
        "g.dat",
        "grids/x.csv",
        "hill01.csv",
        "sea3.csv",
        "sub/b.txt",
        "sub/f.txt",
        "w1.dat",
    ];
    named.iter().for_each(|name| game.write(name, "1,2\n3,4"));
    for name in ["no1.txt", "no2.txt", "no3.txt", ".no4.txt", "no5.txt", "grids/notes.txt"] {
        game.write(name, "words");
    }
    assert_eq!(game.packed(), named);
}

#[test]
fn constants_count_as_the_strings_that_they_hold() {
    let game = Game::new("");
    game.write(
        "Paths.cs",
        r#"static class Paths { public const string Root = "data", Maps = Root + "/maps"; }
        class Other { static readonly string Root = "other/"; string no = "no"; }"#,
    );
    game.write(
        "Go.cs",
        r#"class Go { void F(string name) {
            At($"{Paths.Root}/{name}.json"); At(Paths.Maps + "/" + name + ".csv");
            At(Root + name + ".txt"); At(Path.Combine(Paths.Root, "one.dat")); At($"{no}/{name}.json");
        } }"#,
    );
    game.write("src/main.rs", r#"const DIR: &str = "rust"; fn f() { format!("{DIR}/{n}.dat"); }"#);
    let named = ["data/fr.json", "data/maps/a.csv", "data/one.dat", "other/b.txt", "rust/c.dat"];
    for name in named.iter().chain(&["no/d.json", "data/e.csv", "f.txt"]) {
        game.write(name, "1,2\n3,4");
    }
    assert_eq!(game.packed(), named);
}

#[test]
fn code_that_is_not_compiled_names_no_files() {
    let game = Game::new("");
    game.write(
        "Go.cs",
        r#"#define MINE
        #if NEVER // why
            "no1.txt" and an open quote: "
            #if true
                "no2.txt"
            #else
                "no3.txt"
            #endif
        #elif FILBERT
            "a.txt"
        #else
            "no4.txt"
        #endif
        #if false
            "no5.txt"
        #else
            "b.txt"
        #endif
        #if MINE
            "c.txt"
        #endif
        #if NEVER || FILBERT
            "d.txt"
        #endif
        #if !NEVER
            "e.txt"
        #endif"#,
    );
    let named = ["a.txt", "b.txt", "c.txt", "d.txt", "e.txt"];
    named.iter().for_each(|name| game.write(name, "words"));
    (1..=5).for_each(|number| game.write(&format!("no{number}.txt"), "words"));
    assert_eq!(game.packed(), named);
}

#[test]
fn a_file_that_a_script_names_by_an_absolute_path_is_found_by_it() {
    let game = Game::new("");
    game.0.png("far/a.png", 9);
    let [image, key] = [game.0.path("far/a.png"), game.0.write("far/key.txt", "SECRET")];
    game.write("Go.cs", &format!("class Go {{ string a = {image:?}, b = {key:?}; }}"));
    game.cook().unwrap();
    assert!(!game.holds("SECRET"));
    fs::remove_dir_all(game.0.path("far")).unwrap();
    let assets = game.open();
    assert_eq!(assets.texture(assets.id_of(image).into()).pixels()[0], 9);
}

#[test]
fn no_comment_and_no_path_of_the_machine_is_packed() {
    let game = Game::new("// SECRET");
    let far = game.0.path("home/me/Pictures");
    ["a.png", "b.png"].iter().for_each(|name| game.0.png(&format!("home/me/Pictures/{name}"), 9));
    game.0.write("home/me/Pictures/lines.txt", "Hello");
    game.0.write("home/me/Pictures/m.mtl", "newmtl m\nmap_Kd b.png");
    let body = format!(
        "// SECRET\nentity 1 {{ # SECRET\n Name: \"// kept\" /* SECRET\n SECRET */\n \
         Sprite: {{ texture: asset(\"{}/a.png\") }} }}\n\
         entity 2 from asset(\"a.tmx\") {{\n // SECRET\n part 5 removed }} // SECRET",
        far.display()
    );
    game.write("a.scene", &scene_text(&body));
    game.write("a.tmx", &map("../../Pictures/lines.txt"));
    game.write(
        "m.obj",
        "mtllib ../../Pictures/m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3",
    );
    game.write("m.material", "filbert material 1\n// SECRET\nshader: asset(\"m.wgsl\")");
    game.write("m.wgsl", "/* SECRET /* SECRET */\n SECRET */ fn a() {} // SECRET\nfn b() {}");
    let mut files = game.cook().unwrap().packed;
    files.retain(|file| file.is_outside);
    let outside: Vec<_> = files.into_iter().map(|file| file.real_path).collect();
    assert_eq!(outside, ["a.png", "b.png", "lines.txt", "m.mtl"].map(|name| far.join(name)));
    assert!(game.holds("// kept"));
    assert!(["SECRET", "Pictures", "home/me"].iter().all(|text| !game.holds(text)));

    fs::remove_dir_all(game.0.path("home")).unwrap();
    let assets = game.open();
    assert_eq!(
        assets.get::<kind::Shader>(assets.id_of("m.wgsl").into()).text,
        " \n fn a() {}  \nfn b() {}"
    );
    let (model, map) = (assets.id_of("m.obj"), assets.id_of("a.tmx"));
    let filbert_assets::ImageSource::File(image) =
        &assets.get::<kind::Model>(model.into()).images[0]
    else {
        panic!()
    };
    assert_eq!(assets.texture(assets.id_within(model, image).into()).pixels()[0], 9);
    let text = assets.get::<kind::Prefab>(map.into()).scene.to_text();
    let path = text.split('"').find(|text| text.ends_with("lines.txt")).unwrap();
    assert_eq!(assets.read_file(assets.id_of(path)).unwrap(), b"Hello");
}

#[cfg(unix)]
#[test]
fn what_lies_behind_a_link_is_outside() {
    let game = Game::new("");
    ["art/used.png", "art/private.png"].iter().for_each(|name| game.0.png(name, 1));
    game.png("own/a.png");
    for (target, link) in
        [("art", "shared"), ("art/private.png", "p.png"), (&format!("{GAME}/own"), "z")]
    {
        std::os::unix::fs::symlink(game.0.path(target), game.0.path(GAME).join(link)).unwrap();
    }
    game.write("a.scene", &scene_text(r#"entity 1 { A: { a: asset("shared/used.png") } }"#));
    assert_eq!(game.packed(), ["own/a.png", "shared/used.png"]);
    assert_eq!(game.cook().unwrap().packed[2].real_path, game.0.path("art/used.png"));
}

#[test]
fn a_broken_file_stops_the_cooking_only_if_it_is_used() {
    let game = Game::new("");
    game.png("../far.png");
    game.png("unity.png");
    for (name, text) in [
        ("bad.png", "no pixels"),
        (
            "half.material",
            "filbert material 1\ntexture: asset(\"../far.png\")\nnormal_map: asset(\"bad.png\")",
        ),
        ("Site.tsx", "export const A = () => <div/>;"),
        ("unity.png.meta", "fileFormatVersion: 2"),
        ("unity.prefab", "%YAML 1.1"),
    ] {
        game.write(name, text);
    }
    let said = warnings(|| assert_eq!(game.packed(), ["unity.png"]));
    assert!(said.iter().any(|it| it.ends_with("half.material is left out")), "{said:?}");
    assert!(!game.holds("far.png"));
    let assets = game.open();
    assert_eq!(assets.texture(assets.id_of("unity.png").into()).pixels()[0], 7);

    game.write("b.scene", &scene_text(r#"entity 1 { A: { a: asset("half.material") } }"#));
    assert!(game.cook().unwrap_err().to_string().contains("bad.png"));
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Waves;

#[derive(Clone, Default, filbert_ecs::Reflect)]
struct WaveSettings {
    speed: f32,
}

impl filbert::scene::AssetKind for Waves {
    const NAME: &'static str = "Waves";
}

impl filbert_assets::Asset for Waves {
    type Data = f32;

    fn import(source: &mut filbert_assets::Source<'_>) -> Result<f32> {
        Ok(source.settings::<WaveSettings>().speed)
    }

    fn placeholder() -> f32 {
        -1.0
    }
}

#[test]
fn a_games_own_kind_of_asset_keeps_its_import_settings() {
    let game = Game::new(r#"export: { include: ["*.waves"] }"#);
    game.write("a.waves", "");
    game.write("a.waves.meta", "filbert asset 1\n// SECRET\nspeed: 2.5\nunknown: 1");
    game.cook().unwrap();
    let assets = game.open();
    assert_eq!(*assets.get::<Waves>(assets.id_of("a.waves").into()), 2.5);
    assert!(!game.holds("SECRET"));
}

#[test]
fn damage_that_leaves_a_scene_readable_is_still_found() {
    let game = Game::new("");
    game.write("a.scene", &scene_text(r#"entity 1 { Name: "Hero" }"#));
    game.cook().unwrap();
    let mut bytes = fs::read(game.0.path("game.pack")).unwrap();
    let at = bytes.windows(4).position(|word| word == b"Hero").unwrap();
    bytes[at] = b'Z';
    let error = Pack::open(game.0.write("bad.pack", bytes)).unwrap().open_game(None).unwrap_err();
    assert!(error.cause().contains("a.scene: the pack is damaged"), "{error}");
}

#[test]
fn a_games_pack_is_compressed_except_for_textures_large_enough_to_need_mapping() {
    let game = Game::new(r#"export: { include: ["long.txt"] }"#);
    let text = "a line that repeats\n".repeat(5000);
    game.write("long.txt", &text);
    let picture = |height: u32| {
        let pixels = (0..height).flat_map(|row| row.to_le_bytes().repeat(2048)).collect();
        filbert_assets::Image { width: 2048, height, pixels }
    };
    let size =
        || game.cook().map(|_| fs::metadata(game.0.path("game.pack")).unwrap().len()).unwrap();
    let texture = |assets: &Assets, name: &str| assets.texture(assets.id_of(name).into());

    picture(64).save_png(game.0.path(GAME).join("small.png")).unwrap();
    assert!(size() < 10_000);
    let assets = game.open();
    assert_eq!(assets.read_file(assets.id_of("long.txt")).unwrap(), text.as_bytes());
    assert!(texture(&assets, "small.png").pixels() == picture(64).pixels);
    drop(assets);

    // Damage anywhere in a compressed entry is found.
    let pack = fs::read(game.0.path("game.pack")).unwrap();
    let index = u64::from_le_bytes(pack[12..20].try_into().unwrap()) as usize;
    let mut found = 0;
    for at in (20..index).step_by(97) {
        let mut damaged = pack.clone();
        damaged[at] ^= 1;
        fs::write(game.0.path("damaged.pack"), damaged).unwrap();
        let Ok((assets, _)) = Pack::open(game.0.path("damaged.pack")).unwrap().open_game(None)
        else {
            continue;
        };
        let (loaded, read) =
            (texture(&assets, "small.png"), assets.read_file(assets.id_of("long.txt")));
        assert!(loaded.is_placeholder || loaded.pixels() == picture(64).pixels);
        found += usize::from(loaded.is_placeholder || read.is_err());
        assert!(read.is_err() || read.unwrap() == text.as_bytes());
    }
    assert!(found > 10);

    picture(2049).save_png(game.0.path(GAME).join("large.png")).unwrap();
    assert!(size() > 16 << 20);
    let large = texture(&game.open(), "large.png");
    assert!(large.image.pixels.is_empty() && large.pixels() == picture(2049).pixels);
}

#[test]
fn the_icon_is_packed_wherever_it_is_and_follows_a_move() {
    let game = Game::new(
        r#"icon: "art/icon.png"
        export: { exclude: ["art", "moved"] }"#,
    );
    assert!(game.cook().unwrap_err().to_string().contains("icon.png"));
    game.png("art/icon.png");
    let (root, project) = (game.0.path(GAME), || Project::open(game.0.path(GAME)).unwrap());
    Assets::new(project()).move_file(&root.join("art"), &root.join("moved")).unwrap();
    assert_eq!(project().settings().icon.as_deref(), Some("moved/icon.png"));
    assert_eq!(game.packed(), ["moved/icon.png"]);
    let assets = game.open();
    assert!(!assets.texture(assets.id_of(assets.project().icon().unwrap()).into()).is_placeholder);
}
