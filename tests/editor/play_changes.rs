//! Changes made in play go into the scene only if they are chosen, and then as one step.

use filbert::prelude::*;
use filbert_editor::{Action, Edit, Position};

use super::driver::{Driver, set};
use crate::support::write;

const YARD: &str = r#"
entity 1 { Name: "Eye", Transform: {}, Camera: { clear_color: [0, 0, 1, 1] } }
entity 2 { Name: "Floor", Transform: { translation: [0, -2, 0] }, RigidBody: { kind: Static }, BoxCollider: {} }
entity 3 { Name: "Crate", Transform: {}, Sprite: {}, RigidBody: { kind: Dynamic }, BoxCollider: {} }
entity 4 { Name: "Sign", Transform: { translation: [3, 0, 0] }, Sprite: {} }
entity 5 { Name: "Weed", Transform: {} }
"#;

#[test]
fn chosen_edits_are_kept_as_one_step_and_what_the_game_did_is_not() {
    let mut driver = Driver::with(YARD);
    let start = driver.text();
    driver.click("Play");
    driver.frames(30);
    driver.edit([set(3, "RigidBody", "{ gravity_scale: 2 }"), set(4, "Name", "\"Post\"")]);
    driver.edit([set(3, "Sprite", "{ color: [1, 0, 0, 1] }"), Edit::Delete(StableId(5))]);
    driver.edit([Edit::Remove { entity: StableId(4), component: "Sprite".into() }]);
    driver.edit([Edit::Add { entity: StableId(4), component: "Circle".into(), value: None }]);
    driver.edit([set(2, "Name", "\"Undone\"")]);
    driver.ask(Action::Undo);
    driver.click("Stop");
    assert_eq!(driver.text(), start);

    driver.click("Review…");
    let offered = [
        "all",
        "Crate/RigidBody.gravity_scale",
        "Crate/Sprite.color",
        "Post/Circle",
        "Post/Name",
        "Post/Sprite",
        "Weed/Deleted",
    ];
    assert_eq!(driver.listed("change/"), offered);
    driver.click("change/Crate/Sprite.color");
    driver.click("Keep");
    let kept = driver.text();
    let expected = YARD
        .replace("kind: Dynamic", "kind: Dynamic, gravity_scale: 2")
        .replace("\"Sign\"", "\"Post\"")
        .replace("[3, 0, 0] }, Sprite", "[3, 0, 0] }, Circle")
        .replace("entity 5 { Name: \"Weed\", Transform: {} }", "");
    assert!(!driver.sees("Review…"));
    driver.ctrl(Key::Z);
    assert!(driver.document().is_saved());
    assert_eq!(driver.text(), start);
    assert_eq!(driver.showing(&expected).text(), kept);
}

#[test]
fn a_new_parent_is_kept_with_its_old_child_and_a_change_that_no_longer_fits_spoils_no_other() {
    let mut driver = Driver::with(YARD);
    driver.click("Play");
    let text =
        "filbert scene 1 entity 7 { Name: \"Group\", Transform: { translation: [1, 0, 0] } } end";
    let trees = filbert::assets::Scene::from_text(text).unwrap();
    let position = Position { parent: Some(StableId(7)), index: None };
    driver.edit([
        Edit::Spawn { trees, position: Position::default() },
        Edit::Reparent { entity: StableId(4), position, keep: Keep::World },
        set(5, "Name", "\"Flower\""),
    ]);
    driver.click("Stop");
    driver.edit([Edit::Delete(StableId(5))]);
    driver.ctrl(Key::K);
    driver.click("Keep");
    assert_eq!(driver.listed("entity/"), ["Eye", "Floor", "Crate", "Group", "Sign"]);
    assert_eq!(driver.get::<Transform>("Sign").translation.x, 2.0);
    driver.ctrl(Key::Z);
    assert_eq!(driver.listed("entity/"), ["Eye", "Floor", "Crate", "Sign"]);
}

#[test]
fn a_simulation_runs_no_scripts_and_where_the_selection_settles_can_be_kept() {
    let driver = Driver::start(Engine::new(Pool::serial()));
    let script = "using Filbert; public class Jump : Entity {
        public float Height = 9;
        void OnCreate() => Translation = new Vector3(0, Height, 0);
    }";
    write(&driver.path("Jump.cs"), script);
    let scripted = "\"Crate\", Scripts: { slots: [{ class: \"Jump\" }] }";
    let mut driver = driver.showing(&YARD.replace("\"Crate\"", scripted));
    driver.click("entity/Crate");
    driver.click("Simulate");
    driver.frames(120);
    assert!(driver.patch([0, 0, 255]).is_none(), "the editor's camera is not in use");
    driver.click("Stop");
    assert!(!driver.sees("Review…"));

    driver.ctrl(Key::M);
    driver.frames(120);
    driver.ask(Action::Rewind(10));
    assert!(driver.get::<Transform>("Crate").translation.y > -0.2);
    driver.ask(Action::Rewind(120));
    driver.click("Stop and keep changes");
    driver.click("Keep");
    let height = driver.get::<Transform>("Crate").translation.y;
    assert!(!driver.document().is_playing() && (height + 1.0).abs() < 0.01, "{height}");
}
