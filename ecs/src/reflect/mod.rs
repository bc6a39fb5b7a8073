//! Describe a type once, for inspectors, files, undo, snapshots, hashes and scripts.

mod binary;
mod clone_only;
mod collections;
mod converted;
mod digest;
mod error;
mod field;
mod fingerprint;
#[cfg(feature = "glam")]
mod glam_types;
mod in_place;
mod maps;
mod plain_data;
mod queues;
mod scalars;
mod shape;
mod tuples;
mod value;
mod wrappers;

pub use binary::{DecodeError, Decoder, Encoder};
pub use clone_only::CloneOnly;
pub use converted::SavedAs;
pub(crate) use digest::{Digest, Floats, mix};
pub use error::ReflectError;
pub use field::ReflectField;
pub use filbert_ecs_derive::Reflect;
pub use in_place::{InPlace, PlacedField, Placement};
pub use plain_data::PlainData;
pub use shape::{EnumShape, Field, IntKind, Shape, StructShape, Variant, VectorShape};
pub use value::{Fields, Name, Step, Value};

use crate::Entity;

/// A type whose fields can be listed, read and written at run time. Derive it.
///
/// ```
/// use filbert_ecs::reflect::{Reflect, Value};
///
/// #[derive(Clone, Default, Reflect)]
/// struct Orbit {
///     /// Doc comments become tooltips.
///     #[reflect(label = "Orbit radius", range = 0.0..=100.0, former_name = "r")]
///     radius: f32,
///     #[reflect(skip)]
///     cached_angle: f32,
/// }
///
/// let mut orbit = Orbit::default();
/// orbit.apply(&Value::with_field("r", Value::Int(3)))?;
/// assert_eq!(orbit.radius, 3.0);
/// # Ok::<(), filbert_ecs::reflect::ReflectError>(())
/// ```
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `name = "…"` | type | The stable name in files; by default the type's own, without its module |
/// | `former_name = "…"` | type, field, variant | A name that older files use; may repeat |
/// | `label = "…"` | type, field, variant | What an inspector shows; by default made from the name |
/// | `tooltip = "…"` | type, field, variant | By default the doc comment |
/// | `range = a..=b` | field | The range that an inspector offers; either end may be left out |
/// | `skip` | field | A cache: not shown, saved or hashed. Snapshots still clone it |
/// | `clone` | field | State with no reflection: snapshots clone it, and hashes and checkpoints refuse it |
/// | `clone, hash = path` | field | The same, but hashes cover what `fn(&FieldType, &mut Encoder)` writes |
/// | `saved_as = Type` | field | Reflected as `Type`, which is `From<&FieldType>` and `Into<FieldType>` |
/// | `set = path` | struct field | `fn(&mut Self, FieldType)`, which `apply` calls instead of assigning |
/// | `default = expr` | variant field | Its value when the enum is switched to that variant |
/// | `crate = path` | type | Where this crate is, if the derive cannot tell |
///
/// A tuple struct of one field reflects as that field, under its own name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `Reflect`",
    label = "this type has no reflection",
    note = "if it is a type of yours, or holds one, give that type `#[derive(Clone, Default, Reflect)]`",
    note = "for a type that can only be cloned, such as a boxed trait object, use \
            `World::register_cloned`, or `Local<CloneOnly<T>>` in a system",
    note = "for a cache that is outside the state, use `World::register_transient`, or `Scratch<T>` \
            in a system",
    note = "`RangeInclusive` and `NonZero` have no default, so put them in a struct that has one"
)]
pub trait Reflect: Clone + Default + Send + Sync + 'static {
    /// The stable name that files use for this type.
    fn name() -> Name {
        crate::names::short_type_name::<Self>().into()
    }

    /// Names that older files use for this type.
    fn former_names() -> &'static [&'static str] {
        &[]
    }

    /// The type's structure.
    fn shape() -> Shape;

    /// Proof that the type holds only numbers, so that scripts may write it in place. The shape is
    /// never trusted for that.
    fn plain_data() -> Option<PlainData<Self>> {
        None
    }

    /// Proof of where its fields lie in memory, so that scripts may use them in place.
    fn in_place() -> Option<InPlace<Self>> {
        Self::plain_data().map(InPlace::from)
    }

    /// Copies the reflected fields out.
    fn to_value(&self) -> Value;

    /// Sets the fields that `value` holds and leaves the rest. Unknown fields are ignored.
    ///
    /// After an error, the fields that come before the faulty one have been set.
    fn apply(&mut self, value: &Value) -> Result<(), ReflectError>;

    /// Appends the reflected fields' exact bits.
    fn encode(&self, out: &mut Encoder);

    /// Appends what [`encode`](Self::encode) would for each item. A type may do that in bulk.
    #[inline]
    fn encode_slice(items: &[Self], out: &mut Encoder) {
        items.iter().for_each(|item| item.encode(out));
    }

    /// Appends only the field at this place in a struct's shape, and says whether it could.
    fn encode_field(&self, index: usize, out: &mut Encoder) -> bool {
        let _ = (index, out);
        false
    }

    /// Reads what [`encode`](Self::encode) wrote. Setter hooks do not run.
    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError>;

    /// Replaces each entity handle in the reflected fields.
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        let _ = map;
    }

    /// The default, with `value` applied.
    fn from_value(value: &Value) -> Result<Self, ReflectError> {
        let mut new = Self::default();
        new.apply(value)?;
        Ok(new)
    }
}
