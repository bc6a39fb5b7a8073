//! Labels, sets, chains and run conditions.

use filbert_ecs::SystemSet;
use filbert_ecs::not;
use filbert_ecs::prelude::*;
use filbert_ecs::schedule::{SystemConfig, SystemErrorKind};

use crate::{A, B, Log, schedule_of, world_on};

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Input,
    Logic,
    Draw,
    Wave(u32),
}

pub fn note(entry: u64) -> SystemConfig {
    (move |mut log: ResMut<Log>| log.0.push(entry)).named(format!("n{entry}"))
}

fn spawn(mut commands: Commands) {
    commands.spawn((A(0),));
}

fn count(all: Query<&A>, mut log: ResMut<Log>) {
    log.0.push(all.count() as u64);
}

pub fn logging_world(threads: usize) -> World {
    let mut world = world_on(threads);
    Log::install(&mut world);
    world
}

pub fn frame(schedule: &mut Schedule, world: &mut World) -> Vec<u64> {
    schedule.run(world).unwrap();
    Log::take(world)
}

fn first_frame(schedule: &mut Schedule) -> Vec<u64> {
    frame(schedule, &mut logging_world(3))
}

fn error_of(schedule: &mut Schedule) -> String {
    schedule.run(&mut logging_world(1)).unwrap_err().to_string()
}

#[test]
fn labels_count_by_value() {
    // Neither of these has any derive.
    enum Plain {
        Early,
        Late(bool),
    }
    struct Unit;
    macro_rules! check {
        ($give:ident, $first:expr, $third:expr) => {
            let between = note(2).after($first).before($third);
            let mut schedule = schedule_of((note(3).$give($third), between, note(1).$give($first)));
            assert_eq!(first_frame(&mut schedule), [1, 2, 3]);
            assert!(schedule.contains($third) && !Schedule::new().contains($third));
            assert!(schedule.add_next_to(Stage::Update, $third, note(4)));
            assert_eq!(first_frame(schedule.remove($first)), [2, 3, 4]);
        };
    }
    check!(label, Plain::Early, Plain::Late(false));
    check!(label, Plain::Late(true), Plain::Late(false));
    check!(label, Unit, "late");
    check!(label, "early", String::from("late"));
    check!(named, "early", String::from("late"));
    check!(in_set, Set::Wave(1), Set::Wave(2));
    check!(in_set, Set::Input, Set::Draw);
    let Plain::Late(_is_late) = Plain::Late(true) else { return };

    let mut schedule = schedule_of((count.after(String::from("a")), note(7).label("a")));
    assert_eq!(first_frame(schedule.add(Stage::Update, note(6).before("count"))), [7, 6, 0]);
}

#[test]
fn a_label_that_cannot_be_compared_is_an_error() {
    struct Layer(#[allow(dead_code)] &'static str);
    let error = error_of(&mut schedule_of(note(1).label(Layer("a"))));
    assert!(error.starts_with("system `n1` uses a label of type `Layer`"), "{error}");

    let [first, second]: [fn(); 2] = [|| {}, || {}];
    let error = error_of(&mut schedule_of((first, second, note(1).after(first))));
    assert!(error.starts_with("system `n1` uses a label of type `fn()`"), "{error}");
}

#[test]
fn a_name_that_nothing_has_is_an_error_and_other_labels_are_reported() {
    let mut schedule = schedule_of((note(1).after("inptu"), note(2).named("input")));
    assert_eq!(
        error_of(&mut schedule),
        "system `n1` must run after `inptu`, but nothing has that name in its stage or an earlier one"
    );
    assert!(error_of(schedule.add(Stage::Render, note(3).named("inptu"))).contains("`inptu`"));
    assert_eq!(first_frame(schedule.add(Stage::PreUpdate, note(0).label("inptu"))), [0, 1, 2, 3]);

    // An order against a label that nothing has does not order two systems through it.
    let mut schedule = schedule_of((note(1).after(spawn), note(2).before(spawn)));
    assert_eq!(first_frame(&mut schedule), [1, 2]);
    let report = schedule.report(&mut logging_world(1)).unwrap();
    assert_eq!(report.stages[0].systems[0].unmatched_labels, ["spawn"]);
}

#[test]
fn sets_order_their_systems_at_any_depth_and_through_empty_sets() {
    let mut schedule = schedule_of(note(4).in_set(Set::Draw));
    schedule.add(Stage::Update, (note(3).in_set(Set::Wave(2)), note(2).in_set(Set::Wave(1))));
    schedule.configure_sets(Stage::Update, (Set::Input, Set::Logic, "empty", Set::Draw).chain());
    schedule.configure_sets(Stage::Update, (Set::Wave(1), Set::Wave(2)).in_set(Set::Logic));
    schedule.configure_sets(Stage::Update, Set::Wave(1).before(Set::Wave(2)));
    schedule.add(Stage::Update, note(1).in_set(Set::Input));
    assert_eq!(first_frame(&mut schedule), [1, 2, 3, 4]);
    assert_eq!(first_frame(schedule.remove(Set::Logic)), [1, 4]);
}

#[test]
fn a_chain_holds_when_a_link_is_removed() {
    let mut schedule = schedule_of(note(9).after("n3"));
    schedule.add(Stage::Update, (note(1), note(2), note(3)).chain());
    assert_eq!(first_frame(&mut schedule), [1, 2, 3, 9]);
    assert_eq!(first_frame(schedule.remove("n2")), [1, 3, 9]);
}

#[test]
fn chains_and_sets_apply_commands_and_bare_orders_do_not() {
    let seen = |systems: SystemConfig| first_frame(&mut schedule_of(systems));
    assert_eq!(seen((spawn, count, spawn, count).chain()), [1, 2]);
    assert_eq!(seen(((spawn, count), count).chain()), [0, 1]);
    assert_eq!(seen((spawn, count).chain_ignore_deferred()), [0]);
    assert_eq!(seen((spawn, |world: &mut World| assert_eq!(world.len(), 1), count).chain()), [1]);
    assert_eq!(seen((count.after(Set::Input), spawn.in_set(Set::Input)).into_config()), [1]);

    let mut schedule = schedule_of((count.after(spawn), spawn));
    assert_eq!(first_frame(&mut schedule), [0]);
    assert_eq!(first_frame(schedule.set_auto_sync(true)), [1]);

    let mut schedule = schedule_of((count.in_set(Set::Draw), spawn.in_set(Set::Input)));
    schedule.configure_sets(Stage::Update, Set::Draw.after(Set::Input));
    assert_eq!(first_frame(&mut schedule), [1]);
    let report = schedule.report(&mut logging_world(1)).unwrap();
    let names = Vec::from_iter(report.stages[0].systems.iter().map(|system| &*system.name));
    assert_eq!(names, ["spawn", "apply commands", "count", "apply commands"]);
}

#[test]
fn a_sets_condition_is_asked_once_just_before_its_first_system() {
    fn ask(mut log: ResMut<Log>, b: Res<B>) -> bool {
        log.0.push(100);
        b.0 == 0
    }
    let close = |mut b: ResMut<B>| b.0 = 1;
    let (mut world, mut schedule) = (logging_world(3), Schedule::new());
    world.insert_resource(B(0));
    schedule.set_always_parallel(true);
    schedule.configure_sets(Stage::Update, (Set::Logic.run_if(ask), Set::Draw.run_if(ask)));
    schedule.configure_sets(Stage::Update, Set::Wave(0).in_set(Set::Logic).run_if(|| true));
    schedule.add(Stage::Update, (note(1), (close, note(2)).in_set(Set::Wave(0))));
    schedule.add(Stage::Update, (|world: &mut World| _ = world.spawn(())).in_set(Set::Logic));
    assert_eq!(frame(&mut schedule, &mut world), [1, 100, 2]);
    assert_eq!((frame(&mut schedule, &mut world), world.len()), (vec![1, 100], 1));

    world.insert_resource(B(0));
    let mut each = schedule_of((note(1), close, note(2)).distributive_run_if(ask));
    assert_eq!(frame(&mut each, &mut world), [100, 1, 100, 100]);
}

#[test]
fn cycles_among_sets_are_named() {
    let mut schedule = schedule_of(note(1).in_set(Set::Input));
    schedule.configure_sets(Stage::Update, (Set::Input, Set::Logic, Set::Draw).chain());
    assert_eq!(
        error_of(schedule.configure_sets(Stage::Update, Set::Draw.before(Set::Input))),
        "system `n1` is in an ordering cycle: n1 -> Input -> Logic -> Draw -> Input -> n1"
    );

    let mut schedule = Schedule::new();
    schedule.configure_sets(Stage::Update, (Set::Input, Set::Draw, Set::Input).chain());
    let error = schedule.run(&mut World::new()).unwrap_err();
    assert!(matches!(error.errors()[0].kind, SystemErrorKind::SetCycle(_)));
    assert_eq!(error.to_string(), "set `Input` is in an ordering cycle: Input -> Draw -> Input");

    let nested = (Set::Input.in_set(Set::Logic), Set::Logic.in_set(Set::Input));
    assert_eq!(
        error_of(Schedule::new().configure_sets(Stage::Update, nested)),
        "set `Input` is inside itself: Input in Logic in Input"
    );
}

#[test]
fn conditions_combine_and_stop_early() {
    let is_one = |b: Res<B>| b.0 == 1;
    let mut schedule = schedule_of((
        note(1).run_if(resource_exists::<B>.and(is_one)),
        note(2).run_if(not(resource_exists::<B>).or(resource_equals(B(2)))),
        note(3).run_if(run_once.xor(resource_exists_and_equals(B(2)))),
        note(4).run_if(any_with_component::<A>),
    ));
    let mut world = logging_world(2);
    assert_eq!(frame(&mut schedule, &mut world), [2, 3]);
    world.insert_resource(B(1));
    assert_eq!(frame(&mut schedule, &mut world), [1]);
    world.insert_resource(B(2));
    world.spawn((A(0),));
    assert_eq!(frame(&mut schedule, &mut world), [2, 3, 4]);
    assert!((0..2).chain(5..6).eq([0, 1, 5]), "iterators keep their own `chain`");
}

#[test]
fn common_conditions_see_each_change_once_even_if_their_system_is_skipped() {
    let mut schedule = schedule_of((
        note(1).run_if(not(on_event::<B>)),
        note(2).run_if(not(any_match_filter::<Changed<A>>)),
        note(3).run_if(not(any_component_removed::<A>)),
    ));
    let mut world = logging_world(1);
    let entity = world.spawn((A(0),));
    world.send(B(0));
    assert_eq!(frame(&mut schedule, &mut world), [3]);
    // The numbers of ticks are no part of the hash.
    let mut fork = world.fork().unwrap();
    fork.advance_tick();
    for world in [&mut world, &mut fork] {
        assert_eq!(frame(&mut schedule, world), [1, 2, 3]);
        world.despawn(entity).unwrap();
        assert_eq!(frame(&mut schedule, world), [1, 2]);
        assert_eq!(frame(&mut schedule, world), [1, 2, 3]);
    }
    assert_eq!(world.state_hash().unwrap(), fork.state_hash().unwrap());
}

/// Random nested sets, orders and conditions, against what a plain reading of them demands.
#[test]
fn random_sets_keep_every_order_and_condition_at_any_thread_count() {
    const SETS: u64 = 6;
    const SYSTEMS: u64 = 12;
    let mut compared = 0;
    for seed in 0..60_u64 {
        let mut state = seed;
        let mut below = |limit: u64| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) % limit
        };
        // A set may be in an earlier one. Orders join siblings, in the reverse of their numbers.
        let parents = Vec::from_iter((0..SETS).map(|set| Some(below(SETS)).filter(|&it| it < set)));
        let is_open = Vec::from_iter((0..SETS).map(|_| below(6) != 0));
        let pairs = (0..8).map(|_| (below(SETS), below(SETS)));
        let orders = pairs.filter(|&(a, b)| a > b && parents[a as usize] == parents[b as usize]);
        let orders = Vec::from_iter(orders);
        let homes = Vec::from_iter((0..SYSTEMS).map(|_| below(SETS)));
        let sets_of = |system: u64| {
            std::iter::successors(Some(homes[system as usize]), |&set| parents[set as usize])
        };

        let run = |threads| {
            let (mut schedule, wave) = (Schedule::new(), |set: u64| Set::Wave(set as u32));
            schedule.set_always_parallel(true);
            for system in 0..SYSTEMS {
                let work = move |all: Query<&A>, mut commands: Commands| {
                    let seen = all.iter().fold(0, |seen, a| seen | 1 << a.0);
                    commands.spawn((A(system), B(seen)));
                };
                schedule.add(Stage::Update, work.in_set(wave(homes[system as usize])));
            }
            for set in 0..SETS {
                let is_open = is_open[set as usize];
                schedule.configure_sets(Stage::Update, wave(set).run_if(move || is_open));
                if let Some(parent) = parents[set as usize] {
                    schedule.configure_sets(Stage::Update, wave(set).in_set(wave(parent)));
                }
            }
            for &(first, second) in &orders {
                schedule.configure_sets(Stage::Update, wave(first).before(wave(second)));
            }
            let mut world = world_on(threads);
            schedule.run(&mut world).unwrap();
            let ran = Vec::from_iter(world.iter::<(&A, &B)>().map(|(a, b)| (a.0, b.0)));
            (ran, world.state_hash().unwrap())
        };
        let (ran, hash) = run(1);
        let mut systems = Vec::from_iter(ran.iter().map(|&(system, _)| system));
        systems.sort();
        let due = (0..SYSTEMS).filter(|&system| sets_of(system).all(|set| is_open[set as usize]));
        assert_eq!(systems, Vec::from_iter(due), "seed {seed}");
        for &(first, second) in &orders {
            let within = |set| ran.iter().filter(move |it| sets_of(it.0).any(|own| own == set));
            for ((earlier, _), (_, seen)) in
                within(first).flat_map(|a| within(second).map(move |b| (a, b)))
            {
                assert_ne!(seen & 1 << earlier, 0, "seed {seed}");
                compared += 1;
            }
        }
        if seed < 8 {
            [2, 3, 8, 16].into_iter().for_each(|threads| assert_eq!(run(threads).1, hash));
        }
    }
    assert!(compared > 100, "{compared}");
}
