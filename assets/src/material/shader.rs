//! A user's WGSL, as text. The renderer compiles it.

use std::path::PathBuf;

use filbert_scene::kind;

use crate::database::{Asset, AssetType, Source};
use crate::error::{Error, Result};
use crate::files::{self, Text};
use crate::limits;
use crate::pack::PackedAsset;

/// A `.wgsl` file.
///
/// It defines `fn paint(in: Fragment) -> vec4f`, `fn displace(vertex: Vertex) -> Vertex`, or both.
/// The material's `alpha` says what the opacity from `paint` does. The engine declares only
/// `Vertex`, `Fragment`, `lit` and `time`, so every other name is free. A fragment's `normal` has
/// the normal map applied, and its `color` is the product of every colour and the texture.
///
/// Brackets nest at most 32 deep. An expression has at most about 800 tokens, and an `if` about 40
/// branches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shader {
    /// The file that error messages name.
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

inventory::submit!(AssetType::of::<kind::Shader>().with_folder("shaders"));

impl Asset for kind::Shader {
    type Data = Shader;

    fn import(source: &mut Source<'_>) -> Result<Shader> {
        let path = source.path();
        let (size, limit) = (files::metadata(path)?.len(), limits::SHADER_BYTES);
        if size > limit {
            let cause = format!("the shader has {size} bytes; the limit is {limit}");
            return Err(Error::about(path, cause));
        }
        files::parse(path, |text| {
            require_valid_outside_comments(text)?;
            Ok(Shader::new(path, &**text))
        })
    }

    fn placeholder() -> Shader {
        Shader { is_placeholder: true, ..Shader::default() }
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Shader>> {
        let shader =
            |bytes: Vec<u8>| Shader::new(packed.name(), Text::decode(&bytes).into_string());
        Some(packed.file()?.map(shader))
    }
}

/// Fails if a shader has invalid bytes outside its comments. WGSL has no strings, so `//` or `/*`
/// always starts a comment.
fn require_valid_outside_comments(text: &Text) -> Result<()> {
    let mut at = 0;
    while at < text.len() {
        let rest = &text.as_bytes()[at..];
        at += match rest {
            [b'/', b'*', ..] => files::block_comment_length(rest, true),
            [b'/', b'/', ..] => rest.iter().take_while(|byte| !b"\r\n".contains(byte)).count(),
            _ => text.require_valid_in(at..at + 1).map(|()| 1)?,
        };
    }
    Ok(())
}
