//! The solver on `box2d-rs`, which is Box2D 2.4 in pure Rust.

mod contacts;
mod impacts;
mod joints;
mod unsolid;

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
use filbert_scene::Solver as Choice;
use glam::Vec2;

use self::contacts::Listener;
use self::unsolid::Unsolid;
use super::{ContactFilter, Joint, JointKind, Motion, Part, Report, Solver, Spot};
use crate::components::{BodyKind, CollisionLayers, JointMotor, Push, RigidBody};
use crate::geometry::{Bounds, Outline, Pose};
use crate::slots::{BodyId, JointId, PartId, Slots};

// Hazel's counts, which its scenes were tuned on.
const VELOCITY_ITERATIONS: i32 = 6;
const POSITION_ITERATIONS: i32 = 2;

#[derive(Clone, Default)]
struct Data;

impl UserDataType for Data {
    type Fixture = Tag;
    type Body = Label;
    type Joint = ();
}

#[derive(Clone, Copy, Debug, Default)]
struct Tag {
    id: PartId,
    layers: CollisionLayers,
    is_filtered: bool,
    is_edge: bool,
}

fn tag(fixture: &FixturePtr<Data>) -> Tag {
    fixture.borrow().get_user_data().expect("every fixture has a tag")
}

#[derive(Clone, Copy, Debug, Default)]
struct Label {
    id: BodyId,
    /// Where the body was as the step began.
    start: Option<Pose>,
}

fn label(body: &B2body<Data>) -> Label {
    body.get_user_data().expect("every body with a fixture has a label")
}

fn relabel(body: &mut B2body<Data>, id: BodyId) {
    let start = Some(pose(body));
    body.set_user_data(&Label { id, start });
}

fn pose(body: &B2body<Data>) -> Pose {
    let place = body.get_transform();
    Pose { position: from_b2(place.p), rotation: Vec2::new(place.q.c, place.q.s) }
}

pub(super) struct Box2dV2 {
    /// Each with whether it was awake before the step.
    bodies: Slots<BodyId, (BodyPtr<Data>, bool)>,
    parts: Slots<PartId, FixturePtr<Data>>,
    unsolid: Unsolid,
    joints: Slots<JointId, B2jointPtr<Data>>,
    /// What joints to the world hold on to.
    ground: BodyPtr<Data>,
    listener: Rc<RefCell<Listener>>,
    world: B2worldPtr<Data>,
}

impl Box2dV2 {
    pub fn new() -> Self {
        let (world, listener) = (B2world::new(B2vec2::zero()), Rc::<RefCell<Listener>>::default());
        world.borrow_mut().set_contact_listener(listener.clone());
        world.borrow_mut().set_contact_filter(Rc::new(RefCell::new(contacts::LayerFilter)));
        let ground = B2world::create_body(world.clone(), &B2bodyDef::default());
        let (bodies, parts, unsolid, joints) = Default::default();
        Self { bodies, parts, unsolid, joints, ground, listener, world }
    }

    fn body(&self, id: BodyId) -> std::cell::RefMut<'_, B2body<Data>> {
        self.bodies[id].0.borrow_mut()
    }
}

impl Solver for Box2dV2 {
    fn choice(&self) -> Choice {
        Choice::Box2dV2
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
        relabel(&mut self.body(id), id);
    }

    fn destroy_body(&mut self, id: BodyId, parts: &[PartId]) {
        self.world.borrow_mut().destroy_body(self.bodies.take(id).0);
        for &part in parts {
            if !self.unsolid.remove(part) {
                self.parts.take(part);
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
        self.unsolid.follow(id, pose);
        let mut body = self.body(id);
        let angle = nearest_turn(pose.angle(), body.get_angle());
        body.set_transform(to_b2(pose.position), angle);
        relabel(&mut body, id);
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

    fn add_part(&mut self, id: PartId, body: BodyId, part: &Part, is_filtered: bool) {
        if !part.is_solid() {
            let pose = pose(&self.body(body));
            return self.unsolid.add(id, part.outline, body, pose);
        }
        let is_edge = matches!(part.outline, Outline::Edge(_));
        let definition = B2fixtureDef {
            shape: Some(shape(&part.outline)),
            user_data: Some(Tag { id, layers: part.layers, is_filtered, is_edge }),
            friction: part.material.friction,
            restitution: part.material.restitution,
            restitution_threshold: part.material.restitution_threshold,
            ..B2fixtureDef::default()
        };
        let fixture = B2body::create_fixture(self.bodies[body].0.clone(), &definition);
        // Given any sooner, it would have the body weighed again for each part.
        fixture.borrow_mut().set_density(part.material.density);
        self.parts.put(id, fixture);
    }

    fn remove_part(&mut self, id: PartId) {
        if self.unsolid.remove(id) {
            return;
        }
        let fixture = self.parts.take(id);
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

    fn step(&mut self, seconds: f32, filter: Arc<dyn ContactFilter>, report: &mut Report) {
        // These are of parts that were removed, whose ids may be others' by now.
        self.listener.borrow_mut().touches.clear();
        self.listener.borrow_mut().filter = Some(filter);
        self.world.borrow_mut().step(seconds, VELOCITY_ITERATIONS, POSITION_ITERATIONS);
        self.listener.borrow_mut().filter = None;
        report.touches.append(&mut self.listener.borrow_mut().touches);
        self.listener.borrow_mut().impacts.end_step(seconds, &mut report.waypoints);

        // Box2D 2.4 keeps no list of the bodies that moved. One that has just dozed off did.
        for (id, (body, was_awake)) in self.bodies.iter_mut() {
            let mut body = body.borrow_mut();
            let moved = std::mem::replace(was_awake, body.is_awake()) || body.is_awake();
            if body.get_type() == B2bodyType::B2StaticBody {
                continue;
            }
            relabel(&mut body, id);
            if moved {
                let pose = pose(&body);
                self.unsolid.follow(id, pose);
                let linear_velocity = from_b2(body.get_linear_velocity());
                let angular_velocity = body.get_angular_velocity();
                report.motions.push((id, Motion { pose, linear_velocity, angular_velocity }));
            }
        }
    }

    fn parts_near(&self, bounds: Bounds, visit: &mut dyn FnMut(PartId)) {
        self.unsolid.near(bounds, visit);
        let found = |fixture: FixturePtr<Data>| {
            visit(tag(&fixture).id);
            true
        };
        self.world.borrow().query_aabb(found, to_aabb(bounds));
    }

    fn contacts(&mut self, visit: &mut dyn FnMut(Spot)) {
        for contact in self.world.borrow().get_contact_list().iter() {
            let contact = contact.borrow();
            if contact.get_base().is_enabled() {
                contacts::spots(contact.get_base()).for_each(&mut *visit);
            }
        }
    }
}

fn shape(outline: &Outline) -> ShapeDefPtr {
    match *outline {
        Outline::Polygon(outline) => {
            // Filled in by hand, since Box2D's hull would weld close corners, and panic.
            let mut polygon = B2polygonShape::default();
            for (index, (&corner, normal)) in
                outline.corners().iter().zip(outline.normals()).enumerate()
            {
                (polygon.m_vertices[index], polygon.m_normals[index]) =
                    (to_b2(corner), to_b2(normal));
            }
            (polygon.m_count, polygon.m_centroid) =
                (outline.corners().len(), to_b2(outline.centroid()));
            Rc::new(RefCell::new(polygon))
        }
        Outline::Circle { centre, radius } => {
            let mut circle = B2circleShape { m_p: to_b2(centre), ..B2circleShape::default() };
            circle.base.m_radius = radius;
            Rc::new(RefCell::new(circle))
        }
        Outline::Edge(points) => {
            let ([before, from, to, after], mut edge) = (points.map(to_b2), B2edgeShape::default());
            edge.set_one_sided(before, from, to, after);
            Rc::new(RefCell::new(edge))
        }
        Outline::Capsule { .. } => unreachable!("capsules are refused for this solver"),
    }
}

/// `angle`, give or take whole turns. Box2D 2.4 counts them, and its joints would unwind them.
fn nearest_turn(angle: f32, near: f32) -> f32 {
    angle + ((near - angle) / TAU).round() * TAU
}

fn to_aabb(bounds: Bounds) -> B2AABB {
    B2AABB { lower_bound: to_b2(bounds.min), upper_bound: to_b2(bounds.max) }
}

fn to_b2(vector: Vec2) -> B2vec2 {
    B2vec2::new(vector.x, vector.y)
}

fn from_b2(vector: B2vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}
