//! Joints on Box2D v3. Box2D's body B is the joint's own body, and body A is the other one.

use boxdd_sys::ffi as b2;
use glam::Vec2;

use super::{Box2dV3, to_b2, to_b2_rotation};
use crate::components::{JointLimits, JointMotor, JointSpring};
use crate::ids::{BodyId, JointId};
use crate::solver::{Joint, JointKind};

impl Box2dV3 {
    pub(super) fn create_native_joint(
        &mut self,
        body: BodyId,
        other: Option<BodyId>,
        joint: &Joint,
    ) -> b2::b2JointId {
        let own_axis = Vec2::from_angle(-joint.rest_angle).rotate(joint.axis);
        let base = |defaults| b2::b2JointDef {
            bodyIdA: other.map_or(self.ground, |other| self.handles.bodies[other]),
            bodyIdB: self.handles.bodies[body],
            localFrameA: b2::b2Transform {
                p: to_b2(joint.other_anchor),
                q: to_b2_rotation(joint.axis),
            },
            localFrameB: b2::b2Transform { p: to_b2(joint.anchor), q: to_b2_rotation(own_axis) },
            collideConnected: joint.collide,
            ..defaults
        };
        let JointSpring { frequency, damping_ratio } =
            joint.spring.unwrap_or(JointSpring { frequency: 0.0, damping_ratio: 0.0 });
        let JointLimits { min, max } = joint.limits.unwrap_or_default();
        let JointMotor { speed, max_force } = joint.motor.unwrap_or_default();
        let (has_limits, has_motor) = (joint.limits.is_some(), joint.motor.is_some());
        // Box2D takes equal limits to mean a rod of the rest length.
        let length = joint.limits.filter(|it| it.min == it.max).map_or(joint.length, |it| it.max);

        macro_rules! create {
            ($default:ident, $create:ident, $($field:ident: $value:expr),*) => {{
                // SAFETY: the function takes no arguments, and only returns a struct of defaults.
                let mut definition = unsafe { b2::$default() };
                definition.base = base(definition.base);
                $(definition.$field = $value;)*
                // SAFETY: the world and the ground live as long as `self`, `handles` holds only
                // live ids, and `extract` has validated the values.
                unsafe { b2::$create(*self.world, &definition) }
            }};
        }
        match joint.kind {
            JointKind::Revolute => create!(
                b2DefaultRevoluteJointDef, b2CreateRevoluteJoint,
                enableLimit: has_limits, lowerAngle: min, upperAngle: max,
                enableMotor: has_motor, motorSpeed: speed, maxMotorTorque: max_force
            ),
            JointKind::Distance => create!(
                b2DefaultDistanceJointDef, b2CreateDistanceJoint,
                length: length.max(f32::EPSILON),
                enableSpring: joint.spring.is_some() || has_limits || has_motor,
                hertz: frequency, dampingRatio: damping_ratio,
                enableLimit: has_limits, minLength: min, maxLength: max,
                enableMotor: has_motor, motorSpeed: speed, maxMotorForce: max_force
            ),
            JointKind::Prismatic => create!(
                b2DefaultPrismaticJointDef, b2CreatePrismaticJoint,
                enableLimit: has_limits, lowerTranslation: min, upperTranslation: max,
                enableMotor: has_motor, motorSpeed: speed, maxMotorForce: max_force
            ),
            JointKind::Weld => create!(
                b2DefaultWeldJointDef, b2CreateWeldJoint,
                angularHertz: frequency, angularDampingRatio: damping_ratio
            ),
            JointKind::Wheel => create!(
                b2DefaultWheelJointDef, b2CreateWheelJoint,
                enableSpring: true, hertz: frequency, dampingRatio: damping_ratio,
                enableLimit: has_limits, lowerTranslation: min, upperTranslation: max,
                enableMotor: has_motor, motorSpeed: speed, maxMotorTorque: max_force
            ),
        }
    }

    pub(super) fn set_native_motor(&mut self, id: JointId, kind: JointKind, motor: JointMotor) {
        type Setter = unsafe extern "C" fn(b2::b2JointId, f32);
        let [set_speed, set_max]: [Setter; 2] = match kind {
            JointKind::Revolute => {
                [b2::b2RevoluteJoint_SetMotorSpeed, b2::b2RevoluteJoint_SetMaxMotorTorque]
            }
            JointKind::Distance => {
                [b2::b2DistanceJoint_SetMotorSpeed, b2::b2DistanceJoint_SetMaxMotorForce]
            }
            JointKind::Prismatic => {
                [b2::b2PrismaticJoint_SetMotorSpeed, b2::b2PrismaticJoint_SetMaxMotorForce]
            }
            JointKind::Wheel => {
                [b2::b2WheelJoint_SetMotorSpeed, b2::b2WheelJoint_SetMaxMotorTorque]
            }
            JointKind::Weld => return,
        };
        // SAFETY: `handles` holds only live ids, and the joint was made as this kind.
        unsafe {
            set_speed(self.handles.joints[id], motor.speed);
            set_max(self.handles.joints[id], motor.max_force);
        }
    }
}
