//! The five joint components, as one checked description.

use std::f32::consts::PI;

use filbert_ecs::prelude::*;
use glam::{Affine2, Vec2};

use super::colliders::THINNEST;
use super::validate::{self, Checked, Problem, SIGNED, UNSIGNED, require};
use crate::components::{
    Attachment, DistanceJoint, JointLimits, JointMotor, JointSpring, PrismaticJoint, RevoluteJoint,
    WeldJoint, WheelJoint,
};
use crate::placement::{self, Frame};
use crate::solver::{Joint, JointKind};

/// In metres.
pub(crate) const LONGEST: f32 = 1e5;

/// A joint component's fields. Those that its kind lacks are at their defaults.
#[derive(Clone, Copy, Default)]
pub(crate) struct Authored {
    attach: Attachment,
    axis: Option<Vec2>,
    length: Option<f32>,
    spring: Option<JointSpring>,
    limits: Option<JointLimits>,
    motor: Option<JointMotor>,
}

/// A joint that can be made.
#[derive(Clone, Copy)]
pub(crate) struct Resolved {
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

    fn read(self, world: &World, entity: Entity) -> Option<Authored> {
        let none = Authored::default();
        Some(match self {
            Self::Revolute => {
                let RevoluteJoint { attach, limits, motor } = *world.get(entity)?;
                Authored { attach, limits, motor, ..none }
            }
            Self::Distance => {
                let DistanceJoint { attach, length, spring, limits, motor } = *world.get(entity)?;
                Authored { attach, length, spring, limits, motor, ..none }
            }
            Self::Prismatic => {
                let PrismaticJoint { attach, axis, limits, motor } = *world.get(entity)?;
                Authored { attach, axis: Some(axis), limits, motor, ..none }
            }
            Self::Weld => {
                let WeldJoint { attach, spring } = *world.get(entity)?;
                Authored { attach, spring, ..none }
            }
            Self::Wheel => {
                let WheelJoint { attach, axis, spring, limits, motor } = *world.get(entity)?;
                Authored { attach, axis: Some(axis), spring: Some(spring), limits, motor, ..none }
            }
        })
    }

    pub fn is_on(self, world: &World, entity: Entity) -> bool {
        self.read(world, entity).is_some()
    }
}

impl Resolved {
    /// Writes down what was worked out from how the bodies stand, so that the joint can be made
    /// again when they stand otherwise.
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

/// Gives `None` if the entity has no such joint, or `frame_of` doesn't know one of its bodies.
pub(crate) fn resolve(
    world: &World,
    (entity, kind): (Entity, JointKind),
    is_v3: bool,
    frame_of: impl Fn(Entity) -> Option<Frame>,
) -> Checked<Option<Resolved>> {
    let Some(authored) = kind.read(world, entity) else { return Ok(None) };
    let Authored { attach, spring, limits, motor, .. } = authored;
    let field = |name| (kind.component(), name);
    let problem = |name, cause: &str| Problem { field: field(name), cause: cause.to_owned() };
    authored.check(kind, is_v3)?;

    let (body, within) = placement::body_above(world, entity)
        .ok_or_else(|| problem("", "needs a RigidBody on its entity or an ancestor"))?;
    let other = attach.to.map(|to| {
        require(world.contains(to), field("attach.to"), || "is an entity that is gone".into())?;
        placement::body_above(world, to).ok_or_else(|| problem("attach.to", "has no RigidBody"))
    });
    let (other, other_within) = other.transpose()?.unzip();
    require(other != Some(body), field("attach.to"), || "is the joint's own body".into())?;
    let (Some(frame), Some(other_frame)) =
        (frame_of(body), other.map_or(Some(Frame::WORLD), frame_of))
    else {
        return Ok(None);
    };

    let other_space = Affine2::from_mat2(other_frame.stretch) * other_within.unwrap_or_default();
    let anchor = frame.stretch * within.transform_point2(attach.anchor);
    let in_world = frame.pose.place(anchor);
    let to_anchor = attach.to_anchor.unwrap_or_else(|| match (kind, other) {
        (JointKind::Distance, Some(_)) => Vec2::ZERO,
        _ => {
            let point = other_frame.pose.unturn(in_world - other_frame.pose.position);
            other_space.inverse().transform_point2(point)
        }
    });
    let other_anchor = other_space.transform_point2(to_anchor);
    validate::vector(field("attach.anchor"), anchor)?;
    validate::vector(field("attach.to_anchor"), other_anchor)?;

    let apart = || other_frame.pose.place(other_anchor).distance(in_world);
    let length =
        if kind == JointKind::Distance { authored.length.unwrap_or_else(apart) } else { 1.0 };
    validate::number(field("length"), length, THINNEST..=LONGEST)?;
    let axis = |axis| validate::direction(field("axis"), axis, other_space.matrix2);
    let turn = || other_frame.pose.unturn(frame.pose.rotation).to_angle();
    let joint = Joint {
        kind,
        anchor,
        other_anchor,
        rest_angle: attach.rest_angle.unwrap_or_else(turn),
        axis: authored.axis.map_or(Ok(Vec2::X), axis)?,
        length,
        spring,
        limits,
        motor,
        collide: attach.collide,
    };
    Ok(Some(Resolved { body, other, joint, to_anchor }))
}

impl Authored {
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
                JointKind::Distance => (0.0, LONGEST),
                _ => (-LONGEST, LONGEST),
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
