//! serde for reflected values and worlds.
//!
//! It is a program of its own, because serde_json's `PartialEq` impls upset other tests' inference.

#[path = "support/everything.rs"]
mod everything;

use bincode::config::standard;
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{CloneOnly, Value};
use filbert_ecs::serialization::{Reflected, WorldData};
use filbert_ecs::state::{NextState, OnEnter};
use filbert_ecs::{On, Relation, Relations};
use serde::Serialize;
use serde::de::DeserializeOwned;

use everything::Everything;

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct A(u64);

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Log(Vec<u64>);

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

fn to_bincode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, standard()).unwrap()
}

fn from_bincode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    bincode::serde::decode_from_slice(bytes, standard()).map(|it| it.0).map_err(|it| it.to_string())
}

/// Through JSON text, through a JSON tree, and through bincode.
fn round_trips<T: DeserializeOwned>(value: &impl Serialize) -> [T; 3] {
    [
        serde_json::from_str(&json(value)).unwrap(),
        serde_json::from_value(serde_json::to_value(value).unwrap()).unwrap(),
        from_bincode(&to_bincode(value)).unwrap(),
    ]
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
enum Order {
    #[default]
    Wait,
    Follow {
        leader: Entity,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
struct Unit {
    #[reflect(former_name = "hp")]
    health: f32,
    seed: u64,
    orders: Vec<Order>,
    nested: Option<Option<i8>>,
}

#[test]
fn values_are_written_by_name_and_come_back_whole() {
    let mut world = World::new();
    let [a, b] = [(); 2].map(|()| world.spawn(()));
    let orders = vec![Order::Wait, Order::Follow { leader: b }];
    let unit = Reflected(Unit { health: 0.1, seed: u64::MAX, orders, nested: Some(None) });
    assert_eq!(
        json(&unit),
        r#"{"health":0.1,"seed":18446744073709551615,"orders":["Wait",{"Follow":{"leader":"1v1"}}],"nested":[null]}"#
    );
    assert!(round_trips::<Reflected<Unit>>(&unit).iter().all(|it| *it == unit));

    let all = Reflected(Everything::new([a, b]));
    assert!(round_trips::<Reflected<Everything>>(&all).iter().all(|it| *it == all));
    let dynamic = Value::List(vec![all.0.to_value(), unit.0.to_value(), Value::Asset(u128::MAX)]);
    assert!(round_trips::<Value>(&dynamic).iter().all(|it| *it == dynamic));
    assert_eq!(round_trips::<[Entity; 2]>(&[b, Entity::DANGLING]), [[b, Entity::DANGLING]; 3]);
}

#[test]
fn every_float_keeps_its_bits() {
    // The last rounds to another `f32` if it is read as an `f64` and then cast.
    let special = [f32::NAN, -f32::NAN, f32::NEG_INFINITY, -0.0, f32::MAX, 7.038531e-26];
    let mut floats = special.map(|number| (number, f64::from(number))).to_vec();
    assert!(json(&Reflected(special)).starts_with(r#"["NaN","NaN:ffc00000","-inf",-0.0,"#));
    let random = (0..3000_u64).map(|index| index.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    floats.extend(random.map(|bits| (f32::from_bits(bits as u32), f64::from_bits(bits))));
    let bits =
        |all: &[(f32, f64)]| Vec::from_iter(all.iter().map(|it| (it.0.to_bits(), it.1.to_bits())));
    for Reflected(read) in round_trips::<Reflected<Vec<(f32, f64)>>>(&Reflected(floats.clone())) {
        assert!(bits(&read) == bits(&floats));
    }
}

#[test]
fn a_wrong_value_is_named() {
    let read = |text| serde_json::from_str::<Reflected<Unit>>(text).map_err(|it| it.to_string());
    assert_eq!(read(r#"{"hp": 2}"#).unwrap().0, Unit { health: 2.0, ..Unit::default() });
    for (text, expected) in [
        (r#"{"helth": 1}"#, "helth: there is no such field"),
        (r#"{"seed": 1, "seed": 2}"#, "`seed` is there twice"),
        (r#"{"seed": 1e19}"#, "seed: expected a whole number, with all of its digits"),
        (r#"{"health": 1e39}"#, "health: expected a number that fits an f32"),
        (r#"{"orders": ["Run"]}"#, "orders[0]: expected one of Wait, Follow, found `Run`"),
        (r#"{"orders": [{"Follow": {"leader": 3}}]}"#, "orders[0].leader: expected an entity"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    let error = from_bincode::<Reflected<i32>>(&to_bincode(&Reflected(1.0_f32))).unwrap_err();
    assert!(error.contains("was not saved as `i32`"), "{error}");
    let error = serde_json::to_string(&Reflected(CloneOnly(1_u8))).unwrap_err().to_string();
    assert!(error.starts_with("`CloneOnly<u8>` is only cloned"), "{error}");
}

/// Its setter counts, so applying its fields to a new one does not give it back.
#[derive(Clone, Default, Reflect)]
struct Counted {
    writes: u8,
    #[reflect(set = Self::set)]
    value: u8,
}

impl Counted {
    fn set(&mut self, value: u8) {
        (self.writes, self.value) = (self.writes + 1, value);
    }
}

#[derive(Clone, Default, Reflect)]
struct Stunned;

fn new_world() -> World {
    let mut world = World::new();
    world.register::<A>();
    world.register_state::<Log>();
    world.insert_resource(Log::default());
    world.register::<Unit>();
    world.register::<Counted>();
    world.register::<Stunned>();
    world.register_state::<u64>();
    world.register_transient::<String>();
    world
}

fn churn() -> Schedule {
    fn change(all: Query<Entity>, mut step: Local<u64>, mut out: (Commands, EventWriter<A>)) {
        *step += 1;
        let unit = Unit { health: 0.0 / *step as f32, seed: !*step, ..Unit::default() };
        out.0.spawn((A(*step), unit, Counted::default(), String::new()));
        out.0.spawn((A(*step),));
        all.iter().skip(*step as usize % 3).take(1).for_each(|entity| out.0.despawn(entity));
        all.iter().skip(3).take(1).for_each(|entity| out.0.set_flag::<Stunned>(entity, true));
        out.1.send(A(*step));
    }
    fn note(
        new: Query<&A, Changed<A>>,
        lost: Removed<A>,
        sent: EventReader<A>,
        mut log: ResMut<Log>,
    ) {
        log.0.extend(new.iter().map(|a| a.0).chain(sent.iter().map(|a| a.0)));
        log.0.extend(lost.iter().map(Entity::to_bits));
    }
    let mut schedule = Schedule::new();
    schedule.add(Stage::Update, change).add(Stage::PreUpdate, note);
    schedule
}

#[test]
fn a_world_keeps_its_hash_and_its_future() {
    let (mut world, mut schedule) = (new_world(), churn());
    world.insert_resource(A(99));
    (0..6).for_each(|_| schedule.run(&mut world).unwrap());
    let (hash, all) = (world.state_hash().unwrap(), round_trips::<WorldData>(&world));
    (0..6).for_each(|_| schedule.run(&mut world).unwrap());
    for data in all {
        let (mut loaded, mut schedule) = (new_world(), churn());
        loaded.restore_data(&data).unwrap();
        assert_eq!(loaded.state_hash(), Ok(hash));
        (0..6).for_each(|_| schedule.run(&mut loaded).unwrap());
        assert_eq!(loaded.resource::<Log>(), world.resource());
        assert_eq!(loaded.state_hash(), world.state_hash());
    }
}

#[test]
fn links_states_and_observers_keep_their_future() {
    #[derive(Clone, Default, Reflect)]
    struct Likes(f32);

    impl Relation for Likes {
        const MANY_TARGETS: bool = true;
    }

    fn greet(on: On<A>, likes: Res<Relations<Likes>>, mut count: Local<u64>, mut log: ResMut<Log>) {
        *count += 1;
        log.0.extend([*count, likes.is_changed().into()]);
        log.0.extend(likes.sources(on.entity()).map(Entity::to_bits));
    }
    fn befriend(all: Query<Entity>, mut next: ResMut<NextState<u8>>, mut commands: Commands) {
        let new = commands.spawn(());
        for old in all.iter().step_by(2) {
            commands.trigger(old, A(0));
            commands.relate_at(new, Likes(0.1), old, 1);
        }
        next.set_unless_current(all.count() as u8 / 2 % 2);
    }
    let program = || {
        let (mut world, mut schedule) = (new_world(), Schedule::new());
        world.register_relation::<Likes>();
        world.add_observer(greet).unwrap();
        schedule.add_state(&mut world, 0_u8).add(Stage::Update, befriend);
        schedule.add(OnEnter(1_u8), |mut log: ResMut<Log>| log.0.push(99));
        (world, schedule)
    };

    let (mut world, mut schedule) = program();
    (0..7).for_each(|_| schedule.run(&mut world).unwrap());
    let (hash, all) = (world.state_hash().unwrap(), round_trips::<WorldData>(&world));
    (0..6).for_each(|_| schedule.run(&mut world).unwrap());
    for data in all {
        let (mut loaded, mut schedule) = program();
        loaded.restore_data(&data).unwrap();
        assert_eq!(loaded.state_hash(), Ok(hash));
        (0..6).for_each(|_| schedule.run(&mut loaded).unwrap());
        assert_eq!(loaded.resource::<Log>(), world.resource());
        assert_eq!(loaded.state_hash(), world.state_hash());
    }
}

/// A world as version 1 wrote it. It must always open.
const VERSION_1: &str = r#"{"version":1,"tables":[{"entities":["0v1"],"components":{"Unit":[{"hp":2.5}]}}],"resources":{"A":3},"locals_and_events":{},"types":[["Unit","{ hp: f32 }"],["A","u64"]],"bookkeeping":"01000000000000000100000000000000010000000000000000000000020000000000000000000000000000000000000000000000010000000000000000000000010000000000000000000000010000000000000001000000000000000000000000000000000000000000000000000000726573310100000000000000010000000100000000000000010000000000000000000000"}"#;

fn load(world: &mut World, text: &str) -> Result<(), String> {
    let data = serde_json::from_str(text).map_err(|error| error.to_string())?;
    world.restore_data(&data).map_err(|error| error.to_string())
}

#[test]
fn a_saved_world_may_be_edited_and_its_types_may_gain_fields() {
    #[derive(Clone, Default, Reflect)]
    #[reflect(name = "Unit")]
    struct OldUnit {
        hp: f32,
    }
    let mut old = World::new();
    old.register::<A>();
    old.register::<OldUnit>();
    old.insert_resource(A(3));
    let entity = old.spawn((OldUnit { hp: 2.5 },));
    assert_eq!(json(&old), VERSION_1);

    let mut world = new_world();
    load(&mut world, &VERSION_1.replace("2.5", "4")).unwrap();
    assert_eq!(world.get(entity), Some(&Unit { health: 4.0, ..Unit::default() }));
    assert_eq!(world.resource(), Some(&A(3)));
}

#[test]
fn a_wrong_world_says_why_and_changes_nothing() {
    let (mut world, mut schedule) = (new_world(), churn());
    (0..3).for_each(|_| schedule.run(&mut world).unwrap());
    let hash = world.state_hash();
    for (from, to, expected) in [
        (r#""version":1"#, r#""version":2"#, "has version 2, and this Filbert reads version 1"),
        (r#""version""#, r#""edition""#, "it is not a world"),
        (r#""resources""#, r#""assets""#, "assets: a world has no such part"),
        ("2.5", "true", "tables[0].components.Unit[0].hp: expected a number, found true"),
        (r#"{"hp":2.5}"#, "", "expected a value for each entity, found a list of 0"),
        (r#"{"A":3}"#, r#"{"Z":3}"#, "resources.Z: this program has not registered that type"),
        (r#"{"A":3}"#, "{}", "invalid number of values"),
        (r#"{"A":3}"#, r#"{"A":3,"u64":3}"#, "invalid number of values"),
        ("0v1", "5v1", "only values may be edited"),
        (r#""bookkeeping":"0"#, r#""bookkeeping":"x"#, "bookkeeping: expected hexadecimal bytes"),
    ] {
        let error = load(&mut world, &VERSION_1.replace(from, to)).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    let good = to_bincode(&world);
    for at in 0..good.len() {
        let mut altered = good.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(from_bincode::<WorldData>(&altered).is_err(), "byte {at}");
        assert!(from_bincode::<WorldData>(&good[..at]).is_err(), "{at} bytes");
    }
    assert_eq!((world.state_hash(), world.epoch()), (hash, 0));
}
