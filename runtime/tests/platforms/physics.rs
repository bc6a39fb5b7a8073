//! A tumbler, every joint, rough ground and casts, on each solver.

use filbert::physics::{cast, overlap};
use filbert::prelude::*;
use filbert::scene::{
    JointLimits, JointMotor, JointSpring, PhysicsSettings, Solver, Tile, TileCollision, Tileset,
};

use crate::game::{check, plain_app};

#[test]
fn box2d_v2() {
    check("box2d-v2", || yard(Solver::Box2dV2), 120, 0x024f23e72ce2dc1f);
}

#[cfg(feature = "box2d-v3")]
#[test]
fn box2d_v3() {
    check("box2d-v3", || yard(Solver::Box2dV3), 120, 0xacedc2dc40116f0a);
}

fn yard(solver: Solver) -> App {
    let mut app = plain_app(&Engine::new(Pool::new(2)));
    let App { world, schedule, .. } = &mut app;
    let mut settings = PhysicsSettings::default();
    (settings.solver, settings.threads) = (solver, 2);
    filbert::physics::install(world, schedule, &settings);
    world.register::<Radar>();
    world.insert_resource(Radar::default());
    schedule.add(Stage::FixedUpdate, kick.before(Physics));
    schedule.add(Stage::FixedUpdate, scan.after(Physics));

    add_ground(world);
    add_tumbler(world);
    add_joints(world);
    for index in 0..20 {
        let (column, row) = ((index % 5) as f32, (index / 5) as f32);
        let spin = RigidBody { angular_velocity: column - 2.0, ..dynamic() };
        let body = world.spawn((at(1.3 * column - 2.6, 1.2 * row + 4.0, row + column), spin));
        let material = Surface { restitution: 0.2 * row, ..Surface::default() };
        match index % 4 {
            0 => world.insert_one(body, BoxCollider { material, ..Default::default() }),
            1 => world.insert_one(body, CircleCollider { material, ..Default::default() }),
            2 => world.insert_one(body, CapsuleCollider { material, ..Default::default() }),
            _ => world.insert_one(body, PolygonCollider { material, ..Default::default() }),
        }
        .unwrap();
    }
    // A body that is tilted, or has a parent, is written back with quaternions.
    let parent = world.spawn((at(8.0, 3.0, 0.4),));
    let tilted = Transform::default().with_rotation(Quat::from_scaled_axis(Vec3::splat(0.3)));
    let child = world.spawn((tilted, dynamic(), BoxCollider::default()));
    world.set_parent(child, Some(parent), Keep::Local).unwrap();
    let bullet =
        RigidBody { continuous: true, linear_velocity: Vec2::new(90.0, -9.0), ..dynamic() };
    world.spawn((at(-14.0, 3.0, 0.0), bullet, CircleCollider::default()));
    app
}

fn at(x: f32, y: f32, angle: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0).with_rotation(Quat::from_rotation_z(angle))
}

fn dynamic() -> RigidBody {
    RigidBody::new(BodyKind::Dynamic)
}

fn plank(half_length: f32) -> BoxCollider {
    BoxCollider { half_extents: Vec2::new(half_length, 0.1), ..Default::default() }
}

fn add_ground(world: &mut World) {
    let mut tiles = TileLayer::new(Tileset::default());
    tiles.collision = TileCollision::Solid;
    tiles.cells.fill(IVec2::new(-20, 0), IVec2::new(20, 1), Tile::new(0)).unwrap();
    world.spawn((at(0.0, -1.5, 0.05), tiles));
    world.spawn((at(8.0, 1.0, -0.3), RigidBody::default(), plank(2.0), OneWay::default()));
    world.spawn((at(0.0, 4.0, 0.7), RigidBody::default(), plank(2.0), Sensor));
}

/// A box that turns, with the loose bodies inside it.
fn add_tumbler(world: &mut World) {
    let points = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let points = points.map(|it| Vec2::from(it) * 3.6).into();
    let body = RigidBody { angular_velocity: 0.9, ..RigidBody::new(BodyKind::Kinematic) };
    let walls = ChainCollider { points, closed: true, ..Default::default() };
    world.spawn((at(0.0, 6.0, 0.0), body, walls));
}

/// A chain of planks, each held to the last by another kind of joint.
fn add_joints(world: &mut World) {
    let motor = Some(JointMotor { speed: 2.0, max_force: 5.0 });
    let limits = Some(JointLimits { min: -0.5, max: 0.7 });
    let spring = Some(JointSpring::default());
    let mut to = None;
    for index in 0..10 {
        let link = world.spawn((at(index as f32 - 16.0, 6.0, 0.1), dynamic(), plank(0.5)));
        let attach = Attachment { to, anchor: Vec2::new(-0.5, 0.0), ..Default::default() };
        let axis = Vec2::new(0.6, 0.8);
        match index % 5 {
            0 => world.insert_one(link, RevoluteJoint { attach, limits, motor }),
            1 => world.insert_one(link, WeldJoint { attach, spring }),
            2 => world.insert_one(link, PrismaticJoint { attach, axis, limits, motor }),
            3 => world.insert_one(link, WheelJoint { attach, axis, motor, ..Default::default() }),
            _ => {
                let length = Some(0.4);
                world.insert_one(
                    link,
                    DistanceJoint { attach, length, spring, ..Default::default() },
                )
            }
        }
        .unwrap();
        to = Some(link);
    }
}

fn kick(input: Res<Input>, balls: Query<Entity, With<CircleCollider>>, mut forces: ResMut<Forces>) {
    if input.is_down(Key::Space) {
        balls.iter().for_each(|ball| forces.impulse(ball, input.cursor() / 900.0));
    }
}

/// What the last step's queries found.
#[derive(Clone, Default, Reflect)]
struct Radar {
    hits: Vec<[Vec2; 2]>,
    overlaps: Vec<Entity>,
}

fn scan(world: &mut World) {
    let angle = world.resource::<Time>().unwrap().fixed_steps() as f32 * 0.37;
    let (centre, filter) = (Vec2::new(0.0, 7.0), ColliderFilter::default());
    let turned = Probe { angle, ..Probe::rectangle(centre, Vec2::new(0.4, 0.2)) };
    let mut radar = Radar::default();
    for probe in [Probe::point(centre), Probe::capsule(centre, 0.2, 0.9), turned] {
        let hit = cast(world, probe, Vec2::from_angle(angle) * 20.0, filter).unwrap();
        radar.hits.extend(hit.map(|hit| [hit.point, hit.normal * hit.fraction]));
    }
    let wide = Probe { radius: 3.0, ..turned };
    overlap(world, wide, filter, &mut |it| radar.overlaps.push(it.entity)).unwrap();
    assert!(!radar.hits.is_empty(), "the tumbler surrounds the probes");
    world.insert_resource(radar);
}
