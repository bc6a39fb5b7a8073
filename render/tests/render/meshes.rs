//! Shapes against traced rays; culling, instancing, order and picking.

use std::fs;

use filbert::scene::{
    AssetRef, Color, DirectionalLight, Keep, Mesh, MeshRenderer, SceneWorld, Transform, kind,
};
use filbert_assets::model::{MeshPart, Model};
use filbert_assets::{Alpha, Assets, Material, Project, Scene, Shading};
use filbert_render::{MeshSource, MeshWriter, add_mesh_source, pick};
use glam::{Quat, Vec3};

use crate::studio::*;

pub fn with(studio: &Studio, name: &str, mesh: Mesh, material: Material) -> MeshRenderer {
    MeshRenderer { material: studio.assets.add(name, material), ..MeshRenderer::new(mesh) }
}

/// A white light that comes from `direction`, and fully lights what faces it.
pub fn add_sun(studio: &mut Studio, direction: Vec3) {
    let turned = Transform::IDENTITY.with_rotation(Quat::from_rotation_arc(Vec3::Z, direction));
    studio.world.spawn((turned, DirectionalLight { shadows: false, ..Default::default() }));
}

/// Gives the studio the assets of a new, empty project.
pub fn open_project(studio: &mut Studio) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    studio.assets = Assets::new(Project::create(folder.path(), "Test").unwrap());
    filbert_assets::install(&mut studio.world, &mut studio.schedule, studio.assets.clone());
    folder
}

/// The normal where a ray first meets a shape, and how far from any edge of the shape that is.
type Tracer = fn(Vec3, Vec3) -> (Option<Vec3>, f32);

/// Where a ray enters the ball one unit across, and how far inside its outline it passes.
fn enter(origin: Vec3, ray: Vec3) -> (f32, f32) {
    let closest = -origin.dot(ray) / ray.length_squared();
    let miss = (origin + ray * closest).length();
    (closest - ((0.25 - miss * miss) / ray.length_squared()).sqrt(), 0.5 - miss)
}

fn trace_sphere(origin: Vec3, ray: Vec3) -> (Option<Vec3>, f32) {
    let (distance, inside) = enter(origin, ray);
    ((inside > 0.0).then(|| origin + ray * distance), inside.abs())
}

fn trace_cylinder(origin: Vec3, ray: Vec3) -> (Option<Vec3>, f32) {
    let (distance, inside) = enter(origin.with_y(0.0), ray.with_y(0.0));
    let (on_side, up) = (origin + ray * distance, origin.y.signum());
    let past_cap = (origin + ray * (up / 2.0 - origin.y) / ray.y).with_y(0.0).length() - 0.5;
    let normal = match () {
        () if past_cap < 0.0 && origin.y.abs() > 0.5 => Some(Vec3::Y * up),
        () => (on_side.y.abs() < 0.5).then_some(on_side.with_y(0.0)),
    };
    (normal, inside.abs().min(past_cap.abs()).min((on_side.y.abs() - 0.5).abs()))
}

#[test]
fn normals_and_winding_hold_under_stretch_shear_and_mirroring() {
    let (eye, sun) = (Vec3::new(1.0, 1.6, 2.0), Vec3::new(1.0, 2.0, 2.0) / 3.0);
    let shapes: [(_, Tracer); 2] = [(Mesh::Sphere, trace_sphere), (Mesh::Cylinder, trace_cylinder)];
    let scales = [[2.0, 2.0, 2.0], [3.0, 1.2, 2.0], [-3.0, 1.2, 2.0], [-2.0, -2.0, 1.5], [-2.0; 3]];
    for ((mesh, trace), scale) in shapes.into_iter().flat_map(|it| scales.map(|scale| (it, scale)))
    {
        let mut studio = Studio::new(48, 48);
        studio.look_from(eye, Vec3::ZERO);
        add_sun(&mut studio, sun);
        let shading = Shading::BlinnPhong { specular: Color::BLACK, shininess: 1.0 };
        let one_sided = with(&studio, "matte", mesh, Material { shading, ..Default::default() });
        let outer = Transform::IDENTITY.with_scale(scale.into());
        let inner = Transform::IDENTITY.with_rotation(Quat::from_rotation_z(0.5));
        let (parent, child) =
            (studio.world.spawn((outer,)), studio.world.spawn((inner, one_sided)));
        studio.world.set_parent(child, Some(parent), Keep::Local).unwrap();

        let inverse = (outer.matrix() * inner.matrix()).inverse();
        check(&studio.draw(), 6, |x, y| {
            let ray = inverse.transform_vector3(ray(eye, Vec3::ZERO, 48, x, y));
            let (normal, margin) = trace(inverse.transform_point3(eye), ray);
            let light = normal.map_or(0.0, |normal| {
                0.03 + (inverse.matrix3.transpose() * normal).normalize().dot(sun).max(0.0)
            });
            // Next to darkness, a small error in the normal is a large one in sRGB.
            (margin > 0.03 && (light == 0.0 || light > 0.12)).then(|| encode([f64::from(light); 3]))
        });
    }
}

#[test]
fn only_what_is_in_view_is_drawn_with_one_call_for_each_material() {
    let mut studio = Studio::new(32, 32);
    let paint = |index: i32| [30 * (index.rem_euclid(8) as u8 + 1), 0, 255, 255];
    let materials: Vec<_> = (0..8)
        .map(|it| with(&studio, &it.to_string(), Mesh::Cube, Material::unlit(color(paint(it)))))
        .collect();
    let mut cubes = Vec::new();
    for (x, y) in (-60..68).flat_map(|x| (-40..48).map(move |y| (x, y))) {
        let place = at(Vec3::new(x as f32 * 4.0 + 2.0, y as f32 * 4.0 + 2.0, 0.0));
        let renderer = materials[i32::rem_euclid(x + y, 8) as usize];
        cubes.push(studio.world.spawn((place.with_scale(Vec3::splat(3.9)), renderer)));
    }
    for z in [-103.0, 103.0] {
        studio.world.spawn((lifted(rect(0, 0, 32, 32), z), MeshRenderer::default()));
    }
    for shift in [0, 3] {
        for &cube in &cubes {
            studio.world.get_mut::<Transform>(cube).unwrap().translation.x += shift as f32 * 4.0;
        }
        check(&studio.draw(), 1, |x, y| paint((x / 4 + y / 4) as i32 - shift));
        let stats = studio.stats();
        assert_eq!((stats.meshes, stats.meshes_in_view, stats.draw_calls), (128 * 88 + 2, 64, 8));
    }
    studio.draw();
    assert_eq!(studio.stats().uploaded_bytes, 0);
    studio.world.get_mut::<Transform>(cubes[0]).unwrap().translation.x -= 1.0;
    studio.draw();
    assert_eq!(studio.stats().uploaded_bytes, 4096);
}

fn square(left: f32, color: [f32; 4]) -> MeshPart {
    let corners = [[0.0, 0.0], [4.0, 0.0], [4.0, 8.0], [0.0, 8.0]].map(|[x, y]| [left + x, y, 0.0]);
    let mut part = MeshPart::from_triangles(corners.into(), Vec::new(), vec![0, 1, 2, 0, 2, 3]);
    part.colors = vec![color; 4];
    part
}

#[test]
fn a_model_far_from_its_origin_shows_each_part_with_its_vertex_colours() {
    let mut studio = Studio::new(8, 8);
    let parts = vec![square(500.0, [1.0, 0.2, 0.0, 1.0]), square(504.0, [0.0, 0.5, 1.0, 1.0])];
    let model = studio.assets.add("pair", Model::from_parts(parts).unwrap());
    let white =
        with(&studio, "white", Mesh::Model { model, index: 0 }, Material::unlit(Color::WHITE));
    studio.world.spawn((at(Vec3::X * -500.0), white));
    let absent = Mesh::Model { model, index: 1 };
    studio.world.spawn((at(Vec3::ZERO), MeshRenderer::new(absent)));
    check(&studio.draw(), 1, |x, _| encode(if x < 4 { [1.0, 0.2, 0.0] } else { [0.0, 0.5, 1.0] }));
    assert_eq!(studio.stats().draw_calls, 2);
}

#[test]
fn a_model_is_placed_as_a_prefab_with_its_materials_and_follows_its_file() {
    let mut studio = Studio::new(8, 8);
    let folder = open_project(&mut studio);
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let obj = |split: f32| {
        format!(
            "mtllib a.mtl\nv 0 0 0\nv {split} 0 0\nv 4 0 0\nv 0 4 0\nv {split} 4 0\nv 4 4 0\n\
             usemtl red\nf 1 2 5 4\nusemtl blue\nf 2 3 6 5\n"
        )
    };
    write("a.mtl", "newmtl red\nKd 0 0 0\nKe 1 0 0\nnewmtl blue\nKd 0 0 0\nKe 0 0 1\n");
    write("a.obj", &obj(1.0));
    let text =
        r#"filbert scene 2 entity 1 from asset("a.obj") { Transform: { scale: [2, 2, 2] } } end"#;
    Scene::from_text(text).unwrap().spawn(&mut studio.world).unwrap();
    check(&studio.draw(), 0, |x, _| if x < 2 { RED } else { BLUE });

    write("a.obj", &obj(2.5));
    studio.assets.refresh();
    filbert_assets::begin_frame(&mut studio.world);
    check(&studio.draw(), 0, |x, _| if x < 5 { RED } else { BLUE });
}

#[test]
fn blended_meshes_and_sprites_mix_from_back_to_front_in_any_order_of_spawning() {
    let layers: [Rgba; 5] =
        [[255, 0, 0, 128], [0, 255, 0, 100], [0, 0, 255, 90], [255, 255, 0, 60], [0, 255, 255, 70]];
    for order in [[0, 1, 2, 3, 4], [4, 2, 0, 3, 1]] {
        let mut studio = Studio::new(8, 8);
        let glass = Material { alpha: Alpha::Blend, ..Material::unlit(Color::WHITE) };
        let glass = with(&studio, "glass", Mesh::Cube, glass);
        let wall = with(&studio, "wall", Mesh::Cube, Material::unlit(Color::WHITE));
        let wall = studio.world.spawn((lifted(rect(0, 0, 4, 8), 3.0), wall));
        let mut entities = [wall; 5];
        for index in order {
            let place = lifted(rect(0, 0, 8, 8), index as f32 * 2.0);
            entities[index] = match index % 3 {
                0 => studio.world.spawn((place, plain(layers[index]))),
                _ => studio
                    .world
                    .spawn((place, MeshRenderer { color: color(layers[index]), ..glass })),
            };
        }
        check(&studio.draw(), 2, |x, _| {
            let (behind, first) = if x < 4 { (WHITE, 2) } else { (BLACK, 0) };
            layers[first..].iter().fold(behind, |below, &layer| over(layer, below))
        });
        assert_eq!(pick(&studio.world, 6, 4).unwrap(), Some(entities[4]));
        studio.world.get_mut::<MeshRenderer>(entities[4]).unwrap().color.a = 0.05;
        studio.draw();
        assert_eq!(pick(&studio.world, 6, 4).unwrap(), Some(entities[3]));
    }
}

struct Posts(u32, AssetRef<kind::Material>);

impl MeshSource for Posts {
    const NAME: &'static str = "posts";

    fn write(&self, meshes: &mut MeshWriter<'_>) {
        let post = MeshRenderer { material: self.1, ..Default::default() };
        (0..self.0).for_each(|it| meshes.mesh(&post, rect(it * 2, 0, 1, 4).matrix()));
    }
}

#[test]
fn a_source_s_meshes_are_culled_instanced_and_picked_as_their_owner() {
    let mut studio = Studio::new(16, 8);
    add_mesh_source::<Posts>(&mut studio.schedule);
    let [red, green] = [("red", RED), ("green", GREEN)]
        .map(|(name, paint)| studio.assets.add(name, Material::unlit(color(paint))));
    let low = studio.world.spawn((at(Vec3::ZERO), Posts(1000, red)));
    let high = studio.world.spawn((at(Vec3::new(0.5, 4.0, 0.0) + Vec3::X / 2.0), Posts(2, green)));
    let expected = |has_low: bool, high_posts: u32| {
        move |x: u32, y: u32| match (x % 2, y < 4) {
            (0, true) if has_low => RED,
            (1, false) if x / 2 < high_posts => GREEN,
            _ => BLACK,
        }
    };
    check(&studio.draw(), 0, expected(true, 2));
    assert_eq!(studio.stats().draw_calls, 2);
    assert!(studio.stats().meshes_in_view <= 11);
    assert_eq!(
        [(2, 6), (3, 1), (5, 1)].map(|(x, y)| pick(&studio.world, x, y).unwrap()),
        [Some(low), Some(high), None]
    );

    studio.world.get_mut::<Posts>(high).unwrap().0 = 5;
    studio.world.despawn(low).unwrap();
    check(&studio.draw(), 0, expected(false, 5));
    studio.draw();
    assert_eq!(studio.stats().uploaded_bytes, 0);
}
