//! What the derives for structs of components, query terms and parameters share.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, Generics, Ident, Path, Result, Type, Visibility,
    parse_quote,
};

/// The longest tuple that the ECS implements its traits for.
const MAX_TUPLE: usize = 16;

/// The fields of a struct whose generic parameters are all types or constants.
pub fn fields_of<'a>(input: &'a DeriveInput, derive: &str, advice: &str) -> Result<&'a Fields> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message = format!("a struct that derives `{derive}` has no lifetime; {advice}");
        return Err(Error::new_spanned(lifetime, message));
    }
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => {
            let message = format!("`{derive}` can be derived only for a struct");
            Err(Error::new_spanned(&input.ident, message))
        }
    }
}

/// Reads a struct's `#[name(…)]` attributes, and returns the path to the ECS. `other` is given each
/// option but `crate = path`.
pub fn struct_options(
    attributes: &[Attribute],
    name: &str,
    mut other: impl FnMut(ParseNestedMeta<'_>) -> Result<()>,
) -> Result<Path> {
    let mut path = None;
    for attribute in attributes.iter().filter(|it| it.path().is_ident(name)) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("crate") {
                return other(meta);
            }
            path = Some(meta.value()?.parse()?);
            Ok(())
        })?;
    }
    Ok(path.unwrap_or_else(crate::ecs_path))
}

/// Reads `#[name(crate = path)]`, for a derive that has no other option.
pub fn crate_option(attributes: &[Attribute], name: &str) -> Result<Path> {
    struct_options(attributes, name, |meta| {
        Err(meta.error(format!("the only `{name}` attribute of a struct is `crate = path`")))
    })
}

/// Refuses `#[name(…)]` on a field, where it would be ignored.
pub fn refuse_field_options(attributes: &[Attribute], name: &str) -> Result<()> {
    match attributes.iter().find(|it| it.path().is_ident(name)) {
        Some(found) => Err(Error::new_spanned(found, format!("`{name}` goes on the struct"))),
        None => Ok(()),
    }
}

/// Adds `'static` to each type parameter, since a world or a system keeps what is made from it.
pub fn with_static_types(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!('static)));
    generics
}

/// A tuple of types, patterns or values. Past the longest tuple, it is a tuple of tuples.
pub fn tuple(items: &[TokenStream]) -> TokenStream {
    match items.len() {
        0..=MAX_TUPLE => quote!((#(#items,)*)),
        _ => tuple(&Vec::from_iter(items.chunks(MAX_TUPLE).map(tuple))),
    }
}

/// Declares a newtype. A public trait's associated type cannot mention a private type, so a public
/// struct with a private field needs one.
pub fn newtype(vis: &Visibility, name: &str, generics: &Generics, of: TokenStream) -> TokenStream {
    let name = Ident::new(name, Span::call_site());
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let parameters = generics.type_params().map(|it| &it.ident);
    quote! {
        #vis struct #name #impl_generics (#of, ::core::marker::PhantomData<fn(#(#parameters),*)>)
        #where_clause;
    }
}

/// Like [`newtype`], for a type that is `Copy` whatever its parameters are.
pub fn copy_newtype(
    vis: &Visibility,
    name: &str,
    generics: &Generics,
    of: TokenStream,
) -> TokenStream {
    let declaration = newtype(vis, name, generics, of);
    let name = Ident::new(name, Span::call_site());
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #declaration

        #[automatically_derived]
        impl #impl_generics ::core::clone::Clone for #name #type_generics #where_clause {
            fn clone(&self) -> Self {
                *self
            }
        }

        #[automatically_derived]
        impl #impl_generics ::core::marker::Copy for #name #type_generics #where_clause {}
    }
}

/// A statement that fails to compile, pointing at the field, if a query term's type is misused.
pub fn misuse_check(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> __d::check::<#ty, _>();)
}

/// The methods by which both query data and filters find their tables. They forward to `terms`,
/// through the newtypes `__Ids` and `__Fetch`.
pub fn matching_methods(terms: &TokenStream, checks: &[TokenStream]) -> TokenStream {
    quote! {
        fn ids(__resolver: &mut __d::Resolver<'_>) -> Self::Ids {
            #(#checks)*
            __Ids(#terms::ids(__resolver), __d::PhantomData)
        }

        fn declare(__ids: Self::Ids, __columns: &mut __d::Columns) -> __d::TableSet {
            #terms::declare(__ids.0, __columns)
        }

        #[inline]
        fn fetch(__ids: Self::Ids, __table: &__d::Table) -> __d::Option<Self::Fetch> {
            #terms::fetch(__ids.0, __table).map(|__it| __Fetch(__it, __d::PhantomData))
        }
    }
}

/// A function that reads each field. Only the fields' types matter to a query, so the compiler
/// would otherwise call them dead code.
pub fn read_fields(input: &DeriveInput, fields: &Fields) -> TokenStream {
    let (ident, members) = (&input.ident, fields.members());
    let generics = with_static_types(&input.generics);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #[allow(dead_code)]
        fn __read #impl_generics (__terms: &#ident #type_generics) #where_clause {
            #(let _ = &__terms.#members;)*
        }
    }
}
