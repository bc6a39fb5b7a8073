//! Text files and data assets, in a check and in an export.

use filbert::assets::Image;

use super::*;

/// A sprite sheet, which the pack would otherwise hold only in its imported form.
const SHEET: &str =
    r#"{"frames":[{"frame":{"x":0,"y":0,"w":1,"h":1}}],"meta":{"image":"sheet.png"}}"#;

fn project() -> Desk {
    let desk = Desk::new();
    desk.write("p/project.filbert", "filbert project 1\nstart_scene: \"main.scene\"");
    desk.write("p/Reader.cs", include_str!("data_files.cs"));
    desk.write(
        "p/main.scene",
        r#"filbert scene 1
        entity 1 { Transform: {}, Camera: {}, Scripts: { slots: [{ class: "Reader", fields: {
            Held: asset("data/bow.dataasset"), Notes: "notes.md"
            Pages: [asset("data/credits.txt"), asset("data/timing.json")]
        } }] } }
        entity 2 { Transform: {}, Sprite: {}, SpriteAnimation: { sheet: asset("data/drawn.json") } }
        end"#,
    );
    for (name, text) in [
        ("data/weapons.csv", "\u{feff}id;name\r\nbow;Short bow\r\n"),
        ("data/credits.txt", "Credits"),
        // This looks like a sprite sheet, and is not one.
        ("data/timing.json", r#"{"frames":12}"#),
        ("data/sheet.json", SHEET),
        ("data/drawn.json", &SHEET.replace("\"meta\":{", "\"meta\":{\"app\":\"secret\",")),
        ("data/story.txt", "Story"),
        ("data/unused.txt", "secret"),
        ("data/dropped.txt", "secret"),
        ("notes.md", "Notes"),
        ("lang/fr.json", r#"{"kills":"Tués"}"#),
        ("shot.prefab", "filbert scene 1 entity 1 { Name: \"Arrow\", Transform: {} } end"),
        (
            "data/bow.dataasset",
            r#"filbert data 1
            class: "Weapon" // secret
            Damage: 5
            Shot: asset("shot.prefab")
            Upgrade: asset("data/long.dataasset")
            Dropped: asset("data/dropped.txt")"#,
        ),
        (
            "data/long.dataasset",
            r#"filbert data 1 class: "Weapon", Story: asset("data/story.txt")"#,
        ),
    ] {
        desk.write(&format!("p/{name}"), text);
    }
    let image = Image { width: 1, height: 1, pixels: vec![255; 4] };
    image.save_png(desk.path("p/data/sheet.png")).unwrap();
    desk
}

fn check(desk: &Desk, path: &str, code: i32) -> Printed {
    let Printed { out, err } =
        exits_with(code, filbert().current_dir(desk.path("")).args(["check", path]));
    Printed { err: err + &out, out }
}

#[test]
fn an_exported_game_reads_what_the_project_does_and_holds_nothing_else() {
    let desk = project();
    let read = |command: &mut Command| {
        let Printed { out, err } = exits_with(0, command);
        let lines = out.lines().chain(err.lines()).filter_map(|line| line.split_once("read "));
        Vec::from_iter(lines.map(|(_, rest)| rest.to_owned()))
    };
    let expected = [
        r#"Short bow {"kills":"Tués"} Notes"#,
        &format!(r#"Credits {{"frames":12}} {SHEET}"#),
        "5 Story Arrow",
        "True",
    ];
    assert_eq!(read(&mut desk.run("p --headless --frames 1")), expected);
    check(&desk, "p", 0).says(&["bow.dataasset:6: Weapon has no field Dropped"]);

    let listed = exits_with(0, desk.export("p", "out").arg("--list")).out;
    let left_out = Vec::from_iter(listed.lines().filter_map(|it| it.strip_prefix("Left out: ")));
    assert_eq!(left_out, ["data/dropped.txt", "data/unused.txt"]);
    assert!(listed.contains("Packed: data/story.txt (used by data/long.dataasset)"), "{listed}");
    let pack = fs::read(desk.path("out/game.pack")).unwrap();
    assert!(!String::from_utf8_lossy(&pack).contains("secret"));
    fs::remove_dir_all(desk.path("p")).unwrap();
    assert_eq!(read(&mut desk.game("out", "--headless --frames 1")), expected);
}

#[test]
fn a_check_gives_the_file_the_line_and_the_cause() {
    let desk = project();
    desk.write("p/data/credits.txt", b"caf\xe9");
    desk.write("p/data/bow.dataasset", "filbert data 1\nclass: \"Potion\"");
    desk.write("p/data/odd.dataasset", "filbert data 1\n\nclass: \"Wand\"");
    desk.write(
        "p/data/long.dataasset",
        r#"filbert data 1
        class: "Weapon"
        Damage: 1.5
        Shot: asset("notes.md")
        Story: asset("gone.txt")
        Upgrade: asset("data/bow.dataasset")"#,
    );
    let in_long = [
        "long.dataasset:3: the value of Weapon.Damage doesn't fit its type",
        "long.dataasset:4: Weapon.Shot: ",
        "long.dataasset:5: Story: it refers to gone.txt, which is missing",
        "long.dataasset:6: Weapon.Upgrade: data/bow.dataasset holds a Potion, not a Weapon",
    ];
    check(&desk, "p/data/long.dataasset", 1).says(&in_long);
    let whole = check(&desk, "p", 1);
    whole.says(&in_long);
    whole.says(&[
        "odd.dataasset:3: no script defines a [DataAsset] class `Wand`",
        "main.scene:2: Scripts: Reader.Held: data/bow.dataasset holds a Potion, not a Weapon",
        "credits.txt:1: this is not UTF-8 text",
    ]);
    // A script names this asset, so its missing file stops an export.
    exits_with(1, filbert().arg("export").arg(desk.path("p")).arg("--list")).says(&in_long[2..3]);
}

#[test]
fn a_broken_data_asset_stops_an_export_only_if_the_game_uses_it() {
    let desk = project();
    let export = |code| exits_with(code, filbert().arg("export").arg(desk.path("p")).arg("--list"));
    desk.write("p/data/spare.dataasset", "filbert data 1\nclass: \"Wand\"");
    export(0).says(&["spare.dataasset:2: no script defines"]);
    for (text, fault) in [
        ("class: \"Wand\"", "bow.dataasset:2: no script defines"),
        ("class: \"Weapon\"\nDamage: 99.5", "bow.dataasset:3: the value of Weapon.Damage"),
    ] {
        desk.write("p/data/bow.dataasset", format!("filbert data 1\n{text}"));
        export(1).says(&[fault]);
    }
}

#[test]
fn text_that_a_prefabs_override_names_is_packed() {
    let desk = project();
    desk.write(
        "p/reader.prefab",
        r#"filbert scene 3 entity 1 { Transform: {}, Scripts: { slots: [{
            class: "Reader", fields: { Pages: [asset("data/credits.txt")] }
        }] } } end"#,
    );
    desk.write(
        "p/main.scene",
        r#"filbert scene 3 entity 1 from asset("reader.prefab") {
            Scripts: { slots: items { Reader: { fields: {
                Pages: items { "0": asset("data/timing.json"), of: [asset("data/credits.txt")] }
            } } } }
        } end"#,
    );
    let listed = exits_with(0, filbert().arg("export").arg(desk.path("p")).arg("--list")).out;
    assert!(listed.contains("Packed: data/timing.json (used by main.scene)"), "{listed}");
}
