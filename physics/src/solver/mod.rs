//! The interface to a solver: validated plain data goes in, and motions and contacts come out.

#[cfg(feature = "box2d-v2")]
mod box2d_v2;
#[cfg(feature = "box2d-v3")]
#[allow(unsafe_code)]
mod box2d_v3;

use std::any::Any;
use std::sync::Arc;

use filbert_scene::{PhysicsSettings, Solver as SolverKind, Surface};
use glam::{IVec2, Vec2};

use crate::components::{CollisionLayers, JointLimits, JointMotor, JointSpring, Push, RigidBody};
use crate::geometry::{Aabb, Geometry, Pose};
use crate::ids::{BodyId, JointId, ShapeId};

/// One convex piece of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub geometry: Geometry,
    pub material: Surface,
    pub layers: CollisionLayers,
    pub is_sensor: bool,
    /// The unit vector that a one-way platform faces, in the body's frame.
    pub one_way: Option<Vec2>,
    /// Set for an interior shape, which covers this chunk of a tile layer and collides with
    /// nothing. The ground is made of edges, so a query or sensor that is wholly inside it finds
    /// this shape instead, and then tests the cells.
    pub interior_of: Option<IVec2>,
}

impl Shape {
    /// Whether other shapes collide with this one.
    pub fn is_solid(&self) -> bool {
        !self.is_sensor && self.interior_of.is_none()
    }

    pub fn layers_match(&self, other: &Self) -> bool {
        layers_match(self.layers, other.layers)
    }
}

fn layers_match(a: CollisionLayers, b: CollisionLayers) -> bool {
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

/// How a body is joined to another, or to the world. Each kind ignores the fields that don't apply
/// to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Joint {
    pub kind: JointKind,
    pub anchor: Vec2,
    pub other_anchor: Vec2,
    pub rest_angle: f32,
    /// A unit vector in the other body's frame.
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

/// Where two shapes touch, in the world. It is all zero if one is a sensor.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactPoint {
    pub point: Vec2,
    /// The unit normal, pointing from the first shape towards the second.
    pub normal: Vec2,
}

/// Where a body changed course within a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waypoint {
    pub body: BodyId,
    /// The fraction of the step that had passed.
    pub time: f32,
    pub pose: Pose,
}

/// What a step did.
#[derive(Default)]
pub(crate) struct StepOutput {
    /// Every body whose motion changed, and possibly some others.
    pub motions: Vec<(BodyId, Motion)>,
    /// The contacts that began, with their point, or that ended, with `None`, in order. An entry
    /// may be repeated. There are none for shapes that have been removed.
    pub contact_changes: Vec<([ShapeId; 2], Option<ContactPoint>)>,
    /// Where bodies bounced, sorted by body and then by time. Box2D v3 gives none, since it ends a
    /// body's step at an impact.
    pub waypoints: Vec<Waypoint>,
}

/// The pre-solve callback. A solver calls it during a step, from any of its threads.
pub(crate) trait ContactFilter: Send + Sync {
    /// Whether the shapes collide at this point.
    fn allows(&self, shapes: [ShapeId; 2], touch: ContactPoint) -> bool;
}

/// A rigid-body solver. It may abort on values that `extract` would refuse. Edits wake bodies only
/// through `wake`.
pub(crate) trait Solver {
    fn kind(&self) -> SolverKind;

    /// Makes a body of the given kind. `configure` then applies its other settings.
    fn create_body(&mut self, id: BodyId, pose: Pose, body: &RigidBody);
    /// Destroys a body and its shapes. Its joints must have been destroyed already.
    fn destroy_body(&mut self, id: BodyId, shapes: &[ShapeId]);
    /// Applies all fields except the velocities and the kind, and computes the mass from the
    /// shapes. A dynamic body with no mass gets one kilogram, or it wouldn't fall.
    fn configure(&mut self, id: BodyId, body: &RigidBody);
    fn set_velocity(&mut self, id: BodyId, linear: Vec2, angular: f32);
    fn teleport(&mut self, id: BodyId, pose: Pose);
    /// Drops a body's contacts if they would warm-start the next step with a landing's impulses,
    /// and returns whether it did. The body must have no joints, and its velocity must be set again
    /// afterwards.
    fn drop_contacts(&mut self, _id: BodyId) -> bool {
        false
    }
    fn wake(&mut self, id: BodyId);
    fn push(&mut self, id: BodyId, push: Push);
    fn mass(&self, id: BodyId) -> f32;
    /// A body's centre of mass, in its own frame.
    fn local_centre(&self, id: BodyId) -> Vec2;

    /// Adds a shape. The step's filter is asked about a contact if either of its shapes
    /// `is_filtered`.
    fn add_shape(&mut self, id: ShapeId, body: BodyId, shape: &Shape, is_filtered: bool);
    fn remove_shape(&mut self, id: ShapeId);

    fn create_joint(&mut self, id: JointId, body: BodyId, other: Option<BodyId>, joint: &Joint);
    /// Changes the settings of a motor that the joint was made with.
    fn set_motor(&mut self, id: JointId, kind: JointKind, motor: JointMotor);
    fn destroy_joint(&mut self, id: JointId);

    fn set_gravity(&mut self, gravity: Vec2);
    /// Advances the simulation. It must drop `filter` before it returns.
    fn step(&mut self, seconds: f32, filter: Arc<dyn ContactFilter>, output: &mut StepOutput);

    /// Visits at least the shapes that reach into `bounds`, and allocates nothing.
    fn shapes_near(&self, bounds: Aabb, visit: &mut dyn FnMut(ShapeId));
    /// Visits every point at which solid shapes touch.
    fn contacts(&mut self, visit: &mut dyn FnMut(ContactPoint));

    /// The solver's exact state, if it can save that.
    fn save(&self) -> Option<Box<dyn Any>> {
        None
    }

    /// Restores a state that this same solver saved. If that fails, the solver must be replaced.
    fn restore(&mut self, _saved: &dyn Any) -> bool {
        false
    }
}

/// The chosen solver if this build has it, and else the other.
pub(crate) fn available(kind: SolverKind) -> SolverKind {
    match kind {
        SolverKind::Box2dV2 if cfg!(feature = "box2d-v2") => kind,
        _ if cfg!(feature = "box2d-v3") => SolverKind::Box2dV3,
        _ => SolverKind::Box2dV2,
    }
}

/// An empty solver with no gravity.
pub(crate) fn new(settings: &PhysicsSettings) -> Box<dyn Solver> {
    #[cfg(feature = "box2d-v3")]
    if available(settings.solver) == SolverKind::Box2dV3 {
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
