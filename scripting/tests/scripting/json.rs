//! `System.Text.Json` with the maths types, and with scripts that are unloaded.

use filbert_scripting::loaded_copies;

use crate::game::{Game, PLAYING, compile};

#[test]
fn maths_types_round_trip_with_and_without_fields() {
    let mut game = Game::new(
        "using System.Linq; using System.Text.Json; using Filbert;
        class A : Entity {
            static void Trip<T>(T value) {
                JsonSerializerOptions[] all = [new(), new() { IncludeFields = true }];
                string text = all.Select(it => JsonSerializer.Serialize(value, it)).Distinct().Single();
                bool isSame = all.Append(JsonSerializerOptions.Web).All(it =>
                    JsonSerializer.Deserialize<T>(JsonSerializer.Serialize(value, it), it).Equals(value));
                Log.Info(isSame ? text.Replace(\"\\\"\", \"\") : $\"{value} differs\");
            }
            void OnCreate() {
                Trip(new Vector2Int(1, 2)); Trip(new Vector2(1, 0.1f)); Trip(new Vector3(1, 2, 3));
                Trip(new Vector4(1, 2, 3, 4)); Trip(new Quaternion(1, 2, 3, 4)); Trip(new Color(1, 2, 3, 4));
                Trip(new Hazel.Vector2(1, 2)); Trip(new Hazel.Vector3(1, 2, 3)); Trip(new Hazel.Vector4(1, 2, 3, 4));
                Trip(new Transform { Translation = new(1), Rotation = Quaternion.Identity, Scale = new(2) });
                Trip(new Matrix4(new(1), new(2), new(3), new(4)));
            }
        }",
    );
    game.spawn("", "A");
    let (two, three, four) = ("{X:1,Y:2}", "{X:1,Y:2,Z:3}", "{X:1,Y:2,Z:3,W:4}");
    let transform = "{Translation:{X:1,Y:1,Z:1},Rotation:{X:0,Y:0,Z:0,W:1},Scale:{X:2,Y:2,Z:2}}";
    let matrix = "{XAxis:{X:1,Y:1,Z:1,W:1},YAxis:{X:2,Y:2,Z:2,W:2},\
        ZAxis:{X:3,Y:3,Z:3,W:3},WAxis:{X:4,Y:4,Z:4,W:4}}";
    let own = [two, "{X:1,Y:0.1}", three, four, four, "{R:1,G:2,B:3,A:4}"];
    assert_eq!(game.play(1), [&own[..], &[two, three, four, transform, matrix]].concat());
}

#[test]
fn the_serialiser_does_not_keep_old_scripts_in_memory() {
    let _alone = PLAYING.write().unwrap_or_else(|poisoned| poisoned.into_inner());
    let scripts = compile(
        "using System.Collections.Generic; using System.Text.Json; using Filbert;
        enum Rank { Low }
        record Run(int Kills, Rank Rank);
        class Save { public List<Run> Runs { get; set; } = [new(1, Rank.Low)]; public Vector2 At; }
        class A : Entity {
            static readonly JsonSerializerOptions s_kept = new() { IncludeFields = true };
            void OnCreate() {
                foreach (var options in new[] { null, s_kept, JsonSerializerOptions.Web, new() { WriteIndented = true } }) {
                    string text = JsonSerializer.Serialize<object>(new Save(), options);
                    Log.Info(JsonSerializer.Deserialize<Save>(text, options).Runs[0].Kills);
                }
            }
        }",
    );
    let before = loaded_copies();
    for _ in 0..3 {
        let mut game = Game::unlocked(&scripts);
        game.spawn("", "A");
        assert_eq!(game.play(1), ["1"; 4]);
    }
    assert!(loaded_copies() <= before);
}

#[test]
fn an_asset_comes_back_from_json_and_an_entity_is_refused() {
    let mut game = Game::new(
        "using System; using System.Text.Json; using Filbert;
        class A : Entity { public Prefab Shot; void OnCreate() {
            string text = JsonSerializer.Serialize(Shot);
            Log.Info($\"{text} {JsonSerializer.Deserialize<Prefab>(text) == Shot}\");
            try { JsonSerializer.Serialize(new EntityId(this)); }
            catch (NotSupportedException error) { Log.Info(error.Message[..25]); } } }",
    );
    let shot = filbert_ecs::reflect::Value::Asset(0x0123_4567_89ab_cdef_0011_2233_4455_6677);
    game.spawn_slot("", filbert::scene::ScriptSlot::new("A").with_field("Shot", shot));
    let saved = r#"{"Id":"01234567-89ab-cdef-0011-223344556677"} True"#;
    assert_eq!(game.play(1), [saved, "An EntityId means nothing"]);
}
