//! Code for a list of fields, shared by structs and variants.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Member, Result, Type};

use super::attributes::{Attributes, Place};

struct Field {
    member: Member,
    /// The variable that [`Fields::pattern`] binds to it.
    binding: Ident,
    name: String,
    ty: Type,
    attributes: Attributes,
}

pub struct Fields {
    reflected: Vec<Field>,
    skipped: Vec<Member>,
    place: Place,
}

impl Fields {
    pub fn parse(fields: &syn::Fields, place: Place) -> Result<Self> {
        let mut parsed = Self { reflected: Vec::new(), skipped: Vec::new(), place };
        for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
            let attributes = Attributes::parse(&field.attrs, place)?;
            if attributes.skip {
                parsed.skipped.push(member);
                continue;
            }
            let name = field.ident.as_ref().map_or(index.to_string(), |i| i.unraw().to_string());
            let binding = format_ident!("field_{index}");
            parsed.reflected.push(Field {
                member,
                binding,
                name,
                ty: field.ty.clone(),
                attributes,
            });
        }
        Ok(parsed)
    }

    /// The type of the only field, if this is a plain wrapper around it.
    pub fn wrapped_type(&self) -> Option<&Type> {
        match (&self.reflected[..], &self.skipped[..]) {
            ([only], []) if only.name == "0" && only.attributes.setter.is_none() => Some(&only.ty),
            _ => None,
        }
    }

    /// A pattern that binds every reflected field of `path`.
    pub fn pattern(&self, path: &TokenStream) -> TokenStream {
        let bound =
            self.reflected.iter().map(|Field { member, binding, .. }| quote!(#member: #binding));
        quote!(#path { #(#bound,)* .. })
    }

    /// A `Vec<Field>`.
    pub fn shapes(&self) -> TokenStream {
        let shapes = self.reflected.iter().map(|Field { member, name, ty, attributes, .. }| {
            let mut new = quote!(__r::Field::new(#name, <#ty as __r::Reflect>::shape()));
            if self.place == Place::StructField && attributes.setter.is_none() {
                new = quote!(#new.at(::core::mem::offset_of!(Self, #member)));
            }
            attributes.describe(new, self.place)
        });
        quote!(::std::vec![#(#shapes),*])
    }

    /// The body of a struct's `plain_data`. A field that is skipped or has a setter must not be
    /// written in place, so it is not counted, and then the rest don't fill the struct.
    pub fn plain_data(&self) -> TokenStream {
        let open = self.reflected.iter().filter(|field| field.attributes.setter.is_none());
        let types = open.map(|field| &field.ty);
        quote! {
            let bytes = 0 #(+ __r::PlainData::size(<#types as __r::Reflect>::plain_data()?))*;
            // SAFETY: `bytes` sums the sizes of distinct fields, which don't overlap, and each has
            // its own `PlainData` proof. None has a setter, so safe code can already give them any
            // values through `apply`.
            unsafe { __r::PlainData::if_filled_by(bytes) }
        }
    }

    /// The bound fields as `Fields`.
    pub fn values(&self) -> TokenStream {
        let values = self.reflected.iter().map(
            |Field { binding, name, .. }| quote!((#name.into(), __r::Reflect::to_value(#binding))),
        );
        quote!(::std::vec![#(#values),*])
    }

    /// Applies `fields` to `self` in a struct, and to the bound fields in a variant.
    pub fn apply(&self) -> TokenStream {
        let arms = self.reflected.iter().map(|Field { member, binding, name, attributes, .. }| {
            let former_names = &attributes.former_names;
            let apply = |target| {
                quote!(__r::Reflect::apply(#target, value).map_err(|error| error.in_field(#name))?)
            };
            let body = match &attributes.setter {
                Some(setter) => {
                    let apply = apply(quote!(&mut new));
                    quote!({
                        let mut new = ::core::clone::Clone::clone(&self.#member);
                        #apply;
                        #setter(self, new);
                    })
                }
                None if self.place == Place::StructField => apply(quote!(&mut self.#member)),
                None => apply(quote!(#binding)),
            };
            quote!(#name #(| #former_names)* => #body,)
        });
        quote! {
            for (name, value) in fields {
                match &**name {
                    #(#arms)*
                    _ => {}
                }
            }
        }
    }

    /// Calls a `Reflect` method on each bound field.
    pub fn for_each(&self, method: TokenStream, argument: TokenStream) -> TokenStream {
        let bindings = self.reflected.iter().map(|field| &field.binding);
        quote!(#(__r::Reflect::#method(#bindings, #argument);)*)
    }

    /// Encodes the field at `index`, and says whether there is one.
    pub fn encode_field(&self) -> TokenStream {
        if self.wrapped_type().is_some() {
            return quote!(__r::Reflect::encode_field(&self.0, index, out));
        }
        let arms = self.reflected.iter().enumerate().map(|(place, Field { member, .. })| {
            quote!(#place => { __r::Reflect::encode(&self.#member, out); true })
        });
        quote!(match index { #(#arms)* _ => { let _ = out; false } })
    }

    /// Builds `path`, each reflected field by `value` and the rest by default.
    fn construct(&self, path: &TokenStream, value: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let (members, skipped) = (self.reflected.iter().map(|field| &field.member), &self.skipped);
        let values = self.reflected.iter().map(value);
        quote!(#path { #(#members: #values,)* #(#skipped: ::core::default::Default::default(),)* })
    }

    /// Builds the variant `path` from its fields' defaults.
    pub fn fresh(&self, path: &TokenStream) -> TokenStream {
        self.construct(path, |field| match &field.attributes.default {
            Some(default) => quote!(#default),
            None => quote!(::core::default::Default::default()),
        })
    }

    /// Decodes the fields of `path`.
    pub fn decode(&self, path: &TokenStream) -> TokenStream {
        self.construct(path, |_| quote!(__r::Reflect::decode(input)?))
    }

    /// Decodes a struct. Skipped fields keep what the struct's own default gives them.
    pub fn decode_struct(&self) -> TokenStream {
        if self.skipped.is_empty() {
            return self.decode(&quote!(Self));
        }
        let members = self.reflected.iter().map(|field| &field.member);
        quote!({
            let mut new = <Self as ::core::default::Default>::default();
            #(new.#members = __r::Reflect::decode(input)?;)*
            new
        })
    }
}
