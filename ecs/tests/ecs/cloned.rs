//! State that has no reflection, and is only cloned.

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{CloneOnly, Encoder};
use filbert_ecs::{SerializationError, WorldError};

use crate::{Log, schedule_of};

trait Counter: Send + Sync {
    fn count(&self) -> u64;
    fn duplicate(&self) -> Boxed;
}

type Boxed = Box<dyn Counter>;

impl Counter for u64 {
    fn count(&self) -> u64 {
        *self
    }

    fn duplicate(&self) -> Boxed {
        Box::new(*self)
    }
}

impl Clone for Boxed {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

impl Default for Boxed {
    fn default() -> Self {
        boxed(0)
    }
}

fn boxed(count: u64) -> Boxed {
    Box::new(count)
}

#[allow(clippy::borrowed_box)]
fn hash_count(counter: &Boxed, out: &mut Encoder) {
    counter.count().encode(out);
}

#[derive(Clone, Default, Reflect)]
struct Saved(u64);

impl From<&Boxed> for Saved {
    fn from(counter: &Boxed) -> Self {
        Self(counter.count())
    }
}

impl From<Saved> for Boxed {
    fn from(saved: Saved) -> Self {
        boxed(saved.0)
    }
}

/// Puts a counter into a world as a component, as a resource and as an event.
const PLACES: [fn(&mut World, u64); 3] = [
    |world, count| _ = world.spawn((boxed(count),)),
    |world, count| world.insert_resource(boxed(count)),
    |world, count| world.send(boxed(count)),
];

fn counts(world: &World) -> Vec<u64> {
    let all = world.iter::<&Boxed>().chain(world.resource()).chain(world.events());
    all.map(|counter| counter.count()).collect()
}

fn assert_refused(world: &World, name: &str) {
    assert_eq!(world.state_hash(), Err(WorldError::CloneOnly(name.into())));
    assert_eq!(world.image(), Err(SerializationError::CloneOnly(name.into())));
}

#[test]
fn snapshots_clone_it_and_hashes_and_checkpoints_refuse_it_by_name() {
    for place in PLACES {
        let mut world = World::new();
        world.register_cloned::<Boxed>();
        place(&mut world, 7);
        let snapshot = world.snapshot().unwrap();
        assert_eq!(counts(&world.fork().unwrap()), [7]);
        place(&mut world, 8);
        world.restore(&snapshot).unwrap();
        assert_eq!(counts(&world), [7]);
        assert_refused(&world, "Box<dyn Counter>");
    }
}

#[test]
fn once_the_last_one_is_gone_the_world_can_be_saved() {
    let mut world = World::new();
    world.register_cloned::<Boxed>();
    world.spawn((boxed(1),));
    world.clear();
    let hash = world.state_hash().unwrap();
    world.restore_image(&world.image().unwrap()).unwrap();
    assert_eq!(world.state_hash(), Ok(hash));
}

#[test]
fn an_image_cannot_conjure_one() {
    let (mut old, mut new) = (World::new(), World::new());
    old.register_transient::<Boxed>();
    new.register_cloned::<Boxed>();
    old.spawn((boxed(1),));
    let mut image = old.image().unwrap();
    assert!(matches!(new.restore_image(&image), Err(SerializationError::ChangedType { .. })));
    image.types[0].fingerprint = "cloned".into();
    assert!(matches!(new.restore_image(&image), Err(SerializationError::Damaged(_))));
}

#[test]
fn a_function_brings_it_into_hashes_and_a_conversion_into_checkpoints() {
    for place in PLACES {
        let world_with = |register: fn(&mut World), count| {
            let mut world = World::new();
            register(&mut world);
            place(&mut world, count);
            world
        };
        let hashed: fn(&mut World) = |world| _ = world.register_cloned_with_hash(hash_count);
        let saved: fn(&mut World) = |world| _ = world.register_cloned_as::<Boxed, Saved>();
        for register in [hashed, saved] {
            let [a, b, c] =
                [1, 1, 2].map(|count| world_with(register, count).state_hash().unwrap());
            assert!(a == b && b != c);
        }
        assert!(matches!(world_with(hashed, 1).image(), Err(SerializationError::CloneOnly(_))));

        let (original, mut loaded) = (world_with(saved, 5), world_with(saved, 6));
        loaded.restore_image(&original.image().unwrap()).unwrap();
        assert_eq!((counts(&loaded), loaded.state_hash()), (vec![5], original.state_hash()));
    }
}

#[test]
fn a_field_has_the_same_three_choices() {
    #[derive(Clone, Default, Reflect)]
    enum Mind {
        #[default]
        Asleep,
        Cloned {
            #[reflect(clone)]
            plan: Boxed,
        },
        Hashed(#[reflect(clone, hash = hash_count)] Boxed),
        Saved(#[reflect(saved_as = Saved)] Boxed),
    }
    #[derive(Clone, Default, Reflect)]
    struct Crowd(std::collections::HashMap<u8, Mind>);

    let world_with = |mind| {
        let mut world = World::new();
        world.register::<Crowd>();
        world.spawn((Crowd([(0, Mind::Asleep), (1, mind)].into()),));
        world
    };
    let count = |world: &World| match &world.iter::<&Crowd>().next().unwrap().0[&1] {
        Mind::Cloned { plan } | Mind::Hashed(plan) | Mind::Saved(plan) => plan.count(),
        Mind::Asleep => 0,
    };
    let world = world_with(Mind::Cloned { plan: boxed(3) });
    assert_eq!(count(&world.fork().unwrap()), 3);
    assert_refused(&world, "Mind.plan");

    for mind in [Mind::Hashed, Mind::Saved] {
        let [a, b, c] = [1, 1, 2].map(|count| world_with(mind(boxed(count))).state_hash().unwrap());
        assert!(a == b && b != c);
    }
    let refusal = world_with(Mind::Hashed(boxed(1))).image();
    assert_eq!(refusal, Err(SerializationError::CloneOnly("Mind.0".into())));
    let mut loaded = world_with(Mind::Asleep);
    loaded.restore_image(&world_with(Mind::Saved(boxed(4))).image().unwrap()).unwrap();
    assert_eq!(count(&loaded), 4);
}

#[test]
fn a_local_is_cloned_through_its_wrapper() {
    let mut world = World::new();
    Log::install(&mut world);
    let mut schedule = schedule_of(|mut it: Local<CloneOnly<Boxed>>, mut log: ResMut<Log>| {
        **it = boxed(it.count() + 1);
        log.0.push(it.count());
    });
    schedule.run(&mut world).unwrap();
    let snapshot = world.snapshot().unwrap();
    schedule.run(&mut world).unwrap();
    world.restore(&snapshot).unwrap();
    schedule.run(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), [1, 2]);
    assert_refused(&world, "CloneOnly<Box<dyn Counter>>");
}
