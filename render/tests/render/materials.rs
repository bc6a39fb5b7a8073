//! Each field of a material, against the equations.

use std::f64::consts::PI;

use filbert::scene::{AmbientLight, AssetRef, Color, Mesh, MeshRenderer, Transform, kind};
use filbert_assets::model::{MeshPart, Model};
use filbert_assets::{Alpha, Filter, Image, Material, Shading, Texture, TextureSettings};
use filbert_render::pick;
use glam::{DVec3, Quat, Vec2, Vec3};

use crate::meshes::{add_sun, with};
use crate::studio::*;

/// A texture two texels wide, with hard edges.
pub fn blocks(studio: &Studio, name: &str, pixels: &[Rgba]) -> AssetRef<kind::Texture> {
    let image = Image { width: 2, height: pixels.len() as u32 / 2, pixels: pixels.concat() };
    let mut settings = TextureSettings::default();
    settings.filter = Filter::Nearest;
    studio.assets.add(name, Texture::new(image, settings))
}

/// Fills a studio of 8 by 8 with the front of a cube.
pub fn add_wall(studio: &mut Studio, material: Material) -> filbert_ecs::Entity {
    let wall = with(studio, "wall", Mesh::Cube, material);
    studio.world.spawn((rect(0, 0, 8, 8), wall))
}

fn matte() -> Material {
    let shading = Shading::BlinnPhong { specular: Color::BLACK, shininess: 1.0 };
    Material { shading, ..Default::default() }
}

/// Checks a floor under the sun alone. `reflectance` takes the channel, and the directions to the
/// eye and the light.
fn check_floor(
    material: impl Fn(&Studio) -> Material,
    reflectance: impl Fn(usize, DVec3, DVec3) -> f64,
) {
    let (eye, sun) = (Vec3::new(0.0, 3.0, 2.0), Vec3::new(0.3, 0.7, -0.6).normalize());
    let mut studio = Studio::new(32, 32);
    studio.look_from(eye, Vec3::ZERO);
    add_sun(&mut studio, sun);
    studio
        .world
        .spawn((Transform::IDENTITY, AmbientLight { intensity: 0.0, ..Default::default() }));
    let floor = with(&studio, "floor", Mesh::Plane, material(&studio));
    studio.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(80.0)), floor));
    check(&studio.draw(), 2, |x, y| {
        let (to_eye, sun) =
            (-ray(eye, Vec3::ZERO, 32, x, y).normalize().as_dvec3(), sun.as_dvec3());
        encode([0, 1, 2].map(|channel| (reflectance(channel, to_eye, sun) * PI * sun.y).min(1.0)))
    });
}

#[test]
fn blinn_phong_has_its_highlight() {
    let (paint, gloss) = ([150, 90, 40, 255], [60, 80, 100, 255]);
    let shading = Shading::BlinnPhong { specular: color(gloss), shininess: 40.0 };
    check_floor(
        |_| Material { shading, color: color(paint), ..Default::default() },
        |channel, to_eye, to_light| {
            let lobe = (40.0 + 8.0) / 8.0 * (to_eye + to_light).normalize().y.powi(40);
            (decode(paint[channel]) + decode(gloss[channel]) * lobe) / PI
        },
    );
}

#[test]
fn metallic_roughness_follows_gltf_and_reads_its_map_as_numbers() {
    let paint = [220, 160, 60, 255];
    for metallic in [0.0, 1.0] {
        let material = |studio: &Studio| {
            let map = studio.texture("map", 1, &[[0, 170, 204, 255]]);
            let shading = Shading::MetallicRoughness { metallic, roughness: 0.9, map };
            Material { shading, color: color(paint), ..Default::default() }
        };
        check_floor(material, |channel, v, l| {
            let (metal, a2) = (f64::from(metallic) * 0.8, 0.6_f64.powi(4));
            let (h, base) = ((v + l).normalize(), decode(paint[channel]));
            let spread = a2 / (PI * (h.y * h.y * (a2 - 1.0) + 1.0).powi(2));
            let seen = |cosine: f64| 1.0 / (cosine + (a2 + (1.0 - a2) * cosine * cosine).sqrt());
            let f0 = 0.04 + (base - 0.04) * metal;
            let fresnel = f0 + (1.0 - f0) * (1.0 - v.dot(h)).powi(5);
            (1.0 - fresnel) * base * (1.0 - metal) / PI + fresnel * spread * seen(v.y) * seen(l.y)
        });
    }
}

#[test]
fn a_texture_stands_upright_on_each_side_of_a_cube_and_tiles() {
    let texels = [RED, GREEN, BLUE, [200, 100, 50, 0]];
    for quarter in 0..4 {
        let mut studio = Studio::new(8, 8);
        let texture = blocks(&studio, "four", &texels);
        let (tiling, offset) = (Vec2::new(2.0, 1.0), Vec2::new(0.5, 0.0));
        let wall = add_wall(
            &mut studio,
            Material { texture, tiling, offset, ..Material::unlit(Color::WHITE) },
        );
        let turn = Quat::from_rotation_y(quarter as f32 * std::f32::consts::FRAC_PI_2);
        *studio.world.get_mut(wall).unwrap() =
            rect(0, 0, 8, 8).with_scale(Vec3::splat(8.0)).with_rotation(turn);
        check(&studio.draw(), 1, |x, y| {
            let [r, g, b, _] = texels[((x / 2 + 1) % 2 + (1 - y / 4) * 2) as usize];
            [r, g, b, 255]
        });
    }
}

#[test]
fn emission_and_occlusion_come_from_their_maps() {
    let mut studio = Studio::new(8, 8);
    studio
        .world
        .spawn((Transform::IDENTITY, AmbientLight { intensity: 0.4, ..Default::default() }));
    let material = Material {
        emissive: color([255, 128, 0, 255]),
        emissive_strength: 0.5,
        emissive_map: blocks(&studio, "glow", &[BLACK, [188, 255, 255, 255]]),
        occlusion_map: blocks(&studio, "dirt", &[[51, 0, 0, 255], RED]),
        ..matte()
    };
    add_wall(&mut studio, material);
    let glowing = [0.4 + decode(188) / 2.0, 0.4 + decode(128) / 2.0, 0.4];
    check(&studio.draw(), 1, |x, _| encode(if x < 4 { [0.08; 3] } else { glowing }));
}

#[test]
fn a_normal_map_leans_the_same_way_with_tangents_and_without_from_any_side() {
    let (texel, sun) = ([190, 90, 230, 255], Vec3::new(0.5, -0.4, 0.7).normalize());
    let lean = Vec3::from([0, 1, 2].map(|axis| f32::from(texel[axis]) / 127.5 - 1.0));
    let scales =
        [[1.0; 3], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]];
    for (has_tangents, scale) in
        [false, true].into_iter().flat_map(|it| scales.map(|scale| (it, Vec3::from(scale))))
    {
        let corners = [[-4.0, -4.0, 0.0], [4.0, -4.0, 0.0], [4.0, 4.0, 0.0], [-4.0, 4.0, 0.0]];
        let mut part = MeshPart::from_triangles(
            corners.into(),
            vec![[0.0, 0.0, 1.0]; 4],
            vec![0, 1, 2, 0, 2, 3],
        );
        part.uvs = vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        part.tangents = vec![[1.0, 0.0, 0.0, 1.0]; 4 * usize::from(has_tangents)];
        let mut studio = Studio::new(8, 8);
        add_sun(&mut studio, sun);
        let model = studio.assets.add("square", Model::from_parts(vec![part]).unwrap());
        let material = Material {
            normal_map: studio.texture("bumps", 1, &[texel]),
            double_sided: true,
            ..matte()
        };
        let square = with(&studio, "bumpy", Mesh::Model { model, index: 0 }, material);
        studio.world.spawn((at(Vec3::new(4.0, 4.0, 0.0)).with_scale(scale), square));
        // The back of a surface has the opposite of its normal.
        let normal = (lean * scale * scale.z).normalize();
        check(&studio.draw(), 1, |_, _| encode([0.03 + f64::from(normal.dot(sun)); 3]));
    }
}

#[test]
fn a_mask_cuts_holes_that_show_and_pick_what_is_behind() {
    let mut studio = Studio::new(8, 8);
    let behind = studio.world.spawn((lifted(rect(0, 0, 8, 8), -5.0), plain(BLUE)));
    let texture = blocks(&studio, "holes", &[[255, 0, 0, 100], [255, 0, 0, 110]]);
    let alpha = Alpha::Mask { cutoff: 105.0 / 255.0 };
    let wall = add_wall(&mut studio, Material { texture, alpha, ..Material::unlit(Color::WHITE) });
    check(&studio.draw(), 0, |x, _| if x < 4 { BLUE } else { RED });
    assert_eq!([1, 6].map(|x| pick(&studio.world, x, 4).unwrap()), [Some(behind), Some(wall)]);
}

#[test]
fn a_replaced_material_or_texture_shows_at_once_and_a_missing_one_is_magenta() {
    let mut studio = Studio::new(8, 8);
    let texture = studio.texture("paint", 1, &[RED]);
    let material = Material { texture, ..Material::unlit(Color::WHITE) };
    let wall = add_wall(&mut studio, material.clone());
    check(&studio.draw(), 0, |_, _| RED);
    studio.texture("paint", 1, &[GREEN]);
    check(&studio.draw(), 0, |_, _| GREEN);

    let reference = studio.world.get::<MeshRenderer>(wall).unwrap().material;
    let color = Color::rgba(1.0, 1.0, 1.0, 0.25);
    studio.assets.replace(reference, Material { alpha: Alpha::Blend, color, ..material });
    check(&studio.draw(), 1, |_, _| encode([0.0, 0.25, 0.0]));
    studio.world.get_mut::<MeshRenderer>(wall).unwrap().material =
        studio.assets.id_of("gone.material").into();
    check(&studio.draw(), 0, |_, _| [255, 0, 255, 255]);
}
