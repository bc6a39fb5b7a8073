//! Which camera is used, and what it can see.

use filbert::scene::{
    Camera, Color, Mesh, MeshRenderer, Projection, Rectangle, RenderLayer, Sprite, SpriteMaterial,
    Transform, Viewport,
};
use filbert_assets::Material;
use filbert_render::RenderTarget;
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};

use crate::materials::blocks;
use crate::meshes::{add_sun, with};
use crate::studio::*;

const GREY: Rgba = [26, 26, 26, 255];

#[test]
fn an_override_wins_then_the_first_active_camera() {
    let mut studio = Studio::new(3, 3);
    let [_, green, blue] = [(RED, false), (GREEN, true), (BLUE, true)].map(|(paint, active)| {
        let camera = Camera { active, clear_color: color(paint), ..Default::default() };
        studio.world.spawn((Transform::default(), camera))
    });
    check(&studio.draw(), 0, |_, _| BLACK);
    studio.output().camera = None;
    check(&studio.draw(), 0, |_, _| GREEN);
    studio.world.despawn(green).unwrap();
    check(&studio.draw(), 0, |_, _| BLUE);
    assert!(studio.stats().has_camera);
    studio.world.despawn(blue).unwrap();
    check(&studio.draw(), 0, |_, _| GREY);
    assert!(!studio.stats().has_camera);
}

#[test]
fn the_view_keeps_its_height_and_widens_with_the_target() {
    let mut studio = Studio::new(1, 1);
    studio.output().camera = None;
    studio.world.spawn((at(Vec3::new(1.0, 0.0, 0.0)), Camera::default()));
    studio.world.spawn((rect(2, 1, 2, 3), plain(RED)));
    for (width, height, zoom) in [(20, 20, 2), (70, 30, 3)] {
        studio.target = RenderTarget::offscreen(&GPU, width, height).unwrap();
        studio.output().target = Some(studio.target.clone());
        let (across, up) = (width / 2 + zoom..width / 2 + 3 * zoom, 6 * zoom..9 * zoom);
        let is_inside = |x, y| across.contains(&x) && up.contains(&y);
        check(&studio.draw(), 0, |x, y| if is_inside(x, y) { RED } else { GREY });
    }
}

#[test]
fn only_what_lies_between_near_and_far_is_drawn() {
    let lenses = [
        Projection::Orthographic { height: 1.0, near: 2.0, far: 5.0 },
        Projection::Perspective { fov_y: 0.1, near: 2.0, far: 5.0 },
    ];
    for lens in lenses {
        let mut studio = Studio::new(2, 2);
        studio.look(Affine3A::IDENTITY, lens);
        let sprite = studio.world.spawn((Transform::default(), plain(RED)));
        for (z, paint) in [(3.0, BLACK), (-1.99, BLACK), (-2.01, RED), (-4.99, RED), (-5.01, BLACK)]
        {
            *studio.world.get_mut(sprite).unwrap() = at(Vec3::Z * z);
            check(&studio.draw(), 0, |_, _| paint);
        }
    }
}

#[test]
fn a_broken_camera_shows_its_background_until_it_is_mended() {
    let mut studio = Studio::new(2, 2);
    let good = studio.output().camera.unwrap();
    let sprite = studio.world.spawn((rect(0, 0, 2, 2), plain(RED)));
    let broken = [
        (Affine3A::NAN, good.projection),
        (Affine3A::ZERO, good.projection),
        (good.transform, Projection::Orthographic { height: 0.0, near: -1.0, far: 1.0 }),
        (good.transform, Projection::Orthographic { height: 2.0, near: 0.0, far: 0.0 }),
        (good.transform, Projection::Perspective { fov_y: 0.0, near: 0.1, far: 1.0 }),
        (good.transform, Projection::Perspective { fov_y: 1.0, near: 0.0, far: f32::NAN }),
    ];
    studio.draw();
    studio.world.despawn(sprite).unwrap();
    studio.world.spawn((rect(0, 0, 2, 2), plain(GREEN)));
    for (transform, projection) in broken {
        studio.look(transform, projection);
        check(&studio.draw(), 0, |_, _| BLACK);
    }
    studio.output().camera = Some(good);
    check(&studio.draw(), 0, |_, _| GREEN);
}

/// Shows the target of a [`Studio`] of this size at one unit a pixel.
fn camera_over(width: u32, height: u32, camera: Camera) -> (Transform, Camera) {
    let projection = Projection::Orthographic { height: height as f32, near: -9.0, far: 9.0 };
    (at(Vec3::new(width as f32, height as f32, 0.0) / 2.0), Camera { projection, ..camera })
}

#[test]
fn cameras_draw_in_order_each_in_its_viewport_and_with_its_layers() {
    let mut studio = Studio::new(8, 4);
    studio.output().camera = None;
    let (world, base) = (&mut studio.world, Camera::default());
    let viewport = Viewport { x: 0.5, y: 0.0, width: 0.5, height: 0.5 };
    let inset = Camera { order: 1, viewport, clear_color: color(BLUE), layer_mask: 1, ..base };
    world.spawn(camera_over(8, 4, Camera { layer_mask: 1, ..base }));
    world.spawn(camera_over(4, 2, inset));
    world.spawn(camera_over(8, 4, Camera { order: 2, clear: false, layer_mask: 1 << 31, ..base }));
    world.spawn((lifted(rect(0, 0, 1, 1), 5.0), plain(RED)));
    let badge = world.spawn((rect(7, 0, 1, 4), plain(GREEN), RenderLayer { index: 31 }));
    world.spawn((rect(0, 0, 8, 4), MeshRenderer::default(), RenderLayer { index: 3 }));
    world.spawn((rect(0, 0, 8, 4), Rectangle::default(), RenderLayer { index: 32 }));
    let expected = |x, y| match (x, y) {
        (0, 0) | (4, 2) => RED,
        (4.., 2..) => BLUE,
        _ => GREY,
    };
    check(&studio.draw(), 0, |x, y| if x == 7 { GREEN } else { expected(x, y) });
    studio.world.remove_one::<RenderLayer>(badge).unwrap();
    check(&studio.draw(), 0, |x, y| if x == 7 && y < 2 { GREEN } else { expected(x, y) });
}

#[test]
fn cameras_on_opposite_sides_each_get_their_own_order() {
    let mut studio = Studio::new(4, 2);
    studio.output().camera = None;
    for (x, turn) in [(0.0, 0.0), (0.5, std::f32::consts::PI)] {
        let viewport = Viewport { x, width: 0.5, ..Default::default() };
        let place = Transform::IDENTITY.with_rotation(Quat::from_rotation_y(turn));
        studio.world.spawn((place, Camera { viewport, ..Default::default() }));
    }
    for (z, paint) in [(0.5, RED), (-0.5, GREEN)] {
        studio.world.spawn((at(Vec3::Z * z).with_scale(Vec3::splat(99.0)), plain(paint)));
    }
    check(&studio.draw(), 0, |x, _| [RED, GREEN][x as usize / 2]);
}

#[test]
fn a_camera_draws_into_a_texture_even_one_that_it_sees() {
    let mut studio = Studio::new(4, 2);
    let texture = studio.texture("monitor", 2, &[WHITE; 4]);
    let camera = Camera { target: texture, clear_color: color(BLUE), ..Default::default() };
    let camera = studio.world.spawn(camera_over(2, 2, camera));
    studio.world.spawn((rect(0, 1, 1, 1), plain(RED)));
    studio.world.spawn((rect(2, 0, 2, 2), Sprite { texture, ..Default::default() }));
    let scene = |x, y| if (x, y) == (0, 1) { RED } else { BLACK };
    let monitor = |x, y| if (x, y) == (2, 1) { RED } else { BLUE };
    check(&studio.draw(), 0, |x, y| if x < 2 { scene(x, y) } else { monitor(x, y) });
    studio.world.get_mut::<Transform>(camera).unwrap().translation.x += 2.0;
    check(&studio.draw(), 0, |x, y| if x < 2 { scene(x, y) } else { monitor(x, y) });
    studio.world.despawn(camera).unwrap();
    check(&studio.draw(), 0, |x, y| if x < 2 { scene(x, y) } else { WHITE });
}

#[test]
fn a_material_shows_a_camera_s_picture_for_as_long_as_the_camera_is_active() {
    let mut studio = Studio::new(4, 2);
    let texture = blocks(&studio, "monitor", &[WHITE; 4]);
    let camera = Camera { target: texture, clear_color: color(BLUE), ..Default::default() };
    let (mut place, camera) = camera_over(2, 2, camera);
    place.translation.x += 50.0;
    let camera = studio.world.spawn((place, camera));
    let actor = studio.world.spawn((rect(50, 1, 1, 1), plain(RED)));
    let material = Material { texture, ..Material::unlit(Color::WHITE) };
    let screen = with(&studio, "screen", Mesh::Cube, material);
    studio.world.spawn((rect(0, 0, 2, 2), screen));
    let sprite_material = SpriteMaterial { material: screen.material };
    let white = blocks(&studio, "white", &[WHITE; 4]);
    studio.world.spawn((
        rect(2, 0, 2, 2),
        Sprite { texture: white, ..plain(WHITE) },
        sprite_material,
    ));
    let red_at = |place| move |x: u32, y: u32| if (x % 2, y) == place { RED } else { BLUE };
    check(&studio.draw(), 0, red_at((0, 1)));
    *studio.world.get_mut(actor).unwrap() = rect(51, 0, 1, 1);
    check(&studio.draw(), 0, red_at((1, 0)));
    studio.world.get_mut::<Camera>(camera).unwrap().active = false;
    check(&studio.draw(), 0, |_, _| WHITE);
    studio.world.get_mut::<Camera>(camera).unwrap().active = true;
    check(&studio.draw(), 0, red_at((1, 0)));
}

#[test]
fn a_picture_passes_through_textures_in_one_frame_in_the_cameras_order() {
    for names in [["a", "b"], ["b", "a"]] {
        let mut studio = Studio::new(2, 2);
        let textures = names.map(|name| studio.texture(name, 2, &[WHITE; 4]));
        // Each camera sees the sprite to its right, and is shown on the previous sprite.
        for (order, target) in (0..).zip(textures) {
            let x = [20, 10][order as usize];
            let (_, camera) = camera_over(2, 2, Camera { target, order, ..Default::default() });
            studio.world.spawn((at(rect(x, 0, 2, 2).translation), camera));
            studio.world.spawn((rect(x - 10, 0, 2, 2), Sprite { texture: target, ..plain(WHITE) }));
        }
        studio.world.spawn((rect(20, 0, 2, 2), plain(RED)));
        check(&studio.draw(), 0, |_, _| RED);
    }
}

#[test]
fn a_picture_with_a_clear_background_has_straight_alpha() {
    let mut studio = Studio::new(2, 1);
    studio.output().camera.as_mut().unwrap().clear_color = Color::TRANSPARENT;
    let glass = [255, 128, 0, 100];
    studio.world.spawn((rect(0, 0, 1, 1), plain(glass)));
    check(&studio.draw(), 2, |x, _| [glass, [0; 4]][x as usize]);
}

#[test]
fn a_mirrored_camera_shows_the_mirror_image_of_lit_meshes() {
    let mut studio = Studio::new(16, 8);
    add_sun(&mut studio, Vec3::new(0.6, 0.0, 0.8));
    for (x, flip) in [(4.0, 6.0), (12.0, -6.0)] {
        let ball = with(&studio, "ball", Mesh::Sphere, Material::default());
        let place = at(Vec3::new(x, 4.0, 0.0)).with_scale(Vec3::new(flip, 6.0, 6.0));
        studio.world.spawn((place, ball));
    }
    let plain = studio.draw();
    assert!(plain.pixel(5, 4)[0] > 200 && plain.pixel(1, 4)[0] < 120, "the right is lit");
    studio.output().camera.as_mut().unwrap().transform.matrix3.x_axis *= -1.0;
    check(&studio.draw(), 2, |x, y| plain.pixel(15 - x, 7 - y));
}

#[test]
fn a_pixel_perfect_camera_zooms_by_whole_numbers_and_stays_on_the_grid() {
    let mut studio = Studio::new(15, 14);
    studio.output().camera = None;
    // The view is to be four texels high, which fits three times.
    let projection = Projection::Orthographic { height: 2.0, near: -1.0, far: 1.0 };
    let camera = Camera { projection, pixels_per_unit: 2.0, ..Default::default() };
    studio.world.spawn((at(Vec3::new(0.03, 0.05, 0.0)), camera));
    studio.world.spawn((rect(0, 0, 1, 1), Rectangle::default()));
    let is_inside = |x, y| (7..13).contains(&x) && (7..13).contains(&y);
    check(&studio.draw(), 1, |x, y| if is_inside(x, y) { WHITE } else { GREY });
}

#[test]
fn screen_and_world_convert_as_the_picture_shows() {
    let lenses =
        [Projection::default(), Projection::Perspective { fov_y: 1.0, near: 0.1, far: 9.0 }];
    for projection in lenses {
        let mut studio = Studio::new(40, 30);
        studio.output().camera = None;
        let viewport = Viewport { x: 0.25, y: 0.2, width: 0.75, height: 0.7 };
        let camera = Camera { projection, viewport, ..Default::default() };
        let place = at(Vec3::new(3.0, -2.0, 0.9)).with_rotation(Quat::from_rotation_z(0.7));
        studio.world.spawn((place, camera));
        let view = camera.view(place.matrix(), UVec2::new(40, 30));
        let pixel = Vec2::new(31.5, 9.5);
        let point = view.screen_to_world(pixel, 0.0).unwrap();
        assert!(view.world_to_screen(point).unwrap().distance(pixel) < 1e-3);
        assert_eq!(view.screen_to_world(pixel, 5.0), None, "that plane is behind the camera");

        let side = point.distance(view.screen_to_world(pixel + Vec2::X, 0.0).unwrap());
        studio.world.spawn((at(point).with_scale(Vec3::splat(side)), plain(RED)));
        check(&studio.draw(), 0, |x, y| match (x, 29 - y) {
            (31, 9) => RED,
            (10.., 6..27) => GREY,
            _ => BLACK,
        });
    }
}
