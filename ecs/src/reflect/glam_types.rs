//! Reflection of glam's vectors, quaternions and matrices, each as an array of numbers.
#![allow(unsafe_code)]

use super::{
    DecodeError, Decoder, Encoder, PlainData, Reflect, ReflectError, Shape, Value, VectorShape,
};

macro_rules! reflect_as_array {
    ($to_array:ident, $from_array:expr; $($type:ident: $shape:ident),*) => {$(
        impl Reflect for glam::$type {
            fn shape() -> Shape {
                Shape::Vector(VectorShape::$shape)
            }

            fn plain_data() -> Option<PlainData<Self>> {
                let bytes = size_of_val(&Self::default().$to_array());
                // SAFETY: each of these types consists of the numbers of that array and accepts any
                // values for them. `if_filled_by` refuses one that also has padding.
                unsafe { PlainData::if_filled_by(bytes) }
            }

            fn to_value(&self) -> Value {
                self.$to_array().to_value()
            }

            fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
                *self = Reflect::from_value(value).map($from_array)?;
                Ok(())
            }

            #[inline(always)]
            fn encode(&self, out: &mut Encoder) {
                self.$to_array().encode(out);
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                Reflect::decode(input).map($from_array)
            }
        }
    )*};
}

reflect_as_array!(to_array, Self::from_array;
    Vec2: Vec2, Vec3: Vec3, Vec3A: Vec3, Vec4: Vec4, Quat: Quat,
    DVec2: DVec2, DVec3: DVec3, DVec4: DVec4,
    IVec2: IVec2, IVec3: IVec3, IVec4: IVec4,
    UVec2: UVec2, UVec3: UVec3, UVec4: UVec4
);

reflect_as_array!(to_cols_array, |numbers| Self::from_cols_array(&numbers);
    Mat2: Mat2, Mat3: Mat3, Mat3A: Mat3, Mat4: Mat4, Affine2: Affine2, Affine3A: Affine3
);
