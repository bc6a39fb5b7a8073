//! Sprite sheets.

use filbert_import::{Direction, FileRef, GridSettings, SpriteSheet};

use super::{asset, blank_png, causes, load, refused};
use crate::support::Folder;

pub const SHEET: &str = r#"{ "frames": {
  "walk 10": { "frame": { "x": 0, "y": 0, "w": 2, "h": 6 }, "rotated": true, "trimmed": true, "duration": 80,
    "spriteSourceSize": { "x": 1, "y": 2, "w": 2, "h": 6 }, "sourceSize": { "w": 8, "h": 8 } },
  "walk 2": { "frame": { "x": 6, "y": 0, "w": 2, "h": 2 }, "pivot": { "x": 0.5, "y": 1 } } },
  "animations": { "back": ["walk 2", "walk 10"] },
  "meta": { "image": "C:\\art\\old name.png", "size": { "w": 8, "h": 2 },
    "frameTags": [{ "name": "Walk", "from": 0, "to": 1.0, "direction": "pingpong", "repeat": "3" }] } }"#;

#[test]
fn frames_keep_the_files_order_and_their_trimming() {
    let folder = Folder::new();
    blank_png(&folder, "Hero.png", [8, 2]);
    let import = load(folder.write("hero.aseprite.json", SHEET));
    let sheet = asset!(SpriteSheet, import);
    assert_eq!((&*sheet.image.0, causes(&import)), ("Hero.png", vec![]));
    let [first, second] = &sheet.frames[..] else { panic!() };
    assert_eq!((&*first.name, first.rect, first.duration_ms), ("walk 10", [0, 0, 6, 2], Some(80)));
    assert_eq!((first.offset, first.source_size), ([1, 2], [8, 8]));
    assert_eq!((second.source_size, second.pivot), ([2, 2], Some([0.5, 1.0])));
    assert_eq!((sheet.tags[0].direction, sheet.tags[0].repeat), (Direction::PingPong, Some(3)));
    assert_eq!(sheet.sequences[0].frames, [1, 0]);
}

#[test]
fn broken_sheets_name_their_line() {
    refused(
        "a.json",
        SHEET.replace("\"x\": 6", "\"x\": 7"),
        Some(4),
        "`walk 2` leaves the image of 8 x 2",
    );
    refused("a.json", SHEET.replace("\"x\": 6", "\"x\": -6"), Some(4), "is not a length");
    refused(
        "a.json",
        SHEET.replace("\"from\": 0", "\"from\": 5"),
        Some(7),
        "ends before it starts",
    );
    refused("a.json", &SHEET[..50], Some(2), "cut short");
}

#[test]
fn a_grid_skips_its_margin_and_spacing() {
    let cut = |size, cell| {
        let grid = GridSettings { cell, margin: 1, spacing: 2 };
        SpriteSheet::from_grid(FileRef("a.png".into()), size, &grid)
    };
    let rects: Vec<_> =
        cut([16, 9], [4, 3]).unwrap().frames.iter().map(|frame| frame.rect).collect();
    assert_eq!(rects, [[1, 1, 4, 3], [7, 1, 4, 3], [1, 6, 4, 3], [7, 6, 4, 3]]);
    assert!(cut([16, 9], [0, 3]).unwrap_err().cause().contains("no cell of 0 x 3 fits"));
    assert!(cut([16_384; 2], [1, 1]).unwrap_err().cause().contains("the limit is"));
}
