//! The paths that only large columns, many tables or certain queries take give the same results as
//! the usual ones.

use std::fmt::Debug;

use filbert_ecs::Component;
use filbert_ecs::prelude::*;
use filbert_ecs::query::DynamicQuery;

use crate::world_on;

#[derive(Debug, PartialEq)]
struct Mark<const BIT: usize>;

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Triple([u32; 3]);

#[derive(Debug, PartialEq)]
#[repr(align(256))]
struct Aligned(u32);

/// Moves an entity to one of 128 tables.
fn mark(world: &mut World, entity: Entity, bits: usize) {
    macro_rules! marks {
        ($($bit:literal)*) => {$(
            if bits >> $bit & 1 == 1 {
                world.insert_one(entity, Mark::<$bit>).unwrap();
            }
        )*};
    }
    marks!(0 1 2 3 4 5 6);
}

fn check_look_ups<T: Component + Debug + PartialEq>(value: fn(u32) -> T) {
    let (mut world, mut entities) = (World::new(), Vec::new());
    // Each round grows the columns, which moves them.
    for round in 0..4 {
        for number in round * 400..(round + 1) * 400 {
            let entity =
                if number % 7 == 0 { world.spawn(()) } else { world.spawn((value(number),)) };
            mark(&mut world, entity, number as usize);
            entities.push(entity);
        }
        entities.iter().step_by(5).for_each(|&entity| _ = world.despawn(entity));
        let query = world.query_filtered::<&mut T, Without<Mark<2>>>();
        for (&entity, number) in entities.iter().zip(0..) {
            let matches = number % 5 != 0 && number % 7 != 0 && number & 4 == 0;
            assert_eq!(query.get(entity), matches.then(|| value(number)).as_ref(), "{number}");
        }
    }
}

#[test]
fn one_column_is_looked_up_across_tables_whatever_its_size() {
    check_look_ups(|_| Mark::<9>);
    check_look_ups(|number| number as u8);
    check_look_ups(|number| Triple([number, 1, 2]));
    check_look_ups(Aligned);
}

#[test]
fn a_column_keeps_its_values_and_alignment_as_it_grows_large() {
    let mut world = World::new();
    (0..30_000).for_each(|number| _ = world.spawn((Triple([number; 3]), Aligned(number))));
    for ((triple, aligned), number) in world.iter::<(&Triple, &Aligned)>().zip(0..) {
        assert_eq!((triple.0, aligned.0), ([number; 3], number));
        assert!(std::ptr::from_ref(aligned).is_aligned());
    }
    let first = world.iter::<&Triple>().next().unwrap();
    assert_eq!(std::ptr::from_ref(first).addr() % 64, 0);
}

#[test]
fn a_tracked_loop_visits_each_row_once_in_order_whatever_its_length() {
    for len in 0..14 {
        let mut world = World::new();
        world.track_changes::<Triple>();
        world.spawn_batch((0..len).map(|number| (Triple([number, 0, 0]),)));
        let (before, mut visited) = (world.advance_tick(), Vec::new());
        world.query::<Mut<Triple>>().iter_mut().for_each(|mut triple| {
            visited.push(triple.0[0]);
            if triple.0[0] % 3 == 0 {
                triple.0[1] += 1;
            }
        });
        assert_eq!(visited, Vec::from_iter(0..len));
        let changed = world.query_filtered::<&Triple, Changed<Triple>>().since(before);
        let expected = Vec::from_iter((0..len).step_by(3).map(|number| [number, 1, 0]));
        assert_eq!(Vec::from_iter(changed.iter().map(|triple| triple.0)), expected);
    }
}

#[test]
fn threads_copy_every_row_of_a_large_column() {
    let rows = || (0..60_001).map(|number| Triple([number, !number, 7]));
    for threads in [1, 2, 3, 8, 16] {
        let mut world = world_on(threads);
        world.register_state::<Triple>();
        world.spawn_batch(rows().map(|triple| (triple,)));
        let snapshot = world.snapshot().unwrap();
        world.query::<&mut Triple>().iter_mut().for_each(|triple| triple.0 = [0; 3]);
        world.restore(&snapshot).unwrap();
        assert!(world.fork().unwrap().iter::<&Triple>().cloned().eq(rows()));
    }
}

#[test]
fn a_dynamic_query_finds_the_same_tables_as_a_typed_one() {
    let mut world = World::new();
    for number in 0..300 {
        let entity = world.spawn((number,));
        mark(&mut world, entity, number);
        if number % 9 == 0 {
            world.insert_one(entity, Disabled).unwrap();
        }
    }
    let ids = [world.component_id::<Mark<1>>(), world.component_id::<Mark<3>>()];
    let query = DynamicQuery::new().with(ids[0].unwrap()).without(ids[1].unwrap());
    let mut found = Vec::new();
    query.for_each(&mut world, |rows| found.extend_from_slice(rows.entities()));
    let typed = world.iter_filtered::<Entity, (With<Mark<1>>, Without<Mark<3>>)>();
    assert_eq!(found, Vec::from_iter(typed));
    assert_eq!(found.len(), (0..300).filter(|n| n & 10 == 2 && n % 9 != 0).count());
}
