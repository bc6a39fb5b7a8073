//! Textures as assets: from image files, from inside other files, and from code.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use filbert_scene::{AssetRef, kind};

use super::importer::image_importer_for;
use super::{Asset, AssetType, Assets, Importer, Source};
use crate::error::{Error, Result};
use crate::pack::PackedAsset;
use crate::texture::{Image, Texture, TextureSettings};

inventory::submit!(
    AssetType::of::<kind::Texture>().with_settings::<TextureSettings>().with_folder("textures")
);

impl Asset for kind::Texture {
    type Data = Texture;

    fn import(source: &mut Source<'_>) -> Result<Texture> {
        if let Some((image, importer)) = EmbeddedImage::at(source.path()) {
            return image.import(importer, source);
        }
        Ok(Texture::new(Image::load(source.path())?, source.settings()))
    }

    fn placeholder() -> Texture {
        Texture::placeholder()
    }

    fn none() -> Texture {
        Texture::white()
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Texture>> {
        Some(packed.texture())
    }
}

impl Assets {
    /// [`get`](Self::get) for a texture. A reference to none gives one white pixel.
    pub fn texture(&self, texture: AssetRef<kind::Texture>) -> Arc<Texture> {
        self.get(texture)
    }

    /// Adds a texture made in code, in place of any earlier one of that name.
    ///
    /// # Panics
    /// If the image doesn't have the pixels that its size calls for.
    pub fn add_texture(&self, name: &str, image: Image) -> AssetRef<kind::Texture> {
        if let Err(error) = image.check() {
            panic!("texture {name:?}: {error}");
        }
        self.add(name, Texture::new(image, TextureSettings::default()))
    }
}

/// An image that is stored inside another file, such as a map. It loads as a texture with a path
/// such as `level.tmx#2`, through [`Importer::embedded_image`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EmbeddedImage {
    /// The file that holds it.
    pub file: PathBuf,
    /// Which of that file's images it is, from 0.
    pub number: usize,
}

impl EmbeddedImage {
    /// The path by which a scene refers to it.
    pub fn path(&self) -> PathBuf {
        let mut path = self.file.clone().into_os_string();
        path.push(format!("#{}", self.number));
        path.into()
    }

    /// The image that a path names, and its importer; `None` for the path of an ordinary file.
    pub(crate) fn at(path: &Path) -> Option<(Self, &'static dyn Importer)> {
        let (file, number) = path.to_str()?.rsplit_once('#')?;
        let image = Self { file: file.into(), number: number.parse().ok()? };
        let importer = image_importer_for(&image.file).filter(|_| !path.exists())?;
        Some((image, importer))
    }

    fn import(&self, importer: &dyn Importer, source: &mut Source<'_>) -> Result<Texture> {
        source.depends_on(&self.file);
        let bytes = importer.embedded_image(&self.file, self.number, source)?;
        let bytes = bytes.ok_or_else(|| Error::new("the map holds no such image"));
        let image = bytes.and_then(|bytes| Image::decode(&bytes));
        let image = image.map_err(|error| error.in_file(source.path()))?;
        Ok(Texture::new(image, TextureSettings::default()))
    }
}
