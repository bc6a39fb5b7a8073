//! Reflection of pointers and wrappers, each as what it holds.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::num::{Saturating, Wrapping};
use std::sync::Arc;

use super::field::remapped;
use super::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value};
use crate::Entity;

macro_rules! reflect_wrappers {
    ($($Wrapper:ident: $new:expr, |$it:ident| $inner:expr, $inner_mut:expr, $map:expr;)*) => {$(
        impl<T: Reflect> Reflect for $Wrapper<T> {
            fn shape() -> Shape {
                T::shape()
            }

            fn to_value(&self) -> Value {
                let $it = self;
                T::to_value($inner)
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                let $it = self;
                T::apply($inner_mut, value)
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                let $it = self;
                T::encode($inner, out);
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                T::decode(input).map($new)
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                let $it = self;
                $map(map);
            }
        }
    )*};
}

reflect_wrappers! {
    Box: Box::new, |it| it, it, |map| T::map_entities(it, map);
    Reverse: Reverse, |it| &it.0, &mut it.0, |map| it.0.map_entities(map);
    Wrapping: Wrapping, |it| &it.0, &mut it.0, |map| it.0.map_entities(map);
    Saturating: Saturating, |it| &it.0, &mut it.0, |map| it.0.map_entities(map);
    Arc: Arc::new, |it| it, Arc::make_mut(it), |map| map_shared(it, map);
}

/// A shared value stays shared unless one of its entities changes.
fn map_shared<T: Reflect>(shared: &mut Arc<T>, map: &mut dyn FnMut(Entity) -> Entity) {
    if let Some(new) = remapped(|| T::clone(shared), map) {
        *shared = Arc::new(new);
    }
}

macro_rules! reflect_text {
    ($($type:ty),*) => {$(
        impl Reflect for $type {
            fn shape() -> Shape {
                Shape::String
            }

            fn to_value(&self) -> Value {
                Value::String(str::to_owned(self))
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                String::from_value(value).map(|text| *self = text.into())
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                out.text(self);
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                String::decode(input).map(Self::from)
            }
        }
    )*};
}

reflect_text!(Box<str>, Arc<str>, Cow<'static, str>);
