//! The `Bundle` derive. The generated code turns the struct into a tree of `And`s, and forwards to it.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Field, Generics, Result, Type, TypeParamBound, WherePredicate};

use crate::common::{copy_newtype, crate_option, fields_of, newtype, with_static_types};

pub fn expand(input: DeriveInput) -> Result<TokenStream> {
    let fields = fields_of(&input, "Bundle", "it owns its components")?;
    let ecs = crate_option(&input.attrs, "bundle")?;
    let (ident, mut generics) = (&input.ident, with_static_types(&input.generics));

    let (mut types, mut values, mut checks) = (Vec::new(), Vec::new(), Vec::new());
    for (field, member) in fields.iter().zip(fields.members()) {
        let (ty, span) = (&field.ty, field.ty.span());
        let Some(is_bundle) = is_bundle(field, &input.generics)? else {
            // Dropping it while a row is half written could run code that panics.
            checks.push(quote_spanned! {span=>
                const { assert!(!::core::mem::needs_drop::<#ty>(), "an ignored field cannot need dropping") };
                let _ = |__bundle: &Self| _ = &__bundle.#member;
            });
            continue;
        };
        let into = quote_spanned!(span=> <#ty as __d::IntoBundle<#is_bundle>>);
        types.push(quote_spanned!(span=> #into::Bundle));
        values.push(quote!(#into::into_bundle(self.#member)));
        checks.push(quote_spanned!(span=> __d::check::<__d::Inserted<#into::Bundle>, _>();));
    }
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(syn::parse_quote!(__d::Component));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();

    let parts = join(&types, &|first, second| quote!(__d::And<#first, #second>));
    let parts = quote!(<#parts as __d::Bundle>);
    let value = join(&values, &|first, second| quote!(__d::And(#first, #second)));
    let replaced = newtype(&input.vis, "__Replaced", &generics, quote!(#parts::Replaced));
    let columns = copy_newtype(&input.vis, "__Columns", &generics, quote!(#parts::Columns));

    // The generated `unsafe` is sound because every method forwards to the same bundle.
    Ok(quote! {
        const _: () = {
            use #ecs::derive_support as __d;
            #[allow(unused_imports)]
            use __d::ComponentField as _;

            #replaced
            #columns

            // A `Drop` would run, and might panic, while a row is half written. With one, these
            // two impls overlap.
            #[allow(dead_code)]
            trait ABundleCannotImplementDrop {}
            #[allow(drop_bounds)]
            impl<__T: ::core::ops::Drop> ABundleCannotImplementDrop for __T {}
            impl #impl_generics ABundleCannotImplementDrop for #ident #type_generics #where_clause {}

            #[automatically_derived]
            unsafe impl #impl_generics __d::OldValues for __Replaced #type_generics #where_clause {
                #[inline]
                fn for_each(&self, __visit: &mut impl ::core::ops::FnMut(__d::TypeId, *const u8)) {
                    __d::OldValues::for_each(&self.0, __visit);
                }
            }

            #[automatically_derived]
            impl #impl_generics __d::Composite for #ident #type_generics #where_clause {}

            #[automatically_derived]
            unsafe impl #impl_generics __d::Bundle for #ident #type_generics #where_clause {
                const LEN: usize = #parts::LEN;
                type Replaced = __Replaced #type_generics;
                type Columns = __Columns #type_generics;

                fn ids(__components: &mut __d::Components) -> ::std::vec::Vec<__d::ComponentId> {
                    #(#checks)*
                    #parts::ids(__components)
                }

                #[inline]
                fn columns(__table: &__d::Table, __writes: &[__d::Write]) -> Self::Columns {
                    __Columns(#parts::columns(__table, __writes), __d::PhantomData)
                }

                #[inline]
                unsafe fn write_new(self, __columns: Self::Columns, __row: usize) {
                    unsafe { #parts::write_new(#value, __columns.0, __row) }
                }

                #[inline]
                unsafe fn write(
                    self,
                    __table: &__d::Table,
                    __writes: &[__d::Write],
                    __row: usize,
                ) -> Self::Replaced {
                    let __old = unsafe { #parts::write(#value, __table, __writes, __row) };
                    __Replaced(__old, __d::PhantomData)
                }
            }
        };
    })
}

/// Joins parts in a balanced tree, which keeps a large struct within the compiler's depth limit.
fn join(
    parts: &[TokenStream],
    and: &impl Fn(TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    match parts {
        [] => quote!(()),
        [only] => only.clone(),
        _ => {
            let (first, second) = parts.split_at(parts.len() / 2);
            and(join(first, and), join(second, and))
        }
    }
}

/// A constant that says whether the field is a bundle, or `None` if the field is ignored.
fn is_bundle(field: &Field, generics: &Generics) -> Result<Option<TokenStream>> {
    let ty = &field.ty;
    // A constant in a type cannot depend on generic parameters, so the compiler can tell only for a
    // type that has none.
    let mut is_bundle = Some(match is_generic(ty.to_token_stream(), generics) {
        true => (matches!(ty, Type::Tuple(_)) || has_bundle_bound(ty, generics)).to_token_stream(),
        false => quote!({ <__d::Field<#ty>>::IS_BUNDLE }),
    });
    for attribute in field.attrs.iter().filter(|it| it.path().is_ident("bundle")) {
        attribute.parse_nested_meta(|meta| {
            is_bundle = match &meta.path {
                path if path.is_ident("flatten") => Some(quote!(true)),
                path if path.is_ident("ignore") => None,
                _ => {
                    return Err(
                        meta.error("a field may be `#[bundle(flatten)]` or `#[bundle(ignore)]`")
                    );
                }
            };
            Ok(())
        })?;
    }
    Ok(is_bundle)
}

fn is_generic(tokens: TokenStream, generics: &Generics) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => is_generic(group.stream(), generics),
        TokenTree::Ident(name) => {
            generics.type_params().any(|it| it.ident == name)
                || generics.const_params().any(|it| it.ident == name)
        }
        _ => false,
    })
}

/// Whether the struct's generics say `ty: Bundle`.
fn has_bundle_bound(ty: &Type, generics: &Generics) -> bool {
    let is_this = |other: &dyn ToTokens| {
        other.to_token_stream().to_string() == ty.to_token_stream().to_string()
    };
    let inline = generics.type_params().filter(|it| is_this(&it.ident)).map(|it| &it.bounds);
    let predicates = generics.where_clause.iter().flat_map(|it| &it.predicates);
    let later = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(it) if is_this(&it.bounded_ty) => Some(&it.bounds),
        _ => None,
    });
    inline.chain(later).flatten().any(|bound| {
        matches!(bound, TypeParamBound::Trait(it)
            if it.path.segments.last().is_some_and(|last| last.ident == "Bundle"))
    })
}
