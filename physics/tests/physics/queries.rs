//! Casts and overlaps, and the lines that show colliders.

use filbert_ecs::prelude::*;
use filbert_physics::components::*;
use filbert_physics::{PhysicsDebug, QueryError, cast, cast_all, outline, overlap};
use filbert_scene::*;
use glam::{Quat, Vec2, Vec3Swizzles};

use crate::meter::Meter;
use crate::rig::*;

fn overlaps(rig: &Rig, probe: Probe, filter: ColliderFilter) -> Vec<Entity> {
    let mut found = Vec::new();
    overlap(&rig.world, probe, filter, &mut |it| found.push(it.entity)).unwrap();
    found
}

fn casts_stop_where_geometry_says() {
    let (mut rig, floor) = Rig::with_floor();
    let ball = rig.world.spawn((at(10.0, 5.0), RigidBody::default(), CircleCollider::default()));
    filbert_physics::sync(&mut rig.world).unwrap();
    let (above, down) = (Vec2::new(0.0, 5.0), Vec2::new(0.0, -10.0));
    let diamond = Probe { angle: 45_f32.to_radians(), ..Probe::rectangle(above, Vec2::ONE) };
    let cases = [
        (Probe::point(above), Vec2::new(40.0, -10.0), floor, 0.5, [20.0, 0.0], [0.0, 1.0]),
        (Probe::circle(above, 1.0), down, floor, 0.4, [0.0, 0.0], [0.0, 1.0]),
        (Probe::capsule(above, 0.5, 4.0), down, floor, 0.3, [0.0, 0.0], [0.0, 1.0]),
        (diamond, down, floor, 0.5 - 0.02_f32.sqrt(), [0.0, 0.0], [0.0, 1.0]),
        (Probe::point(Vec2::new(0.0, 5.3)), Vec2::X * 1e3, ball, 0.0096, [9.6, 5.3], [-0.8, 0.6]),
        (Probe::rectangle(above, Vec2::ONE), Vec2::X * 10.0, ball, 0.85, [9.5, 5.0], [-1.0, 0.0]),
        (Probe::circle(Vec2::new(50.6, 5.0), 1.0), down, floor, 0.42, [50.0, 0.0], [0.6, 0.8]),
        (Probe::circle(Vec2::new(0.0, 0.8), 1.0), down, floor, 0.0, [0.0, 0.0], [0.0, 1.0]),
        (Probe::point(Vec2::new(0.0, -0.001)), down, floor, 0.0, [0.0, 0.0], [0.0, 1.0]),
    ];
    let first = |probe, travel| cast(&rig.world, probe, travel, ColliderFilter::default());
    for (probe, travel, entity, fraction, point, normal) in cases {
        let hit = first(probe, travel).unwrap().unwrap();
        assert!(
            hit.collider.entity == entity && (hit.fraction - fraction).abs() < 1e-5,
            "{probe:?}: {hit:?}"
        );
        assert_near(hit.point, point, 1e-4);
        assert_near(hit.normal, normal, 1e-4);
    }
    assert_eq!(first(Probe::point(above), down * 0.499), Ok(None));
    assert_eq!(first(Probe::point(Vec2::new(0.0, -0.2)), down), Ok(None));
    assert_eq!(first(Probe::circle(Vec2::new(0.0, 0.8), 1.0), Vec2::X), Ok(None));
    assert_eq!(first(Probe::point(above), Vec2::ZERO), Err(QueryError::BadTravel(Vec2::ZERO)));
    assert!(matches!(first(Probe::circle(above, -1.0), down), Err(QueryError::BadProbe(_))));
    assert!(matches!(first(Probe::point(Vec2::NAN), down), Err(QueryError::BadProbe(_))));
}

fn queries_filter_sort_and_allocate_nothing() {
    static METER: Meter = Meter::new();
    let mut rig = Rig::weightless();
    let row = [30.0, 20.0, 10.0].map(|x| rig.world.spawn((at(x, 0.0), dynamic(), arch())));
    rig.world.insert_one(row[0], CollisionLayers { layers: 2, mask: 0 }).unwrap();
    rig.world.insert_one(row[1], Sensor).unwrap();
    rig.frame(0.0);
    let all = ColliderFilter { sensors: true, ..ColliderFilter::default() };
    let wide = Probe::rectangle(Vec2::new(20.0, 0.0), Vec2::new(15.0, 1.0));
    assert_eq!(overlaps(&rig, wide, all), row);
    assert_eq!(overlaps(&rig, wide, ColliderFilter::ignoring(row[0])), [row[2]]);
    assert_eq!(overlaps(&rig, wide, ColliderFilter { mask: 2, ..all }), [row[0]]);
    assert_eq!(overlaps(&rig, Probe::point(Vec2::new(10.0, 0.25)), all), [row[2]]);
    assert_eq!(overlaps(&rig, Probe::circle(Vec2::new(10.0, -0.25), 0.2), all), []);

    let mut hits = Vec::with_capacity(8);
    let mut ask = || {
        let (ray, travel) = (Probe::point(Vec2::new(0.0, -0.25)), Vec2::X * 99.0);
        hits.clear();
        cast_all(&rig.world, ray, travel, all, &mut |hit| hits.push(hit.collider.entity)).unwrap();
        cast(&rig.world, wide, travel, all).unwrap();
        overlap(&rig.world, wide, all, &mut |_| ()).unwrap();
    };
    ask();
    METER.watch(&Pool::serial());
    ask();
    assert_eq!((METER.allocations(), &hits[..]), (0, &[row[2], row[1], row[0]][..]));
}

fn a_turned_offset_colliders_outline_is_where_rays_hit_and_bodies_rest() {
    let mut rig = Rig::new();
    let place = sized(1.0, 2.0, -2.0, 1.0).with_rotation(Quat::from_rotation_z(0.2));
    let collider = BoxCollider { offset: Vec2::new(1.0, 2.0), ..BoxCollider::default() };
    let ledge = rig.world.spawn((place, RigidBody::default(), collider));
    let mut lines = Vec::new();
    outline(&rig.world, ledge, &mut |from, to, _| lines.push([from.xy(), to.xy()]));
    let corner = |x, y| place.matrix().transform_point3(Vec2::new(x, y).extend(0.0)).xy();
    for expected in [corner(0.5, 1.5), corner(1.5, 1.5), corner(1.5, 2.5), corner(0.5, 2.5)] {
        assert!(lines.iter().any(|line| line[0].abs_diff_eq(expected, 1e-5)), "{lines:?}");
    }

    let centre = corner(1.0, 2.0);
    let block =
        rig.block(BodyKind::Dynamic, at(centre.x, centre.y + 1.1).with_rotation(place.rotation));
    rig.steps(90);
    for [from, to] in lines {
        let (on, start) = (from.lerp(to, 0.3), centre.lerp(from.lerp(to, 0.3), 3.0));
        let hit =
            cast(&rig.world, Probe::point(start), centre - start, ColliderFilter::ignoring(block));
        assert_near(hit.unwrap().unwrap().point, on.into(), 1e-4);
    }

    // Two boxes of four lines, and two points of contact of two lines each.
    let debug = rig.world.resource_mut::<PhysicsDebug>().unwrap();
    (debug.outlines, debug.contacts) = (true, true);
    rig.schedule.run_stage(Stage::PostUpdate, &mut rig.world).unwrap();
    let drawn = rig.world.resource::<DebugDraw>().unwrap().lines();
    assert_eq!(drawn.len(), 12);
    for contact in [drawn[8], drawn[10]] {
        let height = (contact.from.xy() - centre).dot(Vec2::from_angle(0.2).perp());
        assert!((height - 0.5).abs() < SLOP, "{contact:?}");
    }
}

on_each_solver!(
    casts_stop_where_geometry_says,
    queries_filter_sort_and_allocate_nothing,
    a_turned_offset_colliders_outline_is_where_rays_hit_and_bodies_rest,
);
