//! The solver on Box2D v3, through its C interface.
//!
//! The safe wrapper `boxdd` sorts every shape again whenever one comes or goes, and keeps the
//! world's id to itself. Here [`Names`] keeps ids live, `describe` has checked every value, and
//! `&mut self` keeps calls out of a step.

mod joints;
mod names;
mod shapes;
mod step;

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::rc::Rc;
use std::sync::{Arc, Mutex, Once, PoisonError};

use boxdd_sys::ffi as b2;
use filbert_scene::{Solver as Choice, Surface};
use glam::Vec2;

use self::names::Names;
use super::{ContactFilter, Joint, JointKind, Part, Report, Solver, Spot};
use crate::components::{BodyKind, JointMotor, Push, RigidBody};
use crate::geometry::{Bounds, Pose};
use crate::slots::{BodyId, JointId, PartId};

/// Box2D's limit.
const MOST_THREADS: u32 = 32;

/// Box2D keeps all worlds in one array, and takes no lock to claim or free a place in it.
static WORLDS: Mutex<()> = Mutex::new(());

static LOGGING: Once = Once::new();

/// Box2D would print its tuning hints among the program's own output.
unsafe extern "C" fn log_hint(message: *const c_char) {
    // SAFETY: Box2D passes a buffer of its own that ends in a zero.
    log::debug!("Box2D: {}", unsafe { CStr::from_ptr(message) }.to_string_lossy());
}

pub(super) struct Box2dV3 {
    /// It is live until this is dropped. A snapshot shares the `Rc`, to show whose it is.
    world: Rc<b2::b2WorldId>,
    /// What joints to the world hold on to.
    ground: b2::b2BodyId,
    names: Names,
    found: RefCell<Vec<b2::b2ShapeId>>,
}

struct Saved {
    world: Rc<b2::b2WorldId>,
    image: Vec<u8>,
    names: Names,
}

impl Box2dV3 {
    /// Gives `None` if Box2D has no room for another world.
    pub fn new(threads: u32) -> Option<Self> {
        // SAFETY: these two only fill in structs.
        let (defaults, ground) = unsafe { (b2::b2DefaultWorldDef(), b2::b2DefaultBodyDef()) };
        let definition = b2::b2WorldDef {
            gravity: to_b2(Vec2::ZERO),
            restitutionThreshold: Surface::default().restitution_threshold,
            workerCount: threads.clamp(1, MOST_THREADS) as i32,
            ..defaults
        };
        let _lock = WORLDS.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: it is set once, before there is any world that could log.
        LOGGING.call_once(|| unsafe { b2::b2SetLogFcn(Some(log_hint)) });
        // SAFETY: the lock is held, and the definition has no pointers set.
        let world = Some(unsafe { b2::b2CreateWorld(&definition) }).filter(|it| it.index1 != 0)?;
        // SAFETY: the world was made just now.
        let ground = unsafe { b2::b2CreateBody(world, &ground) };
        let (names, found) = Default::default();
        Some(Self { world: Rc::new(world), ground, names, found })
    }
}

impl Drop for Box2dV3 {
    fn drop(&mut self) {
        let _lock = WORLDS.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and nothing else destroys this world.
        unsafe { b2::b2DestroyWorld(*self.world) };
    }
}

impl Solver for Box2dV3 {
    fn choice(&self) -> Choice {
        Choice::Box2dV3
    }

    fn create_body(&mut self, id: BodyId, pose: Pose, body: &RigidBody) {
        // SAFETY: it only fills in a struct.
        let mut definition = unsafe { b2::b2DefaultBodyDef() };
        (definition.position, definition.rotation) = (to_b2(pose.position), turn(pose.rotation));
        definition.type_ = match body.kind {
            BodyKind::Static => b2::b2BodyType_b2_staticBody,
            BodyKind::Kinematic => b2::b2BodyType_b2_kinematicBody,
            BodyKind::Dynamic => b2::b2BodyType_b2_dynamicBody,
        };
        if body.kind == BodyKind::Kinematic {
            // Or a platform slower than 5 cm a second would fall asleep and stop.
            definition.sleepThreshold = 0.0;
        }
        // SAFETY: the world is live, and the definition has no pointers set.
        self.names.add_body(id, unsafe { b2::b2CreateBody(*self.world, &definition) });
    }

    fn destroy_body(&mut self, id: BodyId, parts: &[PartId]) {
        parts.iter().for_each(|&part| _ = self.names.parts.take(part));
        // SAFETY: the body is live, and its id and its shapes' leave `names` here.
        unsafe { b2::b2DestroyBody(self.names.bodies.take(id)) };
    }

    fn configure(&mut self, id: BodyId, settings: &RigidBody) {
        let (body, is_dynamic) = (self.names.bodies[id], settings.kind == BodyKind::Dynamic);
        let is_locked = is_dynamic && settings.fixed_rotation;
        let locks = b2::b2MotionLocks { linearX: false, linearY: false, angularZ: is_locked };
        // SAFETY: the body is live, and its settings have been checked.
        let mut mass = unsafe {
            b2::b2Body_SetMotionLocks(body, locks);
            b2::b2Body_SetLinearDamping(body, settings.linear_damping);
            b2::b2Body_SetAngularDamping(body, settings.angular_damping);
            b2::b2Body_SetGravityScale(body, settings.gravity_scale);
            b2::b2Body_SetBullet(body, settings.continuous);
            b2::b2Body_EnableSleep(body, settings.can_sleep);
            b2::b2Body_ApplyMassFromShapes(body);
            b2::b2Body_GetMassData(body)
        };
        if is_locked || (is_dynamic && mass.mass == 0.0) {
            // The lock only discards spin after contacts are solved. With any inertia they would
            // count on that spin, and a landing would bounce and drift.
            mass.rotationalInertia = 0.0;
            mass.mass = if mass.mass == 0.0 { 1.0 } else { mass.mass };
            // SAFETY: the body is live, and the mass is above zero.
            unsafe { b2::b2Body_SetMassData(body, mass) };
        }
    }

    fn set_velocity(&mut self, id: BodyId, linear: Vec2, angular: f32) {
        // SAFETY: the body is live.
        unsafe {
            b2::b2Body_SetLinearVelocity(self.names.bodies[id], to_b2(linear));
            b2::b2Body_SetAngularVelocity(self.names.bodies[id], angular);
        }
    }

    fn teleport(&mut self, id: BodyId, Pose { position, rotation }: Pose) {
        // SAFETY: the body is live, and its pose has been checked.
        unsafe { b2::b2Body_SetTransform(self.names.bodies[id], to_b2(position), turn(rotation)) };
    }

    fn drop_contacts(&mut self, id: BodyId) -> bool {
        // SAFETY: the body is live. Its shapes keep their ids, and its contacts are made anew.
        unsafe {
            b2::b2Body_Disable(self.names.bodies[id]);
            b2::b2Body_Enable(self.names.bodies[id]);
        }
        true
    }

    fn wake(&mut self, id: BodyId) {
        // SAFETY: the body is live.
        unsafe { b2::b2Body_SetAwake(self.names.bodies[id], true) };
    }

    fn push(&mut self, id: BodyId, push: Push) {
        let body = self.names.bodies[id];
        // SAFETY: the body is live, and the push has been checked.
        unsafe {
            match push {
                Push::Force { force, point: None } => {
                    b2::b2Body_ApplyForceToCenter(body, to_b2(force), true)
                }
                Push::Force { force, point: Some(point) } => {
                    b2::b2Body_ApplyForce(body, to_b2(force), to_b2(point), true)
                }
                Push::Impulse { impulse, point: None } => {
                    b2::b2Body_ApplyLinearImpulseToCenter(body, to_b2(impulse), true)
                }
                Push::Impulse { impulse, point: Some(point) } => {
                    b2::b2Body_ApplyLinearImpulse(body, to_b2(impulse), to_b2(point), true)
                }
                Push::Torque(torque) => b2::b2Body_ApplyTorque(body, torque, true),
                Push::AngularImpulse(it) => b2::b2Body_ApplyAngularImpulse(body, it, true),
            }
        }
    }

    fn mass(&self, id: BodyId) -> f32 {
        // SAFETY: the body is live.
        unsafe { b2::b2Body_GetMass(self.names.bodies[id]) }
    }

    fn local_centre(&self, id: BodyId) -> Vec2 {
        // SAFETY: the body is live.
        from_b2(unsafe { b2::b2Body_GetMassData(self.names.bodies[id]) }.center)
    }

    fn add_part(&mut self, id: PartId, body: BodyId, part: &Part, is_filtered: bool) {
        let name = self.create_shape(body, part, is_filtered);
        self.names.add_part(id, name);
    }

    fn remove_part(&mut self, id: PartId) {
        // SAFETY: the shape is live, and its id leaves `names` here.
        unsafe { b2::b2DestroyShape(self.names.parts.take(id), false) };
    }

    fn create_joint(&mut self, id: JointId, body: BodyId, other: Option<BodyId>, joint: &Joint) {
        let name = self.create_native_joint(body, other, joint);
        self.names.joints.put(id, name);
    }

    fn set_motor(&mut self, id: JointId, kind: JointKind, motor: JointMotor) {
        self.set_native_motor(id, kind, motor);
    }

    fn destroy_joint(&mut self, id: JointId) {
        // SAFETY: the joint is live, since joints go before their bodies. Its id leaves `names`.
        unsafe { b2::b2DestroyJoint(self.names.joints.take(id), true) };
    }

    fn set_gravity(&mut self, gravity: Vec2) {
        // SAFETY: the world is live.
        unsafe { b2::b2World_SetGravity(*self.world, to_b2(gravity)) };
    }

    fn step(&mut self, seconds: f32, filter: Arc<dyn ContactFilter>, report: &mut Report) {
        self.advance(seconds, &*filter);
        self.report_motions(report);
        self.report_touches(report);
    }

    fn parts_near(&self, bounds: Bounds, visit: &mut dyn FnMut(PartId)) {
        unsafe extern "C" fn collect(shape: b2::b2ShapeId, found: *mut c_void) -> bool {
            // SAFETY: this is the vector that `parts_near` lends for the length of its query.
            unsafe { &mut *found.cast::<Vec<b2::b2ShapeId>>() }.push(shape);
            true
        }
        let mut found = self.found.borrow_mut();
        found.clear();
        let area = b2::b2AABB { lowerBound: to_b2(bounds.min), upperBound: to_b2(bounds.max) };
        let (origin, lent) = (to_b2(Vec2::ZERO), std::ptr::from_mut(&mut *found).cast());
        // SAFETY: the world is live, and calls `collect` on this thread before it returns.
        unsafe {
            b2::b2World_OverlapAABB(*self.world, origin, area, shapes::SEE_ALL, Some(collect), lent)
        };
        found.iter().filter_map(|&name| self.names.part_id(name)).for_each(visit);
    }

    fn contacts(&mut self, visit: &mut dyn FnMut(Spot)) {
        self.visit_contacts(visit);
    }

    fn save(&self) -> Option<Box<dyn Any>> {
        // SAFETY: the world is live. Given no buffer, it only measures.
        let size = unsafe { b2::b2World_Snapshot(*self.world, std::ptr::null_mut(), 0) };
        let mut image = vec![0; usize::try_from(size).ok()?];
        // SAFETY: the buffer has the size that is passed with it.
        let written = unsafe { b2::b2World_Snapshot(*self.world, image.as_mut_ptr(), size) };
        let saved = Saved { world: self.world.clone(), image, names: self.names.clone() };
        (written == size).then(|| Box::new(saved) as Box<dyn Any>)
    }

    fn restore(&mut self, saved: &dyn Any) -> bool {
        let saved = saved.downcast_ref::<Saved>().filter(|it| Rc::ptr_eq(&it.world, &self.world));
        let Some(Saved { image, names, .. }) = saved else { return false };
        self.names.clone_from(names);
        // SAFETY: this very world wrote the image, so the ids that were saved with it are live again.
        unsafe { b2::b2World_Restore(*self.world, image.as_ptr(), image.len() as i32) }
    }
}

fn to_b2(Vec2 { x, y }: Vec2) -> b2::b2Vec2 {
    b2::b2Vec2 { x, y }
}

fn from_b2(b2::b2Vec2 { x, y }: b2::b2Vec2) -> Vec2 {
    Vec2::new(x, y)
}

/// Box2D insists on unit length, which a direction worked out from a tiny scale may miss.
fn turn(direction: Vec2) -> b2::b2Rot {
    let Vec2 { x: c, y: s } = direction.normalize_or(Vec2::X);
    b2::b2Rot { c, s }
}
