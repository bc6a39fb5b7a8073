//! A bad value gives one message, and never reaches Box2D.

use filbert_ecs::prelude::*;
use filbert_physics::Gravity;
use filbert_physics::components::*;
use filbert_scene::*;
use glam::{Quat, Vec2, Vec3};

use crate::rig::*;

type Parts = (Transform, RigidBody, BoxCollider, CircleCollider);

fn good() -> Parts {
    let body = RigidBody::new(BodyKind::Dynamic);
    (at(20.0, 5.0), body, BoxCollider::default(), CircleCollider::default())
}

fn a_bad_value_is_named_once_and_the_body_returns_when_it_is_mended() {
    type Spoil = fn(&mut Parts);
    let cases: [(&str, Spoil); 14] = [
        ("BoxCollider.half_extents", |it| it.2.half_extents.x = 0.0),
        ("BoxCollider.half_extents", |it| it.2.half_extents.y = 1e-7),
        ("BoxCollider.half_extents", |it| it.2.half_extents = Vec2::NEG_ONE),
        ("BoxCollider.half_extents", |it| it.2.half_extents.x = f32::NAN),
        ("BoxCollider.half_extents", |it| it.2.half_extents.x = f32::INFINITY),
        ("BoxCollider.offset", |it| it.2.offset.x = 5000.0),
        ("BoxCollider.material.density", |it| it.2.material.density = -1.0),
        ("CircleCollider.radius", |it| it.3.radius = 0.0),
        ("CircleCollider.offset", |it| it.3.offset.y = f32::NAN),
        ("CircleCollider.material.friction", |it| it.3.material.friction = -0.1),
        ("RigidBody.linear_velocity", |it| it.1.linear_velocity.y = f32::NAN),
        ("RigidBody.linear_damping", |it| it.1.linear_damping = -1.0),
        ("Transform.scale", |it| it.0.scale.x = 0.0),
        ("Transform.translation", |it| it.0.translation.x = f32::NAN),
    ];
    for (field, spoil) in cases {
        let (mut rig, _) = Rig::with_floor();
        let bystander = rig.block(BodyKind::Dynamic, at(0.0, 1.0));
        let entity = rig.world.spawn((Name("Odd one".to_owned()),));
        rig.world.insert(entity, good()).unwrap();
        rig.steps(1);

        let mut parts = good();
        spoil(&mut parts);
        for _ in 0..60 {
            rig.world.insert(entity, parts).unwrap();
            rig.steps(1);
        }
        let told = messages();
        assert!(
            matches!(&told[..], [one] if one.contains("\"Odd one\"") && one.contains(field)),
            "{field}: {told:?}"
        );
        assert_eq!((rig.stats().bodies, rig.stats().rejected), (2, 1));
        assert_near(rig.position(bystander), [0.0, 0.5], SLOP);

        rig.world.insert(entity, good()).unwrap();
        rig.steps(120);
        assert_near(rig.position(entity), [20.0, 0.5], SLOP);
        assert_eq!((rig.stats().rejected, messages().len()), (0, 0));
    }
}

fn bad_gravity_is_named_once_and_the_last_good_one_stays() {
    let mut rig = Rig::new();
    let block = rig.block(BodyKind::Dynamic, at(0.0, 0.0));
    rig.steps(30);
    rig.world.insert_resource(Gravity(Vec2::NAN));
    rig.steps(30);
    assert_eq!(messages().len(), 1);
    assert_near(rig.body(block).linear_velocity, [0.0, -G], 1e-4);
}

impl Dice {
    /// Mostly `usual`; otherwise a value near or past one of the limits.
    fn number(&mut self, usual: f32) -> f32 {
        const ODD: [f32; 16] = [
            0.0,
            1e-40,
            1e-6,
            0.0026,
            0.006,
            0.1,
            3.0,
            49.0,
            99.0,
            1e3,
            9e4,
            1e6,
            1e30,
            -1.0,
            f32::NAN,
            f32::INFINITY,
        ];
        if self.roll(10) == 0 { ODD[self.roll(ODD.len())] } else { usual }
    }

    fn vector(&mut self, usual: f32) -> Vec2 {
        Vec2::new(self.number(usual), self.number(usual))
    }

    fn surface(&mut self) -> Surface {
        Surface {
            density: self.number(1.0),
            friction: self.number(0.5),
            restitution: self.number(0.2),
            restitution_threshold: self.number(0.5),
        }
    }

    fn add_something(&mut self, rig: &mut Rig, entity: Entity, other: Entity) {
        let (to, anchor) = ((self.roll(3) > 0).then_some(other), self.vector(0.3));
        let attach = Attachment { to, anchor, ..Attachment::default() };
        let limits = Some(JointLimits { min: self.number(0.0), max: self.number(1.0) });
        let motor = Some(JointMotor { speed: self.number(1.0), max_force: self.number(9.0) });
        let spring = JointSpring { frequency: self.number(2.0), damping_ratio: self.number(0.5) };
        let point = |_| self.vector(1.0) * Vec2::from_angle(self.roll(7) as f32);
        let (points, axis, material) =
            ((0..4).map(point).collect(), self.vector(1.0), self.surface());
        let (radius, height, length) = (self.number(0.3), self.number(1.0), None);
        let (world, some) = (&mut rig.world, Some(spring));
        match self.roll(11) {
            0 => world.insert_one(entity, RevoluteJoint { attach, limits, motor }),
            1 => world.insert_one(
                entity,
                DistanceJoint { attach, length, spring: some, limits, motor: None },
            ),
            2 => world.insert_one(entity, PrismaticJoint { attach, axis, limits, motor }),
            3 => world.insert_one(entity, WeldJoint { attach, spring: some }),
            4 => world.insert_one(entity, WheelJoint { attach, axis, spring, limits, motor }),
            5 => world.insert_one(entity, PolygonCollider { points, material }),
            6 => world.insert_one(entity, ChainCollider { points, closed: to.is_some(), material }),
            7 => world
                .insert_one(entity, CapsuleCollider { offset: anchor, radius, height, material }),
            8 => world.insert_one(entity, OneWay { up: axis }),
            9 => world.insert_one(entity, Sensor),
            _ => {
                return rig
                    .forces()
                    .push(entity, Push::Impulse { impulse: axis, point: Some(anchor) });
            }
        }
        .unwrap();
    }

    fn parts(&mut self) -> Parts {
        let place = self.roll(40) as f32 * 0.1;
        let transform = Transform {
            translation: self.vector(place).extend(0.0),
            rotation: Quat::from_rotation_z(self.roll(7) as f32),
            scale: self.vector(1.0).extend(1.0) * Vec3::new([1.0, -1.0][self.roll(2)], 1.0, 1.0),
        };
        let kinds = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic, BodyKind::Dynamic];
        let body = RigidBody {
            kind: kinds[self.roll(4)],
            fixed_rotation: self.roll(4) == 0,
            linear_velocity: self.vector(0.0),
            angular_velocity: self.number(0.0),
            gravity_scale: self.number(1.0),
            continuous: self.roll(4) == 0,
            ..RigidBody::default()
        };
        let (offset, half_extents) = (self.vector(0.0), self.vector(0.5));
        let rectangle = BoxCollider { offset, half_extents, material: self.surface() };
        let (offset, radius) = (self.vector(0.0), self.number(0.5));
        (transform, body, rectangle, CircleCollider { offset, radius, material: self.surface() })
    }
}

fn random_extreme_edits_never_panic_or_spread() {
    let (mut simulated, mut rejected) = (0, 0);
    // The last two have a chain that meets another, and joints that run away.
    for seed in (0..60).chain([213, 271]) {
        let mut dice = Dice(seed);
        let (mut rig, _) = Rig::with_floor();
        let entities: Vec<Entity> = (0..8).map(|_| rig.world.spawn(dice.parts())).collect();
        for _ in 0..20 {
            let entity = entities[dice.roll(entities.len())];
            let other = entities[dice.roll(entities.len())];
            match dice.roll(8) {
                2 | 3 => dice.add_something(&mut rig, entity, other),
                0 => _ = rig.world.remove_one::<BoxCollider>(entity),
                1 => _ = rig.world.remove_one::<CircleCollider>(entity),
                _ => rig.world.insert(entity, dice.parts()).unwrap(),
            }
            let is_finite = |rig: &Rig, &entity: &Entity| {
                rig.position(entity).is_finite() && rig.body(entity).linear_velocity.is_finite()
            };
            let sound: Vec<_> = entities.iter().filter(|entity| is_finite(&rig, entity)).collect();
            rig.steps(1);
            assert!(sound.iter().all(|entity| is_finite(&rig, entity)), "seed {seed}");
            simulated += rig.stats().bodies;
            rejected += rig.stats().rejected;
        }
    }
    assert!(simulated > 4_000 && rejected > 2_000, "{simulated} and {rejected}");
}

fn a_degenerate_polygon_is_named() {
    let cases: [(&[[f32; 2]], &str); 6] = [
        (&[], "has 0 points"),
        (&[[0.0, 0.0], [1.0, 0.0], [1.0, 0.0], [0.0, 0.0]], "has 2 points"),
        (&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]], "thick"),
        (&[[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 1.0]], "sides that cross"),
        (&[[0.0, 0.0], [1.0, f32::NAN], [2.0, 0.0]], "NaN"),
        (&[[0.0, 0.0]; 5000], "the most is 1024"),
    ];
    for (points, cause) in cases {
        let mut rig = Rig::new();
        let points = points.iter().map(|&it| it.into()).collect();
        rig.world.spawn((
            at(0.0, 0.0),
            dynamic(),
            PolygonCollider { points, ..Default::default() },
        ));
        rig.steps(3);
        let told = messages();
        assert!(
            matches!(&told[..], [one] if one.contains("PolygonCollider.points") && one.contains(cause)),
            "{told:?}"
        );
    }
}

on_each_solver!(
    a_bad_value_is_named_once_and_the_body_returns_when_it_is_mended,
    bad_gravity_is_named_once_and_the_last_good_one_stays,
    random_extreme_edits_never_panic_or_spread,
    a_degenerate_polygon_is_named,
);
