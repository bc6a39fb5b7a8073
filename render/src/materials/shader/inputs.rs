//! A shader's named inputs, and the values that a material has for them.

use bytemuck::Pod;
use filbert_assets::Shader;
use filbert_ecs::reflect::{Field, Reflect, ReflectError, Shape, StructShape, Value};
use filbert_scene::Color;
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::ShaderError;
use crate::textures::{Encoding, TextureRef};

/// The uniforms and textures of a shader, for an inspector to list and edit.
///
/// ```
/// use filbert_assets::{Material, Shader};
/// use filbert_ecs::reflect::Value;
/// use filbert_render::ShaderInputs;
///
/// let text = "@group(3) @binding(0) var<uniform> glow: f32;
///     fn paint(in: Fragment) -> vec4f { return in.color * glow; }";
/// let inputs = ShaderInputs::of(&Shader::new("glow.wgsl", text))?;
///
/// let mut material = Material::default();
/// material.set("glow", 2.0);
/// assert_eq!(inputs.complete(&material.values).field("glow"), Some(&Value::F32(2.0)));
/// # Ok::<(), filbert_render::ShaderError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ShaderInputs {
    pub(crate) blocks: Vec<Block>,
    pub(crate) textures: Vec<Named>,
    pub(crate) samplers: Vec<Named>,
}

/// A `var<uniform>`: one value, or a struct of them.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub binding: u32,
    pub size: usize,
    pub uniforms: Vec<Uniform>,
}

#[derive(Clone, Debug)]
pub(crate) struct Uniform {
    pub name: String,
    pub kind: Kind,
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: String,
    pub binding: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    F32,
    I32,
    U32,
    Vec2,
    Vec3,
    Vec4,
    Mat4,
    Color { has_alpha: bool },
    Texture,
}

/// Evaluates `$body` with `$T` as the Rust type that stands for a kind.
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        with_type!($kind, $T => $body; F32 f32, I32 i32, U32 u32, Vec2 Vec2, Vec3 Vec3, Vec4 Vec4,
            Mat4 Mat4, Color Color, Texture TextureRef)
    };
    ($kind:expr, $T:ident => $body:expr; $($name:ident $type:ty),*) => {
        match $kind {$(Kind::$name { .. } => {
            type $T = $type;
            $body
        })*}
    };
}

impl Kind {
    /// The value as this kind reflects it, or the default for none.
    fn convert(self, value: Option<&Value>) -> Result<Value, ReflectError> {
        with_type!(self, T => Ok(value.map(T::from_value).transpose()?.unwrap_or_default().to_value()))
    }

    fn bytes(self, value: &Value) -> Vec<u8> {
        fn of<T: Reflect + Pod>(value: &Value) -> Vec<u8> {
            bytemuck::bytes_of(&T::from_value(value).unwrap_or_default()).to_vec()
        }
        match self {
            Self::F32 => of::<f32>(value),
            Self::I32 => of::<i32>(value),
            Self::U32 => of::<u32>(value),
            Self::Vec2 => of::<Vec2>(value),
            Self::Vec3 => of::<Vec3>(value),
            Self::Vec4 => of::<Vec4>(value),
            Self::Mat4 => of::<Mat4>(value),
            Self::Color { has_alpha } => {
                let light = Color::from_value(value).unwrap_or_default().to_linear();
                bytemuck::cast_slice(&light[..3 + usize::from(has_alpha)]).to_vec()
            }
            Self::Texture => Vec::new(),
        }
    }
}

impl ShaderInputs {
    /// Compiles a shader, with no GPU.
    pub fn of(shader: &Shader) -> Result<Self, ShaderError> {
        super::check::check(shader).map(|checked| checked.inputs)
    }

    /// A struct with a field for each input: the uniforms in order, then the textures.
    pub fn shape(&self) -> Shape {
        let field = |(name, kind): (&str, _)| {
            Field::new(name.to_owned(), with_type!(kind, T => T::shape()))
        };
        Shape::Struct(StructShape::new("Values", self.all().map(field).collect()))
    }

    /// A material's `values` in that [`shape`](Self::shape), as the shader gets them. Those that
    /// are missing or of the wrong type are white, the identity or zero.
    pub fn complete(&self, values: &Value) -> Value {
        let field = |(name, kind): (&str, Kind)| {
            let value = kind.convert(values.field(name)).or_else(|_| kind.convert(None));
            (name.to_owned().into(), value.unwrap_or_default())
        };
        Value::Struct(self.all().map(field).collect())
    }

    /// Says of each of a material's `values` that the shader cannot take, why not.
    pub fn faults<'a>(&'a self, values: &'a Value) -> impl Iterator<Item = String> + 'a {
        values.fields().iter().filter_map(|(name, value)| {
            match self.all().find(|input| input.0 == name) {
                Some((_, kind)) => {
                    kind.convert(Some(value)).err().map(|error| format!("{name}: {error}"))
                }
                None => Some(format!("{name}: the shader has no such uniform or texture")),
            }
        })
    }

    fn all(&self) -> impl Iterator<Item = (&str, Kind)> {
        let uniforms = self.blocks.iter().flat_map(|block| &block.uniforms);
        let textures = self.textures.iter().map(|texture| (&*texture.name, Kind::Texture));
        uniforms.map(|uniform| (&*uniform.name, uniform.kind)).chain(textures)
    }
}

impl Block {
    /// The buffer's contents, from [`ShaderInputs::complete`].
    pub fn bytes(&self, values: &Value) -> Vec<u8> {
        let mut buffer = vec![0; self.size.next_multiple_of(16)];
        for Uniform { name, kind, offset } in &self.uniforms {
            let bytes = values.field(name).map(|value| kind.bytes(value)).unwrap_or_default();
            buffer[*offset..][..bytes.len()].copy_from_slice(&bytes);
        }
        buffer
    }
}

impl Named {
    pub fn encoding(&self) -> Encoding {
        if self.name.ends_with("_map") { Encoding::Data } else { Encoding::Color }
    }
}
