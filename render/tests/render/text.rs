//! Text, against outlines that another parser reads and these tests fill by themselves.

use filbert::scene::{Color, Text, TextAlign, TextAnchor, Transform};
use filbert_assets::{Assets, Project};
use filbert_render::{Picture, Typesetter, pick};
use glam::{Quat, Vec2, Vec3};
use notosans::{BOLD_TTF, ITALIC_TTF, REGULAR_TTF};
use ttf_parser::{Face, OutlineBuilder};

use crate::studio::*;

/// From the built-in font's tables, in ems.
const ASCENT: f32 = 1.069;
const LINE: f32 = 1.362;

/// Letters as straight edges, in pixels.
#[derive(Default)]
struct Ink {
    edges: Vec<[Vec2; 2]>,
    origin: Vec2,
    scale: f32,
    at: Vec2,
}

impl OutlineBuilder for Ink {
    fn move_to(&mut self, x: f32, y: f32) {
        self.at = Vec2::new(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let ends = [self.at, Vec2::new(x, y)];
        self.edges.push(ends.map(|end| self.origin + end * self.scale));
        self.at = ends[1];
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let (from, via, to) = (self.at, Vec2::new(x1, y1), Vec2::new(x, y));
        for t in (1..=8_u8).map(|n| f32::from(n) / 8.0) {
            let point = from.lerp(via, t).lerp(via.lerp(to, t), t);
            self.line_to(point.x, point.y);
        }
    }

    fn curve_to(&mut self, _: f32, _: f32, _: f32, _: f32, _: f32, _: f32) {
        unreachable!("TrueType has no cubic curves");
    }

    fn close(&mut self) {}
}

/// The width of some letters in the built-in font, with no kerning.
fn width(words: &str, size: f32) -> f32 {
    Ink::default().write(REGULAR_TTF, words, Vec2::ZERO, size).origin.x
}

impl Ink {
    fn write(mut self, font: &[u8], words: &str, origin: Vec2, size: f32) -> Self {
        let face = Face::parse(font, 0).unwrap();
        (self.origin, self.scale) = (origin, size / f32::from(face.units_per_em()));
        for glyph in words.chars().map(|letter| face.glyph_index(letter).unwrap()) {
            face.outline_glyph(glyph, &mut self);
            self.origin.x += f32::from(face.glyph_hor_advance(glyph).unwrap()) * self.scale;
        }
        self
    }

    /// Where the edges cross a row, and which way.
    fn crossings(&self, y: f32) -> Vec<(f32, i32)> {
        let crossing = self.edges.iter().filter(|[a, b]| (a.y <= y) != (b.y <= y));
        let at = |[a, b]: &[Vec2; 2]| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
        crossing.map(|edge| (at(edge), if edge[1].y > y { 1 } else { -1 })).collect()
    }

    fn covers(crossings: &[(f32, i32)], x: f32) -> bool {
        crossings.iter().filter(|it| it.0 < x).map(|it| it.1).sum::<i32>() != 0
    }

    /// The signed distance to the outline, which is positive inside.
    fn distance(&self, point: Vec2) -> f32 {
        let to_edge = |&[a, b]: &[Vec2; 2]| {
            let along = (point - a).dot(b - a) / a.distance_squared(b).max(1e-9);
            point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
        };
        let nearest = self.edges.iter().map(to_edge).fold(f32::MAX, f32::min);
        if Self::covers(&self.crossings(point.y), point.x) { nearest } else { -nearest }
    }

    /// Checks that each pixel of white text is as bright as the share of it that is inked.
    #[track_caller]
    fn check(&self, picture: &Picture, tolerance: f64) {
        let eighths =
            |pixel: u32| (0..8_u8).map(move |n| pixel as f32 + (f32::from(n) + 0.5) / 8.0);
        let (mut ink, mut light) = (0.0, 0.0);
        for y in 0..picture.height() {
            let rows: Vec<_> = eighths(y).map(|y| self.crossings(y)).collect();
            for x in 0..picture.width() {
                let inked = |row: &Vec<_>| eighths(x).filter(|&x| Self::covers(row, x)).count();
                let share = rows.iter().map(inked).sum::<usize>() as f64 / 64.0;
                let found = decode(picture.pixel(x, picture.height() - 1 - y)[1]);
                assert!((found - share).abs() <= tolerance, "({x}, {y}): {found} is not {share}");
                (ink, light) = (ink + share, light + found);
            }
        }
        assert!(ink > 20.0 && (light / ink - 1.0).abs() < 0.03, "{light} is not {ink}");
    }
}

fn unkerned(words: &str, size: f32) -> Text {
    Text { size, kerning: false, ..Text::new(words) }
}

fn drawn(text: Text, origin: Vec2, [width, height]: [u32; 2]) -> Picture {
    let mut studio = Studio::new(width, height);
    studio.world.spawn((at(origin.extend(0.0)), text));
    studio.draw()
}

fn measured(text: &Text) -> Vec2 {
    let [low, high] = Typesetter::default().measure(text, &Assets::default());
    high - low
}

#[test]
fn letters_cover_what_their_outlines_do_at_any_size() {
    for (words, size) in [("Quick jumps 48%", 9.0), ("Wg&k@ç", 24.0), ("Mx", 70.0)] {
        let origin = Vec2::new(2.3, 8.6);
        let picture = drawn(unkerned(words, size), origin, [110, 64]);
        Ink::default().write(REGULAR_TTF, words, origin, size).check(&picture, 0.25);
    }
}

#[test]
fn a_corner_is_still_sharp_at_two_thousand_pixels_to_the_em() {
    // The top left of the bar. One channel alone would round it off by a dozen pixels.
    let origin = Vec2::new(5.3, -1390.2);
    let picture = drawn(unkerned("T", 2000.0), origin, [64, 64]);
    let ink = Ink::default().write(REGULAR_TTF, "T", origin, 2000.0);
    assert!(ink.distance(Vec2::new(60.0, 4.0)) > 20.0 && ink.distance(Vec2::splat(4.0)) < -10.0);
    check(&picture, 0, |x, y| match ink.distance(Vec2::new(x as f32, y as f32) + 0.5) {
        1.5.. => Some(WHITE),
        ..-1.5 => Some(BLACK),
        _ => None,
    });
}

#[test]
fn an_outline_is_round_and_covers_no_letter_and_never_shows_through_one() {
    let origin = Vec2::new(8.0, 12.0);
    let ink = Ink::default().write(REGULAR_TTF, "TT", origin, 60.0);
    for fill in [GREEN, [0, 255, 0, 128]] {
        let (color, outline_color) = (color(fill), color(RED));
        let outline = if fill == GREEN { 0.12 } else { 0.06 };
        let text = Text { color, outline, outline_color, ..unkerned("TT", 60.0) };
        check(&drawn(text, origin, [88, 68]), 2, |x, y| {
            match ink.distance(Vec2::new(x as f32, y as f32) + 0.5) {
                // Beside a neighbour, its outline is rightly behind a translucent letter.
                0.8.. if fill != GREEN && (36..47).contains(&x) => None,
                0.8.. => Some(over(fill, BLACK)),
                depth if depth < -outline * 60.0 - 0.8 => Some(BLACK),
                depth => (0.8 - outline * 60.0..-0.8).contains(&depth).then_some(RED),
            }
        });
    }
}

#[test]
fn tilted_letters_do_not_fight_with_their_neighbours_outlines() {
    let (mut studio, eye) = (Studio::new(64, 64), Vec3::new(3.0, 7.0, 24.0));
    studio.look_from(eye, Vec3::ZERO);
    let place =
        Transform { rotation: Quat::from_rotation_y(0.4), ..at(Vec3::new(-20.0, -14.0, 0.0)) };
    let text = Text { outline: 0.15, outline_color: color(RED), ..unkerned("TT", 37.0) };
    studio.world.spawn((place, text));
    let ink = Ink::default().write(REGULAR_TTF, "TT", Vec2::ZERO, 37.0);
    check(&studio.draw(), 1, |x, y| {
        let ray = ray(eye, Vec3::ZERO, 64, x, y);
        let point = eye + ray * hit(&place, eye, ray).0 - place.translation;
        match ink.distance((place.rotation.inverse() * point).truncate()) {
            0.9.. => Some(WHITE),
            -4.0..-1.5 => Some(RED),
            ..-8.0 => Some(BLACK),
            _ => None,
        }
    });
}

#[test]
fn lines_wrap_line_up_and_are_spaced_as_asked() {
    let (size, origin) = (16.0, Vec2::new(70.0, 100.0));
    let (lines, pitch) = (["one two", "three", "a", "mmmm", "mm"], LINE * size - 3.0);
    let height = LINE * size + 4.0 * pitch;
    for (align, share, anchor, above) in [
        (TextAlign::Left, 0.0, TextAnchor::Top, 0.0),
        (TextAlign::Center, 0.5, TextAnchor::Middle, height / 2.0),
        (TextAlign::Right, 1.0, TextAnchor::Bottom, height),
    ] {
        let words = unkerned("one two three\r\na\u{2029}mmmmmm", size);
        let text = Text { align, anchor, wrap_width: 65.0, line_spacing: -3.0, ..words };
        assert!(
            measured(&text).abs_diff_eq(
                Vec2::new(width("one two", size).max(width("mmmm", size)), height),
                0.02
            )
        );
        let ink = lines.iter().zip(0_u8..).fold(Ink::default(), |ink, (line, row)| {
            let start =
                Vec2::new(width(line, size) * share, ASCENT * size + pitch * f32::from(row));
            ink.write(REGULAR_TTF, line, origin - start, size)
        });
        ink.check(&drawn(text, origin - Vec2::Y * above, [140, 104]), 0.25);
    }
}

#[test]
fn kerning_tightens_pairs_and_letter_spacing_parts_them() {
    let [kerned, plain] = [true, false].map(|kerning| Text { kerning, ..Text::new("AVATAR") });
    assert!((measured(&plain).x - width("AVATAR", 1.0)).abs() < 1e-4);
    assert!((0.1..0.4).contains(&(measured(&plain).x - measured(&kerned).x)));

    let spaced = Text { letter_spacing: 9.0, align: TextAlign::Right, ..unkerned("fi", 30.0) };
    let [f, i] = [41.0 - width("fi", 30.0), 50.0 - width("i", 30.0)].map(|x| Vec2::new(x, 4.0));
    let ink = Ink::default().write(REGULAR_TTF, "f", f, 30.0).write(REGULAR_TTF, "i", i, 30.0);
    ink.check(&drawn(spaced, Vec2::new(50.0, 4.0), [56, 32]), 0.25);
}

#[test]
fn a_projects_font_is_used_and_reloaded_and_a_broken_one_gives_the_built_in() {
    let folder = tempfile::tempdir().unwrap();
    let assets = Assets::new(Project::create(folder.path(), "Fonts").unwrap());
    let (mut studio, origin) = (Studio::new(64, 40), Vec2::new(3.0, 10.0));
    studio.world.insert_transient(assets.clone());
    let font = assets.id_of("title.ttf").into();
    studio.world.spawn((at(origin.extend(0.0)), Text { font, ..unkerned("Rag", 30.0) }));
    for (file, seen) in
        [(BOLD_TTF, BOLD_TTF), (&BOLD_TTF[..999], REGULAR_TTF), (ITALIC_TTF, ITALIC_TTF)]
    {
        std::fs::write(folder.path().join("title.ttf"), file).unwrap();
        assets.refresh();
        Ink::default().write(seen, "Rag", origin, 30.0).check(&studio.draw(), 0.25);
    }
}

#[test]
fn hazels_text_stands_on_its_entity_with_lines_one_unit_apart() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut studio) = (folder.path().join("sign.hazel"), Studio::new(64, 80));
    let scene = r#"Scene: Sign
Entities:
  - Entity: 1
    TransformComponent: { Translation: [4, 48, 0], Scale: [30, 30, 1] }
    TextComponent: { TextString: "Hi\nz", Kerning: 0.5, LineSpacing: 0.25 }
"#;
    std::fs::write(&path, scene).unwrap();
    filbert_assets::open(&path).unwrap().scene.spawn(&mut studio.world).unwrap();
    let size = 30.0 / LINE;
    let letters = [("H", 4.0, 48.0), ("i", 19.0 + width("H", size), 48.0), ("z", 4.0, 10.5)];
    let write = |ink: Ink, (letter, x, y)| ink.write(REGULAR_TTF, letter, Vec2::new(x, y), size);
    letters.into_iter().fold(Ink::default(), write).check(&studio.draw(), 0.25);
}

#[test]
fn chinese_comes_from_the_systems_fonts() {
    // The numerals one, two and three are that many bars, each in a square of one em.
    let picture = drawn(Text { size: 40.0, ..Text::new("一二三") }, Vec2::new(0.0, 8.0), [120, 48]);
    let bars = [20, 60, 100].map(|x| {
        let column: Vec<_> = (0..48).map(|y| picture.pixel(x, y)[0] > 128).collect();
        column.windows(2).filter(|pair| pair == &[false, true]).count()
    });
    assert_eq!(bars, [1, 2, 3], "is a font with Chinese installed, such as fonts-noto-cjk?");
}

#[test]
fn text_takes_its_turn_among_sprites_and_can_be_picked() {
    let mut studio = Studio::new(8, 8);
    // The picture lies within the stem.
    let place = Vec3::new(-24.0, -40.0, 1.0);
    let (glass, ink) = ([0, 0, 255, 128], [255, 0, 0, 128]);
    let text = studio.world.spawn((at(place), Text { color: color(ink), ..unkerned("I", 170.0) }));
    studio.world.spawn((rect(0, 0, 8, 8), plain(GREEN)));
    let cover = studio.world.spawn((lifted(rect(4, 0, 4, 8), 2.0), plain(glass)));
    let inked = over(ink, GREEN);
    check(&studio.draw(), 2, |x, _| if x < 4 { inked } else { over(glass, inked) });
    assert_eq!([1, 6].map(|x| pick(&studio.world, x, 4).unwrap()), [Some(text), Some(cover)]);
    studio.world.get_mut::<Text>(text).unwrap().sorting_layer = 1;
    check(&studio.draw(), 2, |x, _| if x < 4 { inked } else { over(ink, over(glass, GREEN)) });
    studio.world.get_mut::<Text>(text).unwrap().visible = false;
    check(&studio.draw(), 2, |x, _| if x < 4 { GREEN } else { over(glass, GREEN) });
}

#[test]
fn only_new_words_are_laid_out_and_only_a_new_look_is_uploaded() {
    let mut studio = Studio::new(8, 8);
    let [text, _] = [(); 2].map(|()| studio.world.spawn((Transform::default(), Text::new("Hi"))));
    let mut after = |change: fn(&mut Text, &mut Transform)| {
        let (words, place) =
            studio.world.query::<(&mut Text, &mut Transform)>().into_iter().next().unwrap();
        change(words, place);
        studio.draw();
        (
            studio.world.resource::<Typesetter>().unwrap().layout_count(),
            studio.stats().uploaded_bytes,
        )
    };
    assert_eq!(after(|_, _| ()).0, 2);
    assert_eq!(after(|_, _| ()), (2, 0));
    assert_eq!(after(|text, _| text.color = Color::BLACK), (2, 128));
    assert_eq!(after(|_, place| place.translation.x = 1.0), (2, 128));
    assert_eq!(after(|text, _| text.text = "iH".into()), (3, 128));
    studio.world.despawn(text).unwrap();
    studio.draw();
    assert_eq!(studio.stats().other_quads, 2);
}

#[test]
fn nonsense_never_panics() {
    let mut studio = Studio::new(8, 8);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0, f32::MAX, 1e-40] {
        let words = || Text::new("a b\nc");
        let texts = [
            Text { size: bad, wrap_width: 1.0, letter_spacing: 1.0, ..words() },
            Text { wrap_width: bad, outline: bad, ..words() },
            Text { letter_spacing: bad, wrap_width: 1.0, ..words() },
            Text { line_spacing: bad, color: Color::from_array([bad; 4]), ..words() },
        ];
        studio.world.spawn_batch(texts.map(|text| (Transform::default(), text)));
        let rotation = Quat::from_rotation_y(1.0);
        studio
            .world
            .spawn((Transform { scale: Vec3::splat(bad), rotation, ..at(Vec3::ZERO) }, words()));
    }
    for words in [
        "",
        "\n\r\n\t ",
        "a\u{1c}א\u{85}a\u{2029}א\0\u{202e}b\u{2067}",
        "\u{301}\u{200d}\u{10ffff}😀",
    ] {
        studio.world.spawn((Transform::default(), Text { wrap_width: 0.1, ..Text::new(words) }));
    }
    studio.world.spawn((
        lifted(rect(0, 0, 8, 8), 0.0),
        filbert::scene::Sprite { sorting_layer: 1, ..plain(BLUE) },
    ));
    assert_eq!(studio.draw().pixel(7, 0), BLUE);
}

#[test]
fn glyphs_that_are_no_longer_shown_give_their_room_back() {
    let mut studio = Studio::new(48, 32);
    studio.output().camera = None;
    let projection =
        filbert::scene::Projection::Orthographic { height: 32.0, near: -1.0, far: 1.0 };
    let camera = filbert::scene::Camera { projection, ..Default::default() };
    studio.world.spawn((Transform::default(), camera));
    studio.world.spawn((at(Vec3::new(0.0, -12.0, 0.0)), unkerned("Hi", 20.0)));
    studio
        .world
        .spawn((filbert::scene::UiLabel { size: 400.0, ..filbert::scene::UiLabel::new("Q") },));
    let pixels =
        |picture: Picture| Vec::from_iter((0..48 * 32).map(|n| picture.pixel(n % 48, n / 48)));
    let expected = pixels(studio.draw());
    assert!(expected.iter().filter(|pixel| pixel[0] > 200).count() > 40);

    // Off screen, a text cycles through more characters than one atlas page holds.
    studio.world.resource_mut::<Typesetter>().unwrap().set_glyph_budget(4 << 20);
    let ticker = studio.world.spawn((at(Vec3::Y * 1000.0), Text::new("")));
    let mut megabytes = Vec::new();
    for first in (0x4e00..0x4e00 + 160).step_by(20) {
        let words = (first..first + 20).filter_map(char::from_u32).collect();
        studio.world.get_mut::<Text>(ticker).unwrap().text = words;
        assert!(pixels(studio.draw()) == expected, "the picture changed at {first:x}");
        megabytes.push(studio.world.resource::<Typesetter>().unwrap().glyph_bytes() >> 20);
    }
    megabytes.dedup();
    assert_eq!(megabytes, [4, 8, 4]);
}
