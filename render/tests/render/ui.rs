//! The game's UI, over a scene.

use filbert::scene::*;
use glam::{UVec2, Vec2, vec2};

use crate::studio::*;

/// Seen by the scene's own camera, which is blue.
fn game(width: u32, height: u32) -> Studio {
    let mut studio = Studio::new(width, height);
    studio.output().camera = None;
    studio.world.resource_mut::<Screen>().unwrap().size = UVec2::new(width, height);
    studio
        .world
        .spawn((Transform::default(), Camera { clear_color: color(BLUE), ..Camera::default() }));
    studio
}

fn node(anchor: UiAnchor, width: f32, height: f32) -> UiNode {
    UiNode { anchor, size: vec2(width, height), ..UiNode::default() }
}

fn panel(bytes: Rgba) -> UiPanel {
    UiPanel { color: color(bytes), ..UiPanel::default() }
}

#[test]
fn panels_and_nine_slices_scale_with_the_screen() {
    for (width, height, scale) in [(64, 36, 1), (150, 72, 2)] {
        let mut studio = game(width, height);
        let canvas = UiCanvas { design_size: vec2(64.0, 36.0), order: 0 };
        let bordered = UiPanel { border: 2.0, border_color: color(GREEN), ..panel(RED) };
        let corner = UiNode { margin: vec2(3.0, 1.0), ..node(UiAnchor::BottomRight, 20.0, 10.0) };
        studio.world.spawn((corner, canvas, bordered));
        // The borders are three texels wide in all, so that filtering stays within each colour.
        let texel = |n: u32| {
            if (3..9).contains(&(n % 12)) && (3..9).contains(&(n / 12)) { WHITE } else { BLACK }
        };
        let texture = studio.texture("frame", 12, &Vec::from_iter((0..144).map(texel)));
        let nine_slice = NineSlice { left: 4, right: 4, top: 4, bottom: 4, texels_per_unit: 1.0 };
        let frame = UiImage { texture, nine_slice, ..UiImage::default() };
        studio.world.spawn((node(UiAnchor::BottomLeft, 30.0, 20.0), canvas, frame));

        check(&studio.draw(), 1, |x, y| {
            let (left, right, up) = (x / scale, (width - 1 - x) / scale, y / scale);
            match (left, right, up) {
                (_, 5..21, 3..9) => Some(RED),
                (_, 3..23, 1..11) => Some(GREEN),
                (4..26, _, 4..16) => Some(WHITE),
                (2..28, _, 2..18) => None,
                (..30, _, ..20) => Some(BLACK),
                _ => Some(BLUE),
            }
        });
        studio.draw();
        assert_eq!(studio.stats().uploaded_bytes, 0);
    }
}

#[test]
fn round_corners_fade_and_escape_post_processing_and_an_editors_camera() {
    let mut studio = game(1280 / 8, 720 / 8);
    let camera = studio.world.entities().next().unwrap();
    let grading = ColorGrading { saturation: 0.0, ..ColorGrading::default() };
    studio
        .world
        .insert_one(camera, PostProcessing { grading, ..PostProcessing::default() })
        .unwrap();
    let behind = studio.draw().pixel(0, 0);
    assert_ne!(behind, BLUE);
    let disc = UiPanel { corner_radius: 999.0, ..panel(RED) };
    studio.world.spawn((UiNode { opacity: 0.6, ..node(UiAnchor::Center, 560.0, 560.0) }, disc));
    check(&studio.draw(), 2, |x, y| match vec2(x as f32, y as f32).distance(vec2(79.5, 44.5)) {
        ..34.4 => Some(over([255, 0, 0, 153], behind)),
        35.6.. => Some(behind),
        _ => None,
    });
    studio.resize(160, 90);
    let picture = studio.draw();
    assert_eq!(picture.pixel(80, 45), picture.pixel(0, 0));
}

#[test]
fn a_button_shows_what_is_being_done_to_it() {
    let mut studio = game(1280, 720);
    let looks = UiButton {
        hovered: color(GREEN),
        focused: color(WHITE),
        pressed: color(BLACK),
        ring: color(GREEN),
        ..UiButton::default()
    };
    studio.world.spawn((node(UiAnchor::Center, 100.0, 40.0), panel(RED), looks));
    for (event, inside, around) in [
        (InputEvent::ReleaseAll, RED, BLUE),
        (InputEvent::KeyDown(Key::Tab), WHITE, GREEN),
        (InputEvent::MouseMove(vec2(600.0, 350.0)), GREEN, GREEN),
        (InputEvent::MouseDown(MouseButton::Left), BLACK, GREEN),
    ] {
        studio.world.resource_mut::<Input>().unwrap().apply(event);
        let picture = studio.draw();
        let row = [590, 589, 587, 585, 584].map(|x| picture.pixel(x, 360));
        assert_eq!(row, [inside, BLUE, around, around, BLUE], "{event:?}");
    }
}

#[test]
fn a_label_gets_the_room_that_its_font_asks_for_and_inks_only_that() {
    let mut studio = game(640, 360);
    let label = UiLabel { size: 200.0, ..UiLabel::new("HH") };
    let entity = studio.world.spawn((node(UiAnchor::Center, 0.0, 0.0), label));
    let picture = studio.draw();
    let face = ttf_parser::Face::parse(notosans::REGULAR_TTF, 0).unwrap();
    let (glyph, pixels) = (face.glyph_index('H').unwrap(), 100.0 / f32::from(face.units_per_em()));
    let advance = f32::from(face.glyph_hor_advance(glyph).unwrap()) * pixels;
    let rect = UiLayout::rect_of(&mut studio.world, entity).unwrap();
    assert!(rect.size.abs_diff_eq(vec2(2.0 * advance, 136.2), 0.1), "{rect:?}");

    let all = (0..360).flat_map(|y| (0..640).map(move |x| UVec2::new(x, y)));
    let inked = all.filter(|at| picture.pixel(at.x, at.y)[0] > 188).map(|at| at.as_vec2());
    let (min, max) = inked.fold((Vec2::MAX, Vec2::MIN), |(a, b), at| (a.min(at), b.max(at + 1.0)));
    let ink = face.glyph_bounding_box(glyph).unwrap();
    let [left, right, height] = [ink.x_min, ink.x_max, ink.y_max].map(|it| f32::from(it) * pixels);
    let origin = rect.min + vec2(0.0, 106.9);
    assert!(min.abs_diff_eq(origin + vec2(left, -height), 1.0), "{min}");
    assert!(max.abs_diff_eq(origin + vec2(advance + right, 0.0), 1.0), "{max}");
}

#[test]
fn the_systems_fonts_never_decide_a_labels_size() {
    let mut studio = game(1280, 720);
    // The built-in font has neither, so each takes the width of its box for a missing letter.
    let entity = studio.world.spawn((UiLabel { size: 100.0, ..UiLabel::new("☃∮") },));
    studio.draw();
    let face = ttf_parser::Face::parse(notosans::REGULAR_TTF, 0).unwrap();
    let missing = f32::from(face.glyph_hor_advance(ttf_parser::GlyphId(0)).unwrap());
    let width = UiLayout::rect_of(&mut studio.world, entity).unwrap().size.x;
    assert!((width - 200.0 * missing / f32::from(face.units_per_em())).abs() < 0.1, "{width}");
}
