//! The kinds of asset that come from other programs' files.

use filbert_scene::{AssetKind, kind};

use super::{Asset, Source};
use crate::error::{Error, Result};
use crate::files::{FileKind, paths};
use crate::import::{
    self, FileRef, Font, Format, ImportSettings, Imported, Model, Orientation, Sound, SpriteSheet,
    TileGrid, TileMap, Tileset,
};
use crate::pack::Cooked;
use crate::texture::{Image, TextureSettings};

impl Source<'_> {
    /// The sidecar's settings for whichever importer reads the file.
    fn import_settings(&mut self) -> ImportSettings {
        let mut all = ImportSettings::default();
        match Format::of(self.path()) {
            Some(Format::Gltf | Format::Obj | Format::Fbx | Format::Mesh) => {
                all.model = self.settings()
            }
            Some(Format::Sound) => all.sound = self.settings(),
            Some(Format::Font) => all.font = self.settings(),
            _ => {}
        }
        all
    }

    pub(crate) fn import(&mut self) -> Result<Imported> {
        let settings = self.import_settings();
        let import = import::import(self.path(), &settings)?;
        for dependency in &import.dependencies {
            self.depends_on(&dependency.path);
            if !dependency.found {
                let cause = format!("it refers to {}, which is missing", dependency.path.display());
                self.missing.push(Error::about(&dependency.referrer, cause));
            }
        }
        self.warnings.extend(import.warnings);
        Ok(import.asset)
    }

    pub(crate) fn is_not<K: AssetKind>(&self) -> Error {
        Error::about(self.path(), format!("this is not a {} asset", K::NAME))
    }
}

macro_rules! imported {
    ($($kind:ident => $placeholder:expr, $data:ty;)*) => {$(
        impl Asset for kind::$kind {
            type Data = $data;

            fn import(source: &mut Source<'_>) -> Result<$data> {
                if FileKind::of(source.path()).is_some() {
                    return Err(source.is_not::<Self>());
                }
                match source.import()? {
                    Imported::$kind(data) => Ok(data),
                    _ => Err(source.is_not::<Self>()),
                }
            }

            fn placeholder() -> $data {
                $placeholder
            }

            fn unpack(cooked: &Cooked) -> Option<Result<$data>> {
                cooked.imported::<Self, _>(|imported| match imported {
                    Imported::$kind(data) => Some(data),
                    _ => None,
                })
            }
        }
    )*};
}

imported! {
    Model => Model::default(), Model;
    TileMap => empty_map(), TileMap;
    Tileset => empty_tileset(), Tileset;
    TileGrid => TileGrid { width: 0, height: 0, cells: Vec::new() }, TileGrid;
    Sound => Sound { sample_rate: 48_000, channels: 1, samples: Vec::new() }, Sound;
    Font => Font { family: String::new(), face: 0, glyphs: 0, units_per_em: 1000, bytes: Vec::new() }, Font;
}

fn empty_tileset() -> Tileset {
    Tileset {
        name: String::new(),
        image: None,
        tile_size: [1; 2],
        margin: 0,
        spacing: 0,
        columns: 0,
        tile_count: 0,
        offset: [0.0; 2],
        object_anchor: None,
        fit_to_grid: false,
        keep_aspect: false,
        tiles: Default::default(),
        properties: Default::default(),
    }
}

fn empty_map() -> TileMap {
    TileMap {
        orientation: Orientation::Orthogonal,
        size: [0; 2],
        tile_size: [1; 2],
        infinite: false,
        reversed: [false; 2],
        background: None,
        parallax_origin: [0.0; 2],
        tilesets: Vec::new(),
        first_ids: Vec::new(),
        layers: Vec::new(),
        properties: Default::default(),
    }
}

/// From a sheet's JSON, or from an image whose sidecar has a `grid`.
impl Asset for kind::SpriteSheet {
    type Data = SpriteSheet;

    fn import(source: &mut Source<'_>) -> Result<SpriteSheet> {
        if FileKind::of(source.path()) != Some(FileKind::Texture) {
            return match source.import()? {
                Imported::SpriteSheet(sheet) => Ok(sheet),
                _ => Err(source.is_not::<Self>()),
            };
        }
        let (TextureSettings { grid, clips, .. }, path) = (source.settings(), source.path());
        let Image { width, height, .. } = Image::load(path)?;
        let grid =
            grid.ok_or_else(|| Error::about(path, "its sidecar has no `grid` to cut it by"))?;
        let sheet = SpriteSheet::from_grid(FileRef(paths::name_of(path)), [width, height], &grid);
        let mut sheet = sheet.map_err(|error| error.in_file(path))?;
        sheet.tags.extend(clips.iter().filter_map(|clip| clip.tag(sheet.frames.len() as u32)));
        Ok(sheet)
    }

    fn unpack(cooked: &Cooked) -> Option<Result<SpriteSheet>> {
        cooked.imported::<Self, _>(|imported| match imported {
            Imported::SpriteSheet(data) => Some(data),
            _ => None,
        })
    }

    fn placeholder() -> SpriteSheet {
        let (frames, tags, sequences) = Default::default();
        SpriteSheet { image: FileRef(String::new()), size: [0; 2], frames, tags, sequences }
    }
}
