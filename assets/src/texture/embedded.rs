//! Images that are stored within a Tiled map. Each is a texture with a path such as `level.tmx#2`.

use std::path::{Path, PathBuf};

use super::{Image, Texture, TextureSettings};
use crate::database::Source;
use crate::error::{Error, Result};
use crate::import::{self, Format, ImageSource, ImportSettings, Imported, LayerContent, TileMap};

/// The place of such an image.
pub(crate) struct Embedded {
    map: PathBuf,
    number: usize,
}

impl Embedded {
    /// The place of the first image in `map` that has these bytes. `file` is the map's.
    pub fn find(map: &TileMap, file: &Path, bytes: &[u8]) -> Option<Self> {
        Some(Self { map: file.to_owned(), number: images(map).position(|it| it == bytes)? })
    }

    /// `None` for the path of a file.
    pub fn at(path: &Path) -> Option<Self> {
        let (map, number) = path.to_str()?.rsplit_once('#')?;
        let found = Self { map: map.into(), number: number.parse().ok()? };
        (!path.exists() && Format::of(map) == Some(Format::TiledMap)).then_some(found)
    }

    pub fn path(&self) -> PathBuf {
        let mut path = self.map.clone().into_os_string();
        path.push(format!("#{}", self.number));
        path.into()
    }

    pub fn import(&self, source: &mut Source<'_>) -> Result<Texture> {
        source.depends_on(&self.map);
        let import = import::import(&self.map, &ImportSettings::default())?;
        import.dependencies.iter().for_each(|tileset| source.depends_on(&tileset.path));
        let bytes = match &import.asset {
            Imported::TileMap(map) => images(map).nth(self.number),
            _ => None,
        };
        let bytes = bytes.ok_or_else(|| Error::new("the map holds no such image"));
        let image = bytes.and_then(Image::decode).map_err(|error| error.in_file(source.path()))?;
        Ok(Texture::new(image, TextureSettings::default()))
    }
}

/// Those of tilesets, and then those of layers.
fn images(map: &TileMap) -> impl Iterator<Item = &[u8]> {
    let of_tilesets = map.tilesets.iter().flat_map(|tileset| {
        let of_tiles = tileset.tiles.values().filter_map(|tile| Some(&tile.image.as_ref()?.0));
        tileset.image.iter().chain(of_tiles)
    });
    let of_layers = map.layers.iter().filter_map(|layer| match &layer.content {
        LayerContent::Image { image, .. } => image.as_ref(),
        _ => None,
    });
    of_tilesets.chain(of_layers).filter_map(|image| match &image.source {
        ImageSource::Embedded(bytes) => Some(bytes.as_slice()),
        ImageSource::File(_) => None,
    })
}
