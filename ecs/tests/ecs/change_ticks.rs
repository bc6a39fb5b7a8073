//! Change ticks against a model that keeps one tick for each entity.

use std::collections::BTreeMap;

use filbert_ecs::Tick;
use filbert_ecs::prelude::*;
use filbert_ecs::{RawSlots, RawTicks};

use crate::support::{Random, sorted};
use crate::{A, B, world_on};

/// When each entity's `A` was added, and when it was last written.
type Model = BTreeMap<Entity, [Tick; 2]>;

fn write(world: &mut World, model: &mut Model, random: &mut Random) {
    let (now, step) = (world.tick(), random.below(70) as u32 + 1);
    let is_picked = |entity: Entity| entity.index().is_multiple_of(step);
    let mut written = Vec::from_iter(model.keys().copied().filter(|&it| is_picked(it)));
    match random.below(7) {
        0 => {
            written = world
                .query_filtered::<(Entity, &mut A), With<B>>()
                .into_iter()
                .map(|it| it.0)
                .collect();
        }
        1 => written.iter().for_each(|&it| world.get_mut::<A>(it).unwrap().0 += 1),
        2 => written.iter().for_each(|&it| world.insert_one(it, A(0)).unwrap()),
        3 => {
            let mut query = world.query::<Mut<A>>();
            written.iter().for_each(|&it| query.get_mut(it).unwrap().into_inner().0 += 1);
            model.keys().for_each(|&it| query.get_mut(it).unwrap().bypass_change_detection().0 = 0);
        }
        4 => {
            for (entities, mut values) in world.query::<(Entity, Mut<A>)>().slices_mut() {
                let rows = (0..entities.len()).filter(|&row| is_picked(entities[row]));
                rows.for_each(|row| values.get_mut(row).unwrap().0 += 1);
            }
        }
        5 => {
            let mut query = world.query_filtered::<(Entity, Mut<A>), Changed<A>>();
            query.par_iter_mut().min_rows(64).for_each(|(entity, mut a)| {
                if is_picked(entity) {
                    a.0 += 1;
                }
            });
        }
        _ => {
            let id = world.component_id::<A>().unwrap();
            for entity in &written {
                let slots = world.raw_slots();
                // SAFETY: the entity is alive, the addresses were just taken, and nothing else uses
                // the world.
                #[allow(unsafe_code)]
                unsafe {
                    let at =
                        (*slots.start.add(entity.index() as usize) ^ entity.to_bits()) as usize;
                    let (table, row) = (at >> RawSlots::ROW_BITS, at % (1 << RawSlots::ROW_BITS));
                    let ticks = world.raw_column(table, id).unwrap().change_ticks.unwrap();
                    let block = row / RawTicks::BLOCK_ROWS * RawTicks::BLOCK_STRIDE;
                    for tick in [ticks.rows.add(row), ticks.blocks.add(block), ticks.column] {
                        tick.write(now.to_bits());
                    }
                }
            }
        }
    }
    written.iter().for_each(|entity| model.get_mut(entity).unwrap()[1] = now);
}

fn restructure(world: &mut World, model: &mut Model, random: &mut Random) {
    let (now, count) = (world.tick(), random.below(150));
    let mut picked: Vec<_> = model.keys().copied().collect();
    let step = random.below(6) + 1;
    picked.retain(|_| random.below(step) == 0);
    picked.truncate(count);
    match random.below(10) {
        0 => model.extend(world.spawn_batch(vec![(A(0),); count]).iter().map(|&it| (it, [now; 2]))),
        1 => model.extend((0..count).map(|_| (world.spawn((A(0), B(0))), [now; 2]))),
        2 | 3 => picked.iter().for_each(|it| (model.remove(it), world.despawn(*it).unwrap()).1),
        4 => picked.iter().for_each(|&it| world.insert_one(it, B(0)).unwrap()),
        5 => picked.iter().for_each(|&it| world.remove::<(B,)>(it).unwrap()),
        6 => world.insert_all::<Without<B>>((B(0),)),
        7 => world.remove_all::<(), (B,)>(),
        8 => *world = world.fork().unwrap(),
        _ => world.restore_image(&world.image().unwrap()).unwrap(),
    }
}

#[test]
fn filters_report_exactly_what_happened_since_any_tick() {
    for seed in 0..6 {
        let (mut world, mut model, mut random) = (world_on(2), Model::new(), Random(seed));
        world.query_filtered::<Entity, (Added<A>, Changed<A>)>();
        let mut ticks = vec![world.advance_tick()];
        for _ in 0..250 {
            match random.below(3) {
                0 => write(&mut world, &mut model, &mut random),
                _ => restructure(&mut world, &mut model, &mut random),
            }
            if random.below(3) != 0 {
                ticks.push(world.advance_tick());
            }
            for since in [random.pick(&ticks), random.pick(&ticks[ticks.len().saturating_sub(4)..])]
            {
                let expected = |kind: usize| {
                    sorted(model.iter().filter(|it| it.1[kind] > since).map(|it| *it.0))
                };
                let added = world.query_filtered::<Entity, Added<A>>().since(since);
                assert_eq!(sorted(added), expected(0));
                let changed = world.query_filtered::<Entity, Changed<A>>().since(since);
                assert_eq!(sorted(&changed), expected(1));
                assert_eq!(
                    sorted(model.keys().copied().filter(|&it| changed.contains(it))),
                    expected(1)
                );
            }
        }
    }
}

#[test]
fn a_column_that_is_only_written_whole_keeps_no_tick_for_each_row() {
    let mut world = world_on(1);
    world.track_changes::<A>();
    let first = world.spawn_batch((0..6400).map(|n| (A(n),)))[0];
    let bytes = |world: &World| world.table_stats().map(|it| it.allocated_bytes).sum::<usize>();
    world.advance_tick();
    world.query::<&mut A>().iter_mut().for_each(|a| a.0 += 1);
    assert_eq!(bytes(&world), 6400 * 16 + 100 * 16);
    world.get_mut::<A>(first).unwrap().0 += 1;
    assert_eq!(bytes(&world), 6400 * 24 + 100 * 16);
}

#[test]
fn values_of_every_size_survive_row_moves() {
    fn check<const N: usize>() {
        let mut world = World::new();
        let value = |n: usize| std::array::from_fn::<u8, N, _>(|byte| (byte + 50 * n) as u8);
        let entities = [0, 1, 2, 3, 4].map(|n| world.spawn((value(n),)));
        world.insert_one(entities[0], B(0)).unwrap();
        world.despawn(entities[1]).unwrap();
        assert_eq!(world.remove_one(entities[4]), Ok(value(4)));
        world.remove::<(B,)>(entities[0]).unwrap();
        [0, 2, 3].into_iter().for_each(|n| assert_eq!(world.get(entities[n]), Some(&value(n))));
    }
    macro_rules! sizes {
        ($($size:literal)*) => {$( check::<$size>(); )*};
    }
    sizes!(0 1 2 3 4 7 8 11 12 13 16 17 24 32 33 63 64 65 200);
}
