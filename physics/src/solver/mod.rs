//! The seam between the ECS and a solver: checked plain data goes in, motions and touches come out.

#[cfg(feature = "box2d-v2")]
mod box2d_v2;
#[cfg(feature = "box2d-v3")]
#[allow(unsafe_code)]
mod box2d_v3;

use std::any::Any;
use std::sync::Arc;

use filbert_scene::{PhysicsSettings, Solver as Choice, Surface};
use glam::{IVec2, Vec2};

use crate::components::{CollisionLayers, JointLimits, JointMotor, JointSpring, Push, RigidBody};
use crate::geometry::{Bounds, Outline, Pose};
use crate::slots::{BodyId, JointId, PartId};

/// One convex piece of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    pub outline: Outline,
    pub material: Surface,
    pub layers: CollisionLayers,
    pub is_sensor: bool,
    /// The unit vector that a one-way platform faces, in the body's frame.
    pub one_way: Option<Vec2>,
    /// The chunk of a tile layer that this part only marks the place of. The ground is edges, so
    /// what is wholly inside it finds this part, and then looks at the cells.
    pub interior_of: Option<IVec2>,
}

impl Part {
    /// Whether it stops things.
    pub fn is_solid(&self) -> bool {
        !self.is_sensor && self.interior_of.is_none()
    }

    pub fn meets(&self, other: &Self) -> bool {
        layers_meet(self.layers, other.layers)
    }
}

fn layers_meet(a: CollisionLayers, b: CollisionLayers) -> bool {
    a.layers & b.mask != 0 && b.layers & a.mask != 0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum JointKind {
    Revolute,
    Distance,
    Prismatic,
    Weld,
    Wheel,
}

/// How a body is held to another, or to the world. A kind ignores the fields that it has no use for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Joint {
    pub kind: JointKind,
    pub anchor: Vec2,
    pub other_anchor: Vec2,
    pub rest_angle: f32,
    /// A unit vector in the other's frame.
    pub axis: Vec2,
    pub length: f32,
    pub spring: Option<JointSpring>,
    pub limits: Option<JointLimits>,
    pub motor: Option<JointMotor>,
    pub collide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motion {
    pub pose: Pose,
    pub linear_velocity: Vec2,
    pub angular_velocity: f32,
}

/// Where two parts touch, in the world. It is all zero if one is a sensor.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spot {
    pub point: Vec2,
    /// From the first part towards the second.
    pub normal: Vec2,
}

/// Where a body changed course within a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waypoint {
    pub body: BodyId,
    /// The share of the step that had passed.
    pub time: f32,
    pub pose: Pose,
}

/// What a step did.
#[derive(Default)]
pub(crate) struct Report {
    /// At least the bodies whose motion changed.
    pub motions: Vec<(BodyId, Motion)>,
    /// Parts that met, or with no spot parted, in order. News may be repeated, and there is none of
    /// parts that have been removed.
    pub touches: Vec<([PartId; 2], Option<Spot>)>,
    /// By body, and then by time. Box2D v3 has none: it ends a body's step at an impact.
    pub waypoints: Vec<Waypoint>,
}

/// What a solver asks about contacts in mid-step, from any of its threads.
pub(crate) trait ContactFilter: Send + Sync {
    /// Whether the parts stop each other at this spot.
    fn holds(&self, parts: [PartId; 2], spot: Spot) -> bool;
}

/// A rigid-body solver. It may abort on values that `describe` would refuse, and wakes bodies only
/// when told to.
pub(crate) trait Solver {
    fn choice(&self) -> Choice;

    /// Its other settings follow with `configure`.
    fn create_body(&mut self, id: BodyId, pose: Pose, body: &RigidBody);
    /// Its joints are gone by now. Its parts go with it.
    fn destroy_body(&mut self, id: BodyId, parts: &[PartId]);
    /// Applies all fields but the velocities and the kind, and works out its mass from its parts.
    /// A dynamic body that they leave weightless gets a kilogram, or it wouldn't fall.
    fn configure(&mut self, id: BodyId, body: &RigidBody);
    fn set_velocity(&mut self, id: BodyId, linear: Vec2, angular: f32);
    fn teleport(&mut self, id: BodyId, pose: Pose);
    /// Drops its contacts if they would start the next step with a landing's impulses, and returns
    /// whether it did. The body has no joints, and needs its velocity set again.
    fn drop_contacts(&mut self, _id: BodyId) -> bool {
        false
    }
    fn wake(&mut self, id: BodyId);
    fn push(&mut self, id: BodyId, push: Push);
    fn mass(&self, id: BodyId) -> f32;
    /// Its centre of mass, in its own frame.
    fn local_centre(&self, id: BodyId) -> Vec2;

    /// The step's filter is asked about a contact if either of its parts `is_filtered`.
    fn add_part(&mut self, id: PartId, body: BodyId, part: &Part, is_filtered: bool);
    fn remove_part(&mut self, id: PartId);

    fn create_joint(&mut self, id: JointId, body: BodyId, other: Option<BodyId>, joint: &Joint);
    /// Retunes a motor that the joint was made with.
    fn set_motor(&mut self, id: JointId, kind: JointKind, motor: JointMotor);
    fn destroy_joint(&mut self, id: JointId);

    fn set_gravity(&mut self, gravity: Vec2);
    /// It has dropped the filter by the time that it returns.
    fn step(&mut self, seconds: f32, filter: Arc<dyn ContactFilter>, report: &mut Report);

    /// Visits at least the parts that reach into `bounds`, and allocates nothing.
    fn parts_near(&self, bounds: Bounds, visit: &mut dyn FnMut(PartId));
    /// Visits every point at which solid parts touch.
    fn contacts(&mut self, visit: &mut dyn FnMut(Spot));

    /// Its exact state, if it can give that.
    fn save(&self) -> Option<Box<dyn Any>> {
        None
    }

    /// Returns to what this very solver saved. If it can't, it is of no further use.
    fn restore(&mut self, _saved: &dyn Any) -> bool {
        false
    }
}

/// The chosen solver if this build has it, and else the other.
pub(crate) fn available(choice: Choice) -> Choice {
    match choice {
        Choice::Box2dV2 if cfg!(feature = "box2d-v2") => choice,
        _ if cfg!(feature = "box2d-v3") => Choice::Box2dV3,
        _ => Choice::Box2dV2,
    }
}

/// An empty solver with no gravity.
pub(crate) fn new(settings: &PhysicsSettings) -> Box<dyn Solver> {
    #[cfg(feature = "box2d-v3")]
    if available(settings.solver) == Choice::Box2dV3 {
        const FULL: &str = "Box2dV3 has room for only 128 worlds";
        match box2d_v3::Box2dV3::new(settings.threads) {
            Some(solver) => return Box::new(solver),
            None if cfg!(feature = "box2d-v2") => log::error!("{FULL}, so Box2dV2 is used"),
            None => panic!("{FULL}"),
        }
    }
    if settings.threads > 1 {
        log::warn!("physics runs on one thread: more need the Box2dV3 solver");
    }
    #[cfg(feature = "box2d-v2")]
    return Box::new(box2d_v2::Box2dV2::new());
    #[cfg(not(feature = "box2d-v2"))]
    panic!("filbert-physics was built without its `box2d-v3` and `box2d-v2` features")
}
