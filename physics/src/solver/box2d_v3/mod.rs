//! The solver on `boxdd`, which is Box2D v3 in C.

mod joints;
#[allow(unsafe_code)]
mod motions;
mod shapes;

use std::any::Any;
use std::cell::RefCell;
use std::sync::{Arc, PoisonError, RwLock};

use boxdd as b2;
use filbert_scene::{BodyKind, JointMotor, Push, RigidBody, Solver as Choice, Surface};
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::{Gates, Joint, JointKind, Part, Report, Solver, Spot};
use crate::geometry::{Bounds, Pose};
use crate::slots::{BodyId, JointId, PartId, Slots};

/// The count that Box2D recommends.
const SUB_STEPS: i32 = 4;

const CHECKED: &str = "Box2D is given only live ids and checked values";

#[derive(Clone, Copy)]
struct Body {
    name: b2::BodyId,
    /// `boxdd` tells it only to one who may change the world.
    mass: f32,
}

/// The names that Box2D has for our ids. A restore may change them.
#[derive(Clone)]
struct Names {
    /// What joints to the world hold on to.
    ground: b2::BodyId,
    bodies: Slots<BodyId, Body>,
    parts: Slots<PartId, b2::ShapeId>,
    joints: Slots<JointId, b2::JointId>,
}

pub(super) struct Box2dV3 {
    world: motions::World,
    names: Names,
    part_ids: FxHashMap<b2::ShapeId, PartId>,
    /// Shared with a callback, which is set once: another would spoil earlier snapshots.
    gates: Arc<RwLock<Gates<b2::ShapeId>>>,
    begins: Vec<b2::ContactBeginTouchEvent>,
    found: RefCell<b2::ShapeQueryBuffer>,
}

impl Box2dV3 {
    pub fn new(threads: u32) -> Result<Self, Box<dyn std::error::Error>> {
        let foundation = b2::Foundation::initialize_default()?;
        let definition = b2::WorldBuilder::from(foundation.world_def())
            .gravity([0.0, 0.0])
            .restitution_threshold(Surface::default().restitution_threshold)
            .worker_count(b2::WorkerCount::new(threads.clamp(1, b2::B2_MAX_WORKERS.into()))?)
            .build()?;
        let mut world = foundation.create_world(definition)?;
        let gates = Arc::new(RwLock::new(Gates::default()));
        let shared = gates.clone();
        world.set_pre_solve(move |a, b, _, normal| {
            shared.read().unwrap_or_else(PoisonError::into_inner).holds([a, b], vector(normal))
        })?;
        let (world, ground) = motions::World::new(world)?;
        let (bodies, parts, joints) = Default::default();
        let names = Names { ground, bodies, parts, joints };
        let (part_ids, begins, found) = Default::default();
        Ok(Self { world, names, part_ids, gates, begins, found })
    }

    fn edit<T>(&mut self, id: BodyId, edit: impl FnOnce(b2::Body<'_>) -> b2::Result<T>) -> T {
        self.world.body(self.names.bodies[id].name).and_then(edit).expect(CHECKED)
    }

    fn try_step(&mut self, seconds: f32, report: &mut Report) -> b2::Result<()> {
        let ids = |a, b| Some([*self.part_ids.get(&a)?, *self.part_ids.get(&b)?]);
        self.world.step((seconds, SUB_STEPS), &mut report.motions, |step| {
            let (contacts, sensors) = (step.contact_events()?, step.sensor_events()?);
            let ends = contacts.end().iter().map(|it| ids(it.shape_a, it.shape_b));
            let exits = sensors.end().iter().map(|it| ids(it.sensor_shape, it.visitor_shape));
            report.touches.extend(ends.chain(exits).flatten().map(|parts| (parts, None)));
            let entries =
                sensors.begin().iter().filter_map(|it| ids(it.sensor_shape, it.visitor_shape));
            report.touches.extend(entries.map(|parts| (parts, Some(Spot::default()))));
            self.begins.clear();
            self.begins.extend_from_slice(contacts.begin());
            Ok(())
        })?;

        for begin in &self.begins {
            let contact = self.world.contact_data(begin.contact_id)?;
            let points = contact.manifold.points();
            let deepest = points.iter().min_by(|a, b| a.separation.total_cmp(&b.separation));
            let spot = deepest.map(|point| spot(&mut self.world, &contact, point)).transpose()?;
            let parts = ids(contact.shape_id_a, contact.shape_id_b);
            report.touches.extend(parts.map(|parts| (parts, Some(spot.unwrap_or_default()))));
        }
        Ok(())
    }
}

impl Solver for Box2dV3 {
    fn choice(&self) -> Choice {
        Choice::Box2dV3
    }

    fn create_body(&mut self, id: BodyId, pose: Pose, body: &RigidBody) {
        let builder =
            self.world.body_builder().position(pose.position.to_array()).angle(pose.angle());
        let builder = match body.kind {
            BodyKind::Static => builder.body_type(b2::BodyType::Static),
            // Or a platform slower than 5 cm a second would fall asleep and stop.
            BodyKind::Kinematic => builder.body_type(b2::BodyType::Kinematic).sleep_threshold(0.0),
            BodyKind::Dynamic => builder.body_type(b2::BodyType::Dynamic),
        };
        let name = builder.build().and_then(|it| self.world.create_body(it)).expect(CHECKED);
        self.world.label(name, id).expect(CHECKED);
        self.names.bodies.put(id, Body { name, mass: 0.0 });
    }

    fn destroy_body(&mut self, id: BodyId, parts: &[PartId]) {
        self.edit(id, |body| body.destroy());
        self.names.bodies.take(id);
        for &part in parts {
            self.part_ids.remove(&self.names.parts.take(part));
        }
    }

    fn configure(&mut self, id: BodyId, settings: &RigidBody) {
        self.names.bodies[id].mass = self.edit(id, |mut body| {
            body.set_motion_locks(b2::MotionLocks::new(false, false, settings.fixed_rotation))?;
            body.set_linear_damping(settings.linear_damping)?;
            body.set_angular_damping(settings.angular_damping)?;
            body.set_gravity_scale(settings.gravity_scale)?;
            body.set_bullet(settings.continuous)?;
            body.enable_sleep(settings.can_sleep)?;
            body.apply_mass_from_shapes()?;
            if settings.kind == BodyKind::Dynamic && body.mass()? == 0.0 {
                body.set_mass_data(b2::MassData::new(1.0, b2::Vec2::default(), 0.0)?)?;
            }
            body.mass()
        });
    }

    fn set_velocity(&mut self, id: BodyId, linear: Vec2, angular: f32) {
        self.edit(id, |mut body| {
            body.set_linear_velocity(linear.to_array())?;
            body.set_angular_velocity(angular)
        });
    }

    fn teleport(&mut self, id: BodyId, pose: Pose) {
        self.edit(id, |mut it| {
            it.set_position_and_rotation(pose.position.to_array(), pose.angle())
        });
    }

    fn wake(&mut self, id: BodyId) {
        self.edit(id, |mut body| body.set_awake(true));
    }

    fn push(&mut self, id: BodyId, push: Push) {
        self.edit(id, |mut body| match push {
            Push::Force { force, point: None } => {
                body.apply_force_to_center(force.to_array(), true)
            }
            Push::Force { force, point: Some(point) } => {
                body.apply_force(force.to_array(), point.to_array(), true)
            }
            Push::Impulse { impulse, point: None } => {
                body.apply_linear_impulse_to_center(impulse.to_array(), true)
            }
            Push::Impulse { impulse, point: Some(point) } => {
                body.apply_linear_impulse(impulse.to_array(), point.to_array(), true)
            }
            Push::Torque(torque) => body.apply_torque(torque, true),
            Push::AngularImpulse(impulse) => body.apply_angular_impulse(impulse, true),
        });
    }

    fn mass(&self, id: BodyId) -> f32 {
        self.names.bodies[id].mass
    }

    fn add_part(&mut self, id: PartId, body: BodyId, part: &Part) {
        let name = self.edit(body, |mut body| shapes::create(&mut body, part));
        self.names.parts.put(id, name);
        self.part_ids.insert(name, id);
    }

    fn remove_part(&mut self, id: PartId) {
        let name = self.names.parts.take(id);
        self.part_ids.remove(&name);
        self.world.shape(name).and_then(|shape| shape.destroy(false)).expect(CHECKED);
    }

    fn create_joint(&mut self, id: JointId, body: BodyId, other: Option<BodyId>, joint: &Joint) {
        let other = other.map_or(self.names.ground, |other| self.names.bodies[other].name);
        let name = joints::create(&mut self.world, self.names.bodies[body].name, other, joint);
        self.names.joints.put(id, name.expect(CHECKED));
    }

    fn set_motor(&mut self, id: JointId, kind: JointKind, motor: JointMotor) {
        let joint = self.world.joint(self.names.joints[id]);
        joint.and_then(|joint| joints::set_motor(joint, kind, motor)).expect(CHECKED);
    }

    fn destroy_joint(&mut self, id: JointId) {
        self.world
            .joint(self.names.joints.take(id))
            .and_then(|it| it.destroy(true))
            .expect(CHECKED);
    }

    fn set_gravity(&mut self, gravity: Vec2) {
        self.world.set_gravity(gravity.to_array()).expect(CHECKED);
    }

    fn step(&mut self, seconds: f32, gates: &Gates<PartId>, report: &mut Report) {
        let rename = |part| self.names.parts[part];
        self.gates.write().unwrap_or_else(PoisonError::into_inner).copy_from(gates, rename);
        if let Err(error) = self.try_step(seconds, report) {
            log::error!("a physics step was lost: {error}");
        }
    }

    fn parts_near(&self, bounds: Bounds, visit: &mut dyn FnMut(PartId)) {
        let mut found = self.found.borrow_mut();
        let search =
            b2::Aabb::new(bounds.min.to_array(), bounds.max.to_array()).and_then(|bounds| {
                let origin = b2::Position::default();
                self.world.query()?.overlap_aabb_into(origin, bounds, shapes::see_all(), &mut found)
            });
        search.expect(CHECKED);
        found.iter().for_each(|name| visit(self.part_ids[name]));
    }

    fn contacts(&mut self, visit: &mut dyn FnMut(Spot)) {
        for (_, &name) in self.names.parts.iter() {
            let contacts = self.world.shape(name).and_then(|shape| shape.contact_data());
            for contact in contacts.iter().flatten().filter(|it| it.shape_id_a == name) {
                let points = contact.manifold.points().iter();
                points
                    .flat_map(|point| spot(&mut self.world, contact, point))
                    .for_each(&mut *visit);
            }
        }
    }

    fn save(&self) -> Option<Box<dyn Any>> {
        let snapshot = self.world.snapshot();
        let snapshot = snapshot.inspect_err(|error| log::error!("Box2D can't be saved: {error}"));
        Some(Box::new((snapshot.ok()?, self.names.clone())))
    }

    fn restore(&mut self, saved: &dyn Any) -> bool {
        let Some((snapshot, names)) = saved.downcast_ref::<(b2::Snapshot, Names)>() else {
            return false;
        };
        let Ok(renamed) = self.world.restore(snapshot) else { return false };
        let bodies: FxHashMap<_, _> = renamed.body_mappings().collect();
        let parts: FxHashMap<_, _> = renamed.shape_mappings().collect();
        let joints: FxHashMap<_, _> = renamed.joint_mappings().collect();
        self.names = names.clone();
        self.names.ground = bodies[&names.ground];
        self.names.bodies.iter_mut().for_each(|(_, body)| body.name = bodies[&body.name]);
        self.names.parts.iter_mut().for_each(|(_, name)| *name = parts[name]);
        self.names.joints.iter_mut().for_each(|(_, name)| *name = joints[name]);
        for (id, body) in self.names.bodies.iter() {
            self.world.label(body.name, id).expect(CHECKED);
        }
        self.part_ids = self.names.parts.iter().map(|(id, &name)| (name, id)).collect();
        true
    }
}

/// Anchors date from before the step moved their bodies, so the slower body's is the truer.
fn spot(
    world: &mut b2::World,
    contact: &b2::ContactData,
    point: &b2::ManifoldPoint,
) -> b2::Result<Spot> {
    let mut place = |shape, anchor| -> b2::Result<_> {
        let body = world.shape(shape)?.body_id()?;
        let body = world.body(body)?;
        let speed = vector(body.linear_velocity()?).length_squared();
        Ok((speed, position(body.world_center_of_mass()?) + vector(anchor)))
    };
    let (a, b) =
        (place(contact.shape_id_a, point.anchor_a)?, place(contact.shape_id_b, point.anchor_b)?);
    Ok(Spot { point: if a.0 <= b.0 { a.1 } else { b.1 }, normal: vector(contact.manifold.normal) })
}

fn vector(vector: b2::Vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

fn position(position: b2::Position) -> Vec2 {
    Vec2::new(position.x, position.y)
}
