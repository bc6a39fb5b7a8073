//! Physics steps: whole frames of Filbert, with transforms written back, compared with the bare
//! solvers.

mod peers;

use std::cell::LazyCell;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use filbert_ecs::prelude::*;
use filbert_physics::PhysicsStats;
use filbert_physics::components::{BodyKind, BoxCollider, RigidBody};
use filbert_scene::{PhysicsSettings, Time, Transform};

const STEP: f32 = 1.0 / 60.0;
const GRAVITY: f32 = -9.8;
const FRICTION: f32 = 0.5;
/// The ground is 1 m thick, with its top at y = 0.
const GROUND_HALF_WIDTH: f32 = 3100.0;
/// The steps that run before the timing starts, in which contacts are made and the boxes settle.
const SETTLING: usize = 120;

/// Unit boxes on the ground, in one of the libraries being compared.
trait Boxes {
    fn step(&mut self);
    fn heights(&mut self) -> Vec<f32>;
}

struct Filbert {
    world: World,
    schedule: Schedule,
    can_sleep: bool,
}

impl Filbert {
    fn new(centres: &[[f32; 2]], threads: u32, can_sleep: bool) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        let mut settings = PhysicsSettings::default();
        (settings.threads, settings.gravity.y) = (threads, GRAVITY);
        filbert_scene::install(&mut world, &mut schedule);
        filbert_physics::components::install(&mut world, &mut schedule);
        filbert_physics::install(&mut world, &mut schedule, &settings);
        let mut collider = BoxCollider::default();
        collider.material.friction = FRICTION;
        let ground = BoxCollider { half_extents: [GROUND_HALF_WIDTH, 0.5].into(), ..collider };
        world.spawn((Transform::from_xyz(0.0, -0.5, 0.0), RigidBody::default(), ground));
        let body = RigidBody { can_sleep, ..RigidBody::new(BodyKind::Dynamic) };
        world.spawn_batch(
            centres.iter().map(|&[x, y]| (Transform::from_xyz(x, y, 0.0), body, collider)),
        );
        Self { world, schedule, can_sleep }
    }
}

impl Boxes for Filbert {
    fn step(&mut self) {
        self.world.resource_mut::<Time>().unwrap().begin_frame(1.0 / 60.0);
        self.schedule.run(&mut self.world).unwrap();
    }

    fn heights(&mut self) -> Vec<f32> {
        let stats = *self.world.resource::<PhysicsStats>().unwrap();
        assert!(!self.can_sleep || stats.moved == 0, "some are still awake: {stats:?}");
        self.world.iter::<&Transform>().skip(1).map(|place| place.translation.y).collect()
    }
}

fn measure<B: Boxes>(
    c: &mut Criterion,
    names: [&str; 2],
    centres: &[[f32; 2]],
    make: impl FnOnce() -> B,
) {
    // The scene is built only if criterion's filter selects it.
    let mut boxes = LazyCell::new(|| {
        let mut boxes = make();
        (0..SETTLING).for_each(|_| boxes.step());
        boxes
    });
    let mut group = c.benchmark_group(names[0]);
    group.throughput(Throughput::Elements(centres.len() as u64)).sampling_mode(SamplingMode::Flat);
    group.bench_function(names[1], |bencher| {
        let boxes = LazyCell::force_mut(&mut boxes);
        bencher.iter(|| boxes.step());
    });
    if let Some(boxes) = LazyCell::get_mut(&mut boxes) {
        let heights = boxes.heights();
        let standing =
            heights.iter().zip(centres).filter(|(y, start)| (**y / start[1] - 1.0).abs() < 0.1);
        println!(
            "{} of {} boxes are within 10% of their first height",
            standing.count(),
            centres.len()
        );
        assert!(heights.len() == centres.len() && heights.iter().all(|y| y.is_finite()));
    }
}

/// 5,050 boxes in 100 rows, which may not sleep.
fn pyramid(c: &mut Criterion) {
    let row = |row: i32| {
        (row..100).map(move |it| [it as f32 - row as f32 / 2.0 - 50.0, row as f32 + 0.5])
    };
    let centres = &(0..100).flat_map(row).collect::<Vec<_>>()[..];
    let names = |library| ["physics_pyramid", library];
    measure(c, names("filbert"), centres, || Filbert::new(centres, 1, false));
    measure(c, names("bare_boxdd"), centres, || peers::Boxdd::new(centres));
    measure(c, names("filbert_interpolated"), centres, || {
        let mut filbert = Filbert::new(centres, 1, false);
        filbert_physics::install_interpolation(&mut filbert.schedule);
        filbert
    });
    measure(c, names("filbert_two_threads"), centres, || Filbert::new(centres, 2, false));
    #[cfg(feature = "peers")]
    measure(c, names("rapier2d"), centres, || peers::rapier(centres));
    measure(c, names("box2d_rs"), centres, || peers::Box2dRs::new(centres));
}

/// 20,000 boxes in stacks of five, asleep and awake.
fn sleeping(c: &mut Criterion) {
    let centre = |it: u32| [(it % 4000) as f32 * 1.5 - 3000.0, (it / 4000) as f32 + 0.5];
    let centres = &(0..20_000).map(centre).collect::<Vec<_>>()[..];
    measure(c, ["physics_sleeping", "filbert"], centres, || Filbert::new(centres, 1, true));
    measure(c, ["physics_sleeping", "awake"], centres, || Filbert::new(centres, 1, false));
}

criterion_group!(benches, pyramid, sleeping);
criterion_main!(benches);
