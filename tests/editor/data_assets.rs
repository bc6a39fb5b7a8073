//! Data assets and text files in the editor: creating, editing, and filling slots.

use std::fs;

use filbert::prelude::*;

use super::driver::Driver;
use crate::support::write;

const SCRIPTS: &str = r#"using Filbert;
    [DataAsset] public abstract class Item { [FormerName("Cost")] public int Price = 10; }
    public class Weapon : Item { public int Damage = 3; public Prefab Shot; public Item[] Parts; }
    public class Potion : Item { }
    public class Hero : Entity {
        public Weapon Held;
        public TextAsset Story;
        void OnUpdate(float delta) { Name = $"{Held?.Damage}"; }
    }"#;

fn editor(files: &[(&str, &str)], hero_fields: &str) -> Driver {
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("Game.cs"), SCRIPTS);
    files.iter().for_each(|(name, text)| write(&driver.path(name), text));
    let slot = format!(r#"{{ class: "Hero", fields: {{ {hero_fields} }} }}"#);
    driver.showing(&format!(
        r#"entity 1 {{ Name: "Hero", Transform: {{}}, Scripts: {{ slots: [{slot}] }} }}"#
    ))
}

fn read(driver: &Driver, name: &str) -> String {
    fs::read_to_string(driver.path(name)).unwrap()
}

#[test]
fn a_data_asset_is_created_edited_and_undone() {
    let mut driver = editor(&[], "");
    driver.click("New file or folder");
    assert_eq!(driver.listed("row/")[4..], ["Potion", "Weapon"]);
    driver.click("row/Weapon");
    driver.enter("bow");
    let new = "filbert data 1\nclass: \"Weapon\"\n";
    assert_eq!(read(&driver, "bow.dataasset"), new);

    driver.click("file/bow.dataasset");
    driver.fill("Data.Damage", "7");
    driver.drag("file/other.scene", "Data.Shot");
    let text = read(&driver, "bow.dataasset");
    assert!(text.starts_with(&format!("{new}Damage: 7\nShot: asset(\"other.scene\"")), "{text}");
    driver.ctrl(Key::Z);
    assert_eq!(read(&driver, "bow.dataasset"), format!("{new}Damage: 7\n"));
    driver.choose("label/Data.Damage", "Reset");
    assert_eq!(read(&driver, "bow.dataasset"), new);
    assert!(driver.document().is_saved());
}

#[test]
fn an_edit_keeps_comments_and_unknown_values_and_updates_former_names() {
    let file = |price: &str, rest: &str| {
        format!(
            "filbert data 1\n// A bow\nclass: \"Weapon\"\n// In gold\n{price}\n\
             Old: {{ a: asset(\"gone.png\"), b: entity(4) }}\n{rest}"
        )
    };
    let mut driver = editor(&[("bow.dataasset", &file("Cost: 4", ""))], "");
    driver.click("file/bow.dataasset");
    assert_eq!(read(&driver, "bow.dataasset"), file("Cost: 4", ""));
    driver.fill("Data.Damage", "7");
    assert_eq!(read(&driver, "bow.dataasset"), file("Price: 4", "Damage: 7\n"));
}

#[test]
fn slots_offer_the_files_that_fit_and_follow_their_moves() {
    let files = [
        ("bow.dataasset", "filbert data 1\nclass: \"Weapon\""),
        ("brew.dataasset", "filbert data 1\nclass: \"Potion\""),
        ("book.json", "{}"),
        ("table.csv", "1,2"),
    ];
    let mut driver = editor(&files, "");
    driver.click("entity/Hero");
    let [held, story] = ["Held", "Story"].map(|name| format!("Scripts.slots.0.{name}"));
    driver.click(&held);
    assert_eq!(driver.listed("row/"), ["None", "bow.dataasset"]);
    driver.click("row/bow.dataasset");
    driver.drag("file/brew.dataasset", &held);
    driver.click(&story);
    assert_eq!(driver.listed("row/"), ["None", "book.json", "table.csv"]);
    driver.click("row/book.json");
    assert!(driver.path("book.json.meta").exists() && !driver.path("table.csv.meta").exists());

    driver.drag("file/book.json", "file/art");
    let text = driver.text();
    assert!(text.contains(r#"Held: asset("bow.dataasset""#), "{text}");
    assert!(text.contains(r#"Story: asset("art/book.json""#), "{text}");
}

#[test]
fn an_edit_reaches_the_game_that_is_playing() {
    let files = [("bow.dataasset", "filbert data 1\nclass: \"Weapon\"")];
    let mut driver = editor(&files, r#"Held: asset("bow.dataasset")"#);
    driver.click("file/bow.dataasset");
    driver.ctrl(Key::P);
    driver.frames(3);
    driver.entity("3");
    driver.fill("Data.Damage", "8");
    driver.frames(3);
    driver.entity("8");
}
