//! Joints against closed forms, and as their bodies come and go.

use std::f32::consts::TAU;

use filbert_ecs::prelude::*;
use filbert_physics::components::*;
use filbert_scene::*;
use glam::{Quat, Vec2};

use crate::rig::*;

fn held(rig: &mut Rig, place: Transform, joint: impl Send + Sync + 'static) -> Entity {
    rig.world.spawn((place, dynamic(), BoxCollider::default(), joint))
}

fn anchored(x: f32, y: f32) -> Attachment {
    Attachment { anchor: Vec2::new(x, y), ..Attachment::default() }
}

fn hung_from_origin() -> Attachment {
    Attachment { to_anchor: Some(Vec2::ZERO), ..Attachment::default() }
}

/// The time between upward crossings of zero.
fn period(rig: &mut Rig, value: impl Fn(&Rig) -> f32) -> f32 {
    let (mut crossings, mut last) = (Vec::new(), value(rig));
    for step in 0..600 {
        rig.steps(1);
        let now = value(rig);
        crossings.extend(
            (last < 0.0 && now >= 0.0).then_some((step as f32 + last / (last - now)) * STEP),
        );
        last = now;
    }
    (crossings[2] - crossings[0]) / 2.0
}

fn pendulums_and_springs_have_their_periods() {
    let start = Vec2::from_angle(0.1).rotate(Vec2::new(0.0, -2.0));
    let mut rig = Rig::new();
    let bob = held(
        &mut rig,
        at(start.x, start.y),
        DistanceJoint { attach: hung_from_origin(), ..Default::default() },
    );
    let simple = period(&mut rig, |rig| rig.position(bob).x) / (TAU * (2.0 / G).sqrt());

    // A unit square adds 1/6 to the square of the radius of gyration.
    let mut rig = Rig::new();
    let bob = held(
        &mut rig,
        at(start.x, start.y),
        RevoluteJoint { attach: anchored(-start.x, -start.y), ..Default::default() },
    );
    let compound = period(&mut rig, |rig| rig.position(bob).x)
        / (TAU * ((4.0 + 1.0 / 6.0) / (2.0 * G)).sqrt());

    let mut rig = Rig::weightless();
    let spring = Some(JointSpring { frequency: 0.5, damping_ratio: 0.0 });
    let joint = DistanceJoint {
        attach: hung_from_origin(),
        length: Some(2.0),
        spring,
        ..Default::default()
    };
    let bob = held(&mut rig, at(3.0, 0.0), joint);
    let sprung = period(&mut rig, |rig| rig.position(bob).x - 2.0) / 2.0;
    assert!(
        [simple, compound, sprung].iter().all(|it| (it - 1.0).abs() < 0.005),
        "{simple} {compound} {sprung}"
    );
}

fn motors_drive_to_their_limits_from_where_things_were_drawn() {
    let mut rig = Rig::weightless();
    let (limits, motor) = (
        Some(JointLimits { min: -0.5, max: 1.0 }),
        Some(JointMotor { speed: 1.0, max_force: 500.0 }),
    );
    let turned = |x| at(x, 0.0).with_rotation(Quat::from_rotation_z(0.3));
    let door = held(&mut rig, turned(0.0), RevoluteJoint { limits, motor, ..Default::default() });
    let axis = Vec2::new(3.0, 4.0);
    let piston =
        held(&mut rig, turned(10.0), PrismaticJoint { axis, limits, motor, ..Default::default() });
    for (speed, steps, expected) in [(1.0, 30, 0.5), (1.0, 90, 1.0), (-2.0, 90, -0.5)] {
        rig.edit(door, |it: &mut RevoluteJoint| it.motor.as_mut().unwrap().speed = speed);
        rig.edit(piston, |it: &mut PrismaticJoint| it.motor.as_mut().unwrap().speed = speed);
        rig.steps(steps);
        assert!((rig.angle(door) - 0.3 - expected).abs() < 0.04, "{}", rig.angle(door));
        assert_near(rig.position(piston), [10.0 + 0.6 * expected, 0.8 * expected], 0.01);
        assert!((rig.angle(piston) - 0.3).abs() < 0.01);
    }
}

fn a_rope_goes_taut_and_a_winch_pays_out() {
    let mut rig = Rig::new();
    let limits = Some(JointLimits { min: 0.0, max: 3.0 });
    let bob = held(
        &mut rig,
        at(0.0, -1.0),
        DistanceJoint { attach: hung_from_origin(), limits, ..Default::default() },
    );
    rig.steps(120);
    assert_near(rig.position(bob), [0.0, -3.0], 0.01);
    if solver() == Solver::Box2dV3 {
        rig.edit(bob, |it: &mut DistanceJoint| {
            it.motor = Some(JointMotor { speed: -1.0, max_force: 500.0 })
        });
        rig.steps(60);
        assert_near(rig.position(bob), [0.0, -2.0], 0.02);
    }
}

fn a_car_rides_on_its_springs_at_its_wheels_speed() {
    let (mut rig, _) = Rig::with_floor();
    let car = rig.block(BodyKind::Dynamic, sized(-20.0, 1.2, 3.0, 0.2));
    let wheels = [-21.0, -19.0].map(|x| {
        let motor = Some(JointMotor { speed: -4.0, max_force: 2.0 });
        let joint = WheelJoint { attach: Attachment::to(car), motor, ..Default::default() };
        rig.world.spawn((at(x, 0.5), dynamic(), CircleCollider::default(), joint))
    });
    rig.steps(240);
    assert_near(rig.body(car).linear_velocity, [2.0, 0.0], 0.03);
    assert_near(rig.position(wheels[0]) - rig.position(car), [-1.0, -0.69], 0.03);
}

fn a_weld_keeps_its_shape_through_spins_rebuilds_and_a_pause() {
    let mut rig = Rig::weightless();
    let hub = rig.block(BodyKind::Kinematic, sized(0.0, 0.0, -2.0, 2.0));
    rig.edit(hub, |it: &mut RigidBody| it.angular_velocity = 3.0);
    let arm = rig.block(BodyKind::Dynamic, at(1.0, 0.0).with_rotation(Quat::from_rotation_z(2.0)));
    let link =
        rig.world.spawn((at(0.2, 0.0), WeldJoint { attach: Attachment::to(hub), spring: None }));
    rig.world.set_parent(link, Some(arm), Keep::Local).unwrap();
    for round in 0..4 {
        rig.steps(80);
        let turn = rig.position(arm).to_angle();
        assert_near(rig.position(arm), (-Vec2::from_angle(rig.angle(hub))).into(), 0.02);
        assert_near(Vec2::from_angle(rig.angle(arm) - turn), Vec2::from_angle(2.0).into(), 0.02);
        match round {
            0 => rig.edit(link, |it: &mut WeldJoint| it.attach.anchor.x += 1e-4),
            1 => rig.world = rig.world.fork().unwrap(),
            _ => {
                rig.world.set_enabled(hub, false).unwrap();
                rig.steps(1);
                rig.world.set_enabled(hub, true).unwrap();
            }
        }
    }
    assert_eq!(messages(), [""; 0]);
}

fn a_bad_joint_is_named_once_and_its_body_runs_on() {
    type Spoil = fn(&mut World, Entity, &mut PrismaticJoint);
    let cases: [(&str, Spoil); 7] = [
        ("attach.to is the joint's own", |_, own, it| it.attach.to = Some(own)),
        ("attach.to is an entity that is gone", |world, _, it| {
            world.despawn(it.attach.to.unwrap()).unwrap()
        }),
        ("attach.to has no RigidBody", |world, _, it| {
            it.attach.to = Some(world.spawn((at(0.0, 0.0),)))
        }),
        ("attach.anchor", |_, _, it| it.attach.anchor.x = f32::NAN),
        ("axis", |_, _, it| it.axis = Vec2::ZERO),
        ("limits.max", |_, _, it| it.limits = Some(JointLimits { min: 1.0, max: 0.0 })),
        ("motor.max_force", |_, _, it| it.motor = Some(JointMotor { speed: 1.0, max_force: -1.0 })),
    ];
    for (expected, spoil) in cases {
        let mut rig = Rig::new();
        let post = rig.block(BodyKind::Static, at(5.0, 0.0));
        let mut joint = PrismaticJoint { attach: Attachment::to(post), ..Default::default() };
        let slider = held(&mut rig, at(0.0, 0.0), joint);
        rig.world.insert_one(slider, Name::new("Slider")).unwrap();
        rig.steps(60);
        assert_near(rig.position(slider), [0.0, 0.0], 0.01);

        spoil(&mut rig.world, slider, &mut joint);
        for _ in 0..60 {
            rig.world.insert_one(slider, joint).unwrap();
            rig.steps(1);
        }
        let (told, found) = (messages(), filbert_physics::check_bodies(&rig.world, solver()));
        let expected = format!("PrismaticJoint.{expected}");
        assert!(
            matches!(&told[..], [one] if one.contains("\"Slider\"") && one.contains(&expected)),
            "{told:?}"
        );
        assert!(matches!(&found[..], [one] if one.message.contains(&expected)), "{found:?}");
        assert!(rig.position(slider).y < -4.0);
    }
}

on_each_solver!(
    pendulums_and_springs_have_their_periods,
    motors_drive_to_their_limits_from_where_things_were_drawn,
    a_rope_goes_taut_and_a_winch_pays_out,
    a_car_rides_on_its_springs_at_its_wheels_speed,
    a_weld_keeps_its_shape_through_spins_rebuilds_and_a_pause,
    a_bad_joint_is_named_once_and_its_body_runs_on,
);
