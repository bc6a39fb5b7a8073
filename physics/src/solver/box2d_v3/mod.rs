//! The solver on Box2D v3, through its C interface.
//!
//! The safe wrapper, `boxdd`, sorts every shape again whenever one is added or removed, and doesn't
//! expose the world's id. The calls here are sound because [`Handles`] holds only live ids,
//! `extract` has validated every value, and `&mut self` keeps other calls out of a step.

mod handles;
mod joints;
mod shapes;
mod step;

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::rc::Rc;
use std::sync::{Arc, Mutex, Once, PoisonError};

use boxdd_sys::ffi as b2;
use filbert_scene::{Solver as SolverKind, Surface};
use glam::Vec2;

use self::handles::Handles;
use super::{ContactFilter, ContactPoint, Joint, JointKind, Shape, Solver, StepOutput};
use crate::components::{BodyKind, JointMotor, Push, RigidBody};
use crate::geometry::{Aabb, Pose};
use crate::ids::{BodyId, JointId, ShapeId};

/// The most worker threads that Box2D supports.
const MAX_THREADS: u32 = 32;

/// Guards the creation and destruction of worlds. Box2D keeps all worlds in one global array, and
/// takes no lock to claim or free an entry.
static WORLDS: Mutex<()> = Mutex::new(());

static LOGGING: Once = Once::new();

/// Sends Box2D's tuning hints to the log. By default it prints them among the program's own output.
unsafe extern "C" fn log_hint(message: *const c_char) {
    // SAFETY: Box2D passes a nul-terminated string that lives for the length of the call.
    log::debug!("Box2D: {}", unsafe { CStr::from_ptr(message) }.to_string_lossy());
}

pub(super) struct Box2dV3 {
    /// Box2D's world, which is live until the solver is dropped. A snapshot keeps a clone of the
    /// `Rc`, to identify the solver that it came from.
    world: Rc<b2::b2WorldId>,
    /// The static body that joints to the world attach to.
    ground: b2::b2BodyId,
    handles: Handles,
    found: RefCell<Vec<b2::b2ShapeId>>,
}

struct Saved {
    world: Rc<b2::b2WorldId>,
    bytes: Vec<u8>,
    handles: Handles,
}

impl Box2dV3 {
    /// Creates a world with no gravity. Returns `None` if Box2D has no room for another world.
    pub fn new(threads: u32) -> Option<Self> {
        // SAFETY: both functions take no arguments, and only return a struct of defaults.
        let (defaults, ground) = unsafe { (b2::b2DefaultWorldDef(), b2::b2DefaultBodyDef()) };
        let definition = b2::b2WorldDef {
            gravity: to_b2(Vec2::ZERO),
            restitutionThreshold: Surface::default().restitution_threshold,
            workerCount: threads.clamp(1, MAX_THREADS) as i32,
            ..defaults
        };
        let _lock = WORLDS.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the callback is set once, under the lock, before any world exists that could log.
        LOGGING.call_once(|| unsafe { b2::b2SetLogFcn(Some(log_hint)) });
        // SAFETY: the lock on Box2D's array of worlds is held, and the definition has no pointers
        // set.
        let world = Some(unsafe { b2::b2CreateWorld(&definition) }).filter(|it| it.index1 != 0)?;
        // SAFETY: the world has just been created, and the definition is Box2D's default.
        let ground = unsafe { b2::b2CreateBody(world, &ground) };
        let (handles, found) = Default::default();
        Some(Self { world: Rc::new(world), ground, handles, found })
    }
}

impl Drop for Box2dV3 {
    fn drop(&mut self) {
        let _lock = WORLDS.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock on Box2D's array of worlds is held, and nothing else destroys this
        // world.
        unsafe { b2::b2DestroyWorld(*self.world) };
    }
}

impl Solver for Box2dV3 {
    fn kind(&self) -> SolverKind {
        SolverKind::Box2dV3
    }

    fn create_body(&mut self, id: BodyId, pose: Pose, body: &RigidBody) {
        // SAFETY: the function takes no arguments, and only returns a struct of defaults.
        let mut definition = unsafe { b2::b2DefaultBodyDef() };
        (definition.position, definition.rotation) =
            (to_b2(pose.position), to_b2_rotation(pose.rotation));
        definition.type_ = match body.kind {
            BodyKind::Static => b2::b2BodyType_b2_staticBody,
            BodyKind::Kinematic => b2::b2BodyType_b2_kinematicBody,
            BodyKind::Dynamic => b2::b2BodyType_b2_dynamicBody,
        };
        if body.kind == BodyKind::Kinematic {
            // Otherwise a platform slower than 5 cm a second would fall asleep and stop.
            definition.sleepThreshold = 0.0;
        }
        // SAFETY: the world lives as long as `self`, and the definition has no pointers set.
        self.handles.add_body(id, unsafe { b2::b2CreateBody(*self.world, &definition) });
    }

    fn destroy_body(&mut self, id: BodyId, shapes: &[ShapeId]) {
        shapes.iter().for_each(|&shape| _ = self.handles.shapes.take(shape));
        // SAFETY: `handles` holds only live ids. The body's id and its shapes' are removed from it
        // here, so none is used again.
        unsafe { b2::b2DestroyBody(self.handles.bodies.take(id)) };
    }

    fn configure(&mut self, id: BodyId, settings: &RigidBody) {
        let (body, is_dynamic) = (self.handles.bodies[id], settings.kind == BodyKind::Dynamic);
        let is_locked = is_dynamic && settings.fixed_rotation;
        let locks = b2::b2MotionLocks { linearX: false, linearY: false, angularZ: is_locked };
        // SAFETY: `handles` holds only live ids, and `extract` has validated the settings.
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
            // Box2D's rotation lock discards spin only after the contacts are solved. If the body
            // had any inertia, the contacts would rely on that spin, and a landing would bounce and
            // drift.
            mass.rotationalInertia = 0.0;
            mass.mass = if mass.mass == 0.0 { 1.0 } else { mass.mass };
            // SAFETY: `handles` holds only live ids, and the mass is above zero.
            unsafe { b2::b2Body_SetMassData(body, mass) };
        }
    }

    fn set_velocity(&mut self, id: BodyId, linear: Vec2, angular: f32) {
        // SAFETY: `handles` holds only live ids.
        unsafe {
            b2::b2Body_SetLinearVelocity(self.handles.bodies[id], to_b2(linear));
            b2::b2Body_SetAngularVelocity(self.handles.bodies[id], angular);
        }
    }

    fn teleport(&mut self, id: BodyId, Pose { position, rotation }: Pose) {
        // SAFETY: `handles` holds only live ids, the position is finite, and the rotation is
        // normalised.
        unsafe {
            b2::b2Body_SetTransform(
                self.handles.bodies[id],
                to_b2(position),
                to_b2_rotation(rotation),
            )
        };
    }

    fn drop_contacts(&mut self, id: BodyId) -> bool {
        // SAFETY: `handles` holds only live ids. Disabling and enabling a body destroys its
        // contacts, but keeps its own id and its shapes'.
        unsafe {
            b2::b2Body_Disable(self.handles.bodies[id]);
            b2::b2Body_Enable(self.handles.bodies[id]);
        }
        true
    }

    fn wake(&mut self, id: BodyId) {
        // SAFETY: `handles` holds only live ids.
        unsafe { b2::b2Body_SetAwake(self.handles.bodies[id], true) };
    }

    fn push(&mut self, id: BodyId, push: Push) {
        let body = self.handles.bodies[id];
        // SAFETY: `handles` holds only live ids, and `step` has validated the push.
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
        // SAFETY: `handles` holds only live ids.
        unsafe { b2::b2Body_GetMass(self.handles.bodies[id]) }
    }

    fn local_centre(&self, id: BodyId) -> Vec2 {
        // SAFETY: `handles` holds only live ids.
        from_b2(unsafe { b2::b2Body_GetMassData(self.handles.bodies[id]) }.center)
    }

    fn add_shape(&mut self, id: ShapeId, body: BodyId, shape: &Shape, is_filtered: bool) {
        let handle = self.create_shape(body, shape, is_filtered);
        self.handles.add_shape(id, handle);
    }

    fn remove_shape(&mut self, id: ShapeId) {
        // SAFETY: `handles` holds only live ids. This one is removed from it here, so it is not
        // used again.
        unsafe { b2::b2DestroyShape(self.handles.shapes.take(id), false) };
    }

    fn create_joint(&mut self, id: JointId, body: BodyId, other: Option<BodyId>, joint: &Joint) {
        let handle = self.create_native_joint(body, other, joint);
        self.handles.joints.put(id, handle);
    }

    fn set_motor(&mut self, id: JointId, kind: JointKind, motor: JointMotor) {
        self.set_native_motor(id, kind, motor);
    }

    fn destroy_joint(&mut self, id: JointId) {
        // SAFETY: the joint is live, since joints are destroyed before their bodies. Its id is
        // removed from `handles` here, so it is not used again.
        unsafe { b2::b2DestroyJoint(self.handles.joints.take(id), true) };
    }

    fn set_gravity(&mut self, gravity: Vec2) {
        // SAFETY: the world lives as long as `self`.
        unsafe { b2::b2World_SetGravity(*self.world, to_b2(gravity)) };
    }

    fn step(&mut self, seconds: f32, filter: Arc<dyn ContactFilter>, output: &mut StepOutput) {
        self.advance(seconds, &*filter);
        self.report_motions(output);
        self.report_contacts(output);
    }

    fn shapes_near(&self, bounds: Aabb, visit: &mut dyn FnMut(ShapeId)) {
        unsafe extern "C" fn collect(shape: b2::b2ShapeId, found: *mut c_void) -> bool {
            // SAFETY: the context is the vector that `shapes_near` borrows mutably for the length
            // of its query.
            unsafe { &mut *found.cast::<Vec<b2::b2ShapeId>>() }.push(shape);
            true
        }
        let mut found = self.found.borrow_mut();
        found.clear();
        let area = b2::b2AABB { lowerBound: to_b2(bounds.min), upperBound: to_b2(bounds.max) };
        let (origin, context) = (to_b2(Vec2::ZERO), std::ptr::from_mut(&mut *found).cast());
        // SAFETY: the world lives as long as `self`. Box2D calls `collect` only on this thread and
        // before it returns, while `context` is valid.
        unsafe {
            b2::b2World_OverlapAABB(
                *self.world,
                origin,
                area,
                shapes::QUERY_ALL,
                Some(collect),
                context,
            )
        };
        found.iter().filter_map(|&handle| self.handles.shape_id(handle)).for_each(visit);
    }

    fn contacts(&mut self, visit: &mut dyn FnMut(ContactPoint)) {
        self.visit_contacts(visit);
    }

    fn save(&self) -> Option<Box<dyn Any>> {
        // SAFETY: the world lives as long as `self`. With a null buffer, Box2D only returns the
        // size.
        let size = unsafe { b2::b2World_Snapshot(*self.world, std::ptr::null_mut(), 0) };
        let mut bytes = vec![0; usize::try_from(size).ok()?];
        // SAFETY: the world lives as long as `self`, and the buffer has the size that is passed
        // with it.
        let written = unsafe { b2::b2World_Snapshot(*self.world, bytes.as_mut_ptr(), size) };
        let saved = Saved { world: self.world.clone(), bytes, handles: self.handles.clone() };
        (written == size).then(|| Box::new(saved) as Box<dyn Any>)
    }

    fn restore(&mut self, saved: &dyn Any) -> bool {
        let saved = saved.downcast_ref::<Saved>().filter(|it| Rc::ptr_eq(&it.world, &self.world));
        let Some(Saved { bytes, handles, .. }) = saved else { return false };
        self.handles.clone_from(handles);
        // SAFETY: the `Rc` shows that this same world wrote the bytes. Restoring them makes the
        // handles that were saved with them live again.
        unsafe { b2::b2World_Restore(*self.world, bytes.as_ptr(), bytes.len() as i32) }
    }
}

fn to_b2(Vec2 { x, y }: Vec2) -> b2::b2Vec2 {
    b2::b2Vec2 { x, y }
}

fn from_b2(b2::b2Vec2 { x, y }: b2::b2Vec2) -> Vec2 {
    Vec2::new(x, y)
}

/// Converts a direction to a rotation. It normalises again, because Box2D requires unit length and
/// a direction computed from a tiny scale may not have it.
fn to_b2_rotation(direction: Vec2) -> b2::b2Rot {
    let Vec2 { x: c, y: s } = direction.normalize_or(Vec2::X);
    b2::b2Rot { c, s }
}
