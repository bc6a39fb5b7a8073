//! Actions, gamepads, sound and saved games, from C#.

use super::*;

const PROJECT: &str = r#"filbert project 1
name: "A/B"
start_scene: "main.scene"
actions: [
    { name: "jump", controls: [Key(Space), Gamepad(South)] },
    { name: "walk", controls: [Key(D), Gamepad(LeftStickRight)], opposite: [Gamepad(LeftStickLeft)] },
]
"#;

fn game(members: &str) -> Desk {
    let desk = Desk::new();
    let script = "Scripts: { slots: [{ class: \"Hero\" }] }\n    Sprite:";
    desk.write("game/project.filbert", PROJECT);
    desk.write("game/main.scene", SQUARE.replace("Sprite:", script));
    desk.write(
        "game/Hero.cs",
        format!("using Filbert; public class Hero : Entity {{ {members} }}"),
    );
    desk
}

#[test]
fn scripts_read_actions_and_a_recording_of_a_gamepad_replays_exactly() {
    let desk = game(
        "void OnFixedUpdate(float step)
        {
            Translation += new Vector3(Actions.Value(\"walk\"), Actions.WasPressed(\"jump\") ? 1 : 0, 0);
            if (Gamepad.WasPressed(GamepadButton.Start)) Actions.Bind(\"jump\", \"J, MouseLeft\");
            if (Gamepad.Axis(GamepadAxis.RightTrigger) > 0) Translation += new Vector3(0, 0, 1);
        }",
    );
    // Frame 1 has no fixed step and frame 2 has three, so there are ten steps in nine frames.
    desk.write(
        "moves.input",
        "0 axis LeftX -0.25\n1 seconds 0\n1 press GamepadSouth\n1 release GamepadSouth\n\
         2 seconds 0.05\n3 axis LeftX 0\n3 press D\n4 press GamepadStart\n5 press Space\n\
         6 press J\n7 axis RightTrigger 0.1\n9 end",
    );
    let words = "game --headless --hash --input";
    let first = exits_with(
        0,
        &mut desk.run(&format!("{words} moves.input --record r.input --dump d.json")),
    );
    assert_eq!(position(&desk.json("d.json"), "Square"), Vec3::new(-1.0 + 6.0, 2.0, 2.0));
    let again = exits_with(0, &mut desk.run(&format!("{words} r.input --threads 3")));
    assert_eq!(first.hash(), again.hash());
}

#[test]
fn an_unknown_action_is_named() {
    let desk = game("void OnUpdate(float delta) => Actions.IsDown(\"jmup\");");
    let printed = exits_with(1, &mut desk.run("game --headless --frames 2"));
    printed.says(&["Hero.cs", "no action called \"jmup\"; they have jump, walk."]);
}

#[test]
fn bad_bindings_and_volumes_throw_and_others_are_kept_in_range() {
    let desk = game(
        r#"void Try(System.Action act)
        {
            try { act(); } catch (System.InvalidOperationException error) { Log.Info(error.Message); }
        }
        void OnUpdate(float delta)
        {
            Try(() => Actions.Bind("", "W"));
            Try(() => Actions.Bind("jump", "W Space"));
            Audio.SetVolume(VolumeGroup.Music, -0.1f);
            Try(() => Audio.SetVolume(VolumeGroup.Music, float.NaN));
            Log.Info($"volume {Audio.GetVolume(VolumeGroup.Music)}, trigger {Gamepad.Axis(GamepadAxis.LeftTrigger)}");
        }"#,
    );
    desk.write("pull.input", "0 axis LeftTrigger -1");
    exits_with(0, &mut desk.run("game --headless --frames 1 --input pull.input")).says(&[
        "An action needs a name.",
        "called \"W Space\"; a list is like",
        "A volume can't be NaN.",
        "volume 0, trigger 0",
    ]);
}

#[test]
fn check_finds_actions_that_no_script_could_use() {
    let desk = game("");
    let more = "actions: [{ name: \"walk\" }, { controls: [Key(A)] },";
    desk.write("game/project.filbert", PROJECT.replace("actions: [", more));
    let mut check = filbert();
    exits_with(1, check.arg("check").arg(desk.path("game"))).says(&[
        "project.filbert: actions[1]: it has no name",
        "project.filbert: actions[3]: it replaces an earlier \"walk\"",
    ]);
}

#[test]
fn a_saved_game_outlasts_its_run() {
    let desk = game(
        "void OnStart()
        {
            var runs = int.Parse(Saves.Read(\"../runs\") ?? \"0\") + 1;
            Translation = new Vector3(runs, 0, 0);
            if (runs < 2) Saves.Write(\"../runs\", runs.ToString());
            else Saves.Delete(\"../runs\");
        }",
    );
    for runs in [1.0, 2.0, 1.0] {
        let mut run = desk.run("game --headless --frames 1 --dump d.json");
        // .NET may have been installed under the real data folder.
        let dotnet = filbert::scripting::Dotnet::find().unwrap();
        exits_with(
            0,
            run.env(crate::support::DATA_HOME, desk.path("data")).env("DOTNET_ROOT", dotnet.root()),
        );
        assert_eq!(position(&desk.json("d.json"), "Square").x, runs);
    }
    assert_eq!(
        files_under(&desk.path("data/filbert/saves")),
        [desk.path("data/filbert/saves/A%2FB/%2E.%2Fruns")]
    );
}
