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
    pub(crate) blocks: Vec<UniformBlock>,
    pub(crate) textures: Vec<NamedBinding>,
    pub(crate) samplers: Vec<NamedBinding>,
}

/// A `var<uniform>`: one value, or a struct of them.
#[derive(Clone, Debug)]
pub(crate) struct UniformBlock {
    pub binding: u32,
    pub size: usize,
    pub uniforms: Vec<Uniform>,
}

#[derive(Clone, Debug)]
pub(crate) struct Uniform {
    pub name: String,
    pub kind: InputKind,
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct NamedBinding {
    pub name: String,
    pub binding: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum InputKind {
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

/// Evaluates `$body` with `$T` as the Rust type that corresponds to an [`InputKind`].
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        with_type!($kind, $T => $body; F32 f32, I32 i32, U32 u32, Vec2 Vec2, Vec3 Vec3, Vec4 Vec4,
            Mat4 Mat4, Color Color, Texture TextureRef)
    };
    ($kind:expr, $T:ident => $body:expr; $($name:ident $type:ty),*) => {
        match $kind {$(InputKind::$name { .. } => {
            type $T = $type;
            $body
        })*}
    };
}

impl InputKind {
    /// Converts a value to this kind's type. `None` gives the type's default.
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
                let linear = Color::from_value(value).unwrap_or_default().to_linear();
                bytemuck::cast_slice(&linear[..3 + usize::from(has_alpha)]).to_vec()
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

    /// A material's `values` in that [`shape`](Self::shape), as the shader gets them. A value that
    /// is missing or has the wrong type becomes white, the identity or zero.
    pub fn complete(&self, values: &Value) -> Value {
        let field = |(name, kind): (&str, InputKind)| {
            let value = kind.convert(values.field(name)).or_else(|_| kind.convert(None));
            (name.to_owned().into(), value.unwrap_or_default())
        };
        Value::Struct(self.all().map(field).collect())
    }

    /// A message for each of a material's `values` that the shader cannot take, with the reason.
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

    fn all(&self) -> impl Iterator<Item = (&str, InputKind)> {
        let uniforms = self.blocks.iter().flat_map(|block| &block.uniforms);
        let textures = self.textures.iter().map(|texture| (&*texture.name, InputKind::Texture));
        uniforms.map(|uniform| (&*uniform.name, uniform.kind)).chain(textures)
    }
}

impl UniformBlock {
    /// The buffer's contents. `values` must come from [`ShaderInputs::complete`].
    pub fn bytes(&self, values: &Value) -> Vec<u8> {
        let mut buffer = vec![0; self.size.next_multiple_of(16)];
        for Uniform { name, kind, offset } in &self.uniforms {
            let bytes = values.field(name).map(|value| kind.bytes(value)).unwrap_or_default();
            buffer[*offset..][..bytes.len()].copy_from_slice(&bytes);
        }
        buffer
    }
}

impl NamedBinding {
    /// How the texture's bytes are read. By convention, a texture whose name ends in `_map` holds
    /// data rather than colour.
    pub fn encoding(&self) -> Encoding {
        if self.name.ends_with("_map") { Encoding::Data } else { Encoding::Color }
    }
}
