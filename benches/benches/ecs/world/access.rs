//! Look-ups and loops.

use super::*;

struct Leader(Entity);

pub(super) fn add_cases(suite: &mut Suite) {
    let sum = |s: &mut State| s.sum.rows();
    let mixed = |count| {
        let state = fragmented(count);
        State { entities: data::shuffled(&state.entities), ..state }
    };
    suite.add(RandomGetMixed, "filbert", mixed, random_get, sum);
    suite.add(WorldGet, "filbert", shuffled, world_get, sum);
    suite.add(WorldGetMut, "filbert", shuffled, world_get_mut, positions);
    suite.add(SharedIter, "filbert", many_archetypes, find, sum);
    suite.add(Pairs, "filbert", filled, pairs, sum);
    suite.add(LightParallel, "filbert", filled, light_parallel, positions);
    let collect = |(s, rows): &mut (State, _), _| {
        *rows = s.world.query::<&Position>().iter().map(|p| p.0).collect::<Vec<_>>();
    };
    suite.add(Collect, "filbert", |count| (filled(count), Vec::new()), collect, |s| s.1.clone());
    suite.add(StateHash, "filbert", Hashed::new, Hashed::step, |s| data::count(s.changes));
    systems::add(suite, Optional, fragmented, |s| s.add(Stage::Update, optional), positions);
    systems::add(suite, Filtered, fragmented, |s| s.add(Stage::Update, filtered), positions);
    systems::add(suite, Follow, followers, |s| s.add(Stage::Update, follow), positions);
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

pub(super) fn many_archetypes(count: usize) -> State {
    let mut s = filled(count);
    for (index, &entity) in s.entities.iter().enumerate() {
        for_each_mark!(index, |mark| s.world.insert_one(entity, mark).unwrap());
    }
    s.world.insert_one(s.entities[data::NEEDLE], Health(data::HEALTH)).unwrap();
    s
}

fn find(s: &mut State, _: usize) {
    let found = s.world.iter::<(&Position, &Health)>();
    s.sum = found.fold(Checksum::default(), |sum, (p, _)| sum.plus(&p.0));
}

fn pairs(s: &mut State, _: usize) {
    let mut sum = Checksum::default();
    for [a, b] in s.world.query::<&Position>().iter_combinations() {
        sum = sum.plus(&a.0).plus(&b.0);
    }
    s.sum = sum;
}

fn light_parallel(s: &mut State, _: usize) {
    let mut movers = s.world.query::<(&mut Position, &Velocity)>();
    movers.par_iter_mut().for_each(|(p, v)| data::advance(&mut p.0, &v.0));
}

fn optional(mut movers: Query<(&mut Position, &Velocity, Option<&Mark0>)>) {
    movers.iter_mut().for_each(|(p, v, mark)| {
        if mark.is_some() {
            data::advance(&mut p.0, &v.0);
        }
    });
}

fn filtered(mut movers: Query<(&mut Position, &Velocity), (With<Mark0>, Without<Mark1>)>) {
    for (p, v) in &mut movers {
        data::advance(&mut p.0, &v.0);
    }
}

fn followers(count: usize) -> State {
    let mut s = filled(count);
    for (&entity, leader) in s.entities.iter().zip(data::shuffled(&s.entities)) {
        s.world.insert_one(entity, Leader(leader)).unwrap();
    }
    s
}

fn follow(mut followers: Query<(&mut Position, &Leader)>, velocities: Query<&Velocity>) {
    for (p, leader) in &mut followers {
        data::advance(&mut p.0, &velocities.get(leader.0).unwrap().0);
    }
}

struct Hashed {
    world: World,
    first: Entity,
    hash: u64,
    changes: usize,
}

impl Hashed {
    fn new(count: usize) -> Self {
        let mut world = empty(count).world;
        world.register_state::<Position>();
        world.register_state::<Rotation>();
        world.register_state::<Velocity>();
        let first = world.spawn_batch((0..count).map(body).map(|(_, p, r, v)| (p, r, v)))[0];
        Self { world, first, hash: 0, changes: 0 }
    }

    fn step(&mut self, _: usize) {
        data::nudge(&mut self.world.get_mut::<Position>(self.first).unwrap().0);
        let before = std::mem::replace(&mut self.hash, self.world.state_hash().unwrap());
        self.changes += usize::from(before != self.hash);
    }
}
