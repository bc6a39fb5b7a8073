//! Reflection of the standard library's types.

use std::cmp::{Ordering, Reverse};
use std::collections::*;
use std::fmt::Debug;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{DecodeError, Decoder, Encoder, Value};

use crate::everything::Everything;

fn encoded(value: &impl Reflect) -> Vec<u8> {
    let mut out = Encoder::new();
    value.encode(&mut out);
    out.into_bytes()
}

fn decoded<T: Reflect>(value: &T) -> T {
    T::decode(&mut Decoder::new(&encoded(value))).unwrap()
}

fn hash_of<T: Reflect>(value: &T) -> u64 {
    let mut world = World::new();
    world.register::<T>();
    world.spawn((value.clone(),));
    world.state_hash().unwrap()
}

fn entities() -> [Entity; 4] {
    let mut world = World::new();
    [(); 4].map(|()| world.spawn(()))
}

#[test]
fn each_type_survives_values_and_bytes_and_has_its_entities_mapped() {
    let [a, b, c, d] = entities();
    let mut all = Everything::new([a, b]);
    assert_eq!(Everything::from_value(&all.to_value()).unwrap(), all);
    assert_eq!(decoded(&all), all);
    assert_eq!(hash_of(&decoded(&all)), hash_of(&all));

    let shared = all.shared.clone();
    all.map_entities(&mut |entity| entity);
    assert!(Arc::ptr_eq(&all.shared, &shared));
    all.map_entities(&mut |entity| if entity == a { d } else { c });
    assert_eq!((&all, *shared), (&Everything::new([d, c]), Some(a)));
}

#[test]
fn a_hash_maps_own_order_shows_nowhere() {
    let entries = || (0..500_u32).map(|key| (key.to_string(), key));
    let forwards: HashMap<_, _> = entries().collect();
    let mut backwards: HashMap<_, _> = entries().rev().collect();
    backwards.reserve(5000);
    assert!(!forwards.iter().eq(&backwards));
    assert_eq!(encoded(&forwards), encoded(&backwards));
    assert_eq!(forwards.to_value(), backwards.to_value());
    assert_eq!(hash_of(&forwards), hash_of(&backwards));

    backwards.extend([("1".into(), 2), ("2".into(), 1)]);
    assert_ne!(hash_of(&forwards), hash_of(&backwards));
}

/// Only its time orders it, so many are tied.
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
struct Due {
    time: u64,
    name: u64,
}

impl Ord for Due {
    fn cmp(&self, other: &Self) -> Ordering {
        self.time.cmp(&other.time)
    }
}

impl PartialOrd for Due {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The model is a heap that is never saved.
#[test]
fn a_heap_pops_its_ties_in_the_same_order_after_a_save() {
    let (mut model, mut saved) = (BinaryHeap::new(), BinaryHeap::new());
    for name in 0..600_u64 {
        let random = name.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        if random % 3 == 0 {
            assert_eq!(saved.pop(), model.pop());
        } else {
            let due = Reverse(Due { time: random % 4, name });
            model.push(due.clone());
            saved.push(due);
        }
        saved = decoded(&Reflect::from_value(&saved.to_value()).unwrap());
    }
    assert!(model.len() > 100 && saved.as_slice() == model.as_slice());

    let tied =
        |names: [u64; 2]| hash_of(&BinaryHeap::from(names.map(|name| Due { time: 0, name })));
    assert_ne!(tied([1, 2]), tied([2, 1]));
}

#[test]
fn a_range_that_has_been_used_up_stays_used_up() {
    let (mut numbers, mut letters) = (3..=4_u8, 'y'..='z');
    assert_eq!((numbers.by_ref().count(), letters.by_ref().count()), (2, 2));
    let (numbers, letters) = decoded(&(Some(numbers), Some(letters)));
    assert_eq!((numbers.unwrap().next(), letters.unwrap().next()), (None, None));
}

#[test]
fn a_wrong_value_says_why_and_changes_nothing() {
    fn error<T: Reflect + Debug + PartialEq>(mut old: T, value: Value) -> String {
        let before = old.clone();
        let error = old.apply(&value).unwrap_err();
        assert_eq!(old, before);
        error.to_string()
    }
    let entry = |key: &str, value| {
        Value::Struct(vec![("key".into(), Value::String(key.into())), ("value".into(), value)])
    };
    let map = || HashMap::from([("kept".to_owned(), 1_u8)]);
    let twice = ["a", "b", "a"].map(|key| entry(key, Value::Int(1)));
    assert_eq!(
        error(map(), Value::List(twice.into())),
        "[2]: expected a key that no earlier entry has, found text \"a\""
    );
    assert_eq!(
        error(map(), Value::List(vec![entry("a", Value::Int(-1))])),
        "[0]: value: expected a whole number from 0 to 255, found -1"
    );
    assert_eq!(
        error(BTreeSet::from([5_u8]), vec![1_u8, 1].to_value()),
        "[1]: expected a key that no earlier entry has, found 1"
    );
    assert_eq!(
        error('a', Value::String("ab".into())),
        "expected a single character, found text \"ab\""
    );
    assert_eq!(error(NonZero::new(1_u8), Value::Int(0)), "expected a number other than 0, found 0");
    assert_eq!(error(Duration::ZERO, Value::Int(-1)), "expected 0 seconds or more, found -1");
    assert!(
        error(Duration::MAX, Value::with_field("nanos", Value::Int(1 << 30))).contains("billion")
    );
    assert_eq!(Duration::from_value(&Value::F64(1.5)), Ok(Duration::from_millis(1500)));

    let twice = HashSet::<u8>::decode(&mut Decoder::new(&encoded(&vec![1_u8, 1])));
    assert_eq!(twice, Err(DecodeError::Invalid("map or set, with a key twice")));
}
