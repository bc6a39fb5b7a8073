//! Making a menu in the editor, and trying it there.

use filbert::prelude::*;
use filbert_editor::Event;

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

#[test]
fn the_game_view_gets_each_click_where_it_was_made() {
    let button = |id, anchor| {
        format!(
            "entity {id} {{ Name: \"{anchor}\", UiNode: {{ anchor: {anchor}, size: [200, 200] }}, UiButton: {{}} }}"
        )
    };
    let engine = Engine::new(Pool::serial()).with_plugin(|world, schedule| {
        world.insert_transient(Vec::<Entity>::new());
        schedule.add(
            Stage::Update,
            |clicks: EventReader<UiClick>, mut all: ResMut<Vec<Entity>>| {
                all.extend(clicks.iter().map(|click| click.button));
            },
        );
    });
    let scene = [SCENE.into(), button(3, "TopLeft"), button(4, "TopRight")].join("\n");
    let mut driver = Driver::start(engine).showing(&scene);
    let viewport = driver.find("viewport");
    let (left, right) =
        (viewport.min + 20.0, Vec2::new(viewport.max.x - 20.0, viewport.min.y + 20.0));
    driver.send([Event::Pointer(left)]);
    driver.ctrl(Key::P);
    let hovered = driver.document().world().resource::<Ui>().unwrap().hovered();
    assert_eq!(hovered, Some(driver.entity("TopLeft")));

    // The first click also brings the keyboard back from the hierarchy.
    driver.click("entity/Eye");
    let [down, up] = [true, false].map(|down| Event::Button(MouseButton::Left, down));
    let click = |at| [Event::Pointer(at), down.clone(), up.clone()];
    driver.send([click(right), click(left), click(right)].concat());
    let clicks = driver.document().world().resource::<Vec<Entity>>().unwrap();
    assert_eq!(*clicks, ["TopRight", "TopLeft", "TopRight"].map(|name| driver.entity(name)));
}
