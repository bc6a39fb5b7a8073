//! Materials that come from an importer.

use filbert_scene::{AssetId, AssetRef, Color, kind};
use serde::{Deserialize, Serialize};

use super::Material;
use crate::pack::Packable;
use crate::references::{FileRef, FileRole};

/// An imported material that names its own shader. It loads as a [`Material`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShaderMaterial {
    /// The shader as written: a path with no extension.
    pub shader: String,
    /// The WGSL file of that name. If there is none, the material is unlit, with vertex colours.
    pub shader_file: Option<FileRef>,
    /// Each texture's name in the shader, and its image if it has one.
    pub textures: Vec<(String, Option<FileRef>)>,
}

impl Packable for ShaderMaterial {
    const TAG: u32 = 1;

    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        let images = self.textures.iter_mut().flat_map(|(_, image)| image);
        images.chain(&mut self.shader_file).map(|file| (file, FileRole::Required)).collect()
    }
}

impl Material {
    pub(super) fn from_imported(mat: &ShaderMaterial, id_of: impl Fn(&FileRef) -> AssetId) -> Self {
        let id = |file: &Option<FileRef>| file.as_ref().map(&id_of).unwrap_or_default();
        let mut material =
            Self { shader: id(&mat.shader_file).into(), ..Self::unlit(Color::WHITE) };
        for (name, image) in &mat.textures {
            material.set(name, AssetRef::<kind::Texture>::new(id(image)));
        }
        if let (None, Some((_, image))) = (&mat.shader_file, mat.textures.first()) {
            material.texture = id(image).into();
        }
        material
    }
}
