//! Coroutines: their waits, their lifetime, and what snapshots and reloads do to them.

use std::sync::LazyLock;

use filbert::scene::SceneWorld;
use filbert_ecs::Entity;
use filbert_scripting::ScriptAssembly;

use crate::game::{Game, compile};

fn game(name: &str, class: &str) -> (Game, Entity) {
    static SCRIPTS: LazyLock<ScriptAssembly> =
        LazyLock::new(|| compile(include_str!("coroutines.cs")));
    let mut game = Game::with(&SCRIPTS);
    let entity = game.spawn(name, class);
    (game, entity)
}

const WAITS: [&str; 11] = [
    "1 started",
    "2 frame",
    "5 frames",
    "11 seconds",
    "13 steps 1",
    "20 condition",
    "21 0",
    "22 1",
    "22 nested",
    "23 0",
    "24 other False",
];

#[test]
fn each_kind_of_wait_ends_in_its_frame() {
    assert_eq!(game("", "Waits").0.play(30), WAITS);
}

#[test]
fn a_restore_at_any_frame_gives_the_same_future() {
    let (mut game, _) = game("", "Waits");
    let (mut snapshots, mut frames) = (Vec::new(), Vec::new());
    let frame = |game: &mut Game| (game.play(1), game.world.state_hash().unwrap());
    for _ in 0..26 {
        snapshots.push(game.world.snapshot().unwrap());
        frames.push(frame(&mut game));
    }
    for (start, snapshot) in snapshots.iter().enumerate() {
        game.world.restore(snapshot).unwrap();
        let again = Vec::from_iter((start..26).map(|_| frame(&mut game)));
        assert_eq!(again, frames[start..], "from frame {start}");
    }
}

#[test]
fn a_reload_at_any_frame_changes_nothing() {
    let source = include_str!("coroutines.cs");
    let moved =
        source.replace("    int _steps;", "    int _steps, _added;\n    void Added() => _added++;");
    let versions = [compile(&moved), compile(source)];
    let ((mut game, _), mut log) = (game("", "Waits"), Vec::new());
    for frame in 0..26 {
        log.extend(game.play(1));
        game.set_scripts(&versions[frame % 2]);
    }
    assert_eq!(log, WAITS);
}

#[test]
fn waits_stand_still_while_the_script_is_disabled_or_inactive() {
    let expected = |pause: u32| {
        [
            (9.max(6 + pause), "condition"),
            (11 + pause, "frames"),
            (13 + pause, "seconds"),
            (15 + pause, "steps"),
        ]
        .map(|(frame, name)| format!("{frame} {name}"))
    };
    assert_eq!(game("", "Slow").0.play(20), expected(0));
    let switches: [fn(&mut Game, Entity, bool); 2] = [
        |game, entity, is_on| game.slots(entity)[0].enabled = is_on,
        |game, entity, is_on| game.world.set_enabled(entity, is_on).unwrap(),
    ];
    for switch in switches {
        let (mut game, entity) = game("", "Slow");
        game.play(5);
        switch(&mut game, entity, false);
        assert_eq!(game.play(20), [""; 0]);
        switch(&mut game, entity, true);
        assert_eq!(game.play(20), expected(20));
    }
}

#[test]
fn stopping_or_ending_with_the_script_runs_finally_blocks() {
    let expected = [
        "2 stopped itself",
        "3 True",
        "3 first ended",
        "3 False False",
        "4 inner ended",
        "4 outer ended",
        "6 destroyed",
        "6 last ended",
    ];
    assert_eq!(game("", "Stops").0.play(10), expected);
}

#[test]
fn a_failure_is_reported_and_stops_only_its_script() {
    for (name, message) in [
        ("throws", "thrown"),
        ("yields", "The coroutine Run can't wait for a Single."),
        ("starts", "start or stop one another without end"),
        ("nests", "nested over 1000 deep"),
    ] {
        let (mut game, entity) = game(name, "Fails");
        game.spawn("", "Waits");
        let log = game.play(30);
        let [fault] = game.faults() else { panic!("{name}: {log:?}") };
        assert!(fault.message.contains(message) && fault.entity == Some(entity), "{fault}");
        assert!(log.contains(&"1 update".into()) && !log.contains(&"2 update".into()));
        assert_eq!(log.last().unwrap(), WAITS[10]);
        if name == "throws" {
            let mut lines = include_str!("coroutines.cs").lines();
            let line = lines.position(|line| line.contains("\"thrown\"")).unwrap() + 1;
            assert_eq!(fault.location.as_ref().unwrap().line as usize, line);
        }
    }
}

#[test]
fn waiting_and_resuming_allocate_nothing() {
    assert_eq!(game("", "Thrifty").0.play(100), ["100 0"]);
}

#[test]
fn csharp_is_asked_to_resume_coroutines_only_while_there_are_some() {
    let (mut game, _) = game("", "Waits");
    let mut is_asking_after = |frames| {
        game.play(frames);
        game.world.image().unwrap().types.iter().any(|it| it.name == "ScriptCoroutines")
    };
    assert_eq!([0, 5, 30].map(&mut is_asking_after), [false, true, false]);
}

fn with_body(body: &str) -> String {
    format!(
        "using System.Collections; using Filbert;
        public class Edited : Entity {{
            void OnStart() => StartCoroutine(Run());
            IEnumerator Run() {{ {body} }}
        }}"
    )
}

#[test]
fn an_edit_that_keeps_the_yields_and_variables_takes_effect_in_place() {
    let body = "for (int i = 0; ; i++) { yield return null; Log.Info(i); }";
    let mut game = Game::new(&with_body(body));
    game.spawn("", "Edited");
    assert_eq!(game.play(3), ["0", "1"]);
    game.reload(&with_body(&body.replace("Log.Info(i);", "int ten = i * 10; Log.Info(ten);")));
    assert_eq!(game.play(2), ["20", "30"]);
}

#[test]
fn any_other_edit_ends_the_coroutine_with_a_warning() {
    let (declare, wait, read) =
        ("var text = $\"{Time.Frame}\";", "yield return null;", "Log.Info(text.Length);");
    let before = compile(&with_body(&[wait, declare, wait, read].concat()));
    for edited in [
        [wait, wait, declare, wait, read].concat(),
        [declare, wait, wait, read].concat(),
        [wait, declare, wait, read, "Log.Info(Name);"].concat(),
    ] {
        let mut game = Game::with(&before);
        game.spawn("", "Edited");
        game.play(1);
        game.reload(&with_body(&edited));
        let warning =
            "a coroutine of Edited has ended, since the yields or variables of Run have changed";
        assert_eq!(game.play(5), [warning], "{edited}");
        assert_eq!(game.faults(), []);
    }
}

#[test]
fn a_games_own_names_win() {
    let mut game = Game::new(
        r#"using System.Collections; using Filbert;
        public class WaitFor { public override string ToString() => "own"; }
        public class Old : Entity {
            void OnStart() => StartCoroutine(Run());
            void StartCoroutine(IEnumerator routine) { while (routine.MoveNext()) Log.Info(routine.Current); }
            IEnumerator Run() { yield return new WaitFor(); }
        }"#,
    );
    game.spawn("", "Old");
    assert_eq!(game.play(2), ["own"]);
}

#[test]
fn a_failed_scripts_other_coroutines_go_on_after_a_reload() {
    let source = r#"using System.Collections; using Filbert;
        public class Mended : Entity {
            void OnStart() => StartCoroutine(Run());
            void OnUpdate(float delta) { if (Time.Frame == 2) throw new System.Exception(); }
            IEnumerator Run() { yield return WaitFor.Frames(3); Log.Info(Time.Frame); }
        }"#;
    let mut game = Game::new(source);
    game.spawn("", "Mended");
    game.play(10);
    game.reload(&source.replace("== 2", "== 0"));
    assert_eq!(game.play(5), ["12"]);
}

#[test]
fn a_script_that_starts_again_after_a_reload_has_its_coroutine_once() {
    let source = r#"using System.Collections; using Filbert;
        public class Mended : Entity {
            void OnStart() { StartCoroutine(Run()); if (Time.Frame == 1) throw new System.Exception(); }
            IEnumerator Run() { yield return null; Log.Info(Time.Frame); }
        }"#;
    let mut game = Game::new(source);
    game.spawn("", "Mended");
    game.play(3);
    game.reload(&source.replace("== 1", "== 0"));
    assert_eq!(game.play(5), ["5"]);
}

#[test]
fn a_games_own_extension_method_of_the_same_name_is_still_called() {
    let mut game = Game::new(
        "using System.Collections; using Filbert;
        static class Runner {
            public static int StartCoroutine(this Entity entity, IEnumerator steps) => steps.MoveNext() ? 7 : 0;
            public static void StopAllCoroutines(this Entity entity) => Log.Info(entity.Name); }
        class A : Entity {
            IEnumerator Steps() { yield return 0.5f; }
            void OnCreate() { int id = this.StartCoroutine(Steps()); Log.Info(id); this.StopAllCoroutines(); } }",
    );
    game.spawn("own", "A");
    assert_eq!(game.play(2), ["7", "own"]);
}

#[test]
fn a_nested_iterator_runs_if_it_is_declared_as_a_sequence() {
    let mut game = Game::new(
        r#"using System.Collections; using System.Collections.Generic; using Filbert;
        public class Nester : Entity {
            void OnStart() => StartCoroutine(Run());
            IEnumerator Run() { yield return Plain(2); yield return Typed(); Log.Info($"end {Time.Frame}"); }
            IEnumerable Plain(int frames) { yield return WaitFor.Frames(frames); Log.Info($"plain {Time.Frame}"); }
            IEnumerable<WaitFor> Typed() { yield return WaitFor.Frames(3); }
        }"#,
    );
    game.spawn("", "Nester");
    assert_eq!(game.play(2), [""; 0]);
    let snapshot = game.world.snapshot().unwrap();
    for _ in 0..2 {
        assert_eq!(game.play(8), ["plain 3", "end 6"]);
        game.world.restore(&snapshot).unwrap();
    }
}
