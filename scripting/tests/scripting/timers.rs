//! A timer belongs to the script that started it, and ends with it.

use filbert::scene::ScriptSlot;
use filbert_ecs::reflect::Value;

use crate::game::Game;

const SCRIPTS: &str = r#"using Filbert;
    public class Burn : Entity {
        static int s_made;
        public string Label = $"{++s_made}";
        public TimerId Timer;
        void OnCreate() => Timer = Every(1, () => Log.Info(Label));
        void OnDestroy() => After(0, () => Log.Info("too late"));
    }
    public class Boss : Entity {
        Entity? _victim;
        TimerId _first;
        void OnUpdate(float delta) {
            if (Time.Frame == 1) _first = (_victim = Spawn("")).AddScript<Burn>().Timer;
            if (Time.Frame == 1 && Name == "twice") _victim!.AddScript<Burn>();
            if (Time.Frame == 10) _victim!.RemoveScript<Burn>();
            if ((Time.Frame, Name) is (10, "at once") or (20, "later")) _victim!.AddScript<Burn>();
            if (Time.Frame == 11) Log.Info(_first.IsRunning);
        }
    }"#;

#[test]
fn a_removed_scripts_timer_never_fires_on_another_of_its_class() {
    for name in ["later", "at once", "twice"] {
        let mut game = Game::new(SCRIPTS);
        game.spawn(name, "Boss");
        assert_eq!(game.play(150), ["False", "2", "2"], "{name}");
    }
}

#[test]
fn removing_one_of_two_slots_of_a_class_ends_that_ones_timer() {
    let slot =
        |label: &str| ScriptSlot::new("Burn").with_field("Label", Value::String(label.into()));
    // The first is due in frame 61, and the second in frame 91.
    for (removed, expected) in [(0, [vec![], vec!["b"]]), (1, [vec!["a"], vec![]])] {
        let mut game = Game::new(SCRIPTS);
        let entity = game.spawn_slot("", slot("a"));
        game.play(30);
        game.slots(entity).push(slot("b"));
        game.play(1);
        game.slots(entity).remove(removed);
        assert_eq!([game.play(45), game.play(30)], expected);
    }
}

#[test]
fn timers_leave_nothing_behind() {
    let mut game = Game::new(
        "using Filbert; public class Slow : Entity { void OnCreate() => After(9999, Destroy); }",
    );
    let mut bytes_after = |count| {
        let entities = Vec::from_iter((0..count).map(|_| game.spawn("", "Slow")));
        game.play(1);
        entities.iter().for_each(|&entity| game.world.despawn(entity).unwrap());
        game.play(1);
        game.world.snapshot().unwrap().heap_bytes()
    };
    let first = bytes_after(100);
    assert_eq!([bytes_after(100), bytes_after(100)], [first; 2]);
}

#[test]
fn scripts_that_start_afresh_have_only_their_new_timers() {
    let mut game = Game::new(SCRIPTS);
    game.spawn("", "Burn");
    game.play(30);
    filbert_scripting::stop(&mut game.world);
    assert_eq!(game.play(80), ["1"]);

    // A class that a reload removes takes its timers with it.
    game.reload("class Other { }");
    game.play(1);
    game.reload(SCRIPTS);
    assert_eq!(game.play(80), ["1"]);
}
