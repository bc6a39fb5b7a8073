//! Motion against closed forms.

use filbert_physics::components::{BodyKind, CircleCollider, RigidBody};
use filbert_scene::{Surface, Transform};
use glam::{Quat, Vec2};

use crate::rig::*;

fn free_fall_is_the_sum_of_its_steps_with_or_without_a_collider() {
    let mut rig = Rig::new();
    let solid = rig.block(BodyKind::Dynamic, at(0.0, 0.0));
    let bare = rig.world.spawn((at(5.0, 0.0), RigidBody::new(BodyKind::Dynamic)));
    let light = rig.block(BodyKind::Dynamic, at(10.0, 0.0));
    rig.edit(light, |body: &mut RigidBody| body.gravity_scale = 0.5);
    rig.steps(60);

    let drop = fall(60);
    assert_near(rig.position(solid), [0.0, -drop], 1e-4);
    assert_near(rig.position(bare), [5.0, -drop], 1e-4);
    assert_near(rig.position(light), [10.0, -drop / 2.0], 1e-4);
    assert_near(rig.body(solid).linear_velocity, [0.0, -G], 1e-4);
}

fn a_bounce_reaches_the_square_of_the_restitution() {
    let (mut rig, _) = Rig::with_floor();
    let material = Surface { restitution: 0.8, ..Surface::default() };
    let collider = CircleCollider { material, ..CircleCollider::default() };
    let ball = rig.world.spawn((at(0.0, 10.5), RigidBody::new(BodyKind::Dynamic), collider));
    rig.steps(100);
    let mut peak = 0.0_f32;
    for _ in 0..100 {
        rig.steps(1);
        peak = peak.max(rig.position(ball).y - 0.5);
    }
    assert!((peak - 6.4).abs() < 0.2, "{peak}");
}

fn a_box_slides_only_where_the_slope_beats_friction() {
    for slope in [0.4_f32, 0.6] {
        let mut rig = Rig::new();
        let rotation = Quat::from_rotation_z(slope);
        rig.block(BodyKind::Static, Transform { rotation, ..sized(0.0, 0.0, 100.0, 1.0) });
        let start = Vec2::from_angle(slope).perp() * 1.015;
        let slider = rig.block(BodyKind::Dynamic, Transform { rotation, ..at(start.x, start.y) });
        rig.steps(30);
        let landed = rig.body(slider).linear_velocity.length();
        rig.steps(120);

        let expected = (2.0 * G * (slope.sin() - 0.5 * slope.cos())).max(0.0);
        let speed = rig.body(slider).linear_velocity.length() - landed;
        assert!((speed - expected).abs() < 0.03, "at {slope}: {speed}, not {expected}");
    }
}

fn damping_fixed_rotation_and_sleep_do_as_they_say() {
    let mut rig = Rig::weightless();
    let spinning = RigidBody { linear_velocity: Vec2::X, angular_velocity: 1.0, ..dynamic() };
    let creeping = RigidBody { linear_velocity: Vec2::X * 0.005, ..dynamic() };
    let [damped, locked, dozing, wakeful] = [
        RigidBody { linear_damping: 1.0, angular_damping: 2.0, ..spinning },
        RigidBody { fixed_rotation: true, ..spinning },
        creeping,
        RigidBody { can_sleep: false, ..creeping },
    ]
    .map(|body| {
        let place = at(0.0, rig.world.len() as f32 * 5.0);
        rig.world.spawn((place, body, CircleCollider::default()))
    });
    rig.steps(60);
    let RigidBody { linear_velocity, angular_velocity, .. } = rig.body(damped);
    assert_near(Vec2::new(linear_velocity.x, angular_velocity), [-1.0, -2.0].map(f32::exp), 0.005);
    assert_eq!(rig.angle(locked), 0.0);
    assert_eq!([dozing, wakeful].map(|it| rig.body(it).linear_velocity.x), [0.0, 0.005]);
}

fn only_a_continuous_bullet_is_stopped_by_a_thin_loose_plate() {
    for continuous in [false, true] {
        let mut rig = Rig::weightless();
        let plate = rig.block(BodyKind::Dynamic, sized(5.75, 0.0, 0.1, 4.0));
        let body = RigidBody { linear_velocity: Vec2::X * 100.0, continuous, ..dynamic() };
        rig.world.spawn((sized(0.0, 0.0, 0.2, 0.2), body, CircleCollider::default()));
        rig.steps(10);
        assert_eq!(rig.body(plate).linear_velocity.x > 1.0, continuous);
    }
}

on_each_solver!(
    free_fall_is_the_sum_of_its_steps_with_or_without_a_collider,
    a_bounce_reaches_the_square_of_the_restitution,
    a_box_slides_only_where_the_slope_beats_friction,
    damping_fixed_rotation_and_sleep_do_as_they_say,
    only_a_continuous_bullet_is_stopped_by_a_thin_loose_plate,
);
