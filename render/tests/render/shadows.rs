//! Shadows against rays traced on the CPU, and when their maps are redrawn.

use filbert::scene::{
    AmbientLight, Camera, DirectionalLight, LightSettings, Mesh, MeshRenderer, PointLight,
    Projection, SpotLight, Time, Transform, Viewport,
};
use filbert_assets::{Alpha, Material, Shader};
use filbert_ecs::Entity;
use filbert_render::{MeshSource, MeshWriter, add_mesh_source};
use glam::{Affine3A, Quat, Vec3};

use crate::studio::*;

const SIDE: u32 = 48;
/// Whatever a light reaches is brighter than white, and all else is black.
const GLARE: f32 = 1e5;

fn dark_studio() -> Studio {
    let mut studio = Studio::new(SIDE, SIDE);
    studio.world.spawn((AmbientLight { intensity: 0.0, ..Default::default() },));
    studio
}

/// A square, as [`hit`] takes it.
fn square(centre: Vec3, normal: Vec3, side: f32) -> Transform {
    let rotation = Quat::from_rotation_arc(Vec3::Z, normal.normalize());
    Transform { rotation, scale: Vec3::splat(side), ..at(centre) }
}

fn as_plane(square: Transform) -> Transform {
    Transform { rotation: square.rotation * Quat::from_rotation_arc(Vec3::Y, Vec3::Z), ..square }
}

fn add(studio: &mut Studio, square: Transform) -> Entity {
    studio.world.spawn((as_plane(square), solid(Mesh::Plane)))
}

fn bulb(paint: Rgba, range: f32) -> PointLight {
    PointLight { color: color(paint), intensity: GLARE, range, ..Default::default() }
}

/// A wall, something between it and the light, and a camera that looks at the wall.
struct Set {
    wall: Transform,
    blocker: Transform,
    eye: Vec3,
    target: Vec3,
}

impl Set {
    /// Whether a pixel's piece of wall sees `light`. `None` in the soft edge, or off the wall.
    fn is_lit(&self, light: Vec3, x: u32, y: u32) -> Option<bool> {
        let ray = ray(self.eye, self.target, SIDE, x, y);
        let (distance, on_wall) = hit(&self.wall, self.eye, ray);
        let (nearer, on_blocker) = hit(&self.blocker, self.eye, ray);
        let point = self.eye + ray * distance;
        let (_, in_shadow) = hit(&self.blocker, point, (light - point).normalize());
        let is_hidden = on_blocker > -0.02 && nearer < distance;
        (on_wall > 0.01 && !is_hidden && in_shadow.abs() > 0.08).then_some(in_shadow < 0.0)
    }

    #[track_caller]
    fn check(&self, studio: &mut Studio, light: Vec3) {
        studio.look_from(self.eye, self.target);
        check(&studio.draw(), 0, |x, y| {
            self.is_lit(light, x, y).map(|lit| if lit { WHITE } else { BLACK })
        });
        let pixels = (0..SIDE * SIDE).map(|i| self.is_lit(light, i % SIDE, i / SIDE));
        assert!(pixels.filter(|&lit| lit == Some(false)).count() > 20, "the shadow is out of view");
    }

    /// A floor under a slanted square.
    fn yard(studio: &mut Studio) -> (Self, Entity) {
        let wall = square(Vec3::ZERO, Vec3::Y, 60.0);
        let blocker = square(Vec3::new(0.4, 2.0, -0.3), Vec3::new(0.2, 1.0, 0.3), 1.5);
        add(studio, wall);
        (
            Self { wall, blocker, eye: Vec3::new(0.0, 1.8, 0.9), target: Vec3::ZERO },
            add(studio, blocker),
        )
    }
}

#[test]
fn a_point_light_casts_the_right_shadow_in_each_of_six_directions() {
    let mut studio = dark_studio();
    let light = Vec3::new(3.0, -2.0, 1.0);
    studio.world.spawn((at(light), bulb(WHITE, 50.0)));
    for direction in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        // Off centre, so that a mirrored map would show, and seen past the seams with other faces.
        let (across, up) = direction.any_orthonormal_pair();
        let set = Set {
            wall: square(light + direction * 3.0, -direction, 30.0),
            blocker: square(light + direction + across * 0.7 + up * 0.2, -direction, 0.8),
            eye: light + direction * 0.2 - across * 0.3,
            target: light + direction * 3.0 + across * 0.3,
        };
        let props = [set.wall, set.blocker].map(|square| add(&mut studio, square));
        set.check(&mut studio, light);
        props.into_iter().for_each(|prop| studio.world.despawn(prop).unwrap());
    }
}

#[test]
fn a_spot_light_casts_the_right_shadow_narrow_or_wide() {
    for (outer_angle, maps) in [(1.0, 1), (1.5, 6)] {
        let mut studio = dark_studio();
        let (set, _) = Set::yard(&mut studio);
        let light = Vec3::new(1.0, 9.0, -1.0);
        let spot = SpotLight {
            intensity: GLARE,
            range: 99.0,
            inner_angle: 0.99,
            outer_angle,
            ..Default::default()
        };
        studio.world.spawn((aimed(light, Vec3::new(-0.1, -1.0, -0.2)), spot));
        set.check(&mut studio, light);
        assert_eq!(studio.stats().shadow_maps, maps);
    }
}

fn sun(studio: &mut Studio, toward: Vec3, shadow_distance: f32) -> Entity {
    let sun = DirectionalLight { intensity: GLARE, shadow_distance, ..Default::default() };
    studio.world.spawn((aimed(Vec3::ZERO, -toward), sun))
}

#[test]
fn a_directional_shadow_is_right_in_every_cascade_however_high_its_cause() {
    let toward = Vec3::new(0.3, 1.0, -0.2);
    // The shorter the distance, the later the cascade that the shadow falls in.
    for (shadow_distance, height) in [(60.0, 0.0), (14.0, 0.0), (7.0, 500.0), (3.5, 0.0)] {
        let mut studio = dark_studio();
        let (mut set, blocker) = Set::yard(&mut studio);
        set.blocker.translation += toward * height;
        *studio.world.get_mut(blocker).unwrap() = as_plane(set.blocker);
        sun(&mut studio, toward, shadow_distance);
        set.check(&mut studio, toward * 1e6);
    }
}

#[test]
fn a_surface_does_not_shadow_itself_even_in_grazing_light() {
    let mut studio = dark_studio();
    add(&mut studio, square(Vec3::ZERO, Vec3::Y, 60.0));
    studio.look_from(Vec3::new(0.0, 3.0, 1.0), Vec3::ZERO);
    let spawn = |studio: &mut Studio, height: f32| {
        let position = Vec3::new(6.0, height, 4.0);
        let lamp = PointLight { intensity: 90.0 / height, ..bulb(RED, 40.0) };
        let sun = DirectionalLight { color: color(GREEN), intensity: 2.0, ..Default::default() };
        studio.world.spawn((aimed(position, -position), lamp, sun))
    };
    for height in [0.3, 2.0, 9.0] {
        let lights = spawn(&mut studio, height);
        let shadowed = studio.draw();
        assert_eq!(studio.stats().shadow_maps, 6 + 4);
        studio.world.get_mut::<PointLight>(lights).unwrap().shadows = false;
        studio.world.get_mut::<DirectionalLight>(lights).unwrap().shadows = false;
        check(&studio.draw(), 2, |x, y| shadowed.pixel(x, SIDE - 1 - y));
        studio.world.despawn(lights).unwrap();
    }
}

#[test]
fn the_edge_of_a_shadow_is_a_ramp() {
    let mut studio = dark_studio();
    add(&mut studio, square(Vec3::ZERO, Vec3::Z, 9.0));
    add(&mut studio, square(Vec3::new(-1.0, 0.0, 2.0), Vec3::Z, 2.0));
    studio.world.spawn((at(Vec3::Z * 4.0), PointLight::default()));
    let lens = Projection::Orthographic { height: 0.15, near: -1.0, far: 1.0 };
    studio.look(Affine3A::IDENTITY, lens);
    let picture = studio.draw();
    let mut row: Vec<_> = (0..SIDE).map(|x| picture.pixel(x, SIDE / 2)[0]).collect();
    row.dedup();
    assert!(row.is_sorted() && row[0] == 0 && row.len() > 12, "{row:?}");
}

#[test]
fn a_map_is_redrawn_only_when_something_in_its_reach_changes() {
    let mut studio = dark_studio();
    let (mut set, blocker) = Set::yard(&mut studio);
    let mut light = Vec3::new(0.5, 7.0, -0.5);
    let lamp = studio.world.spawn((at(light), bulb(WHITE, 40.0)));
    let distant = add(&mut studio, square(Vec3::X * 60.0, Vec3::Y, 1.0));
    let redrawn = |studio: &mut Studio, set: &Set, light| {
        set.check(studio, light);
        studio.stats().shadow_maps
    };
    assert_eq!(redrawn(&mut studio, &set, light), 6);
    assert_eq!(redrawn(&mut studio, &set, light), 0, "at rest");

    set.eye.x += 0.2;
    studio.world.get_mut::<PointLight>(lamp).unwrap().intensity *= 2.0;
    studio.world.get_mut::<Transform>(distant).unwrap().translation.y += 1.0;
    assert_eq!(redrawn(&mut studio, &set, light), 0, "nothing that the maps show");

    set.blocker.translation.x -= 0.6;
    *studio.world.get_mut(blocker).unwrap() = as_plane(set.blocker);
    assert_eq!(redrawn(&mut studio, &set, light), 1, "the face that looks down");

    light.x += 1.0;
    *studio.world.get_mut(lamp).unwrap() = at(light);
    assert_eq!(redrawn(&mut studio, &set, light), 6);

    let shadowed = studio.draw();
    studio.world.get_mut::<Transform>(blocker).unwrap().translation.y += 99.0;
    let is_floor = |x, y| set.is_lit(light, x, y).map(|_| WHITE);
    check(&studio.draw(), 0, is_floor);
    *studio.world.get_mut(blocker).unwrap() = as_plane(set.blocker);
    assert_eq!(studio.draw(), shadowed);
    studio.world.despawn(blocker).unwrap();
    check(&studio.draw(), 0, is_floor);
}

#[test]
fn past_the_limit_the_nearest_lights_keep_their_shadows_and_all_shine() {
    let mut studio = dark_studio();
    let (set, _) = Set::yard(&mut studio);
    studio.look_from(set.eye, set.target);
    // There is one light for each channel. Green is nearest to the camera, and red farthest.
    let lights = [Vec3::new(-1.0, 9.0, 0.0), Vec3::new(1.0, 7.0, -1.0), Vec3::new(0.0, 8.0, -2.0)];
    for (light, paint) in lights.into_iter().zip([RED, GREEN, BLUE]) {
        studio.world.spawn((at(light), bulb(paint, 60.0)));
    }
    // This light is out of view, so it must not take another light's shadow maps.
    studio.world.spawn((at(set.eye + Vec3::Z), bulb(WHITE, 0.1)));
    for limit in [0, 3, 2, 1] {
        studio.world.resource_mut::<LightSettings>().unwrap().shadowed_lights = limit;
        check(&studio.draw(), 0, |x, y| {
            let mut pixel = WHITE;
            for (channel, rank) in [2, 0, 1].into_iter().enumerate() {
                pixel[channel] *= u8::from(set.is_lit(lights[channel], x, y)? || rank >= limit);
            }
            Some(pixel)
        });
    }
}

#[test]
fn each_camera_has_cascades_of_its_own() {
    let mut studio = dark_studio();
    studio.output().camera = None;
    sun(&mut studio, Vec3::new(1.0, 0.0, 1.0), 5.0);
    let projection = Projection::Orthographic { height: 4.0, near: -1.0, far: 1.0 };
    for (y, place) in [(0.0, Vec3::ZERO), (0.5, Vec3::Y * 300.0)] {
        let viewport = Viewport { x: 0.0, y, width: 1.0, height: 0.5 };
        studio.world.spawn((at(place), Camera { projection, viewport, ..Default::default() }));
        add(&mut studio, square(place, Vec3::Z, 20.0));
        // Its shadow covers the left half of the view.
        add(&mut studio, square(place + Vec3::new(-2.0, 0.0, 3.0), Vec3::Z, 10.0));
    }
    let expected = |x: u32| if x < SIDE / 2 { BLACK } else { WHITE };
    check(&studio.draw(), 0, |x, _| (x.abs_diff(SIDE / 2) > 1).then(|| expected(x)));
}

#[test]
fn a_mesh_can_decline_to_cast_shadows_or_to_receive_them() {
    let mut studio = dark_studio();
    let (set, blocker) = Set::yard(&mut studio);
    let light = Vec3::Y * 7.0;
    studio.world.spawn((at(light), bulb(WHITE, 40.0)));
    set.check(&mut studio, light);
    let is_floor = |x, y| set.is_lit(light, x, y).map(|_| WHITE);
    studio.world.get_mut::<MeshRenderer>(blocker).unwrap().casts_shadows = false;
    check(&studio.draw(), 0, is_floor);
    studio.world.get_mut::<MeshRenderer>(blocker).unwrap().casts_shadows = true;
    set.check(&mut studio, light);
    let rug = MeshRenderer { receives_shadows: false, ..solid(Mesh::Plane) };
    studio.world.spawn((as_plane(square(Vec3::Y * 0.001, Vec3::Y, 60.0)), rug));
    check(&studio.draw(), 0, is_floor);
}

#[test]
fn a_shadow_follows_the_material_s_mask_and_shader() {
    let mut studio = dark_studio();
    let (set, blocker) = Set::yard(&mut studio);
    let light = Vec3::Y * 7.0;
    studio.world.spawn((at(light), bulb(WHITE, 40.0)));
    let sink = "fn displace(vertex: Vertex) -> Vertex {
        var out = vertex;
        out.position.y -= time() * 50.0;
        return out;
    }";
    let shader = studio.assets.add("sink", Shader::new("sink", sink));
    let texture = studio.texture("veil", 1, &[[255, 255, 255, 100]]);
    let of = |alpha| Material { alpha, texture, ..Default::default() };
    for (material, casts) in [
        (of(Alpha::Opaque), true),
        (of(Alpha::Mask { cutoff: 0.5 }), false),
        (of(Alpha::Mask { cutoff: 0.3 }), true),
        (of(Alpha::Blend), false),
        (Material { shader, ..Default::default() }, true),
    ] {
        let material = studio.assets.add("blocker", material);
        studio.world.get_mut::<MeshRenderer>(blocker).unwrap().material = material;
        match casts {
            true => set.check(&mut studio, light),
            false => check(&studio.draw(), 0, |x, y| set.is_lit(light, x, y).map(|_| WHITE)),
        }
    }
    studio.world.resource_mut::<Time>().unwrap().begin_frame(0.1);
    check(&studio.draw(), 0, |x, y| set.is_lit(light, x, y).map(|_| WHITE));
}

#[test]
fn the_pieces_of_a_mesh_source_cast_shadows_until_they_go() {
    struct Awning(Affine3A);

    impl MeshSource for Awning {
        const NAME: &'static str = "awnings";

        fn write(&self, meshes: &mut MeshWriter<'_>) {
            meshes.mesh(&solid(Mesh::Plane), self.0);
        }
    }

    let mut studio = dark_studio();
    add_mesh_source::<Awning>(&mut studio.schedule);
    let (set, blocker) = Set::yard(&mut studio);
    let light = Vec3::Y * 7.0;
    studio.world.spawn((at(light), bulb(WHITE, 40.0)));
    studio.world.despawn(blocker).unwrap();
    let awning = studio.world.spawn((at(Vec3::ZERO), Awning(as_plane(set.blocker).matrix())));
    set.check(&mut studio, light);
    studio.world.despawn(awning).unwrap();
    check(&studio.draw(), 0, |x, y| set.is_lit(light, x, y).map(|_| WHITE));
}
