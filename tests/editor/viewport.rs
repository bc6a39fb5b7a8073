//! The viewport: its cameras, selecting, and the gizmos.

use std::f32::consts::FRAC_PI_2;

use filbert::prelude::*;
use filbert_editor::Event;

use super::driver::{Driver, SQUARES, set};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const ACCENT: [u8; 3] = [0xeb, 0xa5, 0x48];

#[test]
fn the_viewport_shows_true_colours_picks_pans_and_zooms() {
    let mut driver = Driver::with(SQUARES);
    let (red, green) = (driver.patch(RED).unwrap(), driver.patch(GREEN).unwrap());
    let side = red.size().x + 1.0;
    assert!((red.size().y + 1.0 - side).abs() <= 1.0, "a square is square");
    assert!((green.min.x - red.min.x - 4.0 * side).abs() <= 4.0, "they are four units apart");

    driver.click_at(green.centre(), MouseButton::Left);
    assert_eq!(driver.selected(), Some("Green"));
    let middle = driver.find("viewport").centre();
    driver.click_at(middle, MouseButton::Left);
    assert_eq!(driver.selected(), None);

    let step = Vec2::new(30.0, 50.0);
    driver.drag_along(MouseButton::Middle, &[middle, middle + step]);
    let moved = driver.patch(RED).unwrap();
    assert!(moved.centre().distance(red.centre() + step) <= 1.5);
    driver.send([Event::Pointer(moved.centre()), Event::Wheel(Vec2::new(0.0, -3.0))]);
    let far = driver.patch(RED).unwrap();
    assert!(far.size().x < side * 0.7 && far.centre().distance(moved.centre()) <= 1.5);

    driver.click("3D view");
    driver.drag_along(MouseButton::Right, &[middle, middle + Vec2::X * 150.0]);
    let turned = driver.patch(RED).unwrap().size();
    assert!(turned.x < turned.y * 0.9, "seen from the side, a square is narrow: {turned}");
    assert!(driver.document().is_saved());
}

#[test]
fn a_change_of_scale_alone_clips_nothing() {
    let mut driver = Driver::with(SQUARES);
    driver.patch(GREEN).unwrap();
    for scale in [2.0, 1.1, 1.0] {
        driver.screen.scale = scale;
        driver.settle();
        let green = driver.patch(GREEN).unwrap();
        assert!((green.size().x - green.size().y).abs() <= 1.0, "at {scale}");
        driver.click_at(green.centre(), MouseButton::Left);
        assert_eq!(driver.selected(), Some("Green"));
        driver.click("entity/Red");
    }
}

#[test]
fn a_click_takes_what_is_drawn_there_and_the_next_what_lies_behind() {
    let mut driver = Driver::with(
        r#"entity 1 { Name: "Wall", Transform: { scale: [4, 4, 1] }, Sprite: { sorting_layer: -1 } }
           entity 2 { Name: "Disc", Transform: { scale: [2, 2, 1] }, Circle: {} }
           entity 3 { Name: "Lamp", Transform: { translation: [1.5, -1.5, 0] }, PointLight: {} }"#,
    );
    let mut click = |x, y| {
        driver.click_at(driver.place(x, y), MouseButton::Left);
        driver.selected().map(str::to_owned).unwrap_or_default()
    };
    assert_eq!(click(-0.9, -0.9), "Wall", "the corner of the disc's square is empty");
    assert_eq!([click(0.0, 0.0), click(0.0, 0.0), click(0.0, 0.0)], ["Disc", "Wall", "Disc"]);
    assert_eq!([click(1.5, -1.5), click(-2.5, 0.0)], ["Lamp", ""]);
    assert!(driver.document().is_saved());
}

#[test]
fn a_box_selects_what_it_encloses_and_each_gets_an_outline() {
    let mut driver = Driver::with(SQUARES);
    driver.press(&[Key::Q]);
    assert_eq!(driver.patch(ACCENT), None);
    driver.drag_along(MouseButton::Left, &[driver.place(-2.7, -0.7), driver.place(2.0, 0.7)]);
    assert_eq!(driver.all_selected(), ["Red"]);
    driver.holding(Key::LeftShift, |driver| {
        driver.drag_along(MouseButton::Left, &[driver.place(2.7, -0.7), driver.place(1.0, 0.7)]);
    });
    assert_eq!(driver.all_selected(), ["Red", "Green"]);
    driver.screen.scale = 2.0;
    driver.settle();
    let outlines = driver.patch(ACCENT).unwrap();
    assert!(outlines.min.distance(driver.place(-2.5, 0.5)) < 2.5, "{outlines:?}");
    assert!(outlines.max.distance(driver.place(2.5, -0.5)) < 2.5, "{outlines:?}");
}

/// Drags the gizmo from `grip`, in points from its centre, through several positions.
fn pull(driver: &mut Driver, grip: Vec2, by: Vec2) {
    let from = driver.selected_place().unwrap() + grip;
    driver.drag_along(MouseButton::Left, &[from, from + by * 0.3, from + by * 0.7, from + by]);
}

fn unit(driver: &Driver) -> f32 {
    driver.place(1.0, 0.0).x - driver.place(0.0, 0.0).x
}

#[test]
fn a_drag_moves_the_whole_selection_along_one_axis_as_one_step() {
    let mut driver = Driver::with(SQUARES);
    let (start, unit) = (driver.text(), unit(&driver));
    driver.click("entity/Child");
    driver.holding(Key::LeftShift, |driver| driver.click("entity/Red"));
    pull(&mut driver, Vec2::X * 50.0, Vec2::new(1.2, 0.7) * unit);
    let places = |driver: &Driver| {
        ["Red", "Green", "Child"].map(|it| driver.get::<Transform>(it).translation)
    };
    let [red, green, child] = places(&driver);
    assert!((red.x + 0.8).abs() < 0.02 && (green.x - 3.2).abs() < 0.02, "{red} {green}");
    assert_eq!((red.y, red.z, child), (0.0, 0.0, Vec3::Y));
    driver.ctrl(Key::Z);
    assert_eq!(driver.text(), start);

    driver.click("Snap");
    pull(&mut driver, Vec2::ZERO, Vec2::new(1.1, -0.4) * unit);
    assert_eq!(places(&driver)[..2], [Vec3::new(-1.0, 0.5, 0.0), Vec3::new(3.0, 0.5, 0.0)]);

    let (snapped, from) = (driver.text(), driver.selected_place().unwrap());
    driver.send([
        Event::Pointer(from),
        Event::Button(MouseButton::Left, true),
        Event::Pointer(from + unit),
    ]);
    assert_ne!(driver.text(), snapped);
    driver.press(&[Key::Escape]);
    driver.send([Event::Pointer(from - unit), Event::Button(MouseButton::Left, false)]);
    assert_eq!(driver.text(), snapped);
    driver.ctrl(Key::Z);
    assert_eq!(driver.text(), start);
}

#[test]
fn gizmos_follow_the_pointer_under_a_turned_scaled_and_mirrored_parent() {
    let mut driver = Driver::with(
        r#"entity 1 { Transform: { rotation: [0, 0, 0.70710678, 0.70710678], scale: [2, -2, 1] } }
           entity 2 parent 1 { Name: "It", Transform: {}, Sprite: {} }
           entity 3 { Transform: { scale: [8, 8, 1] }, Rectangle: {} }"#,
    );
    let pose =
        |driver: &Driver| driver.document().world().world_transform(driver.entity("It")).unwrap();
    let unit = unit(&driver);
    driver.click("entity/It");
    driver.press(&[Key::S]);
    driver.press(&[Key::X]);
    // Its local X points up the screen, and because it is mirrored, its local Y points right.
    pull(&mut driver, Vec2::NEG_Y * 50.0, Vec2::new(0.6, -1.1) * unit);
    assert!(pose(&driver).translation.abs_diff_eq(Vec3::Y.into(), 1e-5), "{}", pose(&driver));

    driver.press(&[Key::R]);
    pull(&mut driver, Vec2::NEG_Y * 60.0, Vec2::NEG_Y * 32.0);
    assert_eq!(driver.get::<Transform>("It").scale, Vec3::new(1.5, 1.0, 1.0));

    driver.press(&[Key::E]);
    pull(&mut driver, Vec2::X * 83.0, Vec2::new(-80.0, -83.0));
    let turned = pose(&driver);
    assert!(turned.x_axis.abs_diff_eq((Vec3::NEG_X * 3.0).into(), 1e-4), "{turned}");
    assert!(turned.translation.abs_diff_eq(Vec3::Y.into(), 1e-5));
}

#[test]
fn several_turn_about_the_primary_one_and_the_third_axis_moves_in_3d() {
    let mut driver = Driver::with(SQUARES);
    driver.click("entity/Green");
    driver.holding(Key::LeftControl, |driver| driver.click("entity/Red"));
    driver.press(&[Key::E]);
    driver
        .holding(Key::LeftControl, |driver| pull(driver, Vec2::X * 83.0, Vec2::new(-80.0, -83.0)));
    let green = *driver.get::<Transform>("Green");
    assert!(green.translation.abs_diff_eq(Vec3::new(-2.0, 4.0, 0.0), 1e-5), "{green:?}");
    assert!(green.rotation.abs_diff_eq(Quat::from_rotation_z(FRAC_PI_2), 1e-5));

    driver.click("entity/Red");
    [Key::W, Key::S, Key::D3, Key::F].into_iter().for_each(|key| driver.press(&[key]));
    let middle = driver.find("viewport").centre();
    assert!(driver.selected_place().unwrap().distance(middle) < 1.0, "F centres the selection");
    driver.drag_along(MouseButton::Right, &[middle, middle + Vec2::new(150.0, 60.0)]);
    let along_z = driver.shown_at(Vec3::new(-2.0, 0.0, 0.5)).unwrap() - middle;
    pull(&mut driver, along_z.normalize() * 45.0, along_z);
    assert_eq!(driver.get::<Transform>("Red").translation, Vec3::new(-2.0, 0.0, 0.5));
}

#[test]
fn keys_fly_the_3d_camera_while_the_right_button_is_held() {
    let mut driver = Driver::with(SQUARES);
    driver.click("3D view");
    let (middle, before) = (driver.find("viewport").centre(), unit(&driver));
    driver.send([Event::Pointer(middle), Event::Button(MouseButton::Right, true)]);
    driver.holding(Key::W, |driver| driver.frames(20));
    assert!(unit(&driver) > 1.3 * before && driver.place(0.0, 0.0).distance(middle) < 1.0);
    driver.holding(Key::D, |driver| driver.frames(5));
    assert!(driver.place(0.0, 0.0).x < middle.x - 20.0);
}

#[test]
fn the_selections_colliders_are_outlined_and_on_request_all() {
    let body = "RigidBody: {}, CircleCollider: { radius: 1 }";
    let mut driver = Driver::with(&format!(
        r#"entity 1 {{ Name: "a", Transform: {{ translation: [-2, 0, 0] }}, {body} }}
           entity 2 {{ Name: "b", Transform: {{ translation: [2, 0, 0] }}, {body} }}"#
    ));
    driver.press(&[Key::Q]);
    let are_green = |driver: &mut Driver| {
        let picture = driver.screen.picture().unwrap();
        [-2.0, 2.0].map(|centre| {
            let at = driver.place(centre - 0.6, 0.8).as_uvec2();
            let mut near = (at.x - 2..=at.x + 2).map(|x| picture.pixel(x, at.y).map(i32::from));
            near.any(|[r, g, b, _]| g > r.max(b) + 40)
        })
    };
    assert_eq!(are_green(&mut driver), [false, false]);
    driver.click("entity/b");
    assert_eq!(are_green(&mut driver), [false, true]);
    driver.click("All colliders");
    assert_eq!(are_green(&mut driver), [true, true]);
}

#[test]
fn text_is_framed_and_outlined_by_its_lines() {
    let mut driver = Driver::with(
        r#"entity 1 { Name: "a", Transform: {}, Text: { text: "MMMMMMMM", color: [1, 0, 0, 1] } }"#,
    );
    driver.press(&[Key::Q]);
    driver.click("entity/a");
    driver.screen.scale = 2.0;
    driver.settle();
    let (ink, outline) = (driver.patch(RED).unwrap(), driver.patch(ACCENT).unwrap());
    assert!(outline.contains(ink.min) && outline.contains(ink.max), "{ink:?} in {outline:?}");
    assert!(ink.size().x > 0.9 * outline.size().x);
    assert!(ink.size().x > 0.7 * driver.find("viewport").size().x);
}

#[test]
fn the_grid_lies_behind_the_scene_and_is_never_saved() {
    let mut driver = Driver::with(SQUARES);
    let look = |driver: &mut Driver, x, y| {
        let (picture, at) = (driver.screen.picture().unwrap(), driver.place(x, y).as_uvec2());
        (at.x - 2..=at.x + 2).map(|x| picture.pixel(x, at.y)[1]).max().unwrap()
    };
    let ground = look(&mut driver, 0.5, 0.55);
    assert_eq!(look(&mut driver, -2.0, 0.05), 0);
    assert!(look(&mut driver, 1.0, 0.55) > ground + 3);
    assert_eq!(driver.document().scene().entities.len(), 3);
    driver.click("Grid");
    assert_eq!(look(&mut driver, 1.0, 0.55), look(&mut driver, 0.55, 0.55));
}

#[test]
fn either_camera_can_be_looked_through_while_editing_and_while_playing() {
    const SKY: [u8; 3] = [0, 0, 255];
    let eye = "entity 9 { Transform: {}, Camera: { clear_color: [0, 0, 1, 1] } }";
    let mut driver = Driver::with(&format!("{SQUARES}{eye}"));
    driver.click("Game view");
    assert!(driver.patch(SKY).is_some());
    driver.click("Game view");
    assert!(driver.patch(SKY).is_none());

    driver.click("Play");
    assert!(driver.patch(SKY).is_some());
    driver.click("Game view");
    assert!(driver.patch(SKY).is_none());
    driver.click_at(driver.place(-2.0, 0.0), MouseButton::Left);
    pull(&mut driver, Vec2::ZERO, Vec2::X * 60.0);
    assert!(driver.get::<Transform>("Red").translation.x > -1.9);
    driver.click("Stop");
    assert_eq!(driver.get::<Transform>("Red").translation.x, -2.0);
}

#[test]
fn outlines_stay_off_the_toolbar() {
    let mut driver = Driver::with(SQUARES);
    driver.click("entity/Red");
    let area = driver.find("viewport");
    let strip = |driver: &mut Driver| {
        let (picture, y) = (driver.screen.picture().unwrap(), area.min.y as u32 - 3);
        Vec::from_iter((area.min.x as u32..area.max.x as u32).map(|x| picture.pixel(x, y)))
    };
    let before = strip(&mut driver);
    driver.edit([set(1, "Transform", "{ scale: [1, 100, 1] }")]);
    assert!(strip(&mut driver) == before);
}
