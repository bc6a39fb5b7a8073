//! Reads `#[reflect(…)]` and doc comments.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Path, Result, Token, parse::ParseStream};

/// What the attributes are attached to.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Type,
    Variant,
    StructField,
    VariantField,
}

#[derive(Default)]
pub struct Attributes {
    pub name: Option<String>,
    pub crate_path: Option<Path>,
    pub former_names: Vec<String>,
    pub skip: bool,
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
                    "range" if on_field => parsed.range = Some(parse_range(meta.value()?)?),
                    "set" if place == Place::StructField => {
                        parsed.setter = Some(meta.value()?.parse()?)
                    }
                    _ => return Err(meta.error("this `reflect` attribute does not apply here")),
                }
                Ok(())
            })?;
        }
        Ok(parsed)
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
