//! The structure of a reflected type.

use super::{Name, Value};

/// What a reflected type is made of.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// `bool`.
    Bool,
    /// An integer.
    Int(IntKind),
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// Text.
    String,
    /// A vector, quaternion, colour or matrix; its value is a list.
    Vector(VectorShape),
    /// A reference to an entity.
    Entity,
    /// A reference to an asset of the named kind.
    Asset(&'static str),
    /// One value or none.
    Option(Box<Shape>),
    /// Any number of values.
    List(Box<Shape>),
    /// A fixed number of values; its value is a list.
    Array(Box<Shape>, usize),
    /// Named fields.
    Struct(StructShape),
    /// One of several variants.
    Enum(EnumShape),
    /// A [`Value`](super::Value), whose structure is known only at run time.
    Dynamic,
}

impl Shape {
    /// Whether a value of this shape can refer to an entity.
    pub fn may_hold_entity(&self) -> bool {
        let any = |fields: &[Field]| fields.iter().any(|field| field.shape.may_hold_entity());
        match self {
            Self::Entity | Self::Dynamic => true,
            Self::Option(item) | Self::List(item) | Self::Array(item, _) => item.may_hold_entity(),
            Self::Struct(shape) => any(&shape.fields),
            Self::Enum(shape) => shape.variants.iter().any(|variant| any(&variant.fields)),
            _ => false,
        }
    }
}

/// An integer's sign and width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum IntKind {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
}

impl IntKind {
    /// The width in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 => 4,
            Self::I64 | Self::U64 => 8,
        }
    }

    /// Whether it holds negative numbers.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The numbers that it holds.
    pub const fn range(self) -> std::ops::RangeInclusive<i128> {
        let bits = self.size() * 8;
        if self.is_signed() {
            -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
        } else {
            0..=(1 << bits) - 1
        }
    }
}

/// The meaning of a short list of numbers. Matrices are listed column by column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum VectorShape {
    Vec2,
    Vec3,
    Vec4,
    DVec2,
    DVec3,
    DVec4,
    IVec2,
    IVec3,
    IVec4,
    UVec2,
    UVec3,
    UVec4,
    /// A rotation: x, y, z, w.
    Quat,
    /// Red, green and blue in sRGB, and alpha.
    Color,
    Mat2,
    Mat3,
    Mat4,
    Affine2,
    Affine3,
}

impl VectorShape {
    /// How many numbers it has.
    pub const fn count(self) -> usize {
        use VectorShape::*;
        match self {
            Vec2 | DVec2 | IVec2 | UVec2 => 2,
            Vec3 | DVec3 | IVec3 | UVec3 => 3,
            Vec4 | DVec4 | IVec4 | UVec4 | Quat | Color | Mat2 => 4,
            Affine2 => 6,
            Mat3 => 9,
            Affine3 => 12,
            Mat4 => 16,
        }
    }

    /// The shape of each number.
    pub const fn element(self) -> Shape {
        use VectorShape::*;
        match self {
            DVec2 | DVec3 | DVec4 => Shape::F64,
            IVec2 | IVec3 | IVec4 => Shape::Int(IntKind::I32),
            UVec2 | UVec3 | UVec4 => Shape::Int(IntKind::U32),
            _ => Shape::F32,
        }
    }
}

/// A struct's name and fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StructShape {
    /// The stable name.
    pub name: Name,
    /// What an inspector shows.
    pub label: Name,
    /// Help text; may be empty.
    pub tooltip: Name,
    /// The reflected fields, in declaration order.
    pub fields: Vec<Field>,
}

impl StructShape {
    /// A struct with a label made from its name.
    pub fn new(name: impl Into<Name>, fields: Vec<Field>) -> Self {
        let name = name.into();
        Self { label: label_of(&name), tooltip: Name::default(), name, fields }
    }

    /// The field with this name, present or former.
    pub fn field(&self, name: &str) -> Option<&Field> {
        find_field(&self.fields, name)
    }
}

/// An enum's name and variants.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnumShape {
    /// The stable name.
    pub name: Name,
    /// What an inspector shows.
    pub label: Name,
    /// Help text; may be empty.
    pub tooltip: Name,
    /// The variants, in declaration order.
    pub variants: Vec<Variant>,
}

impl EnumShape {
    /// An enum with a label made from its name.
    pub fn new(name: impl Into<Name>, variants: Vec<Variant>) -> Self {
        let name = name.into();
        Self { label: label_of(&name), tooltip: Name::default(), name, variants }
    }

    /// The variant with this name, present or former.
    pub fn variant(&self, name: &str) -> Option<&Variant> {
        let former = || self.variants.iter().find(|v| v.former_names.iter().any(|n| n == name));
        self.variants.iter().find(|variant| variant.name == name).or_else(former)
    }
}

/// One variant of an enum.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    /// The stable name.
    pub name: Name,
    /// What an inspector shows.
    pub label: Name,
    /// Help text; may be empty.
    pub tooltip: Name,
    /// Names that older files use.
    pub former_names: Vec<Name>,
    /// The fields; those of a tuple variant are named `0`, `1` and so on.
    pub fields: Vec<Field>,
}

impl Variant {
    /// A variant with a label made from its name.
    pub fn new(name: impl Into<Name>, fields: Vec<Field>) -> Self {
        let name = name.into();
        let label = label_of(&name);
        Self { name, label, tooltip: Name::default(), former_names: Vec::new(), fields }
    }

    /// The field with this name, present or former.
    pub fn field(&self, name: &str) -> Option<&Field> {
        find_field(&self.fields, name)
    }
}

/// One field of a struct or variant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// The stable name.
    pub name: Name,
    /// What an inspector shows.
    pub label: Name,
    /// Help text; may be empty.
    pub tooltip: Name,
    /// Names that older files use.
    pub former_names: Vec<Name>,
    /// The least and greatest value that an inspector offers; an open end is infinite.
    pub range: Option<(f64, f64)>,
    /// Bytes from the start of the struct. `None` in a variant, and for a field with a setter
    /// hook, which must not be written in place.
    pub offset: Option<usize>,
    /// The field's type.
    pub shape: Shape,
    /// Its value in a new struct, for a type that has no Rust `Default` to give one.
    pub initial: Option<Value>,
}

impl Field {
    /// A field with a label made from its name.
    pub fn new(name: impl Into<Name>, shape: Shape) -> Self {
        let name = name.into();
        Self {
            label: label_of(&name),
            name,
            tooltip: Name::default(),
            former_names: Vec::new(),
            range: None,
            offset: None,
            shape,
            initial: None,
        }
    }

    /// Places the field `offset` bytes into its struct.
    pub fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }
}

fn find_field<'a>(fields: &'a [Field], name: &str) -> Option<&'a Field> {
    let former = || fields.iter().find(|field| field.former_names.iter().any(|n| n == name));
    fields.iter().find(|field| field.name == name).or_else(former)
}

/// `half_extents` and `HalfExtents` both give "Half extents".
fn label_of(name: &str) -> Name {
    let mut label = String::new();
    let mut previous = '_';
    let mut chars = name.trim_matches('_').chars().peekable();
    while let Some(c) = chars.next() {
        let starts_word = c.is_uppercase() && previous.is_lowercase();
        if c == '_' || starts_word {
            label.push(' ');
        }
        if label.is_empty() {
            label.extend(c.to_uppercase());
        } else if starts_word && chars.peek().is_some_and(|next| next.is_lowercase()) {
            label.extend(c.to_lowercase());
        } else if c != '_' {
            label.push(c);
        }
        previous = c;
    }
    label.into()
}
