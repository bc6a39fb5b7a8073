//! Menus and tweens, in whole games.

use super::*;
use crate::support::repository;

/// The pause menu of the manual, with more scripts on an entity of their own.
fn game() -> Desk {
    let manual = fs::read_to_string(repository().join("docs/game-ui.md")).unwrap();
    let sample = |kind: &str| {
        let (_, rest) = manual.split_once(&format!("```{kind}")).unwrap();
        rest.split_once("```").unwrap().0.trim_start().to_owned()
    };
    let desk = Desk::new();
    desk.write(filbert::assets::PROJECT_FILE, "filbert project 1\nstart_scene: \"menu.scene\"\n");
    let probe =
        r#"entity 9 { Transform: {}, Sprite: {}, Scripts: { slots: [{ class: "Probe" }] } }"#;
    desk.write("menu.scene", sample("text").replace("\nend", &format!("\n{probe}\nend")));
    desk.write("menu.cs", sample("csharp"));
    desk.write("probe.cs", include_str!("ui.cs"));
    desk
}

#[test]
fn the_manuals_menu_is_clicked_in_a_pause_and_replays_on_any_screen() {
    // The menu is 303 units high and in the middle, so its buttons start at 348 and 420.
    let desk = game();
    desk.write("mouse", "2 move 320 190\n3 press MouseLeft\n4 release MouseLeft\n");
    let flags = ". --headless --frames 90 --hash";
    let mut run = desk.run(&format!("{flags} --size 640x360 --input mouse --record kept"));
    let first = exits_with(0, &mut run);
    let said = Vec::from_iter(first.err.lines().filter_map(|line| Some(line.split_once("> ")?.1)));
    let expected = [
        "250 174 140 28",
        "can't tween \"Sprite.Colour\"",
        "Transform.Scale ended at time scale 0: 2",
        "Transform.Translation.X ended at time scale 1: 3",
        "Game.Health.Points ended at time scale 1: 40",
        "Sprite.Color ended at time scale 1: 0",
    ];
    assert!(said.len() == 6 && said.iter().zip(expected).all(|(a, b)| a.contains(b)), "{said:#?}");

    let mut run = desk.run(&format!("{flags} --size 300x900 --input kept --screenshot s.png"));
    assert_eq!(exits_with(0, &mut run).hash(), first.hash());
    // Without the recorded size, the same pixel misses the button.
    let missed = exits_with(0, &mut desk.run(&format!("{flags} --input mouse")));
    assert!(!missed.err.contains("time scale 1"), "{}", missed.err);

    desk.write("pad", "2 press GamepadDown\n3 press GamepadSouth\n4 release GamepadSouth\n");
    exits_with(
        0,
        &mut desk.run(". --headless --frames 90 --input pad --dump d.json --screenshot s.png"),
    );
    assert_eq!(desk.json("d.json")["frames"], 5);
    // The ring is around the second button, and the first has its own colour again.
    let picture = desk.picture("s.png");
    assert_eq!(picture.get_pixel(496, 448).0, [255; 4]);
    assert_eq!(picture.get_pixel(510, 376).0, [41, 128, 87, 255]);
}

#[test]
fn a_bad_tween_in_a_scene_is_found_by_check_and_dropped_in_play() {
    let desk = Desk::new();
    let entity =
        r#"entity 7 { UiLabel: {}, Tweens: { list: [{ field: "UiNode.alpha", to: [0] }] } }"#;
    desk.write("a.scene", format!("filbert scene 2\n{entity}\nend"));
    let cause = "can't tween \"UiNode.alpha\"";
    exits_with(1, filbert().arg("check").arg(desk.path("a.scene"))).says(&["a.scene:2", cause]);
    let played = exits_with(0, &mut desk.run("a.scene --headless --frames 3"));
    assert_eq!(played.err.matches(&format!("entity 7: {cause}")).count(), 1, "{}", played.err);
}

#[test]
fn scripts_hear_of_one_frames_clicks_in_order_unless_an_earlier_one_disables_the_button() {
    let desk = Desk::new();
    desk.write(filbert::assets::PROJECT_FILE, "filbert project 1\nstart_scene: \"a.scene\"\n");
    let button = |id, name| {
        let parts = r#"UiButton: {}, Scripts: { slots: [{ class: "Once" }] }"#;
        format!(
            "entity {id} {{ Name: \"{name}\", UiNode: {{ anchor: {name}, size: [99, 99] }}, {parts} }}"
        )
    };
    let buttons = [button(1, "TopLeft"), button(2, "TopRight")].join("\n");
    desk.write("a.scene", format!("filbert scene 2\n{buttons}\nend"));
    desk.write(
        "Once.cs",
        r#"using Filbert;
        class Once : Entity
        {
            void OnFocus() => Log.Info("@focus " + Name);
            void OnClick() { Log.Info("@click " + Name); GetComponent<UiButton>().Enabled = false; }
        }"#,
    );
    let click = "3 press MouseLeft\n3 release MouseLeft\n";
    desk.write(
        "mouse",
        format!("filbert input 1\n3 move 1250 9\n{click}{click}3 move 9 9\n{click}"),
    );
    let printed = exits_with(0, &mut desk.run(". --headless --frames 6 --input mouse"));
    let said = Vec::from_iter(printed.err.lines().filter_map(|it| Some(it.split_once('@')?.1)));
    assert_eq!(said, ["focus TopRight", "click TopRight", "focus TopLeft", "click TopLeft"]);
}
