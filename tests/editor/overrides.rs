//! Prefabs are made by dragging, and their instances' overrides are shown, applied and reverted.

use std::fs;

use filbert::assets::{OverrideScope, Overrides};
use filbert::prelude::*;
use filbert_editor::{Action, Edit};

use super::driver::{Driver, SQUARES, set};
use crate::support::write;

const CART: &str = r#"filbert scene 1
// Pulled by a horse
entity 1 { Name: "Cart", Transform: {}, Sprite: {} }
entity 2 parent 1 { Name: "Wheel", Transform: {} }
end
"#;
const TWO: &str = r#"
entity 10 from asset("cart.prefab") { Name: "One", Transform: { translation: [-2, 0, 0] } }
entity 11 from asset("cart.prefab") { Name: "Two", Transform: { translation: [2, 0, 0] } }
"#;

fn with_carts() -> Driver {
    let driver = Driver::start(Engine::new(Pool::serial()));
    write(&driver.path("cart.prefab"), CART);
    let mut driver = driver.showing(TWO);
    // As in a window. With none, the first edit of a file would add ids to the scene's text.
    driver.document().assets().write_sidecars();
    driver.click("entity/One");
    driver
}

fn prefab(driver: &Driver) -> String {
    fs::read_to_string(driver.path("cart.prefab")).unwrap()
}

#[test]
fn an_entity_dragged_to_the_browser_becomes_a_prefab_and_its_instance() {
    let mut driver = Driver::with(SQUARES);
    let (before, child) = (driver.text(), driver.entity("Child"));
    driver.drag("entity/Green", "file/art");
    assert!(
        driver.text().contains("entity 2 from asset(\"art/Green.prefab\""),
        "{}",
        driver.text()
    );
    assert!(!driver.text().contains("Sprite: { color: [0"), "{}", driver.text());
    assert_eq!(driver.entity("Child"), child);
    assert_eq!(driver.get::<Transform>("Green").translation.x, 2.0);
    let instance = driver.text();

    driver.ctrl(Key::Z);
    assert!(!driver.path("art/Green.prefab").exists() && driver.document().is_saved());
    assert_eq!(driver.text(), before);
    driver.ctrl(Key::Y);
    assert_eq!(driver.text(), instance);
    driver.ctrl(Key::S);
    driver.open(&driver.path(""));
    assert_eq!(driver.listed("entity/"), ["Red", "Green", "Child"]);
    driver.open(&driver.path("art/Green.prefab"));
    assert_eq!(driver.get::<Transform>("Green").translation, Vec3::ZERO);
}

#[test]
fn one_field_is_applied_and_another_reverted() {
    let mut driver = with_carts();
    assert_eq!(driver.listed("overridden/"), ["Transform.translation"]);
    driver.fill("Transform.scale.0", "3");
    driver.fill("Transform.rotation.2", "45");
    assert_eq!(driver.listed("overridden/").len(), 3);
    let overridden = driver.text();

    driver.choose("label/Transform.scale", "Apply to the prefab");
    assert_eq!(driver.listed("overridden/"), ["Transform.translation", "Transform.rotation"]);
    let two = Transform {
        scale: Vec3::new(3.0, 1.0, 1.0),
        translation: Vec3::X * 2.0,
        ..Default::default()
    };
    assert_eq!(driver.get::<Transform>("Two"), &two);
    assert!(prefab(&driver).contains("// Pulled by a horse"));
    driver.choose("label/Transform.rotation", "Revert to the prefab");
    assert_eq!(driver.get::<Transform>("One").rotation, Quat::IDENTITY);
    assert_eq!(driver.listed("overridden/"), ["Transform.translation"]);

    (0..2).for_each(|_| driver.ctrl(Key::Z));
    assert_eq!((driver.text(), prefab(&driver)), (overridden, CART.into()));
    assert_eq!(driver.get::<Transform>("Two").scale, Vec3::ONE);
}

#[test]
fn all_overrides_but_the_name_and_place_are_reverted_or_applied() {
    let mut driver = with_carts();
    let plain = driver.text();
    driver.click("Remove Sprite");
    driver.choose("removed/Sprite", "Revert to the prefab");
    assert_eq!(driver.text(), plain);
    driver.ctrl(Key::Z);
    driver.click("Add component");
    driver.enter("circle");
    driver.click("Revert all overrides");
    assert_eq!(driver.text(), plain);

    driver.ctrl(Key::Z);
    driver.click("Apply all overrides to the prefab");
    assert_eq!(driver.text(), plain);
    let (world, two) = (driver.document().world(), driver.entity("Two"));
    assert!(world.has::<Circle>(two) && !world.has::<Sprite>(two));
    assert!(prefab(&driver).contains("\"Cart\"") && !prefab(&driver).contains("-2"));
}

#[test]
fn a_part_has_overrides_of_its_own() {
    let mut driver = with_carts();
    let plain = driver.text();
    driver.click("entity/Wheel");
    driver.fill("Transform.translation.1", "5");
    driver.choose("component/Transform", "Apply to the prefab");
    let all = driver.document().world().iter::<&Transform>();
    assert_eq!(all.filter(|it| it.translation.y == 5.0).count(), 2);
    assert_eq!(driver.text(), plain);
}

#[test]
fn a_revert_in_play_is_rewound_and_kept_without_what_the_game_did() {
    let mut driver = with_carts();
    let wheel = *driver.document().world().get::<StableId>(driver.entity("Wheel")).unwrap();
    let falls = Edit::Add { entity: StableId(10), component: "RigidBody".into(), value: None };
    driver.edit([falls, set(10, "RigidBody", "{ kind: Dynamic }")]);
    driver.click("Apply all overrides to the prefab");
    let plain = driver.text();
    let circle = Edit::Add { entity: StableId(10), component: "Circle".into(), value: None };
    driver.edit([set(10, "Sprite", "{ color: [1, 0, 0, 1] }"), circle, Edit::Delete(wheel)]);

    driver.click("Play");
    driver.click("Pause");
    // The inspector doesn't offer it in play, but a game's own panel may.
    let overrides = Overrides::of(driver.document().world(), driver.entity("One")).unwrap();
    driver.edit([Edit::Replace(overrides.reverted(OverrideScope::Instance))]);
    let has_circle =
        |driver: &Driver| driver.document().world().has::<Circle>(driver.entity("One"));
    (0..3).for_each(|_| driver.ask(Action::Step));
    driver.ask(Action::Rewind(5));
    assert!(has_circle(&driver));
    driver.ask(Action::Rewind(u64::MAX));
    assert!(!has_circle(&driver) && driver.get::<Transform>("One").translation.y < 0.0);

    driver.click("Stop");
    driver.click("Review…");
    // Reverting stopped the fall, so the speed at Stop counts as edited.
    driver.click("change/One/RigidBody.linear_velocity");
    driver.click("Keep");
    assert_eq!(driver.text(), plain);
}
