//! What tools can do with relationships whose types they don't know.

use filbert_ecs::prelude::*;
use filbert_ecs::{OnTargetDespawn, Relation};

#[derive(Clone, Default, Reflect)]
struct PartOf;

impl Relation for PartOf {
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSource;
}

#[derive(Clone, Default, Reflect)]
struct RestsOn(u8);

impl Relation for RestsOn {
    const MANY_TARGETS: bool = true;
    const ON_TARGET_DESPAWN: OnTargetDespawn = OnTargetDespawn::DespawnSourceIfLast;
}

#[test]
fn despawned_with_foretells_what_despawns_take() {
    let mut seed = 7_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let mut taken = 0;
    for _ in 0..200 {
        let mut world = World::new();
        world.register_state_relation::<PartOf>();
        world.register_relation::<RestsOn>();
        let all = [(); 12].map(|()| world.spawn(()));
        let mut any = || all[below(all.len())];
        (0..4).for_each(|_| world.relate(any(), PartOf, any()).unwrap());
        (0..12).for_each(|_| world.relate(any(), RestsOn(0), any()).unwrap());
        let chosen = [any(), any()];
        let mut foretold = world.despawned_with(&chosen);
        foretold.sort_unstable();
        chosen.iter().for_each(|&entity| _ = world.despawn(entity));
        let gone = all.into_iter().filter(|it| !world.contains(*it) && !chosen.contains(it));
        assert_eq!(foretold, Vec::from_iter(gone));
        taken += foretold.len();
    }
    assert!(taken > 200);
}

#[test]
fn kept_links_despawn_no_source_and_can_be_redirected() {
    let mut world = World::new();
    world.register_state_relation::<PartOf>();
    let rests_on = world.register_relation::<RestsOn>();
    assert!(world.relation_ids().eq([rests_on]));
    let [table, leg, floor, cup, plank, new] = [(); 6].map(|()| world.spawn(()));
    world.relate(leg, PartOf, table).unwrap();
    for (source, data, target) in [(cup, 1, table), (plank, 2, leg), (plank, 3, floor)] {
        world.relate(source, RestsOn(data), target).unwrap();
    }
    let before = [cup, plank].map(|it| world.get_value(it, rests_on));

    world.despawn_keeping_links(&[table]);
    assert_eq!([table, leg, cup, plank].map(|it| world.contains(it)), [false, false, true, true]);
    assert_eq!([cup, plank].map(|it| world.get_value(it, rests_on)), before);
    assert_eq!(world.relations::<RestsOn>().unwrap().len(), 1);

    world.map_entities(plank, |old| if old == leg { new } else { old });
    assert!(world.sources_by_id(new, rests_on).unwrap().eq([plank]));
    let links = world.relations::<RestsOn>().unwrap().links_from(plank);
    assert!(links.map(|(target, data)| (target, data.0)).eq([(new, 2), (floor, 3)]));
}
