//! Boxes land without a bounce, and slide over the seams between colliders but not over steps.

use std::f32::consts::{FRAC_PI_2, PI};

use filbert_ecs::prelude::*;
use filbert_physics::Gravity;
use filbert_physics::components::*;
use filbert_scene::*;
use glam::{Quat, Vec2};

use crate::rig::*;

/// A level that is turned about the origin, with its gravity.
struct Level {
    rig: Rig,
    angle: f32,
}

impl Level {
    fn new(angle: f32) -> Self {
        let mut rig = Rig::new();
        rig.world.insert_resource(Gravity(Vec2::from_angle(angle).rotate(Vec2::Y * -3.0 * G)));
        Self { rig, angle }
    }

    fn place(&self, x: f32, y: f32, width: f32, height: f32) -> Transform {
        let Vec2 { x, y } = Vec2::from_angle(self.angle).rotate(Vec2::new(x, y));
        sized(x, y, width, height).with_rotation(Quat::from_rotation_z(self.angle))
    }

    /// Unit boxes from x = `from` to `to`, with their tops at `top`.
    fn boxes(&mut self, kind: BodyKind, from: i32, to: i32, top: f32) {
        for x in from..to {
            self.rig.block(kind, self.place(x as f32 + 0.5, top - 0.5, 1.0, 1.0));
        }
    }

    fn tiles(&mut self, from: i32, to: i32) {
        let place = self.place(from as f32, 0.0, 1.0, 1.0);
        self.rig.world.spawn((place, solid_tiles([0, 0], [to - from - 1, 0])));
    }

    fn walker(&mut self, x: f32, y: f32, friction: f32, fixed_rotation: bool) -> Entity {
        let material = Surface { friction, ..Surface::default() };
        let (place, body) = (self.place(x, y, 0.8, 1.0), RigidBody { fixed_rotation, ..dynamic() });
        self.rig.world.spawn((place, body, BoxCollider { material, ..Default::default() }))
    }

    fn unturn(&self, vector: Vec2) -> Vec2 {
        Vec2::from_angle(-self.angle).rotate(vector)
    }

    /// Sets its speed along the floor before each step. Gives where it ends, and the most speed
    /// that a step took from it or gave it upwards.
    fn walk(&mut self, walker: Entity, speed: f32, steps: usize) -> (Vec2, f32) {
        let mut jolt = 0.0_f32;
        for _ in 0..steps {
            let velocity = self.unturn(self.rig.body(walker).linear_velocity).with_x(speed);
            let turned = Vec2::from_angle(self.angle).rotate(velocity);
            self.rig.edit(walker, |it: &mut RigidBody| it.linear_velocity = turned);
            self.rig.steps(1);
            let after = self.unturn(self.rig.body(walker).linear_velocity);
            jolt = jolt.max((after.x - speed).abs()).max(after.y);
        }
        (self.unturn(self.rig.position(walker)), jolt)
    }
}

/// Each has its top at y = 0, and seams between x = -2 and 2.
const FLOORS: [(&str, fn(&mut Level)); 7] = [
    ("boxes", |level| level.boxes(BodyKind::Static, -5, 5, 0.0)),
    ("kinematic boxes", |level| level.boxes(BodyKind::Kinematic, -5, 5, 0.0)),
    ("layers", |level| {
        [(-5, -1), (-1, 0), (0, 5)].into_iter().for_each(|(a, b)| level.tiles(a, b))
    }),
    ("a box between layers", |level| {
        level.tiles(-5, -1);
        level.boxes(BodyKind::Static, -1, 1, 0.0);
        level.tiles(1, 5);
    }),
    ("two chunks", |level| level.tiles(-32, 5)),
    ("overlapping planks", |level| {
        for x in -3..4 {
            level.rig.block(BodyKind::Static, level.place(x as f32 * 1.3, -0.05, 1.5, 0.1));
        }
    }),
    ("children", |level| {
        let parent = level.rig.world.spawn((at(0.0, 0.0), RigidBody::default()));
        for x in -5..5 {
            let place = level.place(x as f32 + 0.5, -0.5, 1.0, 1.0);
            let child = level.rig.world.spawn((place, BoxCollider::default()));
            level.rig.world.set_parent(child, Some(parent), Keep::Local).unwrap();
        }
    }),
];

fn a_box_slides_over_every_seam_of_floors_walls_and_ceilings() {
    let mut faults = Vec::new();
    for (name, build) in FLOORS {
        for (angle, speed, friction, is_upright) in [
            (0.0, 1.0_f32, 0.0, true),
            (0.0, -2.3, 0.5, true),
            (0.0, 3.1, 0.0, false),
            (0.0, -37.0, 0.0, true),
            (FRAC_PI_2, 5.0, 0.2, true),
            (PI, -7.0, 0.0, false),
            (0.4, 1.7, 0.0, true),
            (-2.0, 19.0, 0.0, true),
        ] {
            let mut level = Level::new(angle);
            build(&mut level);
            let start = -2.0 * speed.signum();
            let walker = level.walker(start, 0.5, friction, is_upright);
            level.rig.steps(20);
            let steps = (240.0 / speed.abs()) as usize;
            let (end, jolt) = level.walk(walker, speed, steps);
            let drag = (friction * 0.5_f32).sqrt() * 3.0 * G * STEP;
            let lag = (start + speed * steps as f32 * STEP - end.x).abs();
            if jolt > drag * 1.1 + 0.05
                || lag > drag * steps as f32 * STEP + 0.02
                || (end.y - 0.5).abs() > SLOP
            {
                faults.push(format!("{name} at {angle}, {speed} m/s: {end}, jolt {jolt}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn any_polygon_slides_over_seams() {
    let shapes: [(&str, &[[f32; 2]]); 5] = [
        ("notched", &[[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [0.0, 0.0], [-0.5, 0.5]]),
        ("L", &[[-0.5, -0.5], [0.5, -0.5], [0.5, 0.0], [0.0, 0.0], [0.0, 0.5], [-0.5, 0.5]]),
        ("point down", &[[0.0, -0.5], [0.5, 0.5], [-0.5, 0.5]]),
        ("two points", &[[-0.5, -0.5], [0.0, 0.0], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]),
        ("wedge", &[[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.0]]),
    ];
    let mut faults = Vec::new();
    for (name, build) in FLOORS {
        for (shape, points) in shapes {
            for speed in [0.5_f32, -1.0, 1.37, 4.0, -4.0, -9.1] {
                let mut level = Level::new(0.0);
                level.rig.world.insert_resource(Gravity(Vec2::Y * -G));
                build(&mut level);
                let start = -2.0 * speed.signum();
                let polygon = PolygonCollider {
                    points: points.iter().copied().map(Vec2::from).collect(),
                    material: Surface { friction: 0.0, ..Surface::default() },
                };
                let body = RigidBody { fixed_rotation: true, ..dynamic() };
                let walker = level.rig.world.spawn((at(start, 0.52), body, polygon));
                level.rig.steps(20);
                let steps = (240.0 / speed.abs()) as usize;
                let (end, jolt) = level.walk(walker, speed, steps);
                let expected = Vec2::new(start + speed * steps as f32 * STEP, 0.5);
                if jolt > 0.2 || !end.abs_diff_eq(expected, SLOP) {
                    faults.push(format!("{shape} on {name}, {speed} m/s: {end}, jolt {jolt}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn a_ball_rolls_over_seams_without_a_hop() {
    for (name, build) in FLOORS {
        let mut level = Level::new(0.0);
        build(&mut level);
        let material = Surface { friction: 0.0, ..Surface::default() };
        let round = CircleCollider { material, ..Default::default() };
        let ball = level.rig.world.spawn((sized(-2.0, 0.25, 0.5, 0.5), dynamic(), round));
        level.rig.steps(20);
        let (_, jolt) = level.walk(ball, 7.0, 35);
        assert!(jolt < 0.08, "{name}: {jolt}");
    }
}

fn a_character_walks_over_a_row_of_crates() {
    let mut level = Level::new(0.0);
    level.rig.block(BodyKind::Static, sized(0.0, -1.5, 20.0, 1.0));
    level.boxes(BodyKind::Dynamic, -3, 3, 0.0);
    let walker = level.walker(-2.5, 0.5, 0.0, true);
    level.rig.steps(40);
    assert_near(level.walk(walker, 2.0, 150).0, [2.5, 0.5], 0.05);
}

fn a_box_lands_dead_wherever_the_seams_are() {
    let mut faults = Vec::new();
    for (name, build) in FLOORS {
        for (x, speed) in [(0.0, 4.0), (0.37, 11.0), (-0.41, 20.0), (0.6, 30.0), (0.2, 60.0)] {
            for is_upright in [true, false].into_iter().filter(|&it| it || speed <= 30.0) {
                let mut level = Level::new(0.0);
                build(&mut level);
                let faller = level.walker(x, 1.4, 0.5, is_upright);
                level.rig.edit(faller, |it: &mut RigidBody| it.linear_velocity.y = -speed);
                let mut bounce = 0.0_f32;
                for _ in 0..40 {
                    level.rig.steps(1);
                    bounce = bounce.max(level.rig.body(faller).linear_velocity.y);
                }
                let drift = level.rig.position(faller) - Vec2::new(x, 0.5);
                if bounce > 0.25 || drift.abs().max_element() > 0.02 {
                    faults.push(format!("{name}, {speed} m/s, {is_upright}: {bounce}, {drift}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn a_box_that_is_free_to_turn_lands_flat_across_a_seam() {
    let mut faults = Vec::new();
    for (name, build) in FLOORS {
        for (width, height) in [(1.0, 1.0), (0.3, 0.3), (0.5, 2.0)] {
            for speed in [5.0, 10.0, 20.0, 30.0, 50.0] {
                for (index, x) in [0.1, 0.1, 0.1, 0.0, -0.5, -1.12].into_iter().enumerate() {
                    let mut level = Level::new(0.0);
                    level.rig.world.insert_resource(Gravity(Vec2::Y * -G));
                    build(&mut level);
                    let place = sized(x, height / 2.0 + 1.0 + index as f32 * 0.137, width, height);
                    let faller = level.rig.block(BodyKind::Dynamic, place);
                    level.rig.edit(faller, |it: &mut RigidBody| {
                        (it.linear_velocity.y, it.continuous) = (-speed, name == "kinematic boxes");
                    });
                    level.rig.steps(40);
                    let drift = level.rig.position(faller) - Vec2::new(x, height / 2.0);
                    let tilt = level.rig.angle(faller).abs() * width;
                    if drift.abs().max_element() > SLOP || tilt > 0.005 {
                        faults.push(format!("{width} on {name}, {speed} m/s, {index}: {drift}"));
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn a_plank_lies_on_any_number_of_blocks() {
    for (count, height, speed) in [(64, 0.5, 0.0), (100, 1.0, 0.0), (150, 1.0, 40.0)] {
        let mut level = Level::new(0.0);
        level.boxes(BodyKind::Static, -count / 2, count / 2, 0.0);
        let plank = level.rig.block(BodyKind::Dynamic, sized(0.0, height, count as f32, 1.0));
        level.rig.edit(plank, |it: &mut RigidBody| it.linear_velocity.y = -speed);
        level.rig.steps(60);
        assert_near(level.rig.position(plank), [0.0, 0.5], SLOP);
        assert!(level.rig.angle(plank).abs() < 1e-3);
        let phases = level.rig.phases();
        let began = phases.iter().filter(|&&it| it == TouchPhase::Began).count();
        assert_eq!(2 * began - phases.len(), count as usize, "it touches every block");
    }
}

fn a_flat_landing_keeps_what_friction_leaves_and_tips_over_an_edge() {
    let (mut rig, _) = Rig::with_floor();
    let plank = rig.block(BodyKind::Dynamic, sized(0.0, 1.0, 3.0, 0.5));
    let overhanging = rig.block(BodyKind::Dynamic, sized(50.5, 1.0, 3.0, 0.5));
    rig.world.insert_resource(Gravity(Vec2::ZERO));
    rig.edit(plank, |it: &mut RigidBody| it.linear_velocity = Vec2::new(14.0, -20.0));
    rig.edit(overhanging, |it: &mut RigidBody| it.linear_velocity.y = -20.0);
    rig.steps(6);
    assert_near(rig.body(plank).linear_velocity, [14.0 - 0.5 * 20.0, 0.0], 0.25);
    assert!(rig.angle(plank).abs() < 0.01 && rig.body(overhanging).angular_velocity < -1.0);
}

fn restitution_still_bounces_an_upright_box_off_a_seam() {
    let mut level = Level::new(0.0);
    level.boxes(BodyKind::Static, -2, 2, 0.0);
    let faller = level.walker(0.1, 3.5, 0.5, true);
    level.rig.edit(faller, |it: &mut BoxCollider| it.material.restitution = 0.5);
    let (mut down, mut up) = (0.0_f32, 0.0_f32);
    for _ in 0..40 {
        level.rig.steps(1);
        let velocity = level.rig.body(faller).linear_velocity;
        (down, up) = (down.max(-velocity.y), up.max(velocity.y));
    }
    assert!((up / down - 0.5).abs() < 0.03, "{up} after {down}");
    assert!((level.rig.position(faller).x - 0.1).abs() < 1e-3);
}

fn steps_and_walls_still_stop_a_box() {
    for (name, build) in FLOORS {
        for (height, speed) in [(0.04, 2.0), (0.3, 9.0), (1.0, 2.0), (1.0, 50.0)] {
            let mut level = Level::new(0.0);
            build(&mut level);
            level.boxes(BodyKind::Static, 1, 3, height);
            let walker = level.walker(-0.5, 0.5, 0.0, true);
            level.rig.steps(10);
            let (end, _) = level.walk(walker, speed, 60);
            assert!(end.abs_diff_eq(Vec2::new(0.6, 0.5), 0.03), "{name}, {height}, {speed}: {end}");
        }
    }
}

fn a_corner_is_solid_where_no_neighbour_holds_the_body() {
    // A wall has a thin shelf level with its top, and a box flies along just under the shelf.
    let mut rig = Rig::weightless();
    rig.block(BodyKind::Static, sized(0.5, -1.0, 1.0, 2.0));
    rig.block(BodyKind::Static, sized(-2.0, -0.01, 4.0, 0.02));
    let flyer = rig.block(BodyKind::Dynamic, at(-1.0, -0.54));
    rig.edit(flyer, |it: &mut RigidBody| (it.linear_velocity.x, it.fixed_rotation) = (2.0, true));
    rig.steps(60);
    assert_near(rig.position(flyer), [-0.5, -0.54], SLOP);

    // A bead lies in the crack between two boxes.
    let mut rig = Rig::new();
    [-0.51, 0.51].into_iter().for_each(|x| _ = rig.block(BodyKind::Static, at(x, -0.5)));
    let bead = rig.world.spawn((sized(0.0, 0.1, 0.1, 0.1), dynamic(), CircleCollider::default()));
    rig.steps(60);
    assert_near(rig.position(bead), [0.0, 0.05], SLOP);
}

fn a_seam_follows_its_boxes_as_they_are_moved_and_added() {
    let mut level = Level::new(0.0);
    level.boxes(BodyKind::Static, -2, 0, 0.0);
    let moved = level.rig.block(BodyKind::Static, at(0.5, -9.0));
    let walker = level.walker(-1.0, 0.5, 0.0, true);
    level.rig.steps(20);
    level.rig.edit(moved, |it: &mut Transform| it.translation.y = -0.5);
    level.boxes(BodyKind::Static, 1, 4, 0.0);
    assert_near(level.walk(walker, 30.0, 8).0, [3.0, 0.5], SLOP);
}

on_each_solver!(
    a_box_slides_over_every_seam_of_floors_walls_and_ceilings,
    any_polygon_slides_over_seams,
    a_ball_rolls_over_seams_without_a_hop,
    a_box_that_is_free_to_turn_lands_flat_across_a_seam,
    a_plank_lies_on_any_number_of_blocks,
    a_character_walks_over_a_row_of_crates,
    a_box_lands_dead_wherever_the_seams_are,
    a_flat_landing_keeps_what_friction_leaves_and_tips_over_an_edge,
    restitution_still_bounces_an_upright_box_off_a_seam,
    steps_and_walls_still_stop_a_box,
    a_corner_is_solid_where_no_neighbour_holds_the_body,
    a_seam_follows_its_boxes_as_they_are_moved_and_added,
);
