//! A user's WGSL, as text. The renderer compiles it.

use std::path::PathBuf;

use filbert_scene::kind;

use crate::database::{Asset, Source};
use crate::error::{Error, Result};
use crate::files;
use crate::limits;
use crate::pack::Cooked;

/// A `.wgsl` file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shader {
    /// What errors name as its file.
    pub file: PathBuf,
    /// The WGSL.
    pub text: String,
    /// Whether this stands in for a missing or unreadable file.
    pub is_placeholder: bool,
}

impl Shader {
    /// A shader made in code.
    pub fn new(file: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { file: file.into(), text: text.into(), is_placeholder: false }
    }
}

impl Asset for kind::Shader {
    type Data = Shader;

    fn import(source: &mut Source<'_>) -> Result<Shader> {
        let path = source.path();
        let (size, limit) = (files::metadata(path)?.len(), limits::SHADER_BYTES);
        if size > limit {
            let cause = format!("the shader has {size} bytes; the limit is {limit}");
            return Err(Error::about(path, cause));
        }
        Ok(Shader::new(path, files::read_text(path)?))
    }

    fn placeholder() -> Shader {
        Shader { is_placeholder: true, ..Shader::default() }
    }

    fn unpack(cooked: &Cooked) -> Option<Result<Shader>> {
        let text = cooked.file()?.and_then(files::decode);
        Some(text.map(|text| Shader::new(cooked.name(), text)))
    }
}
