//! The solver on `box2d-rs`, which is Box2D 2.4 in pure Rust.

mod contacts;
mod joints;
mod query_shapes;
#[allow(unsafe_code)]
mod sines;
mod time_of_impact;

use std::cell::RefCell;
use std::f32::consts::TAU;
use std::rc::Rc;
use std::sync::Arc;

use box2d_rs::b2_body::{B2body, B2bodyDef, B2bodyType, BodyPtr};
use box2d_rs::b2_collision::B2AABB;
use box2d_rs::b2_fixture::{B2fixtureDef, FixturePtr};
use box2d_rs::b2_joint::B2jointPtr;
use box2d_rs::b2_math::B2vec2;
use box2d_rs::b2_shape::{B2massData, ShapeDefPtr};
use box2d_rs::b2_world::{B2world, B2worldPtr};
use box2d_rs::b2rs_common::UserDataType;
use box2d_rs::shapes::b2_circle_shape::B2circleShape;
use box2d_rs::shapes::b2_edge_shape::B2edgeShape;
use box2d_rs::shapes::b2_polygon_shape::B2polygonShape;
use filbert_scene::Solver as SolverKind;
use glam::Vec2;

use self::contacts::Listener;
use self::query_shapes::QueryShapes;
use super::{ContactFilter, ContactPoint, Joint, JointKind, Motion, Shape, Solver, StepOutput};
use crate::components::{BodyKind, CollisionLayers, JointMotor, Push, RigidBody};
use crate::geometry::{Aabb, Geometry, Pose};
use crate::ids::{BodyId, JointId, ShapeId, Slab};

// These are the Hazel engine's counts, with which scenes imported from it were tuned.
const VELOCITY_ITERATIONS: i32 = 6;
const POSITION_ITERATIONS: i32 = 2;

#[derive(Clone, Default)]
struct UserData;

impl UserDataType for UserData {
    type Fixture = FixtureData;
    type Body = BodyData;
    type Joint = ();
}

#[derive(Clone, Copy, Debug, Default)]
struct FixtureData {
    id: ShapeId,
    layers: CollisionLayers,
    is_filtered: bool,
    is_edge: bool,
}

fn fixture_data(fixture: &FixturePtr<UserData>) -> FixtureData {
    fixture.borrow().get_user_data().expect("every fixture has a tag")
}

#[derive(Clone, Copy, Debug, Default)]
struct BodyData {
    id: BodyId,
    /// Where the body was as the step began.
    start: Option<Pose>,
}

fn body_data(body: &B2body<UserData>) -> BodyData {
    body.get_user_data().expect("every body with a fixture has a label")
}

fn record_start_pose(body: &mut B2body<UserData>, id: BodyId) {
    let start = Some(pose(body));
    body.set_user_data(&BodyData { id, start });
}

fn pose(body: &B2body<UserData>) -> Pose {
    let place = body.get_transform();
    Pose { position: from_b2(place.p), rotation: Vec2::new(place.q.c, place.q.s) }
}

pub(super) struct Box2dV2 {
    /// Each body, with whether it was awake before the step.
    bodies: Slab<BodyId, (BodyPtr<UserData>, bool)>,
    fixtures: Slab<ShapeId, FixturePtr<UserData>>,
    query_shapes: QueryShapes,
    joints: Slab<JointId, B2jointPtr<UserData>>,
    /// The static body that joints to the world attach to.
    ground: BodyPtr<UserData>,
    listener: Rc<RefCell<Listener>>,
    world: B2worldPtr<UserData>,
}

impl Box2dV2 {
    pub fn new() -> Self {
        let (world, listener) = (B2world::new(B2vec2::zero()), Rc::<RefCell<Listener>>::default());
        world.borrow_mut().set_contact_listener(listener.clone());
        world.borrow_mut().set_contact_filter(Rc::new(RefCell::new(contacts::LayerFilter)));
        let ground = B2world::create_body(world.clone(), &B2bodyDef::default());
        let (bodies, fixtures, query_shapes, joints) = Default::default();
        Self { bodies, fixtures, query_shapes, joints, ground, listener, world }
    }

    fn body(&self, id: BodyId) -> std::cell::RefMut<'_, B2body<UserData>> {
        self.bodies[id].0.borrow_mut()
    }
}

impl Solver for Box2dV2 {
    fn kind(&self) -> SolverKind {
        SolverKind::Box2dV2
    }

    fn create_body(&mut self, id: BodyId, pose: Pose, body: &RigidBody) {
        let body_type = match body.kind {
            BodyKind::Static => B2bodyType::B2StaticBody,
            BodyKind::Kinematic => B2bodyType::B2KinematicBody,
            BodyKind::Dynamic => B2bodyType::B2DynamicBody,
        };
        let (position, angle) = (to_b2(pose.position), pose.angle());
        let definition = B2bodyDef { body_type, position, angle, ..B2bodyDef::default() };
        self.bodies.put(id, (B2world::create_body(self.world.clone(), &definition), true));
        record_start_pose(&mut self.body(id), id);
    }

    fn destroy_body(&mut self, id: BodyId, shapes: &[ShapeId]) {
        self.world.borrow_mut().destroy_body(self.bodies.take(id).0);
        for &shape in shapes {
            if !self.query_shapes.remove(shape) {
                self.fixtures.take(shape);
            }
        }
    }

    fn configure(&mut self, id: BodyId, settings: &RigidBody) {
        let mut body = self.body(id);
        body.set_fixed_rotation(settings.fixed_rotation);
        body.set_linear_damping(settings.linear_damping);
        body.set_angular_damping(settings.angular_damping);
        body.set_gravity_scale(settings.gravity_scale);
        body.set_bullet(settings.continuous);
        body.set_sleeping_allowed(settings.can_sleep);
        body.reset_mass_data();
        if body.get_mass() == 0.0 {
            body.set_mass_data(&B2massData { mass: 1.0, ..B2massData::default() });
        }
    }

    fn set_velocity(&mut self, id: BodyId, linear: Vec2, angular: f32) {
        let mut body = self.body(id);
        body.set_linear_velocity(to_b2(linear));
        body.set_angular_velocity(angular);
    }

    fn teleport(&mut self, id: BodyId, pose: Pose) {
        self.query_shapes.move_body(id, pose);
        let mut body = self.body(id);
        let angle = unwrap_angle(pose.angle(), body.get_angle());
        body.set_transform(to_b2(pose.position), angle);
        record_start_pose(&mut body, id);
    }

    fn wake(&mut self, id: BodyId) {
        self.body(id).set_awake(true);
    }

    fn push(&mut self, id: BodyId, push: Push) {
        let mut body = self.body(id);
        let centre = body.get_world_center();
        let at = |point: Option<Vec2>| point.map_or(centre, to_b2);
        match push {
            Push::Force { force, point } => body.apply_force(to_b2(force), at(point), true),
            Push::Impulse { impulse, point } => {
                body.apply_linear_impulse(to_b2(impulse), at(point), true)
            }
            Push::Torque(torque) => body.apply_torque(torque, true),
            Push::AngularImpulse(impulse) => body.apply_angular_impulse(impulse, true),
        }
    }

    fn mass(&self, id: BodyId) -> f32 {
        self.body(id).get_mass()
    }

    fn local_centre(&self, id: BodyId) -> Vec2 {
        from_b2(self.body(id).get_local_center())
    }

    fn add_shape(&mut self, id: ShapeId, body: BodyId, shape: &Shape, is_filtered: bool) {
        if !shape.is_solid() {
            let pose = pose(&self.body(body));
            return self.query_shapes.add(id, shape.geometry, body, pose);
        }
        let is_edge = matches!(shape.geometry, Geometry::Edge(_));
        let definition = B2fixtureDef {
            shape: Some(to_b2_shape(&shape.geometry)),
            user_data: Some(FixtureData { id, layers: shape.layers, is_filtered, is_edge }),
            friction: shape.material.friction,
            restitution: shape.material.restitution,
            restitution_threshold: shape.material.restitution_threshold,
            ..B2fixtureDef::default()
        };
        let fixture = B2body::create_fixture(self.bodies[body].0.clone(), &definition);
        // If the density were in the definition, Box2D would recompute the body's mass for each
        // fixture.
        fixture.borrow_mut().set_density(shape.material.density);
        self.fixtures.put(id, fixture);
    }

    fn remove_shape(&mut self, id: ShapeId) {
        if self.query_shapes.remove(id) {
            return;
        }
        let fixture = self.fixtures.take(id);
        let body = fixture.borrow().get_body();
        B2body::destroy_fixture(body, fixture);
    }

    fn create_joint(&mut self, id: JointId, body: BodyId, other: Option<BodyId>, joint: &Joint) {
        let other = other.map_or(&self.ground, |other| &self.bodies[other].0);
        let definition = joints::definition(&self.bodies[body].0, other, joint);
        self.joints.put(id, self.world.borrow_mut().create_joint(&definition));
    }

    fn set_motor(&mut self, id: JointId, _: JointKind, motor: JointMotor) {
        joints::set_motor(&self.joints[id], motor);
    }

    fn destroy_joint(&mut self, id: JointId) {
        self.world.borrow_mut().destroy_joint(self.joints.take(id));
    }

    fn set_gravity(&mut self, gravity: Vec2) {
        self.world.borrow_mut().set_gravity(to_b2(gravity));
    }

    fn step(&mut self, seconds: f32, filter: Arc<dyn ContactFilter>, output: &mut StepOutput) {
        // Any entries so far are for shapes that were removed, whose ids may have been reused.
        self.listener.borrow_mut().contact_changes.clear();
        self.listener.borrow_mut().filter = Some(filter);
        self.world.borrow_mut().step(seconds, VELOCITY_ITERATIONS, POSITION_ITERATIONS);
        self.listener.borrow_mut().filter = None;
        output.contact_changes.append(&mut self.listener.borrow_mut().contact_changes);
        self.listener.borrow_mut().impacts.end_step(seconds, &mut output.waypoints);

        // Box2D 2.4 keeps no list of the bodies that moved. A body moved if it is awake, or has
        // just fallen asleep.
        for (id, (body, was_awake)) in self.bodies.iter_mut() {
            let mut body = body.borrow_mut();
            let moved = std::mem::replace(was_awake, body.is_awake()) || body.is_awake();
            if body.get_type() == B2bodyType::B2StaticBody {
                continue;
            }
            record_start_pose(&mut body, id);
            if moved {
                let pose = pose(&body);
                self.query_shapes.move_body(id, pose);
                let linear_velocity = from_b2(body.get_linear_velocity());
                let angular_velocity = body.get_angular_velocity();
                output.motions.push((id, Motion { pose, linear_velocity, angular_velocity }));
            }
        }
    }

    fn shapes_near(&self, bounds: Aabb, visit: &mut dyn FnMut(ShapeId)) {
        self.query_shapes.near(bounds, visit);
        let found = |fixture: FixturePtr<UserData>| {
            visit(fixture_data(&fixture).id);
            true
        };
        self.world.borrow().query_aabb(found, to_aabb(bounds));
    }

    fn contacts(&mut self, visit: &mut dyn FnMut(ContactPoint)) {
        for contact in self.world.borrow().get_contact_list().iter() {
            let contact = contact.borrow();
            if contact.get_base().is_enabled() {
                contacts::contact_points(contact.get_base()).for_each(&mut *visit);
            }
        }
    }
}

fn to_b2_shape(geometry: &Geometry) -> ShapeDefPtr {
    match *geometry {
        Geometry::Polygon(geometry) => {
            // Fill the polygon in by hand, since Box2D's hull builder would weld close corners and
            // then panic.
            let mut polygon = B2polygonShape::default();
            for (index, (&corner, normal)) in
                geometry.corners().iter().zip(geometry.normals()).enumerate()
            {
                (polygon.m_vertices[index], polygon.m_normals[index]) =
                    (to_b2(corner), to_b2(normal));
            }
            (polygon.m_count, polygon.m_centroid) =
                (geometry.corners().len(), to_b2(geometry.centroid()));
            Rc::new(RefCell::new(polygon))
        }
        Geometry::Circle { centre, radius } => {
            let mut circle = B2circleShape { m_p: to_b2(centre), ..B2circleShape::default() };
            circle.base.m_radius = radius;
            Rc::new(RefCell::new(circle))
        }
        Geometry::Edge(points) => {
            let ([before, from, to, after], mut edge) = (points.map(to_b2), B2edgeShape::default());
            edge.set_one_sided(before, from, to, after);
            Rc::new(RefCell::new(edge))
        }
        Geometry::Capsule { .. } => unreachable!("capsules are refused for this solver"),
    }
}

/// `angle`, plus the whole turns that bring it closest to `near`. Box2D 2.4 doesn't wrap angles,
/// and its joints would unwind any extra turns.
fn unwrap_angle(angle: f32, near: f32) -> f32 {
    angle + ((near - angle) / TAU).round() * TAU
}

fn to_aabb(bounds: Aabb) -> B2AABB {
    B2AABB { lower_bound: to_b2(bounds.min), upper_bound: to_b2(bounds.max) }
}

fn to_b2(vector: Vec2) -> B2vec2 {
    B2vec2::new(vector.x, vector.y)
}

fn from_b2(vector: B2vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}
