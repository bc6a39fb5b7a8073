//! Running scripts are part of a world's snapshots and hash.

use filbert::scene::{Effects, Name, StepKind, Transform};
use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scripting::ScriptAssembly;
use glam::Vec3;

use crate::game::{Game, take_log};

const SCRIPTS: &str = include_str!("snapshots.cs");

fn hoarders() -> (Game, [Entity; 3]) {
    let mut game = Game::new(SCRIPTS);
    game.world.spawn((Name("post".into()), Transform::default()));
    let entities = ["a", "b", "c"].map(|name| game.spawn(name, "Hoarder"));
    (game, entities)
}

fn hash(game: &Game) -> u64 {
    game.world.state_hash().unwrap()
}

/// Plays some frames, and returns the hash after each one.
fn hashes(game: &mut Game, frames: usize) -> Vec<u64> {
    let frame = |_| {
        assert_eq!(game.play(1), [""; 0]);
        hash(game)
    };
    (0..frames).map(frame).collect()
}

#[test]
fn a_restored_scene_runs_on_exactly_as_it_did() {
    let (mut game, entities) = hoarders();
    assert_eq!(game.play(20), ["created"; 3]);
    let (snapshot, before) = (game.world.snapshot().unwrap(), hash(&game));
    let first = hashes(&mut game, 30);
    let places = entities.map(|entity| game.translation(entity));
    for _ in 0..2 {
        game.world.restore(&snapshot).unwrap();
        assert_eq!(hash(&game), before);
        assert_eq!(hashes(&mut game, 30), first);
    }

    // Capturing did not change the game either.
    let (mut unwatched, entities) = hoarders();
    unwatched.play(50);
    assert_eq!(entities.map(|entity| unwatched.translation(entity)), places);
    assert_eq!(Some(&hash(&unwatched)), first.last());
}

#[test]
fn a_fork_runs_on_exactly_and_by_itself() {
    let (mut game, _) = hoarders();
    game.play(10);
    let scripts = game.world.resource::<ScriptAssembly>().unwrap().clone();
    let mut fork = Game::unlocked(&scripts);
    fork.world = game.world.fork().unwrap();
    fork.world.insert_transient(scripts);
    assert_eq!(hashes(&mut fork, 10), hashes(&mut game, 10));
}

#[test]
fn a_restore_undoes_creation_and_destruction_without_calling_anything() {
    let (mut game, [a, b, _]) = hoarders();
    game.play(5);
    // These wait for the next frame, and must do so again after the restore.
    game.world.despawn(b).unwrap();
    game.spawn("late", "Hoarder");
    game.slots(a)[0].set_field("Speed", Value::F32(50.0));
    let snapshot = game.world.snapshot().unwrap();
    let run = |game: &mut Game| (game.play(5), hash(game));
    let first = run(&mut game);
    assert_eq!(first.0, ["destroyed after hearing 120", "created"]);

    game.world.despawn(a).unwrap();
    game.spawn("later", "Hoarder");
    game.play(1);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(run(&mut game), first);
}

#[test]
fn a_snapshot_from_before_the_first_frame_starts_scripts_afresh() {
    let (mut game, _) = hoarders();
    let snapshot = game.world.snapshot().unwrap();
    let first = (game.play(5), hash(&game));
    game.world.restore(&snapshot).unwrap();
    assert_eq!((game.play(5), hash(&game)), first);
}

#[test]
fn a_private_field_alone_changes_the_hash() {
    let hash_after = |name: &str| {
        let mut game = Game::new(SCRIPTS);
        let entity = game.spawn(name, "Secretive");
        game.play(2);
        game.world.insert(entity, (Name(String::new()),)).unwrap();
        hash(&game)
    };
    assert_eq!(hash_after("idle"), hash_after("lazy"));
    assert_ne!(hash_after("idle"), hash_after("counts"));
}

#[test]
fn a_long_chain_of_objects_does_not_overflow_the_stack() {
    let mut game = Game::new(SCRIPTS);
    let entity = game.spawn("", "Chained");
    game.play(1);
    let snapshot = game.world.snapshot().unwrap();
    game.play(2);
    game.world.restore(&snapshot).unwrap();
    game.play(1);
    assert_eq!(game.translation(entity).x, 400_000.0);
}

#[test]
fn what_cannot_be_captured_is_named_once_and_left_as_it_is() {
    let mut game = Game::new(SCRIPTS);
    let entity = game.spawn("", "Outsider");
    game.play(1);
    let [snapshot, _] = [(); 2].map(|()| game.world.snapshot().unwrap());
    let log = take_log();
    assert!(
        matches!(&log[..], [it] if it.starts_with("Outsider._file holds a MemoryStream")),
        "{log:?}"
    );
    game.play(2);
    game.world.restore(&snapshot).unwrap();
    game.play(1);
    assert_eq!(game.translation(entity), Vec3::new(4.0, 4.0, 0.0));

    // An object that has to be made again gets them from its constructor.
    game.world.despawn(entity).unwrap();
    game.play(1);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(game.play(1), [""; 0]);
    assert_eq!(game.translation(entity), Vec3::new(1.0, 1.0, 0.0));
}

#[test]
fn a_script_that_failed_runs_again_only_from_before_its_fault() {
    let mut game = Game::new(SCRIPTS);
    let entity = game.spawn("", "Doomed");
    game.play(1);
    let before = game.world.snapshot().unwrap();
    assert_eq!(game.play(3).len(), 1);
    let after = game.world.snapshot().unwrap();

    game.world.restore(&before).unwrap();
    assert_eq!((game.play(1).len(), game.faults().len()), (0, 0));
    assert_eq!(game.translation(entity).x, 9.0);
    game.world.restore(&after).unwrap();
    assert_eq!((game.play(2).len(), game.faults().len()), (0, 1));
    assert_eq!(game.translation(entity).x, 9.0);
}

#[test]
fn a_step_that_is_run_again_logs_nothing() {
    let mut game = Game::new(
        "using System; using Filbert;
        class Chatty : Entity {
            [System] static void Count(Span<Transform> all) => Log.Warning(\"system\");
            void OnUpdate(float delta) { Console.WriteLine(\"script\"); if (Time.Frame == 2) throw new Exception(); }
        }",
    );
    game.spawn("", "Chatty");
    game.play(1);
    let snapshot = game.world.snapshot().unwrap();
    for (kind, lines) in [(StepKind::New, 3), (StepKind::Repeated, 0), (StepKind::New, 3)] {
        game.world.restore(&snapshot).unwrap();
        Effects::of(&mut game.world).begin_step(1, kind, Vec::new());
        assert_eq!((game.play(1).len(), game.faults().len()), (lines, 1));
    }
}
