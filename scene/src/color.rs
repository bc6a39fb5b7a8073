//! Colours in sRGB, as they are authored, and their conversion to linear light.

use filbert_ecs::reflect::{
    DecodeError, Decoder, Encoder, PlainData, Reflect, ReflectError, Shape, Value, VectorShape,
};

/// A colour in sRGB, with straight alpha. Channels run from 0 to 1; the default is white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Fully transparent black.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);

    /// An opaque colour.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// A colour with an opacity.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// From red, green, blue and alpha.
    pub const fn from_array([r, g, b, a]: [f32; 4]) -> Self {
        Self { r, g, b, a }
    }

    /// Red, green, blue and alpha.
    pub const fn to_array(self) -> [f32; 4] {
        [self.r, self.g, self.b, self.a]
    }

    /// Red, green and blue as linear light, and alpha.
    pub fn to_linear(self) -> [f32; 4] {
        let linear = |c: f32| {
            if c <= 0.04045 { c / 12.92 } else { libm::powf((c + 0.055) / 1.055, 2.4) }
        };
        [linear(self.r), linear(self.g), linear(self.b), self.a]
    }

    /// The inverse of [`to_linear`](Self::to_linear).
    pub fn from_linear([r, g, b, a]: [f32; 4]) -> Self {
        let encoded = |c: f32| {
            if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * libm::powf(c, 1.0 / 2.4) - 0.055 }
        };
        Self { r: encoded(r), g: encoded(g), b: encoded(b), a }
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

impl Reflect for Color {
    fn shape() -> Shape {
        Shape::Vector(VectorShape::Color)
    }

    #[allow(unsafe_code)]
    fn plain_data() -> Option<PlainData<Self>> {
        // SAFETY: `Color` is `repr(C)` and its only fields are four public `f32`s, so it has no
        // padding and every bit pattern is valid.
        Some(unsafe { PlainData::new() })
    }

    fn to_value(&self) -> Value {
        self.to_array().to_value()
    }

    /// A list of three numbers is read as an opaque colour.
    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        *self = match value {
            Value::List(channels) if channels.len() == 3 => {
                let [r, g, b] = Reflect::from_value(value)?;
                Self::rgb(r, g, b)
            }
            _ => Self::from_array(Reflect::from_value(value)?),
        };
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        self.to_array().encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Reflect::decode(input).map(Self::from_array)
    }
}
