//! Derived query data and filters, combinations, lists of entities, `Single` and `ParamSet`.

use filbert_ecs::On;
use filbert_ecs::prelude::*;
use filbert_ecs::query::{QueryData, QueryFilter, ReadOnlyData};
use filbert_ecs::{Component, Flagged, ParamSet, Single};

use crate::support::Random;
use crate::{A, B, C, Log, schedule_of, world_on};

#[derive(QueryData)]
#[query_data(derive(Clone, Copy, Debug, PartialEq))]
struct Seen {
    entity: Entity,
    b: Option<&'static B>,
    has_c: Has<C>,
}

/// It is public, and its fields' types are not.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct Body {
    a: &'static mut A,
    seen: Seen,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Generic<T: Component, D: QueryData> {
    value: Mut<'static, T>,
    inner: D,
}

#[derive(QueryData)]
struct Reader<D: ReadOnlyData = Entity> {
    inner: D,
}

#[derive(QueryFilter)]
struct Touched<T: Component> {
    changed: Changed<T>,
    either: Or<(With<B>, With<C>)>,
}

/// Spawns `A(0)`, `A(1)` and so on, in four tables.
fn populate(world: &mut World, count: u64, random: &mut Random) -> Vec<Entity> {
    let spawn = |n| match random.below(4) {
        0 => world.spawn((A(n),)),
        1 => world.spawn((A(n), B(n))),
        2 => world.spawn((A(n), C(n))),
        _ => world.spawn((A(n), B(n), C(n))),
    };
    (0..count).map(spawn).collect()
}

#[test]
fn derived_data_does_what_its_tuple_does_in_every_loop() {
    fn step(a: &mut A, b: Option<&B>, has_c: bool) {
        a.0 = a.0 * 3 + b.map_or(1, |b| b.0) + u64::from(has_c);
    }
    fn named(mut all: Query<Body>) {
        let step = |body: BodyItem| step(body.a, body.seen.b, body.seen.has_c);
        for body in &mut all {
            step(body);
        }
        all.iter_mut().for_each(step);
        all.par_iter_mut().min_rows(64).for_each(step);
        for BodySlices { a, seen } in all.slices_mut() {
            for (row, a) in a.iter_mut().enumerate() {
                let seen = SeenItem {
                    entity: seen.entity[row],
                    b: seen.b.map(|b| &b[row]),
                    has_c: seen.has_c,
                };
                step(BodyItem { a, seen });
            }
        }
    }
    fn unnamed(mut all: Query<(&mut A, Option<&B>, Has<C>)>) {
        (0..4).for_each(|_| all.iter_mut().for_each(|(a, b, has_c)| step(a, b, has_c)));
    }
    let hash_after = |threads, mut schedule: Schedule| {
        let mut world = world_on(threads);
        populate(&mut world, 1000, &mut Random(1));
        schedule.run(&mut world).unwrap();
        world.state_hash().unwrap()
    };
    let expected = hash_after(1, schedule_of(unnamed));
    assert_ne!(expected, hash_after(1, Schedule::new()));
    for threads in [1, 2, 3, 8, 16] {
        assert_eq!(hash_after(threads, schedule_of(named)), expected);
    }
}

#[test]
fn derived_data_nests_is_generic_and_has_a_twin_that_marks_nothing() {
    let mut world = world_on(1);
    world.track_changes::<A>();
    world.track_changes::<B>();
    let [first, second] = [1, 2].map(|n| world.spawn((A(n), B(n), n as u8)));
    world.spawn((A(3),));
    let before = world.advance_tick();

    let query = world.query::<Generic<u8, Body>>();
    let GenericReadOnlyItem { value, inner } = query.get(first).unwrap();
    assert_eq!((value, inner.a), (&1, &A(1)));
    assert_eq!(inner.seen, SeenItem { entity: first, b: Some(&B(1)), has_c: false });
    assert_eq!(world.iter::<Reader<BodyReadOnly>>().map(|it| it.inner.a.0).sum::<u64>(), 6);
    assert_eq!(world.iter::<Reader>().count(), 3);
    assert_eq!(world.query_filtered::<Entity, Touched<A>>().since(before).count(), 0);

    for mut it in world.query::<Generic<B, &mut A>>() {
        it.value.set_if_different(B(it.inner.0.min(1)));
    }
    assert_eq!(world.query_filtered::<Entity, Touched<A>>().since(before).count(), 2);
    assert_eq!(world.query_filtered::<Entity, Touched<B>>().since(before).single(), Some(second));
    // `Seen` reads the `B` that `Generic` writes.
    let error = world.run_system(|_: Query<Generic<B, Seen>>| {}).unwrap_err();
    assert!(error.to_string().contains("component `B` twice"), "{error}");
}

#[test]
fn derived_terms_declare_their_access() {
    #[derive(QueryFilter)]
    struct Plain(Without<C>);
    let mut world = world_on(1);
    world.run_system(|_: Query<Body, Plain>, _: Query<&mut A, With<C>>| {}).unwrap();
    let error = world.run_system(|_: Query<Body>, _: Query<BodyReadOnly>| {}).unwrap_err();
    assert!(error.to_string().contains("component `A` twice"), "{error}");
}

/// Every set of `size` items, in order.
fn choose(items: &[Entity], size: usize) -> Vec<Vec<Entity>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let starting_at = |first: usize| {
        let rests = choose(&items[first + 1..], size - 1).into_iter();
        rests.map(move |rest| [&items[first..=first], &rest].concat())
    };
    (0..items.len()).flat_map(starting_at).collect()
}

fn check_combinations<F: QueryFilter + 'static, const K: usize>(world: &mut World) {
    let mut query = world.query_filtered::<(Entity, &mut A), F>();
    let before = Vec::from_iter(query.iter().map(|(entity, a)| (entity, a.0)));
    let expected = choose(&Vec::from_iter(before.iter().map(|it| it.0)), K);

    let entities = |items: [(Entity, &A); K]| items.map(|it| it.0).to_vec();
    let mut iter = query.iter_combinations().map(entities);
    // Take some one by one, and fold over the rest.
    let mut seen = Vec::from_iter(std::iter::from_fn(|| iter.next()).take(4));
    iter.for_each(|it| seen.push(it));
    assert_eq!(seen, expected);

    let mut seen = Vec::new();
    let mut visit = |items: [(Entity, &mut A); K]| {
        seen.push(Vec::from(items.map(|(entity, a)| (entity, a.0 += 1).0)));
    };
    query.iter_combinations_mut().for_each(&mut visit);
    let mut lender = query.iter_combinations_mut();
    while let Some(items) = lender.fetch_next() {
        visit(items);
    }
    assert!(lender.fetch_next().is_none());
    assert_eq!(seen, [&expected[..], &expected].concat());
    for (entity, old) in before {
        let times = seen.iter().filter(|it| it.contains(&entity)).count() as u64;
        assert_eq!(query.get(entity).unwrap().1.0, old + times);
    }
}

#[test]
fn combinations_match_a_naive_model() {
    struct Chosen;
    let mut random = Random(2);
    for count in [0, 1, 2, 3, 4, 9, 20, 300] {
        let mut world = world_on(1);
        for entity in populate(&mut world, count, &mut random) {
            world.set_flag::<Chosen>(entity, random.below(3) == 0).unwrap();
        }
        check_combinations::<(), 1>(&mut world);
        check_combinations::<Flagged<Chosen>, 2>(&mut world);
        if count <= 20 {
            check_combinations::<(), 2>(&mut world);
            check_combinations::<Changed<A>, 3>(&mut world);
            check_combinations::<With<B>, 4>(&mut world);
        }
    }
}

#[test]
fn combinations_of_nearly_every_entity_take_no_exponential_time() {
    let mut world = world_on(1);
    populate(&mut world, 65, &mut Random(3));
    assert_eq!(world.query::<&A>().iter_combinations::<64>().count(), 65);
    assert_eq!(world.query::<&A>().iter_combinations::<66>().count(), 0);
}

#[test]
fn a_list_gives_its_matches_in_its_own_order() {
    let mut world = world_on(1);
    let [one, two, dead] = [1, 2, 3].map(|n| world.spawn((A(n),)));
    let other = world.spawn((B(0),));
    world.despawn(dead).unwrap();
    let (mut query, list) = (world.query::<&mut A>(), vec![two, other, one, dead, two]);
    query.iter_many_mut(&list).for_each(|a| a.0 *= 10);
    assert_eq!(Vec::from_iter(query.iter_many(list).map(|a| a.0)), [200, 10, 200]);
    assert_eq!(query.get_many([one, one, two]), Some([&A(10), &A(10), &A(200)]));
    assert_eq!(query.get_many([one, dead]), None);
}

#[test]
fn single_skips_its_system_until_there_is_exactly_one_match() {
    fn bump(it: Single<(&mut A, &B)>, added: Query<(), Added<C>>, mut log: ResMut<Log>) {
        let (a, b) = it.into_inner();
        a.0 += b.0;
        log.0.extend([a.0, added.count() as u64]);
    }
    fn report(
        a: Option<Single<&A, With<B>>>,
        changed: Query<(), Changed<A>>,
        mut log: ResMut<Log>,
    ) {
        log.0.extend([a.map_or(99, |a| a.0), changed.count() as u64]);
    }
    let (mut world, mut schedule) = (world_on(2), schedule_of(bump));
    schedule.add(Stage::Update, report);
    schedule
        .add(Stage::Update, (|mut log: ResMut<Log>| log.0.push(7)).run_if(|_: Single<&B>| true));
    Log::install(&mut world);
    let mut frame = |world: &mut World| {
        schedule.run(world).unwrap();
        Log::take(world)
    };
    world.spawn((C(0),));
    assert_eq!(frame(&mut world), [99, 0]);
    assert!(world.run_system(bump).unwrap_err().to_string().contains("exactly one entity"));
    world.spawn((A(1), B(2)));
    assert_eq!(frame(&mut world), [3, 1, 3, 1, 7], "it sees what was added while it was skipped");
    world.spawn((A(1), B(2)));
    assert_eq!(frame(&mut world), [99, 1]);
    assert_eq!(frame(&mut world), [99, 0], "a skipped system marks nothing as changed");
}

#[test]
fn single_skips_an_observer_too() {
    struct Poke;
    let mut world = world_on(1);
    world.add_observer(|_: On<Poke>, mut a: Single<&mut A>| a.0 += 1).unwrap();
    let entity = world.spawn(());
    world.trigger(entity, Poke).unwrap();
    world.insert_one(entity, A(0)).unwrap();
    world.trigger(entity, Poke).unwrap();
    schedule_of(|| {}).run(&mut world).unwrap();
    assert_eq!(world.get(entity), Some(&A(1)));
}

#[test]
fn a_param_set_lends_conflicting_members_in_turn_and_is_ordered_by_all_of_them() {
    #[derive(SystemParam)]
    struct Both<'w> {
        set: ParamSet<'w, (Query<'w, &'static mut A>, Query<'w, &'static A>)>,
    }
    fn spread(mut set: ParamSet<(Query<&A>, Query<&mut A>, &World, Commands, Local<u64>)>) {
        let sum: u64 = set.p0().iter().map(|a| a.0).sum();
        set.p1().iter_mut().for_each(|a| a.0 += sum);
        *set.p4() += set.p2().len() as u64;
        let total = *set.p4();
        set.p3().spawn((B(total),));
    }
    fn read(mut both: Both, mut log: ResMut<Log>) {
        log.0.extend(both.set.p1().iter().map(|a| a.0));
    }
    for threads in [1, 2, 3, 8, 16] {
        let (mut world, mut schedule) = (world_on(threads), schedule_of(spread));
        Log::install(&mut world);
        world.spawn_batch([(A(1),), (A(2),)]);
        schedule.add(Stage::Update, read);
        (0..2).for_each(|_| schedule.run(&mut world).unwrap());
        assert_eq!(Log::take(&mut world), [4, 5, 13, 14]);
        assert_eq!(Vec::from_iter(world.iter::<&B>().map(|b| b.0)), [2, 5]);
    }
}

#[test]
fn a_member_of_a_param_set_is_the_same_each_time_that_it_is_lent() {
    use filbert_ecs::system::SinceLastCheck;
    fn count(mut set: ParamSet<(SinceLastCheck<Query<(), Added<A>>>, ResMut<Log>)>) {
        for _ in 0..2 {
            let added = set.p0().count() as u64;
            set.p1().0.push(added);
        }
    }
    let (mut world, mut schedule) = (world_on(1), schedule_of(count));
    Log::install(&mut world);
    world.spawn((A(0),));
    (0..2).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(Log::take(&mut world), [1, 1, 0, 0]);
}

#[test]
fn a_param_set_hides_no_other_conflict_and_no_missing_resource() {
    let mut world = world_on(1);
    let errors = [
        world.run_system(|_: ParamSet<(Query<&B>, Query<&mut A>)>, _: Query<&A>| {}),
        world.run_system(|_: Query<&A>, _: ParamSet<(Query<&B>, Query<&mut A>)>| {}),
        world.run_system(|_: ParamSet<((Query<&A>, Query<&mut A>),)>| {}),
        world.run_system(|_: ParamSet<(Commands, Commands)>| {}),
        world.run_system(|_: ParamSet<(Query<&A>, Res<C>)>| {}),
    ];
    let expected =
        ["`A` twice", "`A` twice", "`A` twice", "commands twice", "`C`, which is missing"];
    for (error, expected) in errors.map(|it| it.unwrap_err().to_string()).iter().zip(expected) {
        assert!(error.contains(expected), "{error}");
    }
}
