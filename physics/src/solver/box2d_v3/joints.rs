//! Joints on Box2D v3. Its body A is the other, and its body B the joint's own.

use boxdd as b2;
use filbert_scene::{JointLimits, JointMotor, JointSpring};

use crate::solver::{Joint, JointKind};

pub(super) fn create(
    world: &mut b2::World,
    body: b2::BodyId,
    other: b2::BodyId,
    joint: &Joint,
) -> b2::Result<b2::JointId> {
    let (axis, anchors) = (joint.axis.to_angle(), [joint.other_anchor, joint.anchor]);
    let [anchor_a, anchor_b] = anchors.map(|anchor| anchor.to_array());
    let base = world
        .joint_base(other, body)?
        .with_collide_connected(joint.collide)
        .with_local_frame_components(anchor_a, axis, anchor_b, axis - joint.rest_angle)?;
    let JointSpring { frequency, damping_ratio } =
        joint.spring.unwrap_or(JointSpring { frequency: 0.0, damping_ratio: 0.0 });
    let JointLimits { min, max } = joint.limits.unwrap_or_default();
    let JointMotor { speed, max_force } = joint.motor.unwrap_or_default();
    let (has_limits, has_motor) = (joint.limits.is_some(), joint.motor.is_some());

    match joint.kind {
        JointKind::Revolute => world.create_revolute_joint(
            &b2::RevoluteJointDef::new(base)
                .enable_limit(has_limits)
                .lower_angle(min)
                .upper_angle(max)
                .enable_motor(has_motor)
                .motor_speed(speed)
                .max_motor_torque(max_force),
        ),
        JointKind::Distance => {
            // Box2D takes equal limits to mean a rod of the rest length.
            let length =
                joint.limits.filter(|it| it.min == it.max).map_or(joint.length, |it| it.max);
            world.create_distance_joint(
                &b2::DistanceJointDef::new(base)
                    .length(length.max(f32::EPSILON))
                    .enable_spring(joint.spring.is_some() || has_limits || has_motor)
                    .hertz(frequency)
                    .damping_ratio(damping_ratio)
                    .enable_limit(has_limits)
                    .min_length(min)
                    .max_length(max)
                    .enable_motor(has_motor)
                    .motor_speed(speed)
                    .max_motor_force(max_force),
            )
        }
        JointKind::Prismatic => world.create_prismatic_joint(
            &b2::PrismaticJointDef::new(base)
                .enable_limit(has_limits)
                .lower_translation(min)
                .upper_translation(max)
                .enable_motor(has_motor)
                .motor_speed(speed)
                .max_motor_force(max_force),
        ),
        JointKind::Weld => world.create_weld_joint(
            &b2::WeldJointDef::new(base)
                .angular_hertz(frequency)
                .angular_damping_ratio(damping_ratio),
        ),
        JointKind::Wheel => world.create_wheel_joint(
            &b2::WheelJointDef::new(base)
                .enable_spring(true)
                .hertz(frequency)
                .damping_ratio(damping_ratio)
                .enable_limit(has_limits)
                .lower_translation(min)
                .upper_translation(max)
                .enable_motor(has_motor)
                .motor_speed(speed)
                .max_motor_torque(max_force),
        ),
    }
}

pub(super) fn set_motor(
    joint: b2::Joint<'_>,
    kind: JointKind,
    motor: JointMotor,
) -> b2::Result<()> {
    macro_rules! set {
        ($into:ident, $set_max:ident) => {{
            let mut joint = joint.$into()?;
            joint.set_motor_speed(motor.speed)?;
            joint.$set_max(motor.max_force)
        }};
    }
    match kind {
        JointKind::Revolute => set!(into_revolute, set_max_motor_torque),
        JointKind::Distance => set!(into_distance, set_max_motor_force),
        JointKind::Prismatic => set!(into_prismatic, set_max_motor_force),
        JointKind::Wheel => set!(into_wheel, set_max_motor_torque),
        JointKind::Weld => Ok(()),
    }
}
