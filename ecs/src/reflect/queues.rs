//! Reflection of queues, heaps and boxed slices, each as a list of its items.

use std::collections::{BinaryHeap, LinkedList, VecDeque};
use std::sync::Arc;

use super::field::remapped;
use super::{DecodeError, Decoder, Encoder, Reflect, ReflectError, ReflectField, Shape, Value};
use crate::Entity;

macro_rules! reflect_as_list {
    ($($type:ty $(where $Bound:ident)?, |$it:ident| $slices:expr;)*) => {$(
        impl<T: ReflectField $(+ $Bound)?> Reflect for $type {
            fn shape() -> Shape {
                Vec::<T>::shape()
            }

            fn to_value(&self) -> Value {
                Value::List(self.iter().map(T::field_to_value).collect())
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                Vec::<T>::from_value(value).map(|items| *self = Self::from_iter(items))
            }

            fn encode(&self, out: &mut Encoder) {
                let $it = self;
                out.length(self.len());
                for slice in $slices {
                    T::field_encode_slice(slice, out);
                }
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                Vec::<T>::decode(input).map(Self::from_iter)
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                if let Some(items) = remapped(|| Vec::from_iter(self.iter().cloned()), map) {
                    *self = Self::from_iter(items);
                }
            }
        }
    )*};
}

// A heap is listed in its inner order, which decides the order in which ties are popped. Building
// a heap from items that are already in such an order moves none of them.
reflect_as_list! {
    BinaryHeap<T> where Ord, |it| [it.as_slice()];
    VecDeque<T>, |it| <[&[T]; 2]>::from(it.as_slices());
    LinkedList<T>, |it| it.iter().map(std::slice::from_ref);
    Box<[T]>, |it| [&it[..]];
    Arc<[T]>, |it| [&it[..]];
}
