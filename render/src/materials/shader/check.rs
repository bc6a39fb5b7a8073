//! Validates a user's shader against the engine's interface, which needs no GPU.

use std::error::Error;
use std::fmt::Display;
use std::path::PathBuf;

use filbert_assets::Shader;
use wgpu::naga::front::wgsl::{Frontend, Options};
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{self, Module, Span};

use super::{INTERFACE, ShaderInputs, TIME_SOURCE, nesting, reflect};

/// Stands in for the real `lit`. Its derivative restricts it to the fragment stage, like the real
/// one.
const LIT_STUB: &str = "fn lit(in: Fragment) -> vec3f { return dpdx(in.position); }\n";
const PAINT_ENTRY: &str =
    "@fragment fn engine_fragment() -> @location(0) vec4f { return paint(Fragment()); }\n";
const DISPLACE_ENTRY: &str = "@vertex fn engine_vertex() -> @builtin(position) vec4f {
    return vec4f(displace(Vertex()).position, 1.0);
}\n";
const PAINT_SIGNATURE: &str = "fn paint(in: Fragment) -> vec4f";
const DISPLACE_SIGNATURE: &str = "fn displace(vertex: Vertex) -> Vertex";

/// What is wrong with a shader. It prints as `file:line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}:{column}: {cause}", file.display())]
#[non_exhaustive]
pub struct ShaderError {
    /// The shader's file.
    pub file: PathBuf,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// What is wrong.
    pub cause: String,
}

pub(super) struct CheckedShader {
    pub inputs: ShaderInputs,
    pub paints: bool,
    pub displaces: bool,
}

/// Locates errors in the user's text. That text comes first in every module, so its spans need no
/// adjusting.
#[derive(Clone, Copy)]
pub(super) struct UserText<'a>(&'a Shader);

impl UserText<'_> {
    fn start(self, span: Span) -> Option<usize> {
        span.to_range().map(|range| range.start).filter(|&start| start < self.0.text.len())
    }

    pub fn contains(self, span: Span) -> bool {
        self.start(span).is_some()
    }

    /// An error at the start of `span`, or at the end of the file if the span is outside the user's
    /// text.
    pub fn error(self, span: Span, cause: impl Display) -> ShaderError {
        let text = &self.0.text;
        let before = self.start(span).and_then(|at| text.get(..at)).unwrap_or(text.trim_end());
        let lines = before.replace("\r\n", "\n");
        let (index, last) = lines.split(['\n', '\r']).enumerate().last().unwrap_or_default();
        let (line, column) = (index as u32 + 1, last.chars().count() as u32 + 1);
        ShaderError { file: self.0.file.clone(), line, column, cause: cause.to_string() }
    }

    fn parse(self, entry: &str) -> Result<Module, ShaderError> {
        let source = format!("{}\n{INTERFACE}{TIME_SOURCE}{LIT_STUB}{entry}", self.0.text);
        // The device is opened with none of the features that an `enable` asks for.
        let options = Options { capabilities: Capabilities::default(), ..Options::new() };
        Frontend::new_with_options(options).parse(&source).map_err(|error| {
            match error.labels().map(|(span, _)| span).find(|&span| self.contains(span)) {
                Some(span) => self.error(span, error.message()),
                None => self.error(Span::UNDEFINED, "the file ends with something unfinished"),
            }
        })
    }

    /// Runs naga's validator. An error that points only into the engine's text is reported at
    /// `fallback_span`.
    fn validate(self, module: &Module, fallback_span: Span) -> Result<(), ShaderError> {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
        validator.validate(module).map(drop).map_err(|error| {
            let spans = error.spans().map(|(span, _)| *span).filter(|&span| self.contains(span));
            let narrowest = spans.min_by_key(|span| span.to_range().map(|range| range.len()));
            let chain =
                std::iter::successors(Some::<&dyn Error>(error.as_inner()), |it| (*it).source());
            let cause = chain.last().map(ToString::to_string).unwrap_or_default();
            self.error(narrowest.unwrap_or(fallback_span), cause)
        })
    }
}

pub(super) fn check(shader: &Shader) -> Result<CheckedShader, ShaderError> {
    let text = UserText(shader);
    if let Some((at, cause)) = nesting::find_too_deep(&shader.text) {
        return Err(text.error(Span::from(at..at + 1), cause));
    }
    let module = text.parse("")?;
    text.validate(&module, Span::UNDEFINED)?;
    let inputs = reflect::inputs(&module, text)?;

    let check_function = |name: &str, signature: &str, entry: &str| {
        let found = module.functions.iter().find(|(_, it)| it.name.as_deref() == Some(name));
        let Some((function, declared)) = found else { return Ok(false) };
        let span = module.functions.get_span(function);
        let type_name = |ty: naga::Handle<naga::Type>| match &module.types[ty] {
            naga::Type { inner: naga::TypeInner::Struct { .. }, name } => {
                name.as_deref().unwrap_or_default()
            }
            ty if reflect::is_vec4(&ty.inner) => "vec4f",
            _ => "?",
        };
        let matches_signature = matches!((&declared.arguments[..], &declared.result), ([from], Some(to))
            if signature.ends_with(&format!(": {}) -> {}", type_name(from.ty), type_name(to.ty))));
        if !matches_signature {
            return Err(text.error(span, format!("this must be declared as `{signature}`")));
        }
        let in_stage = text.parse(entry).and_then(|module| text.validate(&module, span));
        in_stage.map(|()| true).map_err(|error| ShaderError {
            cause: format!("`{name}` does something that its stage cannot: {}", error.cause),
            ..error
        })
    };
    let (paints, displaces) = (
        check_function("paint", PAINT_SIGNATURE, PAINT_ENTRY)?,
        check_function("displace", DISPLACE_SIGNATURE, DISPLACE_ENTRY)?,
    );
    if !(paints || displaces) || !module.entry_points.is_empty() {
        let cause = format!(
            "a shader has `{PAINT_SIGNATURE}`, `{DISPLACE_SIGNATURE}` or both, and no entry points"
        );
        return Err(text.error(Span::new(0, 1), cause));
    }
    Ok(CheckedShader { inputs, paints, displaces })
}
