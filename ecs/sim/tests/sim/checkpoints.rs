//! A loaded checkpoint continues exactly, and one of another model is refused.

use filbert_sim::ecs::SerializationError;
use filbert_sim::prelude::*;

use crate::support::{Glow, herd};

#[test]
fn a_run_continues_exactly_from_any_step_whatever_the_order_of_registration() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("état 1.checkpoint");
    let mut whole = herd(150, false);
    whole.run_to(20).unwrap();
    let order = |sim: &Simulation| sim.world.iter::<Entity>().collect::<Vec<_>>();

    let mut first = herd(150, false);
    for step in 0..10 {
        first.run_to(step).unwrap();
        first.save(&path).unwrap();
        let mut second = herd(150, step % 2 == 1);
        second.load(&path).unwrap();
        assert_eq!((second.steps(), second.hash().unwrap()), (step, first.hash().unwrap()));
        second.run_to(20).unwrap();
        assert_eq!(second.hash().unwrap(), whole.hash().unwrap(), "resumed from step {step}");
        assert_eq!(order(&second), order(&whole));
    }
}

#[test]
fn loading_takes_a_simulation_that_has_run_on_back() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut sim = herd(100, false);
    sim.run_to(6).unwrap();
    sim.save(&file).unwrap();
    sim.run_to(15).unwrap();
    let first_time = sim.hash().unwrap();
    sim.load(&file).unwrap();
    sim.run_to(15).unwrap();
    assert_eq!(sim.hash().unwrap(), first_time);
}

#[test]
fn a_table_that_is_empty_keeps_its_place_and_a_retired_slot_stays_retired() {
    let build = || {
        let mut world = World::new();
        world.register::<u8>();
        world.register::<u16>();
        world
    };
    let mut world = build();
    let mut last = world.spawn((1_u16,));
    while last.index() == 0 {
        world.despawn(last).unwrap();
        last = world.spawn((1_u16,));
    }
    let kept = world.spawn((2_u8,));
    world.despawn(last).unwrap();

    let mut loaded = build();
    loaded.restore_image(&world.image().unwrap()).unwrap();
    let new = [loaded.spawn((3_u16,)), loaded.spawn((4_u16,))];
    assert_eq!(new, [world.spawn((3_u16,)), world.spawn((4_u16,))]);
    assert_eq!(loaded.iter::<Entity>().collect::<Vec<_>>(), [new[0], new[1], kept]);
}

#[test]
fn skipped_fields_and_transient_components_come_back_as_defaults() {
    #[derive(Clone, Debug, Default, PartialEq, Reflect)]
    struct Cached {
        kept: u32,
        #[reflect(skip)]
        cache: u32,
    }
    let mut world = World::new();
    world.register::<Cached>();
    world.register_transient::<Glow>();
    world.insert_transient(Glow("device".into()));
    world.on_snapshot(|_| (), |world, saved| world.insert_transient(saved.is_none()));
    let entity = world.spawn((Cached { kept: 1, cache: 2 }, Glow("warm".into())));

    world.restore_image(&world.image().unwrap()).unwrap();
    assert_eq!(world.get(entity), Some(&Cached { kept: 1, cache: 0 }));
    assert_eq!(world.get::<Glow>(entity).unwrap().0, "");
    assert_eq!(world.resource::<Glow>().unwrap().0, "device");
    assert_eq!(world.resource::<bool>(), Some(&true), "the hook is told to rebuild");
}

#[derive(Clone, Default, Reflect)]
struct Body {
    mass: f32,
}

/// The error of loading a checkpoint with one `Body` into a simulation that `set_up` prepares.
fn refusal(seed: u64, set_up: impl FnOnce(&mut Simulation)) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut saved = Simulation::new(1);
    saved.world.register::<Body>();
    saved.world.spawn((Body { mass: 2.0 },));
    saved.save(&file).unwrap();

    let mut sim = Simulation::new(seed);
    set_up(&mut sim);
    let error = sim.load(&file).err()?.to_string();
    assert!(sim.world.is_empty());
    Some(error.strip_prefix(&format!("{}: ", file.path().display())).unwrap().into())
}

#[test]
fn a_changed_or_missing_type_is_named() {
    #[derive(Clone, Default, Reflect)]
    #[reflect(name = "Body")]
    struct SameSize {
        mass: u32,
    }
    #[derive(Clone, Default, Reflect)]
    #[reflect(former_name = "Body")]
    struct Renamed {
        /// A tooltip and a range change nothing that is stored.
        #[reflect(range = 0.0..=9.0)]
        mass: f32,
    }
    assert_eq!(
        refusal(1, |sim| _ = sim.world.register::<SameSize>()).unwrap(),
        "the fields of `Body` have changed: it was saved as `{ mass: f32 }` and is now `{ mass: u32 }`"
    );
    assert_eq!(
        refusal(1, |_| {}).unwrap(),
        "it holds `Body`, which this program has not registered"
    );
    assert_eq!(refusal(1, |sim| _ = sim.world.register::<Renamed>()), None);
}

#[test]
fn another_seed_other_parameters_or_a_missing_system_are_refused() {
    assert_eq!(refusal(2, |_| {}).unwrap(), "it is of a run with seed 1; this one has seed 2");
    assert_eq!(
        refusal(1, |sim| _ = sim.insert_parameters(Body { mass: 0.5 })).unwrap(),
        "it is of a run with seed 1; this one has seed 1, Body { mass: 0.5 }"
    );

    let file = tempfile::NamedTempFile::new().unwrap();
    let mut sim = herd(1, false);
    sim.save(&file).unwrap();
    sim.schedule = Schedule::new();
    assert!(sim.load(&file).unwrap_err().to_string().contains("which this one lacks"));
}

#[test]
fn an_unregistered_type_stops_a_save_even_after_its_last_entity_is_gone() {
    struct Marker;
    let mut world = World::new();
    let entity = world.spawn((Marker,));
    world.despawn(entity).unwrap();
    assert_eq!(world.image(), Err(SerializationError::Undescribed("Marker".into())));
}
