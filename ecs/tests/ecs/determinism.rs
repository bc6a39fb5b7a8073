//! Threads: one result however they are timed, real overlap, and no deadlock.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use filbert_ecs::SimdLevel;
use filbert_ecs::prelude::*;
use filbert_ecs::schedule::SystemConfig;

use crate::support::{dawdle, panic_of, with_watchdog};
use crate::{A, B, C, Log, schedule_of, world_on};

#[derive(Clone, Default, Reflect)]
struct Energy(f32);

fn simulate(threads: usize, level: SimdLevel) -> (u64, Vec<u64>) {
    fn grow(mut all: Query<(&mut Energy, &A)>) {
        all.par_iter_mut().min_rows(64).for_each(|(energy, a)| {
            dawdle(500);
            energy.0 = energy.0 * 1.013 + (a.0 % 97) as f32 / 7.3;
        });
    }
    fn breed(all: Query<(Entity, &Energy, &A)>, mut commands: Commands, mut born: EventWriter<C>) {
        let output = &mut (&mut commands, &mut born);
        all.par_iter().min_rows(64).for_each_with(
            output,
            |(commands, born), (entity, energy, a)| {
                dawdle(500);
                match energy.0.to_bits() % 13 {
                    0 => commands.despawn(entity),
                    1 => {
                        let child = commands.spawn((Energy(energy.0 / 3.0), A(a.0 + 1)));
                        commands.insert_one(child, B(entity.to_bits()));
                        born.send(C(a.0));
                    }
                    _ => {}
                }
            },
        );
    }
    fn immigrate(mut ids: EntityIds, mut commands: Commands) {
        dawdle(2);
        let entity = ids.reserve();
        commands.insert(entity, (Energy(1.0), A(entity.to_bits())));
    }
    fn age(mut all: Query<Mut<B>>) {
        dawdle(2);
        all.par_iter_mut().min_rows(64).for_each(|mut b| _ = b.set_if_different(B(b.0 / 64)));
    }
    fn measure(
        all: Query<&Energy>,
        changed: Query<Entity, Changed<B>>,
        born: EventReader<C>,
        mut log: ResMut<Log>,
    ) {
        let total: f32 = all.par_iter().min_rows(64).sum(|energy| {
            dawdle(500);
            energy.0
        });
        log.0.push(total.to_bits().into());
        log.0.extend(born.iter().map(|event| event.0).chain(changed.iter().map(Entity::to_bits)));
    }
    let (mut world, mut schedule) = (world_on(threads), schedule_of(grow));
    world.set_simd_level(level);
    world.register::<Energy>();
    Log::install(&mut world);
    world.spawn_batch((0..2000).map(|n| (Energy(n as f32 * 0.37), A(n))));
    schedule.add(Stage::Update, immigrate).add(Stage::Update, age).add(Stage::Update, breed);
    schedule.add(Stage::Update, immigrate).add(Stage::Update, measure);
    (0..15).for_each(|_| schedule.run(&mut world).unwrap());
    (world.state_hash().unwrap(), Log::take(&mut world))
}

#[test]
fn one_hash_at_any_thread_count_and_vector_width() {
    let expected = simulate(1, SimdLevel::Baseline);
    assert!(expected.1.len() > 2000);
    for threads in [1, 2, 3, 8, 16] {
        for level in SimdLevel::supported() {
            assert!(simulate(threads, level) == expected, "{threads} threads, {level:?}");
        }
    }
}

#[test]
fn commands_apply_in_the_order_of_their_systems_whatever_their_names() {
    let pool = Pool::new(3);
    let run = |names: [&str; 3]| {
        let mut world = world_on(1);
        world.set_pool(pool.clone());
        let first = world.spawn((A(0),));
        let spawner = move |mut commands: Commands| {
            dawdle(3);
            commands.spawn((A(1),));
            commands.insert_one(first, B(1));
        };
        let despawner = move |mut commands: Commands| {
            dawdle(3);
            commands.despawn(first);
        };
        let bystander = |mut commands: Commands| {
            dawdle(3);
            commands.spawn((A(2),));
        };
        let mut schedule = schedule_of(spawner.named(names[0]));
        schedule.add(Stage::Update, despawner.named(names[1]));
        schedule.add(Stage::Update, bystander.named(names[2])).run(&mut world).unwrap();
        assert!(world.entities().map(|e| world.get::<A>(e).unwrap().0).eq([2, 1]));
        world.state_hash().unwrap()
    };
    let (names, expected) = ([["a", "b", "c"], ["z", "y", "x"], ["a"; 3]], run(["", "", ""]));
    (0..1000).for_each(|round| assert_eq!(run(names[round % 3]), expected));
}

#[test]
fn a_parallel_loop_visits_each_row_once() {
    for threads in [1, 2, 3, 8, 16] {
        let mut world = world_on(threads);
        let emptied = world.spawn((A(0), 0u8));
        world.despawn(emptied).unwrap();
        world.spawn((A(0), B(1), C(1)));
        world.spawn_batch((0..127).map(|_| (A(0), C(0))));
        world.spawn_batch((0..128).map(|n| (A(0), B(n), C(n), 0u16)));
        world.spawn_batch((0..129).map(|_| (A(0), C(0), 0u32)));
        world.spawn_batch((0..17_000).map(|n| (A(0), B(n), C(n), 0u64)));
        let mut query = world.query::<(&mut A, Option<&B>, &C)>();
        for min_rows in [0, 128, 129, usize::MAX] {
            query.par_iter_mut().min_rows(min_rows).for_each(|(visits, b, c)| {
                assert_eq!(b.map_or(0, |b| b.0), c.0);
                visits.0 += 1;
            });
        }
        assert_eq!(query.iter().filter(|(visits, ..)| visits.0 == 4).count(), 17_385);
    }
}

#[test]
fn nested_loops_finish_with_more_systems_than_threads() {
    for threads in [1, 2] {
        with_watchdog(move || {
            let (mut world, mut schedule) = (world_on(threads), Schedule::new());
            let visits = Arc::new(AtomicUsize::new(0));
            world.spawn_batch((0..65).map(|n| (A(n),)));
            for visits in std::iter::repeat_n(visits.clone(), 32) {
                schedule.set_always_parallel(true).add(Stage::Update, move |all: Query<&A>| {
                    let batches = all.par_iter().min_rows(64);
                    batches.for_each_slice(|rows| _ = visits.fetch_add(rows.len(), SeqCst));
                });
            }
            (0..10_000).for_each(|_| schedule.run(&mut world).unwrap());
            assert_eq!(visits.load(SeqCst), 65 * 32 * 10_000);
        });
    }
}

#[test]
fn a_panic_in_a_loop_reaches_the_caller_and_the_schedule_goes_on() {
    let mut world = world_on(3);
    let bad = world.spawn_batch((0..500).map(|n| (A(n),)))[300];
    let mut schedule = schedule_of(|all: Query<&A>, mut commands: Commands| {
        all.par_iter().min_rows(64).for_each_with(&mut commands, |commands, a| {
            assert!(a.0 != 300, "row 300");
            commands.spawn((B(a.0),));
        });
    });
    schedule.add(Stage::Update, || {});
    assert_eq!(panic_of(|| schedule.run(&mut world)), "row 300");
    world.despawn(bad).unwrap();
    schedule.run(&mut world).unwrap();
    assert!(world.iter::<&B>().map(|b| b.0).eq(world.iter::<&A>().map(|a| a.0)));
}

/// Tells whether two systems were ever inside at once. Each waits there for the other.
#[derive(Default)]
struct Room {
    /// How many are inside, and whether they have met.
    state: Mutex<(u32, bool)>,
    entered: Condvar,
    patience: Duration,
}

impl Room {
    fn visit(&self) {
        let mut state = self.state.lock().unwrap();
        *state = (state.0 + 1, state.1 || state.0 == 1);
        self.entered.notify_all();
        self.entered.wait_timeout_while(state, self.patience, |state| !state.1).unwrap().0.0 -= 1;
    }
}

macro_rules! visitor {
    ($($Param:ty),*) => {
        (|room: Res<Room>, $(_: $Param),*| room.visit()).into_config()
    };
}

fn meet([first, second]: [SystemConfig; 2], patience: Duration) -> bool {
    let (mut world, mut schedule) = (world_on(3), schedule_of(first));
    world.insert_transient(Room { patience, ..Room::default() });
    world.insert_resource(A(0));
    world.insert_non_send(std::rc::Rc::new(()));
    // A third system keeps the stage from being a chain, which would run on one thread.
    schedule.add(Stage::Update, second).add(Stage::Update, || {}).run(&mut world).unwrap();
    world.resource::<Room>().unwrap().state.lock().unwrap().1
}

#[test]
fn systems_that_share_nothing_writable_overlap() {
    let pairs = [
        [visitor!(Query<&A>, Res<A>), visitor!(Query<&A>, Res<A>)],
        [visitor!(Query<&mut A>, Commands), visitor!(Query<&mut B>, Commands, ResMut<A>)],
        [visitor!(Query<&mut A, With<B>>), visitor!(Query<&mut A, Without<B>>)],
        [visitor!(EventReader<A>, EventWriter<B>), visitor!(EventReader<A>)],
        [visitor!(NonSendMut<std::rc::Rc<()>>), visitor!(Query<&mut A>)],
    ];
    for (index, pair) in pairs.into_iter().enumerate() {
        assert!(meet(pair, Duration::from_secs(60)), "pair {index}");
    }
}

#[test]
fn systems_that_conflict_never_overlap() {
    struct First;
    let pairs = [
        [visitor!(Query<&mut A>), visitor!(Query<Option<&A>>)],
        [visitor!(Query<Entity, Changed<A>>), visitor!(Query<Mut<A>>)],
        [visitor!(Query<&mut A, Or<(With<B>, With<C>)>>), visitor!(Query<&A, Without<B>>)],
        [visitor!(ResMut<A>), visitor!(Option<Res<A>>)],
        [visitor!(EventWriter<A>), visitor!(EventReader<A>)],
        [visitor!(EventWriter<A>), visitor!(EventWriter<A>)],
        [visitor!(EntityIds), visitor!(EntityIds)],
        [visitor!(&World), visitor!(Query<&mut C>)],
        [visitor!(Local<u8>), visitor!(&World)],
        [visitor!(ResMut<A>), visitor!().run_if(|_: Res<A>| true)],
        [visitor!().label(First), visitor!().after(First)],
    ];
    for (index, pair) in pairs.into_iter().enumerate() {
        assert!(!meet(pair, Duration::from_millis(20)), "pair {index}");
    }
}
