//! Exposure, bloom, grading, tone mapping, MSAA and a game's own passes.

use filbert::scene::{
    Blend, Bloom, Camera, ColorGrading, PostProcessing, Projection, RenderLayer, Sprite,
    ToneMapping, Transform, Viewport,
};
use filbert_ecs::Entity;
use filbert_render::{Picture, PostFrame, PostPass, PostStage, add_post_pass};
use glam::{DVec3, Vec3};

use crate::studio::*;

const PAINTS: [Rgba; 4] = [[200, 120, 40, 255], [20, 40, 30, 255], WHITE, BLUE];

/// Settings that change nothing.
fn untouched() -> PostProcessing {
    let bloom = Bloom { intensity: 0.0, ..Default::default() };
    PostProcessing { bloom, tone_mapping: ToneMapping::Clip, ..Default::default() }
}

/// Shows `width` by `height` units on black, with the origin at the bottom left.
fn camera(width: u32, height: u32) -> (Transform, Camera) {
    let projection = Projection::Orthographic { height: height as f32, near: -1.0, far: 1.0 };
    let middle = Vec3::new(width as f32, height as f32, 0.0) / 2.0;
    (at(middle), Camera { projection, clear_color: color(BLACK), ..Default::default() })
}

fn studio(width: u32, height: u32) -> (Studio, Entity) {
    let mut studio = Studio::new(width, height);
    studio.output().camera = None;
    let camera = studio.world.spawn(camera(width, height));
    (studio, camera)
}

/// Lays `times` additive squares on one another, which is brighter than any one can be.
fn shine(studio: &mut Studio, place: Transform, paint: Rgba, times: usize) {
    for _ in 0..times {
        studio.world.spawn((place, Sprite { blend: Blend::Additive, ..plain(paint) }));
    }
}

fn linear(paint: Rgba) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|channel| decode(paint[channel])))
}

/// Checks the output for each test colour, drawn at three times its brightness.
#[track_caller]
fn check_curve(settings: PostProcessing, curve: impl Fn(DVec3) -> DVec3) {
    let (mut studio, camera) = studio(4, 1);
    studio.world.insert(camera, (settings,)).unwrap();
    for (x, paint) in (0..).zip(PAINTS) {
        shine(&mut studio, rect(x, 0, 1, 1), paint, 3);
    }
    check(&studio.draw(), 1, |x, _| encode(curve(linear(PAINTS[x as usize]) * 3.0).into()));
}

#[test]
fn light_past_white_is_kept_until_it_is_exposed() {
    check_curve(untouched(), |light| light);
    check_curve(PostProcessing { exposure: 0.25, ..untouched() }, |light| light / 4.0);
}

#[test]
fn each_tone_curve_follows_its_formula() {
    let with = |tone_mapping| PostProcessing { tone_mapping, ..untouched() };
    check_curve(with(ToneMapping::Reinhard), |x| x / (x + 1.0));
    check_curve(with(ToneMapping::Aces), |x| {
        x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)
    });
    check_curve(with(ToneMapping::Neutral), |light| {
        let least = light.min_element();
        let color = light - if least < 0.08 { least - 6.25 * least * least } else { 0.04 };
        let peak = color.max_element();
        let fitted = 1.0 - 0.24 * 0.24 / (peak + 0.24 - 0.76);
        let bleach = 1.0 - 1.0 / (0.15 * (peak - fitted) + 1.0);
        if peak < 0.76 { color } else { (color * fitted / peak).lerp(DVec3::splat(fitted), bleach) }
    });
}

#[test]
fn grading_tints_then_saturates_then_adds_contrast() {
    let tint = [255, 200, 220, 255];
    let grading =
        ColorGrading { tint: color(tint), temperature: 0.5, saturation: 0.6, contrast: 1.3 };
    check_curve(PostProcessing { exposure: 0.2, grading, ..untouched() }, |light| {
        let tinted = light * 0.2 * linear(tint) * DVec3::new(1.15, 1.0, 0.85);
        let grey = tinted.dot(DVec3::new(0.2126, 0.7152, 0.0722));
        ((tinted * 0.6 + grey * 0.4) / 0.18).powf(1.3) * 0.18
    });
}

#[test]
fn settings_that_are_not_numbers_do_nothing() {
    let nan = f32::NAN;
    let settings = PostProcessing {
        exposure: nan,
        bloom: Bloom { intensity: nan, threshold: nan, spread: nan },
        grading: ColorGrading {
            temperature: nan,
            saturation: nan,
            contrast: nan,
            ..Default::default()
        },
        ..untouched()
    };
    check_curve(settings, |light| light);
}

fn red_at(picture: &Picture, x: u32, y: u32) -> f64 {
    decode(picture.pixel(x, y)[0])
}

#[test]
fn bloom_spreads_its_share_of_the_excess_evenly_round_the_source() {
    let (mut studio, camera) = studio(64, 64);
    let bloom = Bloom { intensity: 0.1, threshold: 1.0, spread: 0.7 };
    studio.world.insert(camera, (PostProcessing { bloom, ..untouched() },)).unwrap();
    let square = rect(31, 31, 2, 2);
    shine(&mut studio, square, RED, 1);
    let is_source = |x, y| (31..33).contains(&x) && (31..33).contains(&y);
    check(&studio.draw(), 0, |x, y| if is_source(x, y) { RED } else { BLACK });

    shine(&mut studio, square, RED, 20);
    let picture = studio.draw();
    let halo = (0..64 * 64).map(|i| (i % 64, i / 64)).filter(|&(x, y)| !is_source(x, y));
    let total: f64 = halo.map(|(x, y)| red_at(&picture, x, y)).sum();
    // Four pixels are 20 over the threshold. A little of their glow falls on themselves.
    assert!((0.85..1.0).contains(&(total / (4.0 * 20.0 * 0.1))), "{total}");
    check(&picture, 1, |x, y| picture.pixel(y, x));
    let outward = [34, 37, 41, 45].map(|x| red_at(&picture, x, 32));
    assert!(outward.is_sorted_by(|a, b| a > b) && outward[3] > 0.0, "{outward:?}");
}

#[test]
fn msaa_shades_an_edge_by_how_much_of_the_pixel_is_covered() {
    let (mut studio, camera) = studio(3, 1);
    studio
        .world
        .spawn((Transform { scale: Vec3::new(3.0, 9.0, 1.0), ..at(Vec3::ZERO) }, plain(WHITE)));
    studio.world.get_mut::<Camera>(camera).unwrap().msaa = true;
    let row = [WHITE, encode([0.5; 3]), BLACK];
    check(&studio.draw(), 1, |x, _| row[x as usize]);
    studio.world.insert(camera, (untouched(),)).unwrap();
    check(&studio.draw(), 1, |x, _| row[x as usize]);
}

#[test]
fn each_viewport_has_its_own_look_and_no_glow_crosses_over() {
    let (mut studio, left) = studio(16, 8);
    studio.world.despawn(left).unwrap();
    shine(&mut studio, rect(0, 0, 8, 8), RED, 4);
    let half = |x, msaa| {
        let (place, camera) = camera(8, 8);
        (
            place,
            Camera { viewport: Viewport { x, y: 0.0, width: 0.5, height: 1.0 }, msaa, ..camera },
        )
    };
    let [left, right] = [half(0.0, false), half(0.5, true)].map(|it| studio.world.spawn(it));
    let bloom = Bloom { intensity: 0.5, threshold: 0.0, spread: 0.5 };
    studio.world.insert(left, (PostProcessing { exposure: 0.1, bloom, ..untouched() },)).unwrap();
    studio.world.insert(right, (PostProcessing { exposure: 0.02, ..untouched() },)).unwrap();
    check(&studio.draw(), 1, |x, _| encode([if x < 8 { 0.4 * 1.5 } else { 0.08 }, 0.0, 0.0]));
}

#[test]
fn a_camera_that_does_not_clear_develops_only_what_it_draws() {
    let (mut studio, below) = studio(2, 1);
    *studio.world.get_mut(below).unwrap() =
        Camera { clear_color: color(GREEN), layer_mask: 1, ..camera(2, 1).1 };
    let (place, above) = camera(2, 1);
    let above = Camera { clear: false, order: 1, layer_mask: 2, ..above };
    studio.world.spawn((place, above, PostProcessing { exposure: 0.5, ..untouched() }));
    studio.world.spawn((rect(0, 0, 1, 1), plain(RED), RenderLayer { index: 1 }));
    check(&studio.draw(), 1, |x, _| if x == 0 { encode([0.5, 0.0, 0.0]) } else { GREEN });
}

#[test]
fn a_texture_shows_its_cameras_developed_picture() {
    let (mut studio, screen) = studio(2, 2);
    studio.world.get_mut::<Camera>(screen).unwrap().layer_mask = 1;
    let target = studio.texture("monitor", 2, &[BLUE; 4]);
    let (place, camera) = camera(2, 2);
    let camera = Camera { target, layer_mask: 2, msaa: true, clear_color: color(RED), ..camera };
    studio.world.spawn((place, camera, PostProcessing { exposure: 0.25, ..untouched() }));
    studio.world.spawn((rect(0, 0, 2, 2), Sprite { texture: target, ..Sprite::default() }));
    check(&studio.draw(), 1, |_, _| encode([0.25, 0.0, 0.0]));
}

#[test]
fn a_viewpoint_borrows_the_look_of_the_scenes_camera() {
    let mut studio = Studio::new(1, 1);
    let (place, camera) = camera(1, 1);
    studio.world.spawn((place, camera, PostProcessing { exposure: 0.5, ..untouched() }));
    studio.world.spawn((rect(0, 0, 1, 1), plain(WHITE)));
    check(&studio.draw(), 1, |_, _| encode([0.5; 3]));
}

#[derive(Clone)]
struct Lift<const EARLY: bool>(f32);

impl<const EARLY: bool> PostPass for Lift<EARLY> {
    const STAGE: PostStage = if EARLY { PostStage::Light } else { PostStage::Display };

    fn record(&self, frame: &mut PostFrame<'_, '_>) {
        let shader = "
            @group(0) @binding(2) var<uniform> lift: f32;
            @fragment fn fragment(pixel: Pixel) -> @location(0) vec4f {
                return picture_at(pixel.uv) + vec4f(0.0, lift, 0.0, 0.0);
            }";
        frame.filter(shader, &self.0);
    }
}

#[test]
fn a_games_passes_run_on_their_side_of_the_exposure() {
    let (mut studio, camera) = studio(1, 2);
    add_post_pass::<Lift<false>>(&mut studio.schedule);
    add_post_pass::<Lift<true>>(&mut studio.schedule);
    studio.world.spawn((rect(0, 0, 1, 1), plain(RED)));
    let expect = |red: f64, green| move |_, y| encode([if y == 0 { red } else { 0.0 }, green, 0.0]);
    studio.world.insert(camera, (Lift::<false>(0.1),)).unwrap();
    check(&studio.draw(), 1, expect(1.0, 0.1));
    let dimmed = PostProcessing { exposure: 0.5, ..untouched() };
    studio.world.insert(camera, (Lift::<true>(0.6), dimmed)).unwrap();
    for _ in 0..2 {
        check(&studio.draw(), 1, expect(0.5, 0.6 * 0.5 + 0.1));
    }
}

#[derive(Clone)]
struct Shader(&'static str);

impl PostPass for Shader {
    const STAGE: PostStage = PostStage::Light;

    fn record(&self, frame: &mut PostFrame<'_, '_>) {
        frame.filter(self.0, &f32::NAN);
    }
}

#[test]
fn a_broken_pass_is_skipped_and_a_nan_spoils_only_its_pixel() {
    let (mut studio, camera) = studio(4, 1);
    add_post_pass::<Shader>(&mut studio.schedule);
    studio.world.spawn((rect(0, 0, 4, 1), plain(RED)));
    let wants_more = "@group(0) @binding(2) var<uniform> m: mat4x4f;
        @fragment fn fragment() -> @location(0) vec4f { return m[3]; }";
    for broken in ["fn fragment( {", "", wants_more] {
        studio.world.insert(camera, (Shader(broken),)).unwrap();
        check(&studio.draw(), 0, |_, _| RED);
    }
    let spoils = "@group(0) @binding(2) var<uniform> nan: f32;
        @fragment fn fragment(pixel: Pixel) -> @location(0) vec4f {
            return select(picture_at(pixel.uv), vec4f(vec3f(nan), 1.0), pixel.uv.x < 0.25);
        }";
    let glowing = PostProcessing { bloom: Bloom::default(), ..untouched() };
    studio.world.insert(camera, (Shader(spoils), glowing)).unwrap();
    check(&studio.draw(), 0, |x, _| if x == 0 { BLACK } else { RED });
}
