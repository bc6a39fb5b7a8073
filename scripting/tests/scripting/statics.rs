//! Static fields are state, wherever they are declared and however they are reached.

use filbert_scripting::ScriptAssembly;

use crate::game::{Game, take_log};

const SCRIPTS: &str = include_str!("statics.cs");

/// Each kind of static, and what `Changer` logs of it in frames 3, 4 and 5.
const KINDS: [(&str, [&str; 3]); 12] = [
    ("base", ["21", "42", "63"]),
    ("nested", ["1", "2", "3"]),
    ("method", ["1", "2", "3"]),
    ("virtual", ["11", "12", "13"]),
    ("endless", ["11", "12", "13"]),
    ("reflection", ["101", "102", "103"]),
    ("file", ["1", "2", "3"]),
    ("pair", ["1", "2", "3"]),
    ("closure", ["1", "2", "3"]),
    ("lazy", ["1", "2", "3"]),
    ("delegate", ["1", "2", "3"]),
    ("timer", ["300", "400", "500"]),
];

fn step(game: &mut Game) -> (Vec<String>, u64) {
    (game.play(1), game.world.state_hash().unwrap())
}

#[test]
fn a_rewind_brings_back_statics_even_from_before_their_first_use() {
    for (kind, expected) in KINDS {
        let mut game = Game::new(SCRIPTS);
        game.spawn(kind, "Changer");
        game.play(2);
        let (mut snapshots, mut first) = (Vec::new(), Vec::new());
        for line in expected {
            snapshots.push(game.world.snapshot().unwrap());
            assert_eq!(take_log(), [""; 0], "{kind}");
            first.push(step(&mut game));
            assert_eq!(first[first.len() - 1].0, [line], "{kind}");
        }
        for frame in [1, 0, 2, 0, 1] {
            game.world.restore(&snapshots[frame]).unwrap();
            assert_eq!(step(&mut game), first[frame], "{kind} from snapshot {frame}");
        }
    }
}

#[test]
fn a_reload_keeps_statics() {
    for (kind, expected) in KINDS {
        let mut game = Game::new(SCRIPTS);
        game.spawn(kind, "Changer");
        game.play(4);
        game.reload(&format!("{SCRIPTS} class Added {{ }}"));
        assert_eq!(game.play(1), [expected[2]], "{kind}");
    }
}

#[test]
fn a_static_of_a_generic_class_alone_changes_the_hash() {
    let hash = |name: &str| {
        let mut game = Game::new(
            "using Filbert;
            static class Box<T> { public static int Value; }
            class Setter : Entity {
                static void Set<T>(int value) => Box<T>.Value = value;
                void OnCreate() { Set<float>(int.Parse(Name)); Name = \"\"; }
            }",
        );
        game.spawn(name, "Setter");
        step(&mut game).1
    };
    assert_eq!(hash("1"), hash("1"));
    assert_ne!(hash("1"), hash("2"));
}

#[test]
fn initialisers_that_run_again_in_a_fork_leave_the_random_numbers_alone() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("", "Roller");
    game.play(2);
    let scripts = game.world.resource::<ScriptAssembly>().unwrap().clone();
    let mut fork = Game::unlocked(&scripts);
    fork.world = game.world.fork().unwrap();
    fork.world.insert_transient(scripts);
    assert_eq!(step(&mut fork), step(&mut game));
}

#[test]
fn a_read_only_collection_that_cannot_be_captured_is_named() {
    let mut game = Game::new(
        "static class Shared { static readonly System.Collections.Concurrent.ConcurrentQueue<int> s_jobs = []; }",
    );
    game.play(1);
    game.world.snapshot().unwrap();
    let log = take_log();
    assert!(
        matches!(&log[..], [it] if it.starts_with("Shared.s_jobs holds a Concurrent")),
        "{log:?}"
    );
}

#[test]
fn a_chain_that_outlasts_its_frame_goes_on_after_a_restore() {
    let mut game = Game::new(
        "using Filbert;
        class Link : Entity {
            static int s_started;
            void OnStart() { if (++s_started < 600) Spawn(\"\").AddScript<Link>(); else Log.Info(\"done\"); }
        }",
    );
    game.spawn("", "Link");
    assert_eq!(game.play(1), [""; 0]);
    let snapshot = game.world.snapshot().unwrap();
    let first = step(&mut game);
    assert_eq!(first.0, ["done"]);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(step(&mut game), first);
}
