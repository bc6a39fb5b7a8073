//! Parents, scale and mirroring act as they are drawn.

use std::f32::consts::{FRAC_PI_2, PI};

use filbert_ecs::prelude::*;
use filbert_physics::components::{BodyKind, BoxCollider, CircleCollider, RigidBody};
use filbert_scene::{Keep, SceneWorld, Transform};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use crate::rig::*;

fn under(rig: &mut Rig, parent: Transform, child: Entity) -> Entity {
    let parent = rig.world.spawn((parent,));
    rig.world.set_parent(child, Some(parent), Keep::Local).unwrap();
    parent
}

fn a_box_under_a_scaled_or_mirrored_parent_rests_on_the_floor() {
    for x_scale in [2.0, -2.0] {
        let (mut rig, _) = Rig::with_floor();
        let block = rig.block(BodyKind::Dynamic, at(0.0, 3.0));
        under(&mut rig, sized(10.0, 0.0, x_scale, 2.0), block);
        rig.steps(180);

        assert_near(rig.position(block), [10.0, 1.0], SLOP);
        let local = rig.world.get::<Transform>(block).unwrap();
        assert_eq!(local.scale, Vec3::ONE);
        assert!(local.rotation.abs_diff_eq(Quat::IDENTITY, 1e-3), "{}", local.rotation);
        assert_eq!(rig.stats().moved, 0);
    }
}

fn a_tumbling_box_is_drawn_resting_flat_under_any_parent() {
    let turned = |rotation, transform| Transform { rotation, ..transform };
    for parent in [
        turned(Quat::from_rotation_z(0.7), sized(3.0, 5.0, 1.5, 1.5)),
        turned(Quat::from_rotation_z(-2.0), sized(3.0, 5.0, -1.5, 1.5)),
        turned(Quat::from_rotation_y(PI), at(3.0, 5.0)),
        sized(3.0, 5.0, 2.0, 1.0),
    ] {
        let (mut rig, _) = Rig::with_floor();
        let block = rig.block(BodyKind::Dynamic, sized(0.0, 0.0, 1.0, -0.6));
        rig.edit(block, |body: &mut RigidBody| body.angular_velocity = 2.0);
        under(&mut rig, parent, block);
        rig.steps(400);

        let drawn = rig.world.world_transform(block).unwrap();
        let mut heights = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(x, y)| drawn.transform_point3(Vec3::new(x, y, 0.0)).y);
        heights.sort_by(f32::total_cmp);
        assert!(heights[0].abs() < SLOP && heights[1] < SLOP, "{parent:?}: {heights:?}");
        assert_eq!(rig.stats().moved, 0, "{parent:?} never slept");
    }
}

fn a_positive_angular_velocity_is_anticlockwise_in_a_mirror_too() {
    let mut rig = Rig::new();
    let block = rig.block(BodyKind::Kinematic, at(0.0, 0.0));
    rig.edit(block, |body: &mut RigidBody| body.angular_velocity = FRAC_PI_2);
    under(&mut rig, sized(0.0, 0.0, -1.0, 1.0), block);
    rig.steps(60);
    let up = rig.world.world_transform(block).unwrap().matrix3.y_axis;
    assert_near(up.xy(), [-1.0, 0.0], 1e-4);
}

fn an_offset_scales_mirrors_and_turns_with_its_entity() {
    let mut rig = Rig::new();
    // Local (2, 0) is scaled to (-6, 0) and turned to (0, -6). The box is then 3 tall.
    let rotation = Quat::from_rotation_z(FRAC_PI_2);
    let ledge = rig.block(BodyKind::Static, Transform { rotation, ..sized(0.0, 0.0, -3.0, 1.0) });
    rig.edit(ledge, |collider: &mut BoxCollider| collider.offset = Vec2::new(2.0, 0.0));
    let body = RigidBody::new(BodyKind::Dynamic);
    let ball = rig.world.spawn((sized(0.0, 0.0, -0.5, 0.5), body, CircleCollider::default()));
    rig.steps(120);
    assert_near(rig.position(ball), [0.0, -6.0 + 1.5 + 0.25], SLOP);
}

fn moving_a_parent_carries_its_bodies() {
    let (mut rig, floor) = Rig::with_floor();
    let parent = under(&mut rig, at(0.0, 0.0), floor);
    let block = rig.block(BodyKind::Dynamic, at(0.0, 1.0));
    rig.steps(90);
    rig.edit(parent, |it: &mut Transform| it.translation.y = -2.0);
    rig.steps(90);
    assert_near(rig.position(block), [0.0, -1.5], SLOP);
}

fn a_moving_body_carries_its_static_children_but_not_its_dynamic_ones() {
    let (mut rig, _) = Rig::with_floor();
    let mover = rig.block(BodyKind::Kinematic, at(0.0, 20.0));
    rig.edit(mover, |body: &mut RigidBody| body.linear_velocity.x = 1.0);
    let carried = rig.block(BodyKind::Static, at(0.0, 2.0));
    let free = rig.block(BodyKind::Dynamic, at(0.0, -19.0));
    for child in [carried, free] {
        rig.world.set_parent(child, Some(mover), Keep::Local).unwrap();
    }
    rig.steps(240);
    assert_near(rig.position(carried), [4.0, 22.0], 1e-3);
    assert_near(rig.position(free), [0.0, 0.5], SLOP);
}

fn each_body_of_a_deep_chain_falls_by_itself() {
    let mut rig = Rig::new();
    let chain = Vec::from_iter((0..1000).map(|_| rig.block(BodyKind::Dynamic, at(2.0, 0.0))));
    for pair in chain.windows(2) {
        rig.world.set_parent(pair[1], Some(pair[0]), Keep::Local).unwrap();
    }
    rig.steps(10);
    for link in [0, 1, 500, 999] {
        assert_near(rig.position(chain[link]), [2.0 * (link + 1) as f32, -fall(10)], 1e-3);
    }
}

on_each_solver!(
    each_body_of_a_deep_chain_falls_by_itself,
    a_box_under_a_scaled_or_mirrored_parent_rests_on_the_floor,
    a_tumbling_box_is_drawn_resting_flat_under_any_parent,
    a_positive_angular_velocity_is_anticlockwise_in_a_mirror_too,
    an_offset_scales_mirrors_and_turns_with_its_entity,
    moving_a_parent_carries_its_bodies,
    a_moving_body_carries_its_static_children_but_not_its_dynamic_ones,
);
