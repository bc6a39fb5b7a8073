//! A world with physics, and short ways to fill it and read it.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex};

use filbert_ecs::prelude::*;
use filbert_physics::components::{
    BodyKind, BoxCollider, ContactEvent, Forces, PolygonCollider, RigidBody, SensorEvent,
    TouchPhase,
};
use filbert_physics::{Gravity, PhysicsStats};
use filbert_scene::{PhysicsSettings, SceneWorld, Solver, Time, Transform};
use filbert_tiles::{Tile, TileCollision, TileLayer, Tileset};
use glam::{Vec2, Vec3, Vec3Swizzles};

pub const STEP: f32 = 1.0 / 60.0;
pub const G: f32 = 9.8;
/// Box2D 2.4 keeps resting polygons 15 mm apart.
pub const SLOP: f32 = 0.02;

thread_local! {
    pub static SOLVER: Cell<Solver> = const { Cell::new(Solver::Box2dV3) };
    static MESSAGES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        MESSAGES.with_borrow_mut(|messages| messages.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// What this thread has logged since it last asked.
pub fn messages() -> Vec<String> {
    MESSAGES.take()
}

pub fn solver() -> Solver {
    SOLVER.get()
}

/// The drop from rest in so many steps, each of which Box2D v3 takes in four.
pub fn fall(steps: u32) -> f32 {
    let parts = if solver() == Solver::Box2dV3 { 4.0 } else { 1.0 };
    let (count, length) = (steps as f32 * parts, STEP / parts);
    G * length * length * count * (count + 1.0) / 2.0
}

pub fn dynamic() -> RigidBody {
    RigidBody::new(BodyKind::Dynamic)
}

/// 2 m by 1 m, less a doorway of 1 m by 0.5 m in the middle of its base.
pub fn arch() -> PolygonCollider {
    let right = [[0.5, 0.0], [0.5, -0.5], [1.0, -0.5], [1.0, 0.5]].map(Vec2::from);
    let left = right.into_iter().rev().map(|point| point * Vec2::new(-1.0, 1.0));
    PolygonCollider { points: right.into_iter().chain(left).collect(), ..Default::default() }
}

/// A layer with a solid rectangle between these cells.
pub fn solid_tiles(from: [i32; 2], to: [i32; 2]) -> TileLayer {
    let mut layer = TileLayer::new(Tileset::default());
    layer.collision = TileCollision::Solid;
    layer.cells.fill(from.into(), to.into(), Tile::new(0)).unwrap();
    layer
}

pub struct Dice(pub u64);

impl Dice {
    pub fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % sides
    }
}

pub fn at(x: f32, y: f32) -> Transform {
    Transform { translation: Vec3::new(x, y, 0.0), ..Transform::default() }
}

pub fn sized(x: f32, y: f32, width: f32, height: f32) -> Transform {
    Transform { scale: Vec3::new(width, height, 1.0), ..at(x, y) }
}

#[track_caller]
pub fn assert_near(actual: Vec2, expected: [f32; 2], within: f32) {
    assert!(actual.abs_diff_eq(expected.into(), within), "{actual} is not {expected:?}");
}

pub struct Rig {
    pub world: World,
    pub schedule: Schedule,
    /// Outside the world, so that it outlasts forks and restores.
    heard: Arc<Mutex<(Vec<ContactEvent>, Vec<SensorEvent>)>>,
}

impl Rig {
    pub fn new() -> Self {
        Self::with_threads(1)
    }

    pub fn weightless() -> Self {
        let mut rig = Self::new();
        rig.world.insert_resource(Gravity(Vec2::ZERO));
        rig
    }

    pub fn with_threads(threads: u32) -> Self {
        if log::set_logger(&Logger).is_ok() {
            log::set_max_level(log::LevelFilter::Warn);
        }
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        filbert_scene::install(&mut world, &mut schedule);
        filbert_tiles::install(&mut world, &mut schedule);
        filbert_physics::components::install(&mut world, &mut schedule);
        let mut settings = PhysicsSettings::default();
        (settings.solver, settings.threads) = (solver(), threads);
        filbert_physics::install(&mut world, &mut schedule, &settings);
        let heard = Arc::<Mutex<(Vec<_>, Vec<_>)>>::default();
        let shared = heard.clone();
        let listen = move |contacts: EventReader<ContactEvent>,
                           sensed: EventReader<SensorEvent>| {
            let mut heard = shared.lock().unwrap();
            heard.0.extend(contacts.iter().copied());
            heard.1.extend(sensed.iter().copied());
        };
        schedule.add(Stage::Update, listen.named("listen"));
        Self { world, schedule, heard }
    }

    /// A rig with a wide floor whose top is at y = 0.
    pub fn with_floor() -> (Self, Entity) {
        let mut rig = Self::new();
        let floor = rig.block(BodyKind::Static, sized(0.0, -0.5, 100.0, 1.0));
        (rig, floor)
    }

    pub fn block(&mut self, kind: BodyKind, transform: Transform) -> Entity {
        self.world.spawn((transform, RigidBody::new(kind), BoxCollider::default()))
    }

    pub fn frame(&mut self, seconds: f64) {
        self.world.resource_mut::<Time>().unwrap().begin_frame(seconds);
        self.schedule.run(&mut self.world).unwrap();
    }

    pub fn steps(&mut self, count: usize) {
        for _ in 0..count {
            self.frame(1.0 / 60.0);
        }
    }

    pub fn edit<T: Send + Sync + 'static>(&mut self, entity: Entity, edit: impl FnOnce(&mut T)) {
        edit(self.world.get_mut::<T>(entity).unwrap());
    }

    pub fn position(&self, entity: Entity) -> Vec2 {
        self.world.world_transform(entity).unwrap().translation.xy()
    }

    pub fn body(&self, entity: Entity) -> RigidBody {
        *self.world.get::<RigidBody>(entity).unwrap()
    }

    /// The direction of the entity's x axis.
    pub fn angle(&self, entity: Entity) -> f32 {
        self.world.world_transform(entity).unwrap().matrix3.x_axis.xy().to_angle()
    }

    pub fn forces(&mut self) -> &mut Forces {
        self.world.resource_mut().unwrap()
    }

    /// Those sent since it was last asked.
    pub fn contacts(&self) -> Vec<ContactEvent> {
        std::mem::take(&mut self.heard.lock().unwrap().0)
    }

    pub fn phases(&self) -> Vec<TouchPhase> {
        self.contacts().iter().map(|event| event.phase).collect()
    }

    pub fn sensed(&self) -> Vec<SensorEvent> {
        std::mem::take(&mut self.heard.lock().unwrap().1)
    }

    pub fn stats(&self) -> PhysicsStats {
        *self.world.resource::<PhysicsStats>().unwrap()
    }
}
