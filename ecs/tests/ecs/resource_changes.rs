//! Whether a resource counts as changed, against a naive model and across copies of the world.

use filbert_ecs::prelude::*;
use filbert_ecs::schedule::common_conditions::{resource_added, resource_changed};

use crate::support::Random;
use crate::{A, B, C, Log, schedule_of, world_on};

/// What `write` does in the next frame, and which of the readers run.
#[derive(Clone, Default, Reflect)]
struct Plan {
    write: u64,
    runs: [bool; 3],
}

fn write(a: Option<ResMut<A>>, plan: Res<Plan>, mut commands: Commands) {
    match (a, plan.write) {
        (Some(mut a), 1) => a.0 += 1,
        (Some(mut a), 2) => assert!(!a.set_if_different(A(a.0))),
        (Some(mut a), 3) => assert!(a.set_if_different(A(a.0 + 1))),
        (Some(mut a), 4) => a.bypass_change_detection().0 += 1,
        (_, 5) => commands.insert_resource(A(0)),
        (_, 6) => commands.remove_resource::<A>(),
        (_, 7) => commands.init_resource::<A>(),
        _ => {}
    }
}

fn answers(changed: bool, added: bool) -> u64 {
    u64::from(changed) + 2 * u64::from(added)
}

fn shared(a: Option<Res<A>>, mut log: ResMut<Log>) {
    log.0.push(a.map_or(0, |a| answers(a.is_changed(), a.is_added())));
}

fn unique(a: Option<ResMut<A>>, mut log: ResMut<Log>) {
    log.0.push(a.map_or(0, |a| answers(a.is_changed(), a.is_added())));
}

fn exclusive(world: &mut World) {
    let answers = answers(world.is_resource_changed::<A>(), world.is_resource_added::<A>());
    world.resource_mut::<Log>().unwrap().0.push(answers);
}

fn planned<const READER: usize>(plan: Res<Plan>) -> bool {
    plan.runs[READER]
}

fn program(threads: usize) -> (World, Schedule) {
    let (mut world, mut schedule) = (world_on(threads), schedule_of(write));
    Log::install(&mut world);
    world.register_state::<Plan>();
    schedule
        .add(Stage::PostUpdate, shared.run_if(planned::<0>))
        .add(Stage::PostUpdate, unique.run_if(planned::<1>))
        .add(Stage::PostUpdate, exclusive.run_if(planned::<2>));
    (world, schedule)
}

/// Whether the resource exists, and what each reader has yet to be told.
#[derive(Default)]
struct Model(Option<[u64; 3]>);

impl Model {
    fn change(&mut self) {
        self.0 = self.0.map(|unseen| unseen.map(|it| it | answers(true, false)));
    }

    fn init(&mut self) {
        self.0.get_or_insert([answers(true, true); 3]);
    }

    fn insert(&mut self) {
        self.init();
        self.change();
    }
}

/// Returns each frame's hash.
fn run_model(seed: u64, threads: usize, is_copied: bool) -> Vec<u64> {
    let ((mut world, mut schedule), mut random) = (program(threads), Random(seed));
    let mut model = Model::default();
    let frame = |_| {
        match random.below(12) {
            0 => (world.insert_resource(A(5)), model.insert()).1,
            1 => (world.remove_resource::<A>(), model.0 = None).1,
            2 => (world.resource_mut::<A>(), model.change()).1,
            3 => (world.with_resource(|_, _: &mut A| {}), model.change()).1,
            4 => (world.init_resource::<A>(), model.init()).1,
            _ => _ = world.resource::<A>(),
        }
        let plan = Plan { write: random.bits() % 12, runs: [0; 3].map(|_| random.below(3) != 0) };
        world.insert_resource(plan.clone());

        let hash = world.state_hash().unwrap();
        match (random.below(6), is_copied) {
            (0, true) => world = world.fork().unwrap(),
            (1, true) => {
                let snapshot = world.snapshot().unwrap();
                schedule.run(&mut world).unwrap();
                world.restore(&snapshot).unwrap();
            }
            (2, true) => {
                let saved = world.image().unwrap();
                (world, schedule) = program(threads);
                world.restore_image(&saved).unwrap();
            }
            _ => {}
        }
        assert_eq!(world.state_hash().unwrap(), hash);

        match plan.write {
            1 | 3 => model.change(),
            5 => model.insert(),
            6 => model.0 = None,
            7 => model.init(),
            _ => {}
        }
        let told = |reader: usize| model.0.as_mut().map_or(0, |it| std::mem::take(&mut it[reader]));
        let expected = Vec::from_iter((0..3).filter(|&reader| plan.runs[reader]).map(told));
        schedule.run(&mut world).unwrap();
        assert_eq!(Log::take(&mut world), expected, "seed {seed}");
        hash
    };
    (0..150).map(frame).collect()
}

#[test]
fn readers_are_told_what_a_naive_model_says_in_any_copy_and_on_any_threads() {
    for (seed, threads) in (0..).zip([1, 2, 3, 8, 16]) {
        assert_eq!(run_model(seed, threads, true), run_model(seed, 1, false));
    }
}

#[test]
fn a_hash_covers_a_change_exactly_when_some_system_asks_about_resources() {
    fn touching_b_changes_the_hash<M>(system: impl IntoSystem<M>) -> bool {
        let mut world = world_on(1);
        world.insert_resource(A(0));
        world.insert_resource(B(0));
        let mut schedule = schedule_of(system);
        schedule.run(&mut world).unwrap();
        let before = world.state_hash().unwrap();
        world.resource_mut::<B>();
        world.state_hash().unwrap() != before
    }
    // In its first run, this never gets as far as asking about `B`.
    assert!(touching_b_changes_the_hash(
        |a: Res<A>, b: Res<B>| _ = a.is_changed() || b.is_changed()
    ));
    assert!(touching_b_changes_the_hash((|| {}).run_if(resource_changed::<B>)));
    assert!(touching_b_changes_the_hash(|world: &mut World| _ = world.is_resource_changed::<B>()));
    assert!(!touching_b_changes_the_hash(|_: Res<A>, _: ResMut<B>| {}));
    assert!(!touching_b_changes_the_hash((|| {}).run_if(resource_changed::<A>)));
}

#[test]
fn conditions_pass_once_for_each_change_and_not_for_the_systems_own() {
    let own_write = |mut a: ResMut<A>, mut log: ResMut<Log>| {
        a.0 += 1;
        log.0.push(1);
    };
    let mut schedule = schedule_of(own_write.run_if(resource_changed::<A>));
    schedule.add(Stage::Update, (|mut log: ResMut<Log>| log.0.push(2)).run_if(resource_added::<A>));
    let mut world = world_on(1);
    Log::install(&mut world);
    let mut two_frames = |world: &mut World| {
        (0..2).for_each(|_| schedule.run(world).unwrap());
        Log::take(world)
    };
    assert_eq!(two_frames(&mut world), []);
    world.insert_resource(A(0));
    assert_eq!(two_frames(&mut world), [1, 2]);
    world.insert_resource(A(0));
    assert_eq!(two_frames(&mut world), [1]);
}

#[test]
fn a_transient_resource_written_after_a_snapshot_is_changed_only_once_after_the_restore() {
    let mut schedule =
        schedule_of(|c: Res<C>, mut log: ResMut<Log>| log.0.push(c.is_changed().into()));
    let mut world = world_on(1);
    Log::install(&mut world);
    world.insert_transient(C(0));
    schedule.run(&mut world).unwrap();
    let snapshot = world.snapshot().unwrap();
    (0..5).for_each(|_| schedule.run(&mut world).unwrap());
    world.resource_mut::<C>();
    world.restore(&snapshot).unwrap();
    (0..3).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(Log::take(&mut world), [1, 1, 0, 0]);
}
