//! The `QueryData` derive. The generated code forwards to a tuple of the fields' types, and only
//! renames its items.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Fields, Generics, Ident, Path, Result, Type, parse_quote};

use crate::common::{
    copy_newtype, fields_of, matching_methods, misuse_check, read_fields, refuse_field_options,
    struct_options, tuple, with_static_types,
};

/// What the struct and its read-only twin share.
struct Derive<'a> {
    input: &'a DeriveInput,
    fields: &'a Fields,
    generics: Generics,
    ecs: Path,
    /// What the items derive.
    derives: Vec<Path>,
}

pub fn expand(input: DeriveInput) -> Result<TokenStream> {
    let advice = "write its references `&'static T` or `&'static mut T`";
    let fields = fields_of(&input, "QueryData", advice)?;
    if !matches!(fields, Fields::Named(_)) || fields.is_empty() {
        let message = "`QueryData` can be derived only for a struct with named fields";
        return Err(Error::new_spanned(&input.ident, message));
    }
    fields.iter().try_for_each(|field| refuse_field_options(&field.attrs, "query_data"))?;
    let (mut is_mutable, mut derives) = (false, Vec::new());
    let ecs = struct_options(&input.attrs, "query_data", |meta| match &meta.path {
        path if path.is_ident("mutable") => {
            is_mutable = true;
            Ok(())
        }
        path if path.is_ident("derive") => meta.parse_nested_meta(|derive| {
            derives.push(derive.path);
            Ok(())
        }),
        _ => Err(meta.error("`query_data` takes `mutable`, `derive(…)` and `crate = path`")),
    })?;

    let generics = with_static_types(&input.generics);
    let derive = Derive { input: &input, fields, generics, ecs, derives };
    let (ident, ecs) = (&input.ident, &derive.ecs);
    let types = Vec::from_iter(fields.iter().map(|field| field.ty.clone()));
    let (mut structs, mut impls) = (derive.items(ident, &types), Vec::new());
    if is_mutable {
        let twin = format_ident!("{ident}ReadOnly");
        let twin_types = derive.associated(&types, quote!(ReadOnly));
        let doc = format!("`{ident}` with nothing writable.");
        structs.extend(derive.declare(&twin, &doc, &derive.generics, &twin_types));
        structs.extend(derive.items(&twin, &twin_types));
        impls.push(derive.implement(ident, &types, Some(&twin)));
        impls.push(derive.implement(&twin, &twin_types, None));
    } else {
        impls.push(derive.implement(ident, &types, None));
    }
    let terms = tuple_of(&types);
    let fetch = copy_newtype(&input.vis, "__Fetch", &derive.generics, quote!(#terms::Fetch));
    let read_fields = read_fields(&input, fields);
    Ok(quote! {
        #structs

        const _: () = {
            use #ecs::derive_support as __d;

            #fetch
            #read_fields
            #(#impls)*
        };
    })
}

/// The tuple of these types, as `QueryData`.
fn tuple_of(types: &[Type]) -> TokenStream {
    let terms = tuple(&Vec::from_iter(types.iter().map(|ty| quote!(#ty))));
    quote!(<#terms as __d::QueryData>)
}

impl Derive<'_> {
    /// One associated type of each of these types.
    fn associated(&self, types: &[Type], name: TokenStream) -> Vec<Type> {
        let ecs = &self.ecs;
        types.iter().map(|ty| parse_quote!(<#ty as #ecs::query::QueryData>::#name)).collect()
    }

    /// A struct with the same fields as the input, of other types.
    fn declare(&self, name: &Ident, doc: &str, generics: &Generics, types: &[Type]) -> TokenStream {
        let (vis, where_clause) = (&self.input.vis, &generics.where_clause);
        let fields = self.fields.iter().zip(types).map(|(field, ty)| {
            let docs = field.attrs.iter().filter(|it| it.path().is_ident("doc"));
            let (vis, ident) = (&field.vis, &field.ident);
            quote!(#(#docs)* #vis #ident: #ty)
        });
        quote! {
            #[doc = #doc]
            #[allow(dead_code)]
            #vis struct #name #generics #where_clause { #(#fields,)* }
        }
    }

    /// The struct's generics, after the lifetime of a borrow.
    fn borrowing(&self) -> Generics {
        let mut generics = self.generics.clone();
        generics.params.insert(0, parse_quote!('w));
        generics
    }

    /// The structs for the item and for the slices of `name`.
    fn items(&self, name: &Ident, types: &[Type]) -> TokenStream {
        let declare = |suffix: &str, of: &str, associated| {
            let doc = format!("What a query of `{name}` gives for {of}.");
            let name = format_ident!("{name}{suffix}");
            self.declare(&name, &doc, &self.borrowing(), &self.associated(types, associated))
        };
        let item = declare("Item", "one entity", quote!(Item<'w>));
        let slices = declare("Slices", "a run of rows", quote!(Slice<'w>));
        let derives = &self.derives;
        quote!(#[derive(#(#derives),*)] #item #slices)
    }

    /// Implements `QueryData` for `name`, and `ReadOnlyData` too if it has no twin.
    fn implement(&self, name: &Ident, types: &[Type], twin: Option<&Ident>) -> TokenStream {
        let (impl_generics, type_generics, where_clause) = self.generics.split_for_impl();
        let borrowing = self.borrowing();
        let (_, item_generics, _) = borrowing.split_for_impl();
        let (item, slices) = (format_ident!("{name}Item"), format_ident!("{name}Slices"));
        let (terms, vis) = (tuple_of(types), &self.input.vis);
        let ids = copy_newtype(vis, "__Ids", &self.generics, quote!(#terms::Ids));
        let cursor = copy_newtype(vis, "__Cursor", &self.generics, quote!(#terms::Cursor));

        // The bindings have names of their own, since a field's name might also be a constant's.
        let bindings = (0..types.len()).map(|index| format_ident!("__{index}"));
        let bindings = Vec::from_iter(bindings.map(|binding| quote!(#binding)));
        let (unnamed, members) = (tuple(&bindings), self.fields.members());
        let named = quote!({ #(#members: #bindings),* });

        let mut checks = Vec::from_iter(self.fields.iter().map(|field| misuse_check(&field.ty)));
        let read_only = twin.is_none().then(|| {
            let check = |ty: &Type| quote_spanned!(ty.span()=> __d::read_only::<#ty>(););
            checks.extend(types.iter().map(check));
            quote! {
                #[automatically_derived]
                unsafe impl #impl_generics __d::ReadOnlyData for #name #type_generics #where_clause {}
            }
        });
        let (twin, matching) = (twin.unwrap_or(name), matching_methods(&terms, &checks));

        // The generated `unsafe` is sound because every method forwards to the same tuple, and
        // `ids` compiles only if each field of a read-only struct is read-only.
        quote! {
            const _: () = {
                #ids
                #cursor
                #read_only

                #[automatically_derived]
                unsafe impl #impl_generics __d::QueryData for #name #type_generics #where_clause {
                    type Item<'w> = #item #item_generics;
                    type Slice<'w> = #slices #item_generics;
                    type ReadOnly = #twin #type_generics;
                    type Ids = __Ids #type_generics;
                    type Fetch = __Fetch #type_generics;
                    type Cursor = __Cursor #type_generics;

                    #matching

                    #[inline(always)]
                    unsafe fn slice<'w>(__fetch: Self::Fetch, __span: __d::Span) -> Self::Slice<'w> {
                        let #unnamed = unsafe { #terms::slice(__fetch.0, __span) };
                        #slices #named
                    }

                    #[inline]
                    fn cursor(#slices #named: Self::Slice<'_>) -> Self::Cursor {
                        __Cursor(#terms::cursor(#unnamed), __d::PhantomData)
                    }

                    #[inline]
                    unsafe fn item<'w>(__cursor: Self::Cursor, __index: usize) -> Self::Item<'w> {
                        let #unnamed = unsafe { #terms::item(__cursor.0, __index) };
                        #item #named
                    }

                    #[inline(always)]
                    unsafe fn fold<'w, __Sum, __Step>(
                        #slices #named: Self::Slice<'w>,
                        __len: usize,
                        __sum: __Sum,
                        __step: &mut __Step,
                    ) -> __Sum
                    where
                        __Step: ::core::ops::FnMut(__Sum, Self::Item<'w>) -> __Sum,
                    {
                        unsafe {
                            #terms::fold(#unnamed, __len, __sum, &mut |__sum, #unnamed| {
                                __step(__sum, #item #named)
                            })
                        }
                    }
                }
            };
        }
    }
}
