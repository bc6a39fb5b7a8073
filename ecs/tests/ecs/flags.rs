//! Flags, against a naive model and one rule at a time.

use std::collections::BTreeMap;

use filbert_ecs::QueryFilter;
use filbert_ecs::prelude::*;
use filbert_ecs::query::DynamicQuery;
use filbert_ecs::reflect::{Decoder, Encoder, Value};
use filbert_ecs::{CommandBuffer, SerializationError, WorldError};

use crate::support::{Random, dawdle, panic_of, sorted};
use crate::{A, B, C, Log, schedule_of, world_on};

#[derive(Clone, Default, Reflect)]
struct Red;

#[derive(Clone, Default, Reflect)]
struct Blue;

fn flagged_world(threads: usize) -> World {
    let mut world = world_on(threads);
    world.register_flag::<Red>();
    world.register_state::<Blue>();
    world
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Row {
    a: u64,
    has_b: bool,
    red: bool,
    blue: bool,
}

type Model = BTreeMap<Entity, Row>;

fn step(world: &mut World, model: &mut Model, random: &mut Random) {
    let alive: Vec<_> = model.keys().copied().collect();
    if alive.len() < 20 {
        let new = world.spawn_batch((0..random.below(300) as u64).map(|a| (A(a),)));
        model.extend(new.iter().zip(0..).map(|(&entity, a)| (entity, Row { a, ..Row::default() })));
        return;
    }
    let (entity, on, n) = (random.pick(&alive), random.below(3) != 0, random.below(5) as u64 + 2);
    let row = model.get_mut(&entity).unwrap();
    let red = world.component_id::<Red>().unwrap();
    match random.below(40) {
        0..5 => (row.red = on, world.set_flag::<Red>(entity, on).unwrap()).1,
        5..10 => (row.blue = on, world.set_flag::<Blue>(entity, on).unwrap()).1,
        10..15 => (row.has_b = true, world.insert_one(entity, B(0)).unwrap()).1,
        15..18 => (row.has_b = false, world.remove::<(B,)>(entity).unwrap()).1,
        18..23 => (model.remove(&entity), world.despawn(entity).unwrap()).1,
        23..26 => _ = model.insert(world.spawn((A(n),)), Row { a: n, ..Row::default() }),
        26 => (row.red = true, world.insert_value(entity, red, &Value::default()).unwrap()).1,
        27 => (row.red = false, world.remove_by_id(entity, red).unwrap()).1,
        28 => {
            let (row, copy) = (*row, world.spawn(()));
            world.copy_components(entity, copy, |_| true).unwrap();
            model.insert(copy, row);
        }
        29 | 30 => {
            let mut all = world.query::<(&A, FlagMut<Red>)>();
            all.par_iter_mut().min_rows(64).for_each(|(a, mut red)| red.set(a.0 % n == 0));
            model.values_mut().for_each(|row| row.red = row.a % n == 0);
        }
        31 => {
            world.set_flag_all::<Unflagged<Red>, Blue>(on);
            model.values_mut().filter(|row| !row.red).for_each(|row| row.blue = on);
        }
        32 => {
            world.insert_all::<Without<B>>((B(0),));
            model.values_mut().for_each(|row| row.has_b = true);
        }
        33 => {
            world.remove_all::<Flagged<Red>, (B,)>();
            model.values_mut().for_each(|row| row.has_b &= !row.red);
        }
        34 => {
            world.remove_all::<(), (B,)>();
            model.values_mut().for_each(|row| row.has_b = false);
        }
        35 if on => {
            world.despawn_all::<(Flagged<Red>, Flagged<Blue>)>();
            model.retain(|_, row| !(row.red && row.blue));
        }
        35 => {
            world.despawn_all::<With<B>>();
            model.retain(|_, row| !row.has_b);
        }
        36 => (row.blue = on, world.query::<FlagMut<Blue>>().get_mut(entity).unwrap().set(on)).1,
        kind => {
            let hash = world.state_hash().unwrap();
            if kind == 37 {
                let snapshot = world.snapshot().unwrap();
                world.set_flag_all::<(), Blue>(true);
                world.restore(&snapshot).unwrap();
            } else if kind == 38 {
                *world = world.fork().unwrap();
            } else {
                let saved = world.image().unwrap();
                *world = flagged_world(world.pool().threads());
                world.restore_image(&saved).unwrap();
            }
            assert_eq!(world.state_hash().unwrap(), hash);
        }
    }
}

fn check(world: &mut World, model: &Model) {
    fn passes<F: QueryFilter + 'static>(
        world: &mut World,
        model: &Model,
        wanted: impl Fn(&Row) -> bool,
    ) -> Vec<Entity> {
        let expected = sorted(model.iter().filter(|it| wanted(it.1)).map(|it| *it.0));
        assert_eq!(sorted(world.iter_filtered::<Entity, F>()), expected);
        let query = world.query_filtered::<Entity, F>();
        assert_eq!((sorted(&query), query.count()), (expected.clone(), expected.len()));
        assert!(model.iter().all(|(&entity, row)| query.get(entity).is_some() == wanted(row)));
        expected
    }
    let rows = world.iter::<(Entity, &A, Has<B>, HasFlag<Red>, HasFlag<Blue>)>();
    let rows = rows.map(|(entity, a, has_b, red, blue)| (entity, Row { a: a.0, has_b, red, blue }));
    assert_eq!(&rows.collect::<Model>(), model);
    assert!(model.iter().all(|(&entity, row)| world.flag::<Blue>(entity) == row.blue));
    passes::<Or<(Flagged<Blue>, With<B>)>>(world, model, |row| row.blue || row.has_b);
    let expected = passes::<(Flagged<Red>, Unflagged<Blue>)>(world, model, |it| it.red && !it.blue);

    let ids =
        [world.component_id::<A>(), world.component_id::<Red>(), world.component_id::<Blue>()];
    let ([a, red, blue], mut seen) = (ids.map(Option::unwrap), Vec::<Entity>::new());
    DynamicQuery::new().read(a).with(red).without(blue).for_each(world, |rows| {
        let values = rows.column::<A>(a).unwrap();
        assert_eq!(values.len(), rows.entities().len());
        assert!(rows.entities().iter().zip(values).all(|(entity, a)| model[entity].a == a.0));
        seen.extend(rows.entities());
    });
    assert_eq!(sorted(seen), expected);
}

#[test]
fn flags_agree_with_a_model() {
    for seed in 0..4 {
        let (mut world, mut model) = (flagged_world(1 + seed % 2), Model::new());
        let mut random = Random(seed as u64);
        for _ in 0..400 {
            step(&mut world, &mut model, &mut random);
            check(&mut world, &model);
        }
    }
}

#[test]
fn systems_switch_flags_alike_at_any_thread_count() {
    fn redden(mut all: Query<(&A, FlagMut<Red>)>) {
        all.par_iter_mut().min_rows(64).for_each(|(a, mut red)| {
            dawdle(500);
            red.set(a.0 % 3 == 0);
        });
    }
    fn age(mut red: Query<(Entity, &mut A), Flagged<Red>>, mut commands: Commands) {
        red.par_iter_mut().min_rows(64).for_each_with(&mut commands, |commands, (entity, a)| {
            a.0 = a.0 / 3 + 1;
            commands.set_flag::<Blue>(entity, a.0 % 2 == 0);
        });
    }
    fn count(blue: Query<Entity, Flagged<Blue>>, mut log: ResMut<Log>) {
        log.0.push(blue.count() as u64);
    }
    let run = |threads| {
        let (mut world, mut schedule) = (flagged_world(threads), schedule_of(redden));
        Log::install(&mut world);
        world.spawn_batch((0..900).map(|n| (A(n),)));
        schedule.add(Stage::Update, age).add(Stage::Update, count);
        (0..5).for_each(|_| schedule.run(&mut world).unwrap());
        (world.state_hash().unwrap(), Log::take(&mut world))
    };
    let serial = run(1);
    assert_eq!(serial.1[..2], [0, 150]);
    [2, 3, 8, 16].into_iter().for_each(|threads| assert_eq!(run(threads), serial));
}

#[test]
fn threads_may_switch_neighbouring_rows() {
    let mut world = flagged_world(1);
    world.spawn_batch((0..64).map(|n| (A(n),)));
    let mut query = world.query::<FlagMut<Red>>();
    let mut flags: Vec<_> = query.iter_mut().collect();
    std::thread::scope(|scope| {
        for half in flags.chunks_mut(32) {
            scope.spawn(|| {
                (0..=2000).for_each(|n| half.iter_mut().for_each(|it| it.set(n % 2 == 0)))
            });
        }
    });
    assert_eq!(query.iter().filter(|&on| on).count(), 64);
}

#[test]
fn switching_a_flag_moves_and_changes_nothing() {
    let mut world = flagged_world(1);
    world.track_changes::<A>();
    let entities = world.spawn_batch((0..3).map(|n| (A(n),))).to_vec();
    let (before, tables) = (world.advance_tick(), world.table_stats().count());
    world.set_flag::<Red>(entities[0], true).unwrap();
    assert_eq!(Vec::from_iter(world.iter::<Entity>()), entities);
    assert_eq!(world.table_stats().count(), tables);
    assert!(world.query_filtered::<Entity, Changed<A>>().since(before).is_empty());
    world.despawn(entities[0]).unwrap();
    assert!(!world.flag::<Red>(entities[0]));
    assert_eq!(
        world.set_flag::<Red>(entities[0], true),
        Err(WorldError::NoSuchEntity(entities[0]))
    );
}

#[test]
fn slices_read_and_switch_runs_of_flags() {
    let mut world = flagged_world(1);
    world.spawn_batch((0..70).map(|n| (A(n),)));
    for mut flags in world.query::<FlagMut<Red>>().slices_mut() {
        flags.set(65, true);
        assert!(flags.get(65) && !flags.get(1));
        assert!(panic_of(|| flags.set(70, true)).contains("past the end"));
    }
    let query = world.query::<HasFlag<Red>>();
    let read: Vec<_> = query.slices().next().unwrap().iter().collect();
    assert_eq!(read, Vec::from_iter((0..70).map(|row| row == 65)));
}

#[test]
fn more_than_64_flags_move_with_their_row() {
    struct Numbered<const TENS: u8, const UNITS: u8>;
    let mut world = world_on(1);
    let [first, last] = [0, 1].map(|n| world.spawn((A(n),)));
    macro_rules! meet {
        ($($tens:literal)*) => {$( meet!(@ $tens: 0 1 2 3 4 5 6 7 8 9); )*};
        (@ $tens:literal: $($units:literal)*) => {$( world.query::<HasFlag<Numbered<$tens, $units>>>(); )*};
    }
    meet!(0 1 2 3 4 5 6);
    world.set_flag::<Numbered<6, 9>>(first, true).unwrap();
    world.set_flag::<Numbered<6, 6>>(last, true).unwrap();
    world.insert_one(first, B(0)).unwrap();
    let ids = [world.component_id::<Numbered<6, 9>>(), world.component_id::<Numbered<6, 6>>()];
    assert_eq!([first, last].map(|it| Vec::from_iter(world.flags_of(it))), ids.map(Vec::from_iter));
}

#[test]
fn a_command_can_flag_an_entity_that_is_yet_to_spawn() {
    let (mut world, mut commands) = (flagged_world(1), CommandBuffer::new());
    let pending = commands.spawn((A(7),));
    commands.set_flag::<Red>(pending, true);
    commands.set_flag::<Red>(Entity::DANGLING, true);
    commands.apply(&mut world).unwrap();
    assert_eq!(world.query_filtered::<&A, Flagged<Red>>().single(), Some(&A(7)));
}

#[test]
fn a_type_is_a_flag_or_a_component_and_never_both() {
    let as_component: [fn(&mut World, Entity); 8] = [
        |world, _| _ = world.spawn((Red,)),
        |world, entity| _ = world.insert_one(entity, Red),
        |world, entity| _ = world.remove::<(Red,)>(entity),
        |world, _| _ = world.query_filtered::<Entity, With<Red>>(),
        |world, _| _ = world.query_filtered::<Entity, Changed<Red>>(),
        |world, _| world.on_add::<Red>(|_, _| {}),
        |world, entity| _ = world.has::<Red>(entity),
        |world, _| _ = world.iter_filtered::<Entity, Without<Red>>().count(),
    ];
    let as_flag: [fn(&mut World, Entity); 5] = [
        |world, entity| _ = world.set_flag::<Red>(entity, true),
        |world, _| _ = world.query_filtered::<Entity, Flagged<Red>>(),
        |world, _| _ = world.register_flag::<Red>(),
        |world, entity| _ = world.flag::<Red>(entity),
        |world, _| _ = world.iter::<HasFlag<Red>>().count(),
    ];
    // The last two of each list only read, so they decide nothing.
    let orders = [
        (&as_flag[..3], &as_component[..], "a flag"),
        (&as_component[..6], &as_flag, "a component"),
    ];
    for (firsts, seconds, kind) in orders {
        for (first, second) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))) {
            let mut world = World::new();
            let entity = world.spawn(());
            first(&mut world, entity);
            let message = panic_of(|| second(&mut world, entity));
            assert!(message.starts_with(&format!("`Red` is {kind} in this world")), "{message}");
            world.despawn(entity).unwrap();
        }
    }
}

#[test]
fn a_reader_and_a_writer_of_a_flag_conflict() {
    fn both(_: Query<FlagMut<Red>>, _: Query<&A, Flagged<Red>>) {}
    fn apart(_: Query<FlagMut<Red>, (With<C>, Flagged<Red>)>, _: Query<FlagMut<Red>, Without<C>>) {}
    let error = flagged_world(1).run_system(both).unwrap_err().to_string();
    assert!(error.contains("`Red`"), "{error}");
    flagged_world(1).run_system(apart).unwrap();
}

#[test]
fn a_flag_is_reached_by_id_like_a_component_with_no_fields() {
    let mut world = flagged_world(1);
    let (entity, red) = (world.spawn((A(1),)), world.component_id::<Red>().unwrap());
    let (value, mut bytes) = (world.components()[red].default_value().unwrap(), Encoder::new());
    assert!(
        world.get_value(entity, red).is_none() && world.set_value(entity, red, &value).is_err()
    );
    world.insert_by_name(entity, "Red", &value).unwrap();
    assert_eq!(world.get_value(entity, red), Some(value.clone()));
    world.set_value(entity, red, &value).unwrap();
    assert!(world.encode_component(entity, red, &mut bytes));

    let other = world.spawn(());
    world.insert_encoded(other, red, &mut Decoder::new(bytes.as_bytes())).unwrap();
    let spawned = world.spawn_encoded(1, &[(red, bytes.as_bytes())]).unwrap()[0];
    assert!([entity, other, spawned].iter().all(|&it| world.flag::<Red>(it)));
}

#[test]
fn the_hash_holds_which_flags_are_on_and_nothing_of_their_history() {
    let hash = |edit: fn(&mut World, [Entity; 2]) -> Result<(), WorldError>| {
        let mut world = flagged_world(1);
        let entities = [0, 0].map(|n| world.spawn((A(n),)));
        edit(&mut world, entities).unwrap();
        world.state_hash().unwrap()
    };
    let red = hash(|world, [a, _]| world.set_flag::<Red>(a, true));
    let others = [
        hash(|_, _| Ok(())),
        hash(|world, [_, b]| world.set_flag::<Red>(b, true)),
        hash(|world, [a, _]| world.set_flag::<Blue>(a, true)),
    ];
    assert!(!others.contains(&red));
    assert_eq!(
        red,
        hash(|it, [a, _]| it.set_flag::<Blue>(a, false).and(it.set_flag::<Red>(a, true)))
    );
}

#[test]
fn saving_refuses_a_flag_that_it_could_not_bring_back() {
    let mut world = World::new();
    let entity = world.spawn(());
    world.set_flag::<Red>(entity, true).unwrap();
    assert_eq!(world.state_hash(), Err(WorldError::Undescribed("Red".into())));
    assert_eq!(world.image(), Err(SerializationError::Undescribed("Red".into())));
    world.register_state::<Red>();

    let mut tagged = World::new();
    tagged.register_state::<Red>();
    tagged.spawn((Red,));
    let is_changed = |it| matches!(it, Err(SerializationError::ChangedType { .. }));
    assert!(is_changed(tagged.restore_image(&world.image().unwrap())));
    assert!(is_changed(world.restore_image(&tagged.image().unwrap())));
    assert!(tagged.restore(&world.snapshot().unwrap()).is_err());
}

#[test]
fn damaged_flags_give_an_error_or_a_consistent_world() {
    let mut world = flagged_world(1);
    world.spawn_batch((0..3).map(|n| (A(n),)));
    world.set_flag_all::<(), Red>(true);
    let saved = world.image().unwrap();
    for (index, mask) in (0..saved.bytes.len()).flat_map(|index| [(index, 1), (index, 8)]) {
        let (mut damaged, mut world) = (saved.clone(), flagged_world(1));
        damaged.bytes[index] ^= mask;
        if world.restore_image(&damaged).is_ok() {
            let new = world.spawn((A(0),));
            assert!(!world.flag::<Red>(new));
        }
    }
}
