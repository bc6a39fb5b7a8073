//! The platformer sample can be won, and its player moves as its fields say.

use super::*;

#[track_caller]
fn label<'a>(dump: &'a Json, name: &str) -> &'a str {
    entity(dump, name)["components"]["UiLabel"]["text"].as_str().unwrap()
}

#[test]
fn its_playthrough_wins_with_the_same_hash_at_any_thread_count() {
    let desk = Desk::with_sample("platformer");
    assert_eq!(exits_with(0, filbert().arg("check").arg(desk.path(""))).err, "");
    let play = |flags: &str| {
        let words = format!(". --headless --input playthrough.input --hash {flags}");
        let printed = exits_with(0, &mut desk.run(&words));
        assert_eq!(printed.err, "");
        printed.hash().to_owned()
    };
    let serial = play("--threads 1 --dump end.json");
    assert_eq!(play("--threads 2"), serial);
    assert_eq!(play("--threads 7"), serial);

    // Each level adds its coins to the total as it starts, and its goal is worth 500.
    let coins_in = |level: &str| {
        let scene = fs::read_to_string(desk.path(&format!("scenes/{level}.scene"))).unwrap();
        scene.matches("prefabs/coin.prefab").count()
    };
    let end = desk.json("end.json");
    let (taken, offered) = label(&end, "Final coins").split_once(" of ").unwrap();
    assert_eq!(offered, (coins_in("level1") + coins_in("level2")).to_string());
    let (score, taken): (u32, u32) =
        (label(&end, "Final score").parse().unwrap(), taken.parse().unwrap());
    let for_enemies = score - 2 * 500 - 10 * taken;
    assert!(taken > 0 && for_enemies > 0 && for_enemies.is_multiple_of(50), "{score}, {taken}");
    assert_eq!(label(&end, "Final falls"), "0");
}

#[test]
fn pausing_holds_the_player_and_its_menu_resumes_or_gives_up() {
    let desk = Desk::with_sample("platformer");
    let after = |input: &str| {
        desk.write("keys", format!("0 press D\n20 press Escape\n21 release Escape\n{input}"));
        let words = "scenes/level1.scene --headless --input keys --dump end.json";
        exits_with(0, &mut desk.run(words));
        desk.json("end.json")
    };
    let x = |input| position(&after(input), "Player").x;
    let held = x("25 end");
    assert_eq!(x("90 end"), held);
    // The button that clicks is also the one that jumps.
    let resumed =
        position(&after("60 press GamepadSouth\n62 release GamepadSouth\n75 end"), "Player");
    assert!(resumed.x > held + 1.0 && (resumed.y - 4.0).abs() < 0.01, "{resumed}");
    let title = after("40 press Down\n42 release Down\n50 press Enter\n52 release Enter\n120 end");
    assert_eq!(label(&title, "Play"), "Play");
}

/// The player's place after each frame. It starts 2 units from the end of a ledge at height 10.
fn path(input: &str, entities: &str) -> Vec<Vec3> {
    let desk = Desk::with_sample("platformer");
    desk.write("keys", input);
    desk.write(
        "Tracker.cs",
        r#"class Tracker : Filbert.Entity {
            void OnLateUpdate(float delta) => Filbert.Log.Info($"> [{WorldPosition.X}, {WorldPosition.Y}, 0]");
        }"#,
    );
    let scene = format!(
        r#"filbert scene 2
        entity 1 from asset("prefabs/player.prefab") {{ Transform: {{ translation: [-2, 10, 0] }} }}
        entity 2 parent 1 {{ Transform: {{}}, Scripts: {{ slots: [{{ class: "Tracker" }}] }} }}
        entity 3 {{
            Transform: {{ translation: [-5, 9, 0], scale: [10, 2, 1] }}, RigidBody: {{}}, BoxCollider: {{}}
        }}
        {entities}
        end"#
    );
    desk.write("arena.scene", scene);
    let printed = exits_with(0, &mut desk.run("arena.scene --headless --input keys"));
    let places = printed.err.lines().filter_map(|line| Some(line.split_once("> ")?.1));
    places.map(|place| serde_json::from_str::<[f32; 3]>(place).unwrap().into()).collect()
}

/// How far above the ledge the player gets.
fn peak(path: &[Vec3]) -> f32 {
    path.iter().map(|place| place.y - 10.0).fold(f32::MIN, f32::max)
}

/// The player's `JumpHeight`, less what whole steps lose: half a step at the take-off speed.
const FULL_JUMP: f32 = 3.4 - 0.5 / 60.0 * (2.0 * 3.4 / 0.38);

#[test]
fn a_jump_is_as_high_as_the_button_is_held() {
    let held = |frames: u32| {
        peak(&path(&format!("10 press Space\n{} release Space\n60 end", 10 + frames), ""))
    };
    let (tap, half, full) = (held(1), held(8), held(40));
    assert!((full - FULL_JUMP).abs() < 0.03, "{full}");
    assert!(1.0 < tap && tap < 1.4 && tap + 0.5 < half && half < full - 0.5, "{tap}, {half}");
}

#[test]
fn a_jump_works_just_after_a_ledge_and_just_before_a_landing() {
    let walk = path("0 press D\n40 end", "");
    let off = walk.iter().position(|place| place.x > 0.29).unwrap();
    let late =
        |frames| peak(&path(&format!("0 press D\n{} press Space\n70 end", off + frames), ""));
    assert!(late(5) > 2.5);
    assert!(late(10) < 0.05);

    let hop = "10 press Space\n11 release Space\n";
    let airborne = path(&format!("{hop}60 end"), "");
    let down = airborne.iter().rposition(|place| place.y > 10.05).unwrap();
    let early = |frames| peak(&path(&format!("{hop}{} press Space\n90 end", down - frames), ""));
    assert!(early(4) > 3.0);
    assert!(early(10) < 1.4);
}

#[test]
fn a_raft_lets_the_player_up_through_it_and_then_carries_it() {
    let raft = r#"entity 4 from asset("prefabs/raft.prefab") {
        Transform: { translation: [-2.5, 12, 0] }
    }"#;
    let path = path("0 press Space\n240 end", raft);
    // By default it goes 4 units to the right and back in 4 seconds.
    let (turning, back) = (path[119], path[239]);
    assert!((turning.y - 12.0).abs() < 0.03 && (back.y - 12.0).abs() < 0.03, "{turning}, {back}");
    assert!((turning.x - back.x - 4.0).abs() < 0.05, "{turning}, {back}");
}

#[test]
fn water_and_beetles_send_the_player_back() {
    let is_back =
        |path: &[Vec3]| path.last().unwrap().abs_diff_eq(Vec3::new(-2.0, 10.0, 0.0), 0.03);
    let fall = path("0 press D\n40 release D\n150 end", "");
    assert!(fall.iter().any(|place| place.y < 1.0) && is_back(&fall));

    let beetle = r#"entity 4 from asset("prefabs/beetle.prefab") {
        Transform: { translation: [-0.8, 10, 0] }
    }"#;
    let bitten = path("120 end", beetle);
    assert!(peak(&bitten) > 1.0 && bitten.iter().any(|place| place.y < 9.0) && is_back(&bitten));
}
