//! Joint components. A joint acts on its entity's body, or else on the nearest ancestor's. So a
//! body can have any number of joints, on child entities.

use filbert_ecs::prelude::*;
use glam::Vec2;

/// What a joint holds its body to, and where.
///
/// The first step fills in the values that are `None` from how the bodies stand, so a joint holds
/// them as they were drawn.
///
/// By default, `to_anchor` is where `anchor` is, but for a distance joint it is the other's
/// origin. Set `to_anchor`, `rest_angle` or a distance joint's `length` to `None` to have it
/// measured again. A joint waits while either body is disabled, or while neither is dynamic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct Attachment {
    /// The other body. With none, the joint holds on to the world.
    pub to: Option<Entity>,
    /// The joint's place, in its entity's own space.
    pub anchor: Vec2,
    /// Its place in the other entity's own space, or in the world.
    pub to_anchor: Option<Vec2>,
    /// The body's angle minus the other body's, in radians, when the joint's angle is zero.
    pub rest_angle: Option<f32>,
    /// Whether the two bodies collide with each other.
    pub collide: bool,
}

impl Attachment {
    /// An attachment to another body, anchored at this entity's origin.
    pub fn to(other: Entity) -> Self {
        Self { to: Some(other), ..Self::default() }
    }
}

/// The range in which a joint moves: metres, or radians anticlockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct JointLimits {
    /// The lower end.
    pub min: f32,
    /// The upper end.
    pub max: f32,
}

/// Drives a joint.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct JointMotor {
    /// Metres a second, or radians a second anticlockwise.
    pub speed: f32,
    /// The most that it exerts: newtons, or newton metres.
    pub max_force: f32,
}

impl Default for JointMotor {
    fn default() -> Self {
        Self { speed: 0.0, max_force: 1000.0 }
    }
}

/// A spring that makes a joint soft.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct JointSpring {
    /// Oscillations a second. Keep it below half of the step rate.
    #[reflect(range = 0.0..=30.0)]
    pub frequency: f32,
    /// At 0 it oscillates for ever, and at 1 it settles without overshooting.
    #[reflect(range = 0.0..=2.0)]
    pub damping_ratio: f32,
}

impl Default for JointSpring {
    fn default() -> Self {
        Self { frequency: 4.0, damping_ratio: 0.7 }
    }
}

/// A hinge: the body turns about the anchor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct RevoluteJoint {
    /// The other body, and the anchor points.
    pub attach: Attachment,
    /// How far the body may turn.
    pub limits: Option<JointLimits>,
    /// A motor that turns the body.
    pub motor: Option<JointMotor>,
}

/// A rod, rope or spring between two anchors. The other anchor is by default the other's origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct DistanceJoint {
    /// The other body, and the anchor points.
    pub attach: Attachment,
    /// Its length at rest, in metres.
    pub length: Option<f32>,
    /// Pulls it towards that length. With no spring, limits or motor it is a rigid rod.
    pub spring: Option<JointSpring>,
    /// How short and how long it may get. With no spring, it is a rope.
    pub limits: Option<JointLimits>,
    /// A motor that lengthens or shortens the joint.
    pub motor: Option<JointMotor>,
}

/// A slider: the body moves along an axis, and doesn't turn.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct PrismaticJoint {
    /// The other body, and the anchor points.
    pub attach: Attachment,
    /// The way that the body slides, in the other entity's own space, or in the world.
    pub axis: Vec2,
    /// How far it may slide.
    pub limits: Option<JointLimits>,
    /// A motor that slides the body along the axis.
    pub motor: Option<JointMotor>,
}

impl Default for PrismaticJoint {
    fn default() -> Self {
        Self { attach: Attachment::default(), axis: Vec2::X, limits: None, motor: None }
    }
}

/// Holds two bodies together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub struct WeldJoint {
    /// The other body, and the anchor points.
    pub attach: Attachment,
    /// A spring that lets the weld bend.
    pub spring: Option<JointSpring>,
}

/// Makes the body a wheel of the other: it turns freely, and rides on a spring along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct WheelJoint {
    /// The vehicle's body, and the anchor points.
    pub attach: Attachment,
    /// The way that the suspension travels, in the other entity's own space, or in the world.
    pub axis: Vec2,
    /// The suspension.
    pub spring: JointSpring,
    /// How far it may travel.
    pub limits: Option<JointLimits>,
    /// A motor that turns the wheel.
    pub motor: Option<JointMotor>,
}

impl Default for WheelJoint {
    fn default() -> Self {
        let (attach, spring) = Default::default();
        Self { attach, axis: Vec2::Y, spring, limits: None, motor: None }
    }
}
