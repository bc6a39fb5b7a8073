//! Reflection of types that are converted to another type and back.

use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::{Bound, Range, RangeBounds, RangeInclusive};
use std::time::Duration;

use super::field::remapped;
use super::{DecodeError, Decoder, Encoder, Reflect, ReflectError, ReflectField, Shape, Value};
use crate::Entity;

/// How a `T` is stored.
trait Conversion<T> {
    type Saved: Reflect;
    /// What a valid value is, for an error's text.
    const KIND: &'static str = "value";

    fn save(it: &T) -> Self::Saved;
    fn load(saved: Self::Saved) -> Option<T>;

    fn apply_to(it: &mut T, value: &Value) -> Result<(), ReflectError> {
        let mut saved = Self::save(it);
        Self::apply_to_saved(&mut saved, value)?;
        let wrong = || ReflectError::expected(format_args!("a {}", Self::KIND), value);
        *it = Self::load(saved).ok_or_else(wrong)?;
        Ok(())
    }

    fn apply_to_saved(saved: &mut Self::Saved, value: &Value) -> Result<(), ReflectError> {
        saved.apply(value)
    }

    fn read(input: &mut Decoder<'_>) -> Result<T, DecodeError> {
        Self::load(Self::Saved::decode(input)?).ok_or(DecodeError::Invalid(Self::KIND))
    }

    fn remap(it: &mut T, map: &mut dyn FnMut(Entity) -> Entity) {
        if let Some(new) = remapped(|| Self::save(it), map).and_then(Self::load) {
            *it = new;
        }
    }
}

/// Implements `Reflect` for a type that is its own [`Conversion`].
macro_rules! reflect_by_conversion {
    ($type:ty $(, $T:ident)?) => {
        impl<$($T: Reflect)?> Reflect for $type {
            fn shape() -> Shape {
                <Self as Conversion<Self>>::Saved::shape()
            }

            fn to_value(&self) -> Value {
                Self::save(self).to_value()
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                Self::apply_to(self, value)
            }

            #[inline]
            fn encode(&self, out: &mut Encoder) {
                Self::save(self).encode(out);
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                Self::read(input)
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                Self::remap(self, map);
            }
        }
    };
}

/// The functions of a `ReflectField<$type>` that is also a `Conversion<$type>`.
macro_rules! field_by_conversion {
    ($type:ty, $default:expr) => {
        fn field_shape() -> Shape {
            <Self as Conversion<$type>>::Saved::shape()
        }

        fn field_default() -> $type {
            $default
        }

        fn field_to_value(field: &$type) -> Value {
            Self::save(field).to_value()
        }

        fn field_apply(field: &mut $type, value: &Value) -> Result<(), ReflectError> {
            Self::apply_to(field, value)
        }

        #[inline]
        fn field_encode(field: &$type, out: &mut Encoder) {
            Self::save(field).encode(out);
        }

        fn field_decode(input: &mut Decoder<'_>) -> Result<$type, DecodeError> {
            Self::read(input)
        }

        fn field_map_entities(field: &mut $type, map: &mut dyn FnMut(Entity) -> Entity) {
            Self::remap(field, map);
        }
    };
}

/// Reflects a type by converting it to and from `R`. It stands behind `#[reflect(saved_as = R)]`
/// and [`World::register_cloned_as`](crate::World::register_cloned_as).
#[derive(Clone, Debug)]
pub struct SavedAs<R>(PhantomData<R>);

impl<T: From<R>, R: Reflect + for<'a> From<&'a T>> Conversion<T> for SavedAs<R> {
    type Saved = R;

    fn save(it: &T) -> R {
        it.into()
    }

    fn load(saved: R) -> Option<T> {
        Some(saved.into())
    }
}

impl<T: From<R>, R: Reflect + for<'a> From<&'a T>> ReflectField<T> for SavedAs<R> {
    field_by_conversion!(T, R::default().into());
}

#[derive(Clone, Default, Reflect)]
#[reflect(name = "Duration")]
struct SavedDuration {
    /// The whole seconds.
    secs: u64,
    /// The nanoseconds past the last whole second.
    #[reflect(range = 0..=999_999_999)]
    nanos: u32,
}

impl Conversion<Self> for Duration {
    type Saved = SavedDuration;
    const KIND: &'static str = "duration (0 seconds or more, with under a billion `nanos`)";

    fn save(it: &Self) -> SavedDuration {
        SavedDuration { secs: it.as_secs(), nanos: it.subsec_nanos() }
    }

    fn load(SavedDuration { secs, nanos }: SavedDuration) -> Option<Self> {
        (nanos < 1_000_000_000).then(|| Self::new(secs, nanos))
    }

    /// A person may write a number of seconds instead.
    fn apply_to_saved(saved: &mut SavedDuration, value: &Value) -> Result<(), ReflectError> {
        let Some(seconds) = value.as_f64() else { return saved.apply(value) };
        let wrong = |_| ReflectError::expected("0 seconds or more", value);
        *saved = Self::save(&Self::try_from_secs_f64(seconds).map_err(wrong)?);
        Ok(())
    }
}

reflect_by_conversion!(Duration);

/// The default, NUL, is the empty text, which is what an editor shows and starts a new item with.
impl Conversion<Self> for char {
    type Saved = String;
    const KIND: &'static str = "single character";

    fn save(it: &Self) -> String {
        Some(it).filter(|&&it| it != '\0').into_iter().collect()
    }

    fn load(saved: String) -> Option<Self> {
        if saved.is_empty() { Some('\0') } else { saved.parse().ok() }
    }
}

reflect_by_conversion!(char);

/// No shape holds 128 bits, so these are decimal text.
macro_rules! reflect_wide_integers {
    ($($type:ty: $kind:literal),*) => {$(
        impl Conversion<Self> for $type {
            type Saved = String;
            const KIND: &'static str = $kind;

            fn save(it: &Self) -> String {
                it.to_string()
            }

            fn load(saved: String) -> Option<Self> {
                if saved.is_empty() { Some(0) } else { saved.parse().ok() }
            }

            /// A small number needs no quotes. A float is refused, since it may have been rounded.
            fn apply_to_saved(saved: &mut String, value: &Value) -> Result<(), ReflectError> {
                match value {
                    Value::Int(number) => *saved = number.to_string(),
                    Value::UInt(number) => *saved = number.to_string(),
                    other => saved.apply(other)?,
                }
                Ok(())
            }
        }

        reflect_by_conversion!($type);
    )*};
}

reflect_wide_integers!(i128: "whole number of 128 bits", u128: "whole number of 128 bits, 0 or more");

macro_rules! reflect_non_zero {
    ($($type:ty),*) => {$(
        impl Conversion<Self> for NonZero<$type> {
            type Saved = $type;
            const KIND: &'static str = "number other than 0";

            fn save(it: &Self) -> $type {
                it.get()
            }

            fn load(saved: $type) -> Option<Self> {
                Self::new(saved)
            }
        }

        impl ReflectField for NonZero<$type> {
            field_by_conversion!(Self, const { Self::new(1).unwrap() });
        }
    )*};
}

reflect_non_zero!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

#[derive(Clone, Default, Reflect)]
#[reflect(name = "Range")]
struct SavedRange<T> {
    start: T,
    end: T,
}

impl<T: Reflect> Conversion<Self> for Range<T> {
    type Saved = SavedRange<T>;

    fn save(it: &Self) -> SavedRange<T> {
        SavedRange { start: it.start.clone(), end: it.end.clone() }
    }

    fn load(saved: SavedRange<T>) -> Option<Self> {
        Some(saved.start..saved.end)
    }
}

reflect_by_conversion!(Range<T>, T);

impl<T: Reflect> Conversion<Self> for RangeInclusive<T> {
    type Saved = SavedRange<T>;

    /// A range that has been iterated to its end still has its last item as both bounds, and only
    /// a private mark says that it is empty. It is saved as another empty range, so that the item
    /// doesn't come again. Only ranges of integers and characters can be iterated.
    fn save(it: &Self) -> SavedRange<T> {
        let bound = |number, text: &str| {
            let as_text = |_| T::from_value(&Value::String(text.into()));
            T::from_value(&Value::Int(number)).or_else(as_text).unwrap_or_default()
        };
        match it.end_bound() {
            Bound::Included(end) => SavedRange { start: it.start().clone(), end: end.clone() },
            _ => SavedRange { start: bound(1, "b"), end: bound(0, "a") },
        }
    }

    fn load(saved: SavedRange<T>) -> Option<Self> {
        Some(saved.start..=saved.end)
    }
}

impl<T: Reflect> ReflectField for RangeInclusive<T> {
    field_by_conversion!(Self, T::default()..=T::default());
}

#[derive(Clone, Default, Reflect)]
struct Unit;

impl Conversion<Self> for () {
    type Saved = Unit;

    fn save((): &()) -> Unit {
        Unit
    }

    fn load(_: Unit) -> Option<()> {
        Some(())
    }
}

/// It is not `Reflect`, because a function that returns it must count as having no result.
#[allow(clippy::unused_unit)]
impl ReflectField for () {
    field_by_conversion!(Self, ());
}

impl<T: ?Sized> Conversion<Self> for PhantomData<T> {
    type Saved = Unit;

    fn save(_: &Self) -> Unit {
        Unit
    }

    fn load(_: Unit) -> Option<Self> {
        Some(Self)
    }
}

impl<T: ?Sized + Send + Sync + 'static> ReflectField for PhantomData<T> {
    field_by_conversion!(Self, Self);
}
