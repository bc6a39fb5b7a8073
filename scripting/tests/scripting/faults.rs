//! A faulty script gives one message and is disabled, and everything else goes on.

use std::time::Duration;

use filbert::scene::Transform;
use filbert_scripting::ScriptSettings;
use glam::Vec3;

use crate::game::Game;

const SCRIPTS: &str = include_str!("faults.cs");

fn marked_line(class: &str) -> u32 {
    let marker = format!("// {class}");
    (1..).zip(SCRIPTS.lines()).find(|(_, line)| line.ends_with(&marker)).unwrap().0
}

fn impatient_game() -> Game {
    let mut game = Game::new(SCRIPTS);
    let mut settings = ScriptSettings::default();
    settings.loop_limit = Duration::from_millis(500);
    game.world.insert_transient(settings);
    game
}

#[track_caller]
fn assert_contained(mut game: Game, class: &str, cause: &str) {
    let culprit = game.spawn("Culprit", class);
    let bystander = game.spawn("Bystander", "Healthy");
    let log = game.play(4);
    let line = marked_line(class);
    let start = format!("Test.cs:{line}: script {class} on \"Culprit\" is disabled: ");
    assert!(
        matches!(&log[..], [message] if message.starts_with(&start) && message.contains(cause)),
        "expected {start}…{cause}…, but got {log:#?}"
    );
    let [fault] = game.faults() else { panic!("{:?}", game.faults()) };
    assert_eq!(fault.entity, Some(culprit));
    assert_eq!(fault.location.as_ref().unwrap().to_string(), format!("Test.cs:{line}"));
    assert_eq!(game.translation(bystander).x, 4.0);
}

#[test]
fn exceptions() {
    for (class, cause) in [
        ("Throws", "InvalidOperationException: out of biscuits"),
        ("Divides", "DivideByZeroException"),
        ("OutOfRange", "IndexOutOfRangeException"),
        ("Overflows", "OverflowException"),
        ("InConstructor", "FormatException"),
        ("InStatics", "Exception: too early"),
        ("MadeWithNew", "made with 'new'"),
        ("AsyncVoid", "after a wait"),
        ("FromAThread", "only on the engine's thread"),
        ("BadMessage", "Odd"),
        ("FailsAsItGoes", "last words"),
        ("MakesAComponent", "Use AddComponent"),
    ] {
        assert_contained(Game::new(SCRIPTS), class, cause);
    }
}

#[test]
fn null_dereferences_on_any_thread() {
    for class in ["Null", "NullEntity"] {
        let check = || assert_contained(Game::new(SCRIPTS), class, "NullReferenceException");
        check();
        std::thread::scope(|scope| _ = scope.spawn(check));
    }
}

#[test]
fn endless_recursion() {
    for class in [
        "Recurses",
        "RecursiveProperty",
        "RecursiveLambda",
        "RecursiveField",
        "RecursiveRethrow",
        "RecursiveFinally",
        "RecursiveText",
        "RecursiveAsync",
        "RecursiveRecord",
    ] {
        assert_contained(Game::new(SCRIPTS), class, "endless recursion");
    }
}

#[test]
fn scripts_that_create_their_like_as_they_are_created() {
    for class in ["Breeds", "AddsItself"] {
        let mut game = Game::new(SCRIPTS);
        game.spawn("Culprit", class);
        let bystander = game.spawn("Bystander", "Healthy");
        let (log, start) =
            (game.play(4), format!("Test.cs:{}: script {class}", marked_line(class)));
        assert!(
            matches!(&log[..], [one] if one.starts_with(&start) && one.contains("endless recursion")),
            "{log:?}"
        );
        assert_eq!(game.translation(bystander).x, 4.0);
    }
}

#[test]
fn endless_loops() {
    for (class, cause) in [
        ("Loops", "stopped after 0.5 s in what looks like an endless loop"),
        ("LoopsAndCatches", "endless loop"),
        ("Jumps", "endless loop"),
        ("StepsBack", "endless loop"),
        ("ManyPasses", "endless loop"),
        ("Explodes", "without returning"),
        ("Deadlocks", "waiting"),
    ] {
        assert_contained(impatient_game(), class, cause);
    }
}

#[test]
fn a_class_that_hangs_twice_is_not_waited_for_again() {
    let mut game = impatient_game();
    (0..1000).for_each(|_| _ = game.spawn("", "Loops"));
    let log = game.play(2);
    assert!(
        matches!(&log[..], [_, last] if last.ends_with("whole class is now disabled")),
        "{log:?}"
    );
    game.spawn("", "Loops");
    assert_eq!(game.play(1), [""; 0]);
}

#[test]
fn the_time_limit_is_for_each_call_and_not_the_whole_class() {
    let mut game = impatient_game();
    (0..100).for_each(|_| _ = game.spawn("", "Dawdles"));
    assert_eq!(game.play(1), [""; 0]);
}

#[test]
fn the_rest_of_the_class_runs_in_that_same_frame() {
    let mut game = Game::new(SCRIPTS);
    let entities = ["good", "bad", "good", "bad", "good"].map(|name| game.spawn(name, "Sometimes"));
    assert_eq!(game.play(3).len(), 2);
    // A new entity makes the engine list the scripts again, which must not revive any.
    game.spawn("", "Healthy");
    assert_eq!(game.play(2), [""; 0]);
    assert_eq!(entities.map(|entity| game.translation(entity).x), [5.0, 2.0, 5.0, 2.0, 5.0]);
}

#[test]
fn one_bug_on_many_entities_does_not_flood_the_log() {
    let mut game = Game::new(SCRIPTS);
    (0..500).for_each(|_| _ = game.spawn("", "Throws"));
    let log = game.play(2);
    assert_eq!(log[10..], ["script Throws failed there on 490 more entities"]);
    assert_eq!(game.faults().len(), 500);
}

#[test]
fn a_handle_to_a_destroyed_entity_throws() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("Stalker", "Stalker");
    let prey = game.world.spawn((filbert::scene::Name("prey".into()), Transform::default()));
    assert_eq!(game.play(1), ["True"]);
    assert_eq!(game.translation(prey), Vec3::ONE);
    game.world.despawn(prey).unwrap();
    // It takes over the same slot and the same row.
    let heir = game.world.spawn((filbert::scene::Name("heir".into()), Transform::default()));
    assert_eq!(game.play(2)[0], "False");
    let [fault] = game.faults() else { panic!("{:?}", game.faults()) };
    assert!(fault.message.starts_with("EntityDestroyedException"), "{fault}");
    assert_eq!(fault.location.as_ref().unwrap().line, marked_line("Stalker"));
    assert_eq!(game.translation(heir), Vec3::ZERO);
}

#[test]
fn an_entity_with_no_transform_says_so() {
    let mut game = Game::new(SCRIPTS);
    let entity = game.spawn("Ghost", "Healthy");
    game.play(1);
    game.world.remove_one::<Transform>(entity).unwrap();
    assert!(game.play(1)[0].ends_with("The entity \"Ghost\" has no Transform."));
}

#[test]
fn a_fault_on_a_scripts_own_thread_is_reported() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("", "OwnThread");
    let line = marked_line("OwnThread");
    let start = format!("Test.cs:{line}: script OwnThread failed on a thread of its own: NullRef");
    let log = game.play(2);
    assert!(matches!(&log[..], [message] if message.starts_with(&start)), "{log:?}");
}

#[test]
fn a_panic_in_the_engine_does_not_cross_into_dotnet() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("", "UpsetsTheLogger");
    assert_eq!(game.play(1), ["still here"]);
}
