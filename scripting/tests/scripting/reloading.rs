//! New code takes over from old in the middle of play, and nothing is lost.

use std::{
    thread,
    time::{Duration, Instant},
};

use filbert::scene::ScriptSlot;
use filbert_ecs::reflect::Value;
use filbert_scripting::loaded_copies;

use crate::game::{self, Game, PLAYING, compile};

const OLD: &str = r#"using System; using System.Collections.Generic; using Filbert;
    public enum Mode { Walk, Run }
    public struct Pack { public int Coins; public float Weight; }
    public class Item { public string Name = ""; }
    public class Hero : Entity {
        static int s_frames;
        public float Speed = 1;
        int _steps; int _level = 3; Mode _mode; Hero? _self; Action? _later; string _dropped = "x";
        List<Pack> _packs = []; Dictionary<Mode, Item> _items = [];
        void OnCreate() {
            Log.Info("created");
            (_mode, _self, _later) = (Mode.Run, this, Shout);
            _packs.Add(new Pack { Coins = 5, Weight = 2 });
            _items[Mode.Run] = new Item { Name = "boots" };
        }
        void OnDestroy() => Log.Info("destroyed");
        void OnUpdate(float delta) { _steps++; s_frames++; Speed *= 2; }
        void Shout() => Log.Info($"old {_dropped}{_level}");
    }
    public class Gone : Entity { public int Kept; void OnCreate() => Log.Info($"kept {Kept}"); }"#;

const NEW: &str = r#"using System; using System.Collections.Generic; using Filbert;
    public class Added : Entity { void OnCreate() => Log.Info("added"); }
    public enum Mode { Crawl, Walk, Run }
    public struct Pack { public bool Open; public double Weight; [FormerName("Coins")] public int Gold; }
    public class Item { public int Charges = 9; public string Name = ""; }
    public class Hero : Entity {
        static int s_frames;
        public float Speed = 100;
        public int Jump;
        [FormerName("_steps")] int Paces { get; set; }
        float _level; Mode _mode; Hero? _self; Action? _later; int _fresh = 42;
        List<Pack> _packs = []; Dictionary<Mode, Item> _items = [];
        void OnCreate() => Log.Info("created again");
        void OnUpdate(float delta) => _later!();
        void Shout() => Log.Info($"{s_frames} {Speed} {Jump} {Paces} {_level} {_mode} {ReferenceEquals(_self, this)} {_fresh}"
            + $" {_packs[0].Gold} {_packs[0].Weight} {_items[Mode.Run].Name} {_items[Mode.Run].Charges}");
    }"#;

fn hero() -> ScriptSlot {
    ScriptSlot::new("Hero").with_field("Speed", Value::F32(3.0)).with_field("Jump", Value::Int(7))
}

#[test]
fn values_carry_over_by_name_and_new_fields_get_their_initial_or_saved_values() {
    let mut game = Game::new(OLD);
    game.spawn_slot("", hero());
    game.spawn("", "Added");
    game.play(2);
    game.reload(NEW);
    assert_eq!(game.play(1), ["added", "2 12 7 2 3 Run True 42 5 2 boots 9"]);
}

#[test]
fn a_rewind_to_before_a_reload_runs_the_new_code_on_the_old_state() {
    let mut game = Game::new(OLD);
    game.spawn_slot("", hero());
    game.play(1);
    let snapshot = game.world.snapshot().unwrap();
    game.play(3);
    game.reload(NEW);
    game.play(1);
    game.world.restore(&snapshot).unwrap();
    assert_eq!(game.play(1), ["1 6 7 1 3 Run True 42 5 2 boots 9"]);
}

#[test]
fn a_class_that_goes_and_comes_back_has_its_saved_values() {
    let mut game = Game::new(OLD);
    game.spawn_slot("", ScriptSlot::new("Gone").with_field("Kept", Value::Int(8)));
    assert_eq!(game.play(1), ["kept 8"]);
    game.reload(NEW);
    assert_eq!(game.play(2), ["script class Gone was not found; its saved values are kept"]);
    game.reload(OLD);
    assert_eq!(game.play(1), ["kept 8"]);
}

#[test]
fn scripts_that_failed_run_again_once_they_are_mended() {
    let scripts = |divisor: u8| {
        format!(
            "using Filbert;
            public class A : Entity {{ int n = 6 / int.Parse(\"{divisor}\"); public int Saved;
                void OnStart() => Log.Info($\"a {{n}} {{Saved}}\"); }}
            public class B : Entity {{ void OnCreate() => Log.Info($\"b {{6 / int.Parse(\"{divisor}\")}}\"); }}
            public class C : Entity {{ int n; void OnCreate() => n = 10;
                void OnUpdate(float delta) => Log.Info($\"c {{++n / int.Parse(\"{divisor}\")}}\"); }}"
        )
    };
    let mut game = Game::new(&scripts(0));
    game.spawn_slot("", ScriptSlot::new("A").with_field("Saved", Value::Int(4)));
    game.spawn("", "B");
    game.spawn("", "C");
    assert_eq!(game.play(2).len(), 3);
    game.reload(&scripts(1));
    assert_eq!(game.play(2), ["b 6", "a 6 4", "c 12", "c 13"]);
}

fn counter(version: u8, extra: &str) -> String {
    format!(
        "using System; using System.Collections.Generic; using Filbert;
        [Component] public struct Tag {{ public int Number; }}
        public class Counter : Entity {{
            static readonly Dictionary<Counter, Action> s_all = [];
            int _frames;
            [System] static void Tick(Span<Tag> tags) {{ }}
            void OnCreate() {{ s_all[this] = () => _frames++; {extra} }}
            void OnUpdate(float delta) {{ s_all[this](); Translation = new(_frames, {version}, 0); }}
        }}"
    )
}

#[test]
fn old_code_leaves_memory_and_a_copy_that_is_pinned_gives_a_warning() {
    let _alone = PLAYING.write().unwrap_or_else(|poisoned| poisoned.into_inner());
    let versions = [0, 1].map(|version| compile(&counter(version, "")));
    let before = loaded_copies();
    let mut game = Game::unlocked(&versions[0]);
    let entity = game.spawn("", "Counter");
    let mut snapshots = Vec::new();
    for round in 0..100 {
        game.set_scripts(&versions[round % 2]);
        assert_eq!(game.play(1), [""; 0]);
        snapshots.push(game.world.snapshot().unwrap());
    }
    assert_eq!(game.translation(entity).truncate(), [100.0, 1.0].into());
    assert!(loaded_copies() <= before + 1);

    let pin = "new System.Threading.Thread(() => {
        while (AppContext.GetData(\"release\") is null) System.Threading.Thread.Sleep(20); }).Start();";
    let mut game = Game::unlocked(&compile(&counter(2, pin)));
    let entity = game.spawn("", "Counter");
    game.play(3);
    game::take_background_log();
    game.set_scripts(&versions[0]);
    game.play(1);
    assert_eq!(game.translation(entity).truncate(), [4.0, 0.0].into());
    let deadline = Instant::now() + Duration::from_secs(60);
    while !game::take_background_log().iter().any(|line| line.contains("is still in memory")) {
        assert!(Instant::now() < deadline, "there was no warning");
        thread::sleep(Duration::from_millis(50));
    }
    game.reload(&counter(3, "AppContext.SetData(\"release\", true);"));
    game.spawn("", "Counter");
    game.play(1);
    while loaded_copies() > before + 2 {
        assert!(Instant::now() < deadline, "the pinned copy stayed after its thread had ended");
    }
}

fn lambdas(above: &str, first: &str, message: &str) -> String {
    format!(
        "using System; using System.Collections.Generic; using Filbert;
        public class Busy : Entity {{
            {above}
            Func<int>? _next; Func<int>? _fixed; IEnumerator<int>? _routine;
            void OnCreate() {{ {first} Every(0, () => Log.Info(\"{message}\")); }}
            void OnStart() {{ int count = 0; (_next, _fixed, _routine) = (() => ++count, () => 7, Count()); }}
            IEnumerator<int> Count() {{ for (int i = 10; ; i++) yield return i; }}
            void OnLateUpdate(float delta) {{ _routine!.MoveNext(); Log.Info($\"{{_next!()}} {{_fixed!()}} {{_routine.Current}}\"); }}
        }}"
    )
}

#[test]
fn lambdas_and_iterators_outlast_new_members_and_are_never_taken_for_others() {
    let mut game = Game::new(&lambdas("", "", "timer"));
    game.spawn("", "Busy");
    assert_eq!(game.play(1), ["timer", "1 7 10"]);
    game.reload(&lambdas(
        "public int Added; void Other() => After(1, () => Log.Info(0));",
        "",
        "edited",
    ));
    assert_eq!(game.play(1), ["edited", "2 7 11"]);
    game.reload(&lambdas("", "After(1, () => Log.Info(\"impostor\"));", "edited again"));
    let log = game.play(1);
    assert!(
        matches!(&log[..], [lost, rest] if lost.contains("no longer there") && rest == "3 7 12"),
        "{log:?}"
    );
    assert_eq!(game.play(1), ["4 7 13"]);

    let mut game = Game::new(&lambdas("", "", "timer"));
    game.spawn("", "Busy");
    game.play(1);
    game.reload(&lambdas("", "After(1, () => Log.Info(\"impostor\"));", "timer"));
    assert_eq!(game.play(1), ["timer", "2 7 11"]);
}
