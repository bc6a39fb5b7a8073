//! Objects of `[DataAsset]` classes: loading, reloading, snapshots and diagnostics.

use filbert::assets::Assets;
use filbert::scene::Scripts;
use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scripting::{ScriptAssembly, ScriptError, ScriptObject, Source};

use crate::game::{Game, compile, playing};
use crate::project::{Files, spawn};

const SCRIPTS: &str = include_str!("data_assets.cs");
const HOLDS_BOW: &str = r#"Held: asset("bow.dataasset")"#;

fn holding_bow(class: &str, fields: &str) -> (Game, Files) {
    let mut game = Game::new(SCRIPTS);
    let files = Files::of(&mut game);
    files.write_data("bow", "Weapon", fields);
    spawn(&mut game, class, HOLDS_BOW);
    (game, files)
}

#[track_caller]
fn assert_logged(log: &[String], phrase: &str) {
    assert!(log.iter().any(|line| line.contains(phrase)), "no \"{phrase}\" in {log:?}");
}

#[test]
fn a_file_becomes_one_shared_object_with_its_values_and_references() {
    let mut game = Game::new(SCRIPTS);
    let files = Files::of(&mut game);
    files.write("story.txt", "Old");
    let bow = r#"title: "Bow", Power: 5, Element: Flame, Story: asset("story.txt")
        Tiers: [{ Scale: 2, Next: asset("long.dataasset") }]"#;
    files.write_data("bow", "Gun", bow);
    files.write_data("long", "Weapon", r#"Tiers: [{ Next: asset("bow.dataasset") }]"#);
    files.write_data("tea", "Potion", "");
    let bag = r#"Bag: [asset("tea.dataasset"), asset(none)]"#;
    spawn(&mut game, "Describer", &format!("{HOLDS_BOW}, {bag}"));
    assert_eq!(game.play(1), ["Bow Fire Old 2", "True True", "Potion untitled True", "5 0"]);
}

#[test]
fn a_changed_file_reaches_the_object_and_a_broken_one_does_not() {
    let (mut game, files) = holding_bow("Hero", "Damage: 5\nUses: 2");
    assert_eq!(game.play(1), ["5 2"]);
    files.write_data("bow", "Weapon", "Uses: 40");
    assert_eq!(game.play(1), ["3 40"]);
    files.write_data("bow", "Weapon", "Damage: [");
    let log = game.play(1);
    assert_logged(&log, "scripts keep its last values");
    assert_eq!(log.last().unwrap(), "3 40");
    files.delete("bow.dataasset");
    assert_eq!(game.play(1).last().unwrap(), "3 40");
    files.write_data("bow", "Weapon", "Damage: 9");
    assert_eq!(game.play(1), ["9 0"]);
}

#[test]
fn a_file_reloads_long_after_it_was_last_read() {
    let (mut game, files) = holding_bow("Hero", "");
    game.play(1);
    game.world.resource::<Assets>().unwrap().unload_unused();
    files.write_data("bow", "Weapon", "Damage: 9");
    assert_eq!(game.play(1), ["9 0"]);
}

#[test]
fn rust_reads_and_writes_a_running_scripts_object_as_its_asset() {
    let (mut game, files) = holding_bow("Hero", "");
    files.write_data("axe", "Weapon", "Damage: 7");
    game.play(1);
    let assets = game.world.resource::<Assets>().unwrap();
    let [bow, axe] = ["bow.dataasset", "axe.dataasset"].map(|it| assets.id_of(it).to_u128());
    let entity = game.world.iter_filtered::<Entity, With<Scripts>>().next().unwrap();
    let hero = ScriptObject::script(entity, "Hero");
    assert_eq!(hero.get(&mut game.world, "Held").unwrap(), Value::Asset(bow));
    hero.set(&mut game.world, "Held", Value::Asset(axe)).unwrap();
    assert_eq!(game.play(1), ["7 0"]);
}

#[test]
fn a_snapshot_holds_what_scripts_wrote_but_not_an_older_file() {
    let (mut game, files) = holding_bow("Fighter", "Damage: 5");
    assert_eq!(game.play(2), ["5 1 True", "5 2 True"]);
    let (snapshot, before) = (game.world.snapshot().unwrap(), game.world.state_hash().unwrap());
    let run = |game: &mut Game| (game.play(2), game.world.state_hash().unwrap());
    let first = run(&mut game);
    assert_eq!(first.0, ["5 3 True", "5 4 True"]);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(game.world.state_hash().unwrap(), before);
    assert_eq!(run(&mut game), first);

    files.write_data("bow", "Weapon", "Damage: 60");
    assert_eq!(game.play(1), ["60 1 True"]);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(game.play(1), ["60 1 True"]);
}

#[test]
fn a_restore_to_before_an_asset_was_loaded_forgets_it() {
    let mut game = Game::new(&SCRIPTS.replace("static readonly Weapon Bow =", "Weapon Bow =>"));
    let files = Files::of(&mut game);
    files.write_data("bow", "Weapon", "");
    game.play(1);
    let snapshot = game.world.snapshot().unwrap();
    for _ in 0..2 {
        spawn(&mut game, "Fighter", HOLDS_BOW);
        assert_eq!(game.play(1), ["3 1 True"]);
        game.world.restore(&snapshot).unwrap();
    }
}

#[test]
fn objects_survive_reloads_of_the_scripts_and_follow_their_classes() {
    let (mut game, _files) = holding_bow("Fighter", "Range: 12");
    assert_logged(&game.play(1), "bow.dataasset:3: Weapon has no field Range");
    game.reload(&format!("{SCRIPTS} class Other;"));
    assert_eq!(game.play(1).last().unwrap(), "3 2 True");
    game.reload(&SCRIPTS.replace("Damage = 3", "Damage = 4"));
    assert_eq!(game.play(1).last().unwrap(), "4 1 True");

    let ranged =
        SCRIPTS.replace("// more fields", "public int Range;").replace(".Damage", ".Range");
    game.reload(&ranged);
    assert_eq!(game.play(1), ["12 1 True"]);
    game.reload(&ranged.replace("Weapon", "Arm").replace("\"Gun\"", "\"Weapon\""));
    assert_eq!(game.play(1), ["12 1 True"]);
    assert!(game.faults().is_empty());
}

#[test]
fn what_cannot_be_used_is_reported_with_its_place() {
    let (mut game, _files) = holding_bow("Hero", "Uses: 1\nPower: \"lots\"");
    let log = game.play(1);
    assert_logged(&log, "bow.dataasset:4: the value of Weapon.Damage doesn't fit its type");
    assert_eq!(log.last().unwrap(), "3 1");

    for (class, cause) in [
        ("Potion", "tea.dataasset: it holds a Potion, not a Weapon"),
        (
            "weapon",
            "tea.dataasset:2: no script defines a [DataAsset] class `weapon` (is it Weapon?)",
        ),
    ] {
        let mut game = Game::new(SCRIPTS);
        let files = Files::of(&mut game);
        files.write_data("tea", class, "");
        spawn(&mut game, "Hero", r#"Held: asset("tea.dataasset")"#);
        let log = game.play(1);
        assert_logged(&log, &format!("{cause}; the field that refers to it is null"));
        assert_eq!(log.last().unwrap(), " ");
        spawn(&mut game, "Mistaken", "");
        game.play(1);
        assert!(game.faults()[0].to_string().contains(cause), "{:?}", game.faults());
    }
}

#[test]
fn the_compiler_says_what_a_data_asset_cannot_be_or_hold() {
    let _playing = playing();
    let assembly = compile(
        "using Filbert; using System.Collections.Generic;
        [DataAsset] class A {
            public Entity Owner; public Dictionary<int, int> Table { get; set; } public int Kept;
            [NotSaved] public object Cache; public readonly object Fixed; object hidden = 1;
        }",
    );
    let warnings = assembly.warnings().iter().filter(|it| it.code == "FIL016");
    let names = warnings.map(|it| it.message.split('\'').nth(1).unwrap());
    assert_eq!(Vec::from_iter(names), ["Owner", "Table"]);
    let defaults = &assembly.data_class("A").unwrap().defaults;
    assert_eq!(Vec::from_iter(defaults.fields().iter().map(|it| &*it.0)), ["Kept"]);

    for declaration in ["class A(int a);", "class A<T>;", "class A : Filbert.Entity;"] {
        let source = Source::new("A.cs", format!("[Filbert.DataAsset] {declaration}"));
        let Err(ScriptError::Compile(all)) = ScriptAssembly::compile(&[source]) else { panic!() };
        assert!(all.iter().any(|it| it.code == "FIL017"), "{all:?}");
    }
}

#[test]
fn a_games_own_classes_win_over_the_engines() {
    let mut game = Game::new(
        "using Filbert;
        class DataAssetAttribute : System.Attribute;
        [DataAsset] class TextAsset { public int Size = 4; }
        class User : Entity { public TextAsset Own = new(); void OnStart() => Log.Info($\"{Own.Size}\"); }",
    );
    game.spawn("user", "User");
    assert_eq!(game.play(1), ["4"]);
}

#[test]
fn a_struct_in_a_list_starts_from_its_initialisers() {
    let mut game = Game::new(
        r#"using System.Collections.Generic; using Filbert;
        public struct Wave() { public string Name = "wave"; public int Count = 5; }
        [DataAsset] public class Level { public List<Wave> Waves = []; }
        public class Reader : Entity {
            public Level Level; public Wave[] Own = [];
            void OnStart() => Log.Info($"{Level.Waves[0].Count} {Level.Waves[1].Name} {Own[0].Count}");
        }"#,
    );
    let files = Files::of(&mut game);
    files.write_data("one", "Level", r#"Waves: [{ Name: "x" }, { Count: 0 }]"#);
    spawn(&mut game, "Reader", r#"Level: asset("one.dataasset"), Own: [{ Name: "y" }]"#);
    assert_eq!(game.play(1), ["5 wave 5"]);
}
