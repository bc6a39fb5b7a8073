//! legion as an oracle, and importing its worlds.

use filbert_ecs::legion::Importer;
use filbert_ecs::prelude::*;
use legion::{EntityStore, IntoQuery, component};

use crate::support::{Random, sorted};
use crate::{A, B, C, world_on};

type Row = (Option<A>, Option<B>, Option<String>);

fn row_of(world: &World, entity: Entity) -> Option<Row> {
    let row = (world.get(entity).copied(), world.get(entity).copied(), world.get(entity).cloned());
    world.contains(entity).then_some(row)
}

fn legion_row_of(world: &legion::World, entity: legion::Entity) -> Option<Row> {
    let entry = world.entry_ref(entity).ok()?;
    let (a, b, text) = (entry.get_component(), entry.get_component(), entry.get_component());
    Some((a.ok().copied(), b.ok().copied(), text.ok().cloned()))
}

#[test]
fn random_operations_match_legion_and_so_does_an_import() {
    for seed in 0..10 {
        let (mut ours, mut theirs, mut random) =
            (world_on(2), legion::World::default(), Random(seed));
        let mut pairs = vec![(ours.spawn((A(0),)), theirs.push((A(0),)))];
        for _ in 0..600 {
            let ((our, their), n) = (random.pick(&pairs), random.bits());
            let mut edit =
                |edit: &dyn Fn(legion::world::Entry<'_>)| theirs.entry(their).map(edit).is_some();
            match random.below(9) {
                0 => assert_eq!(
                    ours.insert_one(our, A(n)).is_ok(),
                    edit(&|mut e| e.add_component(A(n)))
                ),
                1 => assert_eq!(
                    ours.insert_one(our, B(n)).is_ok(),
                    edit(&|mut e| e.add_component(B(n)))
                ),
                2 => assert_eq!(
                    ours.remove::<(A,)>(our).is_ok(),
                    edit(&|mut e| e.remove_component::<A>())
                ),
                3 => assert_eq!(
                    ours.remove::<(String,)>(our).is_ok(),
                    edit(&|mut e| e.remove_component::<String>())
                ),
                4 | 5 => assert_eq!(ours.despawn(our).is_ok(), theirs.remove(their)),
                6 => pairs
                    .push((ours.spawn((B(n), n.to_string())), theirs.push((B(n), n.to_string())))),
                7 => {
                    let rows: Vec<_> = (0..n % 5).map(|k| (A(n ^ k), k.to_string())).collect();
                    let made = ours.spawn_batch(rows.clone()).iter().copied();
                    pairs.extend(made.zip(theirs.extend(rows).iter().copied()));
                }
                _ => {
                    let mix = |(a, b): (&mut A, Option<&B>)| a.0 ^= b.map_or(n, |b| b.0);
                    ours.query_filtered::<(&mut A, Option<&B>), With<String>>()
                        .par_iter_mut()
                        .for_each(mix);
                    <(&mut A, Option<&B>)>::query()
                        .filter(component::<String>())
                        .for_each_mut(&mut theirs, mix);
                }
            }
        }
        let mut query = <&A>::query().filter(component::<B>() | !component::<String>());
        let found = ours.query_filtered::<&A, Or<(With<B>, Without<String>)>>();
        assert_eq!(sorted(found.iter().map(|a| a.0)), sorted(query.iter(&theirs).map(|a| a.0)));

        let mut imported = World::new();
        let importer = Importer::new().component::<A>().component::<B>().component::<String>();
        let entities = importer.import(&theirs, &mut imported);
        assert_eq!((ours.len(), imported.len()), (theirs.len(), theirs.len()));
        for (our, their) in pairs {
            assert_eq!(row_of(&ours, our), legion_row_of(&theirs, their), "seed {seed}");
            assert_eq!(row_of(&ours, our), row_of(&imported, entities.map(their)), "seed {seed}");
        }
    }
}

#[test]
fn references_stay_within_each_import_and_dead_ones_dangle() {
    let mut old = legion::World::default();
    let [holder, unlisted, dead] = [(); 3].map(|()| old.push((C(0),)));
    old.entry(holder).unwrap().add_component(vec![holder, unlisted, dead]);
    old.remove(dead);
    let importer = Importer::new().convert(|targets: &Vec<legion::Entity>, entities| {
        targets.iter().map(|&target| entities.map(target)).collect::<Vec<_>>()
    });
    let mut world = world_on(1);
    world.spawn((A(0),));
    for entities in [(); 2].map(|()| importer.import(&old, &mut world)) {
        let [holder, unlisted] = [holder, unlisted].map(|old| entities.map(old));
        assert_eq!(world.get(holder), Some(&vec![holder, unlisted, Entity::DANGLING]));
        assert!(world.contains(unlisted) && !world.has::<C>(unlisted));
    }
    assert_eq!(world.len(), 5);
}
