//! The play's seed and the player's language, and C# that gives the same results in each process.

use super::*;

/// A project whose one script runs these statements when it is created.
fn project(statements: &str) -> Desk {
    let desk = Desk::new();
    desk.write("project.filbert", "filbert project 1\nstart_scene: \"main.scene\"");
    desk.write(
        "main.scene",
        "filbert scene 1 entity 1 { Transform: {}, Camera: {}, Scripts: { slots: [{ class: \"S\" }] } } end",
    );
    desk.write(
        "S.cs",
        format!(
            "using System; using System.Globalization; using System.Linq; using Filbert;
            record Item(string Name); record struct Pair(string Name); struct Cell {{ public int X; }}
            class S : Entity {{
                Vector3 _place = Vector3.One; Transform _pose = new(); Matrix4[] _views = [default];
                static void Say(object value) => Log.Info($\"@{{value}}\");
                void OnCreate() {{ {statements} }}
            }}"
        ),
    );
    desk
}

fn said(command: &mut Command) -> Vec<String> {
    let printed = exits_with(0, command);
    printed.err.lines().filter_map(|line| Some(line.split_once('@')?.1.to_owned())).collect()
}

const DRAW: &str = "Say((Rng.Value(), new Random().Next(), Guid.NewGuid()));";

#[test]
fn the_seed_is_the_flags_or_else_the_recordings_or_else_zero() {
    let desk = project(DRAW);
    let draw = |flags: &str| said(&mut desk.run(&format!(". --headless --frames 1 {flags}")));
    let (zero, seven) = (draw("--record zero.input"), draw("--seed 7 --record seven.input"));
    assert_ne!(zero, seven);
    let text = |name| fs::read_to_string(desk.path(name)).unwrap();
    assert!(text("zero.input").starts_with("filbert input 1\n"));
    assert!(text("seven.input").starts_with("filbert input 3\n0 seed 7\n"));

    assert_eq!(draw("--input seven.input"), seven);
    assert_eq!(draw("--input zero.input"), zero);
    assert_eq!(draw("--input zero.input --seed 7"), seven);
    assert_eq!(draw("--input seven.input --seed 0"), zero);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Xvfb")]
fn a_window_gets_a_fresh_seed_and_records_it() {
    let (desk, screen) = (project(DRAW), crate::support::Xvfb::start());
    let draw = |flags: &str| {
        let mut command = desk.run(&format!(". --frames 1 --size 64x64 {flags}"));
        said(command.env("DISPLAY", screen.display()))
    };
    let first = draw("--record first.input");
    assert_ne!(first, draw(""));
    assert_eq!(first, draw("--input first.input"));
}

#[test]
fn a_player_takes_the_seed_of_its_replay() {
    use filbert::{App, Engine, Player, Recording, jobs::Pool};

    let mut player = Player::new(App::new(&Engine::new(Pool::serial())));
    player.replay.insert(Recording::default()).set_seed(9);
    player.recording = Some(Recording::default());
    player.frame(Recording::FRAME).unwrap();
    assert_eq!((player.app.seed(), player.recording.unwrap().seed()), (9, 9));
}

#[test]
fn hash_codes_are_the_same_in_every_process() {
    let desk = project(
        r#"object[] keys = ["level", (3, 4), Tuple.Create("a", 1), new Item("a"), new Pair("a"),
            new Cell { X = 1 }, new { Name = "a" }, new Vector2(1, 2), new System.Numerics.Vector2(1, 2)];
        foreach (object key in keys) Say(key.GetHashCode());
        Say(HashCode.Combine(3, "a"));
        Say(StringComparer.OrdinalIgnoreCase.GetHashCode("Level"));"#,
    );
    // The first run also compiles the scripts, and the others find them in the cache.
    let [first, second, third] = [(); 3].map(|()| said(&mut desk.run(". --headless --frames 1")));
    assert_eq!((first.len(), &first, &first), (11, &second, &third));
}

#[test]
fn the_default_culture_ignores_the_machine_and_a_named_one_is_never_faked() {
    let desk = project(
        r#"Say($"{1.5} [{CultureInfo.CurrentCulture}] {string.Concat(new[] { "a", "B" }.Order())}");
        try { Say(double.Parse("1,5", new CultureInfo("de-DE"))); }
        catch (CultureNotFoundException) { Say("refused"); }"#,
    );
    let mut command = desk.run(". --headless --frames 1");
    assert_eq!(said(command.env("LC_ALL", "de_DE.UTF-8")), ["1.5 [] Ba", "refused"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_language_is_recorded_input() {
    let desk = project("Say(Application.Language);");
    let language = |locale: &str, flags: &str| {
        let mut command = desk.run(&format!(". --headless --frames 1 {flags}"));
        said(command.env_remove("LANGUAGE").env("LC_ALL", locale))
    };
    assert_eq!(language("de_DE.UTF-8", "--record play.input"), ["de-DE"]);
    assert_eq!(language("C.UTF-8", ""), ["en"]);
    assert_eq!(language("fr_FR.UTF-8", "--input play.input"), ["de-DE"]);
}

#[test]
fn a_game_that_uses_no_json_does_not_load_the_library() {
    let desk = project(
        r#"_place = (Quaternion.FromEuler(_place) * this.Forward).Normalized;
        _ = (_pose.Matrix, _views.Length); }
        void OnDestroy() {
            Say(AppDomain.CurrentDomain.GetAssemblies().Any(it => it.GetName().Name == "System.Text.Json"));"#,
    );
    // The hash captures the script's fields. The second run doesn't load the compiler.
    let [_, cached] = [(); 2].map(|()| said(&mut desk.run(". --headless --frames 1 --hash")));
    assert_eq!(cached, ["False"]);
}
