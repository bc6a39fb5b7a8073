//! Structs as components, and static methods as systems.

use std::time::Duration;

use filbert::scene::{Transform, WorldTransform};
use filbert_ecs::{
    prelude::*,
    reflect::{Shape, Value},
};
use filbert_scripting::{ScriptAssembly, ScriptError, ScriptSettings, Source, set_scripts};
use glam::Vec3;

use crate::game::{Game, compile};

const SCRIPTS: &str = include_str!("systems.cs");

#[derive(Clone, Default, Reflect)]
#[repr(C)]
struct Heat {
    degrees: f32,
    batch: u32,
}

fn game(threads: usize) -> Game {
    let mut game = Game::new("");
    game.world.set_pool(Pool::new(threads));
    game.schedule.set_always_parallel(true);
    game.world.register::<Heat>();
    game.reload(SCRIPTS);
    game
}

fn spawn(game: &mut Game, component: &str, value: &Value) -> Entity {
    let entity = game.world.spawn((Transform::default(), Heat::default()));
    game.world.insert_by_name(entity, component, value).unwrap();
    entity
}

fn velocity(x: f32) -> Value {
    Value::with_field("Value", Vec3::new(x, 0.0, 0.0).to_value())
}

fn value(game: &Game, entity: Entity, component: &str) -> Value {
    game.world.get_value(entity, game.world.components().by_name(component).unwrap().id()).unwrap()
}

#[test]
fn a_struct_is_a_component_with_its_defaults_ranges_and_private_fields() {
    let mut game = game(1);
    let unit = spawn(&mut game, "Game.Unit", &Value::default());
    let fields = |health, own: Entity, frames| {
        let team = Value::Variant("Blue".into(), Vec::new());
        let names = ["Awake", "Health", "Team", "Self", "_frames"].map(Into::into);
        let values =
            [Value::Bool(true), Value::F64(health), team, Value::Entity(own), Value::Int(frames)];
        Value::Struct(names.into_iter().zip(values).collect())
    };
    assert_eq!(value(&game, unit, "Game.Unit"), fields(50.0, Entity::DANGLING, 0));
    assert_eq!(game.play(3), [""; 0]);
    assert_eq!(value(&game, unit, "Game.Unit"), fields(3.0, unit, 3));

    let info = game.world.components().by_name("Game.Unit").unwrap();
    let Some(Shape::Struct(shape)) = info.shape() else { panic!("{info:?}") };
    let health = shape.field("Health").unwrap();
    assert_eq!((health.range, &*health.tooltip), (Some((0.0, 100.0)), "What it can take."));
}

#[test]
fn systems_write_columns_in_place_and_the_engine_sees_the_change() {
    let mut game = game(1);
    let [moving, frozen, disabled] =
        [(); 3].map(|()| spawn(&mut game, "Game.Velocity", &velocity(60.0)));
    game.world.insert_by_name(frozen, "Game.Frozen", &Value::default()).unwrap();
    game.world.insert(disabled, (Disabled,)).unwrap();
    let cold = spawn(&mut game, "Game.Frozen", &Value::default());
    assert_eq!(game.play(2), [""; 0]);
    assert_eq!(
        [moving, frozen, disabled].map(|it| game.translation(it).x.round()),
        [2.0, 0.0, 0.0]
    );
    assert_eq!(
        game.world.get::<WorldTransform>(moving).unwrap().0.translation,
        game.translation(moving).into()
    );
    assert_eq!([frozen, cold].map(|it| game.world.get::<Heat>(it).unwrap().degrees), [2.0, 0.0]);
}

#[test]
fn results_are_the_same_at_any_thread_count_and_beside_rust_systems() {
    fn cool(mut heats: Query<&mut Heat>) {
        heats.iter_mut().for_each(|heat| heat.degrees /= 2.0);
    }
    let hash = |threads| {
        let mut game = game(threads);
        game.schedule.add(Stage::Update, cool);
        // A reload must not move the systems behind `cool`.
        game.reload(SCRIPTS);
        let all: Vec<_> =
            (0..9000).map(|n| spawn(&mut game, "Game.Velocity", &velocity(n as f32))).collect();
        assert_eq!(game.play(2), [""; 0]);
        for (n, &entity) in all.iter().enumerate() {
            assert_eq!(game.translation(entity).x, n as f32 * (1.0 / 60.0) * 2.0);
            assert_eq!(game.world.get::<Heat>(entity).unwrap().degrees, 0.75);
        }
        game.world.state_hash().unwrap()
    };
    assert_eq!([hash(2), hash(5)], [hash(1); 2]);
}

#[test]
fn a_system_waits_only_for_those_that_share_its_components() {
    let mut game = game(2);
    game.schedule.add(Stage::Update, (|_: Query<&mut Heat>| ()).named("heat"));
    let report = game.schedule.report(&mut game.world).unwrap();
    let stage = report.stages.iter().find(|stage| stage.stage == Stage::Update).unwrap();
    let waits = |name: &str| -> Vec<_> {
        let system = stage.systems.iter().find(|system| system.name == name).unwrap();
        let names = system.waits.iter().map(|wait| &*stage.systems[wait.system].name);
        names.filter(|name| name.starts_with("Game.")).collect()
    };
    assert_eq!(waits("heat"), ["Game.Motion.Warm"]);
    assert_eq!(waits("Game.Motion.Move"), ["Game.Faulty.Burn"]);
    assert_eq!(waits("Game.Motion.Warm"), [""; 0]);
}

#[test]
fn a_faulty_system_gives_one_message_on_any_thread_and_the_rest_go_on() {
    let causes = [
        "InvalidOperationException: bang",
        "NullReferenceException",
        "endless recursion",
        "endless loop",
        "only on the engine's thread",
        "IndexOutOfRangeException",
    ];
    for (kind, cause) in (1..).zip(causes) {
        let mut game = game(3);
        let mut settings = ScriptSettings::default();
        settings.loop_limit = Duration::from_millis(if kind == 4 { 300 } else { 60_000 });
        game.world.insert_transient(settings);
        let fuse = Value::with_field("Kind", Value::Int(kind));
        let fuses: Vec<_> = (0..9000).map(|_| spawn(&mut game, "Game.Fuse", &fuse)).collect();
        let bystander = spawn(&mut game, "Game.Velocity", &velocity(60.0));
        let log = game.play(3);
        let marker = format!("// {kind}");
        let line = SCRIPTS.lines().position(|line| line.ends_with(&marker)).unwrap() + 1;
        let start = format!("Test.cs:{line}: system Game.Faulty.Burn is disabled: ");
        assert!(
            matches!(&log[..], [it] if it.starts_with(&start) && it.contains(cause)),
            "{log:?}"
        );
        assert_eq!(game.translation(bystander).x.round(), 3.0);
        // Every batch ran once, however the threads raced, unless the guard had to step in.
        let ran = |&it: &Entity| game.world.get::<Transform>(it).unwrap().scale.x == 2.0;
        assert!(matches!(kind, 3 | 4) || fuses.iter().all(ran));
    }
}

#[test]
fn a_changed_struct_is_migrated_by_field_name_in_the_world_and_in_snapshots() {
    const NEW: &str = "using System; using Filbert; namespace Game;
        public enum Team { Green, Red, Blue }
        [Component] public struct Unit() {
            public Team Team; public int Mana = 5; [FormerName(\"Health\")] public float Life;
            public Vector2 Awake = new(1, 2);
            [System] static void Heal(Span<Unit> units) { foreach (ref var unit in units) unit.Life += unit.Mana; }
        }";
    let mut game = game(1);
    let unit = spawn(&mut game, "Game.Unit", &Value::default());
    let mover = spawn(&mut game, "Game.Velocity", &velocity(60.0));
    game.play(1);
    let snapshot = game.world.snapshot().unwrap();
    game.play(1);
    game.reload(NEW);
    let expected = |life| {
        let team = Value::Variant("Blue".into(), Vec::new());
        let values = [team, Value::Int(5), Value::F32(life), glam::vec2(1.0, 2.0).to_value()];
        Value::Struct(
            ["Team", "Mana", "Life", "Awake"].map(Into::into).into_iter().zip(values).collect(),
        )
    };
    assert_eq!(game.play(1), [""; 0]);
    assert_eq!(value(&game, unit, "Game.Unit"), expected(7.0));
    // A struct that is gone keeps its values, and a system that is gone stops.
    assert_eq!(value(&game, mover, "Game.Velocity"), velocity(60.0));
    assert_eq!(game.translation(mover).x.round(), 2.0);

    game.world.restore(&snapshot).unwrap();
    game.play(1);
    assert_eq!(value(&game, unit, "Game.Unit"), expected(6.0));
}

#[test]
fn a_struct_that_does_not_mirror_its_rust_component_is_never_lent_it() {
    #[derive(Clone, Default, Reflect)]
    struct Heat {
        degrees: f32,
        is_hot: bool,
    }
    let mut game = Game::new("");
    game.world.register::<Heat>();
    let error =
        set_scripts(&mut game.world, &mut game.schedule, Some(&compile(SCRIPTS))).unwrap_err();
    assert!(error.to_string().ends_with("Game.Motion.Warm can't run without Heat"), "{error}");
    let mover = game.world.spawn((Transform::default(), Heat::default()));
    game.world.insert_by_name(mover, "Game.Velocity", &velocity(60.0)).unwrap();
    game.play(1);
    assert_eq!(
        (game.translation(mover).x.round(), game.world.get::<Heat>(mover).unwrap().degrees),
        (1.0, 0.0)
    );
}

#[test]
fn mistakes_in_components_and_systems_are_compile_errors() {
    const WRONG: &str = "using System; using Filbert; [Component] struct Good { public int N; }
        [Component] struct Managed { public string Name; }
        class Systems { static int s_count; static readonly int s_limit = 3;
            [System] void NotStatic(Span<Good> a) { }
            [System] static void NotComponent(Span<int> a) { }
            [System] static void Twice(Span<Good> a, ReadOnlySpan<Good> b) { }
            [System] static void Fine(Span<Good> a) { a[0].N = s_limit; }
            [System] static void Shares(Span<Good> a) => Helper();
            static void Helper() => s_count++;
        }";
    let Err(ScriptError::Compile(all)) = ScriptAssembly::compile(&[Source::new("a.cs", WRONG)])
    else {
        panic!("it compiled")
    };
    let found: Vec<_> =
        all.iter().map(|it| (&*it.code, it.location.as_ref().unwrap().line)).collect();
    assert_eq!(found, [("FIL006", 2), ("FIL007", 4), ("FIL007", 5), ("FIL007", 6), ("FIL008", 9)]);
}

#[test]
fn an_object_script_adds_reads_and_removes_structs() {
    let mut game = game(1);
    let shot = Value::Asset(0x0123_4567_89ab_cdef_0011_2233_4455_6677);
    let slot = filbert::scene::ScriptSlot::new("Game.Armourer").with_field("Shot", shot.clone());
    let entity = game.spawn_slot("", slot);
    assert_eq!(game.play(2), ["True 6", "False 5"]);
    assert_eq!(game.translation(entity).x.round(), 1.0);
    assert_eq!(value(&game, entity, "Game.Gun").field("Shot"), Some(&shot));
}

#[test]
fn vector_arithmetic_in_a_loop_has_the_bits_that_rust_gives() {
    const LOOPS: &str = "using System; using Filbert; namespace Game;
        [Component] public struct Velocity { public Vector3 Value; }
        static class Sums {
            static Vector3 Twice(Vector3 v) => v + v;
            [System] static void Run(Span<Transform> t, ReadOnlySpan<Velocity> v, float delta) {
                Vector3 pull = new(0.3f, -7, 1e-3f);
                for (int i = 0; i < t.Length; i++) {
                    t[i].Translation += (v[i].Value + pull) * delta;
                    t[i].Translation -= 3 * v[i].Value / 7 - new Vector2(0.1f, 0.2f);
                    ref Transform own = ref t[i];
                    own.Scale = (own.Translation) * Twice(v[i].Value) + -pull;
                    own.Scale *= v[i].Value;
                }
            }
        }";
    let mut game = Game::new(LOOPS);
    let speeds = Vec::from_iter((0..50).map(|n| Vec3::new(0.1, -1e7, 3e-39) * (n as f32 + 0.7)));
    let all = Vec::from_iter(speeds.iter().map(|speed| {
        spawn(&mut game, "Game.Velocity", &Value::with_field("Value", speed.to_value()))
    }));
    assert_eq!(game.play(1), [""; 0]);
    for (entity, speed) in all.into_iter().zip(speeds) {
        let pull = Vec3::new(0.3, -7.0, 1e-3);
        let translation =
            (speed + pull) * (1.0 / 60.0) - (3.0 * speed / 7.0 - Vec3::new(0.1, 0.2, 0.0));
        let scale = (translation * (speed + speed) - pull) * speed;
        assert_eq!(
            game.world.get(entity),
            Some(&Transform { translation, scale, ..Transform::IDENTITY })
        );
    }
    assert_eq!(compile(LOOPS).warnings(), []);
}
