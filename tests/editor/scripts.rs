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
    assert!(driver.text().contains("{ Worn: true, Layers: 3.0 }"), "{}", driver.text());
    save(&mut driver, "1", ARMOUR);
    assert_eq!(driver.text(), first);
}

#[test]
fn values_that_stop_fitting_are_kept_and_return_with_their_types() {
    let unit = |members: &str, fields: &str| {
        format!(
            "public enum Team {{ {members} }} [Component] public struct Unit {{ {fields} public int Rank; }}"
        )
    };
    let first =
        unit("Red, Blue", "public Team Team; public float Hp; public double Far; public int Kind;");
    let second =
        unit("Red, Navy", "public Team Team; public int Hp; public float Far; public Team Kind;");
    let written = "Team: Blue, Hp: 99.5, Far: 0.1234567890123, Kind: 1";
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("Hero.cs"), script("1", &second));
    let mut driver =
        driver.showing(&format!("entity 1 parent 7 {{ Name: \"A\", Unit: {{ {written} }} }}"));
    driver.click("entity/A");
    driver.fill("Unit.Rank", "4");
    assert!(driver.text().contains(&format!("{written}, Rank: 4")), "{}", driver.text());

    save(&mut driver, "1", &first);
    assert!(!driver.sees("discard/Unit"));
    driver.ctrl(Key::Z);
    assert!(driver.text().contains(&format!("{written}, Rank: 0")), "{}", driver.text());

    save(&mut driver, "1", &second);
    driver.fill("Unit.Hp", "7");
    assert!(driver.text().contains("Team: Blue, Hp: 7,"), "{}", driver.text());
    driver.click("discard/Unit");
    assert!(driver.text().contains("Team: Red, Hp: 7,"), "{}", driver.text());
    assert!(driver.text().contains("entity 1 parent 7 {"));
}

#[test]
fn a_playing_scene_keeps_values_that_stop_fitting_too() {
    let mut driver = opened();
    driver.click("Play");
    let playing =
        |driver: &Driver| filbert::assets::Scene::capture(driver.document().world()).to_text();
    for armour in ["[Component] public struct Armour { public bool Plates; }", ARMOUR] {
        save(&mut driver, "1", armour);
        assert!(
            playing(&driver).contains("Armour: { Plates: 3, Worn: true }"),
            "{}",
            playing(&driver)
        );
    }
    let world = driver.document().world();
    let armour =
        world.get_value(driver.entity("Hero"), world.components().by_name("Armour").unwrap().id());
    assert_eq!(armour.unwrap().field("Plates").and_then(|it| it.as_integer()), Some(3));
}

#[test]
fn neither_a_shared_former_name_nor_a_stale_place_picks_a_class() {
    let driver = Driver::start(Engine::new(Pool::serial()));
    let code = "using Filbert;
        [FormerName(\"Old\")] class A : Entity { public int X; }
        [FormerName(\"Old\")] class B : Entity { public int Y; }";
    write(&driver.path("Hero.cs"), code);
    let slots = r#"[{ class: "B" }, { class: "A" }, { class: "Old" }]"#;
    write(
        &driver.path("a.prefab"),
        format!("filbert scene 1 entity 1 {{ Name: \"E\", Scripts: {{ slots: {slots} }} }} end"),
    );
    let by_place = r#"items { "0": { fields: { X: 4 } } }"#;
    let driver = driver.showing(&format!(
        "entity 5 from asset(\"a.prefab\") {{ Scripts: {{ slots: {by_place} }} }}"
    ));
    assert!(driver.text().contains(by_place), "{}", driver.text());
    assert_eq!(driver.get::<filbert::scene::Scripts>("E").slots[2].class, "Old");
}

#[test]
fn classes_structs_and_overridden_fields_follow_their_former_names() {
    let code = |class: &str, field: &str, component: &str| {
        format!(
            "using Filbert; namespace Game;
            public struct Stats {{ public int Life; public bool Shy; }}
            {class} : Entity {{ {field}; public Stats Stats; }}
            [Component] {component} {{ public int Plates; }}"
        )
    };
    let driver = Driver::start(Engine::new(Pool::serial()));
    let old = code("class Mover", "public float Pace", "struct Armour");
    write(&driver.path("Hero.cs"), &old);
    let prefab = |class: &str, field: &str| {
        let slot = format!("{{ class: \"Game.{class}\", fields: {{ {field}: 1.0 }} }}");
        format!("filbert scene 1 entity 1 {{ Name: \"A\", Scripts: {{ slots: [{slot}] }} }} end")
    };
    write(&driver.path("a.prefab"), prefab("Walker", "Speed"));
    let mut driver = driver.showing(
        r#"entity 5 from asset("a.prefab") {
            "Game.Armour": { Plates: 3 }
            Scripts: { slots: items { "Game.Mover": { fields: { Pace: 9.0, Stats: { Shy: 2.5, Gone: 1 } } } } }
        }"#,
    );
    let recompile = |driver: &mut Driver, code: &str| {
        write(&driver.path("Hero.cs"), code);
        driver.screen.editor.refresh_scripts();
        driver.settle();
    };
    let renamed = code(
        "[FormerName(\"Mover\")] class Walker",
        "[FormerName(\"Pace\")] public float Speed",
        "[FormerName(\"Game.Armour\")] struct Mail",
    );
    recompile(&mut driver, &renamed);
    let slots = &driver.get::<filbert::scene::Scripts>("A").slots;
    assert_eq!((slots.len(), slots[0].field("Speed").and_then(|it| it.as_f64())), (1, Some(9.0)));
    assert!(driver.text().contains("\"Game.Mail\": added { Plates: 3 }"), "{}", driver.text());

    driver.click("entity/A");
    driver.fill("Scripts.slots.0.Stats.Life", "6");
    assert!(driver.text().contains("Stats: { Life: 6, Shy: 2.5, Gone: 1 }"), "{}", driver.text());
    recompile(&mut driver, &old);
    let text = driver.text();
    assert!(
        text.contains("\"Game.Mover\": { fields: { Pace: 9.0") && text.contains("Game.Armour"),
        "{text}"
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
