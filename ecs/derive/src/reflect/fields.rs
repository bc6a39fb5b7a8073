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

impl Field {
    /// The path to the functions that reflect it.
    fn via(&self) -> TokenStream {
        let ty = &self.ty;
        match &self.attributes.saved_as {
            Some(saved) => quote!(<__r::SavedAs<#saved> as __r::ReflectField<#ty>>),
            None => quote!(<#ty as __r::ReflectField<#ty>>),
        }
    }

    /// Whether its bytes are what its shape describes, and may be written in place.
    fn is_open(&self) -> bool {
        self.attributes.setter.is_none() && self.attributes.saved_as.is_none()
    }
}

pub struct Fields {
    reflected: Vec<Field>,
    /// The fields that are only cloned.
    cloned: Vec<Field>,
    /// The fields that are not reflected, those included.
    skipped: Vec<Member>,
    place: Place,
}

impl Fields {
    pub fn parse(fields: &syn::Fields, place: Place) -> Result<Self> {
        let mut parsed =
            Self { reflected: Vec::new(), cloned: Vec::new(), skipped: Vec::new(), place };
        for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
            let attributes = Attributes::parse(&field.attrs, place)?;
            if attributes.skip || attributes.clone {
                parsed.skipped.push(member.clone());
            }
            let list = match attributes {
                Attributes { skip: true, .. } => continue,
                Attributes { clone: true, .. } => &mut parsed.cloned,
                _ => &mut parsed.reflected,
            };
            let name = field.ident.as_ref().map_or(index.to_string(), |i| i.unraw().to_string());
            let binding = format_ident!("field_{index}");
            list.push(Field { member, binding, name, ty: field.ty.clone(), attributes });
        }
        Ok(parsed)
    }

    /// The path to the functions that reflect the only field, if this is a plain wrapper around it.
    pub fn wrapped(&self) -> Option<TokenStream> {
        match (&self.reflected[..], &self.skipped[..]) {
            ([only], []) if only.name == "0" && only.attributes.setter.is_none() => {
                Some(only.via())
            }
            _ => None,
        }
    }

    /// A pattern that binds every reflected or cloned field of `path`.
    pub fn pattern(&self, path: &TokenStream) -> TokenStream {
        let bound = self
            .reflected
            .iter()
            .chain(&self.cloned)
            .map(|Field { member, binding, .. }| quote!(#member: #binding));
        quote!(#path { #(#bound,)* .. })
    }

    /// A `Vec<Field>`.
    pub fn shapes(&self) -> TokenStream {
        let shapes =
            self.reflected.iter().map(|field @ Field { member, name, attributes, .. }| {
                let via = field.via();
                let mut new = quote!(__r::Field::new(#name, #via::field_shape()));
                if self.place == Place::StructField && field.is_open() {
                    new = quote!(#new.at(::core::mem::offset_of!(Self, #member)));
                }
                attributes.describe(new, self.place)
            });
        quote!(::std::vec![#(#shapes),*])
    }

    /// The body of a struct's `plain_data`. A field that is skipped or has a setter must not be
    /// written in place, so it is not counted, and then the rest don't fill the struct.
    pub fn plain_data(&self) -> TokenStream {
        let open = self.reflected.iter().filter(|field| field.is_open()).map(Field::via);
        quote! {
            let bytes = 0 #(+ __r::PlainData::size(#open::field_plain_data()?))*;
            // SAFETY: `bytes` sums the sizes of distinct fields, which don't overlap, and each has
            // its own `PlainData` proof. None has a setter, so safe code can already give them any
            // values through `apply`.
            unsafe { __r::PlainData::if_filled_by(bytes) }
        }
    }

    /// The body of a struct's `in_place`.
    pub fn in_place(&self) -> TokenStream {
        if let Some(via) = self.wrapped() {
            return quote! {
                let inner = #via::field_in_place()?.into_placement();
                // SAFETY: the struct's only field has this placement and fills the struct. It has no
                // setter, so safe code can already give it any value through `apply`.
                (inner.size() == ::core::mem::size_of::<Self>())
                    .then(|| unsafe { __r::InPlace::new(inner) })
            };
        }
        let fields = self.reflected.iter().map(|field @ Field { member, .. }| {
            let (via, is_writable) = (field.via(), field.is_open());
            quote!(#via::field_in_place().map(|proof| __r::PlacedField {
                offset: ::core::mem::offset_of!(Self, #member),
                placement: proof.into_placement(),
                is_writable: #is_writable,
            }))
        });
        let has_others = !self.skipped.is_empty();
        quote! {
            let (size, fields) = (::core::mem::size_of::<Self>(), ::std::vec![#(#fields),*]);
            let placement = __r::Placement::Struct { size, fields, has_others: #has_others };
            // SAFETY: each field's offset is the compiler's, and its placement has its own proof. A
            // writable one has no setter, so safe code can already give it any value through `apply`.
            ::core::option::Option::Some(unsafe { __r::InPlace::new(placement) })
        }
    }

    /// The bound fields as `Fields`.
    pub fn values(&self) -> TokenStream {
        let values = self.reflected.iter().map(|field @ Field { binding, name, .. }| {
            let via = field.via();
            quote!((#name.into(), #via::field_to_value(#binding)))
        });
        quote!(::std::vec![#(#values),*])
    }

    /// Applies `fields` to `self` in a struct, and to the bound fields in a variant.
    pub fn apply(&self) -> TokenStream {
        let arms = self.reflected.iter().map(|field| {
            let Field { member, binding, name, attributes, .. } = field;
            let (former_names, via) = (&attributes.former_names, field.via());
            let apply = |target| {
                quote!(#via::field_apply(#target, value).map_err(|error| error.in_field(#name))?)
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

    /// Calls a `ReflectField` function on each bound field that is reflected.
    fn for_each(&self, function: TokenStream, argument: TokenStream) -> TokenStream {
        let bindings = self.reflected.iter().map(|field| &field.binding);
        let vias = self.reflected.iter().map(Field::via);
        quote!(#(#vias::#function(#bindings, #argument);)*)
    }

    /// Maps the entities of the bound fields.
    pub fn map_entities(&self) -> TokenStream {
        self.for_each(quote!(field_map_entities), quote!(map))
    }

    /// Encodes the bound fields.
    pub fn encode(&self) -> TokenStream {
        let reflected = self.for_each(quote!(field_encode), quote!(out));
        let cloned = self.cloned.iter().map(|Field { binding, name, attributes, .. }| {
            let name = quote!(::std::format!("{}.{}", <Self as __r::Reflect>::name(), #name));
            let hash = match &attributes.hash {
                Some(hash) => quote!(Some(|field, out| #hash(field, out))),
                None => quote!(None),
            };
            quote!(out.clone_only(|| #name.into(), #binding, ::core::option::Option::#hash);)
        });
        quote!(#reflected #(#cloned)*)
    }

    /// Encodes the field at `index`, and says whether there is one.
    pub fn encode_field(&self) -> TokenStream {
        if let Some(via) = self.wrapped() {
            return quote!(#via::field_encode_field(&self.0, index, out));
        }
        let arms = self.reflected.iter().enumerate().map(|(place, field)| {
            let (member, via) = (&field.member, field.via());
            quote!(#place => { #via::field_encode(&self.#member, out); true })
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
            None => {
                let via = field.via();
                quote!(#via::field_default())
            }
        })
    }

    /// Decodes the fields of `path`.
    pub fn decode(&self, path: &TokenStream) -> TokenStream {
        self.construct(path, |field| {
            let via = field.via();
            quote!(#via::field_decode(input)?)
        })
    }

    /// Decodes a struct. Skipped fields keep what the struct's own default gives them.
    pub fn decode_struct(&self) -> TokenStream {
        if self.skipped.is_empty() {
            return self.decode(&quote!(Self));
        }
        let members = self.reflected.iter().map(|field| &field.member);
        let vias = self.reflected.iter().map(Field::via);
        quote!({
            let mut new = <Self as ::core::default::Default>::default();
            #(new.#members = #vias::field_decode(input)?;)*
            new
        })
    }
}
