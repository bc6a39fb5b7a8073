//! Saved games and quitting, in a replay and under a rollback.

use filbert::prelude::*;
use filbert::scene::{Effects, StepKind};
use filbert::{Recording, Saves};

use super::*;

/// A project whose square has the script `Hero`.
fn with_hero(code: &str) -> Desk {
    let desk = Desk::new();
    let script = "Scripts: { slots: [{ class: \"Hero\" }] }\n    Sprite:";
    desk.write("game/project.filbert", "filbert project 1\nstart_scene: \"main.scene\"\n");
    desk.write("game/main.scene", SQUARE.replace("Sprite:", script));
    desk.write("game/Hero.cs", code);
    desk
}

#[test]
fn a_replay_reads_what_its_run_read_and_leaves_newer_saves_alone() {
    let desk = with_hero(
        r#"using Filbert;
        public class Hero : Entity {
            void OnUpdate(float delta) {
                Translation = new Vector3(int.Parse(Saves.Read("count") ?? "0"), 0, 0);
                if (Time.Frame == 2) Saves.Write("count", $"{Translation.X + 1}");
            }
            void OnDestroy() { Log.Info("bye"); Saves.Write("count", $"{Translation.X}"); }
        }"#,
    );
    let dotnet = filbert::scripting::Dotnet::find().unwrap();
    let run = |flags: &str| {
        let mut run = desk.run(&format!("game --headless --hash --dump d.json {flags}"));
        run.env(crate::support::DATA_HOME, desk.path("data")).env("DOTNET_ROOT", dotnet.root());
        let printed = exits_with(0, &mut run);
        printed.says(&["bye"]);
        (position(&desk.json("d.json"), "Square").x, printed.hash().to_owned())
    };
    let first = run("--frames 4 --record first.input");
    assert_eq!([first.0, run("--frames 4").0], [1.0, 2.0]);
    assert_eq!(run("--input first.input --record copy.input"), first);
    assert_eq!(run("--input copy.input"), first);
    assert_eq!(run("--frames 4").0, 3.0);
}

#[test]
fn a_replay_of_a_game_that_saves_only_as_it_ends_leaves_newer_saves_alone() {
    let desk = with_hero(
        r#"using Filbert;
        public class Hero : Entity {
            int _frames;
            void OnUpdate(float delta) => _frames++;
            void OnDestroy() { Log.Info($"was [{Saves.Read("p")}]"); Saves.Write("p", $"{_frames}"); }
        }"#,
    );
    let dotnet = filbert::scripting::Dotnet::find().unwrap();
    for (flags, was) in [
        ("--frames 3 --record first.input", "was []"),
        ("--frames 9", "was [3]"),
        ("--input first.input", "was []"),
        ("--frames 1", "was [9]"),
    ] {
        let mut run = desk.run(&format!("game --headless {flags}"));
        run.env(crate::support::DATA_HOME, desk.path("data")).env("DOTNET_ROOT", dotnet.root());
        exits_with(0, &mut run).says(&[was]);
    }
}

#[test]
fn a_game_quits_only_once_that_frame_is_final() {
    let mut app = App::new(&Engine::new(Pool::serial()));
    app.schedule.add(Stage::Update, |input: Res<Input>, mut director: ResMut<Director>| {
        if input.is_down(Key::Q) {
            director.quit();
        }
    });
    Effects::of(&mut app.world).confirm_before(0);
    let start = app.world.snapshot().unwrap();
    for (kind, key) in
        [(StepKind::New, Key::Q), (StepKind::Repeated, Key::W), (StepKind::Repeated, Key::Q)]
    {
        app.world.restore(&start).unwrap();
        app.input(InputEvent::KeyDown(key));
        app.frame_as(kind, Vec::new(), Recording::FRAME).unwrap();
        app.frame(Recording::FRAME).unwrap();
        assert!(!app.is_quitting());
    }
    Effects::of(&mut app.world).confirm_before(1);
    assert!(app.is_quitting());
}

#[test]
fn a_step_that_is_not_final_reads_its_own_changes_and_touches_no_file() {
    let (saves, mut effects) = (Saves::of_game("never final").unwrap(), Effects::default());
    effects.confirm_before(0);
    let mut step = saves.in_step(&mut effects);
    step.write("slot", b"predicted").unwrap();
    assert_eq!(step.read("slot").unwrap().unwrap(), b"predicted");
    step.delete("slot").unwrap();
    assert_eq!(step.read("slot").unwrap(), None);
    assert!(step.write("", b"").is_err() && !saves.folder().exists());
}
