//! Look-ups and loops outside a schedule.

use super::*;

#[derive(Component)]
struct Leader(Entity);

pub(super) fn add_cases(suite: &mut Suite) {
    let sum = |s: &mut State| s.sum.rows();
    suite.add(RandomGetMixed, "bevy", shuffled_fragmented, random_get, sum);
    suite.add(RandomGetMixed, "bevy_world", shuffled_fragmented, random_get_from_world, sum);
    suite.add(WorldGet, "bevy", shuffled, world_get, sum);
    suite.add(WorldGetMut, "bevy", shuffled, world_get_mut, positions);
    suite.add(Pairs, "bevy", filled, pairs, sum);
    suite.add(LightParallel, "bevy", filled, light_parallel, positions);
    suite.add(LightParallel, "bevy_slices", filled, light_parallel_slices, positions);
    let collect = |(s, rows): &mut (State, _), _| *rows = positions(s);
    suite.add(Collect, "bevy", |count| (filled(count), Vec::new()), collect, |s| s.1.clone());
    systems::add(suite, Optional, fragmented, || optional, positions);
    systems::add(suite, Filtered, fragmented, || filtered, positions);
    systems::add(suite, Follow, followers, || follow, positions);
}

fn world_get(s: &mut State, _: usize) {
    s.sum = s.entities.iter().fold(Checksum::default(), |sum, &entity| {
        sum.plus(&s.world.get::<Position>(entity).unwrap().0)
            .plus(&s.world.get::<Rotation>(entity).unwrap().0)
            .plus(&s.world.get::<Velocity>(entity).unwrap().0)
    });
}

fn world_get_mut(s: &mut State, _: usize) {
    for &entity in &s.entities {
        data::nudge(&mut s.world.get_mut::<Position>(entity).unwrap().0);
    }
}

fn pairs(s: &mut State, _: usize) {
    let mut sum = Checksum::default();
    for [a, b] in s.positions.iter_combinations(&s.world) {
        sum = sum.plus(&a.0).plus(&b.0);
    }
    s.sum = sum;
}

fn light_parallel(s: &mut State, _: usize) {
    s.movers.par_iter_mut(&mut s.world).for_each(|(mut p, v)| data::advance(&mut p.0, &v.0));
}

fn light_parallel_slices(s: &mut State, _: usize) {
    s.movers.contiguous_par_iter_mut(&mut s.world).unwrap().for_each(|(mut ps, vs)| {
        let rows = ps.bypass_change_detection().iter_mut().zip(vs);
        rows.for_each(|(p, v)| data::advance(&mut p.0, &v.0));
    });
}

fn optional(mut movers: Query<(&mut Position, &Velocity, Option<&Mark0>)>) {
    movers.iter_mut().for_each(|(mut p, v, mark)| {
        if mark.is_some() {
            data::advance(&mut p.0, &v.0);
        }
    });
}

fn filtered(mut movers: Query<(&mut Position, &Velocity), (With<Mark0>, Without<Mark1>)>) {
    for (mut p, v) in &mut movers {
        data::advance(&mut p.0, &v.0);
    }
}

fn followers(count: usize) -> State {
    let mut s = filled(count);
    let leaders = data::shuffled(&s.entities).into_iter().map(Leader);
    s.world.insert_batch(s.entities.iter().copied().zip(leaders));
    s
}

fn follow(mut followers: Query<(&mut Position, &Leader)>, velocities: Query<&Velocity>) {
    for (mut p, leader) in &mut followers {
        data::advance(&mut p.0, &velocities.get(leader.0).unwrap().0);
    }
}
