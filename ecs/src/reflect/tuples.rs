//! Reflection of tuples, as structs whose fields are named `0`, `1` and so on.

use super::{
    DecodeError, Decoder, Encoder, Field, Reflect, ReflectError, ReflectField, Shape, StructShape,
    Value,
};
use crate::Entity;
use crate::names::short_type_name;

macro_rules! reflect_tuple {
    () => {};
    ($($T:ident $index:tt),*) => {
        impl<$($T: ReflectField),*> Reflect for ($($T,)*)
        where
            Self: Default,
        {
            fn shape() -> Shape {
                let name = format!("Tuple<{}>", [$(short_type_name::<$T>()),*].join(", "));
                let fields = vec![$(Field::new(stringify!($index), $T::field_shape())),*];
                Shape::Struct(StructShape::new(name, fields))
            }

            fn to_value(&self) -> Value {
                Value::Struct(vec![$((stringify!($index).into(), $T::field_to_value(&self.$index))),*])
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                for (name, value) in value.expect_struct()? {
                    let applied = match &**name {
                        $(stringify!($index) => $T::field_apply(&mut self.$index, value),)*
                        _ => Ok(()),
                    };
                    applied.map_err(|error| error.in_field(name.clone()))?;
                }
                Ok(())
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                $($T::field_encode(&self.$index, out);)*
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                Ok(($($T::field_decode(input)?,)*))
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                $($T::field_map_entities(&mut self.$index, map);)*
            }
        }
    };
}

// Longer tuples have no `Default`.
for_each_tuple!(reflect_tuple [] A0 0 A1 1 A2 2 A3 3 A4 4 A5 5 A6 6 A7 7 A8 8 A9 9 A10 10 A11 11);
