//! Sprites that are lit, or painted by a user's shader.

use std::f32::consts::{FRAC_PI_4, PI};

use filbert::scene::{
    AmbientLight, Color, DirectionalLight, PointLight, Region, Sprite, SpriteMaterial, Transform,
};
use filbert_assets::{Material, Shader, Shading};
use filbert_render::pick;
use glam::{Quat, Vec3};

use crate::studio::*;

fn matte() -> Material {
    let shading = Shading::BlinnPhong { specular: Color::BLACK, shininess: 1.0 };
    Material { shading, ..Material::default() }
}

fn add_material(studio: &Studio, material: Material) -> SpriteMaterial {
    SpriteMaterial { material: studio.assets.add("coat", material) }
}

fn darkened(width: u32, height: u32) -> Studio {
    let mut studio = Studio::new(width, height);
    let dark = AmbientLight { intensity: 0.0, ..Default::default() };
    studio.world.spawn((Transform::IDENTITY, dark));
    studio
}

#[test]
fn only_a_sprite_that_opts_in_is_lit_and_it_follows_the_inverse_square_law() {
    let mut studio = darkened(16, 16);
    let (lamp, tint) = (Vec3::new(6.0, 9.0, 4.0), [255, 200, 100, 255]);
    let light = PointLight { intensity: 40.0, range: 1000.0, ..Default::default() };
    studio.world.spawn((at(lamp), light));
    let wall =
        studio.world.spawn((rect(0, 0, 16, 16), plain(tint), add_material(&studio, matte())));
    studio.world.spawn((rect(0, 0, 2, 16), plain(BLUE)));
    check(&studio.draw(), 1, |x, y| {
        let to_lamp = lamp - Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0);
        let share = f64::from(40.0 / PI * to_lamp.z / to_lamp.length().powi(3));
        if x < 2 { BLUE } else { encode([0, 1, 2].map(|i| decode(tint[i]) * share)) }
    });
    studio.world.remove::<(SpriteMaterial,)>(wall).unwrap();
    check(&studio.draw(), 1, |x, _| if x < 2 { BLUE } else { tint });
}

#[test]
fn a_normal_map_shares_the_atlas_and_turns_with_a_flip() {
    // The atlas's left half leans right by 45°, and its right half leans up.
    let texel = |i: usize| if i % 16 < 8 { [218, 128, 218, 255] } else { [128, 218, 218, 255] };
    let from_right = Quat::from_rotation_y(FRAC_PI_4);
    let from_above = Quat::from_rotation_x(-FRAC_PI_4);
    for (x, rotation, flip_x, flip_y, share) in [
        (2, from_right, false, false, 1.0),
        (2, from_right, true, false, 0.0),
        (2, from_right, false, true, 1.0),
        (10, from_right, false, false, 0.5),
        (10, from_above, false, false, 1.0),
        (10, from_above, true, false, 1.0),
        (10, from_above, false, true, 0.0),
    ] {
        let mut studio = darkened(4, 4);
        let sun = DirectionalLight { intensity: PI, shadows: false, ..Default::default() };
        studio.world.spawn((Transform::IDENTITY.with_rotation(rotation), sun));
        let normal_map = studio.texture("normals", 16, &(0..64).map(texel).collect::<Vec<_>>());
        let texture = studio.texture("white", 16, &[WHITE; 64]);
        let region = Region { x, y: 0, width: 4, height: 4 };
        let sprite = Sprite { texture, region, flip_x, flip_y, ..Default::default() };
        let sprite_material = add_material(&studio, Material { normal_map, ..matte() });
        studio.world.spawn((rect(0, 0, 4, 4), sprite, sprite_material));
        let found = decode(studio.draw().pixel(2, 2)[0]);
        assert!((found - share).abs() < 0.015, "{found} for {x}, {flip_x}, {flip_y}");
    }
}

#[test]
fn a_shader_paints_in_its_turn_is_picked_where_it_shows_and_reloads() {
    let mut studio = Studio::new(4, 1);
    let text = "@group(3) @binding(0) var<uniform> keep: f32;
        fn paint(in: Fragment) -> vec4f {
            return vec4f(in.color.bgr, in.color.a * step(in.uv.x, keep));
        }";
    let shader = studio.assets.add("swap", Shader::new("swap", text));
    let mut material = Material { shader, ..Material::unlit(Color::WHITE) };
    material.set("keep", 0.75);
    let half_red = [255, 0, 0, 128];
    let texture = studio.texture("row", 4, &[RED, RED, half_red, RED]);
    let back = studio.world.spawn((rect(0, 0, 4, 1), plain(GREEN)));
    let sprite = Sprite { texture, ..Default::default() };
    let painted =
        studio.world.spawn((rect(0, 0, 4, 1), sprite, add_material(&studio, material.clone())));
    studio.world.spawn((rect(0, 0, 1, 1), plain(WHITE)));
    let mixed = over([0, 0, 255, 128], GREEN);
    check(&studio.draw(), 1, |x, _| [WHITE, BLUE, mixed, GREEN][x as usize]);
    let picked = [1, 3].map(|x| pick(&studio.world, x, 0).unwrap());
    assert_eq!(picked, [Some(painted), Some(back)]);

    material.set("keep", 1.0);
    add_material(&studio, material);
    check(&studio.draw(), 1, |x, _| [WHITE, BLUE, mixed, BLUE][x as usize]);
}

#[test]
fn sprites_of_one_material_share_a_call_and_may_cross_others() {
    let mut studio = Studio::new(4, 1);
    let sprite_material = add_material(&studio, Material::unlit(color(RED)));
    studio.world.spawn_batch((0..4).map(|x| (rect(x, 0, 1, 1), plain(WHITE), sprite_material)));
    check(&studio.draw(), 1, |_, _| RED);
    assert_eq!(studio.stats().draw_calls, 1);
    let tilted = rect(0, 0, 4, 1).with_rotation(Quat::from_rotation_y(0.1));
    studio.world.spawn((tilted, plain(BLUE)));
    check(&studio.draw(), 1, |x, _| if x < 2 { BLUE } else { RED });
}
