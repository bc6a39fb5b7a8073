//! Joints on Box2D 2.4. Box2D's body B is the joint's own body, and body A is the other one.

use box2d_rs::b2_body::BodyPtr;
use box2d_rs::b2_joint::{
    B2JointDefEnum as Definition, B2jointDef, B2jointPtr, B2jointType, JointAsDerivedMut,
    b2_angular_stiffness, b2_linear_stiffness,
};
use box2d_rs::joints::b2_distance_joint::B2distanceJointDef;
use box2d_rs::joints::b2_prismatic_joint::B2prismaticJointDef;
use box2d_rs::joints::b2_revolute_joint::B2revoluteJointDef;
use box2d_rs::joints::b2_weld_joint::B2weldJointDef;
use box2d_rs::joints::b2_wheel_joint::B2wheelJointDef;

use super::{UserData, to_b2, unwrap_angle};
use crate::components::{JointLimits, JointMotor, JointSpring};
use crate::solver::{Joint, JointKind};

pub(super) fn definition(
    body: &BodyPtr<UserData>,
    other: &BodyPtr<UserData>,
    joint: &Joint,
) -> Definition<UserData> {
    let base = |jtype| B2jointDef {
        jtype,
        user_data: None,
        body_a: Some(other.clone()),
        body_b: Some(body.clone()),
        collide_connected: joint.collide,
    };
    let (local_anchor_a, local_anchor_b) = (to_b2(joint.other_anchor), to_b2(joint.anchor));
    let local_axis_a = to_b2(joint.axis);
    let angle = body.borrow().get_angle() - other.borrow().get_angle();
    let reference_angle = unwrap_angle(joint.rest_angle, angle);
    let (mut stiffness, mut damping) = (0.0, 0.0);
    if let Some(JointSpring { frequency, damping_ratio }) = joint.spring {
        let tune =
            if joint.kind == JointKind::Weld { b2_angular_stiffness } else { b2_linear_stiffness };
        tune(&mut stiffness, &mut damping, frequency, damping_ratio, other.clone(), body.clone());
    }
    let JointLimits { min, max } = joint.limits.unwrap_or_default();
    let JointMotor { speed: motor_speed, max_force } = joint.motor.unwrap_or_default();
    let (enable_limit, enable_motor) = (joint.limits.is_some(), joint.motor.is_some());

    match joint.kind {
        JointKind::Revolute => Definition::RevoluteJoint(B2revoluteJointDef {
            base: base(B2jointType::ERevoluteJoint),
            local_anchor_a,
            local_anchor_b,
            reference_angle,
            enable_limit,
            lower_angle: min,
            upper_angle: max,
            enable_motor,
            motor_speed,
            max_motor_torque: max_force,
        }),
        JointKind::Distance => {
            let (min_length, max_length) = match (joint.limits, joint.spring) {
                (Some(_), _) => (min, max),
                (None, Some(_)) => (0.0, f32::MAX),
                (None, None) => (joint.length, joint.length),
            };
            Definition::DistanceJoint(B2distanceJointDef {
                base: base(B2jointType::EDistanceJoint),
                local_anchor_a,
                local_anchor_b,
                length: joint.length,
                min_length,
                max_length,
                stiffness,
                damping,
            })
        }
        JointKind::Prismatic => Definition::PrismaticJoint(B2prismaticJointDef {
            base: base(B2jointType::EPrismaticJoint),
            local_anchor_a,
            local_anchor_b,
            local_axis_a,
            reference_angle,
            enable_limit,
            lower_translation: min,
            upper_translation: max,
            enable_motor,
            max_motor_force: max_force,
            motor_speed,
        }),
        JointKind::Weld => Definition::WeldJoint(B2weldJointDef {
            base: base(B2jointType::EWeldJoint),
            local_anchor_a,
            local_anchor_b,
            reference_angle,
            stiffness,
            damping,
        }),
        JointKind::Wheel => Definition::WheelJoint(B2wheelJointDef {
            base: base(B2jointType::EWheelJoint),
            local_anchor_a,
            local_anchor_b,
            local_axis_a,
            enable_limit,
            lower_translation: min,
            upper_translation: max,
            enable_motor,
            max_motor_torque: max_force,
            motor_speed,
            stiffness,
            damping,
        }),
    }
}

pub(super) fn set_motor(joint: &B2jointPtr<UserData>, motor: JointMotor) {
    match joint.borrow_mut().as_derived_mut() {
        JointAsDerivedMut::ERevoluteJoint(joint) => {
            joint.set_motor_speed(motor.speed);
            joint.set_max_motor_torque(motor.max_force);
        }
        JointAsDerivedMut::EPrismaticJoint(joint) => {
            joint.set_motor_speed(motor.speed);
            joint.set_max_motor_force(motor.max_force);
        }
        JointAsDerivedMut::EWheelJoint(joint) => {
            joint.set_motor_speed(motor.speed);
            joint.set_max_motor_torque(motor.max_force);
        }
        _ => {}
    }
}
