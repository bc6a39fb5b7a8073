//! Reflection of fields and items, whose types need not have a default.

use super::{
    DecodeError, Decoder, Encoder, InPlace, PlainData, Reflect, ReflectError, Shape, Value,
};
use crate::Entity;

/// What a reflected field, or an item of a reflected collection, may be.
///
/// That is every [`Reflect`] type, and also `()`, `RangeInclusive` and the `NonZero` integers,
/// which cannot be `Reflect` themselves. `#[derive(Reflect)]` calls these functions, and each does
/// what its namesake in `Reflect` does. Implement `Reflect` rather than this.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be a reflected field or item",
    label = "this type has no reflection",
    note = "if it is a type of yours, or holds one, give that type `#[derive(Clone, Default, Reflect)]`",
    note = "otherwise mark the field: `#[reflect(saved_as = Other)]` converts it to and from a \
            reflected type, `#[reflect(clone)]` keeps it in snapshots only, and `#[reflect(skip)]` \
            is for a cache"
)]
#[allow(missing_docs)]
pub trait ReflectField<T = Self>: Clone + Send + Sync + 'static {
    fn field_shape() -> Shape;

    fn field_plain_data() -> Option<PlainData<T>> {
        None
    }

    fn field_in_place() -> Option<InPlace<T>> {
        None
    }

    /// The value that a new item starts with, before another is applied.
    fn field_default() -> T;

    fn field_to_value(field: &T) -> Value;

    fn field_apply(field: &mut T, value: &Value) -> Result<(), ReflectError>;

    fn field_from_value(value: &Value) -> Result<T, ReflectError> {
        let mut new = Self::field_default();
        Self::field_apply(&mut new, value).map(|()| new)
    }

    fn field_encode(field: &T, out: &mut Encoder);

    #[inline]
    fn field_encode_slice(fields: &[T], out: &mut Encoder) {
        fields.iter().for_each(|field| Self::field_encode(field, out));
    }

    fn field_encode_field(field: &T, index: usize, out: &mut Encoder) -> bool {
        let _ = (field, index, out);
        false
    }

    fn field_decode(input: &mut Decoder<'_>) -> Result<T, DecodeError>;

    fn field_map_entities(field: &mut T, map: &mut dyn FnMut(Entity) -> Entity);
}

#[diagnostic::do_not_recommend]
impl<T: Reflect> ReflectField for T {
    fn field_shape() -> Shape {
        T::shape()
    }

    fn field_plain_data() -> Option<PlainData<T>> {
        T::plain_data()
    }

    fn field_in_place() -> Option<InPlace<T>> {
        T::in_place()
    }

    fn field_default() -> T {
        T::default()
    }

    fn field_to_value(field: &T) -> Value {
        field.to_value()
    }

    fn field_apply(field: &mut T, value: &Value) -> Result<(), ReflectError> {
        field.apply(value)
    }

    fn field_from_value(value: &Value) -> Result<T, ReflectError> {
        T::from_value(value)
    }

    #[inline(always)]
    fn field_encode(field: &T, out: &mut Encoder) {
        field.encode(out);
    }

    #[inline(always)]
    fn field_encode_slice(fields: &[T], out: &mut Encoder) {
        T::encode_slice(fields, out);
    }

    fn field_encode_field(field: &T, index: usize, out: &mut Encoder) -> bool {
        field.encode_field(index, out)
    }

    #[inline(always)]
    fn field_decode(input: &mut Decoder<'_>) -> Result<T, DecodeError> {
        T::decode(input)
    }

    fn field_map_entities(field: &mut T, map: &mut dyn FnMut(Entity) -> Entity) {
        field.map_entities(map);
    }
}

/// Maps the entities of a copy, and returns it if any changed. It serves types that cannot be
/// edited in place, and which should stay as they are when the handles are only being listed.
pub(super) fn remapped<T: ReflectField>(
    copy: impl FnOnce() -> T,
    map: &mut dyn FnMut(Entity) -> Entity,
) -> Option<T> {
    let (mut copy, mut has_changed) = (T::field_shape().may_hold_entity().then(copy)?, false);
    T::field_map_entities(&mut copy, &mut |old| {
        let new = map(old);
        has_changed |= new != old;
        new
    });
    has_changed.then_some(copy)
}
