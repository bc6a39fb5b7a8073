//! The `QueryFilter` derive. The generated code forwards to a tuple of the fields' types.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Result};

use crate::common::{
    copy_newtype, crate_option, fields_of, matching_methods, misuse_check, read_fields,
    refuse_field_options, tuple, with_static_types,
};

pub fn expand(input: DeriveInput) -> Result<TokenStream> {
    let fields = fields_of(&input, "QueryFilter", "filters borrow nothing")?;
    fields.iter().try_for_each(|field| refuse_field_options(&field.attrs, "query_filter"))?;
    let ecs = crate_option(&input.attrs, "query_filter")?;
    let (ident, generics) = (&input.ident, with_static_types(&input.generics));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();

    let terms = tuple(&Vec::from_iter(fields.iter().map(|field| field.ty.to_token_stream())));
    let terms = quote!(<#terms as __d::QueryFilter>);
    let ids = copy_newtype(&input.vis, "__Ids", &generics, quote!(#terms::Ids));
    let fetch = copy_newtype(&input.vis, "__Fetch", &generics, quote!(#terms::Fetch));
    let checks = Vec::from_iter(fields.iter().map(|field| misuse_check(&field.ty)));
    let matching = matching_methods(&terms, &checks);
    let read_fields = read_fields(&input, fields);

    // The generated `unsafe` is sound because every method forwards to the same tuple.
    Ok(quote! {
        const _: () = {
            use #ecs::derive_support as __d;

            #ids
            #fetch
            #read_fields

            #[automatically_derived]
            unsafe impl #impl_generics __d::QueryFilter for #ident #type_generics #where_clause {
                const WHOLE_TABLES: bool = #terms::WHOLE_TABLES;
                type Ids = __Ids #type_generics;
                type Fetch = __Fetch #type_generics;

                #matching

                #[inline]
                unsafe fn may_match(__fetch: Self::Fetch, __since: __d::Tick) -> bool {
                    unsafe { #terms::may_match(__fetch.0, __since) }
                }

                #[inline]
                unsafe fn block_mask(__fetch: Self::Fetch, __block: usize, __since: __d::Tick) -> u64 {
                    unsafe { #terms::block_mask(__fetch.0, __block, __since) }
                }

                #[inline]
                unsafe fn row_matches(__fetch: Self::Fetch, __row: usize, __since: __d::Tick) -> bool {
                    unsafe { #terms::row_matches(__fetch.0, __row, __since) }
                }
            }
        };
    })
}
