//! Queries, their filters, and components that are known only at run time.

use filbert_ecs::prelude::*;
use filbert_ecs::query::DynamicQuery;
use filbert_ecs::reflect::{Field, Shape, Value};
use filbert_ecs::{PlainComponent, WorldError};

use crate::support::{panic_of, sorted};
use crate::{A, B, C, Log, schedule_of, world_on};

#[test]
fn aliasing_queries_are_refused_even_in_an_empty_world() {
    fn either(_: Query<&mut A, Or<(With<B>, With<C>)>>, _: Query<&mut A, Without<B>>) {}
    fn twice(_: Query<(&mut A, &A)>) {}
    fn optional(_: Query<(&mut A, Option<&B>)>, _: Query<&A, Without<B>>) {}
    fn watched(_: Query<Mut<A>>, _: Query<Entity, Changed<A>>) {}
    fn hidden(_: Query<&mut A, IncludeDisabled>, _: Query<&A, With<Disabled>>) {}
    let mut world = World::new();
    for (name, outcome) in [
        ("either", world.run_system(either)),
        ("twice", world.run_system(twice)),
        ("optional", world.run_system(optional)),
        ("watched", world.run_system(watched)),
        ("hidden", world.run_system(hidden)),
    ] {
        let expected =
            format!("system `{name}` borrows component `A` twice, at least once mutably");
        assert_eq!(outcome.unwrap_err().to_string(), expected);
    }
    for _ in 0..2 {
        assert!(panic_of(|| world.query::<(&A, Option<&mut A>)>().count()).contains("`A` twice"));
    }
}

#[test]
fn queries_with_disjoint_filters_share_a_component() {
    let mut world = world_on(1);
    let entities = [world.spawn((A(1), B(0))), world.spawn((A(2),)), world.spawn((A(3), Disabled))];
    let rotate = |mut with: Query<&mut A, With<B>>,
                  mut without: Query<&mut A, Without<B>>,
                  mut disabled: Query<&mut A, With<Disabled>>| {
        let first = with.single_mut().unwrap();
        std::mem::swap(first, without.single_mut().unwrap());
        std::mem::swap(first, disabled.single_mut().unwrap());
    };
    world.run_system(rotate).unwrap();
    assert_eq!(entities.map(|entity| world.get::<A>(entity).unwrap().0), [3, 1, 2]);
}

#[test]
fn lookups_lend_only_distinct_matches() {
    let mut world = world_on(1);
    let [a, b, other] = [world.spawn((A(1),)), world.spawn((A(2), B(0))), world.spawn((B(0),))];
    let mut query = world.query::<(&mut A, Has<B>)>();
    assert!(query.get_many_mut([a, b, a]).is_none() && query.get_many_mut([a, other]).is_none());
    assert_eq!(query.get_many_mut([b, a]), Some([(&mut A(2), true), (&mut A(1), false)]));
    assert_eq!((query.single(), query.get(other), query.count()), (None, None, 2));
    assert!(world.query::<&C>().is_empty() && world.query::<&C>().single().is_none());
}

#[test]
fn a_slice_is_a_whole_column_without_the_disabled() {
    let mut world = world_on(1);
    let entities = world.spawn_batch((0..4).map(|n| (A(n),))).to_vec();
    world.insert_one(entities[1], Disabled).unwrap();
    let query = world.query::<(&A, Option<&B>)>();
    assert_eq!(query.slices().collect::<Vec<_>>(), [(&[A(0), A(3), A(2)][..], None)]);
    assert!(!query.contains(entities[1]));
    assert_eq!(world.query::<(&A, Has<Disabled>)>().count(), 4);
}

#[test]
fn a_move_neither_makes_nor_hides_a_change() {
    let mut world = world_on(1);
    Log::install(&mut world);
    let mut schedule = schedule_of(|changed: Query<&A, Changed<A>>, mut log: ResMut<Log>| {
        log.0 = sorted(changed.iter().map(|a| a.0));
    });
    let mut changes = |world: &mut World| {
        schedule.run(world).unwrap();
        Log::take(world)
    };
    let [first, second, third] = [1, 2, 3].map(|n| world.spawn((A(n),)));
    assert_eq!(changes(&mut world), [1, 2, 3]);
    world.insert_one(first, B(0)).unwrap();
    assert_eq!(changes(&mut world), []);
    world.get_mut::<A>(second).unwrap().0 = 20;
    world.insert_one(second, B(0)).unwrap();
    assert_eq!(changes(&mut world), [20]);
    assert_eq!(changes(&mut world), []);
    // A clean row arrives in a block that has just been stamped whole.
    world.query_filtered::<&mut A, With<B>>().iter_mut().for_each(|a| a.0 += 1);
    world.insert_one(third, B(0)).unwrap();
    assert_eq!(changes(&mut world), [2, 21]);
}

#[test]
fn changed_rows_come_in_runs_across_blocks() {
    let mut world = world_on(1);
    world.track_changes::<A>();
    world.track_changes::<B>();
    let entities = world.spawn_batch((0..300).map(|n| (A(n), B(n)))).to_vec();
    let since = world.advance_tick();
    for mut rows in world.query::<Mut<A>>().slices_mut() {
        [0..1, 60..192, 255..256].into_iter().flatten().for_each(|row| _ = rows.get_mut(row));
    }
    world.get_mut::<B>(entities[256]);
    world.get_mut::<B>(entities[299]);
    let query = world.query_filtered::<&A, Or<(Changed<A>, Changed<B>)>>().since(since);
    let runs: Vec<_> = query.slices().map(|run| (run[0].0, run.len())).collect();
    assert_eq!(runs, [(0, 1), (60, 132), (255, 2), (299, 1)]);
    assert!(world.query_filtered::<&A, (Changed<A>, Changed<B>)>().since(since).is_empty());
}

#[test]
fn a_system_does_not_see_its_own_writes() {
    let mut world = world_on(1);
    let entity = world.spawn((A(0),));
    let mut schedule =
        schedule_of(|mut all: Query<&mut A, Changed<A>>| all.iter_mut().for_each(|a| a.0 += 1));
    (0..3).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.get(entity), Some(&A(1)));
}

#[test]
fn a_run_time_component_is_queried_by_id() {
    let mut world = world_on(2);
    let fields = vec![Field::new("hit", Shape::Bool).at(0), Field::new("x", Shape::F32).at(4)];
    let default = Value::with_field("x", Value::F32(1.5));
    let plain = PlainComponent::new("Probe", 8, 4, fields).with_default(default);
    let probe = world.register_plain(plain.clone()).unwrap();
    assert!(world.register_plain(plain).unwrap_err().to_string().contains("has that name"));
    let [a, b] = [world.component_id::<A>().unwrap(), world.component_id::<B>().unwrap()];
    let entities = [world.spawn((A(1),)), world.spawn((A(1), B(0))), world.spawn((A(1), Disabled))];
    for entity in entities {
        world.insert_by_name(entity, "Probe", &Value::default()).unwrap();
    }
    let query = DynamicQuery::new().write(probe).read(a).without(b);
    let system = query.into_system("hit", move |mut rows| {
        assert!(rows.column_mut::<A>(a).is_none() && rows.column::<u64>(a).is_none());
        assert_eq!(rows.value(probe, 0).unwrap().field("x"), Some(&Value::F32(1.5)));
        assert_eq!((rows.column(a), rows.value(a, 1)), (Some(&[A(1)][..]), None));
        rows.column_mut::<u8>(probe).unwrap()[0] = 1;
    });
    world.run_system(system).unwrap();
    let hit = |e| world.get_value(e, probe).unwrap().field("hit") == Some(&Value::Bool(true));
    assert_eq!(entities.map(hit), [true, false, false]);
    let unknown = world.insert_by_name(entities[0], "Prob", &Value::default());
    assert_eq!(unknown, Err(WorldError::UnknownComponent("Prob".into())));
}

#[test]
fn hooks_see_the_value_that_comes_or_goes() {
    let note = |kind: u64| {
        move |hook: &mut Hook<'_>, entity| {
            let value = hook.get::<A>(entity).unwrap().0;
            hook.resource_mut::<Log>().unwrap().0.push(kind + value);
        }
    };
    let mut world = world_on(1);
    Log::install(&mut world);
    world.on_add::<A>(note(10));
    world.on_replace::<A>(note(20));
    world.on_remove::<A>(note(30));
    world.on_despawn(note(40));
    let entity = world.spawn((A(1),));
    world.insert(entity, (A(2), B(0))).unwrap();
    world.remove_all::<(), (A,)>();
    world.insert_all::<()>((A(3),));
    world.spawn_batch([(A(4),)]);
    world.despawn_all::<With<B>>();
    assert_eq!(Log::take(&mut world), [11, 21, 32, 13, 14, 43, 33]);
}

#[test]
fn a_long_chain_of_hooks_needs_no_stack() {
    let mut world = world_on(1);
    world.on_add::<A>(|hook, entity| {
        if let Some(next) = hook.get::<A>(entity).unwrap().0.checked_sub(1) {
            hook.commands().spawn((A(next),));
        }
    });
    world.spawn((A(50_000),));
    assert_eq!(world.len(), 50_001);
}

#[test]
fn required_components_arrive_by_every_route_and_replace_nothing() {
    let mut world = world_on(1);
    let [by_name, _] = [(); 2].map(|()| world.spawn(()));
    world.require::<A, _>(B(7));
    world.require::<B, _>(C(8));
    world.insert_by_name(by_name, "A", &Value::default()).unwrap();
    world.insert_all::<Without<A>>((A(1),));
    world.spawn((A(2), B(9)));
    let all = sorted(world.iter::<(&A, &B, &C)>().map(|(a, b, c)| [a.0, b.0, c.0]));
    assert_eq!(all, [[0, 7, 8], [1, 7, 8], [2, 9, 8]]);
}
