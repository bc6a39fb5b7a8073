//! The `Reflect` methods of an enum.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DataEnum, Result};

use super::attributes::{Attributes, Place};
use super::fields::Fields;

/// One match arm for each variant, in each method.
#[derive(Default)]
struct Arms {
    names: Vec<String>,
    shapes: Vec<TokenStream>,
    to_value: TokenStream,
    switch: TokenStream,
    apply: TokenStream,
    encode: TokenStream,
    decode: TokenStream,
    map_entities: TokenStream,
}

impl Arms {
    fn add(&mut self, variant: &syn::Variant) -> Result<()> {
        let attributes = Attributes::parse(&variant.attrs, Place::Variant)?;
        let fields = Fields::parse(&variant.fields, Place::VariantField)?;
        let (ident, index) = (&variant.ident, self.names.len() as u32);
        let (name, former_names) = (ident.unraw().to_string(), &attributes.former_names);
        let path = quote!(Self::#ident);
        let pattern = fields.pattern(&path);

        let (shapes, values, apply) = (fields.shapes(), fields.values(), fields.apply());
        let fresh = fields.fresh(&path);
        let decode = fields.decode(&path);
        let encode = fields.encode();
        let map_entities = fields.map_entities();

        let shape = quote!(__r::Variant::new(#name, #shapes));
        self.shapes.push(attributes.describe(shape, Place::Variant));
        self.to_value.extend(quote!(#pattern => __r::Value::Variant(#name.into(), #values),));
        // The enum's own default has better field values than each field's default.
        self.switch.extend(quote! {
            #name #(| #former_names)* => if !::core::matches!(self, #pattern) {
                *self = match <Self as ::core::default::Default>::default() {
                    default @ #path { .. } => default,
                    _ => #fresh,
                };
            },
        });
        self.apply.extend(quote!(#pattern => { #apply }));
        self.encode.extend(quote!(#pattern => { __r::Reflect::encode(&#index, out); #encode }));
        self.decode.extend(quote!(#index => #decode,));
        self.map_entities.extend(quote!(#pattern => { #map_entities }));
        self.names.push(name);
        Ok(())
    }
}

/// The `in_place` method, for an enum whose variants have no fields.
fn in_place(data: &DataEnum) -> Option<TokenStream> {
    let idents = data.variants.iter().map(|variant| &variant.ident);
    data.variants.iter().all(|variant| variant.fields.is_empty()).then(|| {
        quote! {
            fn in_place() -> ::core::option::Option<__r::InPlace<Self>> {
                // SAFETY: these are all of the enum's variants, and none has a field.
                unsafe { __r::InPlace::of_variants(&[#(Self::#idents {}),*]) }
            }
        }
    })
}

pub fn methods(data: &DataEnum, attributes: &Attributes) -> Result<TokenStream> {
    let mut arms = Arms::default();
    data.variants.iter().try_for_each(|variant| arms.add(variant))?;
    let Arms { names, shapes, to_value, switch, apply, encode, decode, map_entities } = arms;
    let new =
        quote!(__r::EnumShape::new(<Self as __r::Reflect>::name(), ::std::vec![#(#shapes),*]));
    let shape = attributes.describe(new, Place::Type);
    let in_place = in_place(data);

    Ok(quote! {
        fn shape() -> __r::Shape {
            __r::Shape::Enum(#shape)
        }

        #in_place

        fn to_value(&self) -> __r::Value {
            match self { #to_value }
        }

        fn apply(&mut self, value: &__r::Value) -> __Result<(), __r::ReflectError> {
            let (variant, fields) = value.expect_variant()?;
            match variant {
                #switch
                _ => return __Result::Err(__r::ReflectError::unknown_variant(variant, &[#(#names),*])),
            }
            match self { #apply }
            __Result::Ok(())
        }

        #[inline]
        fn encode(&self, out: &mut __r::Encoder) {
            match self { #encode }
        }

        #[inline]
        fn decode(input: &mut __r::Decoder<'_>) -> __Result<Self, __r::DecodeError> {
            __Result::Ok(match <u32 as __r::Reflect>::decode(input)? {
                #decode
                _ => return __Result::Err(__r::DecodeError::Invalid("variant")),
            })
        }

        fn map_entities(&mut self, map: &mut dyn FnMut(__Entity) -> __Entity) {
            match self { #map_entities }
        }
    })
}
