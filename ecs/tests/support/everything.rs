//! A struct with a field of each of the standard library's reflected types.

use std::cmp::Reverse;
use std::collections::*;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::num::{NonZero, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use filbert_ecs::prelude::*;

#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Everything {
    pair: (f32, (String, u8)),
    ages: HashMap<Entity, Duration>,
    sorted: BTreeMap<(i32, i32), Vec<Entity>>,
    tags: HashSet<char, BuildHasherDefault<DefaultHasher>>,
    seen: BTreeSet<Entity>,
    queue: VecDeque<Entity>,
    linked: LinkedList<i128>,
    span: Range<f32>,
    dice: Vec<RangeInclusive<u8>>,
    pub shared: Arc<Option<Entity>>,
    text: (Arc<str>, Box<str>),
    slices: (Arc<[Entity]>, Box<[u128]>),
    count: NonZero<u32>,
    maybe: Option<NonZero<i64>>,
    wrapped: (Wrapping<u8>, Reverse<Entity>),
    nothing: (),
}

impl Everything {
    pub fn new([a, b]: [Entity; 2]) -> Self {
        let mut queue = VecDeque::from([a, b]);
        queue.push_front(b);
        Self {
            pair: (0.1, ("é".into(), 7)),
            ages: [(a, Duration::MAX), (b, Duration::from_millis(1500))].into(),
            sorted: [((1, -1), vec![a]), ((-5, 2), vec![b, a])].into(),
            tags: ['\0', 'x', '🦀'].into_iter().collect(),
            seen: [a, b].into(),
            queue,
            linked: [i128::MIN, 0].into(),
            span: -1.0..2.5,
            dice: vec![1..=6],
            shared: Arc::new(Some(a)),
            text: ("shared".into(), "boxed".into()),
            slices: ([b].into(), [u128::MAX].into()),
            count: NonZero::new(3).unwrap(),
            maybe: NonZero::new(-9),
            wrapped: (Wrapping(255), Reverse(a)),
            nothing: (),
        }
    }
}

impl Default for Everything {
    fn default() -> Self {
        let new = Self::new([Entity::DANGLING; 2]);
        Self { dice: Vec::new(), count: NonZero::<u32>::MAX, maybe: None, span: 0.0..0.0, ..new }
    }
}
