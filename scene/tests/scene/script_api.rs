//! The registry of script functions, and callbacks, with a stand-in for the host.

use std::panic::catch_unwind;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Value;
use filbert_scene::Scripts;
use filbert_scene::script_api::{Callback, Callbacks, Failure, ScriptApi};

use crate::rig::scripts::{call, record_callbacks, take_callbacks, targets};

fn double(_: &mut World, number: u32) -> u32 {
    number * 2
}

#[test]
fn a_fork_has_its_worlds_functions_and_adds_its_own_separately() {
    let mut world = World::new();
    ScriptApi::of(&mut world).add("Maths.Double(number)", "Doubles.", double);
    let mut fork = world.fork().unwrap();
    assert_eq!(call(&mut fork, "Maths.Double/1").with(4_u32).get::<u32>(), 8);

    ScriptApi::of(&mut fork).add("Maths.Twice(number)", "Doubles.", double);
    let mut second = fork.fork().unwrap();
    assert_eq!(call(&mut second, "Maths.Twice/1").with(5_u32).get::<u32>(), 10);
    let refusal = call(&mut world, "Maths.Twice/1").with(5_u32).refusal();
    assert_eq!(refusal, "Maths.Twice is not available in this world");
}

#[test]
fn a_destroyed_entity_is_refused_before_the_function_runs() {
    let mut world = World::new();
    let entity = world.spawn(());
    let destroy = |world: &mut World, entity: Entity| world.despawn(entity).unwrap();
    ScriptApi::of(&mut world).add("Entity.Destroy(this)", "Destroys it.", destroy);
    call(&mut world, "Entity.Destroy/0").with(entity).run();
    let again = call(&mut world, "Entity.Destroy/0").with(entity).send();
    assert!(matches!(again, Err(Failure::Destroyed)), "{again:?}");
}

#[test]
fn callbacks_reach_the_handler_once_in_order_for_entities_with_scripts() {
    let mut world = World::new();
    record_callbacks(&mut world);
    let (scripted, plain) = (world.spawn((Scripts::default(),)), world.spawn(()));
    let mut callbacks = Callbacks::default();
    callbacks.add_with(&world, scripted, "OnHit", &plain);
    callbacks.add_with(&world, plain, "OnHit", &scripted);
    callbacks.add(&world, plain, "OnWake");
    callbacks.add(&world, scripted, "OnWake");
    callbacks.run(&mut world);
    callbacks.run(&mut world);

    let received = take_callbacks(&mut world);
    assert_eq!(targets(&received), [(scripted, "OnHit"), (scripted, "OnWake")]);
    assert_eq!(received[0].argument::<Entity>(), plain);
    assert!(received[1].argument_type.is_empty() && received[1].argument.is_empty());
}

#[test]
fn callbacks_with_no_handler_are_dropped_and_not_kept_for_a_later_one() {
    let mut world = World::new();
    let entity = world.spawn((Scripts::default(),));
    let mut callbacks = Callbacks::default();
    callbacks.add(&world, entity, "OnEarly");
    callbacks.run(&mut world);

    record_callbacks(&mut world);
    callbacks.add(&world, entity, "OnLate");
    callbacks.run(&mut world);
    assert_eq!(targets(&take_callbacks(&mut world)), [(entity, "OnLate")]);
}

const ON_WAKE: Callback = Callback::new("OnWake", "Called at dawn.");
const ON_HIT: Callback<Entity> = Callback::with_argument("OnHit", "by", "Called when it is hit.");

#[test]
fn a_typed_callback_is_sent_as_one_that_is_called_by_name() {
    let mut world = World::new();
    record_callbacks(&mut world);
    let (scripted, plain) = (world.spawn((Scripts::default(),)), world.spawn(()));
    let mut callbacks = Callbacks::default();
    callbacks.queue_with(&world, scripted, ON_HIT, &plain);
    callbacks.queue(&world, scripted, ON_WAKE);
    callbacks.run(&mut world);

    let received = take_callbacks(&mut world);
    assert_eq!(targets(&received), [(scripted, "OnHit"), (scripted, "OnWake")]);
    assert_eq!(received[0].argument::<Entity>(), plain);
    assert!(received[1].argument_type.is_empty() && received[1].argument.is_empty());
}

#[test]
fn a_callback_replaces_only_one_with_its_name_and_argument_type() {
    let mut api = ScriptApi::default();
    api.add_callback(ON_HIT).add_callback(ON_WAKE);
    api.add_callback(Callback::<Entity>::with_argument("OnHit", "attacker", ""));
    api.add_callback(Callback::<String>::with_argument("OnHit", "weapon", ""));
    let listed = api.callbacks().iter();
    let listed = listed.map(|it| (&*it.name, it.parameter.as_ref().map(|it| &*it.name)));
    let expected = [("OnWake", None), ("OnHit", Some("attacker")), ("OnHit", Some("weapon"))];
    assert_eq!(Vec::from_iter(listed), expected);
}

#[test]
fn declaring_a_callback_that_no_script_could_receive_says_why() {
    #[derive(Clone, Default, Reflect)]
    struct Title(String);

    #[derive(Clone, Default, Reflect)]
    enum Side {
        #[default]
        Left,
    }

    #[derive(Clone, Default, Reflect)]
    struct Note {
        text: Value,
    }

    fn refusal<T: Reflect>(name: &'static str, argument: &'static str) -> String {
        let callback = Callback::<T>::with_argument(name, argument, "");
        let panic = catch_unwind(|| _ = ScriptApi::default().add_callback(callback));
        *panic.unwrap_err().downcast().unwrap()
    }

    for (message, expected) in [
        (refusal::<Entity>("OnHit(by)", "by"), "`OnHit(by)` is not a name"),
        (refusal::<Entity>("OnHit", "Entity by"), "`Entity by` is not a name"),
        (refusal::<u32>("OnScore", "points"), "can't receive a `u32`"),
        (refusal::<Title>("OnNamed", "title"), "can't receive a `Title`"),
        (refusal::<Side>("OnTurn", "side"), "can't receive a `Side`"),
        (refusal::<Note>("OnNote", "note"), "`Note` holds a `Value`"),
    ] {
        assert!(message.contains(expected), "{message}");
    }
}
