//! Scripts' fields, in the inspector and from saved values.

use filbert::scene::{ScriptSlot, Scripts};
use filbert_ecs::{
    Entity,
    reflect::{Shape, Value, VectorShape},
};
use filbert_scripting::ScriptObject;
use glam::vec3;

use crate::game::{Game, compile};

const SCRIPTS: &str = include_str!("fields.cs");

fn floats(numbers: &[f32]) -> Value {
    Value::List(numbers.iter().copied().map(Value::F32).collect())
}

fn text(text: &str) -> Value {
    Value::String(text.into())
}

fn fields<const N: usize>(fields: [(&'static str, Value); N]) -> Value {
    Value::Struct(fields.map(|(name, value)| (name.into(), value)).into())
}

#[test]
fn the_compiler_reads_constant_defaults() {
    let assembly = compile(SCRIPTS);
    let names: Vec<_> = assembly.classes().iter().map(|class| &class.name).collect();
    assert_eq!(names, ["Game.Kinds", "Game.Tuned", "Game.Tuned+Inner"]);
    let variant = |name: &'static str| Value::Variant(name.into(), Vec::new());
    let expected = fields([
        ("Inherited", Value::Int(0)),
        ("_secret", Value::Int(7)),
        ("Flag", Value::Bool(true)),
        ("Small", Value::Int(-3)),
        ("Large", Value::UInt(u64::MAX)),
        ("Letter", Value::UInt(0xE9)),
        ("Precise", Value::F64(0.25)),
        ("Text", text("hi")),
        ("Point", floats(&[1.0, 2.0])),
        ("Size", floats(&[0.0, -2.0, 0.0])),
        ("Tint", floats(&[1.0, 0.5, 0.0, 1.0])),
        ("Mood", variant("Cross")),
        ("Sides", Value::UInt(3)),
        ("Weights", floats(&[1.0, 2.0])),
        ("Moods", Value::List(vec![variant("Calm")])),
        ("Target", Value::Entity(Entity::DANGLING)),
        ("Friend", Value::Entity(Entity::DANGLING)),
        ("Property", Value::Int(6)),
    ]);
    let class = assembly.class("Game.Kinds").unwrap();
    assert_eq!(class.defaults, expected);
    let Shape::Struct(shape) = &class.shape else { panic!("{:?}", class.shape) };
    assert_eq!(shape.field("Tint").unwrap().shape, Shape::Vector(VectorShape::Color));
}

#[test]
fn the_inspector_gets_labels_and_values_with_no_script_running() {
    let assembly = compile(SCRIPTS);
    let class = assembly.class("Game.Tuned").unwrap();
    let Shape::Struct(shape) = &class.shape else { panic!("{:?}", class.shape) };
    let speed = &shape.fields[0];
    assert_eq!((&*speed.label, &*speed.tooltip), ("Top speed", "Units a second, at most."));
    assert_eq!(speed.range, Some((0.0, 20.0)));
    // Count would be 40 if its initialiser had run.
    let saved = fields([("Gone", text("x")), ("Pace", Value::Int(9)), ("Count", text("many"))]);
    assert_eq!(
        class.values(&saved),
        fields([("Speed", Value::F32(9.0)), ("Count", Value::Int(0))])
    );
}

#[test]
fn saved_values_are_in_place_before_on_create() {
    let mut game = Game::new(SCRIPTS);
    let friend = ScriptSlot::new("Game.Tuned").with_field("Pace", Value::F64(1.5));
    let friend = game.spawn_slot("Ann", friend);
    let fields = fields([
        ("Inherited", Value::Int(i64::MIN)),
        ("_secret", Value::F64(8.0)),
        ("Flag", Value::Bool(false)),
        ("Small", Value::Int(-128)),
        ("Large", Value::UInt(u64::MAX - 1)),
        ("Letter", Value::Int(65)),
        ("Precise", Value::Int(2)),
        ("Text", text("渲染")),
        ("Point", Value::List(vec![Value::Int(3), Value::F64(0.5)])),
        ("Size", floats(&[1.0, 2.0, 3.0])),
        ("Tint", floats(&[0.0, 0.25, 0.5, 0.75])),
        ("Mood", text("Calm")),
        ("Sides", Value::Int(2)),
        ("Weights", floats(&[7.0, 8.0, 9.0])),
        ("Moods", Value::List(vec![text("Cross"), text("Calm")])),
        ("Target", Value::Entity(friend)),
        ("Friend", Value::Entity(friend)),
        ("Property", Value::Int(1)),
    ]);
    game.spawn_slot("", ScriptSlot { fields, ..ScriptSlot::new("Game.Kinds") });
    let expected = "-9223372036854775808 8 False -128 18446744073709551614 A 2 渲染 (3, 0.5) \
        (1, 2, 3) (0, 0.25, 0.5, 0.75) Calm Right 7+8+9 Cross+Calm Ann 1.5 1";
    assert_eq!(game.play(1), ["script code ran", expected]);
}

#[test]
fn editing_one_value_in_play_leaves_the_others_running() {
    let mut game = Game::new(SCRIPTS);
    let entity =
        game.spawn_slot("", ScriptSlot::new("Game.Tuned").with_field("Count", Value::Int(10)));
    game.play(2);
    game.slots(entity)[0].set_field("Speed", Value::F32(6.0));
    game.play(1);
    assert_eq!(game.translation(entity), vec3(6.0, 13.0, 0.0));
}

#[test]
fn missing_classes_and_misfit_values_warn_once_and_are_kept() {
    let mut game = Game::new(SCRIPTS);
    let scripts = Scripts {
        slots: vec![
            ScriptSlot::new("Old.tuned").with_field("Speed", Value::F32(2.0)),
            ScriptSlot::new("Game.Tuned")
                .with_field("Count", Value::F32(0.5))
                .with_field("Gone", text("")),
            ScriptSlot::default(),
        ],
    };
    let entities = [(); 3].map(|()| game.spawn("", ""));
    let mut log = Vec::new();
    for entity in entities {
        game.slots(entity).clone_from(&scripts.slots);
        log.extend(game.play(1).into_iter().filter(|line| line != "script code ran"));
    }
    let expected = [
        "script class Old.tuned was not found (is it Game.Tuned?); its saved values are kept",
        "the value saved for Game.Tuned.Count doesn't fit the field's type, so it is not used",
    ];
    assert_eq!(log, expected);
    assert_eq!(game.translation(entities[0]), vec3(4.0, 43.0, 0.0));
    assert_eq!(game.world.get(entities[0]), Some(&scripts));
    assert_eq!(filbert_scripting::missing_classes(&game.world), ["Old.tuned"]);
    assert_eq!(game.faults(), []);
}

const NESTED: &str = r#"using System.Collections.Generic; using Filbert;
    public enum Size { Small, [FormerName("Big")] Large }
    public record struct Drop(int Count, Size Size);
    public struct Stats() {
        [Range(0, 9), FormerName("Hp")] public int Health = 3;
        public Vector2 Aim;
        public EntityId Foe;
        public List<Drop> Drops = [new(1, Size.Small)];
        public List<Stats>? Endless;
        [Saved] string _note = "fresh";
        public override string ToString() => $"{Health} {Aim} {Foe.Entity} {string.Join('+', Drops)} {_note}";
    }
    public class Holder : Entity {
        public Stats Stats = new() { Aim = new(1, 2) };
        public Prefab Shot;
        public Vector2Int Cell = new(3, 4);
        float _half;
        public float Whole { get => _half * 2; set => _half = value / 2; }
        public float Half => _half;
        void OnCreate() => Log.Info($"{Stats} {Cell.X} {Cell.Y} {Shot.IsNone} {Half}");
    }"#;

#[test]
fn structs_assets_and_properties_with_code_are_described_and_filled() {
    let assembly = compile(NESTED);
    let class = assembly.class("Holder").unwrap();
    let drop = |count, size: &'static str| {
        fields([("Count", Value::Int(count)), ("Size", Value::Variant(size.into(), Vec::new()))])
    };
    let stats = fields([
        ("Health", Value::Int(3)),
        ("Aim", floats(&[1.0, 2.0])),
        ("Foe", Value::Entity(Entity::DANGLING)),
        ("Drops", Value::List(vec![drop(1, "Small")])),
        ("_note", text("fresh")),
    ]);
    let cell = fields([("X", Value::Int(3)), ("Y", Value::Int(4))]);
    assert_eq!(
        class.defaults,
        fields([("Stats", stats), ("Shot", Value::Asset(0)), ("Cell", cell)])
    );
    let Shape::Struct(shape) = &class.shape else { panic!("{:?}", class.shape) };
    assert_eq!(shape.field("Shot").unwrap().shape, Shape::Asset("Prefab"));
    let properties = class.properties.iter().map(|it| (&*it.field.name, it.is_writable));
    assert!(properties.eq([("Whole", true), ("Half", false)]));

    let mut game = Game::new(NESTED);
    let foe = game.world.spawn((filbert::scene::Name("foe".into()),));
    let drops = Value::List(vec![drop(2, "Big"), fields([("Count", Value::Int(5))])]);
    let saved = fields([("Hp", Value::Int(8)), ("Foe", Value::Entity(foe)), ("Drops", drops)]);
    let shot = Value::Asset(0x0123_4567_89ab_cdef_0011_2233_4455_6677);
    let slot = ScriptSlot::new("Holder")
        .with_field("Stats", saved)
        .with_field("Shot", shot.clone())
        .with_field("Cell", fields([("Y", Value::Int(9))]))
        .with_field("Whole", Value::Int(7));
    let holder = game.spawn_slot("", slot);
    assert_eq!(
        game.play(1),
        ["8 (1, 2) foe Drop { Count = 2, Size = Large }+Drop { Count = 5, Size = Small } fresh \
          3 9 False 3.5"]
    );
    assert_eq!(ScriptObject::script(holder, "Holder").get(&mut game.world, "Shot"), Ok(shot));
}
