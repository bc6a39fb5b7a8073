//! The `Reflect` derive of `filbert-ecs`, which documents it.

mod attributes;
mod enums;
mod fields;
mod structs;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Result, parse_macro_input, parse_quote};

use attributes::{Attributes, Place};

/// Derives `Reflect` for a struct or an enum.
#[proc_macro_derive(Reflect, attributes(reflect))]
pub fn derive_reflect(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(input).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(mut input: DeriveInput) -> Result<TokenStream> {
    let attributes = Attributes::parse(&input.attrs, Place::Type)?;
    let methods = match &input.data {
        Data::Struct(data) => structs::methods(data, &attributes)?,
        Data::Enum(data) => enums::methods(data, &attributes)?,
        Data::Union(_) => {
            return Err(Error::new_spanned(&input.ident, "a union has no reflection"));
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
    let ecs = attributes.crate_path.clone().unwrap_or_else(ecs_path);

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

/// A game depends on `filbert` alone, a simulation on `filbert-sim`, and each reaches the ECS through it.
fn ecs_path() -> syn::Path {
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR")
        .and_then(|dir| std::fs::read_to_string(std::path::Path::new(&dir).join("Cargo.toml")).ok())
        .unwrap_or_default();
    let depends_on = |name: &str| {
        manifest.lines().any(|line| {
            let key = line.split('=').next().unwrap_or_default();
            key.split(['.', '[', ']', ' ', '\t', '"']).any(|word| word == name)
        })
    };
    if depends_on("filbert-ecs") {
        parse_quote!(::filbert_ecs)
    } else if depends_on("filbert") {
        parse_quote!(::filbert::ecs)
    } else if depends_on("filbert-sim") {
        parse_quote!(::filbert_sim::ecs)
    } else {
        parse_quote!(::filbert_ecs)
    }
}
