//! The `SystemParam` derive.
//!
//! The generated code forwards each method to the fields in order, exactly as a tuple does.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Data, DataStruct, DeriveInput, Error, Field, Fields, GenericArgument, GenericParam, Generics,
    Lifetime, PathArguments, Result, Type,
};

use crate::common::{crate_option, refuse_field_options, with_static_types};

pub fn expand(input: DeriveInput) -> Result<TokenStream> {
    let DeriveInput { attrs, vis, ident, generics, data } = input;
    let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = data else {
        let message = "`SystemParam` can be derived only for a struct with named fields";
        return Err(Error::new_spanned(ident, message));
    };
    let fields = fields.named;
    fields.iter().try_for_each(|field| check_field(field, &generics))?;
    let ecs = crate_option(&attrs, "system_param")?;

    let generics = with_static_types(&generics);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let state_arguments = arguments_with(&generics, "'static");
    let item_arguments = arguments_with(&generics, "'__run");

    let names = Vec::from_iter(fields.iter().map(|field| &field.ident));
    let types = fields.iter().map(|field| &field.ty);
    // These two carry each field's span, so that the compiler's errors point at that field.
    let states = fields
        .iter()
        .map(|Field { ident, ty, .. }| quote_spanned!(ty.span()=> #ident: __s::FieldState<#ty>));
    let items = fields.iter().map(|Field { ident, .. }| {
        let get = quote!(unsafe { __s::FieldState::get(&mut __state.#ident, __context) }?);
        quote_spanned!(ident.span()=> #ident: #get)
    });

    // The generated `unsafe` is sound because each field's state gets its type once, in `__State`. So
    // `get` fetches exactly the parameters whose access `init` declared, and the borrow checker
    // sees that no field outlives the run. `__State` is a struct, not a tuple, so that a public
    // parameter may have fields of private types.
    Ok(quote! {
        const _: () = {
            use #ecs::{World as __World, system as __s};
            use ::core::result::Result as __Result;

            #vis struct __State #impl_generics #where_clause {
                #(#states,)*
            }

            #[automatically_derived]
            unsafe impl #impl_generics __s::SystemParam for #ident #type_generics #where_clause {
                type State = __State<#state_arguments>;
                type Item<'__run> = #ident<#item_arguments>;

                const HAS_QUERY: bool = false #(|| <#types as __s::SystemParam>::HAS_QUERY)*;

                fn init(__setup: &mut __s::Setup<'_>) -> __Result<Self::State, __s::ParamError> {
                    __Result::Ok(__State { #(#names: __s::FieldState::init(__setup)?,)* })
                }

                #[inline]
                unsafe fn get<'__run>(
                    __state: &'__run mut Self::State,
                    __context: &__s::Context<'__run>,
                ) -> __Result<Self::Item<'__run>, __s::ParamError> {
                    __Result::Ok(#ident { #(#items,)* })
                }

                fn apply(
                    __state: &mut Self::State,
                    __world: &mut __World,
                    __report: &mut dyn ::core::ops::FnMut(__s::BoxError),
                ) {
                    #(__s::FieldState::apply(&mut __state.#names, __world, __report);)*
                }
            }
        };
    })
}

/// The struct's generic arguments, with every lifetime replaced by `lifetime`.
fn arguments_with(generics: &Generics, lifetime: &str) -> TokenStream {
    let lifetime = Lifetime::new(lifetime, Span::call_site());
    let arguments = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(_) => quote!(#lifetime),
        GenericParam::Type(syn::TypeParam { ident, .. })
        | GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
    });
    quote!(#(#arguments),*)
}

/// Explains the common mistakes, for which the compiler's own errors would be obscure.
///
/// Soundness does not depend on this: the compiler also refuses them when an alias hides them.
fn check_field(field: &Field, generics: &Generics) -> Result<()> {
    refuse_field_options(&field.attrs, "system_param")?;
    let (mut lifetime, mut query_data) = (None, None);
    match &field.ty {
        Type::Reference(reference) => lifetime = reference.lifetime.as_ref(),
        Type::Path(ty) if generics.type_params().any(|it| ty.path.is_ident(&it.ident)) => {
            let message = "a field cannot be a bare type parameter; name a system parameter, \
                           such as `Res<'w, T>`";
            return Err(Error::new_spanned(ty, message));
        }
        Type::Path(ty) => {
            if let Some(last) = ty.path.segments.last()
                && let PathArguments::AngleBracketed(arguments) = &last.arguments
                && let Some(GenericArgument::Lifetime(first)) = arguments.args.first()
            {
                lifetime = Some(first);
                query_data = arguments
                    .args
                    .get(1)
                    .filter(|_| last.ident == "Query" || last.ident == "Single");
            }
        }
        _ => {}
    }
    if let Some(lifetime) = lifetime.filter(|it| it.ident == "static") {
        let message = "a system parameter is borrowed for one run, so it cannot be `'static`; \
                       give the struct a lifetime `'w`, and use it here";
        return Err(Error::new_spanned(lifetime, message));
    }
    if let Some(GenericArgument::Type(data)) = query_data
        && let Some(lifetime) = first_non_static_reference(data)
    {
        let message = "in a struct, the references in a query's data are written `&'static T` \
                       or `&'static mut T`";
        return Err(Error::new_spanned(lifetime, message));
    }
    Ok(())
}

/// The lifetime of the first reference that is not `'static`, in a reference or a tuple of them.
fn first_non_static_reference(data: &Type) -> Option<&Lifetime> {
    match data {
        Type::Reference(reference) => reference.lifetime.as_ref().filter(|it| it.ident != "static"),
        Type::Tuple(tuple) => tuple.elems.iter().find_map(first_non_static_reference),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    #[test]
    fn each_mistake_is_explained() {
        let mistakes: [(DeriveInput, &str); 9] = [
            (parse_quote! { enum P {} }, "a struct with named fields"),
            (parse_quote! { struct P<'w>(Res<'w, A>); }, "a struct with named fields"),
            (parse_quote! { struct P { a: Res<'static, A> } }, "cannot be `'static`"),
            (parse_quote! { struct P { a: &'static World } }, "cannot be `'static`"),
            (parse_quote! { struct P<T> { a: T } }, "a bare type parameter"),
            (parse_quote! { struct P<'w> { a: Query<'w, &'w A> } }, "`&'static T`"),
            (parse_quote! { struct P<'w> { a: Query<'w, (Entity, &'w mut A)> } }, "`&'static T`"),
            (parse_quote! { #[system_param(skip)] struct P {} }, "`crate = path`"),
            (parse_quote! { struct P { #[system_param(skip)] a: () } }, "goes on the struct"),
        ];
        for (input, expected) in mistakes {
            let message = expand(input).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
