//! Where a type's fields lie in memory, for code in other languages that uses them in place.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::PlainData;

/// How a value is stored. Unlike a [`Shape`](super::Shape), a component's
/// [placement](crate::ComponentInfo::placement) can be trusted, because it comes with an
/// [`InPlace`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Placement {
    /// This many initialised bytes, for which any values are valid.
    Bytes(usize),
    /// A `bool`.
    Bool,
    /// An [`Entity`](crate::Entity).
    Entity,
    /// An enum of this many variants with no fields, stored as one byte that holds the variant's
    /// index.
    Variant(usize),
    /// A struct.
    Struct {
        /// Its size in bytes.
        size: usize,
        /// Each reflected field, in the shape's order. `None` is a field that has no placement.
        fields: Vec<Option<PlacedField>>,
        /// Whether it also has fields that are not reflected.
        has_others: bool,
    },
}

/// One field of a [`Placement::Struct`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlacedField {
    /// Its distance in bytes from the start of the struct.
    pub offset: usize,
    /// How it is stored.
    pub placement: Placement,
    /// False if it has a setter, in which case it may only be read in place.
    pub is_writable: bool,
}

impl Placement {
    /// The value's size in bytes.
    pub fn size(&self) -> usize {
        match *self {
            Self::Bytes(size) | Self::Struct { size, .. } => size,
            Self::Bool | Self::Variant(_) => 1,
            Self::Entity => size_of::<crate::Entity>(),
        }
    }

    /// Whether a whole value may be overwritten with a copy of another's bytes, or with zeros.
    pub fn is_replaceable(&self) -> bool {
        match self {
            Self::Bytes(_) | Self::Bool | Self::Variant(_) => true,
            // No entity's bits are zero.
            Self::Entity => false,
            Self::Struct { fields, has_others, .. } => {
                let is_open = |it: &PlacedField| it.is_writable && it.placement.is_replaceable();
                !has_others && fields.iter().all(|field| field.as_ref().is_some_and(is_open))
            }
        }
    }

    /// Copies the bytes that this describes into `target`, and leaves its other bytes as they are.
    ///
    /// # Safety
    /// `value` points to a value that is stored like this, and that nothing is writing.
    pub(crate) unsafe fn copy_known_bytes(&self, value: *const u8, target: &mut [u8]) {
        let Self::Struct { fields, .. } = self else {
            // SAFETY: every placement but a struct describes `size` initialised bytes.
            let bytes = unsafe { std::slice::from_raw_parts(value, self.size()) };
            return target[..bytes.len()].copy_from_slice(bytes);
        };
        for PlacedField { offset, placement, .. } in fields.iter().flatten() {
            // SAFETY: the struct at `value` has a field with this placement at this offset.
            unsafe { placement.copy_known_bytes(value.add(*offset), &mut target[*offset..]) };
        }
    }
}

/// Proof that a [`Placement`] is true of `T`. `#[derive(Reflect)]` makes one for a struct, and for
/// an enum with no fields. Safe code can neither make one up nor pass off another type's.
///
/// ```compile_fail,E0308
/// use filbert_ecs::reflect::{InPlace, Reflect};
///
/// let forged: Option<InPlace<Box<u64>>> = u64::in_place();
/// ```
pub struct InPlace<T>(Placement, PhantomData<fn(T) -> T>);

impl<T> InPlace<T> {
    /// Asserts that `T` is stored like this.
    ///
    /// # Safety
    /// The placement is true of every `T`, the parts that it describes have no interior
    /// mutability, and giving a writable part any of its valid values leaves a valid `T`.
    pub const unsafe fn new(placement: Placement) -> Self {
        Self(placement, PhantomData)
    }

    /// The placement of an enum, if each of its values is stored as its index in `variants`.
    ///
    /// # Safety
    /// `T` is an enum with no fields, and `variants` are all of its values.
    pub unsafe fn of_variants(variants: &[T]) -> Option<Self> {
        if size_of::<T>() != 1 || variants.len() < 2 {
            return None;
        }
        // SAFETY: each value is one byte, which must be initialised to tell the variants apart.
        let tags =
            unsafe { std::slice::from_raw_parts(variants.as_ptr().cast::<u8>(), variants.len()) };
        let is_index = tags.iter().enumerate().all(|(index, &tag)| usize::from(tag) == index);
        is_index.then_some(Self(Placement::Variant(variants.len()), PhantomData))
    }

    /// What it proves.
    pub fn into_placement(self) -> Placement {
        self.0
    }
}

impl<T> From<PlainData<T>> for InPlace<T> {
    fn from(proof: PlainData<T>) -> Self {
        Self(Placement::Bytes(proof.size()), PhantomData)
    }
}

impl<T> std::fmt::Debug for InPlace<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

// These are for types whose `Reflect` is written in a module with no unsafe code.
pub(super) const BOOL: InPlace<bool> = InPlace(Placement::Bool, PhantomData);
pub(super) const ENTITY: InPlace<crate::Entity> = InPlace(Placement::Entity, PhantomData);
