//! Relationships: systems, despawning, size, hashes and damaged checkpoints.

use filbert_ecs::prelude::*;
use filbert_ecs::query::DynamicQuery;
use filbert_ecs::reflect::{Decoder, Encoder};
use filbert_ecs::{OnTargetDespawn, Relation, Relations, WorldError};

use crate::{A, schedule_of, world_on};

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Likes(pub u64);

impl Relation for Likes {
    const MANY_TARGETS: bool = true;
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Follows(pub u64);

impl Relation for Follows {}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct PartOf;

impl Relation for PartOf {
    const ACYCLIC: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

/// A world that knows the three kinds, and has `N` entities.
pub fn related_world<const N: usize>(threads: usize) -> (World, [Entity; N]) {
    let mut world = world_on(threads);
    world.register_relation::<Likes>();
    world.register_relation::<Follows>();
    world.register_relation::<PartOf>();
    let entities = [(); N].map(|()| world.spawn((A(0),)));
    (world, entities)
}

fn links<R: Relation>(world: &World) -> &Relations<R> {
    world.relations().unwrap()
}

#[test]
fn a_refused_link_says_why_and_changes_nothing() {
    let (mut world, [a, b, dead]) = related_world(1);
    world.despawn(dead).unwrap();
    world.relate(a, PartOf, b).unwrap();
    let hash = world.state_hash();
    assert_eq!(world.relate(a, PartOf, dead), Err(WorldError::NoSuchEntity(dead)));
    assert_eq!(world.relate(dead, PartOf, a), Err(WorldError::NoSuchEntity(dead)));
    let cycle = world.relate(b, PartOf, a).unwrap_err().to_string();
    assert_eq!(cycle, "a `PartOf` link from entity 1v1 to 0v1 would make a cycle");
    assert_eq!(world.state_hash(), hash);

    let mut bare = World::new();
    let entity = bare.spawn(());
    let error = bare.relate(entity, Likes(0), entity);
    assert_eq!(error, Err(WorldError::UnregisteredRelation("Likes".into())));
}

#[test]
fn links_make_no_tables_and_leave_rows_in_place() {
    let (mut world, [a, b, c]) = related_world(1);
    let before = world.components_of(a).to_vec();
    world.relate(a, Likes(1), b).unwrap();
    world.relate(a, Follows(1), c).unwrap();
    assert_eq!(world.components_of(a), before);
    assert!(world.iter::<Entity>().eq([a, b, c]));
}

#[test]
fn systems_give_one_hash_at_any_thread_count() {
    fn relink(all: Query<(Entity, &A)>, likes: Res<Relations<Likes>>, mut commands: Commands) {
        let entities: Vec<_> = all.iter().map(|(entity, _)| entity).collect();
        all.par_iter().min_rows(8).for_each_with(&mut commands, |commands, (entity, a)| {
            let other = entities[(a.0 as usize + entity.index() as usize * 7) % entities.len()];
            commands.relate(entity, Likes(a.0 % 5 + 1), other);
            match likes.sources(entity).len() {
                0 => {
                    let part = commands.spawn((A(a.0 + 1),));
                    commands.relate(part, PartOf, entity);
                }
                1 => commands.unrelate::<Likes>(likes.sources(entity).next().unwrap(), entity),
                2 => {}
                _ => commands.despawn(entity),
            }
        });
    }
    fn gather(mut all: Query<(Entity, &mut A)>, likes: Res<Relations<Likes>>) {
        all.par_iter_mut().min_rows(8).for_each(|(entity, a)| {
            a.0 = likes.links_to(entity).fold(a.0, |sum, (_, link)| (sum * 3 + link.0) % 1009);
        });
    }
    fn fade(mut likes: ResMut<Relations<Likes>>) {
        likes.for_each_mut(|source, link, _| link.0 += u64::from(source.index()));
    }
    let hashes = [1, 2, 3, 8, 16].map(|threads| {
        let (mut world, _) = related_world::<64>(threads);
        let mut schedule = schedule_of(relink);
        schedule.add(Stage::Update, gather).add(Stage::Update, fade);
        (0..6).for_each(|_| schedule.run(&mut world).unwrap());
        assert!(links::<Likes>(&world).len() > 64 && !links::<PartOf>(&world).is_empty());
        world.state_hash().unwrap()
    });
    assert_eq!(hashes, [hashes[0]; 5]);
}

#[test]
fn the_hash_holds_each_order_and_the_data_but_no_history() {
    let hash_after = |pairs: &[(usize, u64, usize)], churn: bool| {
        let (mut world, all) = related_world::<40>(1);
        if churn {
            all.iter().for_each(|&it| world.relate(it, Likes(0), all[39]).unwrap());
            all.iter().for_each(|&it| world.unrelate_all::<Likes>(it));
        }
        for &(source, data, target) in pairs {
            world.relate(all[source], Likes(data), all[target]).unwrap();
        }
        world.state_hash().unwrap()
    };
    let usual = hash_after(&[(0, 1, 2), (1, 1, 2), (0, 1, 3)], false);
    assert_eq!(usual, hash_after(&[(0, 1, 2), (0, 1, 3), (1, 1, 2)], true));
    assert_ne!(usual, hash_after(&[(1, 1, 2), (0, 1, 2), (0, 1, 3)], false));
    assert_ne!(usual, hash_after(&[(0, 1, 3), (0, 1, 2), (1, 1, 2)], false));
    assert_ne!(usual, hash_after(&[(0, 1, 2), (1, 9, 2), (0, 1, 3)], false));
}

#[test]
fn despawning_whole_tables_breaks_links_and_ignores_past_ones() {
    let (mut world, [a, b]) = related_world(1);
    let [part, fan] = [(); 2].map(|()| world.spawn(()));
    world.relate(part, PartOf, a).unwrap();
    world.relate(fan, Likes(1), b).unwrap();
    world.despawn_all::<With<A>>();
    assert!(world.entities().eq([fan]) && links::<Likes>(&world).is_empty());

    // A world that was loaded has no trace of past links, and must still behave alike.
    let (mut world, [a, _, c]) = related_world(1);
    world.relate(a, Likes(1), c).unwrap();
    world.unrelate::<Likes>(a, c);
    let (mut loaded, []) = related_world(1);
    loaded.restore_image(&world.image().unwrap()).unwrap();
    world.clear();
    loaded.clear();
    assert_eq!(world.state_hash(), loaded.state_hash());
}

#[test]
fn a_despawn_reaches_every_kind_however_many_there_are() {
    /// `N` makes each a type of its own, with a name of its own.
    #[derive(Clone, Default, Reflect)]
    struct Nested<N>(N);

    impl<N: Reflect> Relation for Nested<N> {}

    macro_rules! for_kinds {
        ($call:ident $arguments:tt) => {
            for_kinds!($call $arguments u8 u16 u32 u64 i8 i16 i32 i64 f32 f64 bool String)
        };
        ($call:ident $arguments:tt $($N:ty)*) => {
            [$([$call::<Nested<$N>>$arguments, $call::<Nested<Nested<$N>>>$arguments,
                $call::<Nested<Nested<Nested<$N>>>>$arguments]),*].concat()
        };
    }
    fn link<R: Relation>(world: &mut World, source: Entity, target: Entity) {
        world.register_state_relation::<R>();
        world.relate(source, R::default(), target).unwrap();
    }
    fn count<R: Relation>(world: &World) -> usize {
        links::<R>(world).len()
    }
    let (mut world, [a, b]) = related_world(1);
    for_kinds!(link(&mut world, a, b));
    assert_eq!(for_kinds!(count(&world)), [1; 36]);
    world.despawn(b).unwrap();
    assert_eq!(for_kinds!(count(&world)), [0; 36]);
}

#[test]
fn links_of_an_entity_despawned_while_the_store_was_lent_do_not_pass_to_the_next() {
    let (mut world, [a, b, c]) = related_world(1);
    world.relate(a, Follows(1), b).unwrap();
    world.with_resource(|world, _: &mut Relations<Follows>| world.despawn(b).unwrap());
    let next = world.spawn(());
    assert_eq!(next.index(), b.index());
    world.relate(c, Follows(2), next).unwrap();
    assert!(links(&world).iter().eq([(c, &Follows(2), next)]));
}

#[test]
fn deep_and_wide_relationships_take_linear_time_and_no_stack() {
    const COUNT: usize = 100_000;
    let (mut world, [hub]) = related_world(1);
    let all = world.spawn_batch(std::iter::repeat_n((), COUNT)).to_vec();
    for (index, &entity) in all.iter().enumerate() {
        world.relate(hub, Likes(0), entity).unwrap();
        world.relate_at(entity, Follows(0), hub, 0).unwrap();
        world.relate(entity, PartOf, if index == 0 { hub } else { all[index - 1] }).unwrap();
    }
    assert!(links::<Follows>(&world).sources(hub).rev().eq(all.iter().copied()));
    assert!(links::<PartOf>(&world).descendants(hub).eq(all.iter().copied()));
    assert_eq!(links::<PartOf>(&world).ancestors(all[COUNT - 1]).count(), COUNT);
    // A small subtree moves at the bottom of the chain without a walk to the top.
    for index in 0..COUNT / 2 {
        world.relate(all[COUNT - 2], PartOf, all[COUNT - 3 - index % 2]).unwrap();
        world.unrelate::<Likes>(hub, all[index * 7919 % COUNT]).unwrap();
    }
    world.despawn(hub).unwrap();
    assert!(world.is_empty() && links::<Likes>(&world).is_empty());
}

#[test]
fn the_bytes_of_a_store_are_those_of_its_value() {
    let (mut world, [a, _, c, d]) = related_world(1);
    for (source, target) in [(a, c), (d, c), (a, d)] {
        world.relate(source, Likes(7), target).unwrap();
    }
    let copy = Relations::<Likes>::from_value(&links::<Likes>(&world).to_value()).unwrap();
    assert!(copy.iter().eq(links(&world).iter()) && copy.sources(c).eq([a, d]));

    // The same bytes hold too many targets for one kind.
    let mut bytes = Encoder::new();
    copy.encode(&mut bytes);
    assert!(Relations::<Likes>::decode(&mut Decoder::new(bytes.as_bytes())).is_ok());
    assert!(Relations::<Follows>::decode(&mut Decoder::new(bytes.as_bytes())).is_err());
    let cycle = Relations::from_links([(a, PartOf, c), (c, PartOf, d), (d, PartOf, c)]);
    assert!(matches!(cycle, Err(WorldError::RelationCycle { .. })));
}

#[test]
fn a_damaged_checkpoint_gives_an_error_or_consistent_links() {
    let (mut world, [a, b, c]) = related_world(1);
    for (source, target) in [(a, b), (b, c)] {
        world.relate(source, PartOf, target).unwrap();
        world.relate(source, Likes(1), c).unwrap();
        world.relate(target, Follows(1), b).unwrap();
    }
    let (whole, mut refused) = (world.image().unwrap(), 0);
    for (place, flip) in (0..whole.bytes.len()).flat_map(|at| [1, 2, 3, 128].map(|it| (at, it))) {
        let (mut damaged, (mut loaded, [])) = (whole.clone(), related_world(1));
        damaged.bytes[place] ^= flip;
        if loaded.restore_image(&damaged).is_err() {
            refused += 1;
            continue;
        }
        if let Some(parts) = loaded.relations::<PartOf>() {
            for (source, _, target) in parts.iter() {
                assert!(loaded.contains(source) && loaded.contains(target));
                assert!(parts.sources(target).any(|it| it == source));
                assert!(parts.ancestors(source).take(4).count() < 3);
            }
        }
        loaded.clear();
        assert!(loaded.relations::<Likes>().is_none_or(Relations::is_empty));
    }
    assert!(refused > whole.bytes.len());
}

#[test]
fn a_kind_is_refused_as_a_component() {
    let mistakes: [fn(&mut World); 11] = [
        |world| _ = world.get::<Follows>(world.entities().next().unwrap()),
        |world| _ = world.get_mut::<Follows>(Entity::DANGLING),
        |world| _ = world.iter::<&Likes>(),
        |world| _ = world.iter_filtered::<Entity, With<PartOf>>(),
        |world| _ = world.remove_one::<PartOf>(world.entities().last().unwrap()),
        |world| {
            let id = world.register_relation::<PartOf>();
            DynamicQuery::new().with(id).for_each(world, |_| {});
        },
        |world| _ = world.spawn((A(0), PartOf)),
        |world| _ = world.query::<&Follows>(),
        |world| _ = world.run_system(|_: Query<Entity, Without<PartOf>>| {}),
        |world| _ = world.register::<Likes>(),
        |_| {
            let mut world = World::new();
            world.spawn((PartOf,));
            world.register_relation::<PartOf>();
        },
    ];
    for mistake in mistakes {
        let (mut world, [source, target]) = related_world(1);
        let attempt = std::panic::AssertUnwindSafe(|| mistake(&mut world));
        let message = std::panic::catch_unwind(attempt).unwrap_err().downcast::<String>().unwrap();
        assert!(message.contains("is a relationship in this world"), "{message}");
        world.relate(source, PartOf, target).unwrap();
        assert_eq!(world.len(), 2);
    }
}
