//! Turns any of the five joint components into one validated description.

use std::f32::consts::PI;

use filbert_ecs::prelude::*;
use glam::{Affine2, Vec2};

use super::colliders::MIN_THICKNESS;
use super::validate::{self, Checked, InvalidValue, SIGNED, UNSIGNED, require};
use crate::components::{
    Attachment, DistanceJoint, JointLimits, JointMotor, JointSpring, PrismaticJoint, RevoluteJoint,
    WeldJoint, WheelJoint,
};
use crate::placement::{self, BodyFrame};
use crate::solver::{Joint, JointKind};

/// The longest distance joint, and the greatest limit of a sliding joint, in metres.
pub(crate) const MAX_LENGTH: f32 = 1e5;

/// The fields of any joint component. Fields that its kind lacks have their defaults.
#[derive(Clone, Copy, Default)]
pub(crate) struct JointFields {
    attach: Attachment,
    axis: Option<Vec2>,
    length: Option<f32>,
    spring: Option<JointSpring>,
    limits: Option<JointLimits>,
    motor: Option<JointMotor>,
}

/// A valid joint, with the entities of its bodies.
#[derive(Clone, Copy)]
pub(crate) struct ResolvedJoint {
    pub body: Entity,
    pub other: Option<Entity>,
    pub joint: Joint,
    to_anchor: Vec2,
}

impl JointKind {
    pub const ALL: [Self; 5] =
        [Self::Revolute, Self::Distance, Self::Prismatic, Self::Weld, Self::Wheel];

    pub fn component(self) -> &'static str {
        match self {
            Self::Revolute => "RevoluteJoint",
            Self::Distance => "DistanceJoint",
            Self::Prismatic => "PrismaticJoint",
            Self::Weld => "WeldJoint",
            Self::Wheel => "WheelJoint",
        }
    }

    fn read(self, world: &World, entity: Entity) -> Option<JointFields> {
        let none = JointFields::default();
        Some(match self {
            Self::Revolute => {
                let RevoluteJoint { attach, limits, motor } = *world.get(entity)?;
                JointFields { attach, limits, motor, ..none }
            }
            Self::Distance => {
                let DistanceJoint { attach, length, spring, limits, motor } = *world.get(entity)?;
                JointFields { attach, length, spring, limits, motor, ..none }
            }
            Self::Prismatic => {
                let PrismaticJoint { attach, axis, limits, motor } = *world.get(entity)?;
                JointFields { attach, axis: Some(axis), limits, motor, ..none }
            }
            Self::Weld => {
                let WeldJoint { attach, spring } = *world.get(entity)?;
                JointFields { attach, spring, ..none }
            }
            Self::Wheel => {
                let WheelJoint { attach, axis, spring, limits, motor } = *world.get(entity)?;
                JointFields {
                    attach,
                    axis: Some(axis),
                    spring: Some(spring),
                    limits,
                    motor,
                    ..none
                }
            }
        })
    }

    pub fn is_on(self, world: &World, entity: Entity) -> bool {
        self.read(world, entity).is_some()
    }
}

impl ResolvedJoint {
    /// Writes the values that were derived from the bodies' poses back to the component, so that
    /// the same joint can be made again after the bodies have moved.
    pub fn fill_in(&self, world: &mut World, entity: Entity) -> Option<()> {
        let attach = match self.joint.kind {
            JointKind::Revolute => &mut world.get_mut::<RevoluteJoint>(entity)?.attach,
            JointKind::Distance => {
                let joint = world.get_mut::<DistanceJoint>(entity)?;
                joint.length = Some(self.joint.length);
                &mut joint.attach
            }
            JointKind::Prismatic => &mut world.get_mut::<PrismaticJoint>(entity)?.attach,
            JointKind::Weld => &mut world.get_mut::<WeldJoint>(entity)?.attach,
            JointKind::Wheel => &mut world.get_mut::<WheelJoint>(entity)?.attach,
        };
        (attach.to_anchor, attach.rest_angle) = (Some(self.to_anchor), Some(self.joint.rest_angle));
        Some(())
    }
}

/// Validates an entity's joint, and converts it to its bodies' frames. Returns `None` if the entity
/// has no such joint, or `frame_of` doesn't know one of its bodies.
pub(crate) fn resolve(
    world: &World,
    (entity, kind): (Entity, JointKind),
    is_v3: bool,
    frame_of: impl Fn(Entity) -> Option<BodyFrame>,
) -> Checked<Option<ResolvedJoint>> {
    let Some(fields) = kind.read(world, entity) else { return Ok(None) };
    let JointFields { attach, spring, limits, motor, .. } = fields;
    let field = |name| (kind.component(), name);
    let problem = |name, cause: &str| InvalidValue { field: field(name), cause: cause.to_owned() };
    fields.check(kind, is_v3)?;

    let (body, within) = placement::nearest_body(world, entity)
        .ok_or_else(|| problem("", "needs a RigidBody on its entity or an ancestor"))?;
    let other = attach.to.map(|to| {
        require(world.contains(to), field("attach.to"), || "is an entity that is gone".into())?;
        placement::nearest_body(world, to).ok_or_else(|| problem("attach.to", "has no RigidBody"))
    });
    let (other, other_within) = other.transpose()?.unzip();
    require(other != Some(body), field("attach.to"), || "is the joint's own body".into())?;
    let (Some(frame), Some(other_frame)) =
        (frame_of(body), other.map_or(Some(BodyFrame::WORLD), frame_of))
    else {
        return Ok(None);
    };

    let other_space = Affine2::from_mat2(other_frame.scale) * other_within.unwrap_or_default();
    let anchor = frame.scale * within.transform_point2(attach.anchor);
    let in_world = frame.pose.transform_point(anchor);
    let to_anchor = attach.to_anchor.unwrap_or_else(|| match (kind, other) {
        (JointKind::Distance, Some(_)) => Vec2::ZERO,
        _ => {
            let point = other_frame.pose.inverse_rotate(in_world - other_frame.pose.position);
            other_space.inverse().transform_point2(point)
        }
    });
    let other_anchor = other_space.transform_point2(to_anchor);
    validate::vector(field("attach.anchor"), anchor)?;
    validate::vector(field("attach.to_anchor"), other_anchor)?;

    let apart = || other_frame.pose.transform_point(other_anchor).distance(in_world);
    let length =
        if kind == JointKind::Distance { fields.length.unwrap_or_else(apart) } else { 1.0 };
    validate::number(field("length"), length, MIN_THICKNESS..=MAX_LENGTH)?;
    let axis = |axis| validate::direction(field("axis"), axis, other_space.matrix2);
    let turn = || other_frame.pose.inverse_rotate(frame.pose.rotation).to_angle();
    let joint = Joint {
        kind,
        anchor,
        other_anchor,
        rest_angle: attach.rest_angle.unwrap_or_else(turn),
        axis: fields.axis.map_or(Ok(Vec2::X), axis)?,
        length,
        spring,
        limits,
        motor,
        collide: attach.collide,
    };
    Ok(Some(ResolvedJoint { body, other, joint, to_anchor }))
}

impl JointFields {
    fn check(&self, kind: JointKind, is_v3: bool) -> Checked {
        let field = |name| (kind.component(), name);
        validate::number(
            field("attach.rest_angle"),
            self.attach.rest_angle.unwrap_or(0.0),
            -1e3..=1e3,
        )?;
        if let Some(JointSpring { frequency, damping_ratio }) = self.spring {
            validate::number(field("spring.frequency"), frequency, 0.001..=1e3)?;
            validate::number(field("spring.damping_ratio"), damping_ratio, 0.0..=1e3)?;
        }
        if let Some(JointLimits { min, max }) = self.limits {
            let (least, most) = match kind {
                JointKind::Revolute => (-0.99 * PI, 0.99 * PI),
                JointKind::Distance => (0.0, MAX_LENGTH),
                _ => (-MAX_LENGTH, MAX_LENGTH),
            };
            validate::number(field("limits.min"), min, least..=most)?;
            validate::number(field("limits.max"), max, min..=most)?;
        }
        if let Some(JointMotor { speed, max_force }) = self.motor {
            validate::needs_v3(field("motor"), is_v3 || kind != JointKind::Distance)?;
            validate::number(field("motor.speed"), speed, SIGNED)?;
            validate::number(field("motor.max_force"), max_force, UNSIGNED)?;
        }
        Ok(())
    }
}
