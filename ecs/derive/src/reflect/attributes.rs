//! Reads `#[reflect(…)]` and doc comments.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Path, Result, Token, Type,
    parse::ParseStream,
};

/// What the attributes are attached to.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Type,
    Variant,
    StructField,
    VariantField,
}

impl Place {
    /// The error for an attribute that is unknown, or that belongs elsewhere.
    fn choices(self) -> String {
        let on_fields = "`range`, `skip`, `clone`, `hash`, `saved_as`, ";
        let (place, own, shared) = match self {
            Self::Type => ("a type", "`name`, `crate`, ", ""),
            Self::Variant => ("a variant", "", ""),
            Self::StructField => ("a struct's field", "`set`, ", on_fields),
            Self::VariantField => ("a variant's field", "`default`, ", on_fields),
        };
        format!("on {place}, `reflect` takes {own}{shared}`former_name`, `label` or `tooltip`")
    }
}

#[derive(Default)]
pub struct Attributes {
    pub name: Option<String>,
    pub crate_path: Option<Path>,
    pub former_names: Vec<String>,
    pub skip: bool,
    pub clone: bool,
    pub hash: Option<Path>,
    pub saved_as: Option<Type>,
    pub setter: Option<Path>,
    pub default: Option<Expr>,
    label: Option<String>,
    tooltip: Option<String>,
    range: Option<TokenStream>,
}

impl Attributes {
    pub fn parse(attributes: &[Attribute], place: Place) -> Result<Self> {
        let mut parsed = Self { tooltip: doc_summary(attributes), ..Self::default() };
        let on_field = matches!(place, Place::StructField | Place::VariantField);
        for attribute in attributes.iter().filter(|a| a.path().is_ident("reflect")) {
            attribute.parse_nested_meta(|meta| {
                let text = || meta.value()?.parse::<LitStr>().map(|literal| literal.value());
                let key = meta.path.get_ident().map(ToString::to_string).unwrap_or_default();
                match key.as_str() {
                    "label" => parsed.label = Some(text()?),
                    "tooltip" => parsed.tooltip = Some(text()?),
                    "former_name" => parsed.former_names.push(text()?),
                    "name" if place == Place::Type => parsed.name = Some(text()?),
                    "crate" if place == Place::Type => {
                        parsed.crate_path = Some(meta.value()?.parse()?)
                    }
                    "default" if place == Place::VariantField => {
                        parsed.default = Some(meta.value()?.parse()?)
                    }
                    "skip" if on_field => parsed.skip = true,
                    "clone" if on_field => parsed.clone = true,
                    "hash" if on_field => parsed.hash = Some(meta.value()?.parse()?),
                    "saved_as" if on_field => parsed.saved_as = Some(meta.value()?.parse()?),
                    "range" if on_field => parsed.range = Some(parse_range(meta.value()?)?),
                    "set" if place == Place::StructField => {
                        parsed.setter = Some(meta.value()?.parse()?)
                    }
                    _ => return Err(meta.error(place.choices())),
                }
                Ok(())
            })?;
            if let Some(conflict) = parsed.conflict() {
                return Err(Error::new_spanned(attribute, conflict));
            }
        }
        match &parsed.hash {
            Some(hash) if !parsed.clone => Err(Error::new_spanned(
                hash,
                "`hash` is for a field that is only cloned; write `#[reflect(clone, hash = …)]`",
            )),
            _ => Ok(parsed),
        }
    }

    fn conflict(&self) -> Option<&'static str> {
        let is_reflected = self.saved_as.is_some() || self.setter.is_some();
        (self.clone && (self.skip || is_reflected) || self.skip && self.saved_as.is_some())
            .then_some(
                "choose one: `skip` for a cache, `clone` for state that only snapshots hold, or \
             `saved_as` and `set` for a field that is reflected",
            )
    }

    /// Wraps the expression of a shape, field or variant so that it carries these attributes.
    pub fn describe(&self, new: TokenStream, place: Place) -> TokenStream {
        let (label, tooltip, range) = (self.label.iter(), self.tooltip.iter(), self.range.iter());
        let former_names = self.former_names.iter().filter(|_| place != Place::Type);
        quote!({
            let mut described = #new;
            #(described.label = #label.into();)*
            #(described.tooltip = #tooltip.into();)*
            #(described.range = ::core::option::Option::Some(#range);)*
            #(described.former_names.push(#former_names.into());)*
            described
        })
    }
}

/// Parses `a..=b`, `a..` or `..=b` into a pair of floats.
fn parse_range(input: ParseStream<'_>) -> Result<TokenStream> {
    let bound = |at_end: &dyn Fn() -> bool, open: TokenStream| -> Result<TokenStream> {
        let mut tokens = TokenStream::new();
        while !input.is_empty() && !at_end() {
            tokens.extend([input.parse::<proc_macro2::TokenTree>()?]);
        }
        Ok(if tokens.is_empty() { open } else { quote!((#tokens) as f64) })
    };
    let least = bound(&|| input.peek(Token![..]), quote!(f64::NEG_INFINITY))?;
    if input.parse::<Option<Token![..=]>>()?.is_none() {
        input.parse::<Token![..]>()?;
    }
    let greatest = bound(&|| input.peek(Token![,]), quote!(f64::INFINITY))?;
    Ok(quote!((#least, #greatest)))
}

/// The first paragraph of the doc comment.
fn doc_summary(attributes: &[Attribute]) -> Option<String> {
    let lines: Vec<String> = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
                Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => {
                    Some(line.value().trim().to_owned())
                }
                _ => None,
            },
            _ => None,
        })
        .take_while(|line| !line.is_empty())
        .collect();
    (!lines.is_empty()).then(|| lines.join(" "))
}
