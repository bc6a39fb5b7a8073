//! The sheet slicer.

use filbert::prelude::*;
use filbert::scene::{SheetFrame, SpriteAnimation};

use super::driver::Driver;
use super::tiles::{COLORS, add_tiles};

fn slicing() -> Driver {
    let driver = Driver::with("");
    add_tiles(&driver);
    let mut driver = driver.showing("");
    driver.toggle_panel("Sheet slicer");
    driver.click("file/tiles.png");
    driver.click("Cut into frames");
    driver
}

fn sidecar(driver: &Driver) -> String {
    std::fs::read_to_string(driver.path("tiles.png.meta")).unwrap()
}

/// The frame in the preview, by its colour.
fn previewed(driver: &mut Driver) -> usize {
    let at = driver.find("preview").centre().as_uvec2();
    let pixel = driver.screen.picture().unwrap().pixel(at.x, at.y);
    COLORS.iter().position(|color| pixel[..3] == *color).unwrap()
}

#[test]
fn the_grid_is_saved_and_a_drag_is_one_step() {
    let mut driver = slicing();
    assert_eq!(driver.listed("frame/").len(), 6);
    let cut = sidecar(&driver);
    assert!(cut.contains("grid: { cell: [16, 16], margin: 0, spacing: 0 }"), "{cut}");
    driver.fill("Grid.margin", "1");
    assert_eq!(driver.listed("frame/").len(), 2);
    let start = driver.find("Grid.spacing").centre();
    driver.drag_along(MouseButton::Left, &[0.0, 20.0, 50.0, 90.0].map(|x| start + Vec2::X * x));
    assert_eq!(driver.listed("frame/").len(), 1);
    assert!(sidecar(&driver).contains("margin: 1, spacing: 1"), "{}", sidecar(&driver));

    driver.ctrl(Key::Z);
    driver.ctrl(Key::Z);
    assert_eq!((sidecar(&driver), driver.listed("frame/").len()), (cut, 6));
    driver.ctrl(Key::Z);
    assert!(driver.sees("Cut into frames") && driver.document().is_saved());
}

#[test]
fn a_clip_plays_alike_in_the_preview_and_in_the_game() {
    let mut driver = slicing();
    driver.drag("frame/4", "frame/2");
    driver.fill("Clip.name", "run");
    driver.fill("Clip.frames_per_second", "3");
    assert!(sidecar(&driver).contains(r#"name: "run", from: 2, to: 4, frames_per_second: 3"#));
    assert!(driver.screen.is_idle());
    driver.click("Play the preview");
    let mut seen = Vec::new();
    for _ in 0..4 {
        seen.push(previewed(&mut driver));
        driver.frames(19);
    }
    assert_eq!(seen, [2, 3, 4, 2]);
    assert!(!driver.screen.is_idle());

    driver.click("Add to the scene");
    driver.toggle_panel("Sheet slicer");
    assert!(driver.screen.is_idle(), "a preview out of sight draws nothing");
    assert_eq!(driver.get::<SpriteAnimation>("tiles").clip, "run");
    driver.ctrl(Key::P);
    for corner in [(32, 0), (0, 16), (16, 16), (32, 0)] {
        let region = driver.get::<SheetFrame>("tiles").region;
        assert_eq!((region.x, region.y), corner);
        driver.frames(20);
    }
}

#[test]
fn a_clip_that_does_not_loop_stops_on_its_last_frame() {
    let mut driver = slicing();
    driver.click("Add a clip");
    driver.click("Add a clip");
    driver.click("Clip.looping");
    driver.click("Play the preview");
    driver.frames(30);
    assert_eq!((previewed(&mut driver), driver.screen.is_idle()), (5, true));
    driver.click("Remove the clip");
    assert!(sidecar(&driver).contains("clip1") && !sidecar(&driver).contains("clip2"));
}
