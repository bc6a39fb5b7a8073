//! The derive macros of `filbert-ecs`, which documents them.

mod bundle;
mod common;
mod query_data;
mod query_filter;
mod reflect;
mod system_param;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input, parse_quote};

/// Derives `Reflect` for a struct or an enum.
#[proc_macro_derive(Reflect, attributes(reflect))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    reflect::expand(parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// Derives `SystemParam` for a struct whose named fields are all system parameters.
#[proc_macro_derive(SystemParam, attributes(system_param))]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    system_param::expand(parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// Derives `SystemSet` for a type that is also `Debug` and `Eq`.
#[proc_macro_derive(SystemSet)]
pub fn derive_system_set(input: TokenStream) -> TokenStream {
    let syn::DeriveInput { ident, mut generics, .. } = parse_macro_input!(input);
    let bounds = parse_quote!(Self: ::core::cmp::Eq + ::core::fmt::Debug + Send + 'static);
    generics.make_where_clause().predicates.push(bounds);
    let (ecs, (parameters, arguments, bounds)) = (ecs_path(), generics.split_for_impl());
    quote::quote!(impl #parameters #ecs::SystemSet for #ident #arguments #bounds {}).into()
}

/// Derives `Bundle` for a struct whose fields are components or bundles.
#[proc_macro_derive(Bundle, attributes(bundle))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    bundle::expand(parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// Derives `QueryData` for a struct whose named fields are all query data.
#[proc_macro_derive(QueryData, attributes(query_data))]
pub fn derive_query_data(input: TokenStream) -> TokenStream {
    query_data::expand(parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// Derives `QueryFilter` for a struct whose fields are filters, which must all pass.
#[proc_macro_derive(QueryFilter, attributes(query_filter))]
pub fn derive_query_filter(input: TokenStream) -> TokenStream {
    query_filter::expand(parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// The path by which the user's crate reaches the ECS, judging by its manifest.
///
/// A game may depend on `filbert` alone, and a simulation on `filbert-sim`. Both re-export the ECS.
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
