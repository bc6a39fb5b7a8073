//! The `Reflect` methods of a struct.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DataStruct, Result};

use super::attributes::{Attributes, Place};
use super::fields::Fields;

pub fn methods(data: &DataStruct, attributes: &Attributes) -> Result<TokenStream> {
    let fields = Fields::parse(&data.fields, Place::StructField)?;
    let pattern = fields.pattern(&quote!(Self));

    let (shape, to_value, apply) = if let Some(via) = fields.wrapped() {
        (
            quote!(#via::field_shape()),
            quote!(#via::field_to_value(&self.0)),
            quote!(#via::field_apply(&mut self.0, value)?;),
        )
    } else {
        let (shapes, values, apply) = (fields.shapes(), fields.values(), fields.apply());
        let new = quote!(__r::StructShape::new(<Self as __r::Reflect>::name(), #shapes));
        let shape = attributes.describe(new, Place::Type);
        (
            quote!(__r::Shape::Struct(#shape)),
            quote!(let #pattern = self; __r::Value::Struct(#values)),
            quote!(let fields = value.expect_struct()?; #apply),
        )
    };
    let encode = fields.encode();
    let encode_field = fields.encode_field();
    let map_entities = fields.map_entities();
    let decode = fields.decode_struct();
    let (plain_data, in_place) = (fields.plain_data(), fields.in_place());

    Ok(quote! {
        fn shape() -> __r::Shape {
            #shape
        }

        fn plain_data() -> ::core::option::Option<__r::PlainData<Self>> {
            #plain_data
        }

        fn in_place() -> ::core::option::Option<__r::InPlace<Self>> {
            #in_place
        }

        fn to_value(&self) -> __r::Value {
            #to_value
        }

        fn apply(&mut self, value: &__r::Value) -> __Result<(), __r::ReflectError> {
            #apply
            __Result::Ok(())
        }

        #[inline]
        fn encode(&self, out: &mut __r::Encoder) {
            let #pattern = self;
            #encode
        }

        fn encode_field(&self, index: usize, out: &mut __r::Encoder) -> bool {
            #encode_field
        }

        #[inline]
        fn decode(input: &mut __r::Decoder<'_>) -> __Result<Self, __r::DecodeError> {
            __Result::Ok(#decode)
        }

        fn map_entities(&mut self, map: &mut dyn FnMut(__Entity) -> __Entity) {
            let #pattern = self;
            #map_entities
        }
    })
}
