//! Flags and relationships, in each kind of storage that flecs has for them.

use filbert_bench_workloads::data::RandomSubsets;
use filbert_bench_workloads::links::Links;

use super::*;

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    /// Tables, which each pair splits further.
    Tables,
    /// A bit beside each row.
    Bits,
    /// A sparse set outside the tables.
    Sparse,
}

pub(super) fn add_cases(suite: &mut Suite) {
    for (name, storage) in [("flecs_toggle", Storage::Bits), ("flecs_sparse", Storage::Sparse)] {
        let set_up = move |count| Flags::new(count, storage);
        suite.add(Toggle, name, set_up, Flags::step, |flags| flags.state.sum.rows());
    }
    for (name, storage) in [("flecs", Storage::Tables), ("flecs_sparse", Storage::Sparse)] {
        // With a million links, the sparse storage takes over 20 GB.
        if storage == Storage::Sparse && Relations.entities() > 100_000 {
            continue;
        }
        let set_up = move |count| Linked::new(count, storage);
        suite.add(Relations, name, set_up, Linked::step, |linked| linked.state.sum.rows());
    }
}

fn new_tag(world: &World, storage: Storage) -> EntityView<'_> {
    match storage {
        Storage::Tables => world.entity(),
        Storage::Bits => world.entity().add_trait::<flecs::CanToggle>(),
        Storage::Sparse => world.entity().add_trait::<flecs::DontFragment>(),
    }
}

struct Flags {
    flagged: Query<&'static Position>,
    state: State,
    flag: Entity,
    storage: Storage,
    subsets: RandomSubsets<Entity>,
}

impl Flags {
    fn new(count: usize, storage: Storage) -> Self {
        let state = filled(count);
        let flag = new_tag(&state.world, storage).id();
        for &entity in &state.entities {
            let entity = state.world.entity_from_id(entity).set(Ballast(data::BALLAST));
            if storage == Storage::Bits {
                entity.add(flag).disable(flag);
            }
        }
        let flagged = state.world.query::<&Position>().with(flag).build();
        let subsets = RandomSubsets::new(&state.entities, count / 10);
        Self { flagged, state, flag, storage, subsets }
    }

    fn switch(&self, step: usize, on: bool) {
        for &entity in self.subsets.of(step) {
            let entity = self.state.world.entity_from_id(entity);
            match (self.storage, on) {
                (Storage::Bits, true) => entity.enable(self.flag),
                (Storage::Bits, false) => entity.disable(self.flag),
                (_, true) => entity.add(self.flag),
                (_, false) => entity.remove(self.flag),
            };
        }
    }

    fn step(&mut self, step: usize) {
        self.switch(step, true);
        let mut sum = Checksum::default();
        self.flagged.each(|p| sum = sum.plus(&p.0));
        self.state.sum = sum;
        self.switch(step, false);
    }
}

struct Linked {
    state: State,
    links: Links,
    kind: Entity,
    targets: Vec<Entity>,
}

impl Linked {
    fn new(count: usize, storage: Storage) -> Self {
        let (state, links) = (filled(count), Links::new(count));
        let kind = new_tag(&state.world, storage).add_trait::<flecs::Exclusive>().id();
        let targets: Vec<_> = (0..links.targets).map(|_| state.world.entity().id()).collect();
        for (&source, target) in state.entities.iter().zip(links.first(count)) {
            state.world.entity_from_id(source).add((kind, targets[target]));
        }
        Self { state, links, kind, targets }
    }

    fn step(&mut self, step: usize) {
        let State { world, entities, .. } = &self.state;
        for (source, target) in self.links.relinks(step) {
            world.entity_from_id(entities[source]).add((self.kind, self.targets[target]));
        }
        let mut sum = Checksum::default();
        for (number, &target) in (0..).zip(&self.targets) {
            world.entity_from_id(target).each_child_of(self.kind, |source| {
                sum = sum.plus_link((*source.id() - *entities[0]) as u32, number);
            });
        }
        self.state.sum = sum;
    }
}
