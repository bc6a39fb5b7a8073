//! Derived and joined bundles, and types that look like bundles where one component is meant.

use std::marker::PhantomData;
use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_ecs::{And, Bundle, Component};

use crate::support::panic_of;
use crate::{A, B, C, Log, world_on};

#[derive(Bundle, Clone)]
struct Pair {
    a: A,
    b: B,
}

/// It is public, and its fields' types are not.
#[derive(Bundle, Clone)]
pub struct Whole {
    pair: Pair,
    rest: (C, &'static str),
}

fn whole(n: u64) -> Whole {
    Whole { pair: Pair { a: A(n), b: B(n + 1) }, rest: (C(n + 2), "name") }
}

fn values(world: &World, entity: Entity) -> [Option<u64>; 3] {
    let (a, b, c) = (world.get::<A>(entity), world.get::<B>(entity), world.get::<C>(entity));
    [a.map(|it| it.0), b.map(|it| it.0), c.map(|it| it.0)]
}

#[test]
fn a_derived_bundle_is_its_fields_in_every_operation() {
    let mut world = world_on(1);
    let single = world.spawn(whole(0));
    let batch = world.spawn_batch([10, 20].map(whole)).to_vec();
    let flat = world.spawn((A(30), B(31), C(32), "name"));
    assert_eq!(world.query::<(&A, &B, &C, &&str)>().slices().count(), 1, "they share a table");
    for (entity, n) in [(single, 0), (batch[0], 10), (batch[1], 20), (flat, 30)] {
        assert_eq!(values(&world, entity), [n, n + 1, n + 2].map(Some));
    }

    world.remove::<Pair>(single).unwrap();
    assert_eq!(values(&world, single), [None, None, Some(2)]);
    world.insert(single, whole(40)).unwrap();
    assert_eq!(values(&world, single), [40, 41, 42].map(Some));
    world.remove_all::<With<A>, Whole>();
    assert_eq!(values(&world, flat), [None; 3]);
    world.insert_all::<()>(Pair { a: A(7), b: B(8) });
    assert_eq!(values(&world, batch[1]), [Some(7), Some(8), None]);
}

#[test]
fn and_joins_bundles_of_any_kind() {
    fn spawn_with(world: &mut World, extra: impl Bundle) -> Entity {
        world.spawn((C(3),).and(extra))
    }
    let mut world = world_on(1);
    let entity = spawn_with(&mut world, Pair { a: A(1), b: B(2) }.and(()));
    assert_eq!(values(&world, entity), [1, 2, 3].map(Some));
    world.remove::<And<(C,), (A,)>>(entity).unwrap();
    assert_eq!(values(&world, entity), [None, Some(2), None]);
    assert!(panic_of(|| world.spawn(whole(0).and((B(0),)))).contains("holds `B` twice"));
}

#[test]
fn a_generic_field_is_a_bundle_if_a_bound_or_an_attribute_says_so() {
    #[derive(Bundle)]
    struct Tagged<T, Tag>(T, #[bundle(ignore)] PhantomData<Tag>);
    #[derive(Bundle)]
    struct Generic<First: Bundle, T: Component, const N: usize> {
        first: First,
        #[bundle(flatten)]
        tagged: Tagged<T, u8>,
        array: [u8; N],
    }
    #[derive(Bundle)]
    struct Nothing;

    let mut world = world_on(1);
    let first = Pair { a: A(1), b: B(2) }.and(Nothing);
    let entity = world.spawn(Generic { first, tagged: Tagged(C(3), PhantomData), array: [4, 5] });
    assert_eq!(values(&world, entity), [1, 2, 3].map(Some));
    assert_eq!(world.get(entity), Some(&[4u8, 5]));
    assert!(!world.has::<PhantomData<u8>>(entity));
}

#[test]
fn a_struct_may_have_more_fields_than_a_tuple() {
    macro_rules! wide {
        ($($name:ident $n:literal)*) => {{
            #[derive(Bundle)]
            struct Wide { $($name: [u8; $n]),* }
            #[derive(QueryData)]
            struct All { $($name: &'static [u8; $n]),* }

            let mut world = World::new();
            world.spawn(Wide { $($name: [$n; $n]),* });
            let sum = world.iter::<All>().fold(0, |sum, all| sum $(+ u32::from(all.$name[0]))*);
            assert_eq!(sum, 210);
        }};
    }
    wide!(a 1 b 2 c 3 d 4 e 5 f 6 g 7 h 8 i 9 j 10 k 11 l 12 m 13 n 14 o 15 p 16 q 17 r 18 s 19 t 20);
}

#[test]
fn replacing_through_a_derived_bundle_runs_hooks_and_drops_the_old_values_once() {
    #[derive(Bundle)]
    struct Owner(Pair, Arc<()>);
    let (mut world, token) = (world_on(1), Arc::new(()));
    Log::install(&mut world);
    world.on_replaced::<B>(|hook, _, old, new| {
        hook.resource_mut::<Log>().unwrap().0.extend([old.0, new.0]);
    });
    let owner = |n| Owner(Pair { a: A(0), b: B(n) }, token.clone());
    let entity = world.spawn(owner(1));
    world.insert(entity, owner(2)).unwrap();
    assert_eq!((Log::take(&mut world), Arc::strong_count(&token)), (vec![1, 2], 2));
}

#[test]
fn primitives_options_and_static_references_are_still_components() {
    static SHARED: A = A(5);
    let mut world = World::new();
    let entity = world.spawn((1, 2.0, "text", &[3u8][..], Some(B(4)), &SHARED, ()));
    let mut all = world.query_filtered::<(&i32, &f64, &Option<B>, &&A, &()), With<&str>>();
    assert_eq!(all.single_mut(), Some((&1, &2.0, &Some(B(4)), &&A(5), &())));
    assert_eq!(world.get::<&[u8]>(entity), Some(&&[3u8][..]));
    assert_eq!(world.get::<Option<B>>(entity), Some(&Some(B(4))));
    // A resource or an event is never a bundle, so it may be a tuple.
    world.insert_resource((A(1), B(2)));
    world.run_system(|mut pair: ResMut<(A, B)>, _: EventReader<(A, B)>| pair.0.0 += 1).unwrap();
    assert_eq!(world.resource(), Some(&(A(2), B(2))));
}

/// The compile errors for the same mistakes are in `tests/diagnostics`.
#[test]
fn a_mistake_that_generic_code_hides_panics_at_first_use() {
    type Use = fn(&mut World, Entity);
    fn filters<T: Component>() -> Vec<Use> {
        vec![
            |world, _| _ = world.query_filtered::<(), With<T>>(),
            |world, _| _ = world.iter_filtered::<(), Without<T>>().count(),
            |world, _| _ = world.query_filtered::<(), Changed<T>>(),
            |world, _| _ = world.query_filtered::<(), Added<T>>(),
            |world, _| _ = world.query::<Has<T>>(),
            |world, _| _ = world.run_system(|_: Removed<T>| {}),
        ]
    }
    fn lookups<T: Component>() -> Vec<Use> {
        vec![
            |world, entity| _ = world.get::<T>(entity),
            |world, entity| _ = world.get_mut::<T>(entity),
            |world, entity| _ = world.has::<T>(entity),
            |world, _| world.on_add::<T>(|_, _| {}),
            |world, _| world.track_changes::<T>(),
        ]
    }
    fn values<T: Component + Clone + Default>() -> Vec<Use> {
        vec![
            |world, _| _ = world.spawn((C(0), T::default())),
            |world, entity| _ = world.insert_one(entity, T::default()),
            |world, _| world.insert_all::<()>((T::default(),)),
            |world, entity| _ = world.remove::<(T,)>(entity),
            |world, _| _ = world.query::<&T>(),
            |world, _| _ = world.query::<Mut<T>>(),
        ]
    }
    let cases = [
        ([filters::<(A, B)>(), lookups::<(A, B)>(), values::<(A, B)>()].concat(), "is a bundle"),
        ([filters::<Pair>(), lookups::<Pair>(), values::<And<(), ()>>()].concat(), "is a bundle"),
        ([filters::<&A>(), lookups::<&A>(), filters::<&mut A>()].concat(), "is a reference"),
        (filters::<Option<A>>(), "is an `Option`"),
    ];
    for (uses, expected) in cases {
        for (index, misuse) in uses.into_iter().enumerate() {
            let mut world = world_on(1);
            let entity = world.spawn((A(1), B(2)));
            let message = panic_of(|| misuse(&mut world, entity));
            assert!(message.contains(expected), "{index}: {message}");
            assert_eq!((world.len(), world.get(entity)), (1, Some(&A(1))));
        }
    }
}
