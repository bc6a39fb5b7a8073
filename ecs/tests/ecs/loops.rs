//! Every kind of loop gives the same rows and the same bits, and caches keep up with the tables.

use filbert_ecs::prelude::*;
use filbert_ecs::query::{QueryFilter, ReadOnlyData};
use filbert_ecs::reflect::Value;
use filbert_ecs::{ComponentId, PlainComponent, SimdLevel};

use crate::{A, B, C, schedule_of, world_on};

#[derive(Clone, Default, Reflect)]
struct Chosen;

/// A seeded source of numbers below a bound.
fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    }
}

/// Tables whose lengths lie around the ends of blocks. Each entity's `A` is its place in a loop.
fn uneven_tables(world: &mut World) -> Vec<Entity> {
    let mut all = world.spawn_batch((0..64).map(|n| (A(n),))).to_vec();
    all.extend(world.spawn_batch((64..264).map(|n| (A(n), 0u8))));
    all.extend(world.spawn_batch((264..265).map(|n| (A(n), 0u16))));
    all.extend(world.spawn_batch((265..522).map(|n| (A(n), 0u32))));
    all
}

fn assert_loops_give<F: QueryFilter + 'static>(world: &mut World, expected: &[u64]) {
    assert!(world.iter_filtered::<&A, F>().map(|a| a.0).eq(expected.iter().copied()));
    let query = world.query_filtered::<&A, F>();
    assert_eq!((query.count(), query.is_empty()), (expected.len(), expected.is_empty()));
    assert_eq!(query.single().map(|a| a.0), if let [only] = expected { Some(*only) } else { None });
    assert_eq!(Vec::from_iter(query.slices().flatten().map(|a| a.0)), expected);
    let push = |mut list: Vec<u64>, a: &A| {
        list.push(a.0);
        list
    };
    let in_parallel = query.par_iter().min_rows(64).fold(Vec::new, push, |a, b| [a, b].concat());
    assert_eq!(in_parallel, expected);

    // Each way of finishing a loop must carry on from wherever `next` stopped.
    for taken in [0, 1, 2, 31, 63, 64, 65, 200, 521, 600] {
        let rest = &expected[taken.min(expected.len())..];
        let started = || {
            let mut iter = query.iter();
            (0..taken).for_each(|at| assert_eq!(iter.next().map(|a| &a.0), expected.get(at)));
            iter
        };
        assert_eq!(started().fold(Vec::new(), push), rest);
        assert_eq!(started().count(), rest.len());
        let (least, most) = started().size_hint();
        assert!((least..=most.unwrap()).contains(&rest.len()));
        for skipped in [0, 1, 64, 300, usize::MAX - 1] {
            let mut iter = started();
            assert_eq!(iter.nth(skipped).map(|a| &a.0), rest.get(skipped));
            assert_eq!(iter.fold(Vec::new(), push), rest.get(skipped + 1..).unwrap_or(&[]));
        }
    }
}

#[test]
fn every_loop_gives_the_rows_that_pass() {
    let mut roll = dice(1);
    let patterns: [&mut dyn FnMut(usize) -> bool; 8] = [
        &mut |_| false,
        &mut |_| true,
        &mut |n| n == 521,
        &mut |n| n == 264,
        &mut |n| n % 10 == 0,
        &mut |n| n % 150 > 20,
        // The first table's run ends at row 64, where the second table's begins.
        &mut |n| !(64..128).contains(&n),
        &mut |_| roll(2) == 0,
    ];
    for passes in patterns {
        let mut world = world_on(3);
        let all = uneven_tables(&mut world);
        let (chosen, others): (Vec<u64>, _) = (0..522).partition(|&n| passes(n as usize));
        chosen.iter().for_each(|&n| world.set_flag::<Chosen>(all[n as usize], true).unwrap());
        assert_loops_give::<Flagged<Chosen>>(&mut world, &chosen);
        assert_loops_give::<Unflagged<Chosen>>(&mut world, &others);

        // Runs are as long as they can be, so one ends only at a gap or at the end of a table.
        let runs = chosen.chunk_by(|&a, &b| a + 1 == b && ![64, 264, 265].contains(&b));
        let query = world.query_filtered::<&A, Flagged<Chosen>>();
        assert!(query.slices().map(<[A]>::len).eq(runs.map(<[u64]>::len)));

        // A filtered loop counts as writing the rows that it gives, and no others.
        world.track_changes::<A>();
        for uses_next in [true, false] {
            let before = world.advance_tick();
            let mut query = world.query_filtered::<&mut A, Flagged<Chosen>>();
            match uses_next {
                true => assert!(query.iter_mut().all(|a| a.0 < 522)),
                false => query.iter_mut().for_each(|_| {}),
            }
            let changed = world.query_filtered::<&A, Changed<A>>().since(before);
            assert_eq!(Vec::from_iter(changed.iter().map(|a| a.0)), chosen);
        }
    }
}

#[test]
fn a_loop_over_whole_tables_knows_its_length() {
    let mut world = world_on(1);
    uneven_tables(&mut world);
    assert_loops_give::<()>(&mut world, &Vec::from_iter(0..522));
    assert_loops_give::<With<u16>>(&mut world, &[264]);
    let mut iter = world.iter::<&A>();
    for left in (0..=522).rev() {
        assert_eq!(iter.size_hint(), (left, Some(left)));
        iter.next();
    }
}

/// Tags whose combinations make many tables.
fn tags(world: &mut World) -> Vec<ComponentId> {
    let tag = |bit| PlainComponent::new(format!("Tag{bit}"), 0, 1, Vec::new());
    (0..7).map(|bit| world.register_plain(tag(bit)).unwrap()).collect()
}

#[test]
fn caches_follow_changes_to_many_tables() {
    type Either = (Or<(With<B>, With<C>)>, Without<Chosen>);
    let (mut world, mut roll) = (world_on(1), dice(2));
    let tags = tags(&mut world);
    // Each living entity, with its `A` and whether it passes `Either`.
    let mut model: Vec<(Entity, u64, bool)> = Vec::new();
    for step in 0..1500 {
        if model.len() > 150 || !model.is_empty() && roll(3) == 0 {
            world.despawn(model.swap_remove(roll(model.len())).0).unwrap();
        } else {
            let (entity, kind) = (world.spawn((A(step),)), roll(4));
            for &tag in tags.iter().filter(|_| roll(2) == 0) {
                world.insert_value(entity, tag, &Value::default()).unwrap();
            }
            match kind {
                0 => world.insert(entity, (B(0),)).unwrap(),
                1 => world.insert(entity, (C(0),)).unwrap(),
                2 if step > 500 => world.insert(entity, (B(0), Chosen)).unwrap(),
                _ => {}
            }
            model.push((entity, step, kind < 2));
        }
        if step == 1000 {
            world.track_changes::<A>();
        }
        // Skipping most steps lets several changes pile up before a refresh.
        if roll(4) != 0 {
            continue;
        }
        let shared = Vec::from_iter(world.iter_filtered::<&A, Either>().map(|a| a.0));
        let query = world.query_filtered::<&A, Either>();
        let mut seen = Vec::from_iter(query.iter().map(|a| a.0));
        assert_eq!(seen, shared);
        for &(entity, a, passes) in &model {
            assert_eq!(query.get(entity), passes.then_some(&A(a)));
        }
        let mut expected = Vec::from_iter(model.iter().filter(|it| it.2).map(|it| it.1));
        seen.sort_unstable();
        expected.sort_unstable();
        assert_eq!(seen, expected);
        if step % 16 == 0 {
            // A cache that is new must agree on the order with one that has been kept up.
            let fresh =
                world.query_filtered::<&A, Either>().iter().map(|a| a.0).collect::<Vec<_>>();
            let mut schedule = schedule_of(move |query: Query<&A, Either>| {
                assert!(query.iter().map(|a| a.0).eq(fresh.iter().copied()));
            });
            schedule.run(&mut world).unwrap();
        }
    }
    assert!(world.table_stats().count() > 256);
}

#[test]
fn a_shared_loop_sees_types_and_states_that_come_later() {
    // The query's types need not be `'static`.
    fn count<D: ReadOnlyData, F: QueryFilter>(world: &World) -> usize {
        world.iter_filtered::<D, F>().count()
    }
    let counts = |world: &World| {
        [
            count::<&u8, ()>(world),
            count::<&A, Without<u8>>(world),
            count::<&A, Flagged<Chosen>>(world),
        ]
    };
    let mut world = world_on(1);
    let [first, second] = [1, 2].map(|n| world.spawn((A(n),)));
    let before = world.snapshot().unwrap();
    assert_eq!(counts(&world), [0, 2, 0]);
    world.insert_one(first, 7u8).unwrap();
    assert_eq!(counts(&world), [1, 1, 0]);
    world.set_flag::<Chosen>(second, true).unwrap();
    assert_eq!(counts(&world), [1, 1, 1]);
    world.restore(&before).unwrap();
    assert_eq!(counts(&world), [0, 2, 0]);

    let mut fork = world.fork().unwrap();
    fork.get_mut::<A>(first).unwrap().0 = 9;
    assert!(fork.iter_filtered::<&A, Without<u8>>().eq(&[A(9), A(2)]));
    assert!(world.iter_filtered::<&A, Without<u8>>().eq(&[A(1), A(2)]));
}

#[test]
fn threads_share_a_world_s_loops() {
    let mut world = world_on(1);
    for round in 1..20 {
        // The table grows, so the threads race to refresh the caches.
        world.spawn_batch((0..50).map(|_| (A(1), B(2))));
        let (world, sent) = (&world, world.iter::<&A>());
        std::thread::scope(|scope| {
            scope.spawn(move || assert_eq!(sent.count() as u64, round * 50));
            for _ in 0..4 {
                scope.spawn(move || {
                    assert_eq!(world.iter::<&B>().map(|b| b.0).sum::<u64>(), round * 100);
                    let both = world.iter::<(&A, &B)>().map(|(a, b)| a.0 + b.0);
                    assert_eq!(both.sum::<u64>(), round * 150);
                });
            }
        });
    }
}

#[derive(Clone, Default, Reflect)]
struct Place([f32; 3]);

#[derive(Clone, Default, Reflect)]
struct Speed([f32; 3]);

/// Arithmetic whose bits would change if a product and a sum were fused.
fn relax(place: &mut Place, speed: &Speed) {
    let [x, y, z] = [0, 1, 2].map(|axis| place.0[axis] * 1.013 + speed.0[axis]);
    let length = (x * x + y * y + z * z).sqrt();
    place.0 = [x / length, y / length, z / length];
}

fn hash_after_relaxing(threads: usize, level: Option<SimdLevel>) -> u64 {
    fn with_for(mut all: Query<(&mut Place, &Speed)>) {
        for (place, speed) in &mut all {
            relax(place, speed);
        }
    }
    fn with_filter(mut all: Query<(&mut Place, &Speed), Unflagged<Chosen>>) {
        all.par_iter_mut().min_rows(64).for_each(|(place, speed)| relax(place, speed));
    }
    fn with_sums(places: Query<&Place>, mut speeds: Query<&mut Speed>) {
        let mut total: f32 = places.par_iter().min_rows(64).sum(|place| place.0[0]);
        for place in &places {
            total += place.0[1];
        }
        speeds.iter_mut().for_each(|speed| speed.0[2] = speed.0[2] * 0.7 + total / 1000.0);
    }
    let (mut world, mut schedule) = (world_on(threads), schedule_of(with_for));
    schedule.add(Stage::Update, with_filter).add(Stage::Update, with_sums);
    if let Some(level) = level {
        world.set_simd_level(level);
    }
    world.register::<Place>();
    world.register::<Speed>();
    world.register::<u8>();
    world.register::<u16>();
    world.register::<u32>();
    world.register_flag::<Chosen>();
    for (entity, n) in uneven_tables(&mut world).into_iter().zip(1u16..) {
        let x = f32::from(n);
        world.insert(entity, (Place([x, 0.3, 1.0 / x]), Speed([0.1, x / 7.0, 0.9]))).unwrap();
        world.set_flag::<Chosen>(entity, n > 400 && n % 3 == 0).unwrap();
    }
    (0..4).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.fork().unwrap().simd_level(), level.unwrap_or_else(SimdLevel::preferred));
    world.state_hash().unwrap()
}

#[test]
fn one_hash_at_every_simd_level_and_thread_count() {
    let expected = hash_after_relaxing(1, Some(SimdLevel::Baseline));
    // With no level set, a loop may change its width from one run to the next.
    for level in SimdLevel::supported().map(Some).chain([None]) {
        for threads in [1, 2, 3, 8, 16] {
            assert_eq!(hash_after_relaxing(threads, level), expected, "{level:?}, {threads}");
        }
    }
}

#[test]
fn vector_dispatch_switches_between_the_preferred_level_and_the_baseline() {
    let mut world = World::new();
    assert!(world.simd_level() == SimdLevel::preferred() && world.simd_level().is_supported());
    world.set_vector_dispatch(false);
    assert_eq!(world.simd_level(), SimdLevel::Baseline);
    world.set_vector_dispatch(true);
    assert_eq!(world.simd_level(), SimdLevel::preferred());
}
