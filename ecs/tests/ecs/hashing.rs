//! Equal hashes mean equal futures, and what cannot change the future leaves the hash alone.

use std::collections::{BTreeMap, BTreeSet};

use filbert_ecs::prelude::*;

use crate::{A, B, C, Log, schedule_of, world_on};

fn hash(world: &World) -> u64 {
    world.state_hash().unwrap()
}

fn assert_all_differ(hashes: &[u64]) {
    assert_eq!(BTreeSet::from_iter(hashes).len(), hashes.len(), "{hashes:x?}");
}

/// Each kind of copy has the hash of the original, before any schedule has seen it.
fn assert_copies_agree(world: &World) {
    let mut restored = World::new();
    restored.restore(&world.snapshot().unwrap()).unwrap();
    let mut loaded = World::new();
    loaded.register_state::<Log>();
    loaded.register::<u64>();
    loaded.register::<C>();
    loaded.register::<B>();
    loaded.register::<A>();
    loaded.restore_image(&world.image().unwrap()).unwrap();
    assert_eq!([&world.fork().unwrap(), &restored, &loaded].map(hash), [hash(world); 3]);
}

#[test]
fn the_order_of_rows_and_of_tables_counts() {
    let rows = |moved: [usize; 2]| {
        let mut world = world_on(1);
        let entities = world.spawn_batch([(A(1),); 2]).to_vec();
        moved.into_iter().for_each(|index| world.insert_one(entities[index], B(0)).unwrap());
        hash(&world)
    };
    assert_ne!(rows([0, 1]), rows([1, 0]));

    let empty_tables = |visit: fn(&mut World, Entity)| {
        let mut world = world_on(1);
        let entity = world.spawn(());
        visit(&mut world, entity);
        hash(&world)
    };
    fn pass<T: Reflect>(world: &mut World, entity: Entity) {
        world.insert_one(entity, T::default()).unwrap();
        world.remove::<(T,)>(entity).unwrap();
    }
    assert_all_differ(&[
        empty_tables(|_, _| {}),
        empty_tables(pass::<A>),
        empty_tables(|world, entity| _ = (pass::<A>(world, entity), pass::<B>(world, entity))),
        empty_tables(|world, entity| _ = (pass::<B>(world, entity), pass::<A>(world, entity))),
    ]);
}

#[test]
fn the_ids_to_come_count() {
    let freed = |order: [usize; 3]| {
        let mut world = world_on(1);
        let entities = world.spawn_batch([(A(1),); 3]).to_vec();
        order.into_iter().for_each(|index| world.despawn(entities[index]).unwrap());
        hash(&world)
    };
    assert_all_differ(&[[0, 1, 2], [1, 0, 2], [0, 2, 1]].map(freed));
}

#[test]
fn what_each_kind_of_system_will_see_as_changed_counts() {
    let schedules: [fn() -> Schedule; 4] = [
        || schedule_of(|_: Query<Entity, Changed<A>>| {}),
        || schedule_of((|| {}).run_if(|_: Query<Entity, Or<(With<B>, Changed<A>)>>| true)),
        || schedule_of(|world: &mut World| _ = world.query_filtered::<Entity, Changed<A>>()),
        || schedule_of(|world: &mut World| _ = world.iter_filtered::<Entity, Changed<A>>()),
    ];
    for schedule in schedules {
        let touched = |has_run: bool, row: Option<usize>| {
            let (mut world, mut schedule) = (world_on(1), schedule());
            // The world has cached both queries before any system uses them.
            world.query_filtered::<Entity, Changed<A>>();
            _ = world.iter_filtered::<Entity, Changed<A>>().count();
            let entities = world.spawn_batch([(A(1),); 70]).to_vec();
            (0..usize::from(has_run)).for_each(|_| schedule.run(&mut world).unwrap());
            row.inspect(|&row| world.get_mut::<A>(entities[row]).unwrap().0 = 1);
            assert_copies_agree(&world);
            hash(&world)
        };
        assert_eq!(touched(false, None), touched(false, Some(3)));
        let after_a_run = [None, Some(3), Some(69)].map(|row| touched(true, row));
        assert_all_differ(&[&after_a_run[..], &[touched(false, None)]].concat());
    }
}

#[test]
fn whether_start_has_run_and_whose_local_is_whose_count() {
    let (mut world, mut schedule) = (world_on(1), Schedule::new());
    schedule.add(Stage::Start, || {}).prepare(&mut world).unwrap();
    let before = hash(&world);
    schedule.run(&mut world).unwrap();
    assert_ne!(hash(&world), before);
    assert_copies_agree(&world);

    let locals = |systems: [(&'static str, u64); 2]| {
        let (mut world, mut schedule) = (world_on(1), Schedule::new());
        for (name, value) in systems {
            schedule.add(Stage::Update, (move |mut it: Local<u64>| *it = value).named(name));
        }
        schedule.run(&mut world).unwrap();
        hash(&world)
    };
    assert_ne!(locals([("a", 1), ("b", 2)]), locals([("b", 1), ("a", 2)]));
    assert_eq!(locals([("a", 1), ("b", 2)]), locals([("b", 2), ("a", 1)]));
}

#[test]
fn a_renderer_counts_only_if_it_can_write_hashed_state() {
    #[derive(Clone, Copy, Default)]
    struct Handle;
    type Watched<'w> = (Query<'w, Entity, Changed<A>>, Removed<'w, A>, EventReader<'w, C>);
    fn draw(_: Watched, mut frames: Local<u64>, _: ResMut<Handle>) {
        *frames += 1;
    }
    fn feed_back(_: Watched, _: Query<&mut B>) {}

    let play = |install: fn(&mut World, &mut Schedule)| {
        let mut world = world_on(1);
        let mut schedule = schedule_of(|mut events: EventWriter<C>| events.send(C(1)));
        install(&mut world, &mut schedule);
        let frame = |_| {
            let doomed = world.spawn_batch([(A(1),); 2])[0];
            schedule.run(&mut world).unwrap();
            world.despawn(doomed).unwrap();
            assert_eq!(hash(&world.fork().unwrap()), hash(&world));
            hash(&world)
        };
        [0, 1, 2].map(frame)
    };
    let headless = play(|_, _| {});
    let drawn = play(|world, schedule| {
        world.register_transient::<Handle>();
        world.require::<A, _>(Handle);
        world.insert_transient(Handle);
        schedule.add(Stage::Render, draw).add(Stage::PreUpdate, |_: Query<&A>| {});
    });
    assert_eq!(drawn, headless);
    assert_ne!(play(|_, schedule| _ = schedule.add(Stage::Render, feed_back)), headless);
}

/// Logs all that a system can learn.
fn observe(
    (all, changed): (Query<(Entity, &A)>, Query<Entity, Changed<A>>),
    (added, removed): (Query<Entity, Added<B>>, Removed<B>),
    (events, mut log): (EventReader<C>, ResMut<Log>),
) {
    log.0.extend(all.iter().flat_map(|(entity, a)| [entity.to_bits(), a.0]).chain([0]));
    log.0.extend(changed.iter().map(Entity::to_bits).chain([0]));
    log.0.extend(added.iter().map(Entity::to_bits).chain([0]));
    log.0.extend(removed.iter().map(Entity::to_bits).chain([0]));
    log.0.extend(events.iter().map(|event| event.0).chain([0]));
}

fn take_step(step: u64, world: &mut World, schedule: &mut Schedule) {
    let entity = world.entities().nth(step as usize / 9 % 2).unwrap_or_default();
    match step % 9 {
        0 => _ = world.spawn((A(1),)),
        1 => _ = world.despawn(entity),
        2 => _ = world.insert_one(entity, B(1)),
        3 => _ = world.remove::<(B,)>(entity),
        4 => _ = world.insert_one(entity, C(1)),
        5 => _ = world.remove::<(C,)>(entity),
        6 => _ = world.get_mut::<A>(entity).map(|a| a.0 = 1),
        7 => world.send(C(1)),
        _ => schedule.run(world).unwrap(),
    }
}

/// Short histories often reach the same values by different ways. The model of a world's future is
/// what it really goes on to do.
#[test]
fn worlds_with_equal_hashes_have_equal_futures() {
    let (mut futures, mut meetings) = (BTreeMap::new(), 0);
    for seed in 0..3000_u64 {
        let (mut world, mut schedule) = (world_on(1), schedule_of(observe));
        Log::install(&mut world);
        schedule.prepare(&mut world).unwrap();
        world.spawn_batch([(A(1),); 2]);
        let mut steps = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 8;
        for _ in 0..3 + seed % 4 {
            take_step(steps % 18, &mut world, &mut schedule);
            steps /= 18;
        }
        Log::take(&mut world);
        let now = hash(&world);
        if seed % 50 == 0 {
            assert_copies_agree(&world);
        }
        for step in [8, 0, 0, 4, 11, 8, 2, 14, 7, 8] {
            take_step(step, &mut world, &mut schedule);
        }
        let future = (hash(&world), Log::take(&mut world));
        if let Some(other) = futures.insert(now, future.clone()) {
            assert_eq!(other, future, "seed {seed}");
            meetings += 1;
        }
    }
    assert!(meetings > 1000 && futures.len() > 300, "{meetings} met, of {}", futures.len());
}

#[test]
fn large_columns_hash_alike_on_any_pool_and_vector_path_and_every_row_counts() {
    #[derive(Clone, Default, Reflect)]
    struct Packed([f32; 3]);
    #[derive(Clone, Default, Reflect)]
    struct Wide(f64);
    #[derive(Clone, Default, Reflect)]
    struct Loose {
        on: bool,
        mass: f32,
        name: String,
        parts: Vec<f64>,
    }
    const ROWS: usize = 17_000;
    let mut world = World::new();
    world.register::<Packed>();
    world.register::<Wide>();
    world.register::<Loose>();
    let entities = world.spawn_batch((0..ROWS).map(|n| {
        let loose =
            Loose { on: n % 3 == 0, mass: 1.0, name: n.to_string(), parts: vec![0.5; n % 3] };
        (Packed([n as f32; 3]), Wide(n as f64 / 7.0), loose)
    }));
    let (entities, mut seen) = (entities.to_vec(), Vec::new());
    let set = |world: &mut World, row: usize, number: f64| {
        world.get_mut::<Packed>(entities[row]).unwrap().0[2] = number as f32;
        world.get_mut::<Wide>(entities[row]).unwrap().0 = number;
        let loose = world.get_mut::<Loose>(entities[row]).unwrap();
        (loose.mass, loose.parts) = (number as f32, vec![number]);
    };
    for row in [0, 8191, 8192, ROWS - 1] {
        set(&mut world, row, -0.0);
        seen.push(hash(&world));
        set(&mut world, row, f64::NAN);
        let expected = hash(&world);
        seen.push(expected);
        set(&mut world, row, -f64::NAN);
        assert_eq!(hash(&world), expected);
    }
    assert_all_differ(&seen);
    for (threads, vectors) in [(1, false), (2, true), (3, false), (8, true), (16, true)] {
        world.set_pool(Pool::new(threads));
        world.set_vector_dispatch(vectors);
        assert_eq!(Some(&hash(&world)), seen.last());
    }
}

/// The compiler may lay a type out as it likes, so the layout must not show.
#[test]
fn a_value_hashes_alike_in_place_and_encoded() {
    #[derive(Clone, Default, Reflect)]
    #[reflect(name = "Point")]
    struct InPlace(f32, u32);
    #[derive(Clone, Default, Reflect)]
    #[reflect(name = "Point")]
    #[repr(align(16))]
    struct Padded(f32, u32);

    fn hash_of<T: Reflect>(new: fn(f32, u32) -> T) -> u64 {
        let mut world = World::new();
        world.register::<T>();
        world.spawn_batch((0..9000).map(|n| (new(n as f32, n),)));
        hash(&world)
    }
    assert_eq!(hash_of(InPlace), hash_of(Padded));
}
