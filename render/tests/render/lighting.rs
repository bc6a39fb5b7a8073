//! Meshes against the shading equation.

use std::f64::consts::PI;

use filbert::scene::{
    AmbientLight, Camera, DirectionalLight, LightSettings, Mesh, MeshRenderer, PointLight,
    Projection, SpotLight, Transform, Viewport,
};
use glam::{DVec3, Quat, Vec3};

use crate::studio::*;

const ALBEDO: Rgba = [230, 180, 120, 255];
const EYE: Vec3 = Vec3::new(1.5, 2.0, 2.5);

#[derive(Clone, Copy)]
struct Lamp {
    position: Vec3,
    paint: Rgba,
    intensity: f32,
    range: f32,
}

const LAMPS: [Lamp; 2] = [
    Lamp { position: Vec3::new(1.0, 2.0, 3.0), paint: WHITE, intensity: 15.0, range: 20.0 },
    Lamp {
        position: Vec3::new(2.5, 1.0, 0.0),
        paint: [40, 90, 255, 255],
        intensity: 9.0,
        range: 3.0,
    },
];

fn shade(point: Vec3, normal: Vec3, lamps: &[Lamp]) -> Rgba {
    encode([0, 1, 2].map(|channel| {
        let from_lamp = |lamp: &Lamp| {
            let offset = (lamp.position - point).as_dvec3();
            let window = (1.0 - (offset.length() / f64::from(lamp.range)).powi(4)).max(0.0);
            let cosine = offset.normalize().dot(normal.as_dvec3()).max(0.0);
            let candela = decode(lamp.paint[channel]) * f64::from(lamp.intensity);
            candela * window * cosine / offset.length_squared()
        };
        decode(ALBEDO[channel]) * (0.03 + lamps.iter().map(from_lamp).sum::<f64>() / PI)
    }))
}

fn studio_with(mesh: Mesh, transform: Transform) -> Studio {
    let mut studio = Studio::new(40, 40);
    studio.look_from(EYE, Vec3::ZERO);
    studio
        .world
        .spawn((transform, MeshRenderer { mesh, color: color(ALBEDO), ..Default::default() }));
    studio
}

fn add_lamps(studio: &mut Studio, lamps: &[Lamp]) -> Vec<filbert_ecs::Entity> {
    let spawn = |&Lamp { position, paint, intensity, range }| {
        studio.world.spawn((
            at(position),
            PointLight { color: color(paint), intensity, range, shadows: false },
        ))
    };
    lamps.iter().map(spawn).collect()
}

/// Traces the nearest of some square faces, each lit on the side that the eye sees.
fn check_faces(studio: &mut Studio, faces: &[Transform], lamps: &[Lamp]) {
    check(&studio.draw(), 2, |x, y| {
        let ray = ray(EYE, Vec3::ZERO, 40, x, y);
        let hits = faces.iter().map(|face| (hit(face, EYE, ray), face.rotation * Vec3::Z));
        let nearest = hits.filter(|hit| hit.0.1 > -0.01).min_by(|a, b| a.0.0.total_cmp(&b.0.0));
        let Some(((distance, inside), normal)) = nearest else { return Some(BLACK) };
        let normal = normal * -normal.dot(ray).signum();
        (inside > 0.01).then(|| shade(EYE + ray * distance, normal, lamps))
    });
}

fn floor() -> (Studio, [Transform; 1]) {
    let transform = Transform { scale: Vec3::splat(7.0), ..Default::default() };
    let face = Transform { rotation: Quat::from_rotation_arc(Vec3::Z, Vec3::Y), ..transform };
    (studio_with(Mesh::Plane, transform), [face])
}

#[test]
fn a_plane_follows_the_shading_equation_as_a_light_moves() {
    let (mut studio, faces) = floor();
    let mut lamps = LAMPS;
    let entities = add_lamps(&mut studio, &lamps);
    check_faces(&mut studio, &faces, &lamps);
    lamps[1].position.x = -1.0;
    *studio.world.get_mut(entities[1]).unwrap() = at(lamps[1].position);
    check_faces(&mut studio, &faces, &lamps);
    let stats = studio.stats();
    assert_eq!((stats.meshes, stats.lights, stats.draw_calls), (1, 2, 1));
}

#[test]
fn a_cube_is_lit_right_when_turned_stretched_and_mirrored() {
    let (rotation, size) =
        (Quat::from_rotation_y(-0.2) * Quat::from_rotation_x(0.2), Vec3::new(2.4, 1.2, 1.8));
    let turns = [
        (Quat::IDENTITY, size),
        (Quat::from_rotation_arc(Vec3::Z, Vec3::X), Vec3::new(size.z, size.y, size.x)),
        (Quat::from_rotation_arc(Vec3::Z, Vec3::Y), Vec3::new(size.x, size.z, size.y)),
    ];
    let faces = turns.map(|(turn, scale)| {
        let rotation = rotation * turn;
        Transform { translation: rotation * Vec3::Z * scale.z / 2.0, rotation, scale }
    });
    // Mirroring brings each of the six faces into view.
    for mirror in [Vec3::ONE, Vec3::NEG_ONE, Vec3::new(-1.0, 1.0, -1.0)] {
        let transform = Transform { rotation, scale: size * mirror, ..Default::default() };
        let mut studio = studio_with(Mesh::Cube, transform);
        add_lamps(&mut studio, &LAMPS);
        check_faces(&mut studio, &faces, &LAMPS);
    }
}

#[test]
fn every_light_counts_on_both_sides_of_the_uniform_limit() {
    let (mut studio, faces) = floor();
    for limit in [LightSettings::default().uniform_lights, 3] {
        studio.world.resource_mut::<LightSettings>().unwrap().uniform_lights = limit;
        for count in [0, limit, limit + 1, 1] {
            // The last light is by far the brightest, so losing it would show.
            let mut lamps = vec![Lamp { intensity: 0.1, ..LAMPS[0] }; count as usize];
            if let Some(last) = lamps.last_mut() {
                *last = LAMPS[1];
            }
            let entities = add_lamps(&mut studio, &lamps);
            check_faces(&mut studio, &faces, &lamps);
            assert_eq!(studio.stats().lights, count);
            entities.into_iter().for_each(|entity| studio.world.despawn(entity).unwrap());
        }
    }
}

/// More lights than one word of a cluster's summary covers, all just above the floor.
fn swarm() -> Vec<Lamp> {
    let lamp = |i: u16| {
        let [x, y, z, range] =
            [0.754_877, 0.438_283, 0.569_840, 0.236_068].map(|step| f32::from(i) * step % 1.0);
        Lamp {
            position: Vec3::new(x * 8.0 - 4.0, 0.15 + y * 0.2, z * 8.0 - 4.0),
            paint: [RED, GREEN, BLUE][usize::from(i % 3)],
            intensity: 0.05,
            range: 0.3 + range * 0.4,
        }
    };
    (0..1100).map(lamp).collect()
}

#[test]
fn a_swarm_of_lights_follows_the_shading_equation() {
    let (mut studio, faces) = floor();
    add_lamps(&mut studio, &swarm());
    check_faces(&mut studio, &faces, &swarm());
}

#[test]
fn clusters_lose_no_light_from_any_kind_of_camera() {
    let mut studio = Studio::new(200, 140);
    studio.output().camera = None;
    for (mesh, scale) in [(Mesh::Plane, 9.0), (Mesh::Cube, 0.6)] {
        studio.world.spawn((at(Vec3::ZERO).with_scale(Vec3::splat(scale)), solid(mesh)));
    }
    add_lamps(&mut studio, &swarm());
    add_lamps(&mut studio, &[Lamp { range: f32::INFINITY, intensity: 1.0, ..LAMPS[0] }]);
    let wide = Projection::Perspective { fov_y: 2.0, near: 0.01, far: f32::INFINITY };
    let flat = Projection::Orthographic { height: 4.0, near: -5.0, far: 9.0 };
    let cameras = [
        (wide, Vec3::new(1.0, 0.3, 1.0), Vec3::ONE),
        (flat, EYE, Vec3::ONE),
        (wide, EYE, Vec3::new(0.2, -0.3, 0.5)),
        (flat, EYE, Vec3::new(0.7, 1.5, 3.0)),
    ];
    for (i, (projection, eye, scale)) in (0_u8..).zip(cameras) {
        let (x, y) = (f32::from(i % 2) / 2.0, f32::from(i / 2) / 2.0);
        let viewport = Viewport { x, y, width: 0.5, height: 0.5 };
        let camera =
            Camera { projection, viewport, clear_color: color(BLACK), ..Default::default() };
        studio.world.spawn((aimed(eye, -eye).with_scale(scale), camera));
    }
    let clustered = studio.draw();
    studio.world.resource_mut::<LightSettings>().unwrap().clustering = false;
    let looped = studio.draw();
    let lit = |x, y| Some(looped.pixel(x, 139 - y)).filter(|&pixel| pixel != BLACK);
    check(&clustered, 1, lit);
}

/// Checks the floor against the light that arrives at each point, where π lights it fully.
#[track_caller]
fn check_floor(studio: &mut Studio, floor: &Transform, arriving: impl Fn(DVec3) -> DVec3) {
    check(&studio.draw(), 2, |x, y| {
        let ray = ray(EYE, Vec3::ZERO, 40, x, y);
        let (distance, inside) = hit(floor, EYE, ray);
        let light = arriving((EYE + ray * distance).as_dvec3()) / PI;
        let pixel = encode([0, 1, 2].map(|channel| decode(ALBEDO[channel]) * light[channel]));
        if inside < -0.01 { Some(BLACK) } else { (inside > 0.01).then_some(pixel) }
    });
}

#[test]
fn a_spot_light_fades_between_its_two_angles() {
    let (mut studio, [floor]) = floor();
    let (position, axis) = (Vec3::new(-0.5, 2.0, 0.0), Vec3::new(0.5, -1.0, 0.3).normalize());
    let spot = SpotLight {
        intensity: 9.0,
        range: 5.0,
        inner_angle: 0.3,
        outer_angle: 0.7,
        ..Default::default()
    };
    studio.world.spawn((aimed(position, axis).with_scale(Vec3::splat(3.0)), spot));
    check_floor(&mut studio, &floor, |point| {
        let offset = point - position.as_dvec3();
        let (distance, cosine) = (offset.length(), offset.normalize().dot(axis.as_dvec3()));
        let cone = ((cosine - 0.7_f64.cos()) / (0.3_f64.cos() - 0.7_f64.cos())).clamp(0.0, 1.0);
        let window = (1.0 - (distance / 5.0).powi(4)).max(0.0);
        DVec3::splat(0.03 * PI + 9.0 * cone * cone * window * -offset.y / distance.powi(3))
    });
}

#[test]
fn directional_and_ambient_lights_add_up() {
    let (mut studio, [floor]) = floor();
    for (paint, direction) in [(RED, Vec3::new(0.6, -0.8, 0.0)), (GREEN, Vec3::Y)] {
        let sun = DirectionalLight { color: color(paint), intensity: 2.0, ..Default::default() };
        studio.world.spawn((aimed(Vec3::ZERO, direction), sun));
    }
    for (paint, intensity) in [(BLUE, 0.5), (WHITE, 0.1), (WHITE, f32::NAN)] {
        studio
            .world
            .spawn((AmbientLight { color: color(paint), ground: color(BLACK), intensity },));
    }
    let arriving = DVec3::X * 2.0 * 0.8 + DVec3::new(0.1, 0.1, 0.6) * PI;
    check_floor(&mut studio, &floor, |_| arriving);
    // From below, only the green one shows: the ground is black.
    studio.look_from(Vec3::new(0.0, -1.0, 0.1), Vec3::ZERO);
    check(&studio.draw(), 1, |_, _| encode([0.0, decode(ALBEDO[1]) * 2.0 / PI, 0.0]));
}

#[test]
fn broken_lights_and_meshes_leave_the_rest_alone() {
    let (mut studio, faces) = floor();
    add_lamps(&mut studio, &LAMPS);
    let broken = [
        Lamp { position: Vec3::NAN, ..LAMPS[0] },
        Lamp { intensity: f32::NAN, ..LAMPS[0] },
        Lamp { intensity: f32::INFINITY, ..LAMPS[0] },
        Lamp { range: f32::NAN, ..LAMPS[0] },
        Lamp { range: 0.0, ..LAMPS[0] },
    ];
    add_lamps(&mut studio, &broken);
    for scale in [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY] {
        studio.world.spawn((Transform { scale, ..at(Vec3::Y) }, MeshRenderer::default()));
    }
    check_faces(&mut studio, &faces, &LAMPS);
}
