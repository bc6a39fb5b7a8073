//! Dense ids for bodies, shapes and joints, which the registry and the solver share.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(u32);

        impl Id for $name {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(BodyId, ShapeId, JointId);

/// Values by id. The registry allocates the ids, with `insert` and `remove`. A solver stores its
/// own values under the same ids, with `put` and `take`.
#[derive(Clone)]
pub(crate) struct Slab<I, T> {
    values: Vec<Option<T>>,
    free: Vec<usize>,
    id: PhantomData<I>,
}

impl<I, T> Default for Slab<I, T> {
    fn default() -> Self {
        Self { values: Vec::new(), free: Vec::new(), id: PhantomData }
    }
}

const IN_USE: &str = "an id is not used after its removal";

impl<I: Id, T> Slab<I, T> {
    pub fn insert(&mut self, value: T) -> I {
        let id = I::new(self.free.pop().unwrap_or(self.values.len()));
        self.put(id, value);
        id
    }

    pub fn remove(&mut self, id: I) -> T {
        self.free.push(id.index());
        self.take(id)
    }

    pub fn put(&mut self, id: I, value: T) {
        self.values.resize_with(self.values.len().max(id.index() + 1), || None);
        self.values[id.index()] = Some(value);
    }

    pub fn take(&mut self, id: I) -> T {
        self.values[id.index()].take().expect(IN_USE)
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.values.get(id.index())?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        let slots = self.values.iter().enumerate();
        slots.filter_map(|(index, slot)| Some((I::new(index), slot.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (I, &mut T)> {
        let slots = self.values.iter_mut().enumerate();
        slots.filter_map(|(index, slot)| Some((I::new(index), slot.as_mut()?)))
    }
}

impl<I: Id, T> Index<I> for Slab<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        self.values[id.index()].as_ref().expect(IN_USE)
    }
}

impl<I: Id, T> IndexMut<I> for Slab<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        self.values[id.index()].as_mut().expect(IN_USE)
    }
}
