//! References from components to assets.

use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;

use filbert_ecs::reflect::{
    DecodeError, Decoder, Encoder, InPlace, Placement, Reflect, ReflectError, Shape, Value,
};
use uuid::Uuid;

/// An asset's identity, which survives renames and moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct AssetId(pub Uuid);

impl AssetId {
    /// The id of no asset.
    pub const NONE: Self = Self(Uuid::nil());

    /// A new, random id.
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }

    /// The id with these bits, as [`Value::Asset`] holds them.
    pub const fn from_u128(bits: u128) -> Self {
        Self(Uuid::from_u128(bits))
    }

    /// The id's bits, as [`Value::Asset`] holds them.
    pub const fn to_u128(self) -> u128 {
        self.0.as_u128()
    }
}

impl fmt::Display for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A marker for one kind of asset.
pub trait AssetKind: Copy + Default + fmt::Debug + Eq + Hash + Send + Sync + 'static {
    /// The name in [`Shape::Asset`].
    const NAME: &'static str;
}

/// Declares [`AssetKind`] markers. Each is a unit struct whose `NAME` is its identifier.
///
/// ```
/// filbert_scene::asset_kinds! {
///     /// How many enemies each wave has.
///     Waves,
/// }
///
/// let none = filbert_scene::AssetRef::<Waves>::NONE;
/// ```
#[macro_export]
macro_rules! asset_kinds {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name;

        impl $crate::AssetKind for $name {
            const NAME: &'static str = stringify!($name);
        }
    )*};
}

/// The kinds of asset that all features share. A feature declares its own in its `kind` module.
pub mod kind {
    asset_kinds! {
        /// An image.
        Texture,
        /// A scene that other scenes hold instances of.
        Prefab,
        /// Meshes and their nodes, from glTF, OBJ, FBX or `.mesh`.
        Model,
        /// A `.material` or `.mat` file.
        Material,
        /// A `.wgsl` file.
        Shader,
        /// A typeface.
        Font,
        /// A file that the game reads as text, such as a `.txt`, `.csv` or `.json`.
        TextAsset,
        /// A `.dataasset` file, which holds values for the fields of a C# class.
        DataAsset,
    }
}

/// A reference to an asset of kind `K`, or to none. It stays as it is while the asset is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct AssetRef<K: AssetKind>(AssetId, PhantomData<K>);

impl<K: AssetKind> AssetRef<K> {
    /// Refers to nothing. It is also the default.
    pub const NONE: Self = Self::new(AssetId::NONE);

    /// Refers to the asset with this id.
    pub const fn new(id: AssetId) -> Self {
        Self(id, PhantomData)
    }

    /// The asset's id, if it refers to one.
    #[inline]
    pub fn id(self) -> Option<AssetId> {
        (self.0 != AssetId::NONE).then_some(self.0)
    }
}

impl<K: AssetKind> From<AssetId> for AssetRef<K> {
    fn from(id: AssetId) -> Self {
        Self::new(id)
    }
}

impl<K: AssetKind> Reflect for AssetRef<K> {
    fn shape() -> Shape {
        Shape::Asset(K::NAME)
    }

    #[allow(unsafe_code)]
    fn in_place() -> Option<InPlace<Self>> {
        // SAFETY: `AssetRef`, `AssetId` and `Uuid` are transparent wrappers of 16 bytes, and any
        // bytes make a valid id.
        Some(unsafe { InPlace::new(Placement::Bytes(size_of::<Self>())) })
    }

    fn to_value(&self) -> Value {
        Value::Asset(self.0.to_u128())
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        self.0 = match value {
            Value::Asset(bits) => AssetId::from_u128(*bits),
            Value::Option(None) => AssetId::NONE,
            other => return Err(ReflectError::expected("an asset", other)),
        };
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        out.bytes(self.0.0.as_bytes());
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Ok(Self::new(AssetId(Uuid::from_bytes(input.array()?))))
    }
}
