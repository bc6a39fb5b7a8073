//! Making a menu in the editor, and trying it there.

use filbert::prelude::*;

use super::driver::Driver;

const SCENE: &str = r#"
entity 1 { Name: "Eye", Transform: {}, Camera: { clear_color: [0, 0, 1, 1] } }
entity 2 {
    Name: "Menu"
    UiNode: { anchor: Center, size: [640, 0], padding: [80, 80] }
    UiPanel: { color: [1, 0, 0, 1] }
}
"#;

#[test]
fn a_button_is_created_in_a_menu_selected_by_a_click_and_pressed_in_play() {
    let mut driver = Driver::with(SCENE);
    assert_eq!(driver.patch([255, 0, 0]), None);
    driver.click("entity/Menu");
    let (menu, viewport) = (driver.patch([255, 0, 0]).unwrap(), driver.find("viewport"));
    assert!(menu.centre().abs_diff_eq(viewport.centre(), 1.5), "{menu:?} in {viewport:?}");

    driver.click("Create an entity");
    driver.click("row/UI button");
    assert_eq!(driver.get::<UiNode>("UI button").anchor, UiAnchor::Center);
    driver.drag("entity/UI button", "entity/Menu");
    let button = driver.entity("UI button");
    let hierarchy = driver.document().world().resource::<Hierarchy>().unwrap();
    assert_eq!(hierarchy.parent(button), Some(driver.entity("Menu")));

    // With no window, the scene is laid out only when a picture is taken.
    assert!(driver.patch([51, 56, 71]).unwrap().centre().abs_diff_eq(menu.centre(), 1.5));
    driver.click_at(menu.min + 8.0, MouseButton::Left);
    assert_eq!(driver.selected(), Some("Menu"));
    driver.click_at(menu.centre(), MouseButton::Left);
    assert_eq!(driver.selected(), Some("UI button"));
    driver.click("entity/Eye");
    assert_eq!(driver.patch([255, 0, 0]), None);

    driver.click("Play");
    let focused = |driver: &Driver| driver.document().world().resource::<Ui>().unwrap().focused;
    // The timeline has taken some of the viewport.
    let (menu, viewport) = (driver.patch([255, 0, 0]).unwrap(), driver.find("viewport"));
    assert!(menu.centre().abs_diff_eq(viewport.centre(), 1.5), "{menu:?} in {viewport:?}");
    assert_eq!(focused(&driver), None);
    driver.click_at(menu.centre(), MouseButton::Left);
    assert_eq!(focused(&driver), Some(driver.entity("UI button")));
}
