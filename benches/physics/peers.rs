//! The same boxes in each solver alone, with nothing read back and no events asked for.

use std::cell::RefCell;
use std::rc::Rc;

use box2d_rs::b2_body::{B2body, B2bodyDef, B2bodyType, BodyPtr};
use box2d_rs::b2_fixture::B2fixtureDef;
use box2d_rs::b2_math::B2vec2;
use box2d_rs::b2_world::{B2world, B2worldPtr};
use box2d_rs::b2rs_common::UserDataType;
use box2d_rs::shapes::b2_polygon_shape::B2polygonShape;

use crate::{Boxes, FRICTION, GRAVITY, GROUND_HALF_WIDTH, STEP};

pub struct Boxdd(boxdd::World, Vec<boxdd::BodyId>);

impl Boxdd {
    pub fn new(centres: &[[f32; 2]]) -> Self {
        let foundation = boxdd::Foundation::initialize_default().unwrap();
        let builder = boxdd::WorldBuilder::from(foundation.world_def()).gravity([0.0, GRAVITY]);
        let mut world =
            foundation.create_world(builder.enable_sleep(false).build().unwrap()).unwrap();
        let material = boxdd::SurfaceMaterial::new().with_friction(FRICTION).unwrap();
        let shape = boxdd::ShapeDef::builder().material(material).density(1.0).build().unwrap();
        let mut add = |kind, centre: [f32; 2], half_width| {
            let body = world.body_builder().body_type(kind).position(centre).build().unwrap();
            let body = world.create_body(body).unwrap();
            world.body(body).unwrap().create_box(&shape, half_width, 0.5).unwrap();
            body
        };
        add(boxdd::BodyType::Static, [0.0, -0.5], GROUND_HALF_WIDTH);
        let boxes =
            centres.iter().map(|&centre| add(boxdd::BodyType::Dynamic, centre, 0.5)).collect();
        Self(world, boxes)
    }
}

impl Boxes for Boxdd {
    fn step(&mut self) {
        drop(self.0.step(STEP, 4).unwrap());
    }

    fn heights(&mut self) -> Vec<f32> {
        self.1.iter().map(|&body| self.0.body(body).unwrap().position().unwrap().y).collect()
    }
}

#[derive(Clone, Default)]
struct NoData;

impl UserDataType for NoData {
    type Fixture = ();
    type Body = ();
    type Joint = ();
}

pub struct Box2dRs(Vec<BodyPtr<NoData>>, B2worldPtr<NoData>);

impl Box2dRs {
    pub fn new(centres: &[[f32; 2]]) -> Self {
        let world = B2world::new(B2vec2::new(0.0, GRAVITY));
        world.borrow_mut().set_allow_sleeping(false);
        let add = |body_type, [x, y]: [f32; 2], half_width| {
            let body = B2bodyDef { body_type, position: B2vec2::new(x, y), ..B2bodyDef::default() };
            let (body, mut shape) =
                (B2world::create_body(world.clone(), &body), B2polygonShape::default());
            shape.set_as_box(half_width, 0.5);
            let mut fixture =
                B2fixtureDef { density: 1.0, friction: FRICTION, ..B2fixtureDef::default() };
            fixture.shape = Some(Rc::new(RefCell::new(shape)));
            B2body::create_fixture(body.clone(), &fixture);
            body
        };
        add(B2bodyType::B2StaticBody, [0.0, -0.5], GROUND_HALF_WIDTH);
        Self(
            centres.iter().map(|&centre| add(B2bodyType::B2DynamicBody, centre, 0.5)).collect(),
            world,
        )
    }
}

impl Boxes for Box2dRs {
    fn step(&mut self) {
        self.1.borrow_mut().step(STEP, 6, 2);
    }

    fn heights(&mut self) -> Vec<f32> {
        self.0.iter().map(|body| body.borrow().get_position().y).collect()
    }
}

#[cfg(feature = "peers")]
pub fn rapier(centres: &[[f32; 2]]) -> impl Boxes + use<> {
    use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};

    let mut world = PhysicsWorld::new();
    (world.gravity, world.integration_parameters.dt) = (Vector::new(0.0, GRAVITY), STEP);
    let collider = |half_width| ColliderBuilder::cuboid(half_width, 0.5).friction(FRICTION);
    world.insert(
        RigidBodyBuilder::fixed().translation(Vector::new(0.0, -0.5)),
        collider(GROUND_HALF_WIDTH),
    );
    for &[x, y] in centres {
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(x, y)).can_sleep(false);
        world.insert(body, collider(0.5));
    }
    world
}

#[cfg(feature = "peers")]
impl Boxes for rapier2d::prelude::PhysicsWorld {
    fn step(&mut self) {
        Self::step(self);
    }

    fn heights(&mut self) -> Vec<f32> {
        self.bodies.iter().skip(1).map(|(_, body)| body.translation().y).collect()
    }
}
