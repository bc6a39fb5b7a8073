//! The frames of a sheet, as they are drawn.

use filbert::scene::{AssetRef, Sprite, SpriteAnimation, Time, kind};
use filbert_assets::{Assets, Image, Project};
use filbert_render::pick;
use glam::{Vec2, Vec3};

use crate::studio::*;

const YELLOW: Rgba = [255, 255, 0, 255];
const CYAN: Rgba = [0, 255, 255, 255];
const MAGENTA: Rgba = [255, 0, 255, 255];

/// One picture of 3 by 2, trimmed from 6 by 4: stored upright, turned, and with a pivot.
const SHEET: &str = r#"{"frames": [
    {"frame": {"x": 0, "y": 0, "w": 3, "h": 2}, TRIM},
    {"frame": {"x": 3, "y": 0, "w": 3, "h": 2}, "rotated": true, TRIM},
    {"frame": {"x": 0, "y": 0, "w": 3, "h": 2}, "pivot": {"x": 0.5, "y": 0.25}, TRIM}]}"#;
const TRIM: &str =
    r#""duration": 100, "spriteSourceSize": {"x": 1, "y": 0}, "sourceSize": {"w": 6, "h": 4}"#;
const PICTURE: [[Rgba; 3]; 2] = [[RED, GREEN, BLUE], [YELLOW, CYAN, WHITE]];

#[test]
fn trimmed_turned_and_pivoted_frames_show_the_original_picture() {
    let folder = tempfile::tempdir().unwrap();
    let assets = Assets::new(Project::create(folder.path(), "Sheets").unwrap());
    let texels = [
        [RED, GREEN, BLUE, YELLOW, RED],
        [YELLOW, CYAN, WHITE, CYAN, GREEN],
        [MAGENTA, MAGENTA, MAGENTA, WHITE, BLUE],
    ];
    let image = Image { width: 5, height: 3, pixels: texels.concat().concat() };
    image.save_png(folder.path().join("hero.png")).unwrap();
    std::fs::write(folder.path().join("hero.json"), SHEET.replace("TRIM", TRIM)).unwrap();

    for flip_x in [false, true] {
        let mut studio = Studio::new(6, 4);
        studio.world.insert_transient(assets.clone());
        let sheet = assets.id_of("hero.json").into();
        let animation = SpriteAnimation { sheet, texels_per_unit: 1.0, ..Default::default() };
        let sprite = Sprite { flip_x, ..Default::default() };
        let entity = studio.world.spawn((at(Vec3::new(3.0, 2.0, 0.0)), sprite, animation));
        for (seconds, top) in [(0.0, 3_u32), (0.1, 3), (0.1, 2), (0.1, 3)] {
            studio.world.resource_mut::<Time>().unwrap().begin_frame(seconds);
            check(&studio.draw(), 1, |x, y| {
                let (column, row) =
                    (if flip_x { 5 - x } else { x }.wrapping_sub(1), top.wrapping_sub(y));
                *PICTURE
                    .get(row as usize)
                    .and_then(|row| row.get(column as usize))
                    .unwrap_or(&BLACK)
            });
        }
        assert_eq!([0, 3].map(|y| pick(&studio.world, 2, y).unwrap()), [Some(entity), None]);
        studio.world.resource_mut::<Time>().unwrap().begin_frame(0.01);
        studio.draw();
        assert_eq!(studio.stats().uploaded_bytes, 0);

        *studio.world.get_mut(entity).unwrap() = rect(0, 0, 6, 4);
        studio.draw();
        studio.world.remove::<(SpriteAnimation,)>(entity).unwrap();
        check(&studio.draw(), 0, |_, _| WHITE);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_frame_of_the_corpus_matches_its_image() {
    let corpus = std::env::var_os("FILBERT_CORPUS").expect("FILBERT_CORPUS names the corpus");
    let assets = Assets::new(Project::bare(std::path::Path::new(&corpus).join("sheets")));
    let list = |folder: &_| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = list(assets.project().root()).flat_map(|folder| list(&folder).collect::<Vec<_>>());
    let mut checked = 0;
    for path in files.filter(|path| path.extension().is_some_and(|it| it == "json")) {
        let mut studio = Studio::new(1, 1);
        studio.world.insert_transient(assets.clone());
        let id = assets.id_of(&path);
        let sheet = assets.get(AssetRef::<kind::SpriteSheet>::new(id));
        let image = assets.texture(assets.id_within(id, &sheet.image).into());
        let sprite = Sprite { pivot: Vec2::ZERO, ..Default::default() };
        let entity = studio.world.spawn((at(Vec3::ZERO), sprite));
        for (frame, first) in sheet.frames.iter().zip(0..) {
            let ([width, height], [left, top, across, down]) = (frame.source_size, frame.rect);
            studio.resize(width, height);
            let plain = SpriteAnimation { sheet: id.into(), first, ..Default::default() };
            let animation = SpriteAnimation { texels_per_unit: 1.0, sheet_pivots: false, ..plain };
            studio.world.insert(entity, (animation,)).unwrap();
            check(&studio.draw(), 3, |x, y| {
                let (x, y) =
                    (x as i32 - frame.offset[0], (height - 1 - y) as i32 - frame.offset[1]);
                let (x, y) = if frame.rotated { (across as i32 - 1 - y, x) } else { (x, y) };
                if !(0..across as i32).contains(&x) || !(0..down as i32).contains(&y) {
                    return BLACK;
                }
                let place = (top + y as u32) * image.image.width + left + x as u32;
                over(image.pixels().as_chunks().0[place as usize], BLACK)
            });
            checked += 1;
        }
    }
    assert!(checked > 30, "only {checked} frames");
}
