//! The `Reflect` derive.

mod attributes;
mod enums;
mod fields;
mod structs;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Result, parse_quote};

use attributes::{Attributes, Place};

pub fn expand(mut input: DeriveInput) -> Result<TokenStream> {
    let attributes = Attributes::parse(&input.attrs, Place::Type)?;
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let advice =
            "a reflected type cannot borrow; use owned fields, such as `String` or `Arc<T>`";
        return Err(Error::new_spanned(lifetime, advice));
    }
    let methods = match &input.data {
        Data::Struct(data) => structs::methods(data, &attributes)?,
        Data::Enum(data) => enums::methods(data, &attributes)?,
        Data::Union(_) => {
            return Err(Error::new_spanned(
                &input.ident,
                "a union cannot derive `Reflect`; use an enum, or `World::register_cloned` for snapshots",
            ));
        }
    };

    let ident = &input.ident;
    let base_name = attributes.name.clone().unwrap_or_else(|| ident.unraw().to_string());
    let parameters: Vec<_> = input.generics.type_params().map(|p| p.ident.clone()).collect();
    let name = if parameters.is_empty() {
        quote!(#base_name.into())
    } else {
        quote! {
            ::std::format!("{}<{}>", #base_name, [#(<#parameters as __r::Reflect>::name()),*].join(", "))
                .into()
        }
    };
    for parameter in input.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(__r::Reflect));
    }
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    let former_names = &attributes.former_names;
    let ecs = attributes.crate_path.clone().unwrap_or_else(crate::ecs_path);

    Ok(quote! {
        const _: () = {
            use #ecs::{Entity as __Entity, reflect as __r};
            use ::core::result::Result as __Result;

            #[automatically_derived]
            #[allow(unused, unreachable_patterns, clippy::all)]
            impl #impl_generics __r::Reflect for #ident #type_generics #where_clause {
                fn name() -> __r::Name {
                    #name
                }

                fn former_names() -> &'static [&'static str] {
                    &[#(#former_names),*]
                }

                #methods
            }
        };
    })
}
