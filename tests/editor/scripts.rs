//! Scripts are reloaded while a scene is edited or played, and no value is lost.

use filbert::prelude::*;

use super::driver::Driver;
use crate::support::write;

const SCENE: &str = r#"
entity 1 { Name: "Eye", Transform: {}, Camera: {} }
entity 2 { Name: "Hero", Transform: {}, Scripts: { slots: [{ class: "Hero" }] }, Armour: { Plates: 3, Worn: true } }
"#;

fn script(step: &str, armour: &str) -> String {
    format!(
        "using Filbert;
        public class Hero : Entity {{
            int _frames;
            void OnUpdate(float delta) => Translation = new Vector3(++_frames, {step}, 0);
        }}
        {armour}"
    )
}

fn save(driver: &mut Driver, step: &str, armour: &str) {
    write(&driver.path("Hero.cs"), script(step, armour));
    driver.screen.editor.refresh_scripts();
    driver.settle();
}

const ARMOUR: &str = "[Component] public struct Armour { public int Plates; public bool Worn; }";

fn opened() -> Driver {
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("Hero.cs"), script("1", ARMOUR));
    driver.showing(SCENE)
}

#[test]
fn a_playing_script_keeps_its_fields_and_outlasts_a_compile_error() {
    let mut driver = opened();
    driver.click("Play");
    let place = |driver: &Driver| driver.get::<Transform>("Hero").translation;
    driver.frames(20);
    let before = place(&driver);
    save(&mut driver, "oops", ARMOUR);
    let broken = place(&driver);
    assert!(broken.x > before.x && broken.y == 1.0, "{broken}");
    save(&mut driver, "2", ARMOUR);
    let mended = place(&driver);
    assert!(mended.x > broken.x && mended.y == 2.0, "{mended}");
}

#[test]
fn a_component_struct_is_edited_and_its_values_and_undo_outlast_changes_to_it() {
    let mut driver = opened();
    let first = driver.text();
    driver.click("entity/Hero");
    driver.click("component/Scripts");
    driver.fill("Armour.Plates", "5");
    let edited = driver.text();
    assert_eq!(edited, first.replace("Plates: 3", "Plates: 5"));

    // First a field goes, and then the whole struct.
    for armour in ["[Component] public struct Armour { public bool Worn; }", ""] {
        save(&mut driver, "1", armour);
        assert!(!driver.sees("Armour.Plates") && driver.text().contains("Plates: 5"));
    }
    save(&mut driver, "1", ARMOUR);
    assert!(driver.sees("Armour.Plates"));
    assert_eq!(driver.text(), edited);
    driver.ctrl(Key::Z);
    assert!(driver.document().is_saved());
    assert_eq!(driver.text(), first);

    let changed = "[Component] public struct Armour {
        public Vector2 Worn; [FormerName(\"Plates\")] public float Layers; }";
    save(&mut driver, "1", changed);
    assert!(driver.document().is_saved());
    assert!(
        driver.text().contains("Layers: 3") && !driver.text().contains("true }"),
        "{}",
        driver.text()
    );
}

#[test]
fn properties_with_code_appear_in_play_and_can_be_set() {
    let script = "using Filbert;
        public class Hero : Entity {
            public float Height { get => Translation.Y; set => Translation = new(0, value, 0); }
            public float Twice => 2 * Height;
            public int Broken => throw new System.Exception();
        }";
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("Hero.cs"), format!("{script} {ARMOUR}"));
    let mut driver = driver.showing(SCENE);
    driver.click("entity/Hero");
    let shown = |driver: &Driver| {
        ["Height", "Twice", "Broken"].map(|name| driver.sees(&format!("Scripts.slots.0.{name}")))
    };
    assert_eq!(shown(&driver), [false; 3]);
    driver.click("Play");
    driver.frames(3);
    assert_eq!(shown(&driver), [true, true, false]);
    driver.fill("Scripts.slots.0.Height", "4");
    driver.frames(2);
    assert_eq!(driver.get::<Transform>("Hero").translation.y, 4.0);
}
