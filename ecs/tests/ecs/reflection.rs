//! Reflection and its derive.

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Shape, Value};

use crate::support::Random;

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Mood {
    #[default]
    Calm,
    #[reflect(former_name = "Angry")]
    Chasing {
        prey: Entity,
        #[reflect(default = 2.5)]
        speed: f32,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Pair<T> {
    left: T,
    right: T,
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(name = "Beast", former_name = "Animal")]
struct Monster {
    /// How much it can take.
    #[reflect(label = "Hit points", range = 0.0..=100.0, former_name = "hp", set = Self::set_health)]
    health: u8,
    #[reflect(skip)]
    times_set: u32,
    is_awake: bool,
    title: String,
    mood: Mood,
    leader: Option<Entity>,
    rivals: Vec<Pair<Entity>>,
    range: Pair<[f64; 2]>,
    debt: i64,
}

impl Monster {
    fn set_health(&mut self, health: u8) {
        (self.health, self.times_set) = (health.min(100), self.times_set + 1);
    }

    fn sample(friend: Entity) -> Self {
        Self {
            health: 9,
            times_set: 0,
            is_awake: true,
            title: "Grüne 竜".into(),
            mood: Mood::Chasing { prey: friend, speed: 0.1 },
            leader: Some(friend),
            rivals: vec![Pair { left: friend, right: Entity::DANGLING }],
            range: Pair { left: [0.1, f64::MAX], right: [f64::MIN_POSITIVE, -3.0] },
            debt: i64::MIN,
        }
    }
}

fn encoded(value: &impl Reflect) -> Vec<u8> {
    let mut encoder = Encoder::new();
    value.encode(&mut encoder);
    encoder.into_bytes()
}

#[test]
fn every_kind_of_field_survives_values_and_bytes() {
    let monster = Monster::sample(World::new().spawn(()));
    let value = monster.to_value();
    assert_eq!(Monster::from_value(&value), Ok(Monster { times_set: 1, ..monster.clone() }));
    assert_eq!(Monster::decode(&mut Decoder::new(&encoded(&monster))), Ok(monster));
    assert_eq!(Value::decode(&mut Decoder::new(&encoded(&value))), Ok(value));
}

#[test]
fn a_structs_fields_are_encoded_one_at_a_time() {
    let (monster, mut out) = (Monster::sample(Entity::DANGLING), Encoder::new());
    let count = (0..).take_while(|&index| monster.encode_field(index, &mut out)).count();
    assert_eq!((count, out.into_bytes()), (8, encoded(&monster)));
    assert!(!monster.mood.encode_field(0, &mut Encoder::new()));
}

#[test]
fn the_shape_carries_the_attributes() {
    let Shape::Struct(shape) = Monster::shape() else { panic!("it is a struct") };
    let health = shape.field("hp").unwrap();
    assert_eq!((&*health.name, &*health.label), ("health", "Hit points"));
    assert_eq!((&*health.tooltip, health.range), ("How much it can take.", Some((0.0, 100.0))));
    assert!(shape.field("times_set").is_none());
    assert_eq!(shape.field("is_awake").unwrap().label.to_lowercase(), "is awake");
    assert_eq!((Monster::name(), Pair::<Monster>::name()), ("Beast".into(), "Pair<Beast>".into()));
}

#[test]
fn former_names_setters_and_variant_defaults_apply() {
    let mut world = World::new();
    world.register::<Monster>();
    let entity = world.spawn(());
    let value = Value::Struct(vec![
        ("hp".into(), Value::F64(200.0)),
        ("mood".into(), Value::String("Angry".into())),
        ("unknown".into(), Value::Bool(true)),
    ]);
    world.insert_by_name(entity, "Animal", &value).unwrap();
    let mood = Mood::Chasing { prey: Entity::DANGLING, speed: 2.5 };
    let expected = Monster { health: 100, times_set: 1, mood, ..Monster::default() };
    assert_eq!(world.get(entity), Some(&expected));
}

#[test]
fn a_bad_value_names_its_place_and_changes_nothing() {
    let mut world = World::new();
    let (id, entity) = (world.register::<Monster>(), world.spawn((Monster::default(),)));
    let text = || Value::String("x".into());
    let list = Value::List(vec![Value::F32(0.0), text()]);
    for (field, value, expected) in [
        ("health", Value::Int(256), "Beast: health: expected"),
        ("debt", Value::F32(0.5), "Beast: debt: expected"),
        ("mood", text(), "Beast: mood: expected one of Calm, Chasing, found `x`"),
        ("range", Value::with_field("left", list), "Beast: range.left[1]: expected a number"),
    ] {
        let value = Value::Struct(vec![("title".into(), text()), (field.into(), value)]);
        let error = world.set_value(entity, id, &value).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
        assert_eq!(world.get(entity), Some(&Monster::default()));
    }
}

#[test]
fn entity_references_are_mapped_at_any_depth() {
    let mut world = World::new();
    world.register::<Monster>();
    let [old, new] = [(); 2].map(|()| world.spawn(()));
    let holder = world.spawn((Monster::sample(old),));
    world.map_entities(holder, |entity| if entity == old { new } else { entity });
    assert_eq!(world.get(holder), Some(&Monster::sample(new)));
}

#[test]
fn damaged_bytes_give_an_error_or_a_value_and_never_a_panic() {
    let monster = Monster::sample(World::new().spawn(()));
    let (typed, dynamic) = (encoded(&monster), encoded(&monster.to_value()));
    for len in 0..typed.len() {
        assert_eq!(Monster::decode(&mut Decoder::new(&typed[..len])), Err(DecodeError::Truncated));
    }
    let (mut random, mut refused) = (Random(1), 0);
    for _ in 0..2000 {
        let [typed, dynamic] = [&typed, &dynamic].map(|bytes| {
            let mut bytes = bytes.clone();
            let place = random.below(bytes.len());
            bytes[place] = random.bits() as u8;
            bytes
        });
        refused += usize::from(Monster::decode(&mut Decoder::new(&typed)).is_err());
        refused += usize::from(Value::decode(&mut Decoder::new(&dynamic)).is_err());
    }
    assert!(refused > 100);
    // An option in an option, a million deep.
    assert!(Value::decode(&mut Decoder::new(&[8, 1].repeat(1 << 20))).is_err());
}

#[test]
fn lists_of_items_that_take_no_bytes_cannot_multiply() {
    #[derive(Clone, Debug, Default, PartialEq, Reflect)]
    struct Cache {
        #[reflect(skip)]
        sums: [u64; 32],
    }
    let decode = |bytes: &[u8]| Vec::<Vec<Cache>>::decode(&mut Decoder::new(bytes));
    let modest = vec![vec![Cache::default(); 30]; 30];
    assert_eq!(decode(&encoded(&modest)), Ok(modest));

    // These 136 bytes stand for 268 MB.
    let mut crafted = Encoder::new();
    crafted.length(16);
    (0..16).for_each(|_| crafted.length(1 << 16));
    let refusal = decode(crafted.as_bytes()).err();
    assert_eq!(refusal, Some(DecodeError::Invalid("number of empty items")));
}

#[test]
fn two_types_cannot_share_a_name() {
    #[derive(Clone, Default, Reflect)]
    struct Beast;
    let mut world = World::new();
    world.register::<Monster>();
    let message = crate::support::panic_of(|| world.register::<Beast>());
    assert!(message.starts_with("two types are named `Beast`"), "{message}");
}
